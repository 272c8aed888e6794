// The shadows of the reverse sweep.

#include "passes/differentiate/sweeps/ReverseSweep.h"
#include "passes/support/Buffers.h"
#include "passes/support/GenericBuilder.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;

namespace pipeline_run::differentiate {

Value allocateShadow(ImplicitLocOpBuilder &b, Operation *op) {
  auto like = [&](auto allocation) {
    return memref::AllocOp::create(
        b, allocation.getType(), allocation.getDynamicSizes(),
        allocation.getSymbolOperands(), allocation.getAlignmentAttr());
  };
  memref::AllocOp shadow;
  if (auto heap = dyn_cast<memref::AllocOp>(op))
    shadow = like(heap);
  else if (auto stack = dyn_cast<memref::AllocaOp>(op))
    shadow = like(stack);
  else
    shadow =
        memref::AllocOp::create(b, cast<memref::GetGlobalOp>(op).getType());
  markManual(shadow);
  return clear(b, shadow);
}

Value ReverseSweep::getShadow(Value reference) {
  if (Value known = shadows.lookup(reference))
    return known;

  Operation *origin = reference.getDefiningOp();
  if (isRepeatableView(origin)) {
    IRMapping sources;
    for (Value source : origin->getOperands())
      if (isReference(source) && activity.isActive(source))
        sources.map(source, getShadow(source));
    builder.clone(*origin, sources);
    return sources.lookup(reference);
  }

  // A local buffer's shadow lives from the adjoint of its last use to that of
  // its allocation.
  OpBuilder::InsertionGuard guard(builder);
  Block *adjoint = adjointBlocks.lookup(origin->getBlock());
  if (builder.getBlock() != adjoint)
    builder.setInsertionPoint(
        adjoint->findAncestorOpInBlock(*builder.getBlock()->getParentOp()));
  return shadows[reference] = allocateShadow(builder, origin);
}

void ReverseSweep::releaseShadow(Value allocation) {
  if (Value shadow = shadows.lookup(allocation))
    release(builder, shadow);
  shadows.erase(allocation);
}

/// A shadow has the type of its buffer, however narrow, and may overlap
/// another. So it can't be widened as cotangents are. While a loop adds to a
/// narrow shadow, a second buffer keeps what rounding has lost of each element,
/// as in Kahan's summation. This returns that buffer, or null if there is no
/// need.
Value ReverseSweep::getCompensation(Value buffer) {
  Type element = getElementTypeOrSelf(buffer), wide = getCotangentType(element);
  if (!isa<FloatType>(element) || element == wide)
    return {};
  Operation *view = buffer.getDefiningOp();
  if (isa_and_present<memref::CastOp, memref::CollapseShapeOp,
                      memref::ExpandShapeOp, memref::SubViewOp,
                      memref::TransposeOp>(view) &&
      canAllocateLike(view->getOperand(0).getType())) {
    Values operands(view->getOperands());
    operands.front() = getCompensation(operands.front());
    if (!operands.front())
      return {};
    return clone(builder, view, getCotangentType(buffer.getType()), operands)
        ->getResult(0);
  }

  Operation *outermost = nullptr;
  Block *scope = adjointBlocks.lookup(buffer.getParentBlock());
  for (Block *at = builder.getBlock(); at != scope;
       at = at->getParentOp()->getBlock())
    if (isSequentialLoop(at->getParentOp()))
      outermost = at->getParentOp();
  if (!outermost || !canAllocateLike(buffer.getType()))
    return {};
  Value &compensation = compensations[{buffer, outermost}];
  if (!compensation) {
    OpBuilder::InsertionGuard guard(builder);
    builder.setInsertionPoint(outermost);
    ZeroBuffer zeros = createZeroBufferLike(builder, getShadow(buffer), wide);
    builder.setInsertionPointAfter(outermost);
    release(builder, zeros.allocation);
    compensation = zeros.view;
  }
  return compensation;
}

/// `sum + term`, rounded to the type of `sum`. Unless `lost` is null, it is
/// what rounding has lost of `sum`, and becomes what it loses of the result.
static Value addRounded(ImplicitLocOpBuilder &b, Value sum, Value term,
                        Value &lost) {
  Type type = term.getType();
  Value zero = createConstant(b, type, 0), old = createFloatCast(b, sum, type);
  auto keepIf = [&](arith::CmpFPredicate predicate, Value lhs, Value rhs) {
    return arith::SelectOp::create(
        b, arith::CmpFOp::create(b, predicate, lhs, rhs), lost, zero);
  };
  // The adjoint of a write zeroes the shadow alone, and starts a new sum.
  if (lost)
    term = createAdd(b, term, keepIf(arith::CmpFPredicate::ONE, old, zero));
  Value exact = createAdd(b, old, term);
  Value rounded = createFloatCast(b, exact, sum.getType());
  if (lost) {
    lost = arith::SubFOp::create(b, exact, createFloatCast(b, rounded, type));
    // An infinite sum must not turn into NaN.
    lost = keepIf(arith::CmpFPredicate::OLT, math::AbsFOp::create(b, lost),
                  createConstant(b, type, HUGE_VAL));
  }
  return rounded;
}

void ReverseSweep::addToShadow(Value buffer, ValueRange at, Value term) {
  Value shadow = getShadow(buffer), compensation = getCompensation(buffer);
  Value lost = compensation ? readElement(builder, compensation, at) : Value();
  Value sum = addRounded(builder, readElement(builder, shadow, at), term, lost);
  writeElement(builder, sum, shadow, at);
  if (compensation)
    writeElement(builder, lost, compensation, at);
}

void ReverseSweep::addToShadow(Value buffer, Value terms) {
  Value shadow = getShadow(buffer), compensation = getCompensation(buffer);
  AffineMap all = getIdentityMap(shadow);
  GenericBuilder generic(builder);
  Value lost = compensation ? generic.read(compensation, all) : Value();
  Value term = createFloatCast(generic.body, generic.read(terms, all),
                               getCotangentType(getElementTypeOrSelf(shadow)));
  generic.update(shadow, all, [&](Value sum) {
    return addRounded(generic.body, sum, term, lost);
  });
  if (compensation)
    generic.assign(compensation, all, lost);
  generic.finish();
}

} // namespace pipeline_run::differentiate
