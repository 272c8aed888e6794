#include "passes/differentiate/Requests.h"

#include "passes/batch/Batching.h"
#include "passes/differentiate/Buffers.h"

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
      bool isRanked = !isa<UnrankedTensorType, UnrankedMemRefType>(type);
      bool needsSeed = what == "result" && isReference(type) &&
                       request.direction == Direction::Reverse;
      if (!active[index] || (holdsFloats(type) && isRanked && !needsSeed))
        continue;
      return emitError(request.origin.value_or(function.getLoc()))
             << what << " " << index << " of '" << function.getName()
             << "' can't have a derivative, as its type " << type
             << (!holdsFloats(type) ? " holds no floats"
                 : !isRanked        ? " is unranked"
                                    : " can't take a seed; write to a memref "
                                      "argument or return a tensor instead");
    }
    return success();
  };
  return success(succeeded(check("argument", function.getArgumentTypes(),
                                 request.signature.arguments)) &&
                 succeeded(check("result", function.getResultTypes(),
                                 request.signature.results)));
}

FailureOr<func::FuncOp> RequestServer::serve(const Request &request,
                                             const Twine &name) {
  func::FuncOp function = request.function;
  if (function.isDeclaration())
    return emitError(request.origin.value_or(function.getLoc()))
           << "cannot differentiate '" << function.getName()
           << "', which has no body";
  if (failed(checkTypes(request)) || failed(resolve(function)))
    return failure();
  return createDerivative(request, name, program);
}

/// Leaves no derivative or batch op in `function` or anything that it reaches.
LogicalResult RequestServer::resolve(func::FuncOp function) {
  SetVector<Operation *> reached;
  reached.insert(function);
  for (size_t next = 0; next < reached.size(); ++next) {
    if (resolved.contains(reached[next]))
      continue;
    if (failed(replaceOpsIn(reached[next])))
      return failure();
    reached[next]->walk([&](Operation *op) {
      func::FuncOp callee;
      if (auto call = dyn_cast<func::CallOp>(op))
        callee = program.calleeOf(call);
      else if (auto batch = dyn_cast<enzyme::BatchOp>(op))
        callee = program.lookup(op, batch.getFnAttr());
      if (callee)
        reached.insert(callee);
    });
  }
  for (Operation *next : reached)
    if (resolved.insert(next).second &&
        failed(batch::replaceBatchOps(next, program.symbols)))
      return failure();
  program.forgetSummaries();
  return success();
}

template <typename Op>
LogicalResult RequestServer::replace(Op op, Direction direction) {
  func::FuncOp function = program.lookup(op, op.getFnAttr());
  if (!function)
    return op.emitError() << "cannot differentiate '" << op.getFn()
                          << "', which is not a 'func.func'";
  if (!pending.insert(op).second)
    return op.emitError() << "the derivative of '" << op.getFn()
                          << "' is needed to define '" << op.getFn()
                          << "' itself";

  Emitter b(op.getLoc(), op);
  Attribute settings = b.getArrayAttr({op.getActivity(), op.getRetActivity(),
                                       b.getI64IntegerAttr(op.getWidth()),
                                       b.getBoolAttr(op.getStrongZero())});
  func::FuncOp derivative =
      derivatives.lookup({function, op->getName(), settings});
  if (!derivative) {
    Request request =
        requestFromActivities(function, direction, op.getArgumentActivities(),
                              op.getResultActivities());
    request.width = op.getWidth();
    request.settings = defaults;
    request.settings.strongZero |= op.getStrongZero();
    request.origin = op.getLoc();
    std::string width = request.width > 1 ? std::to_string(request.width) : "";
    StringRef prefix = direction == Direction::Forward ? "fwddiffe" : "diffe";
    auto served = serve(request, prefix + width + op.getFn());
    if (failed(served))
      return failure();
    derivative = derivatives[{function, op->getName(), settings}] = *served;
  }
  if (derivative.getArgumentTypes() != op->getOperandTypes() ||
      derivative.getResultTypes() != op->getResultTypes())
    return op.emitError() << "the derivative has type "
                          << derivative.getFunctionType()
                          << "; in reverse mode, a memref is 'enzyme_dup' and "
                             "any other value 'enzyme_active'";
  op->replaceAllUsesWith(func::CallOp::create(b, derivative, op.getInputs()));
  pending.erase(op);
  op.erase();
  return success();
}

LogicalResult RequestServer::replaceOpsIn(Operation *root) {
  // Replacing one op may replace others, so each is looked for anew.
  while (true) {
    Operation *next = nullptr;
    root->walk([&](Operation *op) {
      if (isa<enzyme::ForwardDiffOp, enzyme::AutoDiffOp>(op))
        next = op;
      return next ? WalkResult::interrupt() : WalkResult::advance();
    });
    if (!next)
      return success();
    auto forward = dyn_cast<enzyme::ForwardDiffOp>(next);
    if (failed(forward ? replace(forward, Direction::Forward)
                       : replace(cast<enzyme::AutoDiffOp>(next),
                                 Direction::Reverse)))
      return failure();
  }
}

LogicalResult RequestServer::replaceDerivativeOps() {
  SetVector<Operation *> holders;
  module.walk([&](Operation *op) {
    if (isa<enzyme::ForwardDiffOp, enzyme::AutoDiffOp>(op))
      holders.insert(op->getParentWithTrait<OpTrait::IsIsolatedFromAbove>());
  });
  return success(llvm::all_of(holders, [&](Operation *holder) {
    return succeeded(replaceOpsIn(holder));
  }));
}

void RequestServer::eraseBarriers() {
  SetVector<Operation *> identities;
  module.walk([&](Operation *op) {
    if (!isBarrier(op))
      return;
    op->removeAttr(barrierMark);
    auto call = dyn_cast<func::CallOp>(op);
    if (call && call.getOperandTypes() == call.getResultTypes())
      identities.insert(program.calleeOf(call));
    else if (!isa<enzyme::IgnoreDerivativesOp>(op))
      return;
    op->replaceAllUsesWith(op->getOperands());
    op->erase();
  });
  for (Operation *identity : identities)
    if (SymbolTable::symbolKnownUseEmpty(identity, identity->getParentOp()))
      program.erase(cast<func::FuncOp>(identity));
}

void RequestServer::disguiseBarriers() {
  DenseMap<std::pair<Operation *, Type>, func::FuncOp> identities;
  module.walk([&](enzyme::IgnoreDerivativesOp barrier) {
    Value input = barrier.getInput();
    auto holder = barrier->getParentOfType<func::FuncOp>();
    // Nothing else can be differentiated.
    if (!holder) {
      barrier.replaceAllUsesWith(input);
      return barrier.erase();
    }
    Emitter b(barrier.getLoc(), barrier.getContext());
    func::FuncOp &identity =
        identities[{holder->getParentOp(), input.getType()}];
    if (!identity) {
      identity = func::FuncOp::create(
          b.getLoc(), "", b.getFunctionType(input.getType(), input.getType()));
      b.setInsertionPointToEnd(identity.addEntryBlock());
      func::ReturnOp::create(b, identity.getArgument(0));
      identity.setNoInline(true);
      program.insert(identity, holder, "ignore_derivatives");
    }
    b.setInsertionPoint(barrier);
    auto call = func::CallOp::create(b, identity, input);
    call->setAttr(barrierMark, b.getUnitAttr());
    barrier->replaceAllUsesWith(call);
    barrier.erase();
  });
}

} // namespace pipeline_run::differentiate
