// The adjoint of a structured op visits the same points. At each it recomputes
// the body, applies the body's adjoint, and adds the outcome where the body
// read its operands. The maps stay, and inputs and outputs trade places:
//
//   C[i, j] += A[i, k] * B[k, j]    =>    dA[i, k] += dC[i, j] * B[k, j]
//                                         dB[k, j] += dC[i, j] * A[i, k]
//
// Of a maximum or minimum, only the point that supplied it gets the cotangent.
// A first pass finds that point, as an argmax would.

#include "passes/differentiate/rules/Structured.h"
#include "passes/support/LoopBounds.h"

#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/IR/IRMapping.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;
using linalg::LinalgOp;

namespace pipeline_run::differentiate {

/// A body of at most this many ops is recomputed for each operand, which gives
/// ops with one result; a longer one is shared by all pointwise operands.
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

/// The op that combines a point with the running maximum or minimum.
struct Combiner {
  Combiner(LinalgOp structured, const Output &output)
      : op(output.yielded.getDefiningOp()) {
    bool initIsFirst =
        op->getOperand(0) == structured.getMatchingBlockArgument(output.init);
    candidate = op->getOperand(initIsFirst ? 1 : 0);
    // At a tie, a maximum is its first operand and a minimum its second.
    bool isMaximum = isa<arith::MaximumFOp, arith::MaxNumFOp>(op);
    earliestWins = isMaximum == initIsFirst;
  }

  /// Whether `value` is what became `extremum`.
  Value matches(ImplicitLocOpBuilder &b, Value value, Value extremum) const {
    bool keepsNaN = isa<arith::MaximumFOp, arith::MinimumFOp>(op);
    return arith::CmpFOp::create(
        b, keepsNaN ? arith::CmpFPredicate::UEQ : arith::CmpFPredicate::OEQ,
        value, extremum);
  }

  Operation *op;
  /// What the point contributes.
  Value candidate;
  bool earliestWins;
};

class StructuredAdjoint {
public:
  StructuredAdjoint(ReverseSweep &sweep, LinalgOp op)
      : sweep(sweep), b(sweep.builder), op(op),
        storage(getStorage(op.getDpsInits().front())) {}

  void emit() {
    if (!takeCotangents())
      return;
    measureLoops();
    snapshotOperands();
    for (Output &output : outputs)
      if (output.kind == OutputKind::Extremum && output.cotangent)
        findWinners(output);
    for (ArrayRef<Target> group : groupTargets())
      reverseBody(group);
    for (const Output &output : outputs)
      reverseInit(output);
    releaseScratch();
  }

private:
  bool takeCotangents();
  void measureLoops();
  void snapshotOperands();
  Value snapshot(Value buffer, bool afterOp);
  Value getResult(const Output &output);
  IRMapping recomputeBody(GenericBuilder &generic);
  Type positionType(const Output &output);
  Value position(GenericBuilder &generic, const Output &output);
  void findWinners(Output &output);
  SmallVector<SmallVector<Target>> groupTargets();
  Values pullBack(GenericBuilder &generic, ArrayRef<Target> group);
  void reverseBody(ArrayRef<Target> group);
  bool addOutput(GenericBuilder &generic, const Target &target, Value term,
                 bool mayUseShadow);
  void reverseInit(const Output &output);
  void releaseScratch();

  Value scratch(Value array) { return scratchArrays.emplace_back(array); }

  ReverseSweep &sweep;
  ImplicitLocOpBuilder &b;
  LinalgOp op;
  Storage storage;
  SmallVector<Output> outputs;
  Sizes extents;
  /// For each operand, an array or scalar with the contents that `op` saw.
  Values operands;
  Values snapshots, scratchArrays;
};
} // namespace

/// Returns whether any output has a cotangent.
bool StructuredAdjoint::takeCotangents() {
  SmallVector<OutputKind> kinds = *classifyOutputs(op, sweep.activity);
  for (auto [kind, init] : llvm::zip(kinds, op.getDpsInitsMutable())) {
    Value cotangent;
    if (storage == Storage::Tensor) {
      cotangent = sweep.take(op.getTiedOpResult(&init));
    } else if (kind == OutputKind::Pointwise) {
      Value shadow = sweep.getShadow(init.get());
      cotangent = scratch(copyToBuffer(b, shadow));
      clear(b, shadow);
    } else if (kind != OutputKind::Inactive) {
      cotangent = sweep.getShadow(init.get());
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
                          ? sweep.getPrimalSizes(operand)[axis]
                          : b.getIndexAttr(extent));
  }
}

/// Copies `buffer` in the primal, before or after the op.
Value StructuredAdjoint::snapshot(Value buffer, bool afterOp) {
  ImplicitLocOpBuilder forward(op.getLoc(), op);
  if (afterOp)
    forward.setInsertionPointAfter(op);
  return snapshots.emplace_back(copyToBuffer(forward, buffer));
}

void StructuredAdjoint::snapshotOperands() {
  for (Value operand : op->getOperands()) {
    bool isUnchanged =
        !isReference(operand) || sweep.activity.canReread(operand, op);
    operands.push_back(isUnchanged ? operand
                                   : snapshot(operand, /*afterOp=*/false));
  }
}

Value StructuredAdjoint::getResult(const Output &output) {
  if (storage == Storage::Tensor)
    return op.getTiedOpResult(output.init);
  return snapshot(output.init->get(), /*afterOp=*/true);
}

/// Copies the body into `generic`, which drops what turns out to be unused.
IRMapping StructuredAdjoint::recomputeBody(GenericBuilder &generic) {
  IRMapping values;
  for (OpOperand &operand : op->getOpOperands())
    values.map(op.getMatchingBlockArgument(&operand),
               generic.read(operands[operand.getOperandNumber()],
                            op.getMatchingIndexingMap(&operand)));
  for (Operation &step : op.getBlock()->without_terminator()) {
    generic.body.clone(step, values);
    // Reading a result is cheaper than calling a math function again.
    if (storage == Storage::Tensor &&
        (isa<math::MathDialect>(step.getDialect()) || isa<arith::DivFOp>(step)))
      for (const Output &output : outputs)
        if (output.kind == OutputKind::Pointwise &&
            output.yielded.getDefiningOp() == &step)
          values.map(output.yielded,
                     generic.read(getResult(output), output.map));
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
Value StructuredAdjoint::position(GenericBuilder &generic,
                                  const Output &output) {
  ImplicitLocOpBuilder &body = generic.body;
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
  return number ? number : createConstant(b, type, 0);
}

/// Finds for each element of an extremum the position of the point that
/// supplied it. The init counts as position -1.
void StructuredAdjoint::findWinners(Output &output) {
  Combiner combiner(op, output);
  Type type = positionType(output);
  Value extrema = getResult(output);
  Value ofInit = createConstant(b, type, -1), none = ofInit;
  if (combiner.earliestWins)
    none = arith::ConstantIntOp::create(
        b, type, llvm::maxIntN(type.getIntOrFloatBitWidth()));

  GenericBuilder start(b);
  AffineMap identity = getIdentityMap(extrema);
  Value first = ofInit;
  if (combiner.earliestWins) {
    Value init =
        start.read(operands[output.init->getOperandNumber()], identity);
    Value wins =
        combiner.matches(start.body, init, start.read(extrema, identity));
    first = arith::SelectOp::create(start.body, wins, ofInit, none);
  }
  Sizes sizes = sweep.getPrimalSizes(output.init->get());
  start.assign(scratch(createScratch(b, storage, sizes, type)), identity,
               first);
  Value winners = start.finish().front();

  GenericBuilder search(b);
  Value candidate = recomputeBody(search).lookupOrDefault(combiner.candidate);
  Value wins = combiner.matches(search.body, candidate,
                                search.read(extrema, output.map));
  Value claim = arith::SelectOp::create(search.body, wins,
                                        position(search, output), none);
  search.update(winners, output.map, [&](Value best) -> Value {
    if (combiner.earliestWins)
      return arith::MinSIOp::create(search.body, best, claim);
    return arith::MaxSIOp::create(search.body, best, claim);
  });
  output.winners = search.finish(extents).front();
}

/// The targets, in groups that each become one op.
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

/// Emits the adjoint of the body into `generic`, and returns what one point
/// adds to the cotangent of each target; null stands for nothing.
Values StructuredAdjoint::pullBack(GenericBuilder &generic,
                                   ArrayRef<Target> group) {
  IRMapping values = recomputeBody(generic);
  SmallVector<std::pair<Value, Value>> seeds;
  for (const Output &output : outputs) {
    if (!output.cotangent)
      continue;
    Value seed = generic.read(output.cotangent, output.map);
    if (output.kind != OutputKind::Extremum) {
      seeds.emplace_back(output.yielded, seed);
      continue;
    }
    Value won = arith::CmpIOp::create(generic.body, arith::CmpIPredicate::eq,
                                      generic.read(output.winners, output.map),
                                      position(generic, output));
    seeds.emplace_back(
        Combiner(op, output).candidate,
        arith::SelectOp::create(generic.body, won, seed,
                                createConstant(b, seed.getType(), 0)));
  }

  // The sums of captured scalars wait outside while the body is swept.
  SetVector<Value> reached;
  getUsedValuesDefinedAbove(op->getRegions(), reached);
  Values sums = llvm::map_to_vector(
      reached, [&](Value captured) { return sweep.take(captured); });
  reached.insert_range(op.getBlock()->getArguments());

  OpBuilder::InsertionGuard guard(b);
  b.setInsertionPointToEnd(generic.body.getBlock());
  for (auto [value, seed] : seeds)
    sweep.accumulate(value, seed);
  sweep.sweep(*op.getBlock());
  for (Operation &step : *generic.body.getBlock())
    for (OpOperand &operand : step.getOpOperands())
      operand.set(values.lookupOrDefault(operand.get()));

  Values terms = llvm::map_to_vector(
      group, [&](const Target &target) { return sweep.take(target.element); });
  for (Value value : reached)
    sweep.take(value);
  for (auto [captured, sum] : llvm::zip(reached, sums))
    sweep.accumulate(captured, sum);
  return terms;
}

/// Gives `generic` an output that collects `term` for `target`. Returns whether
/// that is the target's shadow. If not, the caller has to add it to the target.
bool StructuredAdjoint::addOutput(GenericBuilder &generic, const Target &target,
                                  Value term, bool mayUseShadow) {
  // An operand that the body extends sums its terms in the wider type.
  bool isReduction = !target.map.isPermutation();
  if (auto rounded = term.getDefiningOp<arith::TruncFOp>();
      rounded && isReduction)
    term = rounded.getIn();

  Value primal = target.primal, sum;
  Type element = getElementTypeOrSelf(primal);
  if (isReference(primal) && mayUseShadow && term.getType() == element) {
    generic.addTo(sweep.getShadow(primal), target.map, term);
    return true;
  }
  if (isa<TensorType>(primal.getType()) &&
      term.getType() == getCotangentType(element))
    sum = sweep.take(primal);
  auto createArray = [&] {
    return scratch(createScratch(b, storage, sweep.getPrimalSizes(primal),
                                 term.getType()));
  };
  if (isReduction) {
    generic.addTo(sum ? sum : clear(b, createArray()), target.map, term);
    return false;
  }
  if (sum)
    term = createAdd(generic.body, generic.read(sum, target.map), term);
  generic.assign(createArray(), target.map, term);
  return false;
}

void StructuredAdjoint::reverseBody(ArrayRef<Target> group) {
  if (group.empty())
    return;
  const Target &first = group.front();
  std::optional<Tiling> tiling;
  if (storage == Storage::Tensor && first.operand)
    tiling = Tiling::match(op, *first.operand);

  GenericBuilder generic(b);
  Values terms = pullBack(generic, group);
  if (tiling && terms.front()) {
    Sizes sizes = applyPermutationMap<OpFoldResult>(tiling->map, extents);
    generic.assign(createScratch(b, storage, sizes, terms.front().getType()),
                   tiling->map, terms.front());
    Value tiled = generic.finish().front();
    return sweep.accumulate(
        first.primal,
        tiling->untile(b, tiled, sweep.getPrimalSizes(first.primal)));
  }

  // Shadows may turn out to be the same buffer, so one op adds to one at most.
  Values pending;
  for (auto [target, term] : llvm::zip(group, terms))
    if (term)
      pending.push_back(addOutput(generic, target, term, group.size() == 1)
                            ? Value()
                            : target.primal);
  if (pending.empty())
    return;
  for (auto [primal, sum] : llvm::zip(pending, generic.finish(extents))) {
    if (!primal)
      continue;
    if (isReference(primal))
      sweep.addToShadow(primal, sum);
    else if (isa<TensorType>(primal.getType()))
      sweep.accumulate(primal, sum);
    else
      sweep.accumulate(primal, readElement(b, sum, {}));
  }
}

/// Passes the cotangent of a reduction on to its init.
void StructuredAdjoint::reverseInit(const Output &output) {
  Value init = output.init->get();
  if (!output.cotangent || output.kind == OutputKind::Pointwise ||
      !sweep.activity.isActive(init))
    return;
  if (output.kind == OutputKind::Sum)
    return sweep.accumulate(init, output.cotangent);

  GenericBuilder generic(b);
  AffineMap identity = getIdentityMap(init);
  Value winner = generic.read(output.winners, identity);
  Value won =
      arith::CmpIOp::create(generic.body, arith::CmpIPredicate::slt, winner,
                            createConstant(b, winner.getType(), 0));
  generic.update(output.cotangent, identity, [&](Value d) {
    return arith::SelectOp::create(generic.body, won, d,
                                   createConstant(b, d.getType(), 0));
  });
  sweep.accumulate(init, generic.finish().front());
}

void StructuredAdjoint::releaseScratch() {
  // A snapshot whose only use is the copy into it was not needed.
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

void reverseStructured(ReverseSweep &sweep, LinalgOp op) {
  StructuredAdjoint(sweep, op).emit();
}

} // namespace pipeline_run::differentiate
