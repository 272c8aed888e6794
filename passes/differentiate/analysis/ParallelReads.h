#ifndef PIPELINE_RUN_PASSES_DIFFERENTIATE_ANALYSIS_PARALLELREADS_H
#define PIPELINE_RUN_PASSES_DIFFERENTIATE_ANALYSIS_PARALLELREADS_H

#include "passes/differentiate/Derivative.h"
#include "passes/support/Arrays.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SmallBitVector.h"

namespace pipeline_run::differentiate {

/// What the iterations of an `scf.parallel` or `scf.forall` read from outside.
/// The adjoint of a read is a write, so two iterations that read one element
/// would race in the adjoint.
struct ParallelReads {
  ParallelReads(mlir::LoopLikeOpInterface loop,
                const ActivityAnalysis &activity);

  /// If not empty, why the adjoint can't run in parallel.
  llvm::StringRef obstacle;
  /// The loads whose element another iteration may read too.
  llvm::SmallVector<mlir::Operation *> contendedLoads;
  /// The ops that extract a part of a tensor. Each has a bit for each counter
  /// that selects the part; the part is the same for all values of the others.
  llvm::MapVector<mlir::Operation *, llvm::SmallBitVector> tensorParts;
};

/// Why the derivative of `loop` has to be sequential, or nothing.
llvm::StringRef findObstacleToParallel(mlir::LoopLikeOpInterface loop,
                                       const ActivityAnalysis &activity,
                                       Direction direction);

/// The part of its first operand that a load, an extraction or a view takes.
Slice getReadSlice(mlir::Operation *read);

} // namespace pipeline_run::differentiate

#endif // PIPELINE_RUN_PASSES_DIFFERENTIATE_ANALYSIS_PARALLELREADS_H
