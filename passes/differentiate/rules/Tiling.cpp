#include "passes/differentiate/rules/Structured.h"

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
  tiling.inputType =
      cast<RankedTensorType>(getCotangentType(input.get().getType()));
  if (!tiling.map.isPermutation())
    return std::nullopt;
  return tiling;
}

Value Tiling::untile(ImplicitLocOpBuilder &b, Value tiled,
                     ArrayRef<OpFoldResult> inputSizes) const {
  Value covered = tensor::CollapseShapeOp::create(b, tiled, axes);
  if (covered.getType() == inputType)
    return covered;
  Value background = createZeros(b, inputType, inputSizes);
  return insertSlice(b, covered, background, Slice(b, getSizes(b, covered)));
}

} // namespace pipeline_run::differentiate
