#include "passes/differentiate/analysis/Legality.h"

#include "passes/differentiate/Buffers.h"
#include "passes/differentiate/rules/Rules.h"
#include "passes/support/Buffers.h"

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

/// Why the active op `op` can't be differentiated, or nothing.
static std::string objectionTo(Operation *op, const ActivityAnalysis &activity,
                               Program &program) {
  auto call = dyn_cast<func::CallOp>(op);
  if (call && program.calleeOf(call).isDeclaration())
    return ("cannot differentiate a call to '" + call.getCallee() +
            "', which has no body")
        .str();
  if (program.isMutableGlobal(op))
    return "cannot differentiate through a mutable global, which has no "
           "shadow; pass the buffer as an argument";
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
                    ArrayRef<Location> callers, Program &program) {
  SmallVector<std::pair<Location, std::string>> objections;
  function.getBody().walk<WalkOrder::PreOrder>([&](Operation *op) {
    std::string objection =
        activity.isActive(op) ? objectionTo(op, activity, program) : "";
    if (objection.empty())
      return WalkResult::advance();
    objections.emplace_back(op->getLoc(), objection);
    return WalkResult::skip();
  });
  for (auto [argument, hasShadow] :
       llvm::zip(function.getArguments(), signature.arguments))
    if (objections.empty() && !hasShadow && isReference(argument) &&
        activity.isActive(argument) && !canAllocateLike(argument.getType()))
      objections.emplace_back(
          argument.getLoc(),
          "cannot make a shadow for this argument, which receives active "
          "values; pass a ranked memref with a strided layout");
  for (auto &[loc, objection] : objections) {
    InFlightDiagnostic error = emitError(innermost(loc), objection);
    noteCalls(error, loc, /*isCall=*/false);
    for (Location call : llvm::reverse(callers))
      noteCalls(error, call, /*isCall=*/true);
    func::FuncOp root = request.function;
    error.attachNote(request.origin.value_or(root.getLoc()))
        << "while differentiating '" << root.getName()
        << "'; to treat a value as constant, pass it through "
           "'enzyme.ignore_derivatives'";
  }
  return success(objections.empty());
}

} // namespace pipeline_run::differentiate
