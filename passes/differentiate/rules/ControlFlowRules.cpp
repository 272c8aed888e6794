// Sequential loops and conditionals. Forwards, each passes a tangent beside
// each active value. The adjoint is an op of the same kind, which passes the
// cotangents, and the running sums of the values that its body captures:
//
//   scf.for %i iter_args(%x) {        scf.for %j iter_args(%dy, %dw) {
//     %y = arith.mulf %x, %w    =>      %x = tape[last - %j]
//     scf.yield %y                      scf.yield %dy * %w, %dw + %dy * %x
//   }                                 }

#include "passes/differentiate/rules/Loops.h"
#include "passes/differentiate/rules/Rules.h"
#include "passes/support/Ops.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;

namespace pipeline_run::differentiate {

/// Wherever `op` forwards a value to one that has a tangent, has it forward the
/// tangent too, after the existing operands, block arguments and results.
static void carryTangents(ForwardSweep &sweep, Operation *op) {
  SmallVector<std::pair<Operation *, unsigned>> forwarded;
  SetVector<Value> inputs;
  for (Operation *branch : getBranchPoints(op))
    for (OpOperand &operand : branch->getOpOperands()) {
      auto targets = getForwardedInputs(operand);
      if (llvm::none_of(targets, [&](Value v) { return sweep.carries(v); }))
        continue;
      forwarded.emplace_back(branch, operand.getOperandNumber());
      inputs.insert_range(targets);
    }

  SmallVector<unsigned> results;
  SmallVector<Type> types;
  for (Value input : inputs) {
    if (auto result = dyn_cast<OpResult>(input)) {
      results.push_back(result.getResultNumber());
      types.push_back(result.getType());
    } else {
      sweep.setTangent(input, input.getParentBlock()->addArgument(
                                  input.getType(), op->getLoc()));
    }
  }
  for (Region &region : op->getRegions())
    for (Block &block : region)
      sweep.sweep(block);
  for (auto [branch, number] : forwarded) {
    sweep.builder.setInsertionPoint(branch);
    appendOperands(branch, sweep.getTangent(branch->getOperand(number)));
  }

  op = sweep.activity.appendResults(op, types);
  for (auto [number, tangent] :
       llvm::zip(results, op->getResults().take_back(results.size())))
    sweep.setTangent(op->getResult(number), tangent);
}

Values getCaptured(ReverseSweep &sweep, Operation *op) {
  SetVector<Value> captured;
  op->walk([&](Operation *nested) {
    if (nested == op || !(sweep.activity.isActive(nested) ||
                          nested->hasTrait<OpTrait::IsTerminator>() ||
                          isa<tensor::ParallelInsertSliceOp>(nested)))
      return;
    for (Value operand : nested->getOperands())
      if (sweep.carries(operand) &&
          !op->isAncestor(operand.getParentBlock()->getParentOp()))
        captured.insert(operand);
  });
  return captured.takeVector();
}

namespace {
/// Of a list of values that a loop passes on, those whose cotangents its
/// adjoint passes back. The values that the loop captures follow them.
struct Carried {
  /// The list goes to `arguments`, and to `results` unless that is empty.
  Carried(ReverseSweep &sweep, Operation *loop, ValueRange arguments,
          ValueRange results)
      : captured(getCaptured(sweep, loop)) {
    for (auto [index, argument] : llvm::enumerate(arguments))
      if (sweep.carries(argument) ||
          (!results.empty() && sweep.carries(results[index])))
        positions.push_back(index);
  }

  /// Picks them from one form of the list, such as the inits or the results.
  Values in(ValueRange list) const {
    auto values =
        llvm::map_to_vector(positions, [&](unsigned at) { return list[at]; });
    llvm::append_range(values, captured);
    return values;
  }

  SmallVector<unsigned> positions;
  Values captured;
};
} // namespace

void renumberTrips(scf::ForOp loop, Value count, Value lower, Value step) {
  Value counter = loop.getInductionVar();
  auto uses = llvm::to_vector(llvm::make_pointer_range(counter.getUses()));
  counter.setType(count.getType());
  auto b = ImplicitLocOpBuilder::atBlockBegin(loop.getLoc(), loop.getBody());
  Value original = createInductionValue(b, lower, step, counter);
  for (OpOperand *use : uses)
    use->set(original);
  loop.setUpperBound(count);
}

/// Makes `loop` count its trips from 0, so that it can't disagree with its tape
/// and its adjoint on their number. The number is computed ahead of as many
/// loops as possible, which lets them share a tape.
static void normalize(scf::ForOp loop) {
  Value lower = loop.getLowerBound(), upper = loop.getUpperBound();
  auto isKnownBefore = [&](scf::ForOp outer) {
    return llvm::all_of(ValueRange{lower, upper, loop.getStep()}, [&](Value v) {
      return v.getParentRegion()->isProperAncestor(&outer.getRegion());
    });
  };
  ImplicitLocOpBuilder b(loop.getLoc(), loop);
  for (auto outer = dyn_cast<scf::ForOp>(loop->getParentOp());
       outer && isKnownBefore(outer);
       outer = dyn_cast<scf::ForOp>(outer->getParentOp()))
    b.setInsertionPoint(outer);
  Value count =
      createTripCount(b, lower, upper, loop.getStep(), loop.getUnsignedCmp());
  renumberTrips(loop, count, lower, loop.getStep());
  loop.setLowerBound(createIndex(b, 0));
  loop.setStep(createIndex(b, 1));
}

Values createAdjointLoop(ReverseSweep &sweep, scf::ForOp &primal,
                         ValueRange cotangents,
                         function_ref<Values(ValueRange)> body) {
  ImplicitLocOpBuilder &b = sweep.builder;
  scf::ForOp adjoint = sweep.tape.createReversedLoop(b, primal, cotangents);
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToEnd(adjoint.getBody());
  scf::YieldOp::create(b, body(adjoint.getRegionIterArgs()));
  std::tie(primal, adjoint) = sweep.tape.leaveLoop();
  return adjoint.getResults().take_front(cotangents.size());
}

static void reverseFor(ReverseSweep &sweep, scf::ForOp loop) {
  normalize(loop);
  Carried carried(sweep, loop, loop.getRegionIterArgs(), loop.getResults());
  auto reverseWithTape = [&](ValueRange cotangents) {
    return createAdjointLoop(sweep, loop, cotangents, [&](ValueRange after) {
      sweep.accumulateAll(carried.in(loop.getYieldedValues()), after);
      ++sweep.loopDepth;
      sweep.sweep(*loop.getBody());
      --sweep.loopDepth;
      return sweep.takeAll(carried.in(loop.getRegionIterArgs()));
    });
  };
  Values after = sweep.takeAll(carried.in(loop.getResults()));
  Values sources = carried.in(loop.getInitArgs());
  auto before = reverseWithCheckpoints(sweep, loop, after, reverseWithTape);
  if (failed(before))
    before = reverseByRewinding(sweep, loop, after, reverseWithTape);
  sweep.accumulateAll(sources,
                      succeeded(before) ? *before : reverseWithTape(after));
}

/// Makes `loop` count the runs of its second region, as its last result.
static scf::WhileOp countTrips(ReverseSweep &sweep, scf::WhileOp loop) {
  Location loc = loop.getLoc();
  ImplicitLocOpBuilder b(loc, loop);
  Type index = b.getIndexType();
  appendOperands(loop, createIndex(b, 0));
  appendOperands(loop.getConditionOp(),
                 loop.getBeforeBody()->addArgument(index, loc));
  b.setInsertionPoint(loop.getYieldOp());
  Value done = loop.getAfterBody()->addArgument(index, loc);
  Value next = arith::AddIOp::create(b, done, createIndex(b, 1));
  appendOperands(loop.getYieldOp(), next);
  return cast<scf::WhileOp>(sweep.activity.appendResults(loop, index));
}

/// The value whose buffer `tensor` ends up in if all updates are made in place,
/// or null if that is unclear.
static Value updatedInPlace(Value tensor) {
  auto result = dyn_cast<OpResult>(tensor);
  if (!result || isa<tensor::EmptyOp>(result.getOwner()))
    return tensor;
  Operation *op = result.getOwner();
  if (auto update = dyn_cast<DestinationStyleOpInterface>(op))
    return updatedInPlace(update.getTiedOpOperand(result)->get());
  if (auto loop = dyn_cast<scf::ForOp>(op))
    return updatedInPlace(loop.getTiedLoopInit(result)->get());
  if (!isa<scf::IfOp, scf::IndexSwitchOp>(op))
    return {};
  auto origins = llvm::map_to_vector(op->getRegions(), [&](Region &branch) {
    return updatedInPlace(
        branch.front().back().getOperand(result.getResultNumber()));
  });
  return llvm::all_equal(origins) ? origins.front() : Value();
}

/// Copies the tensors that may share a buffer. Upstream's bufferization assumes
/// that those which the second region of a `while` loop yields don't, and
/// doesn't check.
static void separateTensors(ImplicitLocOpBuilder &b,
                            MutableArrayRef<Value> values) {
  DenseSet<Value> origins;
  for (Value &value : values) {
    auto type = dyn_cast<RankedTensorType>(value.getType());
    Value origin = type ? updatedInPlace(value) : Value();
    if (type && (!origin || !origins.insert(origin).second))
      value =
          bufferization::AllocTensorOp::create(b, type, ValueRange(), value);
  }
}

/// The first region runs once more than the second, both first and last. So the
/// adjoint is again a `while` loop, whose regions are the adjoints of their
/// namesakes. It counts the primal's trips back down.
static void reverseWhile(ReverseSweep &sweep, scf::WhileOp loop) {
  ImplicitLocOpBuilder &b = sweep.builder;
  Carried entering(sweep, loop, loop.getBeforeArguments(), {});
  Carried leaving(sweep, loop, loop.getAfterArguments(), loop.getResults());
  Values inits = sweep.takeAll(leaving.in(loop.getResults()));
  Values sources = entering.in(loop.getInits());
  loop = countTrips(sweep, loop);
  inits.push_back(loop.getResults().back());

  SmallVector<Type> types = getCotangentTypes(sources);
  types.push_back(b.getIndexType());
  auto adjoint = scf::WhileOp::create(b, types, inits, nullptr, nullptr);
  OpBuilder::InsertPoint end = b.saveInsertionPoint();

  b.setInsertionPointToEnd(adjoint.getBeforeBody());
  sweep.accumulateAll(leaving.in(loop.getConditionOp().getArgs()),
                      adjoint.getBeforeArguments());
  sweep.sweep(*loop.getBeforeBody());
  Values passed = sweep.takeAll(entering.in(loop.getBeforeArguments()));
  passed.push_back(adjoint.getBeforeArguments().back());
  Value hasMore = arith::CmpIOp::create(b, arith::CmpIPredicate::ne,
                                        passed.back(), createIndex(b, 0));
  scf::ConditionOp::create(b, hasMore, passed);
  sweep.tape.connectByStack(*loop.getBeforeBody(), *adjoint.getBeforeBody());

  b.setInsertionPointToEnd(adjoint.getAfterBody());
  sweep.accumulateAll(entering.in(loop.getYieldOp().getOperands()),
                      adjoint.getAfterArguments());
  sweep.sweep(*loop.getAfterBody());
  passed = sweep.takeAll(leaving.in(loop.getAfterArguments()));
  separateTensors(b, passed);
  passed.push_back(arith::SubIOp::create(b, adjoint.getAfterArguments().back(),
                                         createIndex(b, 1)));
  scf::YieldOp::create(b, passed);
  sweep.tape.connectByStack(*loop.getAfterBody(), *adjoint.getAfterBody());

  b.restoreInsertionPoint(end);
  sweep.accumulateAll(sources, adjoint.getResults());
}

/// The adjoint of `scf.if` or `scf.index_switch` takes the same branch, and
/// yields the cotangents of what the branches take from outside.
static void reverseBranches(ReverseSweep &sweep, Operation *op) {
  ImplicitLocOpBuilder &b = sweep.builder;
  auto take = [&](Value value) { return sweep.take(value); };
  Values captured = getCaptured(sweep, op);
  Values sums = llvm::map_to_vector(captured, take);
  Values seeds = llvm::map_to_vector(op->getResults(), take);
  Operation *adjoint = createBranchesLike(b, op, getCotangentTypes(captured));

  for (auto [branch, reversed] :
       llvm::zip(op->getRegions(), adjoint->getRegions())) {
    OpBuilder::InsertionGuard guard(b);
    b.setInsertionPointToEnd(&reversed.front());
    for (auto [value, sum] : llvm::zip(captured, sums))
      sweep.accumulate(value, sum);
    for (Block &block : branch) {
      for (auto [value, seed] : llvm::zip(block.back().getOperands(), seeds))
        sweep.accumulate(value, seed);
      sweep.sweep(block);
    }
    scf::YieldOp::create(b, sweep.takeAll(captured));
  }

  sweep.accumulateAll(captured, adjoint->getResults());
  sweep.tape.connectBranches(op, adjoint);
}

void addControlFlowRules(RuleTable &table) {
  table.add<scf::ForOp>(carryTangents, reverseFor);
  table.add<scf::WhileOp>(carryTangents, reverseWhile);
  table.add<scf::IfOp, scf::IndexSwitchOp>({carryTangents, reverseBranches});
}

} // namespace pipeline_run::differentiate
