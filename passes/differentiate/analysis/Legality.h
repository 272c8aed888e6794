#ifndef PIPELINE_RUN_PASSES_DIFFERENTIATE_ANALYSIS_LEGALITY_H
#define PIPELINE_RUN_PASSES_DIFFERENTIATE_ANALYSIS_LEGALITY_H

#include "passes/differentiate/Derivative.h"

namespace pipeline_run::differentiate {

/// The error for an `op` on which an attribute tells Enzyme to take another
/// derivative than that of the code. Empty if it has no such attribute.
std::string explainOverride(mlir::Operation *op);

/// Fails with errors if `function` has active ops or arguments that can't be
/// differentiated. `callers` lead to it from `request`, outermost first.
mlir::LogicalResult checkDifferentiable(mlir::func::FuncOp function,
                                        const Signature &signature,
                                        const ActivityAnalysis &activity,
                                        const Request &request,
                                        llvm::ArrayRef<mlir::Location> callers,
                                        FunctionTable &functions);

} // namespace pipeline_run::differentiate

#endif // PIPELINE_RUN_PASSES_DIFFERENTIATE_ANALYSIS_LEGALITY_H
