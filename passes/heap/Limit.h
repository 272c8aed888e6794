// A limit on the peak of the heap. It is on what `exec` measures, so a function
// on tensors is judged by lowering a copy of it as far as its frees.

#ifndef PIPELINE_RUN_PASSES_HEAP_LIMIT_H
#define PIPELINE_RUN_PASSES_HEAP_LIMIT_H

#include "passes/heap/Peak.h"

#include "mlir/IR/BuiltinOps.h"

namespace pipeline_run::heap {

/// Reads the option `max-peak-bytes`: a number of bytes, or one with a unit as
/// in `64 MiB`. A failure comes with an error at `loc`.
mlir::FailureOr<int64_t> parseLimit(llvm::StringRef text, mlir::Location loc);

/// A function keeps its limit in this attribute, for later passes to honour.
inline constexpr llvm::StringLiteral limitMark = "pipeline_run.max_peak_bytes";
std::optional<int64_t> getLimit(mlir::func::FuncOp function);

/// The functions in `root`, with those of nested modules.
llvm::SmallVector<mlir::func::FuncOp> getFunctions(mlir::Operation *root);

/// Gives each public function in `root` the limit `text`, unless it has a lower
/// one.
mlir::LogicalResult setLimits(mlir::Operation *root, llvm::StringRef text);

/// Fails, with an error at `loc`, unless `deallocate` has such a strategy.
mlir::LogicalResult checkStrategy(llvm::StringRef strategy, mlir::Location loc);

/// Adds the dialects that `lowerToBuffers` needs.
void insertDependentDialects(mlir::DialectRegistry &registry);

/// A copy of `module` that `findPeak` can judge: bufferized as the built-in
/// recipes do it, and freed by `deallocate` with `strategy`. Null after an
/// error.
mlir::OwningOpRef<mlir::ModuleOp> lowerToBuffers(mlir::ModuleOp module,
                                                 llvm::StringRef strategy);

/// The peak of the function `name` in such a copy.
mlir::FailureOr<Peak> measurePeak(mlir::ModuleOp module, llvm::StringRef name,
                                  llvm::StringRef strategy);

/// The error for a `function` whose least `peak` is over `limit`, with notes on
/// what is alive there.
mlir::InFlightDiagnostic emitOverLimit(mlir::func::FuncOp function,
                                       const Peak &peak, int64_t limit);

} // namespace pipeline_run::heap

#endif // PIPELINE_RUN_PASSES_HEAP_LIMIT_H
