// Floating-point values of the generated code, with C++'s operators, so that an
// approximation reads as its formula. Each may be a scalar or a vector.

#ifndef PIPELINE_RUN_PASSES_CPU_MATH_REAL_H
#define PIPELINE_RUN_PASSES_CPU_MATH_REAL_H

#include "mlir/Dialect/Arith/IR/Arith.h"

#include <limits>

namespace pipeline_run::cpu {

constexpr double infinity = std::numeric_limits<double>::infinity();
constexpr double notANumber = std::numeric_limits<double>::quiet_NaN();

/// Where to emit arithmetic, and on what: `f32`, `f64` or a vector of either.
struct RealBuilder : mlir::ImplicitLocOpBuilder {
  RealBuilder(mlir::Operation *before, mlir::Type type, bool hasFma);

  /// `scalar`, or a vector of it with the shape of `type`.
  mlir::Type like(mlir::Type scalar) const;
  mlir::Value splat(mlir::TypedAttr scalar);
  /// An integer as wide as the floats.
  mlir::Value integer(int64_t value);
  /// `value` as the floats hold it.
  double round(long double value) const {
    return isDouble ? double(value) : float(value);
  }

  mlir::Type type;
  bool hasFma;
  bool isDouble;
  int fractionBits;
  int exponentBias;
};

/// An emitted value or a constant. Of the operands of an operation, at least
/// one must be emitted.
struct Real {
  Real(double constant) : constant(constant) {}
  Real(RealBuilder &b, mlir::Value value) : builder(&b), value(value) {}

  mlir::Value materialize(RealBuilder &b) const;

  RealBuilder *builder = nullptr;
  mlir::Value value;
  double constant = 0;
};

/// The outcome of a comparison, in each lane.
struct Condition {
  RealBuilder *builder;
  mlir::Value value;
};

/// The encoding of a `Real`, as an integer.
struct Bits {
  RealBuilder *builder;
  mlir::Value value;
};

Real operator+(Real a, Real b);
Real operator-(Real a, Real b);
Real operator*(Real a, Real b);
Real operator/(Real a, Real b);
Real operator-(Real x);
/// `a * b + c`, which is rounded once only if the processor can do so.
Real multiplyAdd(Real a, Real b, Real c);
Real abs(Real x);
Real floor(Real x);
Real sqrt(Real x);
Real copySign(Real magnitude, Real sign);
/// Both let NaN through.
Real atMost(Real x, double bound);
Real clampMagnitude(Real x, double bound);

/// As in C++, all of these are false for NaN.
Condition operator<(Real a, Real b);
Condition operator>(Real a, Real b);
Condition operator==(Real a, Real b);
Condition operator&(Condition a, Condition b);
Condition operator|(Condition a, Condition b);
Condition operator!(Condition a);
Real select(Condition condition, Real then, Real otherwise);

Bits toBits(Real x);
Real fromBits(Bits bits);
Bits operator-(Bits a, Bits b);
Bits operator&(Bits bits, int64_t mask);
Bits operator<<(Bits bits, int count);
/// Copies the sign bit.
Bits operator>>(Bits bits, int count);
Condition isSet(Bits bits, int position);
/// The value of a signed integer that fits in 32 bits.
Real toReal(Bits integer);

/// A whole number in two forms. The low bits of `bits` hold `n` plus an offset.
struct Rounded {
  Real n;
  Bits bits;
};
/// Rounds `x * factor`, which must be far below the first number that has no
/// fraction.
Rounded roundProduct(Real x, double factor, int offset = 0);

/// The unevaluated sum of two floats, which has about twice their precision.
struct DoubleWord {
  Real high, low;
};
DoubleWord splitConstant(RealBuilder &b, long double value);
/// The exact sum, if `larger` is zero or no smaller in magnitude.
DoubleWord addExactly(Real larger, Real smaller);
DoubleWord multiplyExactly(Real a, Real b);
DoubleWord operator*(DoubleWord a, DoubleWord b);

/// The sum of `coefficient(k) * x^k`, for `k` below `terms`.
Real polynomial(Real x, int terms, llvm::function_ref<double(int)> coefficient);

/// A polynomial that is within about `ulps` times the type's epsilon of the
/// smooth `function` from `low` to `high`. It has the fewest terms that do so.
Real approximate(Real x, llvm::function_ref<long double(long double)> function,
                 double low, double high, double ulps);

} // namespace pipeline_run::cpu

#endif // PIPELINE_RUN_PASSES_CPU_MATH_REAL_H
