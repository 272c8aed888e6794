// The circular functions and their inverses. Each folds its argument into a
// short interval by the function's symmetries, and fits a polynomial there.

#include "passes/cpu/math/Functions.h"
#include "passes/support/Builders.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include <cmath>
#include <numbers>

using namespace mlir;

namespace pipeline_run::cpu {

constexpr long double halfPi = std::numbers::pi_v<long double> / 2;

namespace {
/// `x = quadrant * pi / 2 + r`, with the sine and cosine of `r`.
struct Angle {
  Bits quadrant;
  Real sine, cosine;
};
} // namespace

/// `reduceAngle` holds while the number of quadrants has at most this many
/// bits.
static int getQuadrantBits(const RealBuilder &b) {
  if (b.isDouble)
    return 20;
  return b.hasFma ? 17 : 12;
}

/// `x + x P(x^2)`, fitted to an odd `function` whose slope at zero is 1.
static Real approximateOdd(Real x, long double (*function)(long double),
                           double bound) {
  Real square = x * x;
  Real excess = approximate(
      square,
      [&](long double z) { return function(std::sqrt(z)) / std::sqrt(z) - 1; },
      0, bound * bound, 0.1);
  return multiplyAdd(x, excess, x);
}

/// Near a multiple of pi / 2 most bits of `x` cancel, so this subtracts three
/// words of that constant, in parts whose products with `n` are not rounded.
static Angle reduceAngle(Real x, int firstQuadrant = 0) {
  RealBuilder &b = *x.builder;
  constexpr int digitsBits = 193;
  APInt digits(digitsBits, "1921FB54442D18469898CC51701B839A252049C1114CF98E8",
               /*radix=*/16);
  auto [n, quadrant] = roundProduct(x, 1 / halfPi, firstQuadrant);
  int precision = b.fractionBits + 1;
  int width = b.hasFma ? precision : precision - getQuadrantBits(b);
  Real r = x;
  for (int end = width; end - width < 3 * precision; end += width) {
    uint64_t part = digits.extractBitsAsZExtValue(width, digitsBits - end);
    r = multiplyAdd(n, -std::ldexp(double(part), 1 - end), r);
  }

  // A little over pi / 4, as `n` may be rounded the wrong way.
  constexpr double bound = 0.8;
  Real fall = approximate(
      r * r, [](long double z) { return (std::cos(std::sqrt(z)) - 1) / z; }, 0,
      bound * bound, 0.2);
  return {quadrant, approximateOdd(r, sinl, bound),
          multiplyAdd(r * r, fall, 1)};
}

/// `result`, but with libm's answer in the lanes whose angle is too large to
/// reduce. Those are rare, so a branch keeps the calls out of the way.
template <typename Op>
static Real withLargeAngles(Real x, Real result) {
  RealBuilder &b = *x.builder;
  Condition isLarge = abs(x) > std::ldexp(1, getQuadrantBits(b));
  auto type = dyn_cast<VectorType>(b.type);
  Value isAnyLarge = isLarge.value;
  if (type)
    isAnyLarge =
        vector::ReductionOp::create(b, vector::CombiningKind::OR, isAnyLarge);
  auto callLibrary = [&]() -> Values {
    if (!type)
      return {Op::create(b, x.value)};
    Values exact = createFor(
        b, b.getIndexAttr(type.getNumElements()), x.value,
        [&](Value lane, ValueRange partial) -> Values {
          OpFoldResult at = lane;
          Value one = Op::create(b, vector::ExtractOp::create(b, x.value, at));
          return {vector::InsertOp::create(b, one, partial[0], at)};
        });
    return {select(isLarge, {b, exact[0]}, result).value};
  };
  return {b, createIf(b, isAnyLarge, result.value, callLibrary)[0]};
}

static Real getSine(const Angle &angle) {
  Real size = select(isSet(angle.quadrant, 0), angle.cosine, angle.sine);
  Condition isNegative = isSet(angle.quadrant, 1);
  return select(isNegative, -size, size);
}

/// `result`, except that a zero `x` keeps its sign.
static Real keepingZero(Real x, Real result) {
  return select(x == 0, x, result);
}

Real sin(Real x) {
  return withLargeAngles<math::SinOp>(x,
                                      keepingZero(x, getSine(reduceAngle(x))));
}

Real cos(Real x) {
  return withLargeAngles<math::CosOp>(x, getSine(reduceAngle(x, 1)));
}

Real tan(Real x) {
  Angle angle = reduceAngle(x);
  Condition isOdd = isSet(angle.quadrant, 0);
  Real numerator = select(isOdd, -angle.cosine, angle.sine);
  Real ratio = numerator / select(isOdd, angle.sine, angle.cosine);
  return withLargeAngles<math::TanOp>(x, keepingZero(x, ratio));
}

/// `quadrants * pi / 2 - angle`, with the bits of pi that one float drops.
static Real subtractFromQuadrants(int quadrants, Real angle) {
  DoubleWord whole = splitConstant(*angle.builder, quadrants * halfPi);
  return whole.high - (angle - whole.low);
}

/// Where `|x|` is at most 1/2, `asin x`. Beyond, `acos |x|`, which is
/// `2 asin sqrt((1 - |x|) / 2)`.
static std::pair<Condition, Real> foldArcSine(Real x) {
  Condition isSteep = abs(x) > 0.5;
  Real folded = select(isSteep, sqrt(multiplyAdd(abs(x), -0.5, 0.5)), x);
  Real angle = approximateOdd(folded, asinl, 0.5);
  return {isSteep, select(isSteep, angle + angle, angle)};
}

Real asin(Real x) {
  auto [isSteep, angle] = foldArcSine(x);
  return copySign(select(isSteep, subtractFromQuadrants(1, angle), angle), x);
}

Real acos(Real x) {
  auto [isSteep, angle] = foldArcSine(x);
  Real opposite = subtractFromQuadrants(2, angle);
  Real steep = select(x < 0, opposite, angle);
  return select(isSteep, steep, subtractFromQuadrants(1, angle));
}

/// The angle of a point whose coordinates are not negative.
static Real getFirstQuadrantAngle(Real y, Real x) {
  Condition isSteep = y > x;
  Real smaller = select(isSteep, x, y);
  Real ratio = smaller / select(isSteep, y, x);
  // These would be 0 / 0 and infinity / infinity.
  Real diagonal = select(y == 0, 0, 1);
  Real angle = approximateOdd(select(y == x, diagonal, ratio), atanl, 1);
  return select(isSteep, subtractFromQuadrants(1, angle), angle);
}

Real atan(Real x) { return copySign(getFirstQuadrantAngle(abs(x), 1), x); }

Real atan2(Real y, Real x) {
  Real height = abs(y), angle = getFirstQuadrantAngle(height, abs(x));
  Condition isLeft = copySign(1, x) < 0;
  return copySign(select(isLeft, subtractFromQuadrants(2, angle), angle), y);
}

} // namespace pipeline_run::cpu
