// The derivatives of `arith`, `math` and `complex` ops on scalars and vectors.

#include "passes/differentiate/rules/Formula.h"
#include "passes/differentiate/rules/Rules.h"
#include "passes/differentiate/sweeps/ReverseSweep.h"

#include "mlir/Dialect/Math/IR/Math.h"

#include <numbers>

using namespace mlir;
using Predicate = arith::CmpFPredicate;

namespace pipeline_run::differentiate {

namespace {
/// An op `result = f(x, y, z)`, seen from one of its operands.
struct Site {
  Site(Emitter &b, OpOperand &varied)
      : operand(varied.getOperandNumber()),
        result{&b, varied.getOwner()->getResult(0)} {
    for (auto [term, value] :
         llvm::zip(std::array{&x, &y, &z}, varied.getOwner()->getOperands()))
      *term = {&b, value};
  }

  unsigned operand;
  Term x, y, z, result;
};

/// Maps a derivative across a site. A null term is zero.
using Formula = Term (*)(const Site &, Term);

enum class Scaling {
  /// The derivative is multiplied by a factor that may be infinite or NaN.
  ByPartial,
  /// The derivative is only moved, negated or masked.
  None
};
} // namespace

/// Runs `push` on the tangent of each operand, or `pull` on the cotangent of
/// the result.
template <typename Push, typename Pull>
static Rule scalarRule(Push push, Pull pull, Scaling scaling) {
  auto across = [scaling](auto &sweep, auto formula, OpOperand &operand,
                          Value derivative) -> Value {
    Term d{&sweep.builder, derivative};
    Term scaled = formula(Site(sweep.builder, operand), d);
    if (scaled.value && scaling == Scaling::ByPartial &&
        sweep.differentiator.settings().strongZero)
      return where(isZero(d), false, scaled);
    return scaled;
  };
  auto forward = [=](ForwardSweep &sweep, Operation *op) {
    Value sum;
    for (OpOperand &operand : op->getOpOperands())
      if (sweep.carries(operand.get()))
        if (Value term =
                across(sweep, push, operand, sweep.tangentOf(operand.get())))
          sum = sum ? add(sweep.builder, sum, term) : term;
    sweep.setTangent(op->getResult(0), sum);
  };
  auto reverse = [=](ReverseSweep &sweep, Operation *op) {
    Value cotangent = sweep.take(op->getResult(0));
    for (OpOperand &operand : op->getOpOperands())
      if (cotangent && sweep.carries(operand.get()))
        sweep.accumulate(operand.get(),
                         across(sweep, pull, operand, cotangent));
  };
  return {forward, reverse};
}

/// The rule of an op whose partial derivative is one number, by which `scale`
/// multiplies. Reverse mode takes that number's conjugate.
static Rule byPartial(Formula scale) {
  auto pull = [scale](const Site &s, Term d) {
    return conj(scale(s, conj(d)));
  };
  return scalarRule(scale, pull, Scaling::ByPartial);
}

/// The rule of an op whose derivative is its own transpose.
static Rule byRouting(Formula route) {
  return scalarRule(route, route, Scaling::None);
}

static Term convert(Term x, Type type) {
  unsigned from = getElementTypeOrSelf(x.type()).getIntOrFloatBitWidth();
  if (from < getElementTypeOrSelf(type).getIntOrFloatBitWidth())
    return {x.b, arith::ExtFOp::create(*x.b, type, x.value)};
  return {x.b, arith::TruncFOp::create(*x.b, type, x.value)};
}

/// `x` beats `y`, given that a NaN loses.
static Term winsOverNaN(Predicate beats, const Site &s) {
  Term wins = compare(beats, s.x, s.y);
  return emit<arith::OrIOp>(wins, compare(Predicate::UNO, s.y, s.y));
}

static Term throughPower(const Site &s, Term d) {
  if (s.operand == 1) {
    Term slope = s.result * emit<math::LogOp, complex::LogOp>(s.x);
    return d * where(isZero(s.x), false, slope);
  }
  // 0^0 is constant, but the formula would make its slope 0 * infinity.
  Term zeroBase = isZero(s.x);
  Term isConstant = emit<arith::AndIOp>(zeroBase, isZero(s.y));
  Term lowered = where(isConstant, false, s.y - 1);
  return d * (s.y * emit<math::PowFOp, complex::PowOp>(s.x, lowered));
}

static Term throughIntegerPower(const Site &s, Term d) {
  Term lowered = emit<arith::SubIOp>(s.y, s.y.like(1));
  Term power = emit<math::FPowIOp, complex::PowiOp>(
      s.x, where(isZero(s.y), false, lowered));
  Type real = s.x.isComplex() ? cast<ComplexType>(s.x.type()).getElementType()
                              : s.x.type();
  Term exponent{d.b, arith::SIToFPOp::create(*d.b, real, s.y.value)};
  if (s.x.isComplex())
    exponent = cartesian(exponent, exponent.like(0));
  return d * (exponent * power);
}

/// Goes by the result, as versions of MLIR disagree on which bound is which.
static Term throughClamp(const Site &s, Term d) {
  Term isInside = compare(Predicate::UEQ, s.result, s.x);
  if (s.operand == 0)
    return where(isInside, true, d);
  Term isFirstBound = compare(Predicate::OEQ, s.result, s.y);
  return where(isInside, false, where(isFirstBound, s.operand == 1, d));
}

static Term gaussian(Term x) {
  return 2 * std::numbers::inv_sqrtpi * emit<math::ExpOp>(-(x * x));
}

static void addArithmetic(RuleTable &table) {
  table.add<arith::AddFOp, complex::AddOp>(
      byRouting([](const Site &, Term d) { return d; }));
  table.add<arith::SubFOp, complex::SubOp>(
      byRouting([](const Site &s, Term d) { return s.operand ? -d : d; }));
  table.add<arith::NegFOp, complex::NegOp>(
      byRouting([](const Site &, Term d) { return -d; }));
  table.add<arith::MulFOp, complex::MulOp>(byPartial(
      [](const Site &s, Term d) { return d * (s.operand ? s.x : s.y); }));
  table.add<arith::DivFOp, complex::DivOp>(byPartial([](const Site &s, Term d) {
    return s.operand ? -(d / s.y * s.result) : d / s.y;
  }));
  table.add<arith::RemFOp>(byPartial([](const Site &s, Term d) {
    // Unlike trunc(x / y), this quotient can't round up to the next integer.
    return s.operand ? d * emit<math::RoundOp>((s.result - s.x) / s.y) : d;
  }));
  table.add<math::FmaOp>(byPartial([](const Site &s, Term d) {
    return s.operand == 2 ? d : d * (s.operand ? s.x : s.y);
  }));
  table.add<arith::ExtFOp, arith::TruncFOp>(scalarRule(
      [](const Site &s, Term d) { return convert(d, s.result.type()); },
      [](const Site &s, Term d) { return convert(d, s.x.type()); },
      Scaling::None));
}

static void addChoices(RuleTable &table) {
  table.add<arith::MaximumFOp>(byRouting([](const Site &s, Term d) {
    return where(compare(Predicate::OGE, s.x, s.y), s.operand == 0, d);
  }));
  table.add<arith::MinimumFOp>(byRouting([](const Site &s, Term d) {
    return where(compare(Predicate::OLT, s.x, s.y), s.operand == 0, d);
  }));
  table.add<arith::MaxNumFOp>(byRouting([](const Site &s, Term d) {
    return where(winsOverNaN(Predicate::OGE, s), s.operand == 0, d);
  }));
  table.add<arith::MinNumFOp>(byRouting([](const Site &s, Term d) {
    return where(winsOverNaN(Predicate::OLT, s), s.operand == 0, d);
  }));
  table.add<math::ClampFOp>(byRouting(throughClamp));
  table.add<math::AbsFOp>(byRouting([](const Site &s, Term d) {
    Term isNegative = compare(Predicate::OLT, s.x, s.x.like(0));
    return select(isNegative, -d, d);
  }));
  table.add<math::CopySignOp>(byRouting([](const Site &s, Term d) {
    if (s.operand == 1)
      return Term();
    Term scaled = d * emit<math::CopySignOp>(d.like(1), s.x);
    return scaled * emit<math::CopySignOp>(d.like(1), s.y);
  }));

  // It also chooses between whole tensors and between buffers.
  table.add<arith::SelectOp>(
      repeatOnTangents, [](ReverseSweep &sweep, arith::SelectOp op) {
        Value cotangent = sweep.take(op);
        if (!cotangent)
          return;
        Emitter &b = sweep.builder;
        for (bool taken : {true, false}) {
          Value chosen = taken ? op.getTrueValue() : op.getFalseValue();
          Value zero = zeros(b, op.getType(), sweep.primalSizes(chosen));
          sweep.accumulate(chosen,
                           arith::SelectOp::create(b, op.getCondition(),
                                                   taken ? cotangent : zero,
                                                   taken ? zero : cotangent));
        }
      });
}

static void addPowersAndLogarithms(RuleTable &table) {
  using std::numbers::ln10, std::numbers::ln2;
  table.add<math::ExpOp, complex::ExpOp>(
      byPartial([](const Site &s, Term d) { return d * s.result; }));
  table.add<math::Exp2Op>(
      byPartial([](const Site &s, Term d) { return d * (ln2 * s.result); }));
  table.add<math::ExpM1Op, complex::Expm1Op>(
      byPartial([](const Site &s, Term d) {
        return d * emit<math::ExpOp, complex::ExpOp>(s.x);
      }));
  table.add<math::LogOp, complex::LogOp>(
      byPartial([](const Site &s, Term d) { return d / s.x; }));
  table.add<math::Log2Op>(
      byPartial([](const Site &s, Term d) { return d / (ln2 * s.x); }));
  table.add<math::Log10Op>(
      byPartial([](const Site &s, Term d) { return d / (ln10 * s.x); }));
  table.add<math::Log1pOp, complex::Log1pOp>(
      byPartial([](const Site &s, Term d) { return d / (1 + s.x); }));
  table.add<math::SqrtOp, complex::SqrtOp>(byPartial([](const Site &s, Term d) {
    // The divisor is replaced too, to keep higher derivatives finite.
    Term atZero = isZero(s.result);
    Term twice = 2 * s.result;
    return where(atZero, false, d / select(atZero, d.like(1), twice));
  }));
  table.add<math::RsqrtOp, complex::RsqrtOp>(byPartial(
      [](const Site &s, Term d) { return d * (-0.5 * s.result / s.x); }));
  table.add<math::CbrtOp>(byPartial(
      [](const Site &s, Term d) { return d / (3 * s.result * s.result); }));
  table.add<math::PowFOp, complex::PowOp>(byPartial(throughPower));
  table.add<math::FPowIOp, complex::PowiOp>(byPartial(throughIntegerPower));
  table.add<math::ErfOp>(
      byPartial([](const Site &s, Term d) { return d * gaussian(s.x); }));
  table.add<math::ErfcOp>(
      byPartial([](const Site &s, Term d) { return d * -gaussian(s.x); }));
}

static void addTrigonometry(RuleTable &table) {
  table.add<math::SinOp, complex::SinOp>(byPartial([](const Site &s, Term d) {
    return d * emit<math::CosOp, complex::CosOp>(s.x);
  }));
  table.add<math::CosOp, complex::CosOp>(byPartial([](const Site &s, Term d) {
    return d * -emit<math::SinOp, complex::SinOp>(s.x);
  }));
  table.add<math::TanOp, complex::TanOp>(byPartial(
      [](const Site &s, Term d) { return d * (1 + s.result * s.result); }));
  table.add<math::SinhOp>(byPartial(
      [](const Site &s, Term d) { return d * emit<math::CoshOp>(s.x); }));
  table.add<math::CoshOp>(byPartial(
      [](const Site &s, Term d) { return d * emit<math::SinhOp>(s.x); }));
  table.add<math::TanhOp, complex::TanhOp>(byPartial(
      [](const Site &s, Term d) { return d * (1 - s.result * s.result); }));
  table.add<math::AsinOp>(byPartial([](const Site &s, Term d) {
    return d / emit<math::SqrtOp>(1 - s.x * s.x);
  }));
  table.add<math::AcosOp>(byPartial([](const Site &s, Term d) {
    return -(d / emit<math::SqrtOp>(1 - s.x * s.x));
  }));
  table.add<math::AtanOp>(
      byPartial([](const Site &s, Term d) { return d / (1 + s.x * s.x); }));
  table.add<math::AsinhOp>(byPartial(
      [](const Site &s, Term d) { return d / emit<math::CoshOp>(s.result); }));
  table.add<math::AcoshOp>(byPartial(
      [](const Site &s, Term d) { return d / emit<math::SinhOp>(s.result); }));
  table.add<math::AtanhOp>(
      byPartial([](const Site &s, Term d) { return d / (1 - s.x * s.x); }));
  table.add<math::Atan2Op, complex::Atan2Op>(
      byPartial([](const Site &s, Term d) {
        Term square = s.x * s.x;
        Term norm = square + s.y * s.y;
        return d * ((s.operand ? -s.x : s.y) / norm);
      }));
}

static Term real(Term x) { return cartesian(x, x.like(0)); }
static Term imaginary(Term x) { return cartesian(x.like(0), x); }

/// The complex ops that have no complex derivative. They are differentiated as
/// maps of the plane.
static void addPlanarMaps(RuleTable &table) {
  table.add<complex::ConjOp>(
      byRouting([](const Site &, Term d) { return conj(d); }));
  table.add<complex::CreateOp>(scalarRule(
      [](const Site &s, Term d) { return s.operand ? imaginary(d) : real(d); },
      [](const Site &s, Term d) { return s.operand ? im(d) : re(d); },
      Scaling::None));
  table.add<complex::ReOp>(
      scalarRule([](const Site &, Term d) { return re(d); },
                 [](const Site &, Term d) { return real(d); }, Scaling::None));
  table.add<complex::ImOp>(scalarRule(
      [](const Site &, Term d) { return im(d); },
      [](const Site &, Term d) { return imaginary(d); }, Scaling::None));
  table.add<complex::AbsOp>(scalarRule(
      [](const Site &s, Term d) {
        return re(d * conj(emit<complex::SignOp>(s.x)));
      },
      [](const Site &s, Term d) {
        Term direction = emit<complex::SignOp>(s.x);
        return real(d) * direction;
      },
      Scaling::ByPartial));

  auto pushAngle = [](const Site &s, Term d) { return im(d / s.x); };
  auto pullAngle = [](const Site &s, Term d) {
    Term conjugate = conj(s.x);
    return imaginary(d) / conjugate;
  };
  table.add<complex::AngleOp>(
      scalarRule(pushAngle, pullAngle, Scaling::ByPartial));
  table.add<complex::SignOp>(
      scalarRule([=](const Site &s,
                     Term d) { return s.result * imaginary(pushAngle(s, d)); },
                 [=](const Site &s, Term d) {
                   return pullAngle(s, im(d * conj(s.result)));
                 },
                 Scaling::ByPartial));
}

void addScalarRules(RuleTable &table) {
  addArithmetic(table);
  addChoices(table);
  addPowersAndLogarithms(table);
  addTrigonometry(table);
  addPlanarMaps(table);
}

} // namespace pipeline_run::differentiate
