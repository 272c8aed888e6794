#include "passes/differentiate/analysis/Activity.h"

#include "passes/differentiate/IgnoreDerivatives.h"
#include "passes/support/Builders.h"
#include "passes/support/Ops.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/ADT/SetOperations.h"

using namespace mlir;

namespace pipeline_run::differentiate {

/// Whether `op` can hide a float in an integer, or bring one back out.
static bool reinterpretsBits(Operation *op) {
  return isa<UnrealizedConversionCastOp>(op) ||
         op->getName().stripDialect() == "bitcast";
}

static bool hasZeroDerivative(Operation *op) {
  return ignoresDerivatives(op) ||
         isa<math::CeilOp, math::FloorOp, math::RoundOp, math::RoundEvenOp,
             math::TruncOp>(op);
}

namespace {
/// Which values depend on which. A class of references is one node, and the
/// null value stands for the contents of all mutable globals.
///
/// Integers form a graph of their own, joined to that of the floats only by
/// bitcasts. That way a float that travels as bits ends up at an active op with
/// no rule, instead of losing its derivative.
class DependenceGraph {
public:
  DependenceGraph(Block &entry, const AliasClasses &buffers,
                  FunctionTable &functions)
      : buffers(buffers), functions(functions) {
    entry.walk([&](Operation *op) { addOp(op); });
  }

  DenseSet<Value> dependentsOf(ArrayRef<Value> roots) const {
    return reach(roots, users);
  }
  DenseSet<Value> sourcesOf(ArrayRef<Value> roots) const {
    return reach(roots, sources);
  }

private:
  using Edges = DenseMap<Value, SmallVector<Value, 2>>;

  Value node(Value value) const {
    return value ? buffers.leader(value) : value;
  }

  DenseSet<Value> reach(ArrayRef<Value> roots, const Edges &edges) const {
    DenseSet<Value> reached;
    auto pending =
        llvm::map_to_vector(roots, [&](Value root) { return node(root); });
    while (!pending.empty()) {
      Value value = pending.pop_back_val();
      auto next = edges.find(value);
      if (reached.insert(value).second && next != edges.end())
        llvm::append_range(pending, next->second);
    }
    return reached;
  }

  void connect(ArrayRef<Value> from, ArrayRef<Value> to,
               bool acrossKinds = false) {
    auto discrete = [](Value value) {
      return value && isDiscrete(value.getType());
    };
    for (Value source : from)
      for (Value user : to)
        if (acrossKinds || discrete(source) == discrete(user)) {
          users[node(source)].push_back(node(user));
          sources[node(user)].push_back(node(source));
        }
  }

  void addOp(Operation *op) {
    if (hasZeroDerivative(op))
      return;
    if (auto structured = dyn_cast<linalg::LinalgOp>(op))
      return addStructured(structured);
    if (isa<scf::ForallOp, scf::ParallelOp>(op))
      return addParallel(op);
    if (isa<scf::ReduceOp, scf::InParallelOp>(op))
      return;
    for (const ControlFlowEdge &edge : getStructuredEdges(op))
      for (auto [operand, input] : llvm::zip(edge.operands, edge.inputs))
        connect(operand, input);
    if (!isStructuredControlFlow(op))
      addOpaque(op);
  }

  void addStructured(linalg::LinalgOp op) {
    for (auto [operand, element] :
         llvm::zip(op->getOperands(), op.getBlock()->getArguments()))
      connect(operand, Value(element));
    for (OpOperand &init : op.getDpsInitsMutable()) {
      Value yielded = op.getMatchingYieldValue(&init)->get();
      Value result = isReference(init.get()) ? init.get()
                                             : Value(op.getTiedOpResult(&init));
      connect(yielded, result);
      if (op.getMatchingIndexingMap(&init).isPermutation())
        continue;
      // An element may be visited never, or several times.
      connect(init.get(), result);
      connect(yielded, Value(op.getMatchingBlockArgument(&init)));
    }
  }

  void addParallel(Operation *op) {
    Block &body = op->getRegion(0).front();
    auto forall = dyn_cast<scf::ForallOp>(op);
    for (auto [index, init, result] :
         llvm::enumerate(op->getOperands().take_back(op->getNumResults()),
                         op->getResults())) {
      Values parts{init};
      if (forall) {
        BlockArgument output = forall.getRegionOutArgs()[index];
        connect(init, Value(output));
        for (Operation *insertion : forall.getCombiningOps(output))
          parts.push_back(insertion->getOperand(0));
      } else {
        parts.push_back(body.back().getOperand(index));
        parts.push_back(
            body.back().getRegion(index).front().back().getOperand(0));
      }
      connect(parts, Value(result));
    }
  }

  /// Assumes that all that `op` receives flows into all that it produces.
  void addOpaque(Operation *op) {
    Values from(op->getOperands()), to(op->getResults());
    for (OpOperand &operand : op->getOpOperands())
      if (functions.effects.mayWrite(operand))
        to.push_back(operand.get());
    for (Region &region : op->getRegions()) {
      for (Block &block : region)
        llvm::append_range(to, block.getArguments());
      region.walk([&](Operation *nested) {
        if (nested->getNumResults() == 0)
          llvm::append_range(from, nested->getOperands());
        // Such as the combiners of `scf.reduce`.
        if (nested->hasTrait<OpTrait::IsTerminator>())
          for (Region &inner : nested->getRegions())
            llvm::append_range(to, inner.getArguments());
      });
    }
    // A global is read and written through its buffer, or by a callee.
    auto call = dyn_cast<func::CallOp>(op);
    if (functions.effects.isMutableGlobal(op))
      connect(to, Value());
    if (functions.effects.isMutableGlobal(op) ||
        (call &&
         functions.effects.usesMutableGlobals(functions.getCallee(call)))) {
      from.emplace_back();
      if (call)
        to.emplace_back();
    }
    connect(from, to, reinterpretsBits(op));
  }

  const AliasClasses &buffers;
  FunctionTable &functions;
  Edges users, sources;
};
} // namespace

ActivityAnalysis::ActivityAnalysis(func::FuncOp function,
                                   const Signature &signature, bool hasCallers,
                                   FunctionTable &functions)
    : hasCallers(hasCallers), buffers(function, functions) {
  Block &entry = function.front();
  // The caller both fills and reads the shadow of an active reference.
  Values inputs, outputs;
  auto addRoots = [](ValueRange candidates, const std::vector<bool> &active,
                     Values &roots, Values &opposite) {
    for (auto [value, isRoot] : llvm::zip(candidates, active)) {
      if (isRoot)
        roots.push_back(value);
      if (isRoot && isReference(value))
        opposite.push_back(value);
    }
  };
  addRoots(entry.getArguments(), signature.arguments, inputs, outputs);
  addRoots(entry.getTerminator()->getOperands(), signature.results, outputs,
           inputs);
  if (hasCallers)
    outputs.emplace_back();

  DependenceGraph graph(entry, buffers, functions);
  DenseSet<Value> live = graph.dependentsOf(inputs);
  llvm::set_intersect(live, graph.sourcesOf(outputs));

  // A buffer of bytes needs a shadow only if it is viewed as floats.
  DenseSet<Value> active;
  auto forEachValue = [&](function_ref<void(Value)> visit) {
    function.walk([&](Block *block) {
      llvm::for_each(block->getArguments(), visit);
      for (Operation &op : *block)
        llvm::for_each(op.getResults(), visit);
    });
  };
  forEachValue([&](Value value) {
    if (!isDiscrete(value.getType()) && live.contains(buffers.leader(value)))
      active.insert(buffers.leader(value));
  });
  forEachValue([&](Value value) {
    if (active.contains(buffers.leader(value)))
      values.insert(value);
  });

  // The walk is post-order, so an active op makes those around it active.
  auto isActiveValue = [&](Value value) { return isActive(value); };
  entry.walk([&](Operation *op) {
    bool needsRule =
        ops.contains(op) || llvm::any_of(op->getResults(), isActiveValue);
    for (OpOperand &operand : op->getOpOperands()) {
      Value value = operand.get();
      needsRule |= isActive(value) && functions.effects.mayWrite(operand);
      if (!hasCallers && isReference(value) &&
          buffers.isUnchangedAfter(value, op))
        rereadable.insert({value, op});
    }
    if (auto call = dyn_cast<func::CallOp>(op))
      needsRule |=
          live.contains(Value()) &&
          llvm::any_of(op->getOperands(), isActiveValue) &&
          functions.effects.usesMutableGlobals(functions.getCallee(call));
    if (needsRule && !hasZeroDerivative(op))
      ops.insert_range(std::array{op, op->getParentOp()});
  });
}

Signature ActivityAnalysis::getSignature(Operation *call) const {
  Signature signature;
  for (Value operand : call->getOperands())
    signature.arguments.push_back(isActive(operand));
  for (Value result : call->getResults())
    signature.results.push_back(isActive(result));
  return signature;
}

void ActivityAnalysis::replace(Operation *op, Operation *replacement,
                               ValueRange newResults) {
  if (isActive(op))
    ops.insert(replacement);
  for (auto [old, result] : llvm::zip_equal(op->getResults(), newResults)) {
    if (isActive(old))
      values.insert(result);
    buffers.inherit(old, result);
    for (Operation *user : old.getUsers())
      if (canReread(old, user))
        rereadable.insert({result, user});
  }
  op->replaceAllUsesWith(newResults);
  op->dropAllReferences();
  op->moveBefore(&replaced, replaced.end());
}

Operation *ActivityAnalysis::appendResults(Operation *op, TypeRange types) {
  if (types.empty())
    return op;
  Operation *wider = createWithMoreResults(op, types);
  replace(op, wider, wider->getResults().drop_back(types.size()));
  return wider;
}

void ActivityAnalysis::forget(Operation *op) {
  op->walk([&](Operation *nested) {
    ops.erase(nested);
    for (Value result : nested->getResults())
      values.erase(result);
    for (Region &region : nested->getRegions())
      for (Value argument : region.getArguments())
        values.erase(argument);
  });
}

} // namespace pipeline_run::differentiate
