// Enzyme writes a reverse rule as one op with two bodies, which pass values
// through caches. Here it becomes two functions, which pass them as results and
// arguments:
//
//   enzyme.custom_reverse_rule @r {
//     %cache = enzyme.init
//     augmented_primal (%x) {            func @r_primal(%x) {
//       enzyme.push %cache, %x
//       enzyme.yield %y            =>      return %y, %x
//     }                                  }
//     reverse (%dy) {                    func @r_reverse(%x, %dy) {
//       %x = enzyme.pop %cache
//       enzyme.yield %dx                   return %dx
//     }                                  }
//   }

#include "passes/dialects/enzyme/EnzymeOps.h"
#include "passes/differentiate/custom/CustomRules.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;

namespace pipeline_run::differentiate {

static bool isCacheOp(Operation &op, StringRef name) {
  return op.getName().getStringRef() == ("enzyme." + name).str();
}

/// Pairs each pop of `reverse` with the value that `primal` has pushed for it.
static FailureOr<llvm::MapVector<Value, Value>>
matchCaches(enzyme::CustomReverseRuleOp rule, Block &primal, Block &reverse) {
  auto refuse = [&](Operation &op) {
    return emitError(op.getLoc())
           << "cannot use the custom rule '" << rule.getSymName()
           << "': a cache must be pushed in its augmented primal and popped in "
              "its reverse, outside of any control flow";
  };
  for (Operation &op : rule.getBody().front())
    if (isCacheOp(op, "init"))
      for (Operation *user : op.getUsers())
        if (!(isCacheOp(*user, "push") && user->getBlock() == &primal &&
              user->getNumOperands() == 2 && user->getNumResults() == 0) &&
            !(isCacheOp(*user, "pop") && user->getBlock() == &reverse &&
              user->getNumOperands() == 1 && user->getNumResults() == 1))
          return refuse(*user);

  DenseMap<Value, Values> caches;
  llvm::MapVector<Value, Value> pushedByPop;
  for (Operation &op : primal)
    if (isCacheOp(op, "push") && op.getNumOperands() == 2)
      caches[op.getOperand(0)].push_back(op.getOperand(1));
  for (Operation &op : reverse) {
    if (!isCacheOp(op, "pop"))
      continue;
    Values &cache = caches[op.getNumOperands() ? op.getOperand(0) : Value()];
    if (cache.empty() ||
        op.getResultTypes() != TypeRange(cache.back().getType()))
      return refuse(op);
    pushedByPop[op.getResult(0)] = cache.pop_back_val();
  }
  return pushedByPop;
}

/// A function that runs the rule's own ops and then `body`. It takes `inputs`
/// and returns `outputs`, and leaves out all that is done to caches.
static func::FuncOp outlineBody(enzyme::CustomReverseRuleOp rule, Block &body,
                                ValueRange inputs, ValueRange outputs) {
  ImplicitLocOpBuilder b(body.getParentOp()->getLoc(), rule.getContext());
  auto function =
      func::FuncOp::create(b.getLoc(), "", b.getFunctionType(inputs, outputs));
  b.setInsertionPointToEnd(function.addEntryBlock());
  IRMapping values;
  values.map(inputs, function.getArguments());
  for (Block *block : {&rule.getBody().front(), &body})
    for (Operation &op : block->without_terminator())
      if (!isCacheOp(op, "init") && !isCacheOp(op, "push") &&
          !isCacheOp(op, "pop") &&
          !isa<enzyme::AugmentedPrimalOp, enzyme::ReverseOp>(op))
        b.clone(op, values);
  func::ReturnOp::create(b, llvm::map_to_vector(outputs, [&](Value output) {
                           return values.lookup(output);
                         }));
  return function;
}

/// Returns the rule's entry for `enzyme::reverseRulesMark`.
static FailureOr<Attribute> outlineRule(enzyme::CustomReverseRuleOp rule,
                                        FunctionTable &functions) {
  Block &primal = rule.getPart<enzyme::AugmentedPrimalOp>();
  Block &reverse = rule.getPart<enzyme::ReverseOp>();
  auto pushedByPop = matchCaches(rule, primal, reverse);
  if (failed(pushedByPop))
    return failure();
  Values outputs(primal.back().getOperands()), inputs;
  for (auto [popped, pushed] : *pushedByPop) {
    outputs.push_back(pushed);
    inputs.push_back(popped);
  }
  llvm::append_range(inputs, reverse.getArguments());
  func::FuncOp first =
      outlineBody(rule, primal, primal.getArguments(), outputs);
  func::FuncOp second =
      outlineBody(rule, reverse, inputs, reverse.back().getOperands());
  functions.insert(second, rule, rule.getSymName() + "_reverse");
  functions.insert(first, rule, rule.getSymName() + "_primal");

  SmallVector<bool> active;
  for (ArrayAttr activities : {rule.getActivity(), rule.getRetActivity()})
    for (enzyme::Activity activity : enzyme::getActivities(activities))
      active.push_back(enzyme::isActive(activity));
  Builder b(rule);
  return Attribute(
      b.getDictionaryAttr({{"primal", SymbolRefAttr::get(first)},
                           {"reverse", SymbolRefAttr::get(second)},
                           {"active", b.getDenseBoolArrayAttr(active)}}));
}

LogicalResult outlineEnzymeRules(ModuleOp module, FunctionTable &functions) {
  SmallVector<enzyme::CustomReverseRuleOp> rules;
  SmallVector<func::FuncOp> owners;
  module.walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (auto rule = dyn_cast<enzyme::CustomReverseRuleOp>(op))
      rules.push_back(rule);
    if (isa<func::FuncOp>(op) && op->hasAttr(enzyme::customRuleMark))
      owners.push_back(cast<func::FuncOp>(op));
    return isa<ModuleOp>(op) ? WalkResult::advance() : WalkResult::skip();
  });

  DenseMap<std::pair<Operation *, Attribute>, Attribute> entries;
  for (enzyme::CustomReverseRuleOp rule : rules) {
    FailureOr<Attribute> entry = outlineRule(rule, functions);
    if (failed(entry))
      return failure();
    entries[{rule->getParentOp(), SymbolRefAttr::get(rule)}] = *entry;
    functions.symbols.getSymbolTable(rule->getParentOp()).erase(rule);
  }
  // A name that is no rule stays, and is an error if a derivative needs it.
  for (func::FuncOp owner : owners) {
    Attribute names = owner->getAttr(enzyme::customRuleMark);
    auto list = dyn_cast<ArrayAttr>(names);
    auto found = llvm::map_to_vector(
        list ? list.getValue() : ArrayRef(names), [&](Attribute name) {
          return entries.lookup({owner->getParentOp(), name});
        });
    if (llvm::is_contained(found, Attribute()))
      continue;
    owner->removeAttr(enzyme::customRuleMark);
    owner->setAttr(enzyme::reverseRulesMark,
                   Builder(owner).getArrayAttr(found));
  }
  return success();
}

} // namespace pipeline_run::differentiate
