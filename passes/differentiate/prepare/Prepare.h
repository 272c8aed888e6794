#ifndef PIPELINE_RUN_PASSES_DIFFERENTIATE_PREPARE_PREPARE_H
#define PIPELINE_RUN_PASSES_DIFFERENTIATE_PREPARE_PREPARE_H

#include "passes/differentiate/Derivative.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

// Rewrites ops into others that compute the same, so that few need a rule.

namespace pipeline_run::differentiate {

/// Leaves `function` with one block and only `scf` for control flow, and
/// inlines the calls that are worth it.
mlir::LogicalResult structureControlFlow(mlir::func::FuncOp function,
                                         FunctionTable &functions,
                                         InlinedSizes &sizes);

/// Rewrites the active ops that are differentiated by way of others. Returns
/// whether there were any, in which case `activity` is out of date.
bool expandActiveOps(mlir::func::FuncOp function,
                     const ActivityAnalysis &activity, const Request &request);

/// A rewrite that is put off until the walk that found it has ended.
using Expansion = std::function<void()>;

/// How an active op of the `vector` dialect is rewritten, if at all.
Expansion getVectorExpansion(mlir::Operation *op,
                             const ActivityAnalysis &activity);

/// Moves the ops of `body` in front of `op`, and returns what it yields.
Values spliceBefore(mlir::Operation *op, mlir::Block &body,
                    mlir::ValueRange arguments);

/// Rewrites `scf.parallel`, `scf.forall` or a structured op into a nest of
/// `scf.for`.
void expandToLoops(mlir::Operation *op);

/// Rewrites `loop`, which has no effects, into a copy that only counts its
/// trips and an `scf.for` that makes them, which can have checkpoints.
void countAhead(mlir::scf::WhileOp loop);

} // namespace pipeline_run::differentiate

#endif // PIPELINE_RUN_PASSES_DIFFERENTIATE_PREPARE_PREPARE_H
