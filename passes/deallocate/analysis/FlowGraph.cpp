#include "passes/deallocate/analysis/FlowGraph.h"

#include "passes/deallocate/effects/Declarations.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/RegionGraphTraits.h"
#include "llvm/ADT/PostOrderIterator.h"

using namespace mlir;

namespace pipeline_run::deallocate {

void Statement::forEachOperand(
    function_ref<void(OpOperand &, const OperandEffect &)> visit) const {
  for (auto [number, effect] : llvm::enumerate(effects.operands))
    if (isBuffer(op->getOperand(number)))
      visit(op->getOpOperand(number), effect);
}

void Statement::forEachResult(
    function_ref<void(Value, const ResultEffect &)> visit) const {
  for (auto [number, effect] : llvm::enumerate(effects.results))
    if (isBuffer(op->getResult(number)))
      visit(op->getResult(number), effect);
}

static SmallVector<Value, 2> buffersAmong(ValueRange values) {
  return llvm::filter_to_vector<2>(values, isBuffer);
}

static Operation *terminatorOf(Block *block) {
  return block->mightHaveTerminator() ? &block->back() : nullptr;
}

/// Whether the graph follows the control flow of `op` exactly. The regions of
/// any other op, parallel loops included, are opaque.
static bool isStructuredControlFlow(Operation *op) {
  return runsOneRegionOnce(op) || isSequentialLoop(op);
}

class GraphBuilder {
public:
  GraphBuilder(FlowGraph &graph, const Declarations &declarations,
               FlowGraph::Describe describe)
      : graph(graph), declarations(declarations), describe(describe) {}

  void build() {
    findRelevantOps(graph.function);
    addRegion(graph.function.getFunctionBody(), /*isOpaque=*/true);
  }

private:
  /// An edge that has no target yet.
  struct Departure {
    Node *from;
    Operation *branch;
    SmallVector<Value, 2> operands;
  };
  struct Subgraph {
    Node *entry;
    SmallVector<Departure, 1> exits;
  };

  /// Records the ops that touch buffers or hold ops that do, and returns
  /// whether `op` is one.
  bool findRelevantOps(Operation *op) {
    bool found = touchesBuffers(op);
    if (found && (op->getDiscardableAttr(settledMark) ||
                  isa<bufferization::DeallocOp>(op))) {
      llvm::append_range(graph.settled, buffersAmong(op->getOperands()));
      // Without the conditional frees of an earlier run, and the addresses that
      // they compare, the function looks as it did to that run.
      if (isa<memref::DeallocOp, memref::ExtractAlignedPointerAsIndexOp>(op) &&
          !isMarkedManual(op))
        return false;
    }
    for (Region &region : op->getRegions())
      for (Operation &nested : region.getOps())
        if (nested.getNumRegions() == 0 || !isa<FunctionOpInterface>(nested))
          found |= findRelevantOps(&nested);
    if (found)
      relevant.insert(op);
    return found;
  }

  bool holdsRelevantOps(Operation *op) const {
    return llvm::any_of(op->getRegions(), [&](Region &region) {
      return llvm::any_of(region.getOps(), [&](Operation &nested) {
        return relevant.contains(&nested);
      });
    });
  }

  /// Only the newest node takes statements, which keeps them all in order.
  void addStatement(Operation *op, InsertionPoint next,
                    BufferEffects effects = {}) {
    Node &node = graph.nodes.back();
    graph.statements.push_back({unsigned(graph.statements.size()), &node, op,
                                next, std::move(effects)});
    node.statements.push_back(&graph.statements.back());
    if (op)
      graph.byOp[op] = node.statements.back();
  }

  Node &addNode(Operation *continuesAfter = nullptr) {
    graph.nodes.push_back({unsigned(graph.nodes.size()), continuesAfter});
    return graph.nodes.back();
  }

  void connect(ArrayRef<Departure> departures, Node &to) {
    for (const auto &[from, branch, operands] : departures) {
      graph.edges.push_back({from, &to, branch, operands});
      from->successors.push_back(&graph.edges.back());
      to.predecessors.push_back(&graph.edges.back());
    }
  }

  /// Whether `op` is declared to run its one region once, and to return buffers
  /// that the region's terminator is given.
  bool forwardsOnce(Operation *op) const {
    const Declaration *declaration = declarations.find(op);
    if (!declaration || !declaration->has(DeclaredEffect::RunsOnce) ||
        op->getNumRegions() != 1 || !op->getRegion(0).hasOneBlock())
      return false;
    Operation *terminator = terminatorOf(&op->getRegion(0).front());
    return terminator && llvm::any_of(op->getResults(), isBuffer) &&
           llvm::equal(terminator->getOperandTypes(), op->getResultTypes());
  }

  /// Whether it is known where the operands of `terminator` go.
  bool forwardsOperands(Operation *terminator) const {
    SmallVector<ControlFlowEdge, 2> edges = getEdgesFrom(terminator);
    if (terminator->getNumSuccessors() != 0)
      return !edges.empty() && llvm::all_of(edges, [](auto &edge) {
        return edge.inputs.size() == edge.target->getNumArguments();
      });
    Operation *parent = terminator->getParentOp();
    return isReturn(terminator) || forwardsOnce(parent) ||
           (isStructuredControlFlow(parent) && !edges.empty());
  }

  /// If `isOpaque`, no edge will define the arguments of the entry block, and
  /// any terminator may leave the region.
  Subgraph addRegion(Region &region, bool isOpaque) {
    SmallVector<Departure, 1> exits, branches;
    DenseMap<Block *, Node *> heads;
    for (Block *block :
         llvm::ReversePostOrderTraversal<Block *>(&region.front())) {
      Node &head = addNode();
      heads[block] = &head;
      // After edge splitting, all predecessors but a sole one are `cf.br`.
      bool hasInputs = block->isEntryBlock()
                           ? !isOpaque
                           : forwardsOperands(&(*block->pred_begin())->back());
      (hasInputs ? head.inputs : head.opaqueArguments) =
          buffersAmong(block->getArguments());
      addStatement(nullptr,
                   {block, block->empty() ? nullptr : &block->front()});
      addOps(*block);

      Node &tail = graph.nodes.back();
      Operation *terminator = terminatorOf(block);
      if (terminator && terminator->getNumSuccessors() != 0)
        branches.push_back({&tail, terminator});
      else if (terminator && forwardsOperands(terminator))
        exits.push_back(
            {&tail, terminator, buffersAmong(terminator->getOperands())});
      else if (isOpaque)
        exits.push_back({&tail, terminator});
      if (terminator && isReturn(terminator))
        tail.exit = terminator;
    }

    for (const auto &[tail, branch, _] : branches) {
      SmallVector<ControlFlowEdge, 2> edges = getEdgesFrom(branch);
      for (auto [index, block] : llvm::enumerate(branch->getSuccessors())) {
        Departure departure{tail, branch};
        if (!heads[block]->inputs.empty())
          departure.operands = buffersAmong(edges[index].operands);
        connect(departure, *heads[block]);
      }
    }
    return {heads[&region.front()], exits};
  }

  void addOps(Block &block) {
    Operation *terminator = terminatorOf(&block);
    for (Operation &op : block) {
      if (&op == terminator || !relevant.contains(&op))
        continue;
      if (isStructuredControlFlow(&op))
        addStructuredOp(&op);
      else
        addOpaqueOp(&op, InsertionPoint::after(&op), describe(&op));
    }

    // Nothing can be freed after a terminator, so the buffers that it neither
    // forwards nor frees have to count as captured.
    BufferEffects effects;
    if (relevant.contains(terminator) && !forwardsOperands(terminator)) {
      effects = describe(terminator);
      effects.enclosed.captured = true;
      for (OperandEffect &operand : effects.operands)
        operand.captured = operand.freed == Truth::False;
    }
    addOpaqueOp(terminator, {&block, terminator}, std::move(effects));
    graph.blockEnds[&block] = &graph.statements.back();
  }

  void addStructuredOp(Operation *op) {
    SmallVector<Departure> branches = {{&graph.nodes.back(), op}};
    // By `ControlFlowEdge::target`, which is null for the code after `op`.
    llvm::SmallDenseMap<Block *, Node *> targets;
    for (Region &region : op->getRegions()) {
      Subgraph subgraph = addRegion(region, /*isOpaque=*/false);
      targets[&region.front()] = subgraph.entry;
      llvm::append_range(branches, subgraph.exits);
    }
    targets[nullptr] = &addNode(op);
    targets[nullptr]->inputs = buffersAmong(op->getResults());
    addStatement(op, InsertionPoint::after(op));

    for (const auto &[from, branch, _] : branches)
      for (const ControlFlowEdge &edge : getEdgesFrom(branch))
        connect(Departure{from, branch, buffersAmong(edge.operands)},
                *targets[edge.target]);
  }

  /// Adds any other op. Its regions may run any number of times and in any
  /// order, so each of them becomes the body of a loop through one hub:
  ///
  ///   before -> hub -> after          hub -> region -> hub
  void addOpaqueOp(Operation *op, InsertionPoint next, BufferEffects effects) {
    if (!op || !holdsRelevantOps(op))
      return addStatement(op, next, std::move(effects));

    Node &before = graph.nodes.back();
    Node &hub = addNode();
    addStatement(nullptr, InsertionPoint::before(op));
    connect(Departure{&before, op}, hub);
    SmallVector<Departure> exits;
    for (Region &region : op->getRegions()) {
      if (region.empty())
        continue;
      Subgraph body = addRegion(region, /*isOpaque=*/true);
      connect(Departure{&hub, op}, *body.entry);
      llvm::append_range(exits, body.exits);
    }

    Node &after = addNode(op);
    hub.canGainInputs = after.canGainInputs = false;
    if (forwardsOnce(op)) {
      // There is no loop, and the edge from the region defines the results.
      connect(exits, after);
      after.inputs = buffersAmong(op->getResults());
      effects.results.clear();
      effects.enclosed.borrowers.clear();
      for (OperandEffect &operand : effects.operands)
        operand.borrowers.clear();
    } else {
      connect(exits, hub);
      connect(Departure{&hub, op}, after);
    }
    addStatement(op, next, std::move(effects));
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
