#include "passes/deallocate/analysis/Lifetimes.h"

#include <set>

using namespace mlir;

namespace pipeline_run::deallocate {

static bool byIndex(const Root *a, const Root *b) {
  return a->index < b->index;
}

/// Adds `root` to the sorted `set`, and returns whether it is new there.
static bool insertSorted(SmallVectorImpl<Root *> &set, Root *root) {
  // Roots mostly come in order.
  auto *place = set.empty() || byIndex(set.back(), root) ? set.end()
                : set.back() == root ? &set.back()
                                     : llvm::lower_bound(set, root, byIndex);
  if (place != set.end() && *place == root)
    return false;
  set.insert(place, root);
  return true;
}

ArrayRef<Root *> Aliases::of(const Root *root) const {
  auto found = partners.find(root);
  return found == partners.end() ? ArrayRef<Root *>() : found->second;
}

bool Aliases::link(Root *a, Root *b) {
  return a != b && insertSorted(partners[a], b) && insertSorted(partners[b], a);
}

void Aliases::define(Root *root) {
  for (Root *source : root->sources) {
    for (Root *other : llvm::to_vector(of(source)))
      link(root, other);
    link(root, source);
  }
}

void Aliases::remove(Root *root) {
  for (Root *other : of(root))
    llvm::erase(partners.find(other)->second, root);
  partners.erase(root);
}

Lifetimes::Lifetimes(const FlowGraph &graph, const Roots &roots,
                     ArrayRef<StatementUses> uses)
    : graph(graph), roots(roots), liveIn(graph.nodes.size()),
      deaths(uses.size()), aliasesIn(graph.nodes.size()) {
  findLiveRanges(uses);
  findDeaths(uses);
  findAliases();
}

/// The roots whose buffers `node` hands to other roots, or to the caller.
SmallVector<Root *> Lifetimes::passedOn(const Node &node) const {
  SmallVector<Root *> passed;
  for (Edge *edge : node.successors)
    for (auto [input, operand] :
         llvm::zip_equal(edge->to->inputs, edge->operands))
      if (roots.isRoot(input))
        passed.push_back(roots.of(operand));
  if (node.exit) {
    llvm::append_range(passed, roots.arguments);
    for (Value operand :
         llvm::make_filter_range(node.exit->getOperands(), isBuffer))
      passed.push_back(roots.of(operand));
  }
  return passed;
}

/// Fills `liveIn`, by walking back from the uses of each root to its
/// definition.
void Lifetimes::findLiveRanges(ArrayRef<StatementUses> uses) {
  std::vector<SmallVector<const Node *, 2>> users(roots.all.size());
  for (const Node &node : graph.nodes) {
    for (const Statement *statement : node.statements)
      for (Root *root : uses[statement->index].roots)
        users[root->index].push_back(&node);
    for (Root *root : passedOn(node))
      users[root->index].push_back(&node);
  }

  for (auto [definition, worklist] : llvm::zip_equal(roots.all, users)) {
    Root *root = roots.of(definition.value);
    while (!worklist.empty()) {
      const Node *node = worklist.pop_back_val();
      if (node != root->statement->node &&
          insertSorted(liveIn[node->index], root))
        for (Edge *edge : node->predecessors)
          worklist.push_back(edge->from);
    }
  }
}

/// Scans each node backwards. A root dies at the first statement in that order
/// to use or define it, unless it is live at the end of the node.
void Lifetimes::findDeaths(ArrayRef<StatementUses> uses) {
  // A root is live if its entry is the node being scanned, so that nothing has
  // to be cleared between nodes.
  std::vector<const Node *> liveAt(roots.all.size());
  for (const Node &node : graph.nodes) {
    // Returns whether `root` was dead.
    auto makeLive = [&](Root *root) {
      return std::exchange(liveAt[root->index], &node) != &node;
    };
    for (Root *root : passedOn(node))
      makeLive(root);
    SmallVector<Root *> liveOut;
    for (Edge *edge : node.successors)
      llvm::append_range(liveOut, liveIn[edge->to->index]);

    // What only another branch needs dies at the start of this one.
    for (Edge *edge : node.successors)
      if (node.successors.size() > 1 && edge->to->predecessors.size() == 1)
        for (Root *root : liveOut)
          if (insertSorted(liveIn[edge->to->index], root))
            deaths[edge->to->statements.front()->index].push_back(root);

    for (Root *root : liveOut)
      makeLive(root);
    for (const Statement *statement : llvm::reverse(node.statements)) {
      auto touch = [&](Root *root) {
        if (makeLive(root))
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

/// Adds `aliases` to those of the target of `edge`, where a root is known by
/// the inputs that it is passed to, and by itself if it stays live. Returns
/// whether any pair is new.
bool Lifetimes::propagate(const Aliases &aliases, const Edge &edge) {
  Aliases &target = aliasesIn[edge.to->index];
  BitVector staysLive(roots.all.size());
  for (Root *root : liveIn[edge.to->index])
    staysLive.set(root->index);
  auto isDead = [&](const Root *root) { return !staysLive.test(root->index); };

  // Most pairs pass the edge untouched, and are copied a root at a time.
  bool changed = false;
  target.partners.reserve(aliases.partners.size());
  for (const auto &[root, others] : aliases.partners) {
    if (isDead(root) || llvm::all_of(others, isDead))
      continue;
    SmallVector<Root *, 2> &known = target.partners[root];
    if (known.empty()) {
      known = others;
      llvm::erase_if(known, isDead);
      changed = true;
    } else if (known != others) {
      for (Root *other : others)
        changed |= !isDead(other) && insertSorted(known, other);
    }
  }

  llvm::SmallDenseMap<Root *, SmallVector<Root *, 2>> renamed;
  for (auto [input, operand] : llvm::zip_equal(edge.to->inputs, edge.operands))
    if (roots.isRoot(input))
      renamed[roots.of(operand)].push_back(roots.of(input));
  for (const auto &[root, inputs] : renamed) {
    auto linkInputsTo = [&](Root *other) {
      SmallVector<Root *, 2> names = renamed.lookup(other);
      if (!isDead(other))
        names.push_back(other);
      for (Root *input : inputs)
        for (Root *name : names)
          changed |= target.link(input, name);
    };
    linkInputsTo(root);
    llvm::for_each(aliases.of(root), linkInputsTo);
  }
  return changed;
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
      if (propagate(aliases, *edge))
        worklist.insert(edge->to->index);
  }
}

} // namespace pipeline_run::deallocate
