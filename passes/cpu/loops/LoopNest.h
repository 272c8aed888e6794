// A linalg op on buffers, reduced to loops that step through flat memory. Its
// shapes, layouts and indexing maps all become strides, so the code generators
// need no case for transposes, broadcasts, windows or views.
//
//   %out[i] += %in[2 * i + j]            loop   extent   %in   %out
//   with %in of stride 3,           =>   i      8        6     1
//   i < 8 and j < 4                      j      4        3     0

#ifndef PIPELINE_RUN_PASSES_CPU_LOOPS_LOOPNEST_H
#define PIPELINE_RUN_PASSES_CPU_LOOPS_LOOPNEST_H

#include "passes/cpu/loops/Emitter.h"
#include "passes/fusion/Cost.h"

namespace pipeline_run::cpu {

/// A sequence of scalars that a structured op's body sees: the elements of an
/// operand, or the values of a `linalg.index`.
struct Stream {
  /// The value in the body that stands for the current scalar.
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
struct StreamStep {
  Index stride;
  /// The stride's magnitude, guessed if it is dynamic. Only heuristics use it.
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
    return extent.getConstant().value_or(fusion::assumedExtent);
  }

  Index extent;
  /// One for each stream.
  llvm::SmallVector<StreamStep> steps;
};

using Loops = llvm::SmallVector<Loop, 4>;

struct LoopNest {
  /// Emits the ops that find the buffers, strides and extents. They are pure.
  /// `follower` is an input of an op whose loops are the axes of `op`'s output.
  LoopNest(Emitter &emitter, mlir::linalg::LinalgOp op,
           mlir::OpOperand *follower = nullptr);

  /// The inputs that the body uses, then the outputs, the follower and the
  /// indices.
  llvm::SmallVector<Stream> streams;
  /// The numbers of the streams that are outputs.
  llvm::SmallVector<unsigned> outputs;
  /// The positions at the first trip.
  Positions start;
  /// From outermost to innermost, without those of one trip.
  Loops loops;
};

/// Why `op` has no such form, if it hasn't.
std::optional<llvm::StringRef> findLoopNestObstacle(mlir::linalg::LinalgOp op);

/// The fill of `op`'s only output, if nothing touches memory between the two.
mlir::linalg::FillOp findPrecedingFill(mlir::linalg::LinalgOp op);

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

/// Whether one step of `far` equals `extent` steps of `near`, as a step from
/// row to row of a dense matrix does.
bool continues(const StreamStep &far, const StreamStep &near, int64_t extent);

/// Joins neighbours that step through every stream as a single loop would.
void coalesce(Loops &loops);

/// `from`, moved on by `trips` trips of the innermost of `loops`.
Positions advance(llvm::ArrayRef<Loop> loops, Positions from, Index trips);

/// The product of the extents.
Index countTrips(llvm::ArrayRef<Loop> loops);
double estimateTrips(llvm::ArrayRef<Loop> loops);

} // namespace pipeline_run::cpu

#endif // PIPELINE_RUN_PASSES_CPU_LOOPS_LOOPNEST_H
