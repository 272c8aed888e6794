#ifndef PIPELINE_RUN_PASSES_CPU_VECTORIZE_VECTORBODY_H
#define PIPELINE_RUN_PASSES_CPU_VECTORIZE_VECTORBODY_H

#include "passes/cpu/loops/LoopNest.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"

namespace pipeline_run::cpu {

/// An output that the body updates as `out = out OP term`, where the order of
/// the updates does not matter but for rounding.
struct Accumulation {
  static std::optional<Accumulation> match(const Stream &output);

  /// `a OP b`, on scalars or vectors.
  mlir::Value combine(Emitter &emitter, mlir::Value a, mlir::Value b) const;
  /// `sums OP terms`. `terms` may have fewer lanes.
  mlir::Value accumulate(Emitter &emitter, mlir::Value sums,
                         mlir::Value terms) const;
  /// Combines the lanes of `sums`, whose number is a power of two.
  mlir::Value reduce(Emitter &emitter, mlir::Value sums) const;

  mlir::Operation *combiner;
  mlir::Value term;
  mlir::TypedAttr identity;
};

/// Which values of a structured op's body differ between the trips of one loop.
/// Those are varying. The others are uniform.
class Variation {
public:
  Variation(mlir::Block &body, const LoopNest &nest, const Loop &loop);

  bool contains(mlir::Value value) const { return varying.contains(value); }
  /// Whether the trips read neighbours, as they do in a row of a table.
  bool readsRow(mlir::Operation *op) const;
  /// Whether `op` is varying but has no form that works on vectors.
  bool repeatsForEachLane(mlir::Operation *op) const;

private:
  llvm::DenseSet<mlir::Value> varying;
  /// The indices that each trip adds one to.
  llvm::SmallVector<mlir::Value, 1> counters;
};

/// Emits a structured op's body for several trips of one loop at once. A
/// uniform value stays a scalar, and a varying one becomes a vector with a lane
/// for each trip.
class VectorBody {
public:
  /// Emits, on scalars, all that is the same for every trip of `loop`.
  VectorBody(Emitter &emitter, mlir::linalg::LinalgOp op, const LoopNest &nest,
             const Loop &loop, const Positions &at);

  /// Emits what `wanted` needs for `lanes` trips from `at` on, and returns it
  /// as vectors. `given` has the vectors of elements that are not to be loaded.
  Values emit(mlir::ValueRange wanted, const Positions &at, int64_t lanes,
              mlir::IRMapping given = {}) const;

private:
  mlir::Value read(const Stream &stream, const StreamStep &step, Index at,
                   int64_t lanes) const;
  mlir::Value getVector(mlir::Value scalar, int64_t lanes,
                        mlir::IRMapping &vectors) const;
  void emitRowLoad(mlir::memref::LoadOp load, int64_t lanes,
                   mlir::IRMapping &vectors) const;
  void emitVectorForm(mlir::Operation &op, int64_t lanes,
                      mlir::IRMapping &vectors) const;
  void emitPerLane(mlir::Operation &op, int64_t lanes,
                   mlir::IRMapping &vectors) const;

  Emitter &emitter;
  mlir::Block &body;
  const LoopNest &nest;
  const Loop &loop;
  Variation varying;
  /// The emitted scalars for all other values.
  mlir::IRMapping uniform;
  /// One period of each stream that repeats.
  llvm::DenseMap<mlir::Value, mlir::Value> periods;
};

} // namespace pipeline_run::cpu

#endif // PIPELINE_RUN_PASSES_CPU_VECTORIZE_VECTORBODY_H
