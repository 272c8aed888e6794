// `linalg` has no op for a scan, so StableHLO's converter reduces a window that
// is as long as the whole axis. That takes quadratic time:
//
//   %p     = pad %x with n - 1 zeros in front        %sum = 0
//   %y[i] += %p[i + k]   for k < n             =>    for i:
//                                                      %sum += %x[i]
//                                                      %y[i] = %sum
//
// The padding must leave the initial value unchanged. Then the loop combines
// the same elements in the same order, whatever the body does. With the padding
// behind, the loop runs backwards, which reassociates.

#include "passes/decompose/Idioms.h"

#include "passes/support/GenericBuilder.h"
#include "passes/support/Index.h"
#include "passes/support/Remarks.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using linalg::LinalgOp;

namespace pipeline_run {

/// With fewer elements than this behind the axis, slices would fill no vector.
constexpr int64_t leastScannedSlice = 8;

namespace {
struct Scan {
  static std::optional<Scan> match(LinalgOp op);
  Value emit(ImplicitLocOpBuilder &b) const;

  Value combine(ImplicitLocOpBuilder &b, Value element, Value running) const;
  Value emitOnScalars(ImplicitLocOpBuilder &b, Value result) const;
  Value emitOnSlices(ImplicitLocOpBuilder &b, Value result) const;
  Value emitTransposed(ImplicitLocOpBuilder &b, Value result) const;
  Value getPosition(ImplicitLocOpBuilder &b, Value trip) const {
    return isReversed ? (length - 1 - Index(b, trip)).materialize(b) : trip;
  }

  Block *body;
  Value source;
  TypedAttr initial;
  unsigned axis;
  int64_t length;
  bool isReversed;
};
} // namespace

/// The number that `value`, or each of its elements, is known to be.
static TypedAttr getUniformNumber(Value value) {
  if (TypedAttr constant; matchPattern(value, m_Constant(&constant))) {
    if (auto splat = dyn_cast<SplatElementsAttr>(constant))
      return dyn_cast<TypedAttr>(splat.getSplatValue<Attribute>());
    return isa<IntegerAttr, FloatAttr>(constant) ? constant : nullptr;
  }
  Operation *op = value.getDefiningOp();
  if (isa_and_present<tensor::ExtractOp, tensor::SplatOp>(op))
    return getUniformNumber(op->getOperand(0));
  auto copy = dyn_cast_if_present<LinalgOp>(op);
  if (!copy || copy.getNumDpsInits() != 1 ||
      !overwritesInit(copy, *copy.getDpsInitOperand(0)))
    return nullptr;
  Value yielded = copy.getBlock()->getTerminator()->getOperand(0);
  if (auto element = dyn_cast<BlockArgument>(yielded);
      element && element.getOwner() == copy.getBlock())
    yielded = copy.getMatchingOpOperand(element)->get();
  return getUniformNumber(yielded);
}

/// Whether `body` yields `number` if both its element and its running value are
/// that number.
static bool isFixedPoint(Block &body, TypedAttr number) {
  DenseMap<Value, Attribute> known = {{body.getArguments().front(), number},
                                      {body.getArguments().back(), number}};
  auto lookUp = [&](Value value) -> Attribute {
    return known.contains(value) ? known.at(value) : getUniformNumber(value);
  };
  for (Operation &step : body.without_terminator()) {
    SmallVector<OpFoldResult> folded;
    if (failed(
            step.fold(llvm::map_to_vector(step.getOperands(), lookUp), folded)))
      return false;
    for (auto [result, outcome] : llvm::zip(step.getResults(), folded)) {
      Attribute constant = isa<Value>(outcome) ? lookUp(cast<Value>(outcome))
                                               : cast<Attribute>(outcome);
      known[result] = constant;
    }
  }
  return lookUp(body.getTerminator()->getOperand(0)) == number;
}

/// Whether `body` is one `arith` op that takes its two values in any order.
static bool mayReorder(Block &body) {
  Operation *combiner = body.getTerminator()->getOperand(0).getDefiningOp();
  Values both = {body.getArguments().front(), body.getArguments().back()};
  return combiner && combiner->hasTrait<OpTrait::IsCommutative>() &&
         isa<arith::ArithDialect>(combiner->getDialect()) &&
         combiner->getNumResults() == 1 &&
         std::ranges::is_permutation(Values(combiner->getOperands()), both);
}

/// The one axis along which `op` slides a window, and that window's length.
static std::optional<std::pair<unsigned, int64_t>> findWindow(LinalgOp op) {
  SmallVector<int64_t> extents = op.getStaticLoopRanges();
  AffineMap read = op.getIndexingMapsArray().front();
  AffineMap written = op.getIndexingMapsArray().back();
  if (!written.isProjectedPermutation() ||
      read.getNumResults() != written.getNumResults())
    return std::nullopt;
  std::optional<unsigned> window;
  for (auto [loop, extent] : llvm::enumerate(extents)) {
    if (spansLoop(written, loop))
      continue;
    if (extent == 1)
      read = read.replace(getAffineDimExpr(loop, op.getContext()),
                          getAffineConstantExpr(0, op.getContext()),
                          read.getNumDims(), 0);
    else if (std::exchange(window, loop) || extent < 1)
      return std::nullopt;
  }
  if (!window)
    return std::nullopt;
  for (unsigned axis : llvm::seq(written.getNumResults())) {
    SmallVector<AffineExpr> sliding(written.getResults());
    sliding[axis] = sliding[axis] + getAffineDimExpr(*window, op.getContext());
    if (llvm::equal(sliding, read.getResults()))
      return std::pair(axis, extents[*window]);
  }
  return std::nullopt;
}

std::optional<Scan> Scan::match(LinalgOp op) {
  // The second input only gives the shape of the window.
  if (op.getNumDpsInputs() != 2 || op->getNumResults() != 1 ||
      op.payloadUsesValueFromOperand(op.getDpsInputOperand(1)))
    return std::nullopt;
  auto pad = op->getOperand(0).getDefiningOp<tensor::PadOp>();
  if (!pad || pad.getSourceType() != op->getResult(0).getType() ||
      !pad.getConstantPaddingValue() || op.hasIndexSemantics() ||
      !isMemoryEffectFree(op))
    return std::nullopt;
  auto window = findWindow(op);
  TypedAttr initial = getUniformNumber(op.getDpsInits()[0]);
  if (!window || !initial ||
      initial != getUniformNumber(pad.getConstantPaddingValue()))
    return std::nullopt;

  auto [axis, length] = *window;
  Sizes before = pad.getMixedLowPad(), behind = pad.getMixedHighPad();
  bool isReversed = isZeroInteger(before[axis]);
  OpFoldResult &padding = (isReversed ? behind : before)[axis];
  if (pad.getSourceType().getDimSize(axis) != length ||
      !isConstantIntValue(padding, length - 1))
    return std::nullopt;
  padding = Builder(op).getIndexAttr(0);
  Block *body = op.getBlock();
  if (!llvm::all_of(llvm::concat<OpFoldResult>(before, behind),
                    isZeroInteger) ||
      (isReversed && !mayReorder(*body)) || !isFixedPoint(*body, initial))
    return std::nullopt;
  return Scan{body, pad.getSource(), initial, axis, length, isReversed};
}

Value Scan::combine(ImplicitLocOpBuilder &b, Value element,
                    Value running) const {
  IRMapping values;
  values.map(body->getArguments().front(), element);
  values.map(body->getArguments().back(), running);
  for (Operation &step : body->without_terminator())
    b.clone(step, values);
  return values.lookupOrDefault(body->getTerminator()->getOperand(0));
}

/// Scans one line at a time.
Value Scan::emitOnScalars(ImplicitLocOpBuilder &b, Value result) const {
  Sizes others = getSizes(b, source);
  others.erase(others.begin() + axis);
  return createLoopNest(b, others, result, [&](Values at, Value soFar) {
    auto step = [&](Value trip, ValueRange carried) -> Values {
      at.insert(at.begin() + axis, getPosition(b, trip));
      Value next = combine(b, readElement(b, source, at), carried[1]);
      return {writeElement(b, next, carried[0], at), next};
    };
    Values start = {soFar, arith::ConstantOp::create(b, initial)};
    return createFor(b, b.getIndexAttr(length), start, step)[0];
  });
}

/// Scans all lines at once.
Value Scan::emitOnSlices(ImplicitLocOpBuilder &b, Value result) const {
  Slice slice(b, getSizes(b, source));
  Sizes others = slice.sizes;
  others.erase(others.begin() + axis);
  slice.sizes[axis] = b.getIndexAttr(1);
  Value blank = createScratch(b, Storage::Tensor, others, initial.getType());
  Values start = {result,
                  fill(b, blank, arith::ConstantOp::create(b, initial))};
  auto step = [&](Value trip, ValueRange carried) -> Values {
    slice.offsets[axis] = getPosition(b, trip);
    Value elements = extractSlice(b, source, slice,
                                  cast<ShapedType>(blank.getType()).getShape());
    Value next = mapElements(b, {elements, carried[1]},
                             [&](ImplicitLocOpBuilder &inner, Values pair) {
                               return combine(inner, pair[0], pair[1]);
                             });
    return {insertSlice(b, next, carried[0], slice), next};
  };
  return createFor(b, b.getIndexAttr(length), start, step)[0];
}

/// Each step on scalars would wait for the one before. With the axis moved to
/// the front, the lines lie side by side.
Value Scan::emitTransposed(ImplicitLocOpBuilder &b, Value result) const {
  AffineMap all = getIdentityMap(source);
  AffineMap moved = all.dropResult(axis).insertResult(all.getResult(axis), 0);
  auto createMoved = [&] {
    return createScratch(
        b, Storage::Tensor,
        applyPermutationMap<OpFoldResult>(moved, getSizes(b, source)),
        initial.getType());
  };
  GenericBuilder forth(b), back(b);
  forth.assign(createMoved(), moved, forth.read(source, all));
  Scan outermost = *this;
  outermost.source = forth.finish().front();
  outermost.axis = 0;
  back.assign(result, all,
              back.read(outermost.emitOnSlices(b, createMoved()), moved));
  return back.finish().front();
}

Value Scan::emit(ImplicitLocOpBuilder &b) const {
  Value result =
      createScratch(b, Storage::Tensor, getSizes(b, source), initial.getType());
  auto type = cast<ShapedType>(source.getType());
  ArrayRef<int64_t> inner = type.getShape().drop_front(axis + 1);
  if (ShapedType::isDynamicShape(inner) ||
      ShapedType::getNumElements(inner) >= leastScannedSlice)
    return emitOnSlices(b, result);
  if (type.hasStaticShape() &&
      type.getNumElements() / length >= leastScannedSlice)
    return emitTransposed(b, result);
  return emitOnScalars(b, result);
}

void rewriteScansAsLoops(Operation *root, StringRef pass) {
  root->walk([&](LinalgOp op) {
    std::optional<Scan> scan = Scan::match(op);
    if (!scan)
      return;
    remarkApplied(op.getLoc(), pass,
                  "rewrote " + op->getName().getStringRef() + " as a scan");
    ImplicitLocOpBuilder b(op.getLoc(), op);
    Value result = op->getResult(0);
    result.replaceAllUsesWith(castTensor(b, scan->emit(b), result.getType()));
    Operation *pad = op->getOperand(0).getDefiningOp();
    op->erase();
    if (pad->use_empty())
      pad->erase();
  });
}

} // namespace pipeline_run
