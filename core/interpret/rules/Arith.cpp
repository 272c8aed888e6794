// Floats are computed as doubles and then rounded. For the basic operations on
// narrower types that is the same as rounding once.

#include "core/interpret/rules/Arithmetic.h"

#include "llvm/ADT/APSInt.h"

using namespace mlir;
using namespace mlir::arith;

namespace pipeline_run::interpret {
namespace {

using Checked = APInt (APInt::*)(const APInt &, bool &) const;

/// Wraps around, but is poison on an overflow that the op's flags rule out.
template <typename Op>
std::optional<APInt> wrap(Op op, const Lane &x, Checked asSigned,
                          Checked asUnsigned) {
  APInt a = x.integer(0), b = x.integer(1);
  bool overflows = false;
  APInt result = (a.*asSigned)(b, overflows);
  IntegerOverflowFlags flags = op.getOverflowFlags();
  if (overflows && bitEnumContainsAny(flags, IntegerOverflowFlags::nsw))
    return std::nullopt;
  if (!bitEnumContainsAny(flags, IntegerOverflowFlags::nuw))
    return result;
  result = (a.*asUnsigned)(b, overflows);
  return overflows ? std::nullopt : std::optional(result);
}

/// An `exact` op is poison if it drops a one bit.
template <typename Op>
std::optional<APInt> shiftRight(Op op, const Lane &x,
                                APInt (APInt::*how)(unsigned) const) {
  if (op.getIsExact() && x.integer(1).ugt(x.integer(0).countr_zero()))
    return std::nullopt;
  return shift(x, how);
}

std::optional<APInt> checkExact(bool isExact, const Lane &x, APInt quotient) {
  if (isExact && quotient * x.integer(1) != x.integer(0))
    return std::nullopt;
  return quotient;
}

template <typename Op, AtomicRMWKind kind>
void addCombining(Rules &rules) {
  rules.addElementwise<Op>(
      [](Lane &x) { return combine(kind, x.getElement(0), x.in[0], x.in[1]); });
}

void addIntegerRules(Rules &rules) {
  using enum APInt::Rounding;
  rules.addElementwise<AddIOp>([](AddIOp op, Lane &x) {
    return wrap(op, x, &APInt::sadd_ov, &APInt::uadd_ov);
  });
  rules.addElementwise<SubIOp>([](SubIOp op, Lane &x) {
    return wrap(op, x, &APInt::ssub_ov, &APInt::usub_ov);
  });
  rules.addElementwise<MulIOp>([](MulIOp op, Lane &x) {
    if (op.getOverflowFlags() == IntegerOverflowFlags::none)
      return std::optional(x.integer(0) * x.integer(1));
    return wrap(op, x, &APInt::smul_ov, &APInt::umul_ov);
  });
  rules.addElementwise<ShLIOp>([](ShLIOp op, Lane &x) {
    return shift(x, &APInt::shl) ? wrap(op, x, &APInt::sshl_ov, &APInt::ushl_ov)
                                 : std::nullopt;
  });
  rules.addElementwise<ShRSIOp>(
      [](ShRSIOp op, Lane &x) { return shiftRight(op, x, &APInt::ashr); });
  rules.addElementwise<ShRUIOp>(
      [](ShRUIOp op, Lane &x) { return shiftRight(op, x, &APInt::lshr); });

  rules.addElementwise<DivSIOp>([](DivSIOp op, Lane &x) {
    return checkExact(op.getIsExact(), x, divideSigned(x, TOWARD_ZERO));
  });
  rules.addElementwise<DivUIOp>([](DivUIOp op, Lane &x) {
    return checkExact(op.getIsExact(), x, divideUnsigned(x, DOWN));
  });
  rules.addElementwise<CeilDivSIOp>(
      [](Lane &x) { return divideSigned(x, UP); });
  rules.addElementwise<FloorDivSIOp>(
      [](Lane &x) { return divideSigned(x, DOWN); });
  rules.addElementwise<CeilDivUIOp>(
      [](Lane &x) { return divideUnsigned(x, UP); });
  rules.addElementwise<RemSIOp>([](Lane &x) {
    return x.integer(0) - divideSigned(x, TOWARD_ZERO) * x.integer(1);
  });
  rules.addElementwise<RemUIOp>(
      [](Lane &x) { return x.integer(0).urem(getDivisor(x)); });

  rules.addElementwise<AddUIExtendedOp>([](Lane &x) {
    APInt sum = x.integer(0) + x.integer(1);
    return std::pair(sum, sum.ult(x.integer(0)));
  });
  rules.addElementwise<MulSIExtendedOp>([](Lane &x) {
    APInt a = x.integer(0), b = x.integer(1);
    return std::pair(a * b, llvm::APIntOps::mulhs(a, b));
  });
  rules.addElementwise<MulUIExtendedOp>([](Lane &x) {
    APInt a = x.integer(0), b = x.integer(1);
    return std::pair(a * b, llvm::APIntOps::mulhu(a, b));
  });

  addCombining<AndIOp, AtomicRMWKind::andi>(rules);
  addCombining<OrIOp, AtomicRMWKind::ori>(rules);
  addCombining<XOrIOp, AtomicRMWKind::xori>(rules);
  addCombining<MaxSIOp, AtomicRMWKind::maxs>(rules);
  addCombining<MaxUIOp, AtomicRMWKind::maxu>(rules);
  addCombining<MinSIOp, AtomicRMWKind::mins>(rules);
  addCombining<MinUIOp, AtomicRMWKind::minu>(rules);
  rules.addElementwise<CmpIOp>([](CmpIOp op, Lane &x) {
    return compare(op.getPredicate(), x.integer(0), x.integer(1));
  });
}

bool compareFloats(CmpFPredicate predicate, double a, double b) {
  using enum CmpFPredicate;
  if (std::isunordered(a, b))
    return llvm::is_contained({UEQ, UGT, UGE, ULT, ULE, UNE, UNO, AlwaysTrue},
                              predicate);
  if (predicate == ORD || predicate == AlwaysTrue)
    return true;
  if (a == b)
    return llvm::is_contained({OEQ, OGE, OLE, UEQ, UGE, ULE}, predicate);
  return a < b ? llvm::is_contained({OLT, OLE, ONE, ULT, ULE, UNE}, predicate)
               : llvm::is_contained({OGT, OGE, ONE, UGT, UGE, UNE}, predicate);
}

void addFloatRules(Rules &rules) {
  rules.addElementwise<AddFOp>([](Lane &x) { return x.real(0) + x.real(1); });
  rules.addElementwise<SubFOp>([](Lane &x) { return x.real(0) - x.real(1); });
  rules.addElementwise<MulFOp>([](Lane &x) { return x.real(0) * x.real(1); });
  rules.addElementwise<DivFOp>([](Lane &x) { return x.real(0) / x.real(1); });
  rules.addElementwise<RemFOp>(
      [](Lane &x) { return std::fmod(x.real(0), x.real(1)); });
  rules.addElementwise<NegFOp>([](Lane &x) { return -x.real(0); });
  addCombining<MaximumFOp, AtomicRMWKind::maximumf>(rules);
  addCombining<MinimumFOp, AtomicRMWKind::minimumf>(rules);
  addCombining<MaxNumFOp, AtomicRMWKind::maxnumf>(rules);
  addCombining<MinNumFOp, AtomicRMWKind::minnumf>(rules);
  rules.addElementwise<CmpFOp>([](CmpFOp op, Lane &x) {
    return compareFloats(op.getPredicate(), x.real(0), x.real(1));
  });
}

Scalar roundAs(std::optional<RoundingMode> mode, const Lane &x, double value) {
  using enum llvm::RoundingMode;
  // In the order of the dialect's own.
  constexpr llvm::RoundingMode modes[] = {NearestTiesToEven, TowardNegative,
                                          TowardPositive, TowardZero,
                                          NearestTiesToAway};
  return x.e.getResultElement().from(APFloat(value),
                                     modes[mode ? static_cast<int>(*mode) : 0]);
}

/// Only the exponent of a scale counts.
double getScale(const Lane &x) {
  double scale = x.real(1);
  return std::isfinite(scale) ? std::exp2(std::logb(scale)) : std::nan("");
}

APFloat toFloat(const Lane &x, bool isSigned) {
  APFloat result(*x.e.getResultElement().semantics);
  result.convertFromAPInt(x.integer(0), isSigned, APFloat::rmNearestTiesToEven);
  return result;
}

/// Poison if the value does not fit.
std::optional<APInt> toInteger(const Lane &x, bool isSigned) {
  llvm::APSInt result(x.getResultWidth(), !isSigned);
  bool isExact = false;
  if (x.exact(0).convertToInteger(result, APFloat::rmTowardZero, &isExact) ==
      APFloat::opInvalidOp)
    return std::nullopt;
  return result;
}

void addCastRules(Rules &rules) {
  rules.addElementwise<BitcastOp>([](Lane &x) { return x.in[0]; });
  rules.addElementwise<ExtSIOp, IndexCastOp>(
      [](Lane &x) { return x.integer(0).sextOrTrunc(x.getResultWidth()); });
  rules.addElementwise<ExtUIOp, IndexCastUIOp>(
      [](Lane &x) { return x.integer(0).zextOrTrunc(x.getResultWidth()); });
  rules.addElementwise<TruncIOp>([](TruncIOp op, Lane &x) {
    APInt value = x.integer(0);
    unsigned width = x.getResultWidth();
    bool isPoison = (op.hasNoSignedWrap() && !value.isSignedIntN(width)) ||
                    (op.hasNoUnsignedWrap() && !value.isIntN(width));
    return isPoison ? std::nullopt : std::optional(value.trunc(width));
  });
  rules.addElementwise<ExtFOp>([](Lane &x) { return x.real(0); });
  rules.addElementwise<TruncFOp>([](TruncFOp op, Lane &x) {
    return roundAs(op.getRoundingmode(), x, x.real(0));
  });
  rules.addElementwise<ScalingExtFOp>(
      [](Lane &x) { return x.real(0) * getScale(x); });
  rules.addElementwise<ScalingTruncFOp>([](ScalingTruncFOp op, Lane &x) {
    return roundAs(op.getRoundingmode(), x, x.real(0) / getScale(x));
  });
  rules.addElementwise<SIToFPOp>([](Lane &x) { return toFloat(x, true); });
  rules.addElementwise<UIToFPOp>([](Lane &x) { return toFloat(x, false); });
  rules.addElementwise<FPToSIOp>([](Lane &x) { return toInteger(x, true); });
  rules.addElementwise<FPToUIOp>([](Lane &x) { return toInteger(x, false); });
}

/// The operand that is not chosen may be poison.
void select(SelectOp op, const Evaluation &e) {
  const Datum &condition = e.operand(0);
  auto choose = [](Scalar bit) { return bit.low & 1 ? 1U : 2U; };
  if (condition.view)
    return e.generate(condition.view->sizes, [&](ArrayRef<int64_t> at) {
      Datum bit = e.load(*condition.view, at);
      return bit.scalar.taint ? bit
                              : e.load(*e.operand(choose(bit.scalar)).view, at);
    });
  if (!condition.scalar.taint)
    return e.set(e.take(choose(condition.scalar)));
  e.set(isa<TensorType, VectorType>(op.getType())
            ? e.splat(condition, e.getResultElement(), e.operand(1).view->sizes)
            : condition);
}

} // namespace

void addArithRules(Rules &rules) {
  addIntegerRules(rules);
  addFloatRules(rules);
  addCastRules(rules);
  rules.add<SelectOp>([](SelectOp op, Evaluation e) { select(op, e); });
  rules.add<ConstantOp>([](ConstantOp op, Evaluation e) {
    Attribute value = op.getProperties().value;
    if (isa<IntegerAttr, FloatAttr>(value))
      return e.set(readAttribute(e, value, e.getResultElement()));
    auto [known, isNew] = e.machine.constants.try_emplace(op);
    if (isNew)
      known->second = readAttribute(e, value, e.getResultElement());
    e.set(known->second);
  });
}

} // namespace pipeline_run::interpret
