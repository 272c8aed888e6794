#include "core/interpret/rules/Arithmetic.h"

#include "mlir/IR/DialectResourceBlobManager.h"

using namespace mlir;

namespace pipeline_run::interpret {

using Kind = arith::AtomicRMWKind;

APInt getDivisor(const Lane &x) {
  APInt divisor = x.integer(1);
  if (divisor.isZero())
    x.e.undefined("division by zero");
  return divisor;
}

APInt divideSigned(const Lane &x, APInt::Rounding rounding) {
  APInt divisor = getDivisor(x);
  if (x.integer(0).isMinSignedValue() && divisor.isAllOnes())
    x.e.undefined("division of the smallest integer by -1");
  return llvm::APIntOps::RoundingSDiv(x.integer(0), divisor, rounding);
}

APInt divideUnsigned(const Lane &x, APInt::Rounding rounding) {
  return llvm::APIntOps::RoundingUDiv(x.integer(0), getDivisor(x), rounding);
}

std::optional<APInt> shift(const Lane &x, APInt (APInt::*how)(unsigned) const) {
  APInt amount = x.integer(1);
  if (amount.uge(amount.getBitWidth()))
    return std::nullopt;
  return (x.integer(0).*how)(amount.getZExtValue());
}

APFloat multiplyAndAdd(const Lane &x) {
  APFloat result = x.exact(0);
  result.fusedMultiplyAdd(x.exact(1), x.exact(2), APFloat::rmNearestTiesToEven);
  return result;
}

bool compare(arith::CmpIPredicate predicate, const APInt &a, const APInt &b) {
  using enum arith::CmpIPredicate;
  switch (predicate) {
  case eq:
    return a == b;
  case ne:
    return a != b;
  case slt:
    return a.slt(b);
  case sle:
    return a.sle(b);
  case sgt:
    return a.sgt(b);
  case sge:
    return a.sge(b);
  case ult:
    return a.ult(b);
  case ule:
    return a.ule(b);
  case ugt:
    return a.ugt(b);
  case uge:
    return a.uge(b);
  }
  llvm_unreachable("unknown predicate");
}

static APInt combineIntegers(Kind kind, const APInt &a, const APInt &b) {
  switch (kind) {
  case Kind::addi:
    return a + b;
  case Kind::muli:
    return a * b;
  case Kind::andi:
    return a & b;
  case Kind::ori:
    return a | b;
  case Kind::xori:
    return a ^ b;
  case Kind::maxs:
    return llvm::APIntOps::smax(a, b);
  case Kind::maxu:
    return llvm::APIntOps::umax(a, b);
  case Kind::mins:
    return llvm::APIntOps::smin(a, b);
  default:
    return llvm::APIntOps::umin(a, b);
  }
}

static double combineFloats(Kind kind, double a, double b) {
  if (kind == Kind::addf || kind == Kind::mulf)
    return kind == Kind::addf ? a + b : a * b;
  bool ignoresNaN = kind == Kind::maxnumf || kind == Kind::minnumf;
  if (std::isnan(a) || std::isnan(b))
    return std::isnan(a) == ignoresNaN ? b : a;
  bool isLess = a < b || (a == b && std::signbit(a));
  return isLess == (kind == Kind::minimumf || kind == Kind::minnumf) ? a : b;
}

Scalar combine(Kind kind, const Element &element, Scalar a, Scalar b) {
  if (kind == Kind::assign || b.taint)
    return b;
  if (a.taint)
    return a;
  if (element.kind == Element::Kind::Integer)
    return Element::from(
        combineIntegers(kind, element.toInteger(a), element.toInteger(b)));
  return element.from(
      combineFloats(kind, element.toReal(a.low), element.toReal(b.low)));
}

Scalar getIdentity(Kind kind, const Element &element) {
  switch (kind) {
  case Kind::muli:
    return {1};
  case Kind::mulf:
    return element.from(1.0);
  case Kind::andi:
  case Kind::minu:
    return Element::from(APInt::getAllOnes(element.width));
  case Kind::maxs:
    return Element::from(APInt::getSignedMinValue(element.width));
  case Kind::mins:
    return Element::from(APInt::getSignedMaxValue(element.width));
  case Kind::maximumf:
    return element.from(-HUGE_VAL);
  case Kind::minimumf:
    return element.from(HUGE_VAL);
  case Kind::maxnumf:
  case Kind::minnumf:
    return element.from(std::nan(""));
  default:
    return {};
  }
}

static Scalar readScalar(Attribute attribute) {
  if (auto integer = dyn_cast<IntegerAttr>(attribute))
    return Element::from(integer.getValue());
  if (auto real = dyn_cast<FloatAttr>(attribute))
    return Element::from(real.getValue().bitcastToAPInt());
  auto parts = cast<ArrayAttr>(attribute);
  return {readScalar(parts[0]).low, readScalar(parts[1]).low};
}

template <typename T, typename Convert>
static bool readElements(const Evaluation &e, ElementsAttr elements,
                         const View &view, Convert convert) {
  auto values = elements.tryGetValues<T>();
  if (!values)
    return false;
  auto next = values->begin();
  for (int64_t position : llvm::seq(view.getNumElements()))
    e.storeAt(view, position, convert(*next++));
  return true;
}

Datum readAttribute(const Evaluation &e, Attribute attribute,
                    const Element &element) {
  if (isa<IntegerAttr, FloatAttr, ArrayAttr>(attribute))
    return readScalar(attribute);
  auto elements = dyn_cast<ElementsAttr>(attribute);
  if (!elements)
    e.giveUp("cannot read this attribute");
  ArrayRef<int64_t> shape = elements.getShapedType().getShape();
  if (auto splat = dyn_cast<SplatElementsAttr>(attribute))
    return e.splat(readScalar(splat.getSplatValue<Attribute>()), element,
                   shape);

  View view = e.create(element, shape);
  if (auto resource = dyn_cast<DenseResourceElementsAttr>(attribute)) {
    ArrayRef<char> bytes = resource.getData();
    if (bytes.size() != view.buffer->bytes.size())
      e.giveUp("cannot read this resource, whose data is missing or packed");
    view.buffer->bytes = bytes;
    llvm::fill(view.buffer->taints, 0);
    return view;
  }
  auto bitsOf = [](const APFloat &value) {
    return Element::from(value.bitcastToAPInt());
  };
  bool wasRead =
      element.kind == Element::Kind::Integer
          ? readElements<APInt>(e, elements, view,
                                [](const APInt &x) { return Element::from(x); })
      : element.kind == Element::Kind::Float
          ? readElements<APFloat>(e, elements, view, bitsOf)
          : readElements<Attribute>(e, elements, view, readScalar);
  if (!wasRead)
    e.giveUp("cannot read this attribute");
  return view;
}

} // namespace pipeline_run::interpret
