#ifndef PIPELINE_RUN_PASSES_DEALLOCATE_STRATEGIES_H
#define PIPELINE_RUN_PASSES_DEALLOCATE_STRATEGIES_H

#include "passes/deallocate/Program.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/PassManager.h"

namespace pipeline_run::deallocate {

enum class Strategy { Liveness, Ownership, Arena };
enum class UnknownOps { Conservative, Error };

/// Carries out the plans of `program`, which are of no use afterwards.
void insertFrees(Program &program);

/// Replaces the static buffers of each function, whose frees are all in place,
/// with views of one allocation. That allocation is not yet freed.
void packIntoArenas(Program &program);

/// Fails, with an error at each, if `program` has patterns that upstream's
/// pipeline refuses or compiles wrongly.
mlir::LogicalResult checkFitForOwnership(const Program &program,
                                         const Declarations &declarations);

/// Runs upstream's pipeline through `run`, hiding from it the ops whose effects
/// it cannot know.
mlir::LogicalResult deallocateByOwnership(
    mlir::ModuleOp module, const Declarations &declarations,
    llvm::function_ref<mlir::LogicalResult(mlir::OpPassManager &)> run);

} // namespace pipeline_run::deallocate

#endif // PIPELINE_RUN_PASSES_DEALLOCATE_STRATEGIES_H
