// Trades time for memory in the adjoint of a loop. The trips are cut into
// segments, and only the state at the start of each is kept. The adjoint runs a
// segment again, this time with a tape, and then runs the segment's adjoint:
//
//   for each segment:              for each segment, last to first:
//     save the state                 restore its state
//     for each trip: body            for each trip: body, with a tape
//                                    for each trip, last to first: adjoint
//
// With several levels, the second run of a segment keeps checkpoints in turn.

#include "passes/differentiate/CheckpointPlan.h"
#include "passes/differentiate/rules/Loops.h"
#include "passes/differentiate/rules/Replay.h"
#include "passes/support/Remarks.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;

namespace pipeline_run::differentiate {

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

/// Tells `plan` about `loop`, and returns how many levels it has for it.
static unsigned consultPlan(CheckpointPlan &plan, ReverseSweep &sweep,
                            scf::ForOp loop) {
  if (sweep.loopDepth == 0)
    loop->walk([&](Operation *op) {
      plan.nests[LocationAttr(op->getLoc())] = LocationAttr(loop.getLoc());
    });
  std::optional<int64_t> trips = getConstantIntValue(loop.getUpperBound());
  if (!trips || !checkpointsPay(sweep, loop) ||
      !obstacleToReplay(sweep, loop).empty())
    return 0;
  return plan.loops.insert({loop.getLoc(), {*trips}}).first->second.levels;
}

static Checkpoints chooseCheckpoints(ReverseSweep &sweep, scf::ForOp loop) {
  auto enabled = loop->getAttrOfType<BoolAttr>("enzyme.enable_checkpointing");
  auto count = loop->getAttrOfType<IntegerAttr>("enzyme.checkpoint_period");
  if (enabled && !enabled.getValue())
    return {};
  if (CheckpointPlan *plan = sweep.differentiator.settings().plan)
    if (unsigned levels = consultPlan(*plan, sweep, loop))
      return {Checkpoints::Levels, levels};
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

/// `lengths` has the trips of a segment at each level, outermost first.
static Values reverseInSegments(ReverseSweep &sweep, scf::ForOp &loop,
                                ValueRange cotangents, ValueRange lengths,
                                function_ref<Values(ValueRange)> reverse) {
  LoopMemory memory(loop, sweep.activity);

  // The first run is a loop over the segments, around a copy of the loop.
  ImplicitLocOpBuilder first(loop.getLoc(), loop);
  Value trips = loop.getUpperBound();
  Value length = lengths.front();
  Values snapshots;
  auto runSegment = [&](Value segment, ValueRange state) -> Values {
    Value begin = arith::MulIOp::create(first, segment, length);
    Value count = arith::MinUIOp::create(
        first, arith::SubIOp::create(first, trips, begin), length);
    snapshots = saveBuffers(first, memory.read.getArrayRef());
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
  Values finalContents = saveBuffers(b, memory.written);
  Values before =
      createAdjointLoop(sweep, segments, cotangents, [&](ValueRange after) {
        restoreBuffers(b, snapshots, memory.read.getArrayRef());
        loop->moveBefore(b.getBlock(), b.getInsertionPoint());
        Values reversed =
            lengths.size() == 1
                ? reverse(after)
                : reverseInSegments(sweep, loop, after, lengths.drop_front(),
                                    reverse);
        sweep.activity.forget(loop);
        return reversed;
      });
  restoreBuffers(b, finalContents, memory.written);
  return before;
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
  ImplicitLocOpBuilder b(loc, loop);
  Values lengths;
  if (checkpoints.kind == Checkpoints::Levels) {
    // With n levels, each has the (n + 1)-th root of the trips as its fan-out.
    auto trips =
        static_cast<double>(*getConstantIntValue(loop.getUpperBound()));
    double fanOut = std::max(
        1.0, std::round(std::pow(
                 trips, 1.0 / static_cast<double>(checkpoints.count + 1))));
    for (int64_t level = checkpoints.count; level > 0; --level)
      lengths.push_back(createIndex(b, std::llround(std::pow(fanOut, level))));
  } else {
    lengths = {segmentLength(b, loop.getUpperBound(), checkpoints)};
  }
  return reverseInSegments(sweep, loop, cotangents, lengths, reverse);
}

} // namespace pipeline_run::differentiate
