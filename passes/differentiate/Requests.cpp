// Replaces the ops that ask for a derivative with calls:
//
//   enzyme.autodiff @f(%x, %seed) {activity = ...}  =>  call @diffef(%x, %seed)

#include "passes/differentiate/Requests.h"

#include "passes/batch/Batching.h"
#include "passes/differentiate/IgnoreDerivatives.h"
#include "passes/differentiate/analysis/Legality.h"
#include "passes/differentiate/custom/CustomRules.h"

using namespace mlir;

namespace pipeline_run::differentiate {

Request requestFromActivities(func::FuncOp function, Direction direction,
                              ArrayRef<enzyme::Activity> arguments,
                              ArrayRef<enzyme::Activity> results) {
  Request request{function, direction};
  for (enzyme::Activity activity : arguments)
    request.signature.arguments.push_back(enzyme::isActive(activity) ||
                                          enzyme::isDuplicated(activity));
  for (enzyme::Activity activity : results) {
    request.signature.results.push_back(direction == Direction::Forward
                                            ? enzyme::isDuplicated(activity)
                                            : enzyme::isActive(activity));
    request.keptResults.push_back(enzyme::isPrimalNeeded(activity));
  }
  return request;
}

static LogicalResult checkTypes(const Request &request) {
  func::FuncOp function = request.function;
  auto check = [&](StringRef what, TypeRange types,
                   const std::vector<bool> &active) -> LogicalResult {
    for (auto [index, type] : llvm::enumerate(types)) {
      if (!active[index])
        continue;
      bool isResultBuffer = what == "result" && isReference(type);
      StringRef problem;
      // As in Enzyme, an integer may come with a derivative, which is zero.
      if (!holdsFloats(type) && (!isDiscrete(type) || isResultBuffer))
        problem = " holds no floats";
      else if (isUnranked(type))
        problem = " is unranked";
      else if (isResultBuffer && request.direction == Direction::Reverse)
        problem = " can't take a seed; write to a memref argument or return a "
                  "tensor instead";
      else
        continue;
      return emitError(request.origin.value_or(function.getLoc()))
             << what << " " << index << " of '" << function.getName()
             << "' can't have a derivative, as its type " << type << problem;
    }
    return success();
  };
  return success(succeeded(check("argument", function.getArgumentTypes(),
                                 request.signature.arguments)) &&
                 succeeded(check("result", function.getResultTypes(),
                                 request.signature.results)));
}

FailureOr<func::FuncOp> RequestResolver::derive(const Request &request,
                                                const Twine &name) {
  func::FuncOp function = request.function;
  if (function.isDeclaration() && !enzyme::hasCustomRule(function))
    return emitError(request.origin.value_or(function.getLoc()))
           << "cannot differentiate '" << function.getName()
           << "', which has no body";
  if (std::string reason = explainOverride(function); !reason.empty())
    return emitError(request.origin.value_or(function.getLoc()), reason);
  if (failed(checkTypes(request)) || failed(resolve(function)) ||
      failed(checkFirstOrderRules(function, functions)))
    return failure();
  FailureOr<func::FuncOp> derivative =
      createDerivative(request, name, functions);
  if (succeeded(derivative))
    spendFirstOrderRules(*derivative, function, functions);
  return derivative;
}

/// Leaves no derivative or batch op in `function` or anything that it reaches.
LogicalResult RequestResolver::resolve(func::FuncOp function) {
  SetVector<Operation *> reached;
  reached.insert(function);
  for (size_t next = 0; next < reached.size(); ++next) {
    if (resolved.contains(reached[next]))
      continue;
    if (failed(replaceOpsIn(reached[next])))
      return failure();
    // The attributes of a function name its custom rules.
    reached[next]->getAttrDictionary().walk([&](FlatSymbolRefAttr name) {
      if (func::FuncOp rule = functions.lookup(reached[next], name))
        reached.insert(rule);
    });
    reached[next]->walk([&](Operation *op) {
      if (SymbolRefAttr name = enzyme::getInvokedFunction(op))
        if (func::FuncOp callee = functions.lookup(op, name))
          reached.insert(callee);
    });
  }
  for (Operation *next : reached)
    if (resolved.insert(next).second &&
        failed(batch::replaceBatchOps(next, functions.symbols)))
      return failure();
  functions.effects.invalidate();
  return success();
}

/// In reverse mode, only a memref has a shadow. As Enzyme lets an integer have
/// one too, this takes those out of `operands`, and makes the integers
/// constant.
static void dropIntegerShadows(MutableArrayRef<enzyme::Activity> activities,
                               Values &operands) {
  Value *primal = operands.begin();
  for (enzyme::Activity &activity : activities) {
    if (enzyme::isDuplicated(activity) && isDiscrete(primal->getType()) &&
        !isReference(*primal)) {
      activity = enzyme::Activity::Const;
      operands.erase(primal + 1);
    }
    primal += enzyme::isDuplicated(activity) ? 2 : 1;
  }
}

template <typename Op>
LogicalResult RequestResolver::replace(Op op, Direction direction) {
  func::FuncOp function = functions.lookup(op, op.getFnAttr());
  if (!function)
    return op.emitError() << "cannot differentiate '" << op.getFn()
                          << "', which is not a 'func.func'";
  if (!pending.insert(op).second)
    return op.emitError() << "the derivative of '" << op.getFn()
                          << "' is needed to define '" << op.getFn()
                          << "' itself";

  ImplicitLocOpBuilder b(op.getLoc(), op);
  if (op->getAttr("atomic_add") == b.getBoolAttr(true))
    return op.emitError("'atomic_add' is not supported; give each thread a "
                        "shadow of its own, and add them up");
  if (std::string reason = explainOverride(op); !reason.empty())
    return op.emitError(reason);

  SmallVector<enzyme::Activity> activities = op.getArgumentActivities();
  Values operands(op.getInputs());
  if (direction == Direction::Reverse)
    dropIntegerShadows(activities, operands);
  Attribute settings = b.getArrayAttr({op.getActivity(), op.getRetActivity(),
                                       b.getI64IntegerAttr(op.getWidth()),
                                       b.getBoolAttr(op.getStrongZero())});
  func::FuncOp derivative =
      derivatives.lookup({function, op->getName(), settings});
  if (!derivative) {
    Request request = requestFromActivities(function, direction, activities,
                                            op.getResultActivities());
    request.width = op.getWidth();
    request.settings = defaults;
    request.settings.strongZero |= op.getStrongZero();
    request.origin = op.getLoc();
    std::string width = request.width > 1 ? std::to_string(request.width) : "";
    StringRef prefix = direction == Direction::Forward ? "fwddiffe" : "diffe";
    auto derived = derive(request, prefix + width + op.getFn());
    if (failed(derived))
      return failure();
    derivative = derivatives[{function, op->getName(), settings}] = *derived;
  }
  if (derivative.getArgumentTypes() != ValueRange(operands).getTypes() ||
      derivative.getResultTypes() != op->getResultTypes())
    return op.emitError() << "the derivative has type "
                          << derivative.getFunctionType()
                          << "; in reverse mode, a memref is 'enzyme_dup' and "
                             "any other value 'enzyme_active'";
  op->replaceAllUsesWith(func::CallOp::create(b, derivative, operands));
  pending.erase(op);
  op.erase();
  return success();
}

/// The function, or other isolated op, whose own code `op` is part of, if `op`
/// asks for a derivative.
static Operation *getRequester(Operation *op) {
  return isa<enzyme::ForwardDiffOp, enzyme::AutoDiffOp>(op)
             ? op->getParentWithTrait<OpTrait::IsIsolatedFromAbove>()
             : nullptr;
}

LogicalResult RequestResolver::replaceOpsIn(Operation *requester) {
  SmallVector<Operation *> ops;
  requester->walk([&](Operation *op) {
    if (getRequester(op) == requester)
      ops.push_back(op);
  });
  return success(llvm::all_of(ops, [&](Operation *op) {
    auto forward = dyn_cast<enzyme::ForwardDiffOp>(op);
    return succeeded(
        forward ? replace(forward, Direction::Forward)
                : replace(cast<enzyme::AutoDiffOp>(op), Direction::Reverse));
  }));
}

LogicalResult RequestResolver::replaceDerivativeOps() {
  if (failed(outlineEnzymeRules(module, functions)))
    return failure();
  SetVector<Operation *> requesters;
  module.walk([&](Operation *op) {
    if (Operation *requester = getRequester(op))
      requesters.insert(requester);
  });
  return success(llvm::all_of(requesters, [&](Operation *requester) {
    return succeeded(replaceOpsIn(requester));
  }));
}

} // namespace pipeline_run::differentiate
