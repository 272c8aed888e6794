#ifndef PIPELINE_RUN_PASSES_CPU_VECTORIZE_LOOPSCHEDULE_H
#define PIPELINE_RUN_PASSES_CPU_VECTORIZE_LOOPSCHEDULE_H

#include "passes/cpu/Transforms.h"
#include "passes/cpu/loops/LoopNest.h"

namespace pipeline_run::cpu {

/// The order in which to run a nest's loops:
///
///   for outer...
///     for around...          at most one of `around` and `inside` has loops
///       for vectorized
///         for inside...
struct LoopSchedule {
  /// Fails if no loop can be vectorized without changing the results.
  static std::optional<LoopSchedule> choose(mlir::linalg::LinalgOp op,
                                            const LoopNest &nest,
                                            const Machine &machine);

  Loops outer;
  /// Loops across which the outputs that `vectorized` reduces stay in
  /// registers.
  Loops around;
  Loop vectorized;
  /// Loops across which all outputs stay in registers.
  Loops inside;

  /// A vector may span several registers.
  int64_t lanes = 1;
  /// The extent of `vectorized` is a multiple of this, as each vector must be.
  int64_t leastLanes = 1;
  /// Whether the trips may run in any order.
  bool mayReorder = false;
  /// Whether threads may share the outermost loop.
  bool isParallel = false;
  /// The cost of one trip of the innermost loop.
  int64_t tripCost = 1;
};

} // namespace pipeline_run::cpu

#endif // PIPELINE_RUN_PASSES_CPU_VECTORIZE_LOOPSCHEDULE_H
