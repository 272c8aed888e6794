// An index is 64 bits wide.

#include "core/interpret/rules/Arithmetic.h"

#include "mlir/Dialect/Index/IR/IndexOps.h"

using namespace mlir;
using namespace mlir::index;

namespace pipeline_run::interpret {

void addIndexRules(Rules &rules) {
  using enum APInt::Rounding;
  using namespace llvm::APIntOps;
  rules.add<ConstantOp, BoolConstantOp>([](auto op, Evaluation e) {
    e.set(readAttribute(e, op.getValueAttr(), e.getResultElement()));
  });
  rules.addElementwise<SizeOfOp>([](Lane &) { return Scalar{64}; });
  rules.addElementwise<CastSOp>(
      [](Lane &x) { return x.integer(0).sextOrTrunc(x.getResultWidth()); });
  rules.addElementwise<CastUOp>(
      [](Lane &x) { return x.integer(0).zextOrTrunc(x.getResultWidth()); });
  rules.addElementwise<CmpOp>([](CmpOp op, Lane &x) {
    // The two dialects number their predicates alike.
    return compare(static_cast<arith::CmpIPredicate>(op.getPred()),
                   x.integer(0), x.integer(1));
  });

  rules.addElementwise<AddOp>(
      [](Lane &x) { return x.integer(0) + x.integer(1); });
  rules.addElementwise<SubOp>(
      [](Lane &x) { return x.integer(0) - x.integer(1); });
  rules.addElementwise<MulOp>(
      [](Lane &x) { return x.integer(0) * x.integer(1); });
  rules.addElementwise<AndOp>(
      [](Lane &x) { return x.integer(0) & x.integer(1); });
  rules.addElementwise<OrOp>(
      [](Lane &x) { return x.integer(0) | x.integer(1); });
  rules.addElementwise<XOrOp>(
      [](Lane &x) { return x.integer(0) ^ x.integer(1); });
  rules.addElementwise<MaxSOp>(
      [](Lane &x) { return smax(x.integer(0), x.integer(1)); });
  rules.addElementwise<MaxUOp>(
      [](Lane &x) { return umax(x.integer(0), x.integer(1)); });
  rules.addElementwise<MinSOp>(
      [](Lane &x) { return smin(x.integer(0), x.integer(1)); });
  rules.addElementwise<MinUOp>(
      [](Lane &x) { return umin(x.integer(0), x.integer(1)); });
  rules.addElementwise<ShlOp>([](Lane &x) { return shift(x, &APInt::shl); });
  rules.addElementwise<ShrSOp>([](Lane &x) { return shift(x, &APInt::ashr); });
  rules.addElementwise<ShrUOp>([](Lane &x) { return shift(x, &APInt::lshr); });

  rules.addElementwise<DivSOp>(
      [](Lane &x) { return divideSigned(x, TOWARD_ZERO); });
  rules.addElementwise<CeilDivSOp>([](Lane &x) { return divideSigned(x, UP); });
  rules.addElementwise<FloorDivSOp>(
      [](Lane &x) { return divideSigned(x, DOWN); });
  rules.addElementwise<DivUOp>([](Lane &x) { return divideUnsigned(x, DOWN); });
  rules.addElementwise<CeilDivUOp>(
      [](Lane &x) { return divideUnsigned(x, UP); });
  rules.addElementwise<RemSOp>([](Lane &x) {
    return x.integer(0) - divideSigned(x, TOWARD_ZERO) * x.integer(1);
  });
  rules.addElementwise<RemUOp>(
      [](Lane &x) { return x.integer(0).urem(getDivisor(x)); });
}

} // namespace pipeline_run::interpret
