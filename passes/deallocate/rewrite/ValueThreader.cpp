#include "passes/deallocate/rewrite/ValueThreader.h"

#include "passes/support/Ops.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"

using namespace mlir;

namespace pipeline_run::deallocate {

void ValueThreader::addOperand(Operation *op, unsigned index, Type type,
                               const Sender &send) {
  unsigned operand = op->getNumOperands();
  Value placeholder = placeholders.addArgument(type, op->getLoc());
  if (auto loop = dyn_cast<affine::AffineForOp>(op))
    loop.getInitsMutable().append(placeholder);
  else
    op->insertOperands(operand, placeholder);
  pending.push_back({op, operand, index, send});
}

Value ValueThreader::addResult(Operation *op, Type type) {
  return newResults[op].emplace_back(
      placeholders.addArgument(type, op->getLoc()));
}

Value ValueThreader::addInput(const Node &node, Type type, const Key &key,
                              const Sender &send) {
  if (auto found = received.find({&node, key}); found != received.end())
    return found->second;
  for (auto [index, edge] : llvm::enumerate(node.predecessors))
    addOperand(edge->branch, index, type, send);

  // A loop gives the same operands to its body and to its results, so both of
  // those nodes gain the input.
  SmallVector<const Node *> receivers = {&node};
  if (!node.predecessors.empty())
    for (Edge *edge : node.predecessors.front()->from->successors)
      if (edge->to != &node)
        receivers.push_back(edge->to);
  for (const Node *receiver : receivers) {
    Block *block = receiver->start().block;
    received[{receiver, key}] =
        receiver->continuesAfter
            ? addResult(receiver->continuesAfter, type)
            : block->addArgument(type, block->getParent()->getLoc());
  }
  return received[{&node, key}];
}

Value ValueThreader::addCallResult(const ModulePlacement &module,
                                   Operation *call, Type type, const Key &key,
                                   const Sender &send) {
  if (auto found = received.find({call, key}); found != received.end())
    return found->second;
  FunctionInfo &callee = *module.calleeOf(call);
  for (auto [index, exit] : llvm::enumerate(callee.placement->exits))
    addOperand(exit.op, index, type, send);
  [[maybe_unused]] LogicalResult extended =
      callee.op.insertResult(callee.op.getNumResults(), type, nullptr);
  assert(succeeded(extended) && "a func.func takes any result");
  for (Operation *site : module.calls->getCallSites(callee.op))
    received[{site, key}] = addResult(site, type);
  return received[{call, key}];
}

/// Replaces `op` with one that also has the results `placeholders` stand for.
static void rebuild(Operation *op, ArrayRef<Value> placeholders) {
  SmallVector<Value> old(op->getResults());
  llvm::append_range(old, placeholders);
  Operation *wider =
      createWithMoreResults(op, ValueRange(placeholders).getTypes());
  for (auto [from, to] : llvm::zip_equal(old, wider->getResults()))
    from.replaceAllUsesWith(to);
  op->erase();
}

void ValueThreader::finish() {
  for (; !pending.empty(); pending.pop_front()) {
    Pending &next = pending.front();
    OpBuilder builder(next.op);
    next.op->setOperand(next.operand, next.send(next.index, builder));
  }
  for (auto &[op, results] : newResults)
    rebuild(op, results);
}

} // namespace pipeline_run::deallocate
