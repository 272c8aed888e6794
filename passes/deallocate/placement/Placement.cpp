// Decides where one function frees its buffers. There is one rule: when a root
// dies, its buffer is freed if the function owns it and no live root is the
// same buffer. So each death is a possible free, under a condition:
//
//   %a = memref.alloc()
//   %r = scf.if %c {
//     scf.yield %a               %a lives on as %r
//   } else {                     %a dies: free it if true
//     scf.yield %arg
//   }                            owned(%r) = phi(true, false)
//   use(%r)                      %r dies: free it if owned(%r)
//
// 1. Give each node a phi for each ownership flag that may differ between the
//    edges into it.
// 2. Visit the nodes once, in order, and run their statements symbolically on
//    an `OwnershipState`. Record a free at each death, and fill in the phis of
//    the successors. A loop needs no second visit, as its phis already exist.
// 3. Solve the conditions. Most turn out to be constant.
// 4. A phi that stays dynamic will become an i1 that travels along the edges.
//    If the edges can't take one, as around an unknown op's region, give up on
//    the buffers of that alias class and start over.
// 5. Summarize, for the callers, what became of the arguments and the results.

#include "passes/deallocate/placement/Placement.h"

#include "passes/deallocate/placement/OwnershipState.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;

namespace pipeline_run::deallocate {
namespace {

class Placer {
public:
  Placer(BufferAnalysis &analysis, Placement &placement)
      : analysis(analysis), graph(analysis.graph), roots(analysis.roots),
        placement(placement), conditions(placement.conditions),
        state(roots, conditions), phis(graph.nodes.size()),
        argumentEffects(analysis.graph.function.getNumArguments()) {}

  /// Returns false if it has given up an alias class, and must start over.
  bool run() {
    addPhis();
    for (const Node &node : graph.nodes)
      visit(node);
    conditions.solve();
    if (giveUpUntrackableClasses())
      return false;
    summarize();
    return true;
  }

private:
  /// Each input of a node needs a phi. A root that merely stays live across the
  /// edges needs one only if its flag can change after its definition, which
  /// takes a free or an escape that the root outlives. That is rare, and to
  /// leave out the other phis keeps the conditions few.
  void addPhis() {
    for (const Statement &statement : graph.statements)
      for (Root *root : analysis.uses[statement.index].released)
        if (root->aliasClass->roots.size() > 1 ||
            !llvm::is_contained(analysis.lifetimes.dyingAt(statement), root))
          hasChangingFlags.insert(root->aliasClass);

    RootSet changing;
    for (const Root &root : roots.all)
      if (hasChangingFlags.contains(root.aliasClass))
        changing.set(root.index);

    for (const Node &node : graph.nodes) {
      for (Value input : node.inputs)
        if (roots.isRoot(input))
          phis[node.index].emplace_back(roots.of(input), conditions.phi(node));
      for (unsigned index : analysis.lifetimes.liveInto(node) & changing)
        phis[node.index].emplace_back(roots.at(index), conditions.phi(node));
    }
  }

  void visit(const Node &node) {
    state.aliases = analysis.lifetimes.aliasesInto(node);
    // The function's arguments are not freed yet; a region's are not owned.
    for (Value argument : node.opaqueArguments)
      state.flagOf(roots.of(argument)) = conditions.constant(node.isEntry());
    for (auto [root, phi] : phis[node.index])
      state.flagOf(root) = phi;

    for (const Statement *statement : node.statements)
      visit(*statement);
    if (node.exit)
      visitReturn(node.exit);

    for (Edge *edge : node.successors) {
      const Node &to = *edge->to;
      size_t position =
          llvm::find(to.predecessors, edge) - to.predecessors.begin();
      for (auto [root, phi] : phis[to.index]) {
        bool isInput = root->statement->node == &to;
        phi->operands[position] =
            isInput ? state.isOwned(roots.of(edge->operands[*root->input]))
                    : state.flagOf(root);
      }
    }
  }

  void visit(const Statement &statement) {
    // A root without phis has one flag for the whole function. If it is
    // released here it also dies here, but other branches still need the old
    // flag.
    SmallVector<std::pair<Root *, Condition *>> saved;
    for (Root *root : analysis.uses[statement.index].released)
      if (!hasChangingFlags.contains(root->aliasClass))
        saved.emplace_back(root, state.flagOf(root));

    conditions.point = statement.next;
    applyEffects(statement);
    for (Root *root : analysis.lifetimes.dyingAt(statement))
      freeIfLastReference(root, statement.next);

    for (auto [root, flag] : saved)
      state.flagOf(root) = flag;
  }

  void applyEffects(const Statement &statement) {
    // A manual buffer stays manual when it is resized, so the result takes over
    // the flag that the source has before the op frees it.
    Condition *inherited = nullptr;
    auto realloc = dyn_cast_if_present<memref::ReallocOp>(statement.op);
    if (realloc && !isMarkedManual(realloc) &&
        roots.provenanceOf(realloc.getSource()) & Manual)
      inherited = state.isOwned(roots.of(realloc.getSource()));

    statement.forEachOperand([&](OpOperand &use, const OperandEffect &effect) {
      if (mayHold(effect.freed))
        visitExistingFree(statement, use, effect);
    });
    for (const Escape &escape : analysis.uses[statement.index].escapes) {
      for (Root *argument : argumentsAliasing(escape.root))
        argumentEffects[*argument->argument].captured = true;
      leak(escape);
    }
    for (const Borrow &borrow : analysis.uses[statement.index].borrows)
      visitBorrow(statement, borrow);

    statement.forEachResult([&](Value result, const ResultEffect &) {
      if (roots.isRoot(result))
        state.define(roots.of(result));
    });
    if (inherited)
      state.flagOf(roots.of(realloc)) = inherited;
  }

  /// Handles an op of the program that frees `use`: a `memref.dealloc`, or a
  /// call that may free its argument.
  void visitExistingFree(const Statement &statement, OpOperand &use,
                         const OperandEffect &effect) {
    Root *root = roots.of(use.get());
    bool isCertain = effect.freed == Truth::True;
    Condition *happens =
        isCertain
            ? conditions.constant(true)
            : conditions.dynamic({.kind = Condition::Freed, .argument = &use});

    // If the buffer is an argument, the caller has to learn of the free.
    for (Root *argument : argumentsAliasing(root)) {
      OperandEffect &summary = argumentEffects[*argument->argument];
      summary.manual =
          effect.manual && (summary.manual || !mayHold(summary.freed));
      summary.freed = Truth::Dynamic;
      state.clearFlag(argument, conditions.both(happens, state.isSameBuffer(
                                                             root, argument)));
    }

    Condition *owned = state.isOwned(root);
    if (!effect.manual)
      state.release(root, happens);
    else if (isCertain)
      placement.manualFrees.push_back(
          {root, statement.op, InsertionPoint::before(statement.op), owned});
    else
      placement.manualFrees.push_back({root, statement.op, statement.next,
                                       conditions.both(happens, owned)});
  }

  /// A borrow of an argument is the caller's to honour. If a borrower of any
  /// other buffer is returned, that buffer outlives the function unseen.
  void visitBorrow(const Statement &statement, const Borrow &borrow) {
    for (Root *argument : argumentsAliasing(borrow.root)) {
      OperandEffect &summary = argumentEffects[*argument->argument];
      summary.pinned |= borrow.pinned;
      llvm::append_range(summary.borrowers, borrow.returnedAs);
    }
    if (!borrow.returnedAs.empty())
      leak({borrow.root, statement.op,
            "makes a reference to it that is returned"});
  }

  void leak(const Escape &escape) {
    placement.leaks.push_back({escape, state.isOwned(escape.root)});
    state.release(escape.root, conditions.constant(true));
  }

  /// The rule itself, for a root that dies at `point`.
  void freeIfLastReference(Root *root, InsertionPoint point) {
    if (!isOutlived(root)) {
      Condition *when = state.isOwned(root);
      for (Root *other : state.aliases.of(root))
        when =
            conditions.both(when, conditions.negate(state.holds(other, root)));
      placement.frees.push_back({root, point, when});
    }
    state.aliases.remove(root);
  }

  /// Whether each managed buffer that `root` may be is sure to be held by a
  /// root that lives on. Then no free is needed, and no address has to be
  /// compared:
  ///
  ///   %r = scf.if %c { scf.yield %a } else { scf.yield %b }
  ///   use(%r)          %r dies, but it is %a or %b, and both are live
  ///   use(%a, %b)
  ///
  /// Searches back through the sources of `root`, as far as the live ones.
  bool isOutlived(Root *root) {
    constexpr unsigned searchLimit = 32;
    if (state.aliases.of(root).empty())
      return false;
    llvm::SmallSetVector<Root *, 8> between, holders;
    between.insert(root);
    for (unsigned next = 0; next < between.size(); ++next) {
      if (between[next]->introducesBuffer || next == searchLimit)
        return false;
      for (Root *source : between[next]->sources) {
        bool isLive =
            source->index < root->index && state.aliases.mayAlias(root, source);
        if (source->provenance & Managed)
          (isLive ? holders : between).insert(source);
      }
    }
    // A holder that a loop defines anew may by now be another buffer than the
    // one which it passed on. It is not if it dominates all roots in between.
    return llvm::all_of(holders, [&](Root *holder) {
      return llvm::all_of(between, [&](Root *later) {
        return holder->statement->index < later->statement->index &&
               analysis.dominance.dominates(holder->block(), later->block());
      });
    });
  }

  /// Records the state at a return, and which buffers its operands may be.
  void visitReturn(Operation *op) {
    SmallVector<Condition *> byResult(op->getNumOperands());
    Placement::Exit exit{op, byResult, byResult};
    exit.freed.resize(argumentEffects.size());
    for (Root *argument : roots.arguments)
      exit.freed[*argument->argument] =
          conditions.negate(state.flagOf(argument));

    auto &results = resultEffects.emplace_back(op->getNumOperands());
    for (auto [index, value, result] :
         llvm::enumerate(op->getOperands(), results)) {
      if (!isBuffer(value))
        continue;
      Root *root = roots.of(value);
      result.provenance = roots.provenanceOf(value) & ~Argument;
      result.isView = root->argument.has_value();
      if (hasChangingFlags.contains(root->aliasClass) ||
          root->aliasClass->untrackedAt)
        result.provenance |= Released;
      for (Root *argument : argumentsAliasing(root))
        result.operands.push_back(*argument->argument);

      exit.unique[index] = exit.owned[index] = state.isOwned(root);
      for (unsigned earlier : llvm::seq<unsigned>(index)) {
        Root *other = roots.of(op->getOperand(earlier));
        if (!other || !state.aliases.mayAlias(root, other))
          continue;
        result.siblings.push_back(earlier);
        exit.unique[index] = conditions.both(
            exit.unique[index], conditions.negate(state.holds(other, root)));
      }
    }
    placement.exits.push_back(std::move(exit));
  }

  /// Gives up each alias class that needs a flag or an address passed into a
  /// node that can't take one. Returns whether there was such a class.
  bool giveUpUntrackableClasses() {
    bool found = false;
    for (const Node &node : graph.nodes)
      for (auto [root, phi] : phis[node.index]) {
        bool needsFlag = !phi->replacement;
        bool needsAddress =
            root->statement->node == &node && root->provenance & Shifted;
        if (node.canGainInputs || root->aliasClass->untrackedAt ||
            !(needsFlag || needsAddress))
          continue;
        root->aliasClass->untrackedAt =
            node.continuesAfter ? node.continuesAfter : node.start().next;
        found = true;
      }
    return found;
  }

  /// Joins the states at all returns, whose conditions are solved by now.
  void summarize() {
    for (Root *root : roots.arguments) {
      OperandEffect &argument = argumentEffects[*root->argument];
      if (root->aliasClass->untrackedAt) {
        argument.captured = true;
        argument.freed = Truth::False;
      } else if (mayHold(argument.freed)) {
        Truth freed = Truth::Unreached;
        for (Placement::Exit &exit : placement.exits)
          freed = join(freed, exit.freed[*root->argument]->truth);
        argument.freed = std::max(freed, Truth::False);
      }
    }

    placement.summary.operands = argumentEffects;
    placement.summary.results.resize(analysis.graph.function.getNumResults());
    for (auto [exit, results] :
         llvm::zip_equal(placement.exits, resultEffects)) {
      for (auto [result, owned] : llvm::zip_equal(results, exit.owned))
        result.fresh = owned ? owned->truth : Truth::False;
      placement.summary.join({argumentEffects, results});
    }
  }

  /// The function's arguments that may be the same buffer as `root`.
  SmallVector<Root *> argumentsAliasing(Root *root) const {
    return llvm::filter_to_vector(state.withAliases(root), [](Root *alias) {
      return alias->argument.has_value();
    });
  }

  BufferAnalysis &analysis;
  const FlowGraph &graph;
  const Roots &roots;
  Placement &placement;
  Conditions &conditions;
  OwnershipState state;

  /// The classes in which a root's flag may change after its definition.
  DenseSet<AliasClass *> hasChangingFlags;
  /// By node: the roots whose flags its edges define, and those flags.
  std::vector<SmallVector<std::pair<Root *, Condition *>, 1>> phis;
  /// What the function does to each argument, as far as it has been visited.
  SmallVector<OperandEffect, 0> argumentEffects;
  /// By exit: which buffer each result is.
  std::vector<SmallVector<ResultEffect, 0>> resultEffects;
};
} // namespace

std::unique_ptr<Placement> placeFrees(BufferAnalysis &analysis) {
  auto placement = std::make_unique<Placement>();
  while (!Placer(analysis, *placement).run())
    placement = std::make_unique<Placement>();
  return placement;
}

} // namespace pipeline_run::deallocate
