// Control flow on which all lanes agree keeps its shape. Where it diverges, the
// lanes that selectLanesFor a region are packed into a smaller batch, which
// runs the region, and are then unpacked. Unlike masking, this never computes
// on a lane that shouldn't be there, so no other rule needs to guard anything,
// recursion ends, and no NaN from an untaken branch can reach a derivative.
//
//   %r = scf.if %c {           %lanes = the lanes in which %c holds
//     yield g(%x)              scf.if (there are any) {
//   } else {             =>      %part = batched g(gather %xs at %lanes)
//     ...                        %rs = scatter %part into %rs at %lanes
//   }                          }
//                              the same for the other branch

#include "passes/analysis/ControlFlow.h"
#include "passes/batch/rules/Rules.h"
#include "passes/support/Extents.h"
#include "passes/support/Ops.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/StructuredOpsUtils.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using arith::CmpIPredicate;

namespace pipeline_run::batch {

/// Whether the lanes may take different paths through `op`.
static bool isDivergent(Operation *op, const Variations &variations) {
  if (auto loop = dyn_cast<scf::WhileOp>(op))
    return variations.varies(loop.getConditionOp().getCondition());
  if (auto loop = dyn_cast<scf::ForOp>(op))
    return variations.anyVaries(
        {loop.getLowerBound(), loop.getUpperBound(), loop.getStep()});
  return variations.anyVaries(op->getOperands());
}

/// Calls `visit` with each operand of `op` or of its terminators, and each
/// block argument or result that the operand is passed to.
static void forEachForwarded(Operation *op,
                             function_ref<void(OpOperand &, Value)> visit) {
  for (Operation *branch : getBranchPoints(op))
    for (OpOperand &operand : branch->getOpOperands())
      for (Value input : getForwardedInputs(operand))
        visit(operand, input);
}

static Values lookupAllBatched(ValueRange originals, Batcher &batcher) {
  return llvm::map_to_vector(originals,
                             [&](Value v) { return batcher.lookupBatched(v); });
}

//===----------------------------------------------------------------------===//
// All lanes take one path
//===----------------------------------------------------------------------===//

/// Copies `op`, with batched types for the values that vary.
static void batchUniform(Operation *op, Batcher &batcher) {
  ImplicitLocOpBuilder &b = batcher.getBuilder();
  const Variations &variations = batcher.getVariations();
  DenseSet<OpOperand *> needLanes;
  forEachForwarded(op, [&](OpOperand &source, Value target) {
    if (variations.varies(target))
      needLanes.insert(&source);
  });
  auto getOperands = [&](Operation *user) {
    return llvm::map_to_vector(user->getOpOperands(), [&](OpOperand &operand) {
      return needLanes.contains(&operand) ? batcher.lookupBatched(operand.get())
                                          : batcher.lookup(operand.get());
    });
  };
  auto getTypes = [&](ValueRange values) {
    return llvm::map_to_vector(values, [&](Value value) {
      return variations.varies(value) ? batcher.getBatchedType(value.getType())
                                      : value.getType();
    });
  };

  Operation *batched =
      cloneWithoutRegions(b, op, getTypes(op->getResults()), getOperands(op));
  for (auto [region, newRegion] :
       llvm::zip_equal(op->getRegions(), batched->getRegions())) {
    if (region.empty())
      continue;
    OpBuilder::InsertionGuard guard(b);
    Block *block = b.createBlock(
        &newRegion, {}, getTypes(region.getArguments()),
        SmallVector<Location>(region.getNumArguments(), op->getLoc()));
    batcher.batchBlock(region.front(), block->getArguments());
    Operation *terminator = region.front().getTerminator();
    clone(b, terminator, {}, getOperands(terminator));
  }
  batcher.map(op->getResults(), batched->getResults());
}

//===----------------------------------------------------------------------===//
// Lanes take different paths
//===----------------------------------------------------------------------===//

/// A batcher for just `lanes`, which can batch the blocks of `regions`.
static std::unique_ptr<Batcher> selectLanesFor(MutableArrayRef<Region> regions,
                                               LaneSet lanes,
                                               Batcher &batcher) {
  SetVector<Value> captured;
  getUsedValuesDefinedAbove(regions, captured);
  return batcher.selectLanes(lanes.indices, lanes.count,
                             captured.getArrayRef());
}

/// Batches `block`, and returns its terminator's operands as batches.
static Values runBlock(Block &block, ValueRange arguments, Batcher &batcher) {
  batcher.batchBlock(block, arguments);
  return lookupAllBatched(block.getTerminator()->getOperands(), batcher);
}

static Values gatherAll(ImplicitLocOpBuilder &b, ValueRange batches,
                        LaneSet lanes) {
  return llvm::map_to_vector(
      batches, [&](Value batch) { return gatherLanes(b, batch, lanes); });
}

static Value compareWithZero(ImplicitLocOpBuilder &b, CmpIPredicate predicate,
                             Value count) {
  return arith::CmpIOp::create(b, predicate, count, createIndex(b, 0));
}

/// Whether an `scf.if` or `scf.index_switch` runs `region`, given its operand.
static Value isTaken(ImplicitLocOpBuilder &b, Region &region, Value operand) {
  unsigned number = region.getRegionNumber();
  auto switchOp = dyn_cast<scf::IndexSwitchOp>(region.getParentOp());
  if (!switchOp)
    return b.createOrFold<arith::XOrIOp>(
        operand, arith::ConstantOp::create(b, b.getBoolAttr(number == 1)));

  // The default region comes first.
  if (number > 0)
    return arith::CmpIOp::create(
        b, CmpIPredicate::eq, operand,
        createIndex(b, switchOp.getCases()[number - 1]));
  Value isDefault = arith::ConstantOp::create(b, b.getBoolAttr(true));
  for (int64_t label : switchOp.getCases())
    isDefault = arith::AndIOp::create(
        b, isDefault,
        arith::CmpIOp::create(b, CmpIPredicate::ne, operand,
                              createIndex(b, label)));
  return isDefault;
}

/// `batch`, or if `isUnsized` holds, a new one whose lanes are like those of
/// `part`. Dynamic sizes are known only once some lane has taken a branch.
static Value resizeBatch(ImplicitLocOpBuilder &b, Value batch, Value isUnsized,
                         Type laneType, Value part) {
  Sizes sizes = getRowSizes(b, part);
  if (llvm::all_of(sizes, llvm::IsaPred<Attribute>))
    return batch;
  return createIf(b, isUnsized, batch, [&]() -> Values {
    return {createRows(b, getSizes(b, batch).front(), laneType, sizes)};
  })[0];
}

static Values batchDivergentBranch(Operation *op, Batcher &batcher) {
  ImplicitLocOpBuilder &b = batcher.getBuilder();
  OpFoldResult count = batcher.getLaneCount();
  Value selector = op->getOperand(0);
  Values results = llvm::map_to_vector(op->getResultTypes(), [&](Type type) {
    return createUnsizedBatch(b, count, type);
  });
  Value lanesDone = createIndex(b, 0);
  for (Region &region : op->getRegions()) {
    if (region.empty())
      continue;
    LaneSet lanes = findLanes(b, count, [&](Value lane) {
      return isTaken(
          b, region,
          readRow(b, batcher.lookup(selector), lane, selector.getType()));
    });
    Value isEntered = compareWithZero(b, CmpIPredicate::ne, lanes.count);
    results = createIf(b, isEntered, results, [&] {
      Values parts =
          runBlock(region.front(), {}, *selectLanesFor(region, lanes, batcher));
      Value isFirst = compareWithZero(b, CmpIPredicate::eq, lanesDone);
      Values batches;
      for (auto [batch, part, type] :
           llvm::zip_equal(results, parts, op->getResultTypes()))
        batches.push_back(resizeBatch(b, batch, isFirst, type, part));
      return scatterLanes(b, parts, batches, lanes);
    });
    lanesDone = arith::AddIOp::create(b, lanesDone, lanes.count);
  }
  return results;
}

/// The version of a scalar of the original in one lane.
static Value lookupInLane(Value original, Value lane, Batcher &batcher) {
  Value value = batcher.lookup(original);
  return batcher.getVariations().varies(original)
             ? readRow(batcher.getBuilder(), value, lane, original.getType())
             : value;
}

/// How often `lane` runs the body of `loop`.
static Value countTrips(scf::ForOp loop, Value lane, Batcher &batcher) {
  Value lower = lookupInLane(loop.getLowerBound(), lane, batcher);
  Value upper = lookupInLane(loop.getUpperBound(), lane, batcher);
  Value step = lookupInLane(loop.getStep(), lane, batcher);
  return createTripCount(batcher.getBuilder(), lower, upper, step,
                         loop.getUnsignedCmp());
}

/// The induction variable of `lanes` after `trip` trips.
static Value getInductionValue(scf::ForOp loop, Value trip, LaneSet lanes,
                               Batcher &batcher) {
  ImplicitLocOpBuilder &b = batcher.getBuilder();
  Type type = loop.getInductionVar().getType();
  auto compute = [&](Value lane) {
    Value lower = lookupInLane(loop.getLowerBound(), lane, batcher);
    Value step = lookupInLane(loop.getStep(), lane, batcher);
    return createInductionValue(b, lower, step, trip);
  };
  if (!batcher.getVariations().varies(loop.getInductionVar()))
    return compute({});
  return createFor(b, lanes.count, createRows(b, lanes.count, type, {}),
                   [&](Value index, ValueRange carried) -> Values {
                     Value lane =
                         readRow(b, lanes.indices, index, b.getIndexType());
                     return {writeRow(b, compute(lane), carried[0], index)};
                   })
      .front();
}

/// Loops as often as the longest lane does, each time with those still going.
static Values batchDivergentFor(scf::ForOp loop, Batcher &batcher) {
  ImplicitLocOpBuilder &b = batcher.getBuilder();
  OpFoldResult count = batcher.getLaneCount();
  Values counted = createFor(
      b, count, {createRows(b, count, b.getIndexType(), {}), createIndex(b, 0)},
      [&](Value lane, ValueRange carried) -> Values {
        Value trips = countTrips(loop, lane, batcher);
        return {writeRow(b, trips, carried[0], lane),
                arith::MaxUIOp::create(b, trips, carried[1])};
      });
  Value trips = counted[0], mostTrips = counted[1];

  auto step = [&](Value trip, ValueRange state) {
    LaneSet lanes = findLanes(b, count, [&](Value lane) -> Value {
      return arith::CmpIOp::create(b, CmpIPredicate::ult, trip,
                                   readRow(b, trips, lane, b.getIndexType()));
    });
    Values arguments = {getInductionValue(loop, trip, lanes, batcher)};
    llvm::append_range(arguments, gatherAll(b, state, lanes));
    Values parts = runBlock(*loop.getBody(), arguments,
                            *selectLanesFor(loop.getRegion(), lanes, batcher));
    return scatterLanes(b, parts, state, lanes);
  };
  return createFor(b, mostTrips, lookupAllBatched(loop.getInitArgs(), batcher),
                   step);
}

/// Runs the "before" region for all lanes. Then, while the condition holds in
/// any, runs "after" and "before" for those. The state is what "before" yields.
static Values batchDivergentWhile(scf::WhileOp loop, Batcher &batcher) {
  ImplicitLocOpBuilder &b = batcher.getBuilder();
  auto runBefore = [&](ValueRange originals, Batcher &active) {
    Values arguments = llvm::map_to_vector(
        originals, [&](Value v) { return active.lookup(v); });
    return runBlock(*loop.getBeforeBody(), arguments, active);
  };
  Values initial = runBefore(loop.getInits(), batcher);

  auto findActive = [&](OpBuilder &, Location, ValueRange state) {
    LaneSet lanes = findLanes(b, batcher.getLaneCount(), [&](Value lane) {
      return readRow(b, state.front(), lane, b.getI1Type());
    });
    Values forwarded(state);
    forwarded.append({lanes.indices, lanes.count});
    scf::ConditionOp::create(
        b, compareWithZero(b, CmpIPredicate::ne, lanes.count), forwarded);
  };
  auto advance = [&](OpBuilder &, Location, ValueRange forwarded) {
    ValueRange state = forwarded.drop_back(2);
    LaneSet lanes = {forwarded[state.size()], forwarded.back()};
    std::unique_ptr<Batcher> active =
        selectLanesFor(loop->getRegions(), lanes, batcher);
    active->batchBlock(*loop.getAfterBody(),
                       gatherAll(b, state.drop_front(), lanes));
    Values parts = runBefore(loop.getYieldOp().getOperands(), *active);
    scf::YieldOp::create(b, scatterLanes(b, parts, state, lanes));
  };
  SmallVector<Type> types(ValueRange(initial).getTypes());
  types.append({batcher.getBatchedType(b.getIndexType()), b.getIndexType()});
  return scf::WhileOp::create(b, types, initial, findActive, advance)
      .getResults()
      .slice(1, loop.getNumResults());
}

/// Whether `loop` works on tensors only element by element. Packing its lanes
/// would copy whole tensors in each iteration, and gain nothing.
static bool touchesOnlyElements(Operation *loop) {
  auto check = [](Operation *op) {
    if (computesOnScalars(op) || isa<tensor::InsertOp>(op) ||
        isa_and_present<scf::SCFDialect>(op->getDialect()))
      return WalkResult::advance();
    return WalkResult::interrupt();
  };
  return !loop->walk(check).wasInterrupted();
}

//===----------------------------------------------------------------------===//
// The rule
//===----------------------------------------------------------------------===//

/// Each lane leaves a divergent op with values of its own.
static void inferDivergence(Operation *op, Variations &variations) {
  auto raiseAll = [&](ValueRange values) {
    for (Value value : values)
      variations.raise(value, Variation::Batched);
  };
  if (auto loop = dyn_cast<scf::ForOp>(op)) {
    if (variations.anyVaries({loop.getLowerBound(), loop.getStep()}))
      raiseAll(loop.getInductionVar());
    raiseAll(loop.getRegionIterArgs());
    for (auto [result, argument, yielded] :
         llvm::zip_equal(op->getResults(), loop.getRegionIterArgs(),
                         loop.getYieldedValues()))
      inferChoice(result, {argument, yielded}, variations);
  } else if (auto loop = dyn_cast<scf::WhileOp>(op)) {
    raiseAll(loop.getAfterArguments());
    for (auto [result, argument, forwarded] :
         llvm::zip_equal(op->getResults(), loop.getAfterArguments(),
                         loop.getConditionOp().getArgs())) {
      Value next = forwarded;
      if (auto state = dyn_cast<BlockArgument>(next);
          state && state.getOwner() == loop.getBeforeBody())
        next = loop.getYieldOp().getOperand(state.getArgNumber());
      inferChoice(result, {argument, next}, variations);
    }
  } else {
    for (OpResult result : op->getResults())
      inferChoice(result, getYieldedValues(result), variations);
  }
}

namespace {
struct ControlFlowRule : BatchableOpInterface::FallbackModel<ControlFlowRule> {
  /// Only `scf.execute_region` can have several blocks, or never yield.
  static bool hasPlainRegions(Operation *op) {
    return !isa<scf::ExecuteRegionOp>(op) ||
           (op->getRegion(0).hasOneBlock() &&
            isa<scf::YieldOp>(op->getRegion(0).front().back()));
  }

  void inferVariation(Operation *op, Variations &variations) const {
    if (!hasPlainRegions(op)) {
      for (Value result : op->getResults())
        variations.raise(result, Variation::UnknownShape);
      return;
    }
    auto propagate = [&] {
      forEachForwarded(op, [&](OpOperand &source, Value target) {
        variations.raise(target, variations.of(source.get()));
      });
      if (isDivergent(op, variations))
        inferDivergence(op, variations);
    };
    for (Region &region : op->getRegions()) {
      propagate();
      if (!region.empty())
        variations.inferBlock(region.front());
    }
    propagate();
  }

  bool isLanewise(Operation *op, const Variations &variations) const {
    return isDivergent(op, variations) && computesOnScalars(op);
  }

  LogicalResult batch(Operation *op, Batcher &batcher) const {
    if (!hasPlainRegions(op))
      return failure();
    if (!isDivergent(op, batcher.getVariations()))
      batchUniform(op, batcher);
    else if (!isa<scf::ForOp, scf::WhileOp>(op))
      batcher.map(op->getResults(), batchDivergentBranch(op, batcher));
    else if (touchesOnlyElements(op))
      batcher.runLaneByLane(op);
    else if (auto loop = dyn_cast<scf::ForOp>(op))
      batcher.map(op->getResults(), batchDivergentFor(loop, batcher));
    else
      batcher.map(op->getResults(),
                  batchDivergentWhile(cast<scf::WhileOp>(op), batcher));
    return success();
  }
};
} // namespace

void registerControlFlowRules(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, scf::SCFDialect *) {
    scf::ExecuteRegionOp::attachInterface<ControlFlowRule>(*context);
    scf::ForOp::attachInterface<ControlFlowRule>(*context);
    scf::IfOp::attachInterface<ControlFlowRule>(*context);
    scf::IndexSwitchOp::attachInterface<ControlFlowRule>(*context);
    scf::WhileOp::attachInterface<ControlFlowRule>(*context);
  });
}

} // namespace pipeline_run::batch
