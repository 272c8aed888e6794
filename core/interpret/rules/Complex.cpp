#include "core/interpret/rules/Arithmetic.h"

#include "mlir/Dialect/Complex/IR/Complex.h"

using namespace mlir;
using namespace mlir::complex;

namespace pipeline_run::interpret {
namespace {

// These two stay accurate near zero, where `exp(z) - 1` and `log(1 + z)` don't.

Complex expm1(Complex z) {
  double halfSine = std::sin(z.imag() / 2);
  return {std::expm1(z.real()) * std::cos(z.imag()) - 2 * halfSine * halfSine,
          z.imag() == 0 ? z.imag() : std::exp(z.real()) * std::sin(z.imag())};
}

Complex log1p(Complex z) {
  if (std::abs(z) > 0.5)
    return std::log(1.0 + z);
  return {std::log1p(2 * z.real() + std::norm(z)) / 2, std::arg(1.0 + z)};
}

Complex raise(Complex base, Complex exponent) {
  return exponent == 0.0 ? 1.0 : std::pow(base, exponent);
}

Complex atan2(Complex y, Complex x) {
  constexpr Complex i(0, 1);
  return -i * std::log((x + i * y) / std::sqrt(x * x + y * y));
}

/// The real part is in the low bits.
Scalar bitcast(const Lane &x) {
  const Element &from = x.getElement(0), &to = x.e.getResultElement();
  if ((from.kind == Element::Kind::Complex) ==
      (to.kind == Element::Kind::Complex))
    return x.in[0];
  if (from.kind == Element::Kind::Complex)
    return Element::from(
        from.toInteger({x.in[0].high}).concat(from.toInteger({x.in[0].low})));
  APInt bits = x.integer(0);
  return {bits.extractBitsAsZExtValue(to.width, 0),
          bits.extractBitsAsZExtValue(to.width, to.width)};
}

} // namespace

void addComplexRules(Rules &rules) {
  rules.add<ConstantOp>([](ConstantOp op, Evaluation e) {
    e.set(readAttribute(e, op.getValue(), e.getResultElement()));
  });
  rules.addElementwise<CreateOp>(
      [](Lane &x) { return Scalar{x.in[0].low, x.in[1].low}; });
  rules.addElementwise<ReOp>([](Lane &x) { return Scalar{x.in[0].low}; });
  rules.addElementwise<ImOp>([](Lane &x) { return Scalar{x.in[0].high}; });
  rules.addElementwise<BitcastOp>([](Lane &x) { return bitcast(x); });

  rules.addElementwise<AddOp>(
      [](Lane &x) { return x.complex(0) + x.complex(1); });
  rules.addElementwise<SubOp>(
      [](Lane &x) { return x.complex(0) - x.complex(1); });
  rules.addElementwise<MulOp>(
      [](Lane &x) { return x.complex(0) * x.complex(1); });
  rules.addElementwise<DivOp>(
      [](Lane &x) { return x.complex(0) / x.complex(1); });
  rules.addElementwise<EqualOp>(
      [](Lane &x) { return x.complex(0) == x.complex(1); });
  rules.addElementwise<NotEqualOp>(
      [](Lane &x) { return x.complex(0) != x.complex(1); });
  rules.addElementwise<NegOp>([](Lane &x) { return -x.complex(0); });
  rules.addElementwise<ConjOp>([](Lane &x) { return std::conj(x.complex(0)); });
  rules.addElementwise<AbsOp>([](Lane &x) { return std::abs(x.complex(0)); });
  rules.addElementwise<AngleOp>([](Lane &x) { return std::arg(x.complex(0)); });
  rules.addElementwise<SignOp>([](Lane &x) {
    Complex z = x.complex(0);
    return z == 0.0 ? z : z / std::abs(z);
  });

  rules.addElementwise<SinOp>([](Lane &x) { return std::sin(x.complex(0)); });
  rules.addElementwise<CosOp>([](Lane &x) { return std::cos(x.complex(0)); });
  rules.addElementwise<TanOp>([](Lane &x) { return std::tan(x.complex(0)); });
  rules.addElementwise<TanhOp>([](Lane &x) { return std::tanh(x.complex(0)); });
  rules.addElementwise<ExpOp>([](Lane &x) { return std::exp(x.complex(0)); });
  rules.addElementwise<Expm1Op>([](Lane &x) { return expm1(x.complex(0)); });
  rules.addElementwise<LogOp>([](Lane &x) { return std::log(x.complex(0)); });
  rules.addElementwise<Log1pOp>([](Lane &x) { return log1p(x.complex(0)); });
  rules.addElementwise<SqrtOp>([](Lane &x) { return std::sqrt(x.complex(0)); });
  rules.addElementwise<RsqrtOp>(
      [](Lane &x) { return 1.0 / std::sqrt(x.complex(0)); });
  rules.addElementwise<Atan2Op>(
      [](Lane &x) { return atan2(x.complex(0), x.complex(1)); });
  rules.addElementwise<PowOp>(
      [](Lane &x) { return raise(x.complex(0), x.complex(1)); });
  rules.addElementwise<PowiOp>([](Lane &x) {
    return raise(x.complex(0), x.integer(1).signedRoundToDouble());
  });
}

} // namespace pipeline_run::interpret
