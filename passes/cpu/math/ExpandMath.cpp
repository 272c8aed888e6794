// Expands the `math` ops that LLVM would turn into a call for each lane. What
// takes their place is arithmetic without branches, and so vectorizes:
//
//   math.exp %x   =>   n = round(%x / ln 2)
//                      r = %x - n ln 2
//                      (1 + r + r^2/2 + ...) * 2^n
//
// Upstream's polynomial approximations are for f32 alone, and flush subnormal
// results. These serve f32 and f64; 16-bit floats are computed in f32.

#include "passes/cpu/Transforms.h"
#include "passes/cpu/math/Functions.h"
#include "passes/support/Builders.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/Matchers.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace pipeline_run::cpu {

/// Gives an op's result from its floating-point operands.
using Formula = std::function<Real(ArrayRef<Real>)>;

static Formula unary(Real (*function)(Real)) {
  return [=](ArrayRef<Real> x) { return function(x[0]); };
}

static Formula binary(Real (*function)(Real, Real)) {
  return [=](ArrayRef<Real> x) { return function(x[0], x[1]); };
}

/// `x^exponent` by squaring.
static Formula wholePower(int64_t exponent) {
  return [=](ArrayRef<Real> x) {
    std::optional<Real> power;
    Real square = x[0];
    for (uint64_t bits = llvm::AbsoluteValue(exponent); bits; bits /= 2) {
      if (bits % 2)
        power = power ? *power * square : square;
      if (bits > 1)
        square = square * square;
    }
    if (!power)
      return Real(1);
    return exponent < 0 ? 1 / *power : *power;
  };
}

static Formula getPowerFormula(math::PowFOp op) {
  APFloat exponent(0.0);
  if (matchPattern(op.getRhs(), m_ConstantFloat(&exponent)))
    for (int whole : {-1, 0, 1, 2, 3})
      if (exponent.isExactlyValue(whole))
        return wholePower(whole);
  return binary(pow);
}

static Formula getPowerFormula(math::FPowIOp op) {
  APInt exponent;
  if (!matchPattern(op.getRhs(), m_ConstantInt(&exponent)) ||
      !exponent.isSignedIntN(32))
    return nullptr;
  return wholePower(exponent.getSExtValue());
}

/// Null for an op that is better left as it is.
static Formula getFormula(Operation *op) {
  auto vector = dyn_cast<VectorType>(op->getResultTypes()[0]);
  if (vector && (vector.getRank() != 1 || vector.isScalable()) &&
      isa<math::SinOp, math::CosOp, math::TanOp>(op))
    return nullptr;
  // Most processors can't round to bf16, and LLVM calls a function to do it.
  if (vector && vector.getElementType().isBF16()) {
    if (isa<arith::AddFOp>(op))
      return binary(operator+);
    if (isa<arith::SubFOp>(op))
      return binary(operator-);
    if (isa<arith::MulFOp>(op))
      return binary(operator*);
    if (isa<arith::DivFOp>(op))
      return binary(operator/);
    if (auto round = dyn_cast<arith::TruncFOp>(op);
        round && !round.getRoundingmode() &&
        getElementTypeOrSelf(round.getIn()).isF32())
      return wholePower(1);
  }
  return llvm::TypeSwitch<Operation *, Formula>(op)
      .Case([](math::AcosOp) { return unary(acos); })
      .Case([](math::AcoshOp) { return unary(acosh); })
      .Case([](math::AsinOp) { return unary(asin); })
      .Case([](math::AsinhOp) { return unary(asinh); })
      .Case([](math::AtanOp) { return unary(atan); })
      .Case([](math::Atan2Op) { return binary(atan2); })
      .Case([](math::AtanhOp) { return unary(atanh); })
      .Case([](math::CbrtOp) { return unary(cbrt); })
      .Case([](math::CosOp) { return unary(cos); })
      .Case([](math::CoshOp) { return unary(cosh); })
      .Case([](math::ErfOp) { return unary(erf); })
      .Case([](math::ErfcOp) { return unary(erfc); })
      .Case([](math::ExpOp) { return unary(exp); })
      .Case([](math::Exp2Op) { return unary(exp2); })
      .Case([](math::ExpM1Op) { return unary(expm1); })
      .Case([](math::LogOp) { return unary(log); })
      .Case([](math::Log10Op) { return unary(log10); })
      .Case([](math::Log1pOp) { return unary(log1p); })
      .Case([](math::Log2Op) { return unary(log2); })
      .Case([](math::SinOp) { return unary(sin); })
      .Case([](math::SinhOp) { return unary(sinh); })
      .Case([](math::TanOp) { return unary(tan); })
      .Case([](math::TanhOp) { return unary(tanh); })
      .Case<math::FPowIOp, math::PowFOp>(
          [](auto power) { return getPowerFormula(power); })
      .Default([](Operation *) { return nullptr; });
}

/// Rounds to the nearest bf16, and to the even one at a tie, by adding just
/// under half of its last place and then its last bit.
static Value roundToBFloat(Real x) {
  RealBuilder &b = *x.builder;
  Bits bits = toBits(x);
  Value sum = createAdd(b, bits.value, b.integer(0x7FFF));
  sum = createAdd(b, sum, ((bits >> 16) & 1).value);
  Real rounded = fromBits({&b, sum});
  // NOLINTNEXTLINE(misc-redundant-expression): only NaN differs from itself.
  Bits high = toBits(select(x == x, rounded, notANumber)) >> 16;
  Value narrow = arith::TruncIOp::create(b, b.like(b.getI16Type()), high.value);
  return arith::BitcastOp::create(b, b.like(b.getBF16Type()), narrow);
}

static void expandMathOp(Operation *op, const Machine &machine) {
  Type type = op->getResultTypes()[0], element = getElementTypeOrSelf(type);
  if (isa<TensorType>(type) ||
      !isa<Float16Type, BFloat16Type, Float32Type, Float64Type>(element))
    return;
  Formula formula = getFormula(op);
  if (!formula)
    return;
  RealBuilder b(op, type, machine.hasFma);
  if (!b.isDouble)
    b.type = b.like(b.getF32Type());
  SmallVector<Real, 2> operands;
  for (Value operand : op->getOperands())
    if (isa<FloatType>(getElementTypeOrSelf(operand)))
      operands.emplace_back(b, createFloatCast(b, operand, b.type));
  Value result = formula(operands).materialize(b);
  op->getResult(0).replaceAllUsesWith(element.isBF16()
                                          ? roundToBFloat({b, result})
                                          : createFloatCast(b, result, type));
  op->erase();
}

void expandMath(func::FuncOp function, const Machine &machine) {
  function.walk([](math::SincosOp both) {
    ImplicitLocOpBuilder b(both.getLoc(), both);
    both->replaceAllUsesWith(Values{math::SinOp::create(b, both.getOperand()),
                                    math::CosOp::create(b, both.getOperand())});
    both.erase();
  });
  function.walk([&](Operation *op) {
    if (op->getNumResults() == 1)
      expandMathOp(op, machine);
  });
}

} // namespace pipeline_run::cpu
