// The `ownership` strategy: upstream's buffer deallocation pipeline, which
// frees at the end of each block. Around it stand a check for what it would get
// wrong, and a way to hide from it the ops whose effects it cannot know.

#ifndef PIPELINE_RUN_PASSES_DEALLOCATE_OWNERSHIP_OWNERSHIP_H
#define PIPELINE_RUN_PASSES_DEALLOCATE_OWNERSHIP_OWNERSHIP_H

#include "passes/deallocate/placement/ModulePlacement.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/PassManager.h"

namespace pipeline_run::deallocate {

/// Whether upstream would refuse `op`, or not know what is declared about it.
bool needsStandIn(mlir::Operation *op, const Declarations &declarations);

/// Fails, with an error at each, if `module` has patterns that upstream's
/// pipeline refuses or compiles wrongly.
mlir::LogicalResult checkOwnershipLimits(const ModulePlacement &module,
                                         const Declarations &declarations);

/// Copies each result of a public function that may be an earlier result too.
/// Upstream would return the one buffer twice, for the caller to free twice.
void copyRepeatedResults(ModulePlacement &module);

/// Runs upstream's pipeline through `run`, hiding from it the ops whose effects
/// it cannot know.
mlir::LogicalResult deallocateByOwnership(
    mlir::ModuleOp module, const Declarations &declarations,
    llvm::function_ref<mlir::LogicalResult(mlir::OpPassManager &)> run);

} // namespace pipeline_run::deallocate

#endif // PIPELINE_RUN_PASSES_DEALLOCATE_OWNERSHIP_OWNERSHIP_H
