#include "passes/batch/rewrite/BlockBatcher.h"

#include "passes/batch/rewrite/BatchedFunctions.h"
#include "passes/batch/rewrite/LaneGeneric.h"
#include "passes/batch/rewrite/LaneLoop.h"
#include "passes/dialects/enzyme/EnzymeOps.h"
#include "passes/support/Ops.h"
#include "passes/support/Remarks.h"

#include "mlir/Dialect/Utils/StaticValueUtils.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;

namespace pipeline_run::batch {

using OpSet = DenseSet<Operation *>;

/// Whether an op of the block that defines `value` uses it and is in `ops`.
static bool isUsedBy(Value value, const OpSet &ops) {
  return llvm::any_of(value.getUsers(), [&](Operation *user) {
    return ops.contains(value.getParentBlock()->findAncestorOpInBlock(*user));
  });
}

namespace {
/// Splits a block around one loop over the lanes, which holds all ops that need
/// such a loop and those that lie between them. With a single loop, each lane's
/// effects come before the next lane's, and lane-local values stay inside.
///
///   %a = arith.addf %x, %y      before: batched
///   %b = call @external(%a)     in the loop
///   %c = math.exp %b            in the loop, as the next op uses it
///   %d = call @external(%c)     in the loop
///   %e = arith.mulf %d, %a      after: batched
struct Partition {
  Partition(Block &block, const FunctionVariations &variations);

  SmallVector<Operation *> before, inLoop, after;
  /// What the loop computes for the ops after it.
  Values outputs;
};
} // namespace

Partition::Partition(Block &block, const FunctionVariations &variations) {
  // Forwards: all that depends on no op of the loop goes before it.
  SetVector<Operation *> dependent;
  OpSet required;
  for (Operation &op : block.without_terminator()) {
    if (variations.needsLaneLoop(&op))
      required.insert(&op);
    if (required.contains(&op) ||
        (!dependent.empty() && llvm::any_of(getInputs(&op), [&](Value input) {
          return dependent.contains(input.getDefiningOp());
        })))
      dependent.insert(&op);
    else
      before.push_back(&op);
  }

  // Backwards: of the rest, the loop takes in what its ops use.
  OpSet looped, later = {block.getTerminator()};
  for (Operation *op : llvm::reverse(dependent)) {
    // An assertion stays ahead of the effects that it may guard.
    bool mayGuard = !looped.empty() && !isMemoryEffectFree(op);
    if (required.contains(op) || mayGuard ||
        llvm::any_of(op->getResults(),
                     [&](Value result) { return isUsedBy(result, looped); }))
      looped.insert(op);
    // The loop can't hand out a shared value, such as a size, so that is
    // computed again.
    if (!looped.contains(op) ||
        llvm::any_of(op->getResults(), [&](Value result) {
          return !variations.varies(result) && isUsedBy(result, later);
        }))
      later.insert(op);
  }

  for (Operation *op : dependent) {
    if (looped.contains(op))
      inLoop.push_back(op);
    if (later.contains(op))
      after.push_back(op);
    else
      llvm::copy_if(op->getResults(), std::back_inserter(outputs),
                    [&](Value result) { return isUsedBy(result, later); });
  }
}

int64_t BlockBatcher::getStaticLaneCount() const {
  return isa<Attribute>(laneCount) ? *getConstantIntValue(laneCount)
                                   : ShapedType::kDynamic;
}

Type BlockBatcher::getBatchedType(Type type) const {
  return enzyme::getBatchedType(type, getStaticLaneCount());
}

Value BlockBatcher::lookup(Value original) const {
  return mapping.at(original);
}

Value BlockBatcher::lookupBatched(Value original) {
  Value value = lookup(original);
  return variations.varies(original) ? value
                                     : broadcast(builder, value, laneCount);
}

void BlockBatcher::map(ValueRange originals, ValueRange values) {
  for (auto [original, value] : llvm::zip_equal(originals, values)) {
    bool needsLanes =
        variations.varies(original) && value.getType() == original.getType();
    mapping[original] =
        needsLanes ? broadcast(builder, value, laneCount) : value;
  }
}

void BlockBatcher::copySharedOp(Operation *op, ArrayRef<Value> inputs) {
  IRMapping copies;
  for (Value input : inputs)
    copies.map(input, lookup(input));
  map(op->getResults(), builder.clone(*op, copies)->getResults());
}

/// Runs the scalar `ops` in one `linalg.generic` over the lanes.
void BlockBatcher::mapOverLanes(ArrayRef<Operation *> ops) {
  OpSet members(llvm::from_range, ops);
  Values outputs;
  for (Operation *op : ops)
    for (Value result : op->getResults())
      if (llvm::any_of(result.getUsers(), [&](Operation *user) {
            return !members.contains(
                op->getBlock()->findAncestorOpInBlock(*user));
          }))
        outputs.push_back(result);
  if (outputs.empty())
    return;

  builder.setLoc(ops.back()->getLoc());
  LaneGeneric generic(*this, /*rank=*/0);
  for (Operation *op : ops)
    generic.clone(*op);
  Values elements;
  for (Value output : outputs) {
    generic.addNewOutput(output, {});
    elements.push_back(generic.lookup(output));
  }
  map(outputs, generic.finish(elements));
}

/// Runs `ops` in one `scf.for` over the lanes, and maps `outputs`.
void BlockBatcher::loopOverLanes(ArrayRef<Operation *> ops,
                                 ArrayRef<Value> outputs) {
  OpSet members(llvm::from_range, ops);
  SetVector<Value> inputs;
  for (Operation *op : ops)
    for (Value input : getInputs(op))
      if (!members.contains(input.getDefiningOp()))
        inputs.insert(input);

  auto laneInputs = llvm::map_to_vector(inputs, [&](Value input) {
    return LaneInput{lookup(input), input.getType()};
  });
  auto laneOutputs = llvm::map_to_vector(outputs, [&](Value output) {
    return LaneOutput{output.getType(),
                      variations.of(output) > Variation::Batched};
  });
  builder.setLoc(ops.front()->getLoc());
  map(outputs, createLaneLoop(builder, laneCount, laneInputs, laneOutputs,
                              functions.symbols, [&](ValueRange values) {
                                IRMapping copies;
                                copies.map(inputs, values);
                                for (Operation *op : ops)
                                  builder.clone(*op, copies);
                                return llvm::map_to_vector(
                                    outputs,
                                    [&](Value v) { return copies.lookup(v); });
                              }));
}

void BlockBatcher::runLaneByLane(Operation *op) {
  loopOverLanes(op, Values(op->getResults()));
}

void BlockBatcher::reportFallback(Operation *op) const {
  auto hasUnknownShape = [&](Value value) {
    return variations.of(value) > Variation::Batched;
  };
  StringRef reason = "no rule applies to it";
  if (variations.isOrdered(op))
    reason = "it may have side effects";
  else if (isa<BatchableOpInterface>(op) &&
           llvm::any_of(op->getResults(), hasUnknownShape))
    reason = "the shape of its result may differ by lane";
  std::string name = op->getName().getStringRef().str();
  if (SymbolRefAttr callee = enzyme::getInvokedFunction(op))
    name += " @" + callee.getLeafReference().str();
  remarkDeclined(op->getLoc(), "batch",
                 llvm::formatv("'{0}' falls back to a loop over the lanes: {1}",
                               name, reason));
}

void BlockBatcher::batchOps(ArrayRef<Operation *> ops) {
  // Scalar ops wait until their results are needed, to share a
  // `linalg.generic`.
  SetVector<Operation *> lanewise;
  for (Operation *op : ops) {
    SetVector<Value> inputs = getInputs(op);
    if (!variations.anyVaries(inputs.getArrayRef())) {
      copySharedOp(op, inputs.getArrayRef());
      continue;
    }
    auto rule = dyn_cast<BatchableOpInterface>(op);
    if (rule && rule.isLanewise(variations)) {
      lanewise.insert(op);
      continue;
    }
    if (llvm::any_of(inputs, [&](Value input) {
          return lanewise.contains(input.getDefiningOp());
        }))
      mapOverLanes(lanewise.takeVector());
    builder.setLoc(op->getLoc());
    if (!rule || failed(rule.batch(*this))) {
      reportFallback(op);
      runLaneByLane(op);
    }
  }
  mapOverLanes(lanewise.getArrayRef());
}

void BlockBatcher::batchBlock(Block &block, ValueRange arguments) {
  Location loc = builder.getLoc();
  map(block.getArguments(), arguments);
  Partition partition(block, variations);
  batchOps(partition.before);
  if (!partition.inLoop.empty()) {
    reportFallback(partition.inLoop.front());
    loopOverLanes(partition.inLoop, partition.outputs);
  }
  batchOps(partition.after);
  builder.setLoc(loc);
}

std::unique_ptr<Batcher> BlockBatcher::selectLanes(Value lanes, Value count,
                                                   ValueRange inputs) {
  auto subset =
      std::make_unique<BlockBatcher>(functions, variations, builder, count);
  for (Value input : inputs)
    subset->map(input, variations.varies(input)
                           ? gatherLanes(builder, lookup(input), {lanes, count})
                           : lookup(input));
  return subset;
}

func::FuncOp
BlockBatcher::getBatchedCallee(func::FuncOp callee,
                               const llvm::SmallBitVector &sharedArguments,
                               bool keepSharedResults) {
  return functions.getCallee(callee, getStaticLaneCount(), sharedArguments,
                             keepSharedResults);
}

} // namespace pipeline_run::batch
