#include "core/interpret/rules/Arithmetic.h"

#include "mlir/Dialect/Math/IR/Math.h"

#include <cmath>

using namespace mlir;
using namespace mlir::math;

namespace pipeline_run::interpret {
namespace {

template <typename Op, double (*function)(double)>
void addUnary(Rules &rules) {
  rules.addElementwise<Op>([](Lane &x) { return function(x.real(0)); });
}

/// A negative power is the quotient of 1, rounded toward zero.
APInt raise(const Lane &x) {
  APInt base = x.integer(0), exponent = x.integer(1);
  if (exponent.isNegative() && base.isZero())
    x.e.undefined("division by zero: a negative power of 0");
  if (exponent.isNegative() && !base.isOne() && !base.isAllOnes())
    return APInt::getZero(base.getBitWidth());
  APInt power(base.getBitWidth(), 1);
  for (; !exponent.isZero(); exponent.lshrInPlace(1), base *= base)
    if (exponent[0])
      power *= base;
  return power;
}

} // namespace

void addMathRules(Rules &rules) {
  addUnary<AbsFOp, ::fabs>(rules);
  addUnary<AcosOp, ::acos>(rules);
  addUnary<AcoshOp, ::acosh>(rules);
  addUnary<AsinOp, ::asin>(rules);
  addUnary<AsinhOp, ::asinh>(rules);
  addUnary<AtanOp, ::atan>(rules);
  addUnary<AtanhOp, ::atanh>(rules);
  addUnary<CbrtOp, ::cbrt>(rules);
  addUnary<CeilOp, ::ceil>(rules);
  addUnary<CosOp, ::cos>(rules);
  addUnary<CoshOp, ::cosh>(rules);
  addUnary<ErfOp, ::erf>(rules);
  addUnary<ErfcOp, ::erfc>(rules);
  addUnary<ExpOp, ::exp>(rules);
  addUnary<Exp2Op, ::exp2>(rules);
  addUnary<ExpM1Op, ::expm1>(rules);
  addUnary<FloorOp, ::floor>(rules);
  addUnary<LogOp, ::log>(rules);
  addUnary<Log10Op, ::log10>(rules);
  addUnary<Log1pOp, ::log1p>(rules);
  addUnary<Log2Op, ::log2>(rules);
  addUnary<RoundOp, ::round>(rules);
  addUnary<RoundEvenOp, ::nearbyint>(rules);
  addUnary<SinOp, ::sin>(rules);
  addUnary<SinhOp, ::sinh>(rules);
  addUnary<SqrtOp, ::sqrt>(rules);
  addUnary<TanOp, ::tan>(rules);
  addUnary<TanhOp, ::tanh>(rules);
  addUnary<TruncOp, ::trunc>(rules);

  rules.addElementwise<RsqrtOp>(
      [](Lane &x) { return 1 / std::sqrt(x.real(0)); });
  rules.addElementwise<SincosOp>([](Lane &x) {
    return std::pair(std::sin(x.real(0)), std::cos(x.real(0)));
  });
  rules.addElementwise<Atan2Op>(
      [](Lane &x) { return std::atan2(x.real(0), x.real(1)); });
  rules.addElementwise<CopySignOp>(
      [](Lane &x) { return std::copysign(x.real(0), x.real(1)); });
  rules.addElementwise<PowFOp>(
      [](Lane &x) { return std::pow(x.real(0), x.real(1)); });
  rules.addElementwise<FPowIOp>([](Lane &x) {
    // A large exponent would lose its parity as a double.
    APInt exponent = x.integer(1);
    double size = std::pow(std::abs(x.real(0)), exponent.signedRoundToDouble());
    return exponent[0] ? std::copysign(size, x.real(0)) : size;
  });
  rules.addElementwise<FmaOp>([](Lane &x) { return multiplyAndAdd(x); });
  rules.addElementwise<ClampFOp>([](Lane &x) {
    return llvm::maximum(llvm::minimum(x.exact(0), x.exact(2)), x.exact(1));
  });

  rules.addElementwise<IsFiniteOp>(
      [](Lane &x) { return x.exact(0).isFinite(); });
  rules.addElementwise<IsInfOp>(
      [](Lane &x) { return x.exact(0).isInfinity(); });
  rules.addElementwise<IsNaNOp>([](Lane &x) { return x.exact(0).isNaN(); });
  rules.addElementwise<IsNormalOp>(
      [](Lane &x) { return x.exact(0).isNormal(); });

  rules.addElementwise<AbsIOp>([](Lane &x) { return x.integer(0).abs(); });
  rules.addElementwise<IPowIOp>([](Lane &x) { return raise(x); });
  rules.addElementwise<CountLeadingZerosOp>(
      [](Lane &x) { return Scalar{x.integer(0).countl_zero()}; });
  rules.addElementwise<CountTrailingZerosOp>(
      [](Lane &x) { return Scalar{x.integer(0).countr_zero()}; });
  rules.addElementwise<CtPopOp>(
      [](Lane &x) { return Scalar{x.integer(0).popcount()}; });
}

} // namespace pipeline_run::interpret
