#ifndef PIPELINE_RUN_PASSES_DIFFERENTIATE_IGNOREDERIVATIVES_H
#define PIPELINE_RUN_PASSES_DIFFERENTIATE_IGNOREDERIVATIVES_H

#include "passes/differentiate/FunctionTable.h"

#include "mlir/IR/BuiltinOps.h"

// `enzyme.ignore_derivatives` is what JAX calls `stop_gradient`. It must
// outlive one run of the pass if another may follow, but no upstream pass knows
// the op. So between runs, it takes the form of a marked call:
//
//   enzyme.ignore_derivatives %x
//     =>   call @ignore_derivatives(%x) {pipeline_run.ignore_derivatives}

namespace pipeline_run::differentiate {

/// Marks an upstream op whose result has no derivative.
constexpr llvm::StringLiteral ignoreDerivativesMark =
    "pipeline_run.ignore_derivatives";

/// Whether `op` is an `enzyme.ignore_derivatives`, or has the mark.
bool ignoresDerivatives(mlir::Operation *op);

/// Turns each `enzyme.ignore_derivatives` into a marked call to an identity.
void lowerIgnoreDerivatives(mlir::ModuleOp module, FunctionTable &functions);

// A front end can spell a custom rule as f(x0) + J(x0) (x - x0), where x0 is x
// with no derivative. The second derivative of that is zero, and wrong. So the
// front end names the rule on the op that gives x0:
//
//   enzyme.ignore_derivatives %x {pipeline_run.first_order_rule = "softplus"}

/// Notes that the rules in `derivative`, and in the functions that were made
/// for it, have served for their one derivative.
void spendFirstOrderRules(mlir::func::FuncOp derivative,
                          mlir::func::FuncOp primal, FunctionTable &functions);

/// Fails, with an error, if `function` reaches a rule that is spent.
mlir::LogicalResult checkFirstOrderRules(mlir::func::FuncOp function,
                                         FunctionTable &functions);

/// Removes both forms.
void eraseIgnoreDerivatives(mlir::ModuleOp module, FunctionTable &functions);

} // namespace pipeline_run::differentiate

#endif // PIPELINE_RUN_PASSES_DIFFERENTIATE_IGNOREDERIVATIVES_H
