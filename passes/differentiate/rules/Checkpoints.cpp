// Trades time for memory in the adjoint of a loop. The trips are cut into
// segments, and only the state at the start of each is kept. The adjoint runs a
// segment again, this time with a tape, and then runs the segment's adjoint:
//
//   for each segment:              for each segment, last to first:
//     save the state                 restore its state
//     for each trip: body            for each trip: body, with a tape
//                                    for each trip, last to first: adjoint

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
  Values written;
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

static Checkpoints chooseCheckpoints(ReverseSweep &sweep, scf::ForOp loop) {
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

/// Why `loop` can't be run a second time, or nothing.
static StringRef obstacleToReplay(ReverseSweep &sweep, scf::ForOp loop) {
  StringRef obstacle;
  loop.walk([&](Operation *op) {
    if (getOwnEffects(op).isGlobal && !isa<cf::AssertOp>(op))
      obstacle = "it holds a call or an op with unknown effects";
    for (Value result : op->getResults())
      if (isReference(result) && !isRepeatableView(op) &&
          !isStructuredControlFlow(op) && sweep.activity.escapes(result))
        obstacle = "a buffer that it allocates or loads is passed on";
    if (isa<memref::GetGlobalOp>(op))
      obstacle = "it looks up a global";
  });
  SetVector<Value> buffers = LoopMemory(loop, sweep.activity).changing;
  auto isRestorable = [&](Value buffer) {
    return sweep.tape.isShared(buffer) && isa<MemRefType>(buffer.getType()) &&
           !isReference(getElementTypeOrSelf(buffer));
  };
  bool allSurvive = llvm::all_of(buffers, isRestorable);
  if (buffers.empty())
    return obstacle;
  // Only frees outside of any region are postponed until after the adjoint.
  loop->getParentOfType<func::FuncOp>().walk([&](memref::DeallocOp free) {
    if (!isa<func::FuncOp>(free->getParentOp()))
      for (Value buffer : buffers)
        allSurvive &= !sweep.activity.inSameClass(buffer, free.getMemref());
  });
  return allSurvive ? obstacle
                    : "it uses a buffer that may be gone when the adjoint runs";
}

static Value segmentLength(ImplicitLocOpBuilder &b, Value trips,
                           Checkpoints checkpoints) {
  Value one = createIndex(b, 1);
  Value length;
  if (checkpoints.kind == Checkpoints::Count) {
    length = b.createOrFold<arith::CeilDivUIOp>(
        trips, createIndex(b, checkpoints.count));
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

FailureOr<Values>
reverseWithCheckpoints(ReverseSweep &sweep, scf::ForOp &loop,
                       ValueRange cotangents,
                       function_ref<Values(ValueRange)> reverse) {
  Checkpoints checkpoints = chooseCheckpoints(sweep, loop);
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

  // The first run is a loop over the segments, around a copy of the loop.
  ImplicitLocOpBuilder first(loc, loop);
  Value trips = loop.getUpperBound();
  Value length = segmentLength(first, trips, checkpoints);
  Values snapshots;
  auto runSegment = [&](Value segment, ValueRange state) -> Values {
    Value begin = arith::MulIOp::create(first, segment, length);
    Value count = arith::MinUIOp::create(
        first, arith::SubIOp::create(first, trips, begin), length);
    for (Value buffer : memory.read)
      snapshots.push_back(copyToBuffer(first, buffer));
    renumberTrips(loop, count, begin, loop.getStep());
    loop.getInitArgsMutable().assign(state);
    loop->setDiscardableAttrs(first.getDictionaryAttr({}));
    return first.clone(*loop)->getResults();
  };
  Value count = first.createOrFold<arith::CeilDivUIOp>(trips, length);
  scf::ForOp segments =
      createFor(first, loop.getLowerBound(), count, loop.getStep(),
                Values(loop.getInitArgs()), runSegment);
  loop->replaceAllUsesWith(segments);

  // The loop itself moves into the adjoint, where it runs with a tape.
  ImplicitLocOpBuilder &b = sweep.builder;
  auto finalContents = llvm::map_to_vector(
      memory.written, [&](Value buffer) { return copyToBuffer(b, buffer); });
  auto restore = [&](ArrayRef<Value> copies, ArrayRef<Value> originals) {
    for (auto [copy, original] : llvm::zip(copies, originals)) {
      copyInto(b, copy, original);
      release(b, copy);
    }
  };
  Values before =
      createAdjointLoop(sweep, segments, cotangents, [&](ValueRange after) {
        restore(snapshots, memory.read.getArrayRef());
        loop->moveBefore(b.getBlock(), b.getInsertionPoint());
        Values reversed = reverse(after);
        sweep.activity.forget(loop);
        return reversed;
      });
  restore(finalContents, memory.written);
  return before;
}

} // namespace pipeline_run::differentiate
