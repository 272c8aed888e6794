#include "passes/cpu/loops/LoopNest.h"

#include "passes/analysis/Views.h"
#include "passes/support/LoopBounds.h"
#include "passes/support/Remarks.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using linalg::LinalgOp;

namespace pipeline_run::cpu {

namespace {
/// An affine expression as a constant plus a multiple of each loop's index.
struct LinearForm {
  static std::optional<LinearForm> get(AffineExpr expr, unsigned numLoops) {
    LinearForm form{SmallVector<int64_t>(numLoops)};
    return form.add(expr, 1) ? std::optional(form) : std::nullopt;
  }

  bool add(AffineExpr expr, int64_t factor) {
    if (auto loop = dyn_cast<AffineDimExpr>(expr)) {
      factors[loop.getPosition()] += factor;
      return true;
    }
    if (auto number = dyn_cast<AffineConstantExpr>(expr)) {
      constant += factor * number.getValue();
      return true;
    }
    auto binary = dyn_cast<AffineBinaryOpExpr>(expr);
    if (expr.getKind() == AffineExprKind::Add)
      return add(binary.getLHS(), factor) && add(binary.getRHS(), factor);
    if (expr.getKind() != AffineExprKind::Mul)
      return false;
    auto scale = dyn_cast<AffineConstantExpr>(binary.getRHS());
    return scale && add(binary.getLHS(), factor * scale.getValue());
  }

  SmallVector<int64_t> factors;
  int64_t constant = 0;
};
} // namespace

/// The buffer that `buffer` is a part or another shape of. The views into an
/// arena count as buffers of their own.
static Value getWhole(Value buffer) {
  return getUnderlyingBuffer(buffer, [](Value view) {
    return isa<memref::ViewOp>(view.getDefiningOp());
  });
}

/// Whether one trip may touch, under another name, what another trip writes.
static bool overlapsItself(LinalgOp op) {
  for (OpOperand &init : op.getDpsInitsMutable()) {
    Value whole = getWhole(init.get());
    AffineMap map = op.getMatchingIndexingMap(&init);
    auto overlaps = [&](OpOperand &other) {
      bool isInPlace = op.isDpsInput(&other) && other.get() == init.get() &&
                       map.isPermutation() &&
                       op.getMatchingIndexingMap(&other) == map;
      return &other != &init && !isInPlace && getWhole(other.get()) == whole &&
             (op.isDpsInit(&other) || op.payloadUsesValueFromOperand(&other));
    };
    WalkResult inBody = op.getBlock()->walk([&](Operation *scalar) {
      return llvm::is_contained(
                 llvm::map_range(scalar->getOperands(), getWhole), whole)
                 ? WalkResult::interrupt()
                 : WalkResult::advance();
    });
    if (inBody.wasInterrupted() || llvm::any_of(op->getOpOperands(), overlaps))
      return true;
  }
  return false;
}

std::optional<StringRef> findLoopNestObstacle(LinalgOp op) {
  if (!op.hasPureBufferSemantics())
    return "it works on tensors";
  for (OpOperand &operand : op->getOpOperands()) {
    auto type = dyn_cast<MemRefType>(operand.get().getType());
    if (type && (!type.isStrided() || type.getMemorySpace()))
      return "an operand is not a strided buffer in the default memory space";
    for (AffineExpr expr : op.getMatchingIndexingMap(&operand).getResults())
      if (!LinearForm::get(expr, op.getNumLoops()))
        return "an indexing map is not linear";
  }
  if (overlapsItself(op))
    return "an output shares its buffer with another operand";
  return std::nullopt;
}

linalg::FillOp findPrecedingFill(LinalgOp op) {
  Operation *previous = op->getPrevNode();
  while (previous && isMemoryEffectFree(previous))
    previous = previous->getPrevNode();
  auto fill = dyn_cast_if_present<linalg::FillOp>(previous);
  return fill && llvm::equal(fill.getOutputs(), op.getDpsInits()) ? fill
                                                                  : nullptr;
}

/// Appends the stream of `operand`'s elements, which `map` finds, to `nest`.
static void addStream(Emitter &emitter, OpOperand &operand, AffineMap map,
                      LoopNest &nest) {
  auto op = cast<LinalgOp>(operand.getOwner());
  auto layout =
      memref::ExtractStridedMetadataOp::create(emitter, operand.get());
  SmallVector<OpFoldResult> sizes = layout.getConstifiedMixedSizes();
  SmallVector<OpFoldResult> strides = layout.getConstifiedMixedStrides();
  Index start = emitter.wrap(layout.getConstifiedMixedOffset());
  Index end = start + 1;
  for (Loop &loop : nest.loops)
    loop.steps.emplace_back();

  // A dynamic stride is guessed as that of a dense, row-major layout.
  double guessedStride = 1;
  for (unsigned axis : llvm::reverse(llvm::seq(map.getNumResults()))) {
    Index size = emitter.wrap(sizes[axis]);
    Index stride = emitter.wrap(strides[axis]);
    if (std::optional<int64_t> known = stride.getConstant())
      guessedStride = std::abs(*known);
    LinearForm form = *LinearForm::get(map.getResult(axis), map.getNumDims());
    // A subscript that depends on one loop alone tells that loop's trips apart.
    bool hasOneLoop =
        llvm::count_if(form.factors, [](int64_t f) { return f != 0; }) == 1;
    for (auto [loop, factor] : llvm::zip_equal(nest.loops, form.factors)) {
      StreamStep &step = loop.steps.back();
      step.stride = step.stride + stride * factor;
      step.distance += guessedStride * std::abs(factor);
      step.isDisjoint |= hasOneLoop && factor != 0 && !stride.is(0);
    }
    start = start + stride * form.constant;
    end = end + max(stride * (size - 1), 0);
    guessedStride *= size.getConstant().value_or(fusion::assumedExtent);
  }

  auto flat = MemRefType::get(ShapedType::kDynamic,
                              getElementTypeOrSelf(operand.get()));
  Stream stream;
  stream.buffer = memref::ReinterpretCastOp::create(
      emitter, flat, layout.getBaseBuffer(), emitter.getIndexAttr(0),
      {OpFoldResult(emitter.materialize(end))}, {emitter.getIndexAttr(1)});
  stream.element = op.getMatchingBlockArgument(&operand);
  if (op.isDpsInit(&operand)) {
    stream.yielded = op.getMatchingYieldValue(&operand)->get();
    nest.outputs.push_back(nest.streams.size());
  }
  nest.streams.push_back(stream);
  nest.start.push_back(start);
}

LoopNest::LoopNest(Emitter &emitter, LinalgOp op, OpOperand *follower) {
  for (auto [number, size] : llvm::enumerate(op.getStaticLoopRanges())) {
    Index extent = size;
    if (ShapedType::isDynamic(size)) {
      auto [operand, axis] = findLoopBound(op, number);
      // Not folded: upstream may mistake which dimensions a subview has
      // dropped.
      extent = emitter.wrap(
          memref::DimOp::create(emitter, operand, axis).getResult());
    }
    loops.push_back({extent});
  }

  for (OpOperand &operand : op->getOpOperands())
    if (isa<MemRefType>(operand.get().getType()) &&
        (op.isDpsInit(&operand) || op.payloadUsesValueFromOperand(&operand)))
      addStream(emitter, operand, op.getMatchingIndexingMap(&operand), *this);
  if (follower)
    addStream(emitter, *follower,
              cast<LinalgOp>(follower->getOwner())
                  .getMatchingIndexingMap(follower)
                  .compose(op.getIndexingMapsArray().back()),
              *this);
  for (auto index : op.getBlock()->getOps<linalg::IndexOp>()) {
    streams.push_back({.element = index});
    start.emplace_back(0);
    for (auto [number, loop] : llvm::enumerate(loops))
      loop.steps.push_back({.stride = number == index.getDim() ? 1 : 0});
  }
  llvm::erase_if(loops, [](const Loop &loop) { return loop.extent.is(1); });
}

void lowerAsLoopNest(LinalgOp op, StringRef pass,
                     function_ref<Outcome(Emitter &, LoopNest &)> lower) {
  StringRef name = op->getName().getStringRef();
  auto decline = [&](StringRef why) {
    remarkDeclined(op.getLoc(), pass, "left " + name + ": " + why);
  };
  if (std::optional<StringRef> obstacle = findLoopNestObstacle(op))
    return decline(*obstacle);

  // `lower` may decline after it has emitted something.
  Block draft;
  Emitter emitter(op.getLoc(), op.getContext());
  emitter.setInsertionPointToStart(&draft);
  LoopNest nest(emitter, op);
  Outcome outcome = lower(emitter, nest);
  if (!outcome.isLowered)
    return decline(outcome.text);
  remarkApplied(op.getLoc(), pass, "lowered " + name + " to " + outcome.text);
  op->getBlock()->getOperations().splice(op->getIterator(),
                                         draft.getOperations());
  op->erase();
}

Positions Loop::advance(const Positions &from, Index trips) const {
  Positions to;
  for (auto [position, step] : llvm::zip_equal(from, steps))
    to.push_back(step.period ? position : position + step.stride * trips);
  return to;
}

bool continues(const StreamStep &far, const StreamStep &near, int64_t extent) {
  std::optional<int64_t> stride = near.stride.getConstant();
  return stride && far.stride.is(*stride * extent) &&
         far.isDisjoint == near.isDisjoint;
}

static bool continues(const Loop &outer, const Loop &inner) {
  std::optional<int64_t> extent = inner.extent.getConstant();
  return extent && llvm::all_of_zip(outer.steps, inner.steps,
                                    [&](StreamStep far, StreamStep near) {
                                      return continues(far, near, *extent);
                                    });
}

void coalesce(Loops &loops) {
  Loops joined;
  for (Loop &loop : loops) {
    if (!joined.empty() && continues(joined.back(), loop))
      loop.extent = joined.pop_back_val().extent * loop.extent;
    joined.push_back(loop);
  }
  loops = std::move(joined);
}

Positions advance(ArrayRef<Loop> loops, Positions from, Index trips) {
  for (const Loop &loop : llvm::reverse(loops)) {
    from = loop.advance(from, trips % loop.extent);
    trips = trips / loop.extent;
  }
  return from;
}

Index countTrips(ArrayRef<Loop> loops) {
  Index trips = 1;
  for (const Loop &loop : loops)
    trips = trips * loop.extent;
  return trips;
}

double estimateTrips(ArrayRef<Loop> loops) {
  double trips = 1;
  for (const Loop &loop : loops)
    trips *= loop.estimateExtent();
  return trips;
}

} // namespace pipeline_run::cpu
