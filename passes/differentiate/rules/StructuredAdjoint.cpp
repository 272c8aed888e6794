// The adjoint of a structured op visits the same points. At each it recomputes
// the body, undoes it, and adds the outcome where the body read its operands.

#include "passes/differentiate/rules/Structured.h"
#include "passes/support/LoopBounds.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using linalg::LinalgOp;

namespace pipeline_run::differentiate {

/// A body of at most this many ops is recomputed for each operand, which gives
/// ops with one result; a longer one is undone once for all that it can be.
constexpr size_t maxRepeatedBody = 4;

namespace {
/// A value whose cotangent is wanted.
struct Target {
  Value primal;
  AffineMap map;
  /// What the body knows it as.
  Value element;
  /// Null for a scalar that the body takes from outside.
  OpOperand *operand;
};

struct Output {
  OutputKind kind;
  OpOperand *init;
  AffineMap map;
  Value yielded;
  Value cotangent;
  /// For an extremum, the position of the point that each element came from.
  Value winners;
};

/// How the points of an extremum compete.
struct Contest {
  Contest(LinalgOp op, const Output &output)
      : combiner(output.yielded.getDefiningOp()) {
    bool initIsFirst =
        combiner->getOperand(0) == op.getMatchingBlockArgument(output.init);
    candidate = combiner->getOperand(initIsFirst ? 1 : 0);
    // At a tie, a maximum is its first operand and a minimum its second.
    bool isMaximum = isa<arith::MaximumFOp, arith::MaxNumFOp>(combiner);
    earliestWins = isMaximum == initIsFirst;
  }

  /// Whether `value` is what became `extremum`.
  Value matches(Emitter &b, Value value, Value extremum) const {
    bool keepsNaN = isa<arith::MaximumFOp, arith::MinimumFOp>(combiner);
    return arith::CmpFOp::create(
        b, keepsNaN ? arith::CmpFPredicate::UEQ : arith::CmpFPredicate::OEQ,
        value, extremum);
  }

  Operation *combiner;
  Value candidate;
  bool earliestWins;
};

class StructuredAdjoint {
public:
  StructuredAdjoint(ReverseSweep &sweep, LinalgOp op)
      : sweep(sweep), b(sweep.builder), op(op),
        storage(storageOf(op.getDpsInits().front())) {}

  void emit() {
    if (!takeCotangents())
      return;
    measureLoops();
    keepOperands();
    for (Output &output : outputs)
      if (output.kind == OutputKind::Extremum && output.cotangent)
        findWinners(output);
    for (ArrayRef<Target> group : groupTargets())
      undoBody(group);
    for (const Output &output : outputs)
      undoInit(output);
    releaseScratch();
  }

private:
  bool takeCotangents();
  void measureLoops();
  void keepOperands();
  Value snapshot(Value buffer, bool afterOp);
  Value resultOf(const Output &output);
  IRMapping recomputeBody(Kernel &kernel);
  Type positionType(const Output &output);
  Value position(Kernel &kernel, const Output &output);
  void findWinners(Output &output);
  SmallVector<SmallVector<Target>> groupTargets();
  SmallVector<Value> pullBack(Kernel &kernel, ArrayRef<Target> group);
  void undoBody(ArrayRef<Target> group);
  void addTerm(Kernel &kernel, const Target &target, Value term);
  void undoInit(const Output &output);
  void releaseScratch();

  Value scratch(Value array) { return scratchArrays.emplace_back(array); }
  AffineMap identityFor(Value array) {
    return b.getMultiDimIdentityMap(
        cast<ShapedType>(array.getType()).getRank());
  }

  ReverseSweep &sweep;
  Emitter &b;
  LinalgOp op;
  Storage storage;
  SmallVector<Output> outputs;
  Sizes extents;
  /// For each operand, an array or scalar with the contents that `op` saw.
  SmallVector<Value> operands;
  SmallVector<Value> snapshots, scratchArrays;
};
} // namespace

bool StructuredAdjoint::takeCotangents() {
  SmallVector<OutputKind> kinds = *classifyOutputs(op, sweep.activity);
  for (auto [kind, init] : llvm::zip(kinds, op.getDpsInitsMutable())) {
    Value cotangent;
    if (storage == Storage::Tensor) {
      cotangent = sweep.take(op.getTiedOpResult(&init));
    } else if (kind == OutputKind::Pointwise) {
      Value shadow = sweep.shadowOf(init.get());
      cotangent = scratch(copyToBuffer(b, shadow));
      clear(b, shadow);
    } else if (kind != OutputKind::Inactive) {
      cotangent = sweep.shadowOf(init.get());
    }
    outputs.push_back({kind, &init, op.getMatchingIndexingMap(&init),
                       op.getMatchingYieldValue(&init)->get(), cotangent});
  }
  return llvm::any_of(outputs, [](Output &output) { return output.cotangent; });
}

void StructuredAdjoint::measureLoops() {
  for (auto [loop, extent] : llvm::enumerate(op.getStaticLoopRanges())) {
    auto [operand, axis] = findLoopBound(op, loop);
    extents.push_back(ShapedType::isDynamic(extent)
                          ? sweep.primalSizes(operand)[axis]
                          : b.getIndexAttr(extent));
  }
}

Value StructuredAdjoint::snapshot(Value buffer, bool afterOp) {
  Emitter forward(op.getLoc(), op);
  if (afterOp)
    forward.setInsertionPointAfter(op);
  return snapshots.emplace_back(copyToBuffer(forward, buffer));
}

void StructuredAdjoint::keepOperands() {
  for (Value operand : op->getOperands()) {
    bool lasts = !isReference(operand) || sweep.activity.canReread(operand, op);
    operands.push_back(lasts ? operand : snapshot(operand, /*afterOp=*/false));
  }
}

Value StructuredAdjoint::resultOf(const Output &output) {
  if (storage == Storage::Tensor)
    return op.getTiedOpResult(output.init);
  return snapshot(output.init->get(), /*afterOp=*/true);
}

/// Copies the body into `kernel`, which drops what turns out to be unused.
IRMapping StructuredAdjoint::recomputeBody(Kernel &kernel) {
  IRMapping values;
  for (OpOperand &operand : op->getOpOperands())
    values.map(op.getMatchingBlockArgument(&operand),
               kernel.read(operands[operand.getOperandNumber()],
                           op.getMatchingIndexingMap(&operand)));
  for (Operation &step : op.getBlock()->without_terminator()) {
    kernel.body.clone(step, values);
    // Reading a result is cheaper than calling a math function again.
    if (storage == Storage::Tensor &&
        (isa<math::MathDialect>(step.getDialect()) || isa<arith::DivFOp>(step)))
      for (const Output &output : outputs)
        if (output.kind == OutputKind::Pointwise &&
            output.yielded.getDefiningOp() == &step)
          values.map(output.yielded, kernel.read(resultOf(output), output.map));
  }
  return values;
}

/// A narrow type, if it will do, fills more lanes of a vector.
Type StructuredAdjoint::positionType(const Output &output) {
  double points = 1;
  for (auto [loop, extent] : llvm::enumerate(op.getStaticLoopRanges()))
    if (!spansLoop(output.map, loop))
      points *= ShapedType::isDynamic(extent) ? INT32_MAX : extent;
  return b.getIntegerType(points < INT32_MAX ? 32 : 64);
}

/// Numbers the points that compete for one element, in the order of the loops.
Value StructuredAdjoint::position(Kernel &kernel, const Output &output) {
  Emitter &body = kernel.body;
  Type type = positionType(output);
  Value number;
  for (auto [loop, extent] : llvm::enumerate(extents)) {
    if (spansLoop(output.map, loop))
      continue;
    Value digit = arith::IndexCastOp::create(
        body, type, linalg::IndexOp::create(body, loop).getResult());
    if (number) {
      Value base = b.createOrFold<arith::IndexCastOp>(type, asValue(b, extent));
      digit = arith::AddIOp::create(
          body, arith::MulIOp::create(body, number, base), digit);
    }
    number = digit;
  }
  return number ? number : constant(b, type, 0);
}

/// The init counts as position -1.
void StructuredAdjoint::findWinners(Output &output) {
  Contest contest(op, output);
  Type type = positionType(output);
  Value extrema = resultOf(output);
  Value ofInit = constant(b, type, -1), ofNobody = ofInit;
  if (contest.earliestWins)
    ofNobody = arith::ConstantIntOp::create(
        b, type, llvm::maxIntN(type.getIntOrFloatBitWidth()));

  Kernel start(b);
  AffineMap identity = identityFor(extrema);
  Value first = ofInit;
  if (contest.earliestWins) {
    Value init =
        start.read(operands[output.init->getOperandNumber()], identity);
    Value wins =
        contest.matches(start.body, init, start.read(extrema, identity));
    first = arith::SelectOp::create(start.body, wins, ofInit, ofNobody);
  }
  Sizes sizes = sweep.primalSizes(output.init->get());
  start.assign(scratch(newArray(b, storage, sizes, type)), identity, first);
  Value winners = start.finish().front();

  Kernel search(b);
  Value candidate = recomputeBody(search).lookupOrDefault(contest.candidate);
  Value wins =
      contest.matches(search.body, candidate, search.read(extrema, output.map));
  Value bid = arith::SelectOp::create(search.body, wins,
                                      position(search, output), ofNobody);
  search.update(winners, output.map, [&](Value best) -> Value {
    if (contest.earliestWins)
      return arith::MinSIOp::create(search.body, best, bid);
    return arith::MaxSIOp::create(search.body, best, bid);
  });
  output.winners = search.finish(extents).front();
}

SmallVector<SmallVector<Target>> StructuredAdjoint::groupTargets() {
  SmallVector<Target> targets;
  for (OpOperand &operand : op->getOpOperands()) {
    Target target{operand.get(), op.getMatchingIndexingMap(&operand),
                  op.getMatchingBlockArgument(&operand), &operand};
    if (sweep.carries(target.element) &&
        sweep.activity.isActive(target.primal) &&
        (op.isDpsInput(&operand) || target.map.isPermutation()))
      targets.push_back(target);
  }
  SetVector<Value> captured;
  getUsedValuesDefinedAbove(op->getRegions(), captured);
  for (Value scalar : captured)
    if (sweep.carries(scalar) && !isa<TensorType>(scalar.getType()))
      targets.push_back({scalar,
                         AffineMap::get(op.getNumLoops(), 0, b.getContext()),
                         scalar, nullptr});

  // The first group holds pointwise targets, each at most once.
  bool isLong = op.getBlock()->getOperations().size() - 1 > maxRepeatedBody;
  SmallVector<SmallVector<Target>> groups(1);
  for (const Target &target : targets) {
    if (isLong && target.map.isPermutation() &&
        llvm::none_of(groups.front(), [&](const Target &other) {
          return other.primal == target.primal;
        }))
      groups.front().push_back(target);
    else
      groups.push_back({target});
  }
  return groups;
}

/// Emits the adjoint of the body into `kernel`, and returns what one point adds
/// to the cotangent of each target; null stands for nothing.
SmallVector<Value> StructuredAdjoint::pullBack(Kernel &kernel,
                                               ArrayRef<Target> group) {
  IRMapping values = recomputeBody(kernel);
  SmallVector<std::pair<Value, Value>> seeds;
  for (const Output &output : outputs) {
    if (!output.cotangent)
      continue;
    Value seed = kernel.read(output.cotangent, output.map);
    if (output.kind != OutputKind::Extremum) {
      seeds.emplace_back(output.yielded, seed);
      continue;
    }
    Value won = arith::CmpIOp::create(kernel.body, arith::CmpIPredicate::eq,
                                      kernel.read(output.winners, output.map),
                                      position(kernel, output));
    seeds.emplace_back(Contest(op, output).candidate,
                       arith::SelectOp::create(kernel.body, won, seed,
                                               constant(b, seed.getType(), 0)));
  }

  // The sums of captured scalars wait outside while the body is swept.
  SetVector<Value> reached;
  getUsedValuesDefinedAbove(op->getRegions(), reached);
  SmallVector<Value> sums = llvm::map_to_vector(
      reached, [&](Value captured) { return sweep.take(captured); });
  reached.insert_range(op.getBlock()->getArguments());

  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToEnd(kernel.body.getBlock());
  for (auto [value, seed] : seeds)
    sweep.accumulate(value, seed);
  sweep.sweep(*op.getBlock());
  for (Operation &step : *kernel.body.getBlock())
    for (OpOperand &operand : step.getOpOperands())
      operand.set(values.lookupOrDefault(operand.get()));

  SmallVector<Value> terms = llvm::map_to_vector(
      group, [&](const Target &target) { return sweep.take(target.element); });
  for (Value value : reached)
    sweep.take(value);
  for (auto [captured, sum] : llvm::zip(reached, sums))
    sweep.accumulate(captured, sum);
  return terms;
}

/// Makes the next output of `kernel` the cotangent of `target` plus `term`.
void StructuredAdjoint::addTerm(Kernel &kernel, const Target &target,
                                Value term) {
  Value primal = target.primal;
  if (isReference(primal))
    return kernel.addTo(sweep.shadowOf(primal), target.map, term);
  if (!isa<TensorType>(primal.getType())) {
    Value cell = scratch(newArray(b, storage, {}, primal.getType()));
    return kernel.addTo(fill(b, cell, sweep.takeOrZero(primal)), target.map,
                        term);
  }
  if (!target.map.isPermutation())
    return kernel.addTo(sweep.takeOrZero(primal), target.map, term);
  if (Value sum = sweep.take(primal))
    term = add(kernel.body, kernel.read(sum, target.map), term);
  kernel.assign(newArray(b, storage, sweep.primalSizes(primal), term.getType()),
                target.map, term);
}

void StructuredAdjoint::undoBody(ArrayRef<Target> group) {
  if (group.empty())
    return;
  const Target &first = group.front();
  std::optional<Tiling> tiling;
  if (storage == Storage::Tensor && first.operand)
    tiling = Tiling::match(op, *first.operand);

  Kernel kernel(b);
  SmallVector<Value> terms = pullBack(kernel, group);
  if (tiling && terms.front()) {
    Sizes sizes = applyPermutationMap<OpFoldResult>(tiling->map, extents);
    kernel.assign(newArray(b, storage, sizes, terms.front().getType()),
                  tiling->map, terms.front());
    Value tiled = kernel.finish().front();
    return sweep.accumulate(
        first.primal,
        tiling->untile(b, tiled, sweep.primalSizes(first.primal)));
  }

  // Shadows may turn out to be the same buffer, so one op adds to one at most.
  bool isStaged = storage == Storage::Buffer && group.size() > 1;
  SmallVector<Value> reached;
  for (auto [target, term] : llvm::zip(group, terms)) {
    if (!term)
      continue;
    reached.push_back(target.primal);
    if (isStaged && isReference(target.primal))
      kernel.assign(
          scratch(newArray(b, storage, sweep.primalSizes(target.primal),
                           term.getType())),
          target.map, term);
    else
      addTerm(kernel, target, term);
  }
  if (reached.empty())
    return;
  for (auto [primal, sum] : llvm::zip(reached, kernel.finish(extents))) {
    if (isa<TensorType>(primal.getType()))
      sweep.accumulate(primal, sum);
    else if (!isReference(primal))
      sweep.accumulate(primal, readElement(b, sum, {}));
    else if (isStaged)
      addInto(b, sum, sweep.shadowOf(primal));
  }
}

/// Passes the cotangent of a reduction on to its init.
void StructuredAdjoint::undoInit(const Output &output) {
  Value init = output.init->get();
  if (!output.cotangent || output.kind == OutputKind::Pointwise ||
      !sweep.activity.isActive(init))
    return;
  if (output.kind == OutputKind::Sum)
    return sweep.accumulate(init, output.cotangent);

  Kernel kernel(b);
  AffineMap identity = identityFor(init);
  Value winner = kernel.read(output.winners, identity);
  Value won = arith::CmpIOp::create(kernel.body, arith::CmpIPredicate::slt,
                                    winner, constant(b, winner.getType(), 0));
  kernel.update(output.cotangent, identity, [&](Value d) {
    return arith::SelectOp::create(kernel.body, won, d,
                                   constant(b, d.getType(), 0));
  });
  sweep.accumulate(init, kernel.finish().front());
}

void StructuredAdjoint::releaseScratch() {
  for (Value copy : snapshots) {
    if (!copy.hasOneUse()) {
      release(b, copy);
      continue;
    }
    copy.getUsers().begin()->erase();
    copy.getDefiningOp()->erase();
  }
  for (Value array : scratchArrays)
    release(b, array);
}

void undoStructured(ReverseSweep &sweep, LinalgOp op) {
  StructuredAdjoint(sweep, op).emit();
}

} // namespace pipeline_run::differentiate
