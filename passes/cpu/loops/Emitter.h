#ifndef PIPELINE_RUN_PASSES_CPU_LOOPS_EMITTER_H
#define PIPELINE_RUN_PASSES_CPU_LOOPS_EMITTER_H

#include "passes/support/Index.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace pipeline_run::cpu {

/// The indices from `begin` up to, but without, `end`.
struct Span {
  Index begin;
  Index end;
  Index step = 1;
};

/// Builds loops over `Index`es, and scalar or vector accesses to
/// one-dimensional buffers.
class Emitter : public mlir::ImplicitLocOpBuilder {
public:
  using ImplicitLocOpBuilder::ImplicitLocOpBuilder;

  Index wrap(mlir::OpFoldResult value) { return {*this, value}; }
  mlir::Value materialize(Index index) { return index.materialize(*this); }
  mlir::Value getBool(bool value);
  mlir::Value isLess(Index a, Index b);

  /// A loop that carries values from trip to trip, or just its body if it has
  /// one trip. LLVM is told to leave the loop as it is, which saves most of its
  /// time.
  Values loop(Span span, mlir::ValueRange initial,
              llvm::function_ref<Values(Index, mlir::ValueRange)> body);
  void loop(Span span, llvm::function_ref<void(Index)> body);
  /// A loop whose trips are shared among `threads` OpenMP threads, if there are
  /// several and `work`, in the units of fusion/Cost.h, repays it.
  void parallelLoop(Span span, int64_t threads, Index work,
                    llvm::function_ref<void(Index)> body);

  /// A buffer on the stack, which starts at a cache line.
  mlir::Value allocate(int64_t size, mlir::Type element);

  mlir::Value load(mlir::Value buffer, Index at);
  /// Loads `lanes` elements that lie `stride` apart.
  mlir::Value loadVector(mlir::Value buffer, Index at, int64_t lanes,
                         Index stride = 1);
  /// Loads as many neighbours as `model`, a scalar or a vector, has.
  mlir::Value loadLike(mlir::Value model, mlir::Value buffer, Index at);
  /// Stores a scalar, or a vector's elements `stride` apart.
  void store(mlir::Value value, mlir::Value buffer, Index at, Index stride = 1);

  /// Asks for an element to be brought into the cache.
  void prefetch(mlir::Value buffer, Index at);

  /// `a * b + sum`, on floats or integers. It is rounded once if `fuses`.
  mlir::Value multiplyAdd(mlir::Value a, mlir::Value b, mlir::Value sum,
                          bool fuses);

  mlir::Value splat(mlir::Value scalar, int64_t lanes);
  mlir::Value splat(mlir::TypedAttr scalar, int64_t lanes);
  /// The vector `first`, `first + stride`, and so on.
  mlir::Value ramp(Index first, Index stride, int64_t lanes);
  /// The columns of a square of vectors, whose number is a power of two.
  Values transpose(Values square);
};

/// Whether the code generators make vectors of the scalar `type`.
bool fitsInVectors(mlir::Type type);

/// Whether the scalar `op` works on vectors too.
bool hasVectorForm(mlir::Operation *op);

/// Whether a vector of `type` is laid out as an array of it. One of `i1` is
/// not: it packs its bits.
bool isLaidOutAsArray(mlir::Type type);

/// A function for generated code to call, which no other module sees. It has an
/// empty block, no arguments yet, and no parent.
mlir::func::FuncOp createKernelFunction(mlir::Location loc,
                                        llvm::StringRef name);

} // namespace pipeline_run::cpu

#endif // PIPELINE_RUN_PASSES_CPU_LOOPS_EMITTER_H
