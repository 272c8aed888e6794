#include "passes/deallocate/placement/Placement.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;

namespace pipeline_run::deallocate {
namespace {

/// Runs through the graph once, with a condition in place of each flag.
class Planner {
public:
  explicit Planner(Plan &plan)
      : plan(plan), roots(plan.roots), conditions(plan.conditions.emplace()),
        decisions(plan.decisions = {}),
        flags(roots.all.size(), conditions.fixed(Truth::Unreached)),
        merges(plan.graph.nodes.size()),
        arguments(plan.graph.function.getNumArguments()) {}

  /// Returns false if it has had to give up a web, and must be run again.
  bool run() {
    findChangingFlags();
    for (const Node &node : plan.graph.nodes)
      addMerges(node);
    for (const Node &node : plan.graph.nodes)
      visit(node);
    conditions.solve();
    if (giveUpUntrackableWebs())
      return false;
    summarize();
    return true;
  }

private:
  /// A flag changes only where a buffer is released while a root for it lives
  /// on.
  void findChangingFlags() {
    for (const Node &node : plan.graph.nodes)
      for (Step *step : node.steps)
        for (Root *root : plan.uses[step->index].released)
          if (root->web->roots.size() > 1 ||
              !llvm::is_contained(plan.lifetimes.dyingAt(*step), root))
            changing.insert(root->web);
  }

  void addMerges(const Node &node) {
    auto add = [&](Root *root) {
      merges[node.index].emplace_back(root, conditions.merge(node));
    };
    for (Value input : node.inputs)
      if (roots.isRoot(input))
        add(roots.of(input));
    for (Root *root : plan.lifetimes.liveInto(node))
      if (changing.contains(root->web))
        add(root);
  }

  void visit(const Node &node) {
    aliases = plan.lifetimes.aliasesInto(node);
    for (Value value : node.unexplained)
      flagOf(roots.of(value)) = conditions.fixed(node.index == 0);
    for (auto [root, merge] : merges[node.index])
      flagOf(root) = merge;
    for (Step *step : node.steps)
      visit(*step);
    if (node.exit)
      leave(node.exit);

    for (Edge *edge : node.successors) {
      const Node &to = *edge->to;
      size_t position =
          llvm::find(to.predecessors, edge) - to.predecessors.begin();
      for (auto [root, merge] : merges[to.index])
        merge->operands[position] =
            root->step->node == &to
                ? owned(roots.of(edge->operands[*root->input]))
                : flagOf(root);
    }
  }

  void visit(const Step &step) {
    // Other paths go on with the flag that a root had before it died here.
    SmallVector<std::pair<Root *, Condition *>> unchanged;
    for (Root *root : plan.uses[step.index].released)
      if (!changing.contains(root->web))
        unchanged.emplace_back(root, flagOf(root));
    conditions.point = step.next;
    apply(step);
    for (Root *root : plan.lifetimes.dyingAt(step))
      bury(root, step.next);
    for (auto [root, flag] : unchanged)
      flagOf(root) = flag;
  }

  void apply(const Step &step) {
    // A manual buffer stays manual when it is resized.
    Condition *resized = nullptr;
    if (auto realloc = dyn_cast_if_present<memref::ReallocOp>(step.op))
      if (roots.traitsOf(realloc.getSource()) & Manual)
        resized = owned(roots.of(realloc.getSource()));

    forEachOperand(step, [&](OpOperand &operand, const OperandEffect &effect) {
      if (mayHold(effect.freed))
        visitFree(step, operand, effect);
    });
    for (const Escape &escape : plan.uses[step.index].escapes) {
      forEachArgument(escape.root, [](OperandEffect &argument) {
        argument.captured = true;
      });
      leak(escape);
    }
    for (const Loan &loan : plan.uses[step.index].loans)
      visitLoan(step, loan);

    forEachResult(step, [&](Value result, const ResultEffect &effect) {
      if (!roots.isRoot(result))
        return;
      Root *root = roots.of(result);
      flagOf(root) = resized && !isMarkedManual(step.op)
                         ? resized
                         : ownershipOf(*root, effect);
      aliases.define(root);
    });
  }

  Condition *ownershipOf(Root &root, const ResultEffect &effect) {
    Operation *op = root.step->op;
    if (auto select = dyn_cast<arith::SelectOp>(op)) {
      Condition *first = conditions.dynamic(
          {.kind = Condition::Given, .value = select.getCondition()});
      Root *a = root.sources[0], *b = root.sources[1];
      if (!aliases.mayAlias(a, b)) {
        selections[{&root, a}] = first;
        selections[{&root, b}] = conditions.negate(first);
      }
      return conditions.make(Condition::Select, {first, owned(a), owned(b)});
    }

    Condition *result = effect.fresh == Truth::Dynamic
                            ? conditions.dynamic({.kind = Condition::Fresh,
                                                  .value = root.value})
                            : conditions.fixed(effect.fresh);
    SmallVector<Condition *> premises;
    for (unsigned index : effect.operands) {
      Root *source = roots.of(op->getOperand(index));
      premises.push_back(owned(source));
      result = conditions.either(
          result, conditions.both(owned(source), sameBuffer(&root, source)));
    }
    // What is always a fresh buffer or an owned operand is always owned.
    if (premises.empty() ||
        effect.traits & (Manual | Foreign | Constant | Released))
      return result;
    premises.insert(premises.begin(), result);
    return conditions.make(Condition::Presumed, premises);
  }

  void visitFree(const Step &step, OpOperand &operand,
                 const OperandEffect &effect) {
    Root *root = roots.of(operand.get());
    bool certain = effect.freed == Truth::True;
    Condition *happens = certain ? conditions.fixed(true)
                                 : conditions.dynamic({.kind = Condition::Freed,
                                                       .argument = &operand});
    for (Root *other : withAliases(root)) {
      if (!other->argument)
        continue;
      OperandEffect &argument = arguments[*other->argument];
      argument.manual =
          effect.manual && (argument.manual || !mayHold(argument.freed));
      argument.freed = Truth::Dynamic;
      clearFlag(other, conditions.both(happens, sameBuffer(root, other)));
    }
    if (!effect.manual)
      return disown(root, happens);
    decisions.manualFrees.push_back(
        {root, step.op, certain ? Point::before(step.op) : step.next,
         certain ? owned(root) : conditions.both(happens, owned(root))});
  }

  void visitLoan(const Step &step, const Loan &loan) {
    forEachArgument(loan.root, [&](OperandEffect &argument) {
      argument.pinned |= loan.pinned;
      llvm::append_range(argument.borrowers, loan.returnedAs);
    });
    if (!loan.returnedAs.empty())
      leak({loan.root, step.op, "makes a reference to it that is returned"});
  }

  void leak(const Escape &escape) {
    decisions.leaks.push_back({escape, owned(escape.root)});
    disown(escape.root, conditions.fixed(true));
  }

  /// Ends the ownership of the buffer of `root`, under all its names.
  void disown(Root *root, Condition *when) {
    Condition *wasOwned = owned(root);
    for (Root *other : aliases.of(root))
      if (!other->argument)
        clearFlag(other, conditions.make(
                             Condition::Provided,
                             {wasOwned,
                              conditions.both(when, sameBuffer(root, other))}));
    if (!root->argument)
      clearFlag(root, when);
  }

  void bury(Root *root, Point point) {
    if (!isOutlived(root)) {
      Condition *last = owned(root);
      for (Root *other : aliases.of(root))
        last = conditions.both(last, conditions.negate(holds(other, root)));
      decisions.frees.push_back({root, point, last});
    }
    aliases.remove(root);
  }

  /// Whether `holder` refers to the buffer of `root`, given that it is owned.
  Condition *holds(Root *holder, Root *root) {
    Condition *same = sameBuffer(holder, root);
    // The address of a freed buffer may have been given to a new one.
    bool mayBeStale = same->kind == Condition::SameBuffer;
    return conditions.make(mayBeStale ? Condition::And : Condition::Provided,
                           {owned(holder), same});
  }

  /// Whether every buffer that `root` may be is held by a root that lives on,
  /// or is not the function's to free.
  bool isOutlived(Root *root) {
    constexpr unsigned searchLimit = 32;
    if (aliases.of(root).empty())
      return false;
    llvm::SmallSetVector<Root *, 8> between, holders;
    between.insert(root);
    for (unsigned next = 0; next < between.size(); ++next) {
      if (between[next]->introducesBuffer || next == searchLimit)
        return false;
      for (Root *source : between[next]->sources) {
        if (!(source->traits & Managed))
          continue;
        bool lives = source != root && aliases.mayAlias(root, source) &&
                     source->index < root->index;
        (lives ? holders : between).insert(source);
      }
    }
    return llvm::all_of(holders, [&](Root *holder) {
      return llvm::all_of(between, [&](Root *later) {
        return isDefinedBefore(*holder, *later->step, plan.dominance);
      });
    });
  }

  void leave(Operation *op) {
    Plan::Exit exit{op};
    exit.owned.resize(op->getNumOperands());
    exit.unique.resize(op->getNumOperands());
    exit.freed.resize(arguments.size());
    Effects &effects = exitEffects.emplace_back();
    effects.results.resize(op->getNumOperands());

    for (Root *argument : roots.arguments)
      exit.freed[*argument->argument] = conditions.negate(flagOf(argument));
    for (auto [index, value] : llvm::enumerate(op->getOperands())) {
      if (!isBuffer(value))
        continue;
      Root *root = roots.of(value);
      ResultEffect &result = effects.results[index];
      result.traits = roots.traitsOf(value) & ~Argument;
      result.isView = root->argument.has_value();
      if (changing.contains(root->web) || root->web->lostAt)
        result.traits |= Released;
      for (Root *other : withAliases(root))
        if (other->argument)
          result.operands.push_back(*other->argument);

      exit.unique[index] = exit.owned[index] = owned(root);
      for (unsigned earlier : llvm::seq<unsigned>(index)) {
        Root *other = roots.of(op->getOperand(earlier));
        if (!other || !aliases.mayAlias(root, other))
          continue;
        result.siblings.push_back(earlier);
        exit.unique[index] = conditions.both(
            exit.unique[index], conditions.negate(holds(other, root)));
      }
    }
    decisions.exits.push_back(std::move(exit));
  }

  /// Gives up each web that needs a flag or an address where none can be
  /// passed, and returns whether there was one.
  bool giveUpUntrackableWebs() {
    bool found = false;
    for (const Node &node : plan.graph.nodes) {
      if (node.extensible)
        continue;
      for (auto [root, merge] : merges[node.index]) {
        bool needsAddress = root->step->node == &node && root->traits & Shifted;
        if (root->web->lostAt || (merge->replacement && !needsAddress))
          continue;
        root->web->lostAt = node.resumes ? node.resumes : node.start().next;
        found = true;
      }
    }
    return found;
  }

  void summarize() {
    for (Root *root : roots.arguments) {
      OperandEffect &argument = arguments[*root->argument];
      if (root->web->lostAt) {
        argument.captured = true;
        argument.freed = Truth::False;
      } else if (mayHold(argument.freed)) {
        Truth freed = Truth::Unreached;
        for (Plan::Exit &exit : decisions.exits)
          freed = join(freed, exit.freed[*root->argument]->truth);
        argument.freed = std::max(freed, Truth::False);
      }
    }

    Effects &summary = decisions.summary;
    summary.operands = arguments;
    summary.results.resize(plan.graph.function.getNumResults());
    for (auto [exit, effects] : llvm::zip_equal(decisions.exits, exitEffects)) {
      effects.operands = arguments;
      for (auto [result, fresh] : llvm::zip_equal(effects.results, exit.owned))
        result.fresh = fresh ? fresh->truth : Truth::False;
      summary.join(effects);
    }
  }

  Condition *&flagOf(Root *root) { return flags[root->index]; }

  void clearFlag(Root *root, Condition *when) {
    flagOf(root) = conditions.both(flagOf(root), conditions.negate(when));
  }

  Condition *owned(Root *root) {
    return root->argument || root->web->lostAt ? conditions.fixed(false)
                                               : flagOf(root);
  }

  Condition *sameBuffer(Root *a, Root *b) {
    if (a == b)
      return conditions.fixed(true);
    if (a->index < b->index)
      std::swap(a, b);
    if (Condition *selected = selections.lookup({a, b}))
      return selected;
    return conditions.dynamic(
        {.kind = Condition::SameBuffer, .value = a->value, .other = b->value});
  }

  SmallVector<Root *> withAliases(Root *root) const {
    SmallVector<Root *> all = {root};
    llvm::append_range(all, aliases.of(root));
    return all;
  }

  /// Calls `update` for each argument that `root` may be.
  void forEachArgument(Root *root, function_ref<void(OperandEffect &)> update) {
    for (Root *other : withAliases(root))
      if (other->argument)
        update(arguments[*other->argument]);
  }

  Plan &plan;
  const Roots &roots;
  Conditions &conditions;
  Plan::Decisions &decisions;

  /// By root: whether its buffer is owned. For an argument, which never is,
  /// whether it has not been freed.
  std::vector<Condition *> flags;
  Aliases aliases;
  /// The webs whose flags may differ from one point to another.
  DenseSet<Web *> changing;
  /// By node: the flags that its edges define.
  std::vector<SmallVector<std::pair<Root *, Condition *>, 1>> merges;
  /// Whether a select has chosen an operand, where the other can't alias it.
  DenseMap<std::pair<Root *, Root *>, Condition *> selections;
  SmallVector<OperandEffect, 0> arguments;
  std::vector<Effects> exitEffects;
};
} // namespace

Plan::Plan(FunctionOpInterface function, Boundary boundary,
           const Declarations &declarations, FlowGraph::Describe describe)
    : graph(function, declarations, describe), roots(graph),
      uses(findUses(graph, roots, dominance, boundary != Boundary::Internal)),
      lifetimes(graph, roots, uses) {
  while (!Planner(*this).run())
    ;
}

} // namespace pipeline_run::deallocate
