#include "passes/deallocate/analysis/Lifetimes.h"

#include <set>

using namespace mlir;

namespace pipeline_run::deallocate {

Lifetimes::Lifetimes(const FlowGraph &graph, const Roots &roots,
                     ArrayRef<StatementUses> uses)
    : graph(graph), roots(roots), liveIn(graph.nodes.size()),
      deaths(uses.size()), aliasesIn(graph.nodes.size()) {
  findLiveRanges(uses);
  findDeaths(uses);
  findAliases();
}

/// The roots whose buffers `node` hands to other roots, or to the caller.
RootSet Lifetimes::passedOn(const Node &node) const {
  RootSet passed;
  for (Edge *edge : node.successors)
    for (auto [input, operand] :
         llvm::zip_equal(edge->to->inputs, edge->operands))
      if (roots.isRoot(input))
        passed.set(roots.of(operand)->index);
  if (node.exit) {
    for (Root *argument : roots.arguments)
      passed.set(argument->index);
    for (Value operand :
         llvm::make_filter_range(node.exit->getOperands(), isBuffer))
      passed.set(roots.of(operand)->index);
  }
  return passed;
}

/// The roots that are live into any successor of `node`.
RootSet Lifetimes::liveAcrossEdges(const Node &node) const {
  RootSet live;
  for (Edge *edge : node.successors)
    live |= liveIn[edge->to->index];
  return live;
}

/// Fills `liveIn`, by the usual backward data flow.
void Lifetimes::findLiveRanges(ArrayRef<StatementUses> uses) {
  std::vector<RootSet> defined(graph.nodes.size());
  for (const Root &root : roots.all)
    defined[root.statement->node->index].set(root.index);

  auto everyNode = llvm::seq<unsigned>(graph.nodes.size());
  std::set<unsigned, std::greater<>> worklist(everyNode.begin(),
                                              everyNode.end());
  while (!worklist.empty()) {
    const Node &node = graph.nodes[worklist.extract(worklist.begin()).value()];
    RootSet live = liveAcrossEdges(node);
    live |= passedOn(node);
    for (const Statement *statement : node.statements)
      for (Root *root : uses[statement->index].roots)
        live.set(root->index);
    live.intersectWithComplement(defined[node.index]);
    bool hasGrown = liveIn[node.index] |= live;
    if (hasGrown)
      for (Edge *edge : node.predecessors)
        worklist.insert(edge->from->index);
  }
}

/// Scans each node backwards. A root dies at the first statement in that order
/// to use or define it, unless it is live at the end of the node.
void Lifetimes::findDeaths(ArrayRef<StatementUses> uses) {
  for (const Node &node : graph.nodes) {
    RootSet live = liveAcrossEdges(node);
    // What only another branch needs dies at the start of this one.
    for (Edge *edge : node.successors)
      if (node.successors.size() > 1 && edge->to->predecessors.size() == 1) {
        for (unsigned index : live - liveIn[edge->to->index])
          deaths[edge->to->statements.front()->index].push_back(
              roots.at(index));
        liveIn[edge->to->index] = live;
      }

    live |= passedOn(node);
    for (const Statement *statement : llvm::reverse(node.statements)) {
      auto touch = [&](Root *root) {
        if (live.test_and_set(root->index))
          deaths[statement->index].push_back(root);
      };
      llvm::for_each(uses[statement->index].roots, touch);
      statement->forEachResult(
          [&](Value result, const ResultEffect &) { touch(roots.of(result)); });
      if (statement == node.statements.front())
        for (Value input : node.inputs)
          touch(roots.of(input));
    }
  }
}

/// What `aliases` are at the other end of `edge`, where a root is known by the
/// inputs that it is passed to, and by itself if it stays live.
Aliases Lifetimes::follow(const Edge &edge, const Aliases &aliases) const {
  const RootSet &staying = liveIn[edge.to->index];
  Aliases beyond = aliases;
  for (unsigned index :
       (liveAcrossEdges(*edge.from) | passedOn(*edge.from)) - staying)
    beyond.remove(roots.at(index));

  llvm::SmallDenseMap<Root *, SmallVector<Root *, 2>> renamed;
  for (auto [input, operand] : llvm::zip_equal(edge.to->inputs, edge.operands))
    if (roots.isRoot(input))
      renamed[roots.of(operand)].push_back(roots.of(input));
  for (const auto &[root, inputs] : renamed) {
    auto linkInputsTo = [&](Root *other) {
      SmallVector<Root *, 2> names = renamed.lookup(other);
      if (staying.test(other->index))
        names.push_back(other);
      for (Root *input : inputs)
        for (Root *name : names)
          beyond.link(input, name);
    };
    linkInputsTo(root);
    llvm::for_each(aliases.of(root), linkInputsTo);
  }
  return beyond;
}

void Lifetimes::findAliases() {
  // Taking the earliest node first brings a loop to its fixed point before any
  // code after it is visited.
  auto everyNode = llvm::seq<unsigned>(graph.nodes.size());
  std::set<unsigned> worklist(everyNode.begin(), everyNode.end());
  while (!worklist.empty()) {
    const Node &node = graph.nodes[worklist.extract(worklist.begin()).value()];
    Aliases aliases = aliasesIn[node.index];
    for (const Statement *statement : node.statements) {
      statement->forEachResult([&](Value result, const ResultEffect &) {
        if (roots.isRoot(result))
          aliases.define(roots.of(result));
      });
      for (Root *root : dyingAt(*statement))
        aliases.remove(root);
    }
    for (Edge *edge : node.successors)
      if (aliasesIn[edge->to->index].join(follow(*edge, aliases)))
        worklist.insert(edge->to->index);
  }
}

} // namespace pipeline_run::deallocate
