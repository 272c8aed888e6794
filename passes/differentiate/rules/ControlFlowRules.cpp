// Loops, conditionals and calls.

#include "passes/differentiate/Junction.h"
#include "passes/differentiate/rules/Loops.h"
#include "passes/differentiate/rules/Rules.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;

namespace pipeline_run::differentiate {

/// Gives each slot that carries a tangent a second slot for it.
static void carryTangents(ForwardSweep &sweep, Operation *op) {
  SmallVector<Junction, 2> junctions = junctionsOf(op);
  SmallVector<SmallVector<unsigned>> slots;
  for (const Junction &junction : junctions) {
    slots.push_back(
        junction.slotsWhere([&](Value value) { return sweep.carries(value); }));
    if (!junction.block)
      continue;
    SmallVector<Value> arguments(
        junction.block->getArguments().take_back(junction.size));
    for (unsigned slot : slots.back())
      sweep.setTangent(
          arguments[slot],
          junction.block->addArgument(arguments[slot].getType(), op->getLoc()));
  }
  for (Region &region : op->getRegions())
    for (Block &block : region)
      sweep.sweep(block);

  for (auto [junction, carried] : llvm::zip(junctions, slots))
    for (Operation *sender : junction.senders) {
      sweep.builder.setInsertionPoint(sender);
      SmallVector<Value> tangents;
      for (unsigned slot : carried)
        tangents.push_back(sweep.tangentOf(junction.sent(sender, slot)));
      appendOperands(sender, tangents);
    }

  ArrayRef<unsigned> exits = slots.back();
  auto types = llvm::map_to_vector(
      exits, [&](unsigned slot) { return op->getResult(slot).getType(); });
  op = sweep.activity.appendResults(op, types);
  for (auto [slot, tangent] :
       llvm::zip(exits, op->getResults().take_back(exits.size())))
    sweep.setTangent(op->getResult(slot), tangent);
}

static SmallVector<Value> capturedBy(ReverseSweep &sweep, Operation *op) {
  SetVector<Value> captured;
  op->walk([&](Operation *nested) {
    if (nested == op || !(sweep.activity.isActive(nested) ||
                          nested->hasTrait<OpTrait::IsTerminator>()))
      return;
    for (Value operand : nested->getOperands())
      if (sweep.carries(operand) &&
          !op->isAncestor(operand.getParentBlock()->getParentOp()))
        captured.insert(operand);
  });
  return captured.takeVector();
}

static SmallVector<unsigned> carriedSlots(ReverseSweep &sweep,
                                          const Junction &junction) {
  return junction.slotsWhere([&](Value value) { return sweep.carries(value); });
}

/// The values in `slots`, followed by `captured`.
static SmallVector<Value> gather(ValueRange values, ArrayRef<unsigned> slots,
                                 ValueRange captured) {
  auto gathered =
      llvm::map_to_vector(slots, [&](unsigned slot) { return values[slot]; });
  llvm::append_range(gathered, captured);
  return gathered;
}

static SmallVector<Value> takeAll(ReverseSweep &sweep, ValueRange values) {
  return llvm::map_to_vector(
      values, [&](Value value) { return sweep.takeOrZero(value); });
}

/// Later entries go first, so that a running sum is resumed before anything
/// else is added to it.
static void accumulateAll(ReverseSweep &sweep, ArrayRef<Value> values,
                          ValueRange terms) {
  for (size_t index : llvm::reverse(llvm::seq(values.size())))
    sweep.accumulate(values[index], terms[index]);
}

SmallVector<Value> undoLoop(ReverseSweep &sweep, scf::ForOp &loop,
                            const CarriedCotangents &carried,
                            ValueRange cotangents) {
  Emitter &b = sweep.builder;
  Trips trips(loop);
  Value zero = indexConstant(b, 0), one = indexConstant(b, 1);
  auto twin =
      scf::ForOp::create(b, zero, trips.count, one, cotangents,
                         [](OpBuilder &, Location, Value, ValueRange) {});
  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToEnd(twin.getBody());
  sweep.tape.enterLoop(trips, twin);

  accumulateAll(
      sweep, gather(loop.getYieldedValues(), carried.slots, carried.captured),
      twin.getRegionIterArgs());
  ++sweep.loopDepth;
  sweep.sweep(*loop.getBody());
  --sweep.loopDepth;
  scf::YieldOp::create(b,
                       takeAll(sweep, gather(loop.getRegionIterArgs(),
                                             carried.slots, carried.captured)));
  loop = sweep.tape.leaveLoop();
  return twin.getResults();
}

static void undoFor(ReverseSweep &sweep, scf::ForOp loop) {
  CarriedCotangents carried{carriedSlots(sweep, junctionsOf(loop).front()),
                            capturedBy(sweep, loop)};
  SmallVector<Value> after = takeAll(
      sweep, gather(loop.getResults(), carried.slots, carried.captured));
  SmallVector<Value> sources =
      gather(loop.getInitArgs(), carried.slots, carried.captured);
  auto before = undoLoopByReplay(sweep, loop, carried, after);
  accumulateAll(sweep, sources,
                succeeded(before) ? *before
                                  : undoLoop(sweep, loop, carried, after));
}

/// Makes `loop` count the runs of its second region, as its last result.
static scf::WhileOp countTrips(ReverseSweep &sweep, scf::WhileOp loop) {
  Location loc = loop.getLoc();
  Emitter b(loc, loop);
  Type index = b.getIndexType();
  appendOperands(loop, indexConstant(b, 0));
  appendOperands(loop.getConditionOp(),
                 loop.getBeforeBody()->addArgument(index, loc));
  b.setInsertionPoint(loop.getYieldOp());
  Value done = loop.getAfterBody()->addArgument(index, loc);
  Value next = arith::AddIOp::create(b, done, indexConstant(b, 1));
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

/// Copies the tensors that may share a buffer. Bufferization assumes that those
/// which the second region of a `while` loop yields don't, and doesn't check.
static void separateTensors(Emitter &b, MutableArrayRef<Value> values) {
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
/// adjoint is again a `while` loop, with each region undoing its namesake.
static void undoWhile(ReverseSweep &sweep, scf::WhileOp loop) {
  Emitter &b = sweep.builder;
  SmallVector<Junction, 2> junctions = junctionsOf(loop);
  SmallVector<unsigned> entering = carriedSlots(sweep, junctions.front());
  SmallVector<unsigned> leaving = carriedSlots(sweep, junctions.back());
  SmallVector<Value> captured = capturedBy(sweep, loop);
  SmallVector<Value> inits =
      takeAll(sweep, gather(loop.getResults(), leaving, captured));
  SmallVector<Value> sources = gather(loop.getInits(), entering, captured);
  loop = countTrips(sweep, loop);
  inits.push_back(loop.getResults().back());

  SmallVector<Type> resultTypes(ValueRange(sources).getTypes());
  resultTypes.push_back(b.getIndexType());
  auto twin = scf::WhileOp::create(b, resultTypes, inits, nullptr, nullptr);

  b.setInsertionPointToEnd(twin.getBeforeBody());
  accumulateAll(sweep,
                gather(loop.getConditionOp().getArgs(), leaving, captured),
                twin.getBeforeArguments());
  sweep.sweep(*loop.getBeforeBody());
  SmallVector<Value> passed =
      takeAll(sweep, gather(loop.getBeforeArguments(), entering, captured));
  passed.push_back(twin.getBeforeArguments().back());
  Value hasMore = arith::CmpIOp::create(b, arith::CmpIPredicate::ne,
                                        passed.back(), indexConstant(b, 0));
  scf::ConditionOp::create(b, hasMore, passed);
  sweep.tape.connectByStack(*loop.getBeforeBody(), *twin.getBeforeBody());

  b.setInsertionPointToEnd(twin.getAfterBody());
  accumulateAll(sweep,
                gather(loop.getYieldOp().getOperands(), entering, captured),
                twin.getAfterArguments());
  sweep.sweep(*loop.getAfterBody());
  passed = takeAll(sweep, gather(loop.getAfterArguments(), leaving, captured));
  separateTensors(b, passed);
  passed.push_back(arith::SubIOp::create(b, twin.getAfterArguments().back(),
                                         indexConstant(b, 1)));
  scf::YieldOp::create(b, passed);
  sweep.tape.connectByStack(*loop.getAfterBody(), *twin.getAfterBody());

  b.setInsertionPointAfter(twin);
  accumulateAll(sweep, sources, twin.getResults());
}

/// The adjoint of `scf.if` or `scf.index_switch` takes the same branch, and
/// yields the cotangents of what the branches take from outside.
static void undoBranches(ReverseSweep &sweep, Operation *op) {
  Emitter &b = sweep.builder;
  auto take = [&](Value value) { return sweep.take(value); };
  SmallVector<Value> captured = capturedBy(sweep, op);
  SmallVector<Value> sums = llvm::map_to_vector(captured, take);
  SmallVector<Value> seeds = llvm::map_to_vector(op->getResults(), take);
  Operation *twin = b.insert(Operation::create(
      op->getLoc(), op->getName(), ValueRange(captured).getTypes(),
      op->getOperands(), NamedAttrList(), op->getPropertiesStorage(), {},
      op->getNumRegions()));

  for (auto [branch, undo] : llvm::zip(op->getRegions(), twin->getRegions())) {
    b.createBlock(&undo);
    for (auto [value, sum] : llvm::zip(captured, sums))
      sweep.accumulate(value, sum);
    for (Block &block : branch) {
      for (auto [value, seed] : llvm::zip(block.back().getOperands(), seeds))
        sweep.accumulate(value, seed);
      sweep.sweep(block);
    }
    scf::YieldOp::create(b, takeAll(sweep, captured));
  }
  b.setInsertionPointAfter(twin);
  accumulateAll(sweep, captured, twin->getResults());
  sweep.tape.connectBranches(op, twin);
}

static void callWithTangents(ForwardSweep &sweep, func::CallOp call) {
  Signature signature;
  SmallVector<Value> operands;
  SmallVector<Type> types;
  sweep.builder.setInsertionPoint(call);
  for (Value operand : call.getOperands()) {
    signature.arguments.push_back(sweep.activity.isActive(operand));
    operands.push_back(operand);
    if (sweep.carries(operand))
      operands.push_back(sweep.tangentOf(operand));
  }
  for (Value result : call.getResults()) {
    signature.results.push_back(sweep.activity.isActive(result));
    types.append(sweep.carries(result) ? 2 : 1, result.getType());
  }

  auto derived = func::CallOp::create(
      sweep.builder, sweep.differentiator.derivedCallee(call, signature), types,
      operands);
  SmallVector<Value> primals;
  auto next = derived.result_begin();
  for (Value result : call.getResults()) {
    primals.push_back(*next++);
    if (sweep.carries(result))
      sweep.setTangent(primals.back(), *next++);
  }
  sweep.activity.replace(call, derived, primals);
}

static void undoCall(ReverseSweep &sweep, func::CallOp call) {
  auto carries = [&](Value value) { return sweep.carries(value); };
  auto arguments = llvm::filter_to_vector(call.getOperands(), carries);
  SmallVector<Value> operands = takeAll(
      sweep, llvm::filter_to_vector(ValueRange(call.getResults()), carries));
  llvm::append_range(operands, takeAll(sweep, arguments));
  auto unwind = func::CallOp::create(
      sweep.builder,
      sweep.differentiator.unwinderOf(call.getCalleeAttr().getAttr()),
      operands);
  accumulateAll(sweep, arguments, unwind.getResults());
}

void addControlFlowRules(RuleTable &table) {
  table.add<scf::ForOp>(carryTangents, undoFor);
  table.add<scf::WhileOp>(carryTangents, undoWhile);
  table.add<scf::IfOp, scf::IndexSwitchOp>({carryTangents, undoBranches});
  table.add<func::CallOp>(callWithTangents, undoCall);
}

} // namespace pipeline_run::differentiate
