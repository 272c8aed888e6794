#include "passes/support/Builders.h"

#include "passes/support/GenericBuilder.h"

#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Complex/IR/Complex.h"

using namespace mlir;

namespace pipeline_run {

Value createConstant(ImplicitLocOpBuilder &b, Type type, double value) {
  if (auto complex = dyn_cast<ComplexType>(type)) {
    Type part = complex.getElementType();
    return complex::ConstantOp::create(
        b, type,
        b.getArrayAttr({b.getFloatAttr(part, value), b.getFloatAttr(part, 0)}));
  }
  Type element = getElementTypeOrSelf(type);
  TypedAttr number =
      isa<FloatType>(element)
          ? TypedAttr(b.getFloatAttr(element, value))
          : TypedAttr(b.getIntegerAttr(element, static_cast<int64_t>(value)));
  if (auto vector = dyn_cast<VectorType>(type))
    number = DenseElementsAttr::get(vector, number);
  return arith::ConstantOp::create(b, number);
}

Value createIndex(ImplicitLocOpBuilder &b, int64_t value) {
  return arith::ConstantIndexOp::create(b, value);
}

Value asValue(ImplicitLocOpBuilder &b, OpFoldResult index) {
  return getValueOrCreateConstantIndexOp(b, b.getLoc(), index);
}

Values asValues(ImplicitLocOpBuilder &b, ArrayRef<OpFoldResult> indices) {
  return getValueOrCreateConstantIndexOp(b, b.getLoc(), indices);
}

Value createAdd(ImplicitLocOpBuilder &b, Value lhs, Value rhs) {
  if (isa<TensorType>(lhs.getType()))
    return mapElements(b, {lhs, rhs}, [](auto &body, ValueRange terms) {
      return createAdd(body, terms[0], terms[1]);
    });
  if (isa<ComplexType>(lhs.getType()))
    return complex::AddOp::create(b, lhs, rhs);
  if (isa<FloatType>(getElementTypeOrSelf(lhs)))
    return arith::AddFOp::create(b, lhs, rhs);
  return arith::AddIOp::create(b, lhs, rhs);
}

Value createFloatCast(ImplicitLocOpBuilder &b, Value value, Type type) {
  if (value.getType() == type)
    return value;
  Type from = getElementTypeOrSelf(value), to = getElementTypeOrSelf(type);
  if (isa<TensorType>(type))
    return mapElements(b, value, [&](auto &body, ValueRange elements) {
      return createFloatCast(body, elements[0], to);
    });
  if (auto complex = dyn_cast<ComplexType>(type)) {
    Type part = complex.getElementType();
    Value re = createFloatCast(b, complex::ReOp::create(b, value), part);
    Value im = createFloatCast(b, complex::ImOp::create(b, value), part);
    return complex::CreateOp::create(b, type, re, im);
  }
  if (from.getIntOrFloatBitWidth() < to.getIntOrFloatBitWidth())
    return arith::ExtFOp::create(b, type, value);
  return arith::TruncFOp::create(b, type, value);
}

scf::ForOp createFor(ImplicitLocOpBuilder &b, Value lower, Value upper,
                     Value step, ValueRange inits, LoopBody body) {
  return scf::ForOp::create(
      b, lower, upper, step, inits,
      [&](OpBuilder &, Location, Value index, ValueRange carried) {
        scf::YieldOp::create(b, body(index, carried));
      });
}

Values createFor(ImplicitLocOpBuilder &b, OpFoldResult count, ValueRange inits,
                 LoopBody body) {
  Value zero = createIndex(b, 0), one = createIndex(b, 1);
  return createFor(b, zero, asValue(b, count), one, inits, body).getResults();
}

Value createLoopNest(ImplicitLocOpBuilder &b, ArrayRef<OpFoldResult> counts,
                     Value init, function_ref<Value(Values, Value)> body) {
  Values zeros(counts.size(), createIndex(b, 0));
  Values ones(counts.size(), createIndex(b, 1));
  auto trip = [&](OpBuilder &, Location, ValueRange at, ValueRange carried) {
    return scf::ValueVector{body(at, carried.front())};
  };
  return scf::buildLoopNest(b, b.getLoc(), zeros, asValues(b, counts), ones,
                            init, trip)
      .results.front();
}

Values createIf(ImplicitLocOpBuilder &b, Value condition, ValueRange otherwise,
                function_ref<Values()> then) {
  return scf::IfOp::create(
             b, condition,
             [&](OpBuilder &, Location) { scf::YieldOp::create(b, then()); },
             [&](OpBuilder &, Location) { scf::YieldOp::create(b, otherwise); })
      .getResults();
}

void createIf(ImplicitLocOpBuilder &b, Value condition,
              function_ref<void()> then, function_ref<void()> otherwise) {
  if (std::optional<int64_t> known = getConstantIntValue(condition)) {
    if (function_ref<void()> taken = *known ? then : otherwise)
      taken();
    return;
  }
  auto branch = scf::IfOp::create(b, condition, bool(otherwise));
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToStart(branch.thenBlock());
  then();
  if (otherwise) {
    b.setInsertionPointToStart(branch.elseBlock());
    otherwise();
  }
}

/// Converts a count, which is never negative, to or from `index`.
static Value castCount(ImplicitLocOpBuilder &b, Value count, Type type) {
  if (count.getType() == type)
    return count;
  return b.createOrFold<arith::IndexCastUIOp>(type, count);
}

Value createTripCount(ImplicitLocOpBuilder &b, Value lower, Value upper,
                      Value step, bool isUnsigned) {
  // The distance between the bounds always fits if it is read as unsigned.
  Value end = isUnsigned ? b.createOrFold<arith::MaxUIOp>(lower, upper)
                         : b.createOrFold<arith::MaxSIOp>(lower, upper);
  Value distance = b.createOrFold<arith::SubIOp>(end, lower);
  // The step of a loop that is never entered may be zero.
  Value divisor = b.createOrFold<arith::MaxUIOp>(
      step, createConstant(b, step.getType(), 1));
  return castCount(b, b.createOrFold<arith::CeilDivUIOp>(distance, divisor),
                   b.getIndexType());
}

Value createInductionValue(ImplicitLocOpBuilder &b, Value lower, Value step,
                           Value trips) {
  Value distance =
      b.createOrFold<arith::MulIOp>(castCount(b, trips, step.getType()), step);
  return b.createOrFold<arith::AddIOp>(distance, lower);
}

} // namespace pipeline_run
