// A derivative is never silently zero: an active op that can't be
// differentiated is an error, with notes on the calls that lead to it.

#include "passes/differentiate/analysis/Legality.h"

#include "passes/dialects/enzyme/EnzymeOps.h"
#include "passes/differentiate/rules/Rules.h"
#include "passes/support/Buffers.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

namespace pipeline_run::differentiate {

/// The place of the op itself, without the calls through which it was inlined.
static Location innermost(Location loc) {
  auto inlined = dyn_cast<CallSiteLoc>(loc);
  return inlined ? innermost(inlined.getCallee()) : loc;
}

static void noteCalls(InFlightDiagnostic &error, Location loc, bool isCall) {
  if (auto inlined = dyn_cast<CallSiteLoc>(loc)) {
    noteCalls(error, inlined.getCallee(), isCall);
    noteCalls(error, inlined.getCaller(), /*isCall=*/true);
  } else if (isCall) {
    error.attachNote(loc) << "called from here";
  }
}

std::string explainOverride(Operation *op) {
  SmallVector<NamedAttribute> overrides = enzyme::getDerivativeOverrides(op);
  if (overrides.empty())
    return {};
  auto function = dyn_cast<func::FuncOp>(op);
  StringRef name = overrides.front().getName();
  return ("cannot differentiate '" +
          (function ? function.getName() : op->getName().getStringRef()) +
          "', as its attribute '" + name +
          (function && name == enzyme::customRuleMark
               ? "' names no 'enzyme.custom_reverse_rule'"
               : "' is not supported") +
          "; remove it to differentiate the code as written")
      .str();
}

/// Why the active op `op` can't be differentiated, or nothing.
static std::string explainIllegal(Operation *op,
                                  const ActivityAnalysis &activity,
                                  FunctionTable &functions) {
  auto call = dyn_cast<func::CallOp>(op);
  std::string reason = explainOverride(op);
  if (call && reason.empty())
    reason = explainOverride(functions.getCallee(call));
  if (!reason.empty())
    return reason;
  if (op->hasAttr(enzyme::jvpMark) || op->hasAttr(enzyme::vjpMark))
    return "a custom rule belongs on a 'func.func', not on this op";
  if (call && functions.getCallee(call).isDeclaration() &&
      !enzyme::hasCustomRule(functions.getCallee(call)))
    return ("cannot differentiate a call to '" + call.getCallee() +
            "', which has no body; give it a rule with '" + enzyme::jvpMark +
            "' or '" + enzyme::vjpMark + "'")
        .str();
  if (functions.effects.isMutableGlobal(op))
    return "cannot differentiate through a mutable global, which has no "
           "shadow; pass the buffer as an argument";
  if (op->getName().getDialectNamespace() == "vector" &&
      anyType(op, isScalable))
    return "cannot differentiate a 'vector' op on scalable vectors";
  if (hasPluginRule(op) && (op->getNumRegions() ||
                            anyType(op, [](Type t) { return isReference(t); })))
    return ("the rule for '" + op->getName().getStringRef() +
            "' can't be used: the op may have no regions, and may take and "
            "return only numbers, vectors and tensors")
        .str();
  if (auto read = dyn_cast<vector::TransferReadOp>(op);
      read && activity.isActive(read.getPadding()))
    return "cannot differentiate by the padding of an array of vectors";
  if (!RuleTable::find(op))
    return ("no derivative rule for '" + op->getName().getStringRef() + "'")
        .str();
  auto isUnsupported = [&](Value value) {
    auto tensor = dyn_cast<TensorType>(value.getType());
    return tensor && activity.isActive(value) &&
           (!tensor.hasRank() || cast<RankedTensorType>(tensor).getEncoding());
  };
  if (llvm::any_of(op->getOperands(), isUnsupported) ||
      llvm::any_of(op->getResults(), isUnsupported))
    return "cannot differentiate a tensor that is unranked or has an encoding";
  return {};
}

LogicalResult
checkDifferentiable(func::FuncOp function, const Signature &signature,
                    const ActivityAnalysis &activity, const Request &request,
                    ArrayRef<Location> callers, FunctionTable &functions) {
  SmallVector<std::pair<Location, std::string>> errors;
  function.getBody().walk<WalkOrder::PreOrder>([&](Operation *op) {
    std::string reason =
        activity.isActive(op) ? explainIllegal(op, activity, functions) : "";
    if (reason.empty())
      return WalkResult::advance();
    errors.emplace_back(op->getLoc(), reason);
    return WalkResult::skip();
  });
  for (auto [argument, hasShadow] :
       llvm::zip(function.getArguments(), signature.arguments))
    if (errors.empty() && !hasShadow && isReference(argument) &&
        activity.isActive(argument) && !canAllocateLike(argument.getType()))
      errors.emplace_back(
          argument.getLoc(),
          "cannot make a shadow for this argument, which receives active "
          "values; pass a ranked memref with a strided layout");
  for (auto &[loc, reason] : errors) {
    InFlightDiagnostic error = emitError(innermost(loc), reason);
    noteCalls(error, loc, /*isCall=*/false);
    for (Location call : llvm::reverse(callers))
      noteCalls(error, call, /*isCall=*/true);
    func::FuncOp root = request.function;
    error.attachNote(request.origin.value_or(root.getLoc()))
        << "while differentiating '" << root.getName()
        << "'; to treat a value as constant, pass it through "
           "'enzyme.ignore_derivatives'";
  }
  return success(errors.empty());
}

} // namespace pipeline_run::differentiate
