// Trades time for memory in the adjoint of a loop. The trips are cut into
// segments, and only the state at the start of each is kept. The adjoint runs a
// segment again, this time with a tape, and then undoes it.

#include "passes/differentiate/Junction.h"
#include "passes/differentiate/rules/Loops.h"
#include "passes/support/Remarks.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

namespace pipeline_run::differentiate {

namespace {
/// The memory that has to be put back for a loop to run again.
struct LoopMemory {
  LoopMemory(scf::ForOp loop, const ActivityAnalysis &activity) {
    bool mayBeAliased = false;
    auto visit = [&](OpOperand *use) {
      Value buffer = use->get();
      if (!isReference(buffer) || activity.canReread(buffer, use->getOwner()))
        return;
      changing.insert(buffer);
      if (!activity.isWritten(buffer))
        mayBeAliased = true;
      else if (!isa<memref::StoreOp>(use->getOwner()))
        read.insert(buffer);
    };
    visitUsedValuesDefinedAbove(loop.getRegion(), visit);
    for (OpOperand &init : loop.getInitArgsMutable())
      visit(&init);
    // A buffer that isn't written may lie in read-only memory. If it changes,
    // then as an alias of an argument that is.
    auto isWritten = [&](Value buffer) { return activity.isWritten(buffer); };
    if (mayBeAliased)
      read.insert_range(llvm::make_filter_range(
          loop->getParentOfType<func::FuncOp>().getArguments(), isWritten));
    changing.insert_range(read);
    written = llvm::filter_to_vector(changing, isWritten);
  }

  /// The buffers that may not hold later what the loop found in them.
  SetVector<Value> changing;
  /// Those among them that get their final contents back after the replay.
  SmallVector<Value> written;
  /// Those among the latter that are part of each checkpoint.
  SetVector<Value> read;
};
} // namespace

/// Whether a checkpoint is likely to be smaller than the tape of a segment. It
/// is not if the loop works through a large array, a few elements per trip.
static bool checkpointsPay(ReverseSweep &sweep, scf::ForOp loop) {
  constexpr int64_t fewElements = 16;
  auto isSmall = [](Value value) {
    auto type = dyn_cast<ShapedType>(value.getType());
    return !type ||
           (type.hasStaticShape() && type.getNumElements() <= fewElements);
  };
  if (llvm::all_of(loop.getResults(), isSmall) &&
      llvm::all_of(LoopMemory(loop, sweep.activity).read, isSmall))
    return true;
  WalkResult sweepsArrays = loop.getBody()->walk([](Operation *op) {
    return isa<LoopLikeOpInterface, linalg::LinalgOp>(op)
               ? WalkResult::interrupt()
               : WalkResult::advance();
  });
  return sweep.loopDepth == 0 && sweepsArrays.wasInterrupted();
}

static Checkpoints checkpointsFor(ReverseSweep &sweep, scf::ForOp loop) {
  auto enabled = loop->getAttrOfType<BoolAttr>("enzyme.enable_checkpointing");
  auto count = loop->getAttrOfType<IntegerAttr>("enzyme.checkpoint_period");
  if (enabled && !enabled.getValue())
    return {};
  if (count && count.getValue().isStrictlyPositive())
    return {Checkpoints::Count, count.getValue().getSExtValue()};
  if (enabled)
    return {Checkpoints::SquareRoot};

  Checkpoints asked = sweep.differentiator.settings().checkpoints;
  if (asked.kind == Checkpoints::None || checkpointsPay(sweep, loop))
    return asked;
  remarkDeclined(loop.getLoc(), passName,
                 "no checkpoints: each would be larger than what it saves");
  return {};
}

static bool touchesOnlyItsOperands(Operation *op) {
  if (op->hasTrait<OpTrait::HasRecursiveMemoryEffects>() ||
      isa<cf::AssertOp>(op))
    return true;
  auto withEffects = dyn_cast<MemoryEffectOpInterface>(op);
  if (!withEffects)
    return false;
  SmallVector<MemoryEffects::EffectInstance> effects;
  withEffects.getEffects(effects);
  return llvm::all_of(effects, [](auto &effect) { return effect.getValue(); });
}

/// Why `loop` can't be run a second time, or nothing.
static StringRef obstacleToReplay(ReverseSweep &sweep, scf::ForOp loop) {
  StringRef obstacle;
  loop.walk([&](Operation *op) {
    if (!touchesOnlyItsOperands(op))
      obstacle = "it holds a call or an op with unknown effects";
    for (Value result : op->getResults())
      if (isReference(result) && !isView(op) && junctionsOf(op).empty() &&
          sweep.activity.escapes(result))
        obstacle = "a buffer that it allocates or loads is passed on";
    if (isa<memref::GetGlobalOp>(op))
      obstacle = "it looks up a global";
  });
  SetVector<Value> buffers = LoopMemory(loop, sweep.activity).changing;
  auto isRestorable = [&](Value buffer) {
    return sweep.tape.lasts(buffer) && isa<MemRefType>(buffer.getType()) &&
           !isReference(getElementTypeOrSelf(buffer));
  };
  bool allLast = llvm::all_of(buffers, isRestorable);
  loop->getParentOfType<func::FuncOp>().walk([&](memref::DeallocOp free) {
    if (!isa<func::FuncOp>(free->getParentOp()))
      for (Value buffer : buffers)
        allLast &= !sweep.activity.inSameClass(buffer, free.getMemref());
  });
  return allLast ? obstacle
                 : "it uses a buffer that may be gone when the adjoint runs";
}

static Value segmentLength(Emitter &b, Value trips, Checkpoints checkpoints) {
  Value one = indexConstant(b, 1);
  Value length;
  if (checkpoints.kind == Checkpoints::Count) {
    length = b.createOrFold<arith::CeilDivUIOp>(
        trips, indexConstant(b, checkpoints.count));
  } else {
    Value count = b.createOrFold<arith::IndexCastUIOp>(b.getI64Type(), trips);
    Value root = b.createOrFold<math::SqrtOp>(
        b.createOrFold<arith::UIToFPOp>(b.getF64Type(), count));
    length = b.createOrFold<arith::IndexCastUIOp>(
        b.getIndexType(),
        b.createOrFold<arith::FPToUIOp>(b.getI64Type(), root));
  }
  return b.createOrFold<arith::MaxUIOp>(length, one);
}

/// Makes the loop run over the numbers of its trips from `first` to `end`.
static void restrictToTrips(const Trips &trips, Value first, Value end,
                            Value one) {
  scf::ForOp loop = trips.loop;
  Value counter = loop.getInductionVar();
  auto uses = llvm::map_to_vector(counter.getUses(),
                                  [](OpOperand &use) { return &use; });
  counter.setType(first.getType());
  auto b = Emitter::atBlockBegin(loop.getLoc(), loop.getBody());
  Value original = trips.inductionVar(b, counter);
  for (OpOperand *use : uses)
    use->set(original);
  loop.setLowerBound(first);
  loop.setUpperBound(end);
  loop.setStep(one);
}

FailureOr<SmallVector<Value>> undoLoopByReplay(ReverseSweep &sweep,
                                               scf::ForOp &loop,
                                               const CarriedCotangents &carried,
                                               ValueRange cotangents) {
  Checkpoints checkpoints = checkpointsFor(sweep, loop);
  if (checkpoints.kind == Checkpoints::None)
    return failure();
  Location loc = loop.getLoc();
  if (StringRef obstacle = obstacleToReplay(sweep, loop); !obstacle.empty()) {
    remarkDeclined(loc, passName,
                   "no checkpoints: the loop can't run again, as " + obstacle);
    return failure();
  }
  remarkApplied(loc, passName, "the loop keeps checkpoints instead of a tape");
  LoopMemory memory(loop, sweep.activity);
  auto noBody = [](OpBuilder &, Location, Value, ValueRange) {};

  // The first run is a loop over the segments, around a copy of the loop.
  Trips trips(loop);
  Emitter first(loc, loop);
  Value zero = indexConstant(first, 0), one = indexConstant(first, 1);
  Value length = segmentLength(first, trips.count, checkpoints);
  auto segments = scf::ForOp::create(
      first, zero, first.createOrFold<arith::CeilDivUIOp>(trips.count, length),
      one, loop.getInitArgs(), noBody);
  first.setInsertionPointToEnd(segments.getBody());
  Value begin =
      arith::MulIOp::create(first, segments.getInductionVar(), length);
  Value end = arith::MinUIOp::create(
      first, arith::AddIOp::create(first, begin, length), trips.count);
  auto snapshots = llvm::map_to_vector(
      memory.read, [&](Value buffer) { return copyToBuffer(first, buffer); });
  restrictToTrips(trips, begin, end, one);
  loop.getInitArgsMutable().assign(segments.getRegionIterArgs());
  loop->setDiscardableAttrs(first.getDictionaryAttr({}));
  scf::YieldOp::create(first, first.clone(*loop)->getResults());
  loop->replaceAllUsesWith(segments);

  // The loop itself moves into the adjoint, where it is taped and undone.
  Emitter &b = sweep.builder;
  auto finalContents = llvm::map_to_vector(
      memory.written, [&](Value buffer) { return copyToBuffer(b, buffer); });
  auto restore = [&](ArrayRef<Value> copies, ArrayRef<Value> originals) {
    for (auto [copy, original] : llvm::zip(copies, originals)) {
      copyInto(b, copy, original);
      release(b, copy);
    }
  };
  Trips segmentTrips(segments);
  auto twin =
      scf::ForOp::create(b, zero, segmentTrips.count, one, cotangents, noBody);
  {
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointToEnd(twin.getBody());
    sweep.tape.enterLoop(segmentTrips, twin);
    restore(snapshots, memory.read.getArrayRef());
    loop->moveBefore(twin.getBody(), twin.getBody()->end());
    scf::YieldOp::create(
        b, undoLoop(sweep, loop, carried, twin.getRegionIterArgs()));
    sweep.activity.forget(loop);
    loop = sweep.tape.leaveLoop();
  }
  restore(finalContents, memory.written);
  return SmallVector<Value>(twin.getResults());
}

} // namespace pipeline_run::differentiate
