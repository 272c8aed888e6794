#ifndef PIPELINE_RUN_PASSES_DIFFERENTIATE_PROGRAM_H
#define PIPELINE_RUN_PASSES_DIFFERENTIATE_PROGRAM_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/SymbolTable.h"

namespace pipeline_run::differentiate {

/// Marks an upstream op whose result has no derivative.
constexpr llvm::StringLiteral barrierMark = "pipeline_run.ignore_derivatives";

/// Whether `op` is an `enzyme.ignore_derivatives`, or has `barrierMark`.
bool isBarrier(mlir::Operation *op);

/// What a call may do, itself or through further calls.
struct CallSummary {
  bool usesMutableGlobals = false;
  bool isRecursive = false;
};

/// The functions of a module, and what is known about them as a whole.
class Program {
public:
  /// The function that `user` names, or null if that is no `func.func`.
  mlir::func::FuncOp lookup(mlir::Operation *user, mlir::SymbolRefAttr name);
  mlir::func::FuncOp calleeOf(mlir::func::CallOp call) {
    return lookup(call, call.getCalleeAttr());
  }

  /// Whether `op` yields the buffer of a global that is not constant.
  bool isMutableGlobal(mlir::Operation *op);

  CallSummary summarize(mlir::func::FuncOp function);

  /// Whether the memory behind `operand` may be written or freed by its owner.
  bool mayWrite(mlir::OpOperand &operand);

  /// The same for all uses of `reference` and of what is derived from it.
  bool mayWriteThrough(mlir::Value reference);

  /// Whether calls to `function` are replaced by its body before they are
  /// differentiated, which lets the adjoint use its values with no tape.
  bool shouldInline(mlir::func::FuncOp function);

  /// Inserts `function` after `neighbour` as a private one, under `name` or a
  /// unique variant of it.
  void insert(mlir::func::FuncOp function, mlir::func::FuncOp neighbour,
              const llvm::Twine &name);

  void erase(mlir::func::FuncOp function);

  /// To be called when the body of a function has changed.
  void forgetSummaries();

  mlir::SymbolTableCollection symbols;

private:
  size_t inlinedSize(mlir::func::FuncOp function);

  llvm::DenseMap<mlir::Operation *, CallSummary> summaries;
  llvm::DenseMap<mlir::Operation *, size_t> inlinedSizes;
  llvm::DenseMap<mlir::Value, bool> written;
};

} // namespace pipeline_run::differentiate

#endif // PIPELINE_RUN_PASSES_DIFFERENTIATE_PROGRAM_H
