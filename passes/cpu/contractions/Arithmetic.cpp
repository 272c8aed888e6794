#include "passes/cpu/contractions/Arithmetic.h"

#include "passes/fusion/Legality.h"

#include <cmath>

using namespace mlir;
using linalg::LinalgOp;

namespace pipeline_run::cpu {

/// Converts between the types of a contraction. Integers are signed, and go to
/// and from floats only where both hold them exactly.
static Value convertElements(Emitter &emitter, Value value, Type element) {
  Type from = getElementTypeOrSelf(value),
       to = withElements(value.getType(), element);
  if (from == element)
    return value;
  if (from.isFloat() && element.isFloat())
    return createFloatCast(emitter, value, to);
  if (element.isFloat())
    return arith::SIToFPOp::create(emitter, to, value);
  if (from.isFloat()) {
    Type whole = withElements(value.getType(), emitter.getI32Type());
    return convertElements(
        emitter, arith::FPToSIOp::create(emitter, whole, value), element);
  }
  if (from.getIntOrFloatBitWidth() < element.getIntOrFloatBitWidth())
    return arith::ExtSIOp::create(emitter, to, value);
  return arith::TruncIOp::create(emitter, to, value);
}

/// A bound on the magnitude of an integer factor. It follows extensions, and
/// the zero points of quantized operands.
double Arithmetic::getLargestFactor(Side side) const {
  auto getLargest = [](Type type) {
    return type.isSignlessInteger()
               ? std::ldexp(1, int(type.getIntOrFloatBitWidth()) - 1)
               : HUGE_VAL;
  };
  Type type = stored[side];
  double largest = getLargest(type);
  for (const ScalarCode::Step &step : prologues[side].steps) {
    StringRef name = step.name.getStringRef();
    if (name == arith::ExtUIOp::getOperationName())
      largest = 2 * getLargest(type) - 1;
    else if (name == arith::SubIOp::getOperationName() &&
             step.operands[1].constant)
      largest += std::abs(
          double(cast<IntegerAttr>(step.operands[1].constant).getInt()));
    else if (name != arith::ExtSIOp::getOperationName())
      largest = getLargest(step.type);
    type = step.type;
  }
  return largest;
}

std::optional<Arithmetic> Arithmetic::match(LinalgOp op, const LoopNest &nest) {
  SmallVector<fusion::Factor, 2> factors = fusion::getFactors(op);
  auto isPlain = [](Operation &scalar) {
    return isMemoryEffectFree(&scalar) &&
           llvm::all_of(scalar.getResultTypes(), fitsInVectors);
  };
  auto holdsNumbers = [](const Stream &stream) {
    return stream.buffer && canStore(stream.element.getType());
  };
  if (factors.empty() || op.hasIndexSemantics() ||
      nest.outputs.front() != Result ||
      !llvm::all_of(nest.streams, holdsNumbers) ||
      !llvm::all_of(*op.getBlock(), isPlain))
    return std::nullopt;
  if (op.getMatchingBlockArgument(factors[Left].input) !=
      nest.streams[Left].element)
    std::swap(factors[Left], factors[Right]);

  Arithmetic arithmetic;
  for (Side side : {Left, Right, Result})
    arithmetic.stored[side] = nest.streams[side].element.getType();
  for (Side side : {Left, Right})
    arithmetic.prologues[side] = ScalarCode::record(
        op, {nest.streams[side].element}, factors[side].steps);

  // Floats multiply faster than integers do, and f32 sums a block of products
  // of bytes without rounding.
  Builder types(op.getContext());
  Type result = arithmetic.stored[Result];
  bool fitsInFloat = result.isFloat() ||
                     arithmetic.getLargestFactor(Left) *
                             arithmetic.getLargestFactor(Right) * blockDepth <=
                         0x1p24;
  if (fitsInFloat)
    arithmetic.summed = result.isF64() ? result : types.getF32Type();
  else
    arithmetic.summed =
        types.getIntegerType(result.getIntOrFloatBitWidth() > 32 ? 64 : 32);
  return arithmetic;
}

Value Arithmetic::prepare(Emitter &emitter, Side side, Value elements) const {
  return convertElements(emitter, prologues[side].emit(emitter, {elements}),
                         summed);
}

void Arithmetic::addToResult(Emitter &emitter, Value sums, Value buffer,
                             Index at, Value overwrite,
                             function_ref<Value(Value)> finish) const {
  // A narrow float is rounded once, after the addition.
  Type result = stored[Result], added = result.isFloat() ? summed : result;
  sums = convertElements(emitter, sums, added);
  auto store = [&](Value value) {
    value = convertElements(emitter, value, result);
    emitter.store(finish ? finish(value) : value, buffer, at);
  };
  createIf(
      emitter, overwrite, [&] { store(sums); },
      [&] {
        Value old = emitter.loadLike(sums, buffer, at);
        store(createAdd(emitter, convertElements(emitter, old, added), sums));
      });
}

} // namespace pipeline_run::cpu
