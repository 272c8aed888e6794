// The exponential, the logarithm, and the functions that are built from them.
// Both move a power of two into or out of the exponent field, and sum a series
// for the rest:
//
//   exp x = 2^n (1 + r + r^2/2 + ...)       where x = n ln 2 + r
//   log x = n ln 2 + 2 (s + s^3/3 + ...)    where x = 2^n (1 + s) / (1 - s)

#include "passes/cpu/math/Functions.h"

#include <cmath>
#include <numbers>

using std::numbers::ln2;
using std::numbers::log2e;

namespace pipeline_run::cpu {

namespace {
/// A power of two in two factors, so that each is a normal number even where
/// the product is not.
struct PowerOfTwo {
  /// `exponent` holds the sum of the two biased exponents.
  static PowerOfTwo get(Bits exponent) {
    int shift = exponent.builder->fractionBits;
    Bits half = exponent >> 1;
    return {fromBits(half << shift), fromBits((exponent - half) << shift)};
  }
  Real times(Real x) const { return x * first * second; }

  Real first, second;
};

/// `e^x = (1 + r * series) * scale`
struct Exponential {
  Real evaluate() const { return scale.times(multiplyAdd(r, series, 1)); }

  Real r, series;
  PowerOfTwo scale;
};

/// `x = 2^n (1 + f)`, with `1 + f` between the roots of 1/2 and of 2.
struct Binade {
  Real n, f;
};
} // namespace

/// ln 2 in two parts. The first is short, so that its product with any exponent
/// is exact.
static std::pair<double, double> splitLn2(const RealBuilder &b) {
  constexpr double beyondDouble = 0x1.abc9e3b39803fp-56;
  int bits = b.isDouble ? 42 : 16;
  double high = std::ldexp(std::round(std::ldexp(ln2, bits)), -bits);
  return {high, ln2 - high + beyondDouble};
}

/// Beyond this, `e^x` overflows and `e^-x` rounds to zero.
static double getExpLimit(Real x) {
  return (x.builder->exponentBias + x.builder->fractionBits + 2) * ln2;
}

/// Beyond this, `e^x` is too large for a 1 to count.
static double getAbsorptionLimit(Real x) {
  return (x.builder->fractionBits + 3) * ln2;
}

static double factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }

/// `(e^r - 1 - r) / r^2`, for `r` within `ln 2 / 2`.
static Real sumExpTail(Real r) {
  int terms = r.builder->isDouble ? 6 : 3;
  // Two short chains of dependent ops run faster than a long one.
  Real square = r * r;
  Real even =
      polynomial(square, terms, [](int k) { return 1 / factorial(2 * k + 2); });
  Real odd =
      polynomial(square, terms, [](int k) { return 1 / factorial(2 * k + 3); });
  return multiplyAdd(odd, r, even);
}

/// `e^x * 2^shift`. `x` must be within `getExpLimit`.
static Exponential expandExp(Real x, int shift = 0) {
  auto [n, exponent] =
      roundProduct(x, log2e, 2 * x.builder->exponentBias + shift);
  auto [high, low] = splitLn2(*x.builder);
  Real r = multiplyAdd(n, -low, multiplyAdd(n, -high, x));
  return {r, multiplyAdd(sumExpTail(r), r, 1), PowerOfTwo::get(exponent)};
}

/// `e^x`, as a factor near 1 and a scale. Before its last rounding the factor
/// is within half a unit, so a result that the type can hold comes out exactly.
static std::pair<Real, PowerOfTwo> expandPreciseExp(DoubleWord x) {
  double limit = getExpLimit(x.high);
  Real head = clampMagnitude(x.high, limit);
  Real tail = select(head == x.high, x.low, 0);
  auto [n, exponent] =
      roundProduct(head, log2e, 2 * head.builder->exponentBias);
  auto [high, low] = splitLn2(*head.builder);
  Real coarse = multiplyAdd(n, -high, head);
  auto [r, lost] = addExactly(coarse, multiplyAdd(n, -low, tail));
  Real rest = multiplyAdd(r, multiplyAdd(r, sumExpTail(r), lost), lost);
  DoubleWord sum = addExactly(1, r);
  return {sum.high + (sum.low + rest), PowerOfTwo::get(exponent)};
}

Real exp(Real x) {
  return expandExp(clampMagnitude(x, getExpLimit(x))).evaluate();
}

Real exp2(Real x) {
  x = clampMagnitude(x, getExpLimit(x) / ln2);
  auto [n, exponent] = roundProduct(x, 1, 2 * x.builder->exponentBias);
  Real r = (x - n) * ln2;
  return Exponential{r, multiplyAdd(sumExpTail(r), r, 1),
                     PowerOfTwo::get(exponent)}
      .evaluate();
}

/// `e^x - 1`, for `x` within `getAbsorptionLimit`.
static Real expm1OfModerate(Real x) {
  Exponential parts = expandExp(x);
  Real scale = parts.scale.first * parts.scale.second;
  Real fraction = parts.r * parts.series;
  return multiplyAdd(scale, fraction, scale - 1);
}

Real expm1(Real x) {
  double limit = getAbsorptionLimit(x);
  Real moderate = expm1OfModerate(clampMagnitude(x, limit));
  Real large = exp(x);
  return copySign(select(x > limit, large, moderate), x);
}

/// `e^|x| / 2`, which overflows later than `e^|x|` does.
static Real getHalfExp(Real x) {
  return expandExp(atMost(abs(x), getExpLimit(x)), -1).evaluate();
}

Real sinh(Real x) {
  double limit = getAbsorptionLimit(x);
  Real e = expm1OfModerate(atMost(abs(x), limit));
  Real moderate = (e + e / (e + 1)) * 0.5;
  Real large = getHalfExp(x);
  return copySign(select(abs(x) > limit, large, moderate), x);
}

Real cosh(Real x) {
  Real half = getHalfExp(x);
  return half + 0.25 / half;
}

/// Splits `x` into `a + r`, where `a = n ln 2 / 2`, and uses
///
///   tanh(a + r) = (tanh a + tanh r) / (1 + tanh a tanh r).
///
/// `tanh a` is `below / above`, which is `(2^n - 1) / (2^n + 1)`. `tanh r` is
/// the Pade approximant `odd / even`. Negating `x` scales the final numerator
/// and denominator by the same power of two, so `tanh(-x)` is exactly
/// `-tanh(x)`.
Real tanh(Real x) {
  RealBuilder &b = *x.builder;
  x = clampMagnitude(x, getAbsorptionLimit(x) / 2);
  auto [n, exponent] = roundProduct(x, 2 * log2e, b.exponentBias);
  // One part of ln 2 will do, as tanh flattens faster than the error grows.
  Real r = multiplyAdd(n, -ln2 / 2, x);
  int order = b.isDouble ? 6 : 3;
  auto coefficient = [&](int power) {
    return std::ldexp(factorial(2 * order - power) * factorial(order), power) /
           (factorial(2 * order) * factorial(power) * factorial(order - power));
  };
  Real square = r * r;
  Real even = polynomial(square, order / 2 + 1,
                         [&](int k) { return coefficient(2 * k); });
  Real odd = r * polynomial(square, (order + 1) / 2,
                            [&](int k) { return coefficient(2 * k + 1); });
  Real scale = fromBits(exponent << b.fractionBits);
  // A zero must be negative here, to keep the sign of a zero in `odd`.
  Real below = -(1 - scale), above = scale + 1;
  Real numerator = multiplyAdd(below, even, above * odd);
  return numerator / multiplyAdd(above, even, below * odd);
}

/// Near zero, `erf x / x` is smooth in `x^2`. Further out, `1 - erf x` falls
/// too fast for a polynomial, but its fourth root does not.
Real erf(Real x) {
  RealBuilder &b = *x.builder;
  Real excess = approximate(
      x * x,
      [](long double z) { return std::erf(std::sqrt(z)) / std::sqrt(z) - 1; },
      0, 1, 0.2);
  Real near = multiplyAdd(x, excess, x);
  double roundsToOne = b.isDouble ? 6 : 4;
  Real size = atMost(abs(x), roundsToOne);
  Real root = approximate(
      size, [](long double a) { return std::pow(std::erfc(a), 0.25L); }, 1,
      roundsToOne, 0.25);
  Real square = root * root;
  Real far = multiplyAdd(square, -square, 1);
  return copySign(select(size > 1, far, near), x);
}

/// `erfc a = e^(-a^2) g / (1 + 2 a)`, where `g` stays near 1 and is smooth in
/// `t = a / (a + 3)`.
Real erfc(Real x) {
  double limit = std::sqrt(getExpLimit(x));
  Real a = atMost(abs(x), limit);
  Real t = a / (a + 3);
  Real g = approximate(
      t,
      [](long double t) {
        long double a = 3 * t / (1 - t), square = a * a;
        return std::erfc(a) * std::exp(square) * (1 + std::fma(a, a, -square)) *
               (1 + 2 * a);
      },
      0, limit / (limit + 3), 0.2);
  auto [factor, scale] = expandPreciseExp(multiplyExactly(a, -a));
  Real tail = scale.times(factor * g / multiplyAdd(a, 2, 1));
  return select(x < 0, 2 - tail, tail);
}

/// `x` must be positive and finite.
static Binade findBinade(Real x) {
  RealBuilder &b = *x.builder;
  Condition isSubnormal = x < std::ldexp(1, 1 - b.exponentBias);
  Bits bits = toBits(select(isSubnormal, x * std::ldexp(1, b.fractionBits), x));
  Real least(b, Real(std::numbers::sqrt2 / 2).materialize(b));
  Bits exponent = (bits - toBits(least)) >> b.fractionBits;
  Real n = toReal(exponent);
  return {select(isSubnormal, n - b.fractionBits, n),
          fromBits(bits - (exponent << b.fractionBits)) - 1};
}

/// `logarithm` where `x` is positive and finite, and the limits elsewhere.
static Real withLogLimits(Real x, Real logarithm) {
  Real result = select(x < infinity, logarithm, x);
  result = select(x == 0, -infinity, result);
  return select(x < 0, notANumber, result);
}

Real log(Real x) {
  auto [n, f] = findBinade(x);
  Real s = f / (f + 2), square = s * s;
  Real series = polynomial(square, x.builder->isDouble ? 10 : 4,
                           [](int power) { return 2.0 / (2 * power + 3); });
  // 2 s = f - s f, which keeps the leading term free of rounding.
  Real correction = s * (square * series - f);
  auto [high, low] = splitLn2(*x.builder);
  return withLogLimits(
      x, multiplyAdd(n, high, multiplyAdd(n, low, correction) + f));
}

/// The same series with its first two terms in double words, which gives about
/// ten more bits. `x` must be positive and finite.
static DoubleWord getPreciseLog(Real x) {
  RealBuilder &b = *x.builder;
  auto [n, f] = findBinade(x);
  DoubleWord divisor = addExactly(2, f);
  Real quotient = f / divisor.high;
  DoubleWord back = multiplyExactly(quotient, divisor.high);
  Real remainder =
      multiplyAdd(-quotient, divisor.low, f - back.high - back.low);
  DoubleWord s = {quotient, remainder / divisor.high}, square = s * s;

  Real rest = square.high * polynomial(square.high, b.isDouble ? 11 : 5,
                                       [](int k) { return 2.0 / (2 * k + 5); });
  DoubleWord twoThirds = splitConstant(b, 2.0L / 3);
  DoubleWord series = addExactly(twoThirds.high, rest);
  series.low = series.low + twoThirds.low;
  DoubleWord tail = square * s * series;

  auto [high, low] = splitLn2(b);
  DoubleWord fraction = addExactly(s.high * 2, tail.high);
  DoubleWord whole = addExactly(n * high, fraction.high);
  Real lost = multiplyAdd(s.low, 2, tail.low) + fraction.low + whole.low;
  return addExactly(whole.high, multiplyAdd(n, low, lost));
}

/// The extra bits make the logarithm of a power of the base a whole number.
static Real scaleLog(Real x, long double factor) {
  DoubleWord scaled = getPreciseLog(x) * splitConstant(*x.builder, factor);
  return withLogLimits(x, scaled.high + scaled.low);
}

Real log2(Real x) { return scaleLog(x, std::numbers::log2e_v<long double>); }
Real log10(Real x) { return scaleLog(x, std::numbers::log10e_v<long double>); }

/// Corrects `log u`, for the rounded `u = 1 + x`, by what the rounding lost.
Real log1p(Real x) {
  Real u = x + 1, ratio = x / (u - 1);
  Real corrected = log(u) * ratio;
  Condition isUnchanged = u == 1;
  return select(isUnchanged | (x == infinity), x, corrected);
}

/// `log(1 + excess)`, or `log 2a` where `a^2` might overflow.
static Real getArea(Real a, Real excess) {
  Condition isLarge = a > std::exp(getAbsorptionLimit(a));
  Real logarithm = log1p(select(isLarge, a, excess));
  return select(isLarge, logarithm + ln2, logarithm);
}

Real asinh(Real x) {
  Real a = abs(x), square = a * a;
  return copySign(getArea(a, a + square / (sqrt(square + 1) + 1)), x);
}

Real acosh(Real x) {
  Real t = x - 1;
  Real area = getArea(x, t + sqrt(multiplyAdd(t, t, t + t)));
  return select(x < 1, notANumber, area);
}

Real atanh(Real x) {
  Real a = abs(x), gap = 1 - a;
  return copySign(log1p((a + a) / gap) * 0.5, x);
}

/// One step of Newton's method mends what the logarithm of a large number lost.
Real cbrt(Real x) {
  Real a = abs(x), guess = exp(log(a) * (1.0 / 3));
  Real root = multiplyAdd(a / (guess * guess) - guess, 1.0 / 3, guess);
  Condition isZero = a == 0;
  return select(isZero | (a == infinity), x, copySign(root, x));
}

/// `e^(y log |x|)`, and then the cases of C's Annex F.
Real pow(Real x, Real y) {
  Real a = abs(x);
  DoubleWord logarithm = getPreciseLog(a);
  DoubleWord power = multiplyExactly(y, withLogLimits(a, logarithm.high));
  power.low = multiplyAdd(y, logarithm.low, power.low);
  auto [factor, scale] = expandPreciseExp(power);
  Real result = scale.times(factor);

  Condition isWhole = floor(y) == y;
  result = select(isWhole & (a == 1), 1, result);
  Real half = y * 0.5;
  Condition isOdd = isWhole & (floor(half) < half);
  result = select(isOdd, copySign(result, x), result);
  Condition isNegative = x < 0;
  isNegative = isNegative & (a < infinity);
  result = select(isNegative & !isWhole, notANumber, result);
  Condition isEmptyProduct = y == 0;
  return select(isEmptyProduct | (x == 1), 1, result);
}

} // namespace pipeline_run::cpu
