// Expands exp, expm1, log, log1p and tanh into arithmetic without branches or
// calls, which therefore vectorizes. In outline:
//
//   math.exp %x   =>   n = round(%x / ln 2)
//                      r = %x - n ln 2
//                      (1 + r + r^2/2 + ...) * 2^n
//
// Upstream's polynomial approximations are for f32 alone, and flush subnormal
// results. These are Taylor series and a Pade approximant after the usual range
// reductions, carried as far as the type needs.

#include "passes/cpu/Transforms.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

#include <cmath>
#include <limits>
#include <numbers>

using namespace mlir;
using Predicate = arith::CmpFPredicate;

namespace pipeline_run::cpu {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();
/// ln 2 in two parts. The first is short, so that its product with any exponent
/// is exact.
constexpr double ln2High = 0x1.63p-1;
constexpr double ln2Low = -2.1219444005469058277e-4;

struct Format {
  unsigned fractionBits;
  int exponentBias;
  /// How many terms of each series reach the type's precision.
  int expTerms;
  int logTerms;
  int padeOrder;
};
constexpr Format binary32 = {23, 127, 7, 4, 3};
constexpr Format binary64 = {52, 1023, 13, 10, 6};

/// A whole number in two forms: `n` is a float, and `exponent` is an integer
/// whose low bits hold `n` plus an offset.
struct Rounded {
  Value n, exponent;
};

/// `e^x = (1 + r * series) * scale * moreScale`. The scale comes in two factors
/// so that each is a normal number, even where the result is not.
struct Exponential {
  Value r, series, scale, moreScale;
};

/// Emits functions of one type: `f32`, `f64` or a vector of either.
class MathEmitter : ImplicitLocOpBuilder {
public:
  MathEmitter(Operation *op, bool hasFma)
      : ImplicitLocOpBuilder(op->getLoc(), op), type(op->getResultTypes()[0]),
        element(getElementTypeOrSelf(type)),
        format(element.isF32() ? binary32 : binary64), hasFma(hasFma) {}

  Value exp(Value x);
  Value expm1(Value x);
  Value tanh(Value x);
  Value log(Value x);
  Value log1p(Value x);

private:
  Rounded roundProduct(Value x, double factor, int offset);
  Exponential expand(Value x);
  Value toPowerOfTwo(Value biased) {
    return fromBits(emit<arith::ShLIOp>(biased, integer(format.fractionBits)));
  }
  Value polynomial(Value x, int terms, function_ref<double(int)> coefficient);

  /// Beyond this, `e^x` overflows and `e^-x` rounds to zero.
  double getExpLimit() const {
    return (format.exponentBias + format.fractionBits + 2) * std::numbers::ln2;
  }
  /// Beyond this, `e^x` is too large for a 1 to count.
  double getAbsorptionLimit() const {
    return (format.fractionBits + 3) * std::numbers::ln2;
  }

  Type like(Type scalar) const {
    auto vector = dyn_cast<VectorType>(type);
    return vector ? vector.clone(scalar) : scalar;
  }
  Type getBitsElement() {
    return getIntegerType(element.getIntOrFloatBitWidth());
  }
  Value constant(TypedAttr value) {
    if (auto vector = dyn_cast<VectorType>(like(value.getType())))
      value = DenseElementsAttr::get(vector, value);
    return arith::ConstantOp::create(*this, value);
  }
  Value real(double value) { return constant(getFloatAttr(element, value)); }
  Value integer(int64_t value) {
    return constant(getIntegerAttr(getBitsElement(), value));
  }
  template <typename Op>
  Value emit(Value a, Value b) {
    return Op::create(*this, a, b);
  }
  Value add(Value a, Value b) { return emit<arith::AddFOp>(a, b); }
  Value sub(Value a, Value b) { return emit<arith::SubFOp>(a, b); }
  Value mul(Value a, Value b) { return emit<arith::MulFOp>(a, b); }
  Value div(Value a, Value b) { return emit<arith::DivFOp>(a, b); }
  Value fma(Value a, Value b, Value c) {
    return hasFma ? math::FmaOp::create(*this, a, b, c) : add(mul(a, b), c);
  }
  Value toBits(Value x) {
    return arith::BitcastOp::create(*this, like(getBitsElement()), x);
  }
  Value fromBits(Value x) { return arith::BitcastOp::create(*this, type, x); }
  /// `x PREDICATE bound ? then : otherwise`
  Value choose(Value x, Predicate predicate, double bound, Value then,
               Value otherwise) {
    Value holds = arith::CmpFOp::create(*this, predicate, x, real(bound));
    return arith::SelectOp::create(*this, holds, then, otherwise);
  }
  /// Both let NaN through.
  Value atMost(Value x, double bound) {
    return choose(x, Predicate::OGT, bound, real(bound), x);
  }
  Value atLeast(Value x, double bound) {
    return choose(x, Predicate::OLT, bound, real(bound), x);
  }

  Type type;
  Type element;
  Format format;
  bool hasFma;
};

} // namespace

/// Horner's rule.
Value MathEmitter::polynomial(Value x, int terms,
                              function_ref<double(int)> coefficient) {
  Value sum = real(coefficient(terms - 1));
  for (int power = terms - 2; power >= 0; --power)
    sum = fma(sum, x, real(coefficient(power)));
  return sum;
}

static double factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }

/// Rounds `x * factor` to a whole number, which must be within the range of the
/// type's exponents.
Rounded MathEmitter::roundProduct(Value x, double factor, int offset) {
  // Adding this rounds to an integer, which ends up in the low bits.
  Value shifter = real(std::ldexp(1.5, format.fractionBits) + offset);
  Value shifted = fma(x, real(factor), shifter);
  return {sub(shifted, shifter), toBits(shifted)};
}

/// Splits `x` into `n ln 2 + r`, and sums the series of `(e^r - 1) / r`. `x`
/// must be within `getExpLimit`.
Exponential MathEmitter::expand(Value x) {
  auto [n, exponent] =
      roundProduct(x, std::numbers::log2e, 2 * format.exponentBias);
  Value r = fma(n, real(-ln2Low), fma(n, real(-ln2High), x));
  // Two short chains of dependent ops run faster than a long one.
  Value square = mul(r, r);
  Value even = polynomial(square, format.expTerms / 2,
                          [](int k) { return 1 / factorial(2 * k + 2); });
  Value odd = polynomial(square, format.expTerms / 2,
                         [](int k) { return 1 / factorial(2 * k + 3); });
  Value series = fma(fma(odd, r, even), r, real(1));
  Value half = emit<arith::ShRUIOp>(exponent, integer(1));
  return {r, series, toPowerOfTwo(half),
          toPowerOfTwo(emit<arith::SubIOp>(exponent, half))};
}

Value MathEmitter::exp(Value x) {
  Exponential parts = expand(atMost(atLeast(x, -getExpLimit()), getExpLimit()));
  return mul(mul(fma(parts.r, parts.series, real(1)), parts.scale),
             parts.moreScale);
}

Value MathEmitter::expm1(Value x) {
  double limit = getAbsorptionLimit();
  Exponential parts = expand(atMost(atLeast(x, -limit), limit));
  Value scale = mul(parts.scale, parts.moreScale);
  Value fraction = mul(parts.r, parts.series);
  Value moderate = fma(scale, fraction, sub(scale, real(1)));
  Value result = choose(x, Predicate::OGT, limit, exp(x), moderate);
  return emit<math::CopySignOp>(result, x);
}

/// Splits `x` into `a + r`, where `a = n ln 2 / 2`, and uses
///
///   tanh(a + r) = (tanh a + tanh r) / (1 + tanh a tanh r).
///
/// `tanh a` is `below / above`, which is `(2^n - 1) / (2^n + 1)`. `tanh r` is
/// the Pade approximant `odd / even`. Negating `x` scales the final numerator
/// and denominator by the same power of two, so `tanh(-x)` is exactly
/// `-tanh(x)`.
Value MathEmitter::tanh(Value x) {
  double limit = getAbsorptionLimit() / 2;
  x = atMost(atLeast(x, -limit), limit);
  auto [n, exponent] =
      roundProduct(x, 2 * std::numbers::log2e, format.exponentBias);
  // One part of ln 2 will do, as tanh flattens faster than the error grows.
  Value r = fma(n, real(-std::numbers::ln2 / 2), x);
  int order = format.padeOrder;
  auto coefficient = [&](int power) {
    return std::ldexp(factorial(2 * order - power) * factorial(order), power) /
           (factorial(2 * order) * factorial(power) * factorial(order - power));
  };
  Value square = mul(r, r);
  Value even = polynomial(square, order / 2 + 1,
                          [&](int k) { return coefficient(2 * k); });
  Value odd = mul(r, polynomial(square, (order + 1) / 2,
                                [&](int k) { return coefficient(2 * k + 1); }));
  Value scale = toPowerOfTwo(exponent);
  // A zero must be negative here, to keep the sign of a zero in `odd`.
  Value below = arith::NegFOp::create(*this, sub(real(1), scale));
  Value above = add(scale, real(1));
  return div(fma(below, even, mul(above, odd)),
             fma(above, even, mul(below, odd)));
}

/// With `x = 2^n (1 + f)` and `s = f / (2 + f)`, `log x = n ln 2 + 2 atanh s`.
Value MathEmitter::log(Value x) {
  double smallestNormal = std::ldexp(1, 1 - format.exponentBias);
  Value normal = choose(x, Predicate::OLT, smallestNormal,
                        mul(x, real(std::ldexp(1, format.fractionBits))), x);
  // Takes the exponent that puts 1 + f between the roots of 1/2 and of 2.
  Value bits = toBits(normal);
  Value fractionBits = integer(format.fractionBits);
  Value exponent = emit<arith::ShRSIOp>(
      emit<arith::SubIOp>(bits, toBits(real(std::numbers::sqrt2 / 2))),
      fractionBits);
  Value mantissa = fromBits(
      emit<arith::SubIOp>(bits, emit<arith::ShLIOp>(exponent, fractionBits)));
  // Few processors convert vectors of 64-bit integers.
  if (element.isF64())
    exponent = arith::TruncIOp::create(*this, like(getI32Type()), exponent);
  Value n = arith::SIToFPOp::create(*this, type, exponent);
  n = choose(x, Predicate::OLT, smallestNormal,
             sub(n, real(format.fractionBits)), n);

  Value f = sub(mantissa, real(1));
  Value s = div(f, add(f, real(2)));
  Value square = mul(s, s);
  Value series = polynomial(square, format.logTerms,
                            [](int power) { return 2.0 / (2 * power + 3); });
  // 2 s = f - s f, which keeps the leading term free of rounding.
  Value correction = mul(s, sub(mul(square, series), f));
  Value result = add(fma(n, real(ln2Low), correction), f);
  result = fma(n, real(ln2High), result);

  result = choose(x, Predicate::OEQ, infinity, x, result);
  result = choose(x, Predicate::OEQ, 0, real(-infinity), result);
  return choose(x, Predicate::ULT, 0,
                real(std::numeric_limits<double>::quiet_NaN()), result);
}

/// Corrects `log u`, for the rounded `u = 1 + x`, by what the rounding lost.
Value MathEmitter::log1p(Value x) {
  Value u = add(x, real(1));
  Value ratio = div(x, sub(u, real(1)));
  Value result = choose(u, Predicate::OEQ, 1, x, mul(log(u), ratio));
  return choose(x, Predicate::OEQ, infinity, x, result);
}

void expandMath(func::FuncOp function, const Machine &machine) {
  function.walk([&](Operation *op) {
    using Expansion = Value (MathEmitter::*)(Value);
    Expansion expand =
        llvm::TypeSwitch<Operation *, Expansion>(op)
            .Case([](math::ExpOp) { return &MathEmitter::exp; })
            .Case([](math::ExpM1Op) { return &MathEmitter::expm1; })
            .Case([](math::TanhOp) { return &MathEmitter::tanh; })
            .Case([](math::LogOp) { return &MathEmitter::log; })
            .Case([](math::Log1pOp) { return &MathEmitter::log1p; })
            .Default([](Operation *) { return nullptr; });
    if (!expand)
      return;
    Value x = op->getOperand(0);
    Type element = getElementTypeOrSelf(x);
    if (isa<TensorType>(x.getType()) || (!element.isF32() && !element.isF64()))
      return;
    MathEmitter emitter(op, machine.hasFma);
    op->getResult(0).replaceAllUsesWith((emitter.*expand)(x));
    op->erase();
  });
}

} // namespace pipeline_run::cpu
