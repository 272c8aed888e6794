// Edits that remove ops. Sites are taken from the last to the first, so an op's
// users and the ops inside it go before it does.

#include "core/interpret/Interpreter.h"
#include "core/jit/Frame.h"
#include "core/testing/Environment.h"
#include "core/testing/reduce/Edit.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/PatternMatch.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

namespace pipeline_run::reduction {
namespace {

/// What the users of an erased op get in place of its result.
enum class Substitute { FirstOperand, LastOperand, One, Zero };

Value findSubstitute(Type type, Operation *op, Substitute kind) {
  auto operands = llvm::filter_to_vector(
      op->getOperands(), [&](Value value) { return value.getType() == type; });
  if (kind >= Substitute::One || operands.empty())
    return createStandIn(type, op, kind == Substitute::Zero ? 0 : 1);
  return kind == Substitute::FirstOperand ? operands.front() : operands.back();
}

void erase(Operation *op, Substitute kind) {
  for (Value result : op->getResults())
    if (!result.use_empty())
      result.replaceAllUsesWith(findSubstitute(result.getType(), op, kind));
  op->erase();
}

bool isTerminator(Operation *op) {
  return op->mightHaveTrait<OpTrait::IsTerminator>() && !op->getNextNode();
}

/// Constants go only once they are unused.
std::vector<Site> findErasable(const Draft &draft) {
  return findOps(draft, [](Operation *op) {
    return !isTerminator(op) && !isa<SymbolOpInterface>(op) &&
           !op->hasTrait<OpTrait::ConstantLike>();
  });
}

template <Substitute kind>
void eraseOps(Draft &, ArrayRef<Site> sites) {
  for (Site site : llvm::reverse(sites))
    erase(site.op, kind);
}

std::vector<Site> findUnused(const Draft &draft) {
  return findOps(draft, [](Operation *op) {
    return op->getNumResults() && op->use_empty() && !isTerminator(op);
  });
}

/// Also erases the ops that only these have kept in use.
void eraseUnused(Draft &draft, ArrayRef<Site> sites) {
  llvm::DenseSet<Operation *> chosen;
  for (Site site : sites)
    chosen.insert(site.op);
  std::vector<Site> all = findOps(draft, [](Operation *) { return true; });
  for (Site site : llvm::reverse(all)) {
    if (!chosen.contains(site.op) || !site.op->use_empty())
      continue;
    site.op->walk([&](Operation *user) {
      for (Value operand : user->getOperands())
        chosen.insert(operand.getDefiningOp());
    });
    site.op->erase();
  }
}

std::vector<Site> findSymbols(const Draft &draft) {
  Operation *entry = draft.getEntry();
  return findOps(draft, [&](Operation *op) {
    return isa<SymbolOpInterface>(op) && op != entry;
  });
}

/// The ops that refer to a symbol go with it.
void eraseSymbols(Draft &draft, ArrayRef<Site> sites) {
  llvm::DenseSet<Attribute> names;
  for (Site site : llvm::reverse(sites)) {
    names.insert(SymbolTable::getSymbolName(site.op));
    site.op->erase();
  }
  std::vector<Site> users = findOps(draft, [&](Operation *op) {
    return llvm::any_of(op->getAttrDictionary(), [&](NamedAttribute attribute) {
      auto reference = dyn_cast<SymbolRefAttr>(attribute.getValue());
      return reference && names.contains(reference.getLeafReference());
    });
  });
  eraseOps<Substitute::FirstOperand>(draft, users);
}

/// The ops of the first block of the entry, or without one, of every function.
std::vector<Site> findOutermost(const Draft &draft) {
  std::vector<Site> sites;
  for (auto function : ModuleOp(draft.module).getOps<FunctionOpInterface>())
    if (!function.isExternal() &&
        (draft.entry.empty() || function == draft.getEntry()))
      for (Operation &op : function.front().without_terminator())
        if (!op.hasTrait<OpTrait::ConstantLike>())
          sites.push_back({&op});
  return sites;
}

/// Has `function` return `values` at the end of its first block.
void returnEarly(FunctionOpInterface function, ValueRange values) {
  Operation *exit = function.front().getTerminator();
  exit->setOperands(values);
  function.removeResAttrsAttr();
  function.setType(
      function.cloneTypeWith(function.getArgumentTypes(), values.getTypes()));
}

bool canCross(Value value) {
  llvm::Error error =
      checkCallable(FunctionType::get(value.getContext(), value.getType(), {}));
  return !llvm::errorToBool(std::move(error));
}

/// What the interpreter finds in `values`, which are in the entry's first
/// block. Nothing if one is undefined, or of a type that no call can pass.
std::vector<Array> observe(const Draft &draft, ArrayRef<Value> values) {
  FunctionOpInterface entry = draft.getEntry();
  std::optional<std::vector<Array>> given = draft.readArguments();
  if (!given || !entry.getFunctionBody().hasOneBlock() ||
      !llvm::all_of(values, canCross))
    return {};
  IRMapping copies;
  auto probe =
      cast<FunctionOpInterface>(OpBuilder(entry).clone(*entry, copies));
  SymbolTable::setSymbolName(probe, "pipeline_run.probe");
  returnEarly(probe, llvm::map_to_vector(values, [&](Value value) {
                return copies.lookup(value);
              }));
  CallResult call = interpretFunction(
      probe, *given, {{ChildOptions::Output::Capture}, defaultMaxWork});
  probe->erase();
  return call.results;
}

/// The results of the ops that other ops use.
SmallVector<Value> findLiveOut(ArrayRef<Site> sites) {
  llvm::DenseSet<Operation *> erased;
  for (Site site : sites)
    site.op->walk([&](Operation *op) { erased.insert(op); });
  SmallVector<Value> live;
  for (Site site : sites)
    for (Value result : site.op->getResults())
      if (!llvm::all_of(result.getUsers(),
                        [&](Operation *user) { return erased.contains(user); }))
        live.push_back(result);
  return live;
}

/// The scalars that the ops hand on become constants of the values they had.
void turnIntoConstants(Draft &draft, ArrayRef<Site> sites) {
  SmallVector<Value> live = findLiveOut(sites);
  llvm::erase_if(live, [](Value value) {
    return !value.getType().isSignlessIntOrIndexOrFloat();
  });
  std::vector<Array> arrays = observe(draft, live);
  draft.module.getContext()->loadDialect<arith::ArithDialect>();
  for (auto [value, array] : llvm::zip(live, arrays)) {
    TypedAttr number =
        array.holdsFloats()
            ? TypedAttr(FloatAttr::get(value.getType(), array.getFloat(0)))
            : TypedAttr(IntegerAttr::get(value.getType(), array.getInteger(0)));
    OpBuilder builder(value.getDefiningOp());
    value.replaceAllUsesWith(
        arith::ConstantOp::create(builder, value.getLoc(), number));
  }
  eraseUnused(draft, sites);
}

std::vector<Site> findObservable(const Draft &draft) {
  return draft.entry.empty() ? std::vector<Site>() : findOutermost(draft);
}

/// What the ops hand to the rest of their function becomes its arguments. If it
/// is called, they get the values that they had.
void turnIntoArguments(Draft &draft, ArrayRef<Site> sites) {
  SmallVector<Value> live = findLiveOut(sites);
  if (!draft.entry.empty() && !live.empty()) {
    std::vector<Array> arrays = observe(draft, live);
    if (arrays.empty())
      return;
    llvm::append_range(draft.arguments, llvm::map_range(arrays, spellArgument));
  }
  for (Value value : live) {
    auto function =
        cast<FunctionOpInterface>(value.getParentBlock()->getParentOp());
    unsigned position = function.getNumArguments();
    if (failed(function.insertArgument(position, value.getType(), {},
                                       value.getLoc())))
      return;
    value.replaceAllUsesWith(function.getArgument(position));
  }
  for (Site site : llvm::reverse(sites))
    site.op->erase();
}

/// Erases the ops and all after them, and returns what those took from before.
void cutShort(Draft &, ArrayRef<Site> sites) {
  Operation *first = sites.front().op;
  Block *block = first->getBlock();
  auto function = cast<FunctionOpInterface>(block->getParentOp());
  if (!function.getFunctionBody().hasOneBlock())
    return;
  SmallVector<Value> live;
  for (Operation &op : llvm::make_range(block->begin(), first->getIterator()))
    for (Value result : op.getResults())
      if (!op.hasTrait<OpTrait::ConstantLike>() && canCross(result) &&
          llvm::any_of(result.getUsers(), [&](Operation *user) {
            return !block->findAncestorOpInBlock(*user)->isBeforeInBlock(first);
          }))
        live.push_back(result);
  returnEarly(function, live);
  for (Operation *last = nullptr; last != first; last->erase())
    last = block->getTerminator()->getPrevNode();
}

/// Replaces `op` by a copy of `block`, which starts from `inputs`. Its results
/// are the last values that the block yields.
void splice(Operation *op, Block &block, ArrayRef<Value> inputs) {
  IRMapping copies;
  copies.map(block.getArguments(), inputs);
  OpBuilder builder(op);
  SmallVector<Value> yielded;
  for (Operation &inner : block)
    if (!isTerminator(&inner))
      builder.clone(inner, copies);
    else
      yielded = inner.getOperands();
  SmallVector<Value> results(op->getResults());
  for (auto [result, value] :
       llvm::zip(llvm::reverse(results), llvm::reverse(yielded)))
    if (result.getType() == value.getType())
      result.replaceAllUsesWith(copies.lookupOrDefault(value));
  erase(op, Substitute::LastOperand);
}

Block *findCalleeBody(Operation *op) {
  auto call = dyn_cast<CallOpInterface>(op);
  auto callee = dyn_cast_if_present<CallableOpInterface>(
      call ? call.resolveCallable() : nullptr);
  Region *body = callee ? callee.getCallableRegion() : nullptr;
  return body && body->hasOneBlock() && !callee->isAncestor(op) ? &body->front()
                                                                : nullptr;
}

std::vector<Site> findCalls(const Draft &draft) {
  return findOps(draft,
                 [](Operation *op) { return findCalleeBody(op) != nullptr; });
}

/// The callee goes too, if that was its last call.
void inlineCall(Draft &draft, ArrayRef<Site> sites) {
  auto call = cast<CallOpInterface>(sites.front().op);
  Block *body = findCalleeBody(call);
  splice(call, *body, llvm::to_vector_of<Value>(call.getArgOperands()));
  if (SymbolTable::symbolKnownUseEmpty(body->getParentOp(), draft.module))
    body->getParentOp()->erase();
}

std::vector<Site> findRegions(const Draft &draft) {
  return findPositions(draft, [](Operation *op) {
    return isa<FunctionOpInterface>(op) ? 0 : op->getNumRegions();
  });
}

/// Runs a region once in place of its op. A loop's last operands are what it
/// carries, and its first the lower bound.
void hoistRegion(Draft &, ArrayRef<Site> sites) {
  Operation *op = sites.front().op;
  Region &region = op->getRegion(sites.front().number);
  if (!region.hasOneBlock())
    return;
  SmallVector<Value> inputs;
  for (BlockArgument argument : region.getArguments()) {
    size_t fromEnd = region.getNumArguments() - argument.getArgNumber();
    Value carried =
        fromEnd <= std::min(op->getNumResults(), op->getNumOperands())
            ? op->getOperand(op->getNumOperands() - fromEnd)
            : Value();
    inputs.push_back(
        carried && carried.getType() == argument.getType()
            ? carried
            : findSubstitute(argument.getType(), op, Substitute::FirstOperand));
  }
  splice(op, region.front(), inputs);
}

std::vector<Site> findEdges(const Draft &draft) {
  return findPositions(draft, [](Operation *op) {
    return isa<BranchOpInterface>(op) ? op->getNumSuccessors() : 0;
  });
}

/// Always takes one edge of a branch, and joins its two blocks if it can.
void takeEdge(Draft &, ArrayRef<Site> sites) {
  auto [op, edge] = sites.front();
  Block *from = op->getBlock(), *to = op->getSuccessor(edge);
  SmallVector<Value> operands(cast<BranchOpInterface>(op)
                                  .getSuccessorOperands(edge)
                                  .getForwardedOperands());
  if (operands.size() != to->getNumArguments())
    return;
  op->getContext()->loadDialect<cf::ControlFlowDialect>();
  IRRewriter rewriter(op);
  Operation *jump = cf::BranchOp::create(rewriter, op->getLoc(), to, operands);
  op->erase();
  (void)eraseUnreachableBlocks(rewriter, *from->getParent());
  if (from->getParent() && to->getSinglePredecessor() == from && to != from) {
    jump->erase();
    rewriter.mergeBlocks(to, from, operands);
  }
}

} // namespace

ArrayRef<Edit> getOpEdits() {
  using enum Substitute;
  static constexpr Edit edits[] = {
      {"erase symbols", findSymbols, eraseSymbols},
      {"erase unused ops", findUnused, eraseUnused, true, true},
      {"return early", findOutermost, cutShort},
      {"turn values into arguments", findOutermost, turnIntoArguments},
      {"turn values into constants", findObservable, turnIntoConstants},
      {"bypass ops", findErasable, eraseOps<FirstOperand>},
      {"bypass ops by their last operands", findErasable,
       eraseOps<LastOperand>},
      {"turn values into ones", findErasable, eraseOps<One>},
      {"turn values into zeros", findErasable, eraseOps<Zero>},
      {"inline a call", findCalls, inlineCall, false},
      {"hoist a region", findRegions, hoistRegion, false},
      {"take one edge of a branch", findEdges, takeEdge, false}};
  return edits;
}

} // namespace pipeline_run::reduction
