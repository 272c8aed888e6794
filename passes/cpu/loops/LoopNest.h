#ifndef PIPELINE_RUN_PASSES_CPU_LOOPS_LOOPNEST_H
#define PIPELINE_RUN_PASSES_CPU_LOOPS_LOOPNEST_H

#include "passes/cpu/loops/Emitter.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace pipeline_run::cpu {

/// Stands for a size that is known only at run time, when choosing a schedule.
constexpr int64_t assumedExtent = 256;

/// A sequence of scalars that a structured op's body sees: the elements of an
/// operand, or the values of a `linalg.index`.
struct Stream {
  /// What the body calls the current one. Null for a `linalg.map`'s output.
  mlir::Value element;
  /// The whole allocation as a `memref<?xT>`. Null for a `linalg.index`, whose
  /// value is the position itself.
  mlir::Value buffer;
  /// What the body yields for it, if it is an output.
  mlir::Value yielded;
};

/// A position in each stream.
using Positions = llvm::SmallVector<Index>;

/// How one trip of a loop moves through one stream.
struct Step {
  Index stride;
  /// The stride's magnitude, guessed if need be.
  double distance = 0;
  /// Whether different trips never touch the same element, whatever the other
  /// loops do.
  bool isDisjoint = false;
  /// If not 0, the stream starts over after this many trips. The loop may then
  /// be advanced only by multiples of it.
  int64_t period = 0;
};

struct Loop {
  /// `from`, moved on by `trips` trips.
  Positions advance(const Positions &from, Index trips) const;
  int64_t estimateExtent() const {
    return extent.getConstant().value_or(assumedExtent);
  }

  Index extent;
  /// One for each stream.
  llvm::SmallVector<Step> steps;
};

using Loops = llvm::SmallVector<Loop, 4>;

/// A structured op on buffers, reduced to what matters for speed: loops that
/// step through flat memory. Shapes, layouts and indexing maps are all in the
/// strides.
struct LoopNest {
  /// Emits the ops that find the buffers, strides and extents. They are pure.
  LoopNest(Emitter &emitter, mlir::linalg::LinalgOp op);

  /// The inputs that the body uses, then the outputs, then the indices.
  llvm::SmallVector<Stream> streams;
  /// The numbers of the streams that are outputs.
  llvm::SmallVector<unsigned> outputs;
  /// The positions at the first trip.
  Positions start;
  /// From outermost to innermost, without those of one trip.
  Loops loops;
};

/// What became of an op, for the remark about it.
struct Outcome {
  static Outcome lowered(const llvm::Twine &to) { return {true, to.str()}; }
  static Outcome declined(const llvm::Twine &why) { return {false, why.str()}; }

  bool isLowered;
  std::string text;
};

/// Replaces `op` with what `lower` emits for its nest. If `op` has no such form
/// or `lower` declines, the IR stays as it was.
void lowerAsLoopNest(mlir::linalg::LinalgOp op, llvm::StringRef pass,
                     llvm::function_ref<Outcome(Emitter &, LoopNest &)> lower);

/// Whether `far` takes up where `extent` trips of `near` end.
bool continues(const Step &far, const Step &near, int64_t extent);

/// Joins neighbours that step through every stream as a single loop would.
void coalesce(Loops &loops);

/// The product of the extents.
Index countTrips(llvm::ArrayRef<Loop> loops);
double estimateTrips(llvm::ArrayRef<Loop> loops);

} // namespace pipeline_run::cpu

#endif // PIPELINE_RUN_PASSES_CPU_LOOPS_LOOPNEST_H
