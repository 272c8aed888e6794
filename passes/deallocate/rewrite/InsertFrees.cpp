#include "passes/deallocate/rewrite/Copy.h"
#include "passes/deallocate/rewrite/Rewrites.h"
#include "passes/deallocate/rewrite/ValueThreader.h"
#include "passes/support/Remarks.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

using namespace mlir;

namespace pipeline_run::deallocate {

static Value alignedPointer(OpBuilder &builder, Value buffer) {
  auto pointer = memref::ExtractAlignedPointerAsIndexOp::create(
      builder, buffer.getLoc(), buffer);
  markSettled(pointer);
  return pointer;
}

namespace {
class FreeInserter {
public:
  explicit FreeInserter(Program &program) : program(program) {}

  void addAssertions() {
    for (Function &function : program.functions)
      for (const Plan::ManualFree &free : function.plan->decisions.manualFrees)
        if (mayHold(free.wrong->truth) && !free.root->web->settled)
          assertNotOwned(*function.plan, free);
  }

  void addFrees() {
    for (Function &function : program.functions)
      addFrees(function);
  }

  void finish() { channels.finish(); }

private:
  void addFrees(Function &function) {
    Plan &plan = *function.plan;
    if (function.boundary != Boundary::Internal)
      for (const Plan::Exit &exit : plan.decisions.exits)
        makeResultsFresh(function, exit);

    for (const Plan::Free &free : plan.decisions.frees)
      if (free.when->truth == Truth::Dynamic)
        conditional.insert(free.root->web);
    for (const Plan::Free &free : plan.decisions.frees)
      if (mayHold(free.when->truth) && !free.root->web->settled)
        insertFree(plan, free);
  }

  void insertFree(Plan &plan, const Plan::Free &free) {
    Value buffer = free.root->value;
    Location loc = buffer.getLoc();
    OpBuilder builder = free.point.builder();
    if (free.when->truth == Truth::Dynamic) {
      Value when = emit(plan, free.when, builder);
      builder = scf::IfOp::create(builder, loc, when).getThenBodyBuilder();
      remarkDeclined(loc, "deallocate",
                     "freed under a run-time condition, because the path taken "
                     "decides who owns it");
    }
    auto type = dyn_cast<MemRefType>(buffer.getType());
    if (free.root->traits & Viewed && type && type.isStrided())
      buffer = memref::ExtractStridedMetadataOp::create(builder, loc, buffer)
                   .getBaseBuffer();
    auto dealloc = memref::DeallocOp::create(builder, loc, buffer);
    if (conditional.contains(free.root->web))
      markSettled(dealloc);
  }

  void assertNotOwned(Plan &plan, const Plan::ManualFree &free) {
    OpBuilder builder = free.point.builder();
    Location loc = free.op->getLoc();
    Value right = negate(builder, emit(plan, free.wrong, builder));
    cf::AssertOp::create(builder, loc, right,
                         "a buffer that is freed automatically was also freed "
                         "under manual deallocation");
    markSettled(free.op);
    conditional.insert(free.root->web);
  }

  void makeResultsFresh(Function &function, const Plan::Exit &exit) {
    Plan &plan = *function.plan;
    OpBuilder builder(exit.op);
    Location loc = exit.op->getLoc();
    for (auto [index, unique] : llvm::enumerate(exit.unique)) {
      if (!unique || unique->truth == Truth::True ||
          unique->truth == Truth::Unreached || function.returnsManual(index))
        continue;
      Value buffer = exit.op->getOperand(index);
      Web *web = plan.roots.of(buffer)->web;
      if (web->settled)
        continue;
      remarkApplied(loc, "deallocate",
                    "result " + Twine(index) +
                        " is copied when it is not a fresh buffer");
      if (unique->truth == Truth::False) {
        exit.op->setOperand(index, copyBuffer(builder, loc, buffer));
        continue;
      }
      conditional.insert(web);
      auto choice = scf::IfOp::create(builder, loc, buffer.getType(),
                                      emit(plan, unique, builder),
                                      /*withElseRegion=*/true);
      OpBuilder kept = choice.getThenBodyBuilder();
      scf::YieldOp::create(kept, loc, buffer);
      OpBuilder copied = choice.getElseBodyBuilder();
      scf::YieldOp::create(copied, loc,
                           copyBuffer(copied, loc, buffer, /*settled=*/true));
      exit.op->setOperand(index, choice.getResult(0));
    }
  }

  static Value constant(OpBuilder &builder, bool value) {
    return arith::ConstantIntOp::create(builder, builder.getUnknownLoc(), value,
                                        /*width=*/1);
  }

  static Value negate(OpBuilder &builder, Value value) {
    return arith::XOrIOp::create(builder, value.getLoc(), value,
                                 constant(builder, true));
  }

  /// The value of `condition`, for a use at `user`.
  Value emit(Plan &plan, Condition *condition, OpBuilder &user) {
    condition = condition->simplest();
    if (condition->kind == Condition::Fixed)
      return constant(user, condition->truth == Truth::True);
    if (Value known = emitted.lookup(condition))
      return known;
    Value value = compute(plan, *condition);
    return emitted[condition] = value;
  }

  Value compute(Plan &plan, Condition &condition) {
    OpBuilder builder = condition.point.builder();
    Location loc = condition.point.block->getParent()->getLoc();
    auto operand = [&](unsigned index) {
      return emit(plan, condition.operands[index], builder);
    };
    auto compare = [&](arith::CmpIPredicate predicate, Condition &same) {
      Value a = addressOf(plan, same.value), b = addressOf(plan, same.other);
      return arith::CmpIOp::create(builder, loc, predicate, a, b);
    };
    auto operands = [&] {
      return llvm::map_to_vector(llvm::seq<unsigned>(condition.operands.size()),
                                 operand);
    };

    switch (condition.kind) {
    case Condition::Given:
      return condition.value;
    case Condition::SameBuffer:
      return compare(arith::CmpIPredicate::eq, condition);
    case Condition::Not:
      if (Condition *inner = condition.operands[0]->simplest();
          inner->kind == Condition::SameBuffer)
        return compare(arith::CmpIPredicate::ne, *inner);
      return negate(builder, operand(0));
    case Condition::And:
      return arith::AndIOp::create(builder, loc, operands());
    case Condition::Or:
      return arith::OrIOp::create(builder, loc, operands());
    case Condition::Select:
      if (condition.operands[1]->truth == Truth::False &&
          condition.operands[2]->truth == Truth::True)
        return negate(builder, operand(0));
      return arith::SelectOp::create(builder, loc, operands());
    case Condition::Merge:
      return mergeFlags(plan, condition, builder.getI1Type());
    case Condition::Fresh:
      return returnFlag(condition.value.getDefiningOp(), &Plan::Exit::owned,
                        cast<OpResult>(condition.value).getResultNumber());
    case Condition::Freed:
      return returnFlag(condition.argument->getOwner(), &Plan::Exit::freed,
                        condition.argument->getOperandNumber());
    case Condition::Fixed:
    case Condition::Provided:
    case Condition::Presumed:
      break;
    }
    llvm_unreachable("solving replaces the other kinds");
  }

  Value mergeFlags(Plan &plan, Condition &merge, Type type) {
    Channels::Key key;
    for (Condition *incoming : merge.operands)
      key.push_back(incoming->simplest());
    return channels.into(
        *merge.node, type, key,
        [this, &plan, &merge](unsigned edge, OpBuilder &builder) {
          return emit(plan, merge.operands[edge], builder);
        });
  }

  /// Has the callee of `call` return one of the conditions at its exits.
  Value returnFlag(Operation *call, SmallVector<Condition *> Plan::Exit::*flags,
                   unsigned index) {
    Function &callee = *program.calleeOf(call);
    Plan &plan = *callee.plan;
    Channels::Key key;
    for (Plan::Exit &exit : plan.decisions.exits)
      key.push_back((exit.*flags)[index]->simplest());
    return channels.outOf(
        call, callee, IntegerType::get(call->getContext(), 1), key,
        [this, &plan, flags, index](unsigned exit, OpBuilder &builder) {
          return emit(plan, (plan.decisions.exits[exit].*flags)[index],
                      builder);
        });
  }

  /// The aligned pointer of the allocation behind `buffer`, which identifies
  /// it. Where a view may have moved the pointer, it is passed alongside.
  Value addressOf(Plan &plan, Value buffer) {
    Root &root = *plan.roots.of(buffer);
    if (Value known = addresses.lookup(&root))
      return known;
    Value address = computeAddress(plan, root);
    return addresses[&root] = address;
  }

  Value computeAddress(Plan &plan, Root &root) {
    OpBuilder builder = root.step->next.builder();
    Operation *op = root.step->op;
    Location loc = root.value.getLoc();
    if (!(root.traits & Shifted))
      return alignedPointer(builder, root.value);

    if (root.input)
      return channels.into(
          *root.step->node, builder.getIndexType(),
          Channels::Key(root.sources.begin(), root.sources.end()),
          [this, &plan, &root](unsigned edge, OpBuilder &) {
            return addressOf(plan, root.sources[edge]->value);
          });
    if (isa<ub::PoisonOp>(op))
      return arith::ConstantIndexOp::create(builder, loc, 0);
    if (auto select = dyn_cast<arith::SelectOp>(op)) {
      Value a = addressOf(plan, select.getTrueValue());
      Value b = addressOf(plan, select.getFalseValue());
      return arith::SelectOp::create(builder, loc, select.getCondition(), a, b);
    }

    // A callee knows an argument by the pointer that it was passed.
    const ResultEffect &effect = *root.effect();
    Value returned = effect.traits & Shifted
                         ? returnAddress(cast<OpResult>(root.value))
                         : alignedPointer(builder, root.value);
    Value address = returned;
    for (unsigned index : effect.operands) {
      Value argument = op->getOperand(index);
      if (!(plan.roots.traitsOf(argument) & Shifted))
        continue;
      Value actual = addressOf(plan, argument);
      Value same =
          arith::CmpIOp::create(builder, loc, arith::CmpIPredicate::eq,
                                returned, alignedPointer(builder, argument));
      address = arith::SelectOp::create(builder, loc, same, actual, address);
    }
    return address;
  }

  Value returnAddress(OpResult result) {
    Function &callee = *program.calleeOf(result.getOwner());
    Plan &plan = *callee.plan;
    unsigned index = result.getResultNumber();
    return channels.outOf(
        result.getOwner(), callee, IndexType::get(result.getContext()),
        {&callee.summary.results[index]},
        [this, &plan, index](unsigned exit, OpBuilder &) {
          return addressOf(plan,
                           plan.decisions.exits[exit].op->getOperand(index));
        });
  }

  Program &program;
  Channels channels;
  DenseMap<Condition *, Value> emitted;
  DenseMap<Root *, Value> addresses;
  /// The webs for which something is decided at run time.
  DenseSet<Web *> conditional;
};
} // namespace

void insertFrees(Program &program) {
  FreeInserter inserter(program);
  inserter.addAssertions();
  inserter.addFrees();
  inserter.finish();
}

void insertAssertions(Program &program) {
  FreeInserter inserter(program);
  inserter.addAssertions();
  inserter.finish();
}

} // namespace pipeline_run::deallocate
