#ifndef PIPELINE_RUN_PASSES_DIALECTS_ENZYME_ENZYMEOPS_H
#define PIPELINE_RUN_PASSES_DIALECTS_ENZYME_ENZYMEOPS_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/InferTypeOpInterface.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "llvm/ADT/SmallBitVector.h"

#include "passes/dialects/enzyme/EnzymeDialect.h.inc"
#include "passes/dialects/enzyme/EnzymeEnums.h.inc"
#define GET_ATTRDEF_CLASSES
#include "passes/dialects/enzyme/EnzymeAttrs.h.inc"

namespace pipeline_run::enzyme {

// The attributes by which a function has a derivative of its own.

/// Names Enzyme's `custom_reverse_rule` op, or a list of them.
constexpr llvm::StringLiteral customRuleMark = "enzyme.custom_rule";
/// What `differentiate` turns that list into.
constexpr llvm::StringLiteral reverseRulesMark = "pipeline_run.reverse_rules";
/// Each names a function with the type of `jvp_f` or of `vjp_f`.
constexpr llvm::StringLiteral jvpMark = "pipeline_run.jvp";
constexpr llvm::StringLiteral vjpMark = "pipeline_run.vjp";
/// On the batched form of a function with a rule: `{function, sizes}`.
constexpr llvm::StringLiteral batchOfMark = "pipeline_run.batch_of";

/// Whether `function` has any of them.
bool hasCustomRule(mlir::Operation *function);

/// The attributes on `op` by which Enzyme would take another derivative than
/// that of the code, such as `enzyme.custom_rule`. One that is not known to be
/// a mere hint counts.
llvm::SmallVector<mlir::NamedAttribute>
getDerivativeOverrides(mlir::Operation *op);

/// Whether a value comes with a tangent or a shadow.
inline bool isDuplicated(Activity activity) {
  return activity == Activity::Dup || activity == Activity::DupNoNeed;
}

/// Whether an argument has a gradient, or a result takes a seed.
inline bool isActive(Activity activity) {
  return activity == Activity::Active || activity == Activity::ActiveNoNeed;
}

/// Whether the callee's own result is returned.
inline bool isPrimalNeeded(Activity activity) {
  return activity == Activity::Active || activity == Activity::Dup ||
         activity == Activity::Const;
}

llvm::SmallVector<Activity> getActivities(mlir::ArrayAttr activities);

/// The name of the function that `op` runs, as a call does, or in transformed
/// form, as the ops of this dialect do. Null for any other op.
mlir::SymbolRefAttr getInvokedFunction(mlir::Operation *op);

/// `type` with `sizes` before its shape. A scalar or vector becomes the element
/// of a tensor, and a memref is row-major. Null if `type` has no such form.
mlir::Type getBatchedType(mlir::Type type, llvm::ArrayRef<int64_t> sizes);

/// The type of a tangent, seed, gradient or shadow of `type`, or null.
mlir::Type getShadowType(mlir::Type type, int64_t width);

// The operand and result types of each op. They are null if a type that needs a
// leading axis can't have one. There must be one activity per argument and per
// result of `callee`, and one bit of `shared` per argument. The results in
// `sharedResults`, which has a bit for each, keep their type.

mlir::FunctionType getForwardDiffType(mlir::FunctionType callee,
                                      llvm::ArrayRef<Activity> arguments,
                                      llvm::ArrayRef<Activity> results,
                                      int64_t width);
mlir::FunctionType getAutoDiffType(mlir::FunctionType callee,
                                   llvm::ArrayRef<Activity> arguments,
                                   llvm::ArrayRef<Activity> results,
                                   int64_t width);
mlir::FunctionType getBatchType(mlir::FunctionType callee,
                                llvm::ArrayRef<int64_t> sizes,
                                const llvm::SmallBitVector &shared,
                                const llvm::SmallBitVector &sharedResults);

} // namespace pipeline_run::enzyme

#define GET_OP_CLASSES
#include "passes/dialects/enzyme/EnzymeOps.h.inc"

#endif // PIPELINE_RUN_PASSES_DIALECTS_ENZYME_ENZYMEOPS_H
