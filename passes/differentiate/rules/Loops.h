#ifndef PIPELINE_RUN_PASSES_DIFFERENTIATE_RULES_LOOPS_H
#define PIPELINE_RUN_PASSES_DIFFERENTIATE_RULES_LOOPS_H

#include "passes/differentiate/sweeps/ReverseSweep.h"

// What the adjoints of loops have in common.

namespace pipeline_run::differentiate {

/// The values with cotangents that the regions of `op` take from outside.
Values getCaptured(ReverseSweep &sweep, mlir::Operation *op);

/// Makes `count` the upper bound of `loop`, and has its body use `lower + i *
/// step` in place of the induction variable `i`.
void renumberTrips(mlir::scf::ForOp loop, mlir::Value count, mlir::Value lower,
                   mlir::Value step);

/// Emits a loop that visits the trips of `primal`, which counts from 0, last to
/// first, and connects the two by a tape. `body` maps the cotangents after a
/// trip to those before it. `primal` may be replaced, and is then updated.
Values createAdjointLoop(ReverseSweep &sweep, mlir::scf::ForOp &primal,
                         mlir::ValueRange cotangents,
                         llvm::function_ref<Values(mlir::ValueRange)> body);

/// Emits the adjoint of `loop` such that the loop keeps only checkpoints, from
/// which the adjoint runs it again piece by piece. `reverse` emits the adjoint
/// of `loop` as it then stands, with a tape. Does nothing and fails if no
/// checkpoints are asked for, or if the loop can't be run twice.
mlir::FailureOr<Values>
reverseWithCheckpoints(ReverseSweep &sweep, mlir::scf::ForOp &loop,
                       mlir::ValueRange cotangents,
                       llvm::function_ref<Values(mlir::ValueRange)> reverse);

/// Has `reverse` emit the adjoint of `loop` such that it undoes the loop's
/// writes to buffers. Does nothing and fails unless that stores less.
mlir::FailureOr<Values>
reverseByRewinding(ReverseSweep &sweep, mlir::scf::ForOp &loop,
                   mlir::ValueRange cotangents,
                   llvm::function_ref<Values(mlir::ValueRange)> reverse);

} // namespace pipeline_run::differentiate

#endif // PIPELINE_RUN_PASSES_DIFFERENTIATE_RULES_LOOPS_H
