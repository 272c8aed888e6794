#include "passes/differentiate/Structured.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using linalg::LinalgOp;

namespace pipeline_run::differentiate {

namespace {
struct ScaledLoop {
  unsigned loop;
  int64_t factor;
  int64_t extent;
};

/// An axis that is subscripted by `origin + offset`, where only `origin` is a
/// loop of the output.
struct Window {
  unsigned axis;
  ScaledLoop origin, offset;
};
} // namespace

static std::optional<ScaledLoop> asScaledLoop(AffineExpr term,
                                              ArrayRef<int64_t> extents) {
  int64_t factor = 1;
  if (term.getKind() == AffineExprKind::Mul) {
    auto product = cast<AffineBinaryOpExpr>(term);
    auto number = dyn_cast<AffineConstantExpr>(product.getRHS());
    factor = number ? number.getValue() : 0;
    term = product.getLHS();
  }
  auto loop = dyn_cast<AffineDimExpr>(term);
  if (!loop || factor < 1 || extents[loop.getPosition()] < 1)
    return std::nullopt;
  return ScaledLoop{loop.getPosition(), factor, extents[loop.getPosition()]};
}

/// The windows of `input`, if they are of static size, its other subscripts are
/// plain loops, and no loop occurs twice.
static SmallVector<Window> windowsOf(LinalgOp op, OpOperand &input) {
  SmallVector<int64_t> extents = op.getStaticLoopRanges();
  AffineMap output = op.getMatchingIndexingMap(op.getDpsInitOperand(0));
  SmallVector<Window> windows;
  DenseSet<unsigned> seen;
  for (auto [axis, subscript] :
       llvm::enumerate(op.getMatchingIndexingMap(&input).getResults())) {
    if (auto loop = dyn_cast<AffineDimExpr>(subscript)) {
      if (!seen.insert(loop.getPosition()).second)
        return {};
      continue;
    }
    if (subscript.getKind() != AffineExprKind::Add)
      return {};
    auto sum = cast<AffineBinaryOpExpr>(subscript);
    auto origin = asScaledLoop(sum.getLHS(), extents);
    auto offset = asScaledLoop(sum.getRHS(), extents);
    if (!origin || !offset || !seen.insert(origin->loop).second ||
        !seen.insert(offset->loop).second)
      return {};
    if (!spansLoop(output, origin->loop))
      std::swap(origin, offset);
    if (!spansLoop(output, origin->loop) || spansLoop(output, offset->loop))
      return {};
    windows.push_back({static_cast<unsigned>(axis), *origin, *offset});
  }
  return windows;
}

/// Puts `tensor` at `offsets` into zeros of `sizes`.
static Value padWithZeros(Emitter &b, Value tensor,
                          ArrayRef<OpFoldResult> offsets,
                          ArrayRef<OpFoldResult> sizes) {
  Sizes strides(sizes.size(), b.getIndexAttr(1));
  Value background = zeros(b, tensor.getType(), sizes);
  return tensor::InsertSliceOp::create(b, tensor, background, offsets,
                                       sizesOf(b, tensor), strides);
}

/// Reverses `filter` along the windows, and moves the axes that it shares with
/// the input to the end, where those of the output are in a plain convolution.
/// Updates `map` to match.
static Value flipFilter(ReverseSweep &sweep, Value filter, AffineMap &map,
                        ArrayRef<Window> windows, AffineMap inputMap) {
  Emitter &b = sweep.builder;
  SmallVector<unsigned> axes, shared;
  for (unsigned axis : llvm::seq(map.getNumResults()))
    (spansLoop(inputMap, map.getDimPosition(axis)) ? shared : axes)
        .push_back(axis);
  axes.append(shared);
  Sizes filterSizes = sweep.primalSizes(filter), sizes;
  SmallVector<AffineExpr> source(axes.size());
  for (auto [loop, axis] : llvm::enumerate(axes)) {
    sizes.push_back(filterSizes[axis]);
    source[axis] = b.getAffineDimExpr(loop);
    for (const Window &window : windows)
      if (window.offset.loop == map.getDimPosition(axis))
        source[axis] = window.offset.extent - 1 - source[axis];
  }
  map = map.getSubMap(axes);

  Kernel kernel(b);
  Value element = kernel.read(
      filter, AffineMap::get(axes.size(), 0, source, b.getContext()));
  kernel.assign(newArray(b, Storage::Tensor, sizes, element.getType()),
                b.getMultiDimIdentityMap(axes.size()), element);
  return kernel.finish().front();
}

Value transposeConvolution(ReverseSweep &sweep, LinalgOp op, OpOperand &input,
                           Value cotangent) {
  SmallVector<OpOperand *> factors = factorsOf(op);
  if (factors.size() != 2 || !llvm::is_contained(factors, &input) ||
      sweep.differentiator.settings().strongZero)
    return {};
  OpOperand &filter = *factors[factors[0] == &input ? 1 : 0];
  AffineMap inputMap = op.getMatchingIndexingMap(&input);
  AffineMap filterMap = op.getMatchingIndexingMap(&filter);
  AffineMap outputMap = op.getMatchingIndexingMap(op.getDpsInitOperand(0));
  auto type = dyn_cast<RankedTensorType>(input.get().getType());
  SmallVector<Window> windows = windowsOf(op, input);
  auto isPlain = [&](const Window &window) {
    return window.origin.factor == 1 && !type.isDynamicDim(window.axis) &&
           spansLoop(filterMap, window.offset.loop) &&
           !spansLoop(filterMap, window.origin.loop);
  };
  // A fill would be inlined, and no longer give the lengths of its loops.
  if (windows.empty() || !llvm::all_of(windows, isPlain) ||
      op.getNumDpsInputs() != 2 || !filterMap.isProjectedPermutation() ||
      !outputMap.isProjectedPermutation() || splatOf(filter.get()))
    return {};

  // input[h] receives cotangent[h - k] * filter[k]. With the filter flipped and
  // the cotangent padded by the window's reach, that is padded[h + k].
  Emitter &b = sweep.builder;
  Sizes paddedSizes = sizesOf(b, cotangent);
  Sizes offsets(paddedSizes.size(), b.getIndexAttr(0));
  SmallVector<AffineExpr> read(outputMap.getResults());
  SmallVector<AffineExpr> written(inputMap.getResults());
  for (const Window &window : windows) {
    AffineExpr origin = b.getAffineDimExpr(window.origin.loop);
    unsigned axis = *outputMap.getResultPosition(origin);
    int64_t reach = window.offset.factor * (window.offset.extent - 1);
    offsets[axis] = b.getIndexAttr(reach);
    paddedSizes[axis] = b.getIndexAttr(type.getDimSize(window.axis) + reach);
    read[axis] = std::exchange(written[window.axis], origin);
  }
  Value padded = padWithZeros(b, cotangent, offsets, paddedSizes);
  Value flipped = flipFilter(sweep, filter.get(), filterMap, windows, inputMap);

  auto mapOf = [&](ArrayRef<AffineExpr> subscripts) {
    return AffineMap::get(op.getNumLoops(), 0, subscripts, b.getContext());
  };
  Kernel kernel(b);
  Value lhs = kernel.read(padded, mapOf(read));
  Value rhs = kernel.read(flipped, filterMap);
  kernel.addTo(sweep.takeOrZero(input.get()), mapOf(written),
               arith::MulFOp::create(kernel.body, lhs, rhs));
  return kernel.finish().front();
}

std::optional<Tiling> Tiling::match(LinalgOp op, OpOperand &input) {
  SmallVector<Window> windows = windowsOf(op, input);
  if (windows.empty() || !llvm::all_of(windows, [](const Window &window) {
        return window.offset.factor == 1 &&
               window.origin.factor == window.offset.extent;
      }))
    return std::nullopt;

  Tiling tiling;
  MLIRContext *context = op.getContext();
  SmallVector<AffineExpr> subscripts;
  const Window *window = windows.begin();
  for (auto [axis, subscript] :
       llvm::enumerate(op.getMatchingIndexingMap(&input).getResults())) {
    int64_t first = subscripts.size();
    if (window == windows.end() || window->axis != axis) {
      subscripts.push_back(subscript);
      tiling.axes.push_back({first});
      continue;
    }
    subscripts.push_back(getAffineDimExpr(window->origin.loop, context));
    subscripts.push_back(getAffineDimExpr(window->offset.loop, context));
    tiling.axes.push_back({first, first + 1});
    ++window;
  }
  tiling.map = AffineMap::get(op.getNumLoops(), 0, subscripts, context);
  tiling.inputType = cast<RankedTensorType>(input.get().getType());
  if (!tiling.map.isPermutation())
    return std::nullopt;
  return tiling;
}

Value Tiling::untile(Emitter &b, Value tiled,
                     ArrayRef<OpFoldResult> inputSizes) const {
  Value covered = tensor::CollapseShapeOp::create(b, tiled, axes);
  if (covered.getType() == inputType)
    return covered;
  Sizes origin(inputSizes.size(), b.getIndexAttr(0));
  return padWithZeros(b, covered, origin, inputSizes);
}

} // namespace pipeline_run::differentiate
