// The derivatives of `arith`, `math` and `complex` ops on scalars and vectors.
// Most have one formula for both modes, which scales a derivative `d` by the
// partial derivative for one operand:
//
//   %r = math.sin %x      forward:  %dr  = %dx * cos %x
//                         reverse:  %dx += %dr * cos %x

#include "passes/differentiate/rules/Formula.h"
#include "passes/differentiate/rules/Rules.h"
#include "passes/differentiate/sweeps/ReverseSweep.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

#include <numbers>

using namespace mlir;
using Predicate = arith::CmpFPredicate;

namespace pipeline_run::differentiate {

namespace {
/// Where an op `result = f(x, y, z)` is differentiated, and the number of the
/// operand that a partial derivative is for. In reverse mode, they are widened
/// as cotangents are.
struct Point {
  Point(ImplicitLocOpBuilder &b, OpOperand &varied, Direction direction)
      : operand(varied.getOperandNumber()) {
    auto wrap = [&](Value value) -> Term {
      if (direction == Direction::Forward)
        return {&b, value};
      return {&b, createFloatCast(b, value, getCotangentType(value.getType()))};
    };
    result = wrap(varied.getOwner()->getResult(0));
    for (auto [term, value] :
         llvm::zip(std::array{&x, &y, &z}, varied.getOwner()->getOperands()))
      *term = wrap(value);
  }

  unsigned operand;
  Term x, y, z, result;
};

/// Maps a derivative between an operand and the result. A null term is zero.
using Formula = Term (*)(const Point &, Term);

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
                          Value derivative, Direction direction) -> Value {
    Term d{&sweep.builder, derivative};
    Term scaled = formula(Point(sweep.builder, operand, direction), d);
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
                across(sweep, push, operand, sweep.getTangent(operand.get()),
                       Direction::Forward))
          sum = sum ? createAdd(sweep.builder, sum, term) : term;
    sweep.setTangent(op->getResult(0), sum);
  };
  auto reverse = [=](ReverseSweep &sweep, Operation *op) {
    Value cotangent = sweep.take(op->getResult(0));
    for (OpOperand &operand : op->getOpOperands())
      if (cotangent && sweep.carries(operand.get()))
        sweep.accumulate(operand.get(), across(sweep, pull, operand, cotangent,
                                               Direction::Reverse));
  };
  return {forward, reverse};
}

/// The rule of an op whose partial derivative is one number, by which `scale`
/// multiplies. Reverse mode takes that number's conjugate.
static Rule byPartial(Formula scale) {
  auto pull = [scale](const Point &p, Term d) {
    return conj(scale(p, conj(d)));
  };
  return scalarRule(scale, pull, Scaling::ByPartial);
}

/// The rule of an op whose derivative is its own transpose.
static Rule byRouting(Formula route) {
  return scalarRule(route, route, Scaling::None);
}

static Term convert(Term x, Type type) {
  return {x.b, createFloatCast(*x.b, x, type)};
}

/// `x` beats `y`, given that a NaN loses.
static Term winsOverNaN(Predicate beats, const Point &p) {
  Term wins = compare(beats, p.x, p.y);
  return emit<arith::OrIOp>(wins, compare(Predicate::UNO, p.y, p.y));
}

static Term throughPower(const Point &p, Term d) {
  if (p.operand == 1) {
    Term slope = p.result * emit<math::LogOp, complex::LogOp>(p.x);
    return d * where(isZero(p.x), false, slope);
  }
  // 0^0 is constant, but the formula would make its slope 0 * infinity.
  Term zeroBase = isZero(p.x);
  Term isConstant = emit<arith::AndIOp>(zeroBase, isZero(p.y));
  Term lowered = where(isConstant, false, p.y - 1);
  return d * (p.y * emit<math::PowFOp, complex::PowOp>(p.x, lowered));
}

static Term throughIntegerPower(const Point &p, Term d) {
  Term lowered = emit<arith::SubIOp>(p.y, p.y.like(1));
  Term power = emit<math::FPowIOp, complex::PowiOp>(
      p.x, where(isZero(p.y), false, lowered));
  Type real = p.x.isComplex() ? cast<ComplexType>(p.x.type()).getElementType()
                              : p.x.type();
  Term exponent{d.b, arith::SIToFPOp::create(*d.b, real, p.y.value)};
  if (p.x.isComplex())
    exponent = cartesian(exponent, exponent.like(0));
  return d * (exponent * power);
}

/// Goes by the result, as versions of MLIR disagree on which bound is which.
static Term throughClamp(const Point &p, Term d) {
  Term isInside = compare(Predicate::UEQ, p.result, p.x);
  if (p.operand == 0)
    return where(isInside, true, d);
  Term isFirstBound = compare(Predicate::OEQ, p.result, p.y);
  return where(isInside, false, where(isFirstBound, p.operand == 1, d));
}

static Term gaussian(Term x) {
  return 2 * std::numbers::inv_sqrtpi * emit<math::ExpOp>(-(x * x));
}

static void addArithmetic(RuleTable &table) {
  table.add<arith::AddFOp, complex::AddOp>(
      byRouting([](const Point &, Term d) { return d; }));
  table.add<arith::SubFOp, complex::SubOp>(
      byRouting([](const Point &p, Term d) { return p.operand ? -d : d; }));
  table.add<arith::NegFOp, complex::NegOp>(
      byRouting([](const Point &, Term d) { return -d; }));
  table.add<arith::MulFOp, complex::MulOp>(byPartial(
      [](const Point &p, Term d) { return d * (p.operand ? p.x : p.y); }));
  table.add<arith::DivFOp, complex::DivOp>(
      byPartial([](const Point &p, Term d) {
        return p.operand ? -(d / p.y * p.result) : d / p.y;
      }));
  table.add<arith::RemFOp>(byPartial([](const Point &p, Term d) {
    // Unlike trunc(x / y), this quotient can't round up to the next integer.
    return p.operand ? d * emit<math::RoundOp>((p.result - p.x) / p.y) : d;
  }));
  table.add<math::FmaOp, vector::FMAOp>(byPartial([](const Point &p, Term d) {
    return p.operand == 2 ? d : d * (p.operand ? p.x : p.y);
  }));
  table.add<arith::ExtFOp, arith::TruncFOp>(scalarRule(
      [](const Point &p, Term d) { return convert(d, p.result.type()); },
      [](const Point &p, Term d) { return convert(d, p.x.type()); },
      Scaling::None));
}

static void addChoices(RuleTable &table) {
  table.add<arith::MaximumFOp>(byRouting([](const Point &p, Term d) {
    return where(compare(Predicate::OGE, p.x, p.y), p.operand == 0, d);
  }));
  table.add<arith::MinimumFOp>(byRouting([](const Point &p, Term d) {
    return where(compare(Predicate::OLT, p.x, p.y), p.operand == 0, d);
  }));
  table.add<arith::MaxNumFOp>(byRouting([](const Point &p, Term d) {
    return where(winsOverNaN(Predicate::OGE, p), p.operand == 0, d);
  }));
  table.add<arith::MinNumFOp>(byRouting([](const Point &p, Term d) {
    return where(winsOverNaN(Predicate::OLT, p), p.operand == 0, d);
  }));
  table.add<math::ClampFOp>(byRouting(throughClamp));
  table.add<math::AbsFOp>(byRouting([](const Point &p, Term d) {
    Term isNegative = compare(Predicate::OLT, p.x, p.x.like(0));
    return select(isNegative, -d, d);
  }));
  table.add<math::CopySignOp>(byRouting([](const Point &p, Term d) {
    if (p.operand == 1)
      return Term();
    Term scaled = d * emit<math::CopySignOp>(d.like(1), p.x);
    return scaled * emit<math::CopySignOp>(d.like(1), p.y);
  }));

  // It also chooses between whole tensors and between buffers.
  table.add<arith::SelectOp>(
      repeatOnTangents, [](ReverseSweep &sweep, arith::SelectOp op) {
        Value cotangent = sweep.take(op);
        if (!cotangent)
          return;
        ImplicitLocOpBuilder &b = sweep.builder;
        for (bool taken : {true, false}) {
          Value chosen = taken ? op.getTrueValue() : op.getFalseValue();
          Value zero =
              createZeros(b, cotangent.getType(), sweep.getPrimalSizes(chosen));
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
      byPartial([](const Point &p, Term d) { return d * p.result; }));
  table.add<math::Exp2Op>(
      byPartial([](const Point &p, Term d) { return d * (ln2 * p.result); }));
  table.add<math::ExpM1Op, complex::Expm1Op>(
      byPartial([](const Point &p, Term d) {
        return d * emit<math::ExpOp, complex::ExpOp>(p.x);
      }));
  table.add<math::LogOp, complex::LogOp>(
      byPartial([](const Point &p, Term d) { return d / p.x; }));
  table.add<math::Log2Op>(
      byPartial([](const Point &p, Term d) { return d / (ln2 * p.x); }));
  table.add<math::Log10Op>(
      byPartial([](const Point &p, Term d) { return d / (ln10 * p.x); }));
  table.add<math::Log1pOp, complex::Log1pOp>(
      byPartial([](const Point &p, Term d) { return d / (1 + p.x); }));
  table.add<math::SqrtOp, complex::SqrtOp>(
      byPartial([](const Point &p, Term d) {
        // The divisor is replaced too, to keep higher derivatives finite.
        Term atZero = isZero(p.result);
        Term twice = 2 * p.result;
        return where(atZero, false, d / select(atZero, d.like(1), twice));
      }));
  table.add<math::RsqrtOp, complex::RsqrtOp>(byPartial(
      [](const Point &p, Term d) { return d * (-0.5 * p.result / p.x); }));
  table.add<math::CbrtOp>(byPartial(
      [](const Point &p, Term d) { return d / (3 * p.result * p.result); }));
  table.add<math::PowFOp, complex::PowOp>(byPartial(throughPower));
  table.add<math::FPowIOp, complex::PowiOp>(byPartial(throughIntegerPower));
  table.add<math::ErfOp>(
      byPartial([](const Point &p, Term d) { return d * gaussian(p.x); }));
  table.add<math::ErfcOp>(
      byPartial([](const Point &p, Term d) { return d * -gaussian(p.x); }));
}

static void addTrigonometry(RuleTable &table) {
  table.add<math::SinOp, complex::SinOp>(byPartial([](const Point &p, Term d) {
    return d * emit<math::CosOp, complex::CosOp>(p.x);
  }));
  table.add<math::CosOp, complex::CosOp>(byPartial([](const Point &p, Term d) {
    return d * -emit<math::SinOp, complex::SinOp>(p.x);
  }));
  table.add<math::TanOp, complex::TanOp>(byPartial(
      [](const Point &p, Term d) { return d * (1 + p.result * p.result); }));
  table.add<math::SinhOp>(byPartial(
      [](const Point &p, Term d) { return d * emit<math::CoshOp>(p.x); }));
  table.add<math::CoshOp>(byPartial(
      [](const Point &p, Term d) { return d * emit<math::SinhOp>(p.x); }));
  table.add<math::TanhOp, complex::TanhOp>(byPartial(
      [](const Point &p, Term d) { return d * (1 - p.result * p.result); }));
  table.add<math::AsinOp>(byPartial([](const Point &p, Term d) {
    return d / emit<math::SqrtOp>(1 - p.x * p.x);
  }));
  table.add<math::AcosOp>(byPartial([](const Point &p, Term d) {
    return -(d / emit<math::SqrtOp>(1 - p.x * p.x));
  }));
  table.add<math::AtanOp>(
      byPartial([](const Point &p, Term d) { return d / (1 + p.x * p.x); }));
  table.add<math::AsinhOp>(byPartial(
      [](const Point &p, Term d) { return d / emit<math::CoshOp>(p.result); }));
  table.add<math::AcoshOp>(byPartial(
      [](const Point &p, Term d) { return d / emit<math::SinhOp>(p.result); }));
  table.add<math::AtanhOp>(
      byPartial([](const Point &p, Term d) { return d / (1 - p.x * p.x); }));
  table.add<math::Atan2Op, complex::Atan2Op>(
      byPartial([](const Point &p, Term d) {
        Term square = p.x * p.x;
        Term norm = square + p.y * p.y;
        return d * ((p.operand ? -p.x : p.y) / norm);
      }));
}

static Term real(Term x) { return cartesian(x, x.like(0)); }
static Term imaginary(Term x) { return cartesian(x.like(0), x); }

/// The complex ops that have no complex derivative. They are differentiated as
/// maps of the plane.
static void addPlanarMaps(RuleTable &table) {
  table.add<complex::ConjOp>(
      byRouting([](const Point &, Term d) { return conj(d); }));
  table.add<complex::CreateOp>(scalarRule(
      [](const Point &p, Term d) { return p.operand ? imaginary(d) : real(d); },
      [](const Point &p, Term d) { return p.operand ? im(d) : re(d); },
      Scaling::None));
  table.add<complex::ReOp>(
      scalarRule([](const Point &, Term d) { return re(d); },
                 [](const Point &, Term d) { return real(d); }, Scaling::None));
  table.add<complex::ImOp>(scalarRule(
      [](const Point &, Term d) { return im(d); },
      [](const Point &, Term d) { return imaginary(d); }, Scaling::None));
  table.add<complex::AbsOp>(scalarRule(
      [](const Point &p, Term d) {
        return re(d * conj(emit<complex::SignOp>(p.x)));
      },
      [](const Point &p, Term d) {
        Term direction = emit<complex::SignOp>(p.x);
        return real(d) * direction;
      },
      Scaling::ByPartial));

  auto pushAngle = [](const Point &p, Term d) { return im(d / p.x); };
  auto pullAngle = [](const Point &p, Term d) {
    Term conjugate = conj(p.x);
    return imaginary(d) / conjugate;
  };
  table.add<complex::AngleOp>(
      scalarRule(pushAngle, pullAngle, Scaling::ByPartial));
  table.add<complex::SignOp>(
      scalarRule([=](const Point &p,
                     Term d) { return p.result * imaginary(pushAngle(p, d)); },
                 [=](const Point &p, Term d) {
                   return pullAngle(p, im(d * conj(p.result)));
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
