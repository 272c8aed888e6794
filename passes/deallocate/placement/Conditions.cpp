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

// The constants come first, in the order of `Truth`.
Conditions::Conditions() {
  for (Truth truth : {Truth::Unreached, Truth::False, Truth::True})
    all.push_back({.kind = Condition::Constant, .truth = truth});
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

Condition *Conditions::phi(const Node &node) {
  all.push_back({.kind = Condition::Phi, .point = node.start(), .node = &node});
  all.back().operands.assign(node.predecessors.size(),
                             constant(Truth::Unreached));
  return &all.back();
}

/// The truth of an `and` or an `or`. One operand that is `decisive` settles it:
/// false for an `and`, and true for an `or`.
static Truth combine(Truth a, Truth b, Truth decisive) {
  if (a == decisive || b == decisive)
    return decisive;
  if (a == Truth::Unreached || b == Truth::Unreached)
    return Truth::Unreached;
  return join(a, b);
}

/// The truth of `condition`, from what is known so far about its operands.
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
  case Condition::Phi:
    return joinFrom(0);
  case Condition::StaticAnd:
    return mayHold(operand(0)) ? operand(1) : operand(0);
  case Condition::StaticOr:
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
  case Condition::StaticAnd:
    return operands[1];
  case Condition::StaticOr:
    return operands[0];
  default:
    return nullptr;
  }
}

/// Replaces each phi that only ever gets one condition, as where a loop hands a
/// flag on unchanged. Such phis may feed each other in a cycle, so each round
/// assumes that a back edge brings nothing new, except to the phis known to
/// vary, and then checks that. `phis` are in the order of their nodes.
static void removeRedundantPhis(ArrayRef<Condition *> phis) {
  DenseMap<Condition *, Condition *> equal;
  // The one condition that reaches `phi` and is in scope there, or else `phi`.
  auto soleIncoming = [&](Condition *phi) -> Condition * {
    Condition *sole = nullptr;
    for (Condition *operand : phi->operands) {
      Condition *incoming = operand->simplest();
      if (incoming->kind == Condition::Phi)
        incoming = equal.lookup(incoming);
      if (sole && incoming && sole != incoming)
        return phi;
      sole = sole ? sole : incoming;
    }
    bool visible = sole && sole->point.block &&
                   sole->point.block->getParent()->isAncestor(
                       phi->point.block->getParent());
    return visible ? sole : phi;
  };

  DenseSet<Condition *> varying;
  for (bool wrong = true; std::exchange(wrong, false);) {
    equal.clear();
    for (Condition *phi : phis)
      equal.insert({phi, varying.contains(phi) ? phi : soleIncoming(phi)});
    for (Condition *phi : phis)
      if (equal[phi] != phi && equal[phi] != soleIncoming(phi))
        wrong |= varying.insert(phi).second;
  }
  for (Condition *phi : phis)
    if (equal[phi] != phi)
      phi->replacement = equal[phi];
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

  SmallVector<Condition *> phis;
  for (Condition &condition : all)
    if (condition.truth != Truth::Dynamic &&
        condition.kind != Condition::Constant)
      condition.replacement = constant(condition.truth == Truth::True);
    else if (condition.kind == Condition::Phi)
      phis.push_back(&condition);
    else
      condition.replacement = equalOperand(condition);
  removeRedundantPhis(phis);
}

} // namespace pipeline_run::deallocate
