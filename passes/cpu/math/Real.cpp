#include "passes/cpu/math/Real.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"

#include <cmath>
#include <numbers>

using namespace mlir;

namespace pipeline_run::cpu {

RealBuilder::RealBuilder(Operation *before, Type type, bool hasFma)
    : ImplicitLocOpBuilder(before->getLoc(), before), type(type),
      hasFma(hasFma), isDouble(getElementTypeOrSelf(type).isF64()),
      fractionBits(isDouble ? 52 : 23), exponentBias(isDouble ? 1023 : 127) {}

Type RealBuilder::like(Type scalar) const {
  auto vector = dyn_cast<VectorType>(type);
  return vector ? vector.clone(scalar) : scalar;
}

Value RealBuilder::splat(TypedAttr scalar) {
  if (auto vector = dyn_cast<VectorType>(like(scalar.getType())))
    scalar = DenseElementsAttr::get(vector, scalar);
  return arith::ConstantOp::create(*this, scalar);
}

Value RealBuilder::integer(int64_t value) {
  return splat(getIntegerAttr(getIntegerType(isDouble ? 64 : 32), value));
}

Value Real::materialize(RealBuilder &b) const {
  return value
             ? value
             : b.splat(b.getFloatAttr(getElementTypeOrSelf(b.type), constant));
}

static RealBuilder &findBuilder(Real a, Real b) {
  return *(a.builder ? a : b).builder;
}

template <typename Op, typename... Attributes>
static Real emitBinary(Real a, Real b, Attributes... attributes) {
  RealBuilder &at = findBuilder(a, b);
  Value left = a.materialize(at), right = b.materialize(at);
  return {at, Op::create(at, attributes..., left, right)};
}

template <typename Op>
static Real emitUnary(Real x) {
  return {*x.builder, Op::create(*x.builder, x.value)};
}

Real operator+(Real a, Real b) { return emitBinary<arith::AddFOp>(a, b); }
Real operator-(Real a, Real b) { return emitBinary<arith::SubFOp>(a, b); }
Real operator*(Real a, Real b) { return emitBinary<arith::MulFOp>(a, b); }
Real operator/(Real a, Real b) { return emitBinary<arith::DivFOp>(a, b); }
Real operator-(Real x) { return emitUnary<arith::NegFOp>(x); }
Real abs(Real x) { return emitUnary<math::AbsFOp>(x); }
Real floor(Real x) { return emitUnary<math::FloorOp>(x); }
Real sqrt(Real x) { return emitUnary<math::SqrtOp>(x); }
Real copySign(Real magnitude, Real sign) {
  return emitBinary<math::CopySignOp>(magnitude, sign);
}

Real multiplyAdd(Real a, Real b, Real c) {
  RealBuilder &at = findBuilder(a, b);
  if (!at.hasFma)
    return a * b + c;
  Value x = a.materialize(at), y = b.materialize(at), z = c.materialize(at);
  return {at, math::FmaOp::create(at, x, y, z)};
}

Real atMost(Real x, double bound) { return select(x > bound, bound, x); }

Real clampMagnitude(Real x, double bound) {
  return atMost(select(x < -bound, -bound, x), bound);
}

static Condition compare(arith::CmpFPredicate predicate, Real a, Real b) {
  Real outcome = emitBinary<arith::CmpFOp>(a, b, predicate);
  return {outcome.builder, outcome.value};
}

Condition operator<(Real a, Real b) {
  return compare(arith::CmpFPredicate::OLT, a, b);
}
Condition operator>(Real a, Real b) {
  return compare(arith::CmpFPredicate::OGT, a, b);
}
Condition operator==(Real a, Real b) {
  return compare(arith::CmpFPredicate::OEQ, a, b);
}

template <typename Op, typename Integer>
static Integer emitOnIntegers(Integer a, Value b) {
  return {a.builder, Op::create(*a.builder, a.value, b)};
}

Condition operator&(Condition a, Condition b) {
  return emitOnIntegers<arith::AndIOp>(a, b.value);
}
Condition operator|(Condition a, Condition b) {
  return emitOnIntegers<arith::OrIOp>(a, b.value);
}
Condition operator!(Condition a) {
  return emitOnIntegers<arith::XOrIOp>(
      a, a.builder->splat(a.builder->getBoolAttr(true)));
}

Real select(Condition condition, Real then, Real otherwise) {
  RealBuilder &b = *condition.builder;
  Value first = then.materialize(b), second = otherwise.materialize(b);
  return {b, arith::SelectOp::create(b, condition.value, first, second)};
}

Bits toBits(Real x) {
  RealBuilder &b = *x.builder;
  Type type = b.like(b.getIntegerType(b.isDouble ? 64 : 32));
  return {&b, arith::BitcastOp::create(b, type, x.value)};
}

Real fromBits(Bits bits) {
  RealBuilder &b = *bits.builder;
  return {b, arith::BitcastOp::create(b, b.type, bits.value)};
}

Bits operator-(Bits a, Bits b) {
  return emitOnIntegers<arith::SubIOp>(a, b.value);
}
Bits operator&(Bits bits, int64_t mask) {
  return emitOnIntegers<arith::AndIOp>(bits, bits.builder->integer(mask));
}
Bits operator<<(Bits bits, int count) {
  return emitOnIntegers<arith::ShLIOp>(bits, bits.builder->integer(count));
}
Bits operator>>(Bits bits, int count) {
  return emitOnIntegers<arith::ShRSIOp>(bits, bits.builder->integer(count));
}

Condition isSet(Bits bits, int position) {
  RealBuilder &b = *bits.builder;
  Value bit = ((bits >> position) & 1).value;
  return {&b, arith::CmpIOp::create(b, arith::CmpIPredicate::ne, bit,
                                    b.integer(0))};
}

Real toReal(Bits integer) {
  RealBuilder &b = *integer.builder;
  Value value = integer.value;
  // Few processors convert vectors of 64-bit integers.
  if (b.isDouble)
    value = arith::TruncIOp::create(b, b.like(b.getI32Type()), value);
  return {b, arith::SIToFPOp::create(b, b.type, value)};
}

Rounded roundProduct(Real x, double factor, int offset) {
  // Adding this rounds to an integer, which ends up in the low bits.
  double shifter = std::ldexp(1.5, x.builder->fractionBits) + offset;
  Real shifted = multiplyAdd(x, factor, shifter);
  return {shifted - shifter, toBits(shifted)};
}

DoubleWord splitConstant(RealBuilder &b, long double value) {
  double high = b.round(value);
  return {high, b.round(value - high)};
}

DoubleWord addExactly(Real larger, Real smaller) {
  Real sum = larger + smaller;
  return {sum, (larger - sum) + smaller};
}

/// Without a fused multiply-add, this is Dekker's product of half-words.
DoubleWord multiplyExactly(Real a, Real b) {
  RealBuilder &at = findBuilder(a, b);
  Real product = a * b;
  if (at.hasFma)
    return {product, multiplyAdd(a, b, -product)};
  auto halve = [&](Real x) -> DoubleWord {
    int64_t mask = -(int64_t{1} << (at.fractionBits / 2 + 1));
    Real high = fromBits(toBits({at, x.materialize(at)}) & mask);
    return {high, x - high};
  };
  DoubleWord x = halve(a), y = halve(b);
  Real error = x.high * y.high - product;
  return {product, error + x.high * y.low + x.low * y.high + x.low * y.low};
}

DoubleWord operator*(DoubleWord a, DoubleWord b) {
  DoubleWord product = multiplyExactly(a.high, b.high);
  Real low = multiplyAdd(a.high, b.low, product.low);
  return {product.high, multiplyAdd(a.low, b.high, low)};
}

/// Horner's rule.
Real polynomial(Real x, int terms, function_ref<double(int)> coefficient) {
  Real sum = coefficient(terms - 1);
  for (int power = terms - 2; power >= 0; --power)
    sum = multiplyAdd(sum, x, coefficient(power));
  return sum;
}

/// Truncates the Chebyshev series of `function`, which comes within a small
/// factor of the best polynomial of its degree.
Real approximate(Real x, function_ref<long double(long double)> function,
                 double low, double high, double ulps) {
  constexpr int nodes = 40;
  using Terms = std::array<long double, nodes>;
  long double middle = (low + high) / 2.0L, radius = (high - low) / 2.0L;
  Terms series{};
  for (int node : llvm::seq(nodes)) {
    long double t =
        std::cos(std::numbers::pi_v<long double> * (node + 0.5L) / nodes);
    long double weight = function(middle + radius * t) * 2 / nodes;
    long double before = t, current = 1;
    for (long double &term : series) {
      term += weight * current;
      before = std::exchange(current, 2 * t * current - before);
    }
  }
  series[0] /= 2;
  int terms = nodes;
  while (terms > 2 && std::abs(series[terms - 1]) <
                          std::ldexp(ulps, -x.builder->fractionBits))
    --terms;

  // Changes to powers of `x - origin`, by T[k + 1] = 2 t T[k] - T[k - 1]. An
  // interval that starts at zero needs no shift.
  double origin = low == 0 ? 0 : x.builder->round(middle);
  long double offset = (origin - middle) / radius;
  Terms powers{}, before{offset, 1 / radius}, current{1};
  for (int k : llvm::seq(terms)) {
    Terms next;
    for (int power : llvm::seq(nodes)) {
      powers[power] += series[k] * current[power];
      long double raised = power == 0 ? 0 : current[power - 1] / radius;
      next[power] = 2 * (offset * current[power] + raised) - before[power];
    }
    before = std::exchange(current, next);
  }
  return polynomial(origin == 0 ? x : x - origin, terms,
                    [&](int power) { return double(powers[power]); });
}

} // namespace pipeline_run::cpu
