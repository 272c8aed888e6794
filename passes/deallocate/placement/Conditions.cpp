#include "passes/deallocate/placement/Conditions.h"

using namespace mlir;

namespace pipeline_run::deallocate {

Condition *Condition::simplest() {
  Condition *last = this;
  while (last->replacement)
    last = last->replacement;
  for (Condition *link = this; link != last;)
    link = std::exchange(link->replacement, last);
  return last;
}

Conditions::Conditions() {
  for (Truth truth : {Truth::Unreached, Truth::False, Truth::True})
    all.push_back({.kind = Condition::Fixed, .truth = truth});
}

Condition *Conditions::dynamic(Condition condition) {
  condition.point = point;
  condition.truth = Truth::Dynamic;
  return &all.emplace_back(std::move(condition));
}

Condition *Conditions::make(Condition::Kind kind,
                            ArrayRef<Condition *> operands) {
  all.push_back({kind, llvm::to_vector<2>(operands), point});
  return &all.back();
}

Condition *Conditions::merge(const Node &node) {
  all.push_back(
      {.kind = Condition::Merge, .point = node.start(), .node = &node});
  all.back().operands.assign(node.predecessors.size(), fixed(Truth::Unreached));
  return &all.back();
}

/// The truth of an `and`, whose `decisive` operand is false, or of an `or`.
static Truth combine(Truth a, Truth b, Truth decisive) {
  if (a == decisive || b == decisive)
    return decisive;
  if (a == Truth::Unreached || b == Truth::Unreached)
    return Truth::Unreached;
  return join(a, b);
}

static Truth evaluate(const Condition &condition) {
  auto operand = [&](unsigned index) {
    return condition.operands[index]->truth;
  };
  auto joinFrom = [&](unsigned first) {
    Truth truth = Truth::Unreached;
    for (Condition *incoming : llvm::drop_begin(condition.operands, first))
      truth = join(truth, incoming->truth);
    return truth;
  };
  switch (condition.kind) {
  case Condition::Not:
    if (operand(0) == Truth::True)
      return Truth::False;
    return operand(0) == Truth::False ? Truth::True : operand(0);
  case Condition::And:
    return combine(operand(0), operand(1), Truth::False);
  case Condition::Or:
    return combine(operand(0), operand(1), Truth::True);
  case Condition::Select:
    return joinFrom(1);
  case Condition::Merge:
    return joinFrom(0);
  case Condition::Provided:
    return mayHold(operand(0)) ? operand(1) : operand(0);
  case Condition::Presumed:
    return joinFrom(1) == Truth::True || joinFrom(1) == Truth::Unreached
               ? Truth::True
               : operand(0);
  default:
    return condition.truth;
  }
}

/// An operand that the dynamic `condition` always equals, or null.
static Condition *equalOperand(Condition &condition) {
  ArrayRef<Condition *> operands = condition.operands;
  switch (condition.kind) {
  case Condition::Not:
    return operands[0]->simplest()->kind == Condition::Not
               ? operands[0]->simplest()->operands[0]
               : nullptr;
  case Condition::And:
  case Condition::Or: {
    Truth neutral =
        condition.kind == Condition::And ? Truth::True : Truth::False;
    if (operands[0]->truth == neutral)
      return operands[1];
    return operands[1]->truth == neutral ? operands[0] : nullptr;
  }
  case Condition::Select:
    if (operands[1]->truth == Truth::True && operands[2]->truth == Truth::False)
      return operands[0];
    return operands[1]->simplest() == operands[2]->simplest() ? operands[1]
                                                              : nullptr;
  case Condition::Provided:
    return operands[1];
  case Condition::Presumed:
    return operands[0];
  default:
    return nullptr;
  }
}

/// Replaces each merge that only ever gets one condition. `merges` are in the
/// order of their nodes. Each round assumes that loops change nothing but the
/// merges known to vary, and then checks that.
static void removeRedundantMerges(ArrayRef<Condition *> merges) {
  DenseMap<Condition *, Condition *> equal;
  auto soleIncoming = [&](Condition *merge) -> Condition * {
    Condition *sole = nullptr;
    for (Condition *operand : merge->operands) {
      Condition *incoming = operand->simplest();
      if (incoming->kind == Condition::Merge)
        incoming = equal.lookup(incoming);
      if (sole && incoming && sole != incoming)
        return merge;
      sole = sole ? sole : incoming;
    }
    bool visible = sole && sole->point.block &&
                   sole->point.block->getParent()->isAncestor(
                       merge->point.block->getParent());
    return visible ? sole : merge;
  };

  DenseSet<Condition *> varying;
  for (bool wrong = true; std::exchange(wrong, false);) {
    equal.clear();
    for (Condition *merge : merges)
      equal.insert(
          {merge, varying.contains(merge) ? merge : soleIncoming(merge)});
    for (Condition *merge : merges)
      if (equal[merge] != merge && equal[merge] != soleIncoming(merge))
        wrong |= varying.insert(merge).second;
  }
  for (Condition *merge : merges)
    if (equal[merge] != merge)
      merge->replacement = equal[merge];
}

void Conditions::solve() {
  for (Condition &condition : all)
    for (Condition *operand : condition.operands)
      operand->users.push_back(&condition);

  auto everyCondition = llvm::make_pointer_range(all);
  std::deque<Condition *> worklist(everyCondition.begin(),
                                   everyCondition.end());
  for (; !worklist.empty(); worklist.pop_front()) {
    Condition &condition = *worklist.front();
    Truth truth = join(condition.truth, evaluate(condition));
    if (std::exchange(condition.truth, truth) != truth)
      llvm::append_range(worklist, condition.users);
  }

  SmallVector<Condition *> merges;
  for (Condition &condition : all)
    if (condition.truth != Truth::Dynamic && condition.kind != Condition::Fixed)
      condition.replacement = fixed(condition.truth == Truth::True);
    else if (condition.kind == Condition::Merge)
      merges.push_back(&condition);
    else
      condition.replacement = equalOperand(condition);
  removeRedundantMerges(merges);
}

} // namespace pipeline_run::deallocate
