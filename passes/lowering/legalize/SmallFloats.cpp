// LLVM has no floats of 8 bits or fewer, and upstream computes with them by
// calling a run-time library. Here they are widened and narrowed in line, and
// all arithmetic is done in f64, which has bits enough that rounding twice
// gives what rounding once would.
//
//   %c = arith.addf %a, %b : f8E4M3FN
//   =>
//   %c = narrow(arith.addf widen(%a), widen(%b) : f64)

#include "passes/lowering/legalize/Rules.h"
#include "passes/support/Builders.h"

#include <cmath>

using namespace mlir;

namespace pipeline_run::legalize {

/// f8E8M0FNU, which is only an exponent, is left to `arith-expand`.
static bool isSmallFloat(Type type) {
  auto element = dyn_cast<FloatType>(getElementTypeOrSelf(type));
  return element && element.getWidth() <= 8 && !isa<Float8E8M0FNUType>(element);
}

namespace {
/// Converts between a scalar or vector of small floats and one of f64.
///
/// Shifted into the place of an f64's, the exponent and mantissa give the right
/// number up to a constant power of two, even for subnormals.
class SmallFloatCodec {
public:
  SmallFloatCodec(ImplicitLocOpBuilder &b, Type type)
      : b(b), type(type), element(cast<FloatType>(getElementTypeOrSelf(type))),
        format(element.getFloatSemantics()),
        storage(withElements(type, b.getIntegerType(element.getWidth()))),
        reals(withElements(type, b.getF64Type())),
        integers(withElements(type, b.getI64Type())),
        signBit(int64_t(1) << (element.getWidth() - 1)),
        shift(53 - APFloat::semanticsPrecision(format)),
        minExponent(APFloat::semanticsMinExponent(format)) {}

  Value widen(Value small);
  Value narrow(Value wide);

  Type getWideType() const { return reals; }

private:
  Value integer(int64_t value) {
    return createConstant(b, integers, double(value));
  }
  Value real(double value) { return createConstant(b, reals, value); }
  Value select(Value condition, Value then, Value otherwise) {
    return arith::SelectOp::create(b, condition, then, otherwise);
  }
  Value compare(arith::CmpIPredicate predicate, Value bits, int64_t other) {
    return arith::CmpIOp::create(b, predicate, bits, integer(other));
  }
  /// The bits that `value` rounds to.
  int64_t encode(double value) const {
    APFloat number(value);
    bool losesBits = false;
    number.convert(format, APFloat::rmNearestTiesToEven, &losesBits);
    return number.bitcastToAPInt().getZExtValue();
  }
  double getLargest() const {
    return APFloat::getLargest(format).convertToDouble();
  }
  /// If not, those bits are the format's NaN.
  bool hasNegativeZero() const { return encode(-0.0) == signBit; }

  ImplicitLocOpBuilder &b;
  Type type;
  FloatType element;
  const llvm::fltSemantics &format;
  Type storage, reals, integers;
  int64_t signBit, shift;
  int minExponent;
};
} // namespace

Value SmallFloatCodec::widen(Value small) {
  using enum arith::CmpIPredicate;
  Value bits = arith::ExtUIOp::create(
      b, integers, arith::BitcastOp::create(b, storage, small));
  Value magnitude = arith::AndIOp::create(b, bits, integer(signBit - 1));
  Value shifted = arith::ShLIOp::create(b, magnitude, integer(shift));
  Value wide =
      arith::MulFOp::create(b, arith::BitcastOp::create(b, reals, shifted),
                            real(std::ldexp(1.0, 1022 + minExponent)));
  wide = select(compare(ugt, magnitude, encode(getLargest())), real(NAN), wide);
  if (APFloat::semanticsHasInf(format))
    wide =
        select(compare(eq, magnitude, encode(INFINITY)), real(INFINITY), wide);
  if (!hasNegativeZero())
    wide = select(compare(eq, bits, signBit), real(NAN), wide);
  return select(compare(uge, bits, signBit), arith::NegFOp::create(b, wide),
                wide);
}

Value SmallFloatCodec::narrow(Value wide) {
  using enum arith::CmpIPredicate;
  Value size = arith::MinNumFOp::create(b, math::AbsFOp::create(b, wide),
                                        real(2 * getLargest()));
  // Adding a power of two that is this much larger rounds off the low bits.
  Value exponent =
      arith::AndIOp::create(b, arith::BitcastOp::create(b, integers, size),
                            integer(int64_t(0x7ff) << 52));
  Value rounder = arith::MulFOp::create(
      b,
      arith::MaxNumFOp::create(b, arith::BitcastOp::create(b, reals, exponent),
                               real(std::ldexp(1.0, minExponent))),
      real(std::ldexp(1.0, int(shift))));
  Value rounded = arith::SubFOp::create(
      b, arith::AddFOp::create(b, size, rounder), rounder);
  Value scaled = arith::MulFOp::create(
      b, rounded, real(std::ldexp(1.0, -1022 - minExponent)));
  Value bits = arith::ShRUIOp::create(
      b, arith::BitcastOp::create(b, integers, scaled), integer(shift));

  bits = select(compare(ugt, bits, encode(getLargest())),
                integer(encode(2 * getLargest())), bits);
  if (APFloat::semanticsHasNaN(format))
    bits =
        select(arith::CmpFOp::create(b, arith::CmpFPredicate::UNO, wide, wide),
               integer(encode(NAN)), bits);
  Value isNegative =
      compare(slt, arith::BitcastOp::create(b, integers, wide), 0);
  if (!hasNegativeZero())
    isNegative = arith::AndIOp::create(b, isNegative, compare(ne, bits, 0));
  bits =
      select(isNegative, arith::OrIOp::create(b, bits, integer(signBit)), bits);
  return arith::BitcastOp::create(b, type,
                                  arith::TruncIOp::create(b, storage, bits));
}

bool computesWithSmallFloats(Operation *op) {
  auto rounding = dyn_cast<arith::TruncFOp>(op);
  // A float of more than 64 bits would be rounded twice on its way down.
  if (rounding &&
      (rounding.getRoundingmode() ||
       getElementTypeOrSelf(rounding.getIn()).getIntOrFloatBitWidth() > 64))
    return false;
  return isa_and_present<arith::ArithDialect, math::MathDialect>(
             op->getDialect()) &&
         !isa<arith::BitcastOp, arith::ConstantOp, arith::ScalingExtFOp,
              arith::ScalingTruncFOp, arith::SelectOp>(op) &&
         (llvm::any_of(op->getOperandTypes(), isSmallFloat) ||
          llvm::any_of(op->getResultTypes(), isSmallFloat));
}

void emulateSmallFloats(Operation *op, RewriterBase &rewriter) {
  ImplicitLocOpBuilder b(op->getLoc(), rewriter);
  for (OpOperand &operand : op->getOpOperands())
    if (Type type = operand.get().getType(); isSmallFloat(type))
      operand.set(SmallFloatCodec(b, type).widen(operand.get()));

  if (isa<arith::ExtFOp, arith::TruncFOp>(op)) {
    Value value = op->getOperand(0);
    Type type = op->getResult(0).getType();
    if (!isSmallFloat(type))
      return rewriter.replaceOp(op, createFloatCast(b, value, type));
    SmallFloatCodec codec(b, type);
    return rewriter.replaceOp(
        op, codec.narrow(createFloatCast(b, value, codec.getWideType())));
  }

  b.setInsertionPointAfter(op);
  for (Value result : op->getResults()) {
    if (!isSmallFloat(result.getType()))
      continue;
    SmallVector<OpOperand *> uses(llvm::make_pointer_range(result.getUses()));
    SmallFloatCodec codec(b, result.getType());
    result.setType(codec.getWideType());
    Value small = codec.narrow(result);
    for (OpOperand *use : uses)
      use->set(small);
  }
}

} // namespace pipeline_run::legalize
