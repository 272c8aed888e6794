// The way from a block to its graph, and from a schedule back to the block.

#include "passes/rematerialize/Graph.h"

#include "passes/analysis/Calls.h"
#include "passes/analysis/Views.h"
#include "passes/fusion/Cost.h"
#include "passes/heap/Peak.h"
#include "passes/support/Ops.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;

namespace pipeline_run::rematerialize {

/// The tensor that `value` is a view of, or null.
static Value getViewedTensor(Value value) {
  Operation *op = value.getDefiningOp();
  return isa_and_present<tensor::CastOp, tensor::CollapseShapeOp,
                         tensor::ExpandShapeOp, tensor::ExtractSliceOp,
                         tensor::ReshapeOp>(op)
             ? op->getOperand(0)
             : Value();
}

static Value skipViews(Value value) {
  while (Value source = getViewedTensor(value))
    value = source;
  return value;
}

/// The operand in whose buffer `result` is computed if possible, or null.
static Value getDestination(OpResult result) {
  Operation *op = result.getOwner();
  if (auto update = dyn_cast<DestinationStyleOpInterface>(op))
    return update.getTiedOpOperand(result)->get();
  if (auto loop = dyn_cast<scf::ForOp>(op))
    return loop.getTiedLoopInit(result)->get();
  // Such an op on tensors is lowered to one that overwrites an operand.
  if (op->hasTrait<OpTrait::Elementwise>())
    for (Value operand : op->getOperands())
      if (operand.getType() == result.getType())
        return operand;
  return {};
}

/// The size of the buffer that `result` needs, or 0 if that is unknown.
static int64_t getAllocatedBytes(OpResult result) {
  auto type = dyn_cast<RankedTensorType>(result.getType());
  Operation *op = result.getOwner();
  if (!type || !type.hasStaticShape() || getViewedTensor(result) ||
      op->hasTrait<OpTrait::ConstantLike>() ||
      isa<tensor::EmptyOp, bufferization::ToTensorOp>(op))
    return 0;
  return heap::getByteSize(type.getElementType(), type.getNumElements());
}

bool GraphBuilder::isRepeatable(Operation *op) {
  // The memory behind a tensor from `to_tensor` may have changed by then.
  auto seesMemory = [](Value value) {
    return isReference(value) ||
           skipViews(value).getDefiningOp<bufferization::ToTensorOp>();
  };
  if (llvm::any_of(getInputs(op), seesMemory) ||
      llvm::any_of(op->getResults(), seesMemory))
    return false;
  return isMemoryEffectFree(op) || !effects.getEffectsOf(op).isGlobal;
}

double GraphBuilder::estimateTime(Operation *op) {
  if (auto structured = dyn_cast<linalg::LinalgOp>(op))
    return fusion::estimateCost(structured);
  if (SymbolRefAttr name = getCalleeName(op)) {
    Operation *callee = lookupSymbol(op, name, symbols);
    // A recursive call finds the 0.
    if (callee && timeOfCallee.try_emplace(callee, 0).second) {
      double time = estimateTime(callee);
      timeOfCallee[callee] = time;
    }
    return timeOfCallee.lookup(callee);
  }
  double time = 1;
  for (Region &region : op->getRegions())
    for (Operation &nested : region.getOps())
      time += estimateTime(&nested);
  if (auto loop = dyn_cast<LoopLikeOpInterface>(op)) {
    std::optional<APInt> trips = loop.getStaticTripCount();
    return time * (trips ? trips->roundToDouble() : fusion::assumedExtent);
  }
  if (!isa<tensor::InsertOp, tensor::InsertSliceOp>(op))
    for (OpResult result : op->getResults())
      time += static_cast<double>(getAllocatedBytes(result));
  return time;
}

Graph GraphBuilder::build(Block &block) {
  Graph graph;
  DenseMap<Value, unsigned> numbers;
  // What a loop carries is updated in place, in memory that is not the body's.
  DenseSet<Value> carried;
  if (isa<LoopLikeOpInterface>(block.getParentOp()))
    carried.insert_range(block.getArguments());

  for (Operation &op : block) {
    unsigned position = graph.nodes.size();
    Graph::Node &node = graph.nodes.emplace_back();
    if (op.getNumResults() == 1 && getViewedTensor(op.getResult(0)))
      continue;
    for (Value input : getInputs(&op))
      if (auto found = numbers.find(skipViews(input));
          found != numbers.end() &&
          !llvm::is_contained(node.inputs, found->second)) {
        node.inputs.push_back(found->second);
        graph.tensors[found->second].consumers.push_back(position);
      }

    bool updatesCarried = false;
    for (OpResult result : op.getResults()) {
      int64_t bytes = getAllocatedBytes(result);
      Value destination = bytes ? getDestination(result) : Value();
      if (destination && carried.contains(destination) &&
          !op.hasTrait<OpTrait::Elementwise>()) {
        updatesCarried = carried.insert(result).second;
        continue;
      }
      if (auto found = numbers.find(destination); found != numbers.end())
        node.destinations.push_back(found->second);
      if (bytes == 0)
        continue;
      node.results.push_back(numbers[result] = graph.tensors.size());
      graph.tensors.push_back({bytes, position});
    }
    node.cost = !node.results.empty() && !updatesCarried && isRepeatable(&op)
                    ? 1 + estimateTime(&op)
                    : HUGE_VAL;
  }
  return graph;
}

namespace {
class ScheduleRewriter {
public:
  ScheduleRewriter(Block &block, int64_t &marks)
      : block(block), builder(block.getParentOp()->getContext()), marks(marks) {
  }

  void run(const Schedule &schedule) {
    auto ops = llvm::to_vector(llvm::make_pointer_range(block));
    unsigned next = 0;
    for (unsigned position : schedule) {
      builder.setInsertionPoint(ops[next]);
      if (position != next)
        recompute(ops[position]);
      else
        redirect(ops[next++]);
    }
    for (auto [use, input] : redirections)
      use->set(input);
    eraseDeadOps(block);
  }

private:
  Operation *copy(Operation *op, IRMapping &inputs) {
    Operation *clone = builder.clone(*op, inputs);
    clone->setAttr(recomputedMark, builder.getI64IntegerAttr(marks++));
    return clone;
  }

  /// The latest copy of `value`, through new views if need be.
  Value getLatest(Value value) {
    Value source = getViewedTensor(value);
    if (!source || value.getParentBlock() != &block)
      return latest.lookupOrDefault(value);
    IRMapping sources;
    sources.map(source, getLatest(source));
    if (sources.lookup(source) == source)
      return value;
    return builder.clone(*value.getDefiningOp(), sources)->getResult(0);
  }

  /// An empty tensor that ops share would be a buffer that outlives them all.
  IRMapping getLatestInputs(Operation *op) {
    IRMapping inputs;
    for (Value input : getInputs(op)) {
      auto empty = input.getDefiningOp<tensor::EmptyOp>();
      if (empty && empty->getBlock() == &block)
        copy(empty, inputs);
      else
        inputs.map(input, getLatest(input));
    }
    return inputs;
  }

  void recompute(Operation *op) {
    IRMapping inputs = getLatestInputs(op);
    Operation *again = copy(op, inputs);
    for (auto [first, result] :
         llvm::zip(op->getResults(), again->getResults()))
      if (isa<TensorType>(first.getType()))
        latest.map(first, result);
  }

  /// The op keeps its old inputs until all its copies have been made.
  void redirect(Operation *op) {
    if (op->getNumResults() == 1 && getViewedTensor(op->getResult(0)))
      return;
    IRMapping inputs = getLatestInputs(op);
    op->walk([&](Operation *user) {
      for (OpOperand &use : user->getOpOperands())
        if (Value input = inputs.lookupOrNull(use.get()))
          redirections.emplace_back(&use, input);
    });
  }

  Block &block;
  OpBuilder builder;
  int64_t &marks;
  IRMapping latest;
  SmallVector<std::pair<OpOperand *, Value>> redirections;
};
} // namespace

void applySchedule(const Schedule &schedule, Block &block, int64_t &marks) {
  ScheduleRewriter(block, marks).run(schedule);
}

} // namespace pipeline_run::rematerialize
