#include "passes/deallocate/rewrite/ConditionEmitter.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

using namespace mlir;

namespace pipeline_run::deallocate {

static Value alignedPointer(OpBuilder &builder, Value buffer) {
  auto pointer = memref::ExtractAlignedPointerAsIndexOp::create(
      builder, buffer.getLoc(), buffer);
  markSettled(pointer);
  return pointer;
}

static Value constant(OpBuilder &builder, bool value) {
  return arith::ConstantIntOp::create(builder, builder.getUnknownLoc(), value,
                                      /*width=*/1);
}

Value ConditionEmitter::negate(OpBuilder &builder, Value value) {
  return arith::XOrIOp::create(builder, value.getLoc(), value,
                               constant(builder, true));
}

Value ConditionEmitter::emit(const Roots &roots, Condition *condition,
                             OpBuilder &user) {
  condition = condition->simplest();
  if (condition->kind == Condition::Constant)
    return constant(user, condition->truth == Truth::True);
  if (Value known = emitted.lookup(condition))
    return known;
  Value value = compute(roots, *condition);
  return emitted[condition] = value;
}

Value ConditionEmitter::compute(const Roots &roots, Condition &condition) {
  OpBuilder builder = condition.point.builder();
  Location loc = condition.point.block->getParent()->getLoc();
  auto operand = [&](unsigned index) {
    return emit(roots, condition.operands[index], builder);
  };
  auto compare = [&](arith::CmpIPredicate predicate, Condition &same) {
    Value a = addressOf(roots, same.value), b = addressOf(roots, same.other);
    return arith::CmpIOp::create(builder, loc, predicate, a, b);
  };
  auto operands = [&] {
    return llvm::map_to_vector(llvm::seq<unsigned>(condition.operands.size()),
                               operand);
  };

  switch (condition.kind) {
  case Condition::Existing:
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
  case Condition::Phi:
    return threadPhi(roots, condition, builder.getI1Type());
  case Condition::Fresh:
    return returnFlag(condition.value.getDefiningOp(), &Placement::Exit::owned,
                      cast<OpResult>(condition.value).getResultNumber());
  case Condition::Freed:
    return returnFlag(condition.argument->getOwner(), &Placement::Exit::freed,
                      condition.argument->getOperandNumber());
  case Condition::Constant:
  case Condition::StaticAnd:
  case Condition::StaticOr:
    break;
  }
  llvm_unreachable("solving replaces the other kinds");
}

Value ConditionEmitter::threadPhi(const Roots &roots, Condition &phi,
                                  Type type) {
  ValueThreader::Key key;
  for (Condition *incoming : phi.operands)
    key.push_back(incoming->simplest());
  return threader.addInput(
      *phi.node, type, key,
      [this, &roots, &phi](unsigned edge, OpBuilder &builder) {
        return emit(roots, phi.operands[edge], builder);
      });
}

/// Has the callee of `call` return the entry `index` of its exits' `flags`.
Value ConditionEmitter::returnFlag(Operation *call, ExitFlags flags,
                                   unsigned index) {
  FunctionInfo &callee = *module.calleeOf(call);
  ValueThreader::Key key;
  for (Placement::Exit &exit : callee.placement->exits)
    key.push_back((exit.*flags)[index]->simplest());
  return threader.addCallResult(
      module, call, IntegerType::get(call->getContext(), 1), key,
      [this, &callee, flags, index](unsigned exit, OpBuilder &builder) {
        return emit(callee.analysis->roots,
                    (callee.placement->exits[exit].*flags)[index], builder);
      });
}

/// The aligned pointer of the allocation behind `buffer`, which identifies it.
Value ConditionEmitter::addressOf(const Roots &roots, Value buffer) {
  Root &root = *roots.of(buffer);
  if (Value known = addresses.lookup(&root))
    return known;
  Value address = computeAddress(roots, root);
  return addresses[&root] = address;
}

/// Mostly a memref holds that pointer itself. If a view such as `memref.view`
/// may have shifted it, the address has to travel alongside, by the same way
/// that the buffer came.
Value ConditionEmitter::computeAddress(const Roots &roots, Root &root) {
  OpBuilder builder = root.statement->next.builder();
  Operation *op = root.statement->op;
  Location loc = root.value.getLoc();
  if (!(root.provenance & Shifted))
    return alignedPointer(builder, root.value);

  if (root.input)
    return threader.addInput(
        *root.statement->node, builder.getIndexType(),
        ValueThreader::Key(root.sources.begin(), root.sources.end()),
        [this, &roots, &root](unsigned edge, OpBuilder &) {
          return addressOf(roots, root.sources[edge]->value);
        });
  if (isa<ub::PoisonOp>(op))
    return arith::ConstantIndexOp::create(builder, loc, 0);
  if (auto select = dyn_cast<arith::SelectOp>(op)) {
    Value a = addressOf(roots, select.getTrueValue());
    Value b = addressOf(roots, select.getFalseValue());
    return arith::SelectOp::create(builder, loc, select.getCondition(), a, b);
  }

  // What remains is the result of a call. The callee identifies an argument by
  // the pointer that it was passed, which the caller may have shifted.
  const ResultEffect &effect = *root.effect();
  Value returned = effect.provenance & Shifted
                       ? returnAddress(cast<OpResult>(root.value))
                       : alignedPointer(builder, root.value);
  Value address = returned;
  for (unsigned index : effect.operands) {
    Value argument = op->getOperand(index);
    if (!(roots.provenanceOf(argument) & Shifted))
      continue;
    Value actual = addressOf(roots, argument);
    Value same =
        arith::CmpIOp::create(builder, loc, arith::CmpIPredicate::eq, returned,
                              alignedPointer(builder, argument));
    address = arith::SelectOp::create(builder, loc, same, actual, address);
  }
  return address;
}

/// Has a callee return the address of `result` too.
Value ConditionEmitter::returnAddress(OpResult result) {
  FunctionInfo &callee = *module.calleeOf(result.getOwner());
  unsigned index = result.getResultNumber();
  return threader.addCallResult(
      module, result.getOwner(), IndexType::get(result.getContext()),
      {&callee.summary.results[index]},
      [this, &callee, index](unsigned exit, OpBuilder &) {
        return addressOf(callee.analysis->roots,
                         callee.placement->exits[exit].op->getOperand(index));
      });
}

} // namespace pipeline_run::deallocate
