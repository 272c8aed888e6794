#ifndef PIPELINE_RUN_PASSES_DIFFERENTIATE_CUSTOM_CUSTOMRULES_H
#define PIPELINE_RUN_PASSES_DIFFERENTIATE_CUSTOM_CUSTOMRULES_H

#include "passes/differentiate/Derivative.h"

namespace pipeline_run::differentiate {

/// The rule for `function`, for which `enzyme::hasCustomRule` holds, that has
/// at least the derivatives in `needed`. Errors are reported at `call`.
mlir::FailureOr<CustomRule> findCustomRule(mlir::func::FuncOp function,
                                           const Signature &needed,
                                           Direction direction,
                                           mlir::Location call,
                                           FunctionTable &functions);

/// Replaces each `enzyme.custom_reverse_rule` with two functions, and has the
/// functions that name it list those in `enzyme::reverseRulesMark`.
mlir::LogicalResult outlineEnzymeRules(mlir::ModuleOp module,
                                       FunctionTable &functions);

} // namespace pipeline_run::differentiate

#endif // PIPELINE_RUN_PASSES_DIFFERENTIATE_CUSTOM_CUSTOMRULES_H
