#include "passes/deallocate/analysis/FlowGraph.h"

#include "passes/deallocate/effects/Declarations.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/RegionGraphTraits.h"
#include "llvm/ADT/PostOrderIterator.h"

using namespace mlir;

namespace pipeline_run::deallocate {

bool isChoice(Operation *op) {
  return isa<scf::IfOp, scf::IndexSwitchOp, scf::ExecuteRegionOp,
             affine::AffineIfOp, memref::AllocaScopeOp>(op);
}

bool isSequentialLoop(Operation *op) {
  return isa<scf::ForOp, scf::WhileOp, affine::AffineForOp>(op);
}

/// Whether `op` hands its operands to the op around it.
static bool isYield(Operation *op) {
  return op->getNumSuccessors() == 0 &&
         (op->hasTrait<OpTrait::ReturnLike>() || isa<scf::ConditionOp>(op));
}

bool isReturn(Operation *op) {
  auto function = dyn_cast<FunctionOpInterface>(op->getParentOp());
  return function && op->hasTrait<OpTrait::IsTerminator>() &&
         op->getNumSuccessors() == 0 &&
         (op->hasTrait<OpTrait::ReturnLike>() || op->getNumOperands() != 0) &&
         llvm::equal(op->getOperandTypes(), function.getResultTypes());
}

static SmallVector<Value, 2> buffersAmong(ValueRange values) {
  return llvm::filter_to_vector<2>(values, isBuffer);
}

static Operation *terminatorOf(Block *block) {
  return block->mightHaveTerminator() ? &block->back() : nullptr;
}

class GraphBuilder {
public:
  GraphBuilder(FlowGraph &graph, const Declarations &declarations,
               FlowGraph::Describe describe)
      : graph(graph), declarations(declarations), describe(describe) {}

  void build() {
    findRelevantOps(graph.function);
    addRegion(graph.function.getFunctionBody(), /*entered=*/false);
    unsigned index = 0;
    for (Node &node : graph.nodes)
      for (Step *step : node.steps)
        step->index = index++;
  }

private:
  /// Control leaving `from` through `branch`, with the buffers it passes.
  struct Departure {
    Node *from;
    Operation *branch;
    SmallVector<Value, 2> operands;
  };
  struct Subgraph {
    Node *entry;
    SmallVector<Departure, 1> exits;
  };

  /// Records the ops that touch buffers or hold ops that do.
  bool findRelevantOps(Operation *op) {
    bool found = touchesBuffers(op);
    if (found && (op->getDiscardableAttr(settledMark) ||
                  isa<bufferization::DeallocOp>(op))) {
      llvm::append_range(graph.settled, buffersAmong(op->getOperands()));
      if (isBookkeeping(op))
        return false;
    }
    for (Region &region : op->getRegions())
      for (Block &block : region)
        for (Operation &nested : block)
          if (nested.getNumRegions() == 0 || !isa<FunctionOpInterface>(nested))
            found |= findRelevantOps(&nested);
    if (found)
      relevant.insert(op);
    return found;
  }

  /// Whether the marked `op` was added to free buffers under a condition.
  /// Without such ops the function looks as it did to that run.
  static bool isBookkeeping(Operation *op) {
    return isa<memref::DeallocOp, memref::ExtractAlignedPointerAsIndexOp>(op) &&
           !isMarkedManual(op);
  }

  Step &addStep(Node &node, Operation *op, Point next, Effects effects = {}) {
    Step &step =
        graph.steps.emplace_back(Step{&node, op, next, std::move(effects)});
    node.steps.push_back(&step);
    if (op)
      graph.opSteps[op] = &step;
    return step;
  }

  Node &addNode() {
    graph.nodes.push_back({.index = unsigned(graph.nodes.size())});
    return graph.nodes.back();
  }

  void connect(const Departure &departure, Node &to) {
    Edge &edge = graph.edges.emplace_back(
        Edge{departure.from, &to, departure.branch, departure.operands});
    departure.from->successors.push_back(&edge);
    to.predecessors.push_back(&edge);
  }

  void connect(ArrayRef<Departure> departures, Node &to) {
    for (const Departure &departure : departures)
      connect(departure, to);
  }

  /// The operands that `terminator` passes to its successor, if that is known.
  static std::optional<OperandRange> passedTo(Operation *terminator,
                                              unsigned successor) {
    auto branch = dyn_cast<BranchOpInterface>(terminator);
    if (!branch)
      return std::nullopt;
    SuccessorOperands operands = branch.getSuccessorOperands(successor);
    if (operands.getProducedOperandCount() != 0)
      return std::nullopt;
    return operands.getForwardedOperands();
  }

  /// Whether `op` is declared to run its one region once, and returns what the
  /// region's terminator is given.
  bool forwardsOnce(Operation *op) const {
    const Declaration *declaration = declarations.find(op);
    if (!declaration || !declaration->has(Effect::RunsOnce) ||
        op->getNumRegions() != 1 || !op->getRegion(0).hasOneBlock())
      return false;
    Operation *terminator = terminatorOf(&op->getRegion(0).front());
    return terminator && llvm::any_of(op->getResults(), isBuffer) &&
           llvm::equal(terminator->getOperandTypes(), op->getResultTypes());
  }

  /// Whether edges carry the buffer operands of `terminator`.
  bool forwardsOperands(Operation *terminator) const {
    if (unsigned count = terminator->getNumSuccessors())
      return llvm::all_of(llvm::seq(count), [&](unsigned successor) {
        return passedTo(terminator, successor).has_value();
      });
    Operation *parent = terminator->getParentOp();
    return isReturn(terminator) || forwardsOnce(parent) ||
           (isYield(terminator) &&
            (isChoice(parent) || isSequentialLoop(parent)));
  }

  /// `entered` says whether edges will define the entry block's arguments.
  Subgraph addRegion(Region &region, bool entered) {
    Subgraph subgraph;
    DenseMap<Block *, Node *> heads;
    SmallVector<std::pair<Node *, Operation *>> branches;
    for (Block *block :
         llvm::ReversePostOrderTraversal<Block *>(&region.front())) {
      Node &head = addNode();
      heads[block] = &head;
      bool explained = block->isEntryBlock()
                           ? entered
                           : forwardsOperands(&(*block->pred_begin())->back());
      llvm::append_range(
          explained ? static_cast<SmallVectorImpl<Value> &>(head.inputs)
                    : head.unexplained,
          buffersAmong(block->getArguments()));
      addStep(head, nullptr, Point::startOf(block));

      Node &tail = addOps(*block, head);
      Operation *terminator = terminatorOf(block);
      if (terminator && terminator->getNumSuccessors() != 0)
        branches.emplace_back(&tail, terminator);
      else if (terminator && forwardsOperands(terminator))
        subgraph.exits.push_back(
            {&tail, terminator, buffersAmong(terminator->getOperands())});
      else if (!entered)
        subgraph.exits.push_back({&tail, terminator, {}});
      if (terminator && isReturn(terminator))
        tail.exit = terminator;
    }

    for (auto [tail, terminator] : branches)
      for (auto [index, block] : llvm::enumerate(terminator->getSuccessors())) {
        Departure departure{tail, terminator, {}};
        if (!heads[block]->inputs.empty())
          departure.operands = buffersAmong(*passedTo(terminator, index));
        connect(departure, *heads[block]);
      }
    subgraph.entry = heads[&region.front()];
    return subgraph;
  }

  /// Adds the ops of `block` after `head`, and returns the node they end in.
  Node &addOps(Block &block, Node &head) {
    Node *node = &head;
    Operation *terminator = terminatorOf(&block);
    for (Operation &op : block) {
      if (&op == terminator || !relevant.contains(&op))
        continue;
      if (isChoice(&op))
        node = &addChoice(&op, *node);
      else if (isSequentialLoop(&op))
        node = &addLoop(&op, *node);
      else if (holdsRelevantOps(&op))
        node = &addOpaqueRegions(&op, *node, Point::after(&op), describe(&op));
      else
        addStep(*node, &op, Point::after(&op), describe(&op));
    }

    // Nothing can be freed after a terminator, so it keeps what it uses.
    Effects effects;
    if (relevant.contains(terminator) && !forwardsOperands(terminator)) {
      effects = describe(terminator);
      effects.enclosed.captured = true;
      for (OperandEffect &operand : effects.operands)
        operand.captured = operand.freed == Truth::False;
    }
    Point end{&block, terminator};
    if (terminator && holdsRelevantOps(terminator))
      node = &addOpaqueRegions(terminator, *node, end, std::move(effects));
    else
      addStep(*node, terminator, end, std::move(effects));
    graph.ends[&block] = node->steps.back();
    return *node;
  }

  bool holdsRelevantOps(Operation *op) const {
    return llvm::any_of(op->getRegions(), [&](Region &region) {
      return llvm::any_of(region.getOps(), [&](Operation &nested) {
        return relevant.contains(&nested);
      });
    });
  }

  Node &addContinuation(Operation *op) {
    Node &node = addNode();
    node.resumes = op;
    node.inputs = buffersAmong(op->getResults());
    addStep(node, op, Point::after(op));
    return node;
  }

  Node &addChoice(Operation *op, Node &before) {
    SmallVector<Departure> exits;
    for (Region &region : op->getRegions()) {
      Subgraph arm = addRegion(region, /*entered=*/true);
      connect(Departure{&before, op, {}}, *arm.entry);
      llvm::append_range(exits, arm.exits);
    }
    Node &after = addContinuation(op);
    connect(exits, after);
    return after;
  }

  Node &addLoop(Operation *op, Node &before) {
    Departure entry{&before, op, buffersAmong(op->getOperands())};
    Subgraph first = addRegion(op->getRegion(0), /*entered=*/true);
    connect(entry, *first.entry);
    if (isa<scf::WhileOp>(op)) {
      Subgraph body = addRegion(op->getRegion(1), /*entered=*/true);
      connect(first.exits, *body.entry);
      connect(body.exits, *first.entry);
      Node &after = addContinuation(op);
      connect(first.exits, after);
      return after;
    }
    connect(first.exits, *first.entry);
    Node &after = addContinuation(op);
    connect(entry, after);
    connect(first.exits, after);
    return after;
  }

  /// Adds an op whose regions may run any number of times, in any order.
  Node &addOpaqueRegions(Operation *op, Node &before, Point next,
                         Effects effects) {
    Node &hub = addNode();
    hub.extensible = false;
    addStep(hub, nullptr, Point::before(op));
    connect(Departure{&before, op, {}}, hub);

    bool forwards = forwardsOnce(op);
    SmallVector<Departure> exits;
    for (Region &region : op->getRegions()) {
      if (region.empty())
        continue;
      Subgraph body = addRegion(region, /*entered=*/false);
      connect(Departure{&hub, op, {}}, *body.entry);
      llvm::append_range(exits, body.exits);
    }
    if (!forwards) {
      connect(exits, hub);
      exits = {{&hub, op, {}}};
    }

    Node &after = addNode();
    after.resumes = op;
    after.extensible = false;
    if (forwards) {
      after.inputs = buffersAmong(op->getResults());
      effects.results.clear();
      effects.enclosed.borrowers.clear();
      for (OperandEffect &operand : effects.operands)
        operand.borrowers.clear();
    }
    addStep(after, op, next, std::move(effects));
    connect(exits, after);
    return after;
  }

  FlowGraph &graph;
  const Declarations &declarations;
  FlowGraph::Describe describe;
  DenseSet<Operation *> relevant;
};

FlowGraph::FlowGraph(FunctionOpInterface function,
                     const Declarations &declarations, Describe describe)
    : function(function) {
  GraphBuilder(*this, declarations, describe).build();
}

} // namespace pipeline_run::deallocate
