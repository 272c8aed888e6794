#ifndef PIPELINE_RUN_PASSES_DIFFERENTIATE_ANALYSIS_LEGALITY_H
#define PIPELINE_RUN_PASSES_DIFFERENTIATE_ANALYSIS_LEGALITY_H

#include "passes/differentiate/Derivative.h"

namespace pipeline_run::differentiate {

/// Fails with errors if `function` has active ops or arguments that can't be
/// differentiated. `callers` lead to it from `request`, outermost first.
mlir::LogicalResult
checkDifferentiable(mlir::func::FuncOp function, const Signature &signature,
                    const ActivityAnalysis &activity, const Request &request,
                    llvm::ArrayRef<mlir::Location> callers, Program &program);

} // namespace pipeline_run::differentiate

#endif // PIPELINE_RUN_PASSES_DIFFERENTIATE_ANALYSIS_LEGALITY_H
