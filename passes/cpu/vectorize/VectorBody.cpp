#include "passes/cpu/vectorize/VectorBody.h"

#include "passes/support/Ops.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

namespace pipeline_run::cpu {

static int64_t countLanes(Value vector) {
  return cast<VectorType>(vector.getType()).getNumElements();
}

/// The value that `combiner` leaves any other unchanged by, or null. That of a
/// minimum or a bitwise op on `index` would depend on the target's width.
static TypedAttr getIdentity(Operation *combiner) {
  Type type = combiner->getResultTypes()[0];
  // Only -0 leaves the sign of a zero sum alone.
  if (isa<arith::AddFOp>(combiner))
    return FloatAttr::get(type, -0.0);
  if (type.isIndex() && !isa<arith::AddIOp, arith::MulIOp>(combiner))
    return nullptr;
  return arith::getNeutralElement(combiner).value_or(nullptr);
}

std::optional<Accumulation> Accumulation::match(const Stream &output) {
  Operation *combiner = output.yielded.getDefiningOp();
  if (!output.element.hasOneUse() || *output.element.user_begin() != combiner ||
      !combiner->hasOneUse() ||
      !isa<arith::AddFOp, arith::MulFOp, arith::MaximumFOp, arith::MinimumFOp,
           arith::MaxNumFOp, arith::MinNumFOp, arith::AddIOp, arith::MulIOp,
           arith::MaxSIOp, arith::MinSIOp, arith::MaxUIOp, arith::MinUIOp,
           arith::AndIOp, arith::OrIOp, arith::XOrIOp>(combiner))
    return std::nullopt;
  TypedAttr identity = getIdentity(combiner);
  if (!identity)
    return std::nullopt;
  Value term = combiner->getOperand(combiner->getOperand(0) == output.element);
  return Accumulation{combiner, term, identity};
}

/// Builds the op without its flags: a promise of no overflow, for one, held
/// only for the original order.
Value Accumulation::combine(Emitter &emitter, Value a, Value b) const {
  OperationState state(combiner->getLoc(), combiner->getName());
  state.addOperands({a, b});
  state.addTypes(a.getType());
  return static_cast<OpBuilder &>(emitter).create(state)->getResult(0);
}

Value Accumulation::accumulate(Emitter &emitter, Value sums,
                               Value terms) const {
  int64_t lanes = countLanes(sums);
  int64_t filled = countLanes(terms);
  // Lanes without a term get the identity.
  if (filled < lanes) {
    SmallVector<int64_t> picks = llvm::to_vector(llvm::seq(filled));
    picks.resize(lanes, filled);
    terms = vector::ShuffleOp::create(emitter, terms,
                                      emitter.splat(identity, filled), picks);
  }
  return combine(emitter, sums, terms);
}

Value Accumulation::reduce(Emitter &emitter, Value sums) const {
  for (int64_t half = countLanes(sums) / 2; half > 0; half /= 2) {
    auto takeHalf = [&](int64_t first) -> Value {
      return vector::ShuffleOp::create(
          emitter, sums, sums, llvm::to_vector(llvm::seq(first, first + half)));
    };
    Value low = takeHalf(0);
    sums = combine(emitter, low, takeHalf(half));
  }
  return vector::ExtractOp::create(emitter, sums, 0);
}

Variation::Variation(Block &body, const LoopNest &nest, const Loop &loop) {
  for (auto [stream, step] : llvm::zip_equal(nest.streams, loop.steps)) {
    if (stream.yielded || !step.stride.is(0))
      varying.insert(stream.element);
    if (!stream.buffer && step.stride.is(1))
      counters.push_back(stream.element);
  }
  for (Operation &scalar : body)
    if (llvm::any_of(getInputs(&scalar),
                     [&](Value in) { return contains(in); }))
      varying.insert_range(scalar.getResults());
}

bool Variation::readsRow(Operation *op) const {
  auto load = dyn_cast<memref::LoadOp>(op);
  return load && !load.getIndices().empty() &&
         load.getMemRefType().isLastDimUnitStride() &&
         isLaidOutAsArray(load.getType()) &&
         llvm::is_contained(counters, load.getIndices().back()) &&
         llvm::none_of(load->getOperands().drop_back(),
                       [&](Value operand) { return contains(operand); });
}

bool Variation::repeatsForEachLane(Operation *op) const {
  return op->getNumResults() != 0 && contains(op->getResult(0)) &&
         !isa<linalg::IndexOp>(op) && !hasVectorForm(op) && !readsRow(op);
}

VectorBody::VectorBody(Emitter &emitter, linalg::LinalgOp op,
                       const LoopNest &nest, const Loop &loop,
                       const Positions &at)
    : emitter(emitter), body(*op.getBlock()), nest(nest), loop(loop),
      varying(body, nest, loop) {
  for (OpOperand *input : op.getDpsInputOperands())
    if (op.isScalar(input))
      uniform.map(op.getMatchingBlockArgument(input), input->get());
  for (auto [stream, step, position] :
       llvm::zip_equal(nest.streams, loop.steps, at)) {
    if (step.period)
      periods[stream.element] =
          emitter.loadVector(stream.buffer, position, step.period, step.stride);
    if (!varying.contains(stream.element))
      uniform.map(stream.element, stream.buffer
                                      ? emitter.load(stream.buffer, position)
                                      : emitter.materialize(position));
  }
  for (Operation &scalar : body.without_terminator())
    if (!isa<linalg::IndexOp>(scalar) &&
        llvm::none_of(getInputs(&scalar),
                      [&](Value value) { return varying.contains(value); }))
      emitter.clone(scalar, uniform);
}

Values VectorBody::emit(ValueRange wanted, const Positions &at, int64_t lanes,
                        IRMapping given) const {
  // Finds the varying ops that `wanted` depends on, from last to first.
  DenseSet<Value> needed(wanted.begin(), wanted.end());
  SmallVector<Operation *> ops;
  for (Operation &op : llvm::reverse(body.without_terminator()))
    if (!isa<linalg::IndexOp>(op) &&
        llvm::any_of(op.getResults(), [&](Value result) {
          return needed.contains(result) && varying.contains(result);
        })) {
      ops.push_back(&op);
      needed.insert_range(getInputs(&op));
    }

  IRMapping &vectors = given;
  for (auto [stream, step, position] :
       llvm::zip_equal(nest.streams, loop.steps, at))
    if (needed.contains(stream.element) && varying.contains(stream.element) &&
        !vectors.contains(stream.element))
      vectors.map(stream.element, read(stream, step, position, lanes));
  for (Operation *op : llvm::reverse(ops)) {
    if (hasVectorForm(op))
      emitVectorForm(*op, lanes, vectors);
    else if (varying.readsRow(op))
      emitRowLoad(cast<memref::LoadOp>(op), lanes, vectors);
    else
      emitPerLane(*op, lanes, vectors);
  }
  return llvm::map_to_vector(
      wanted, [&](Value value) { return getVector(value, lanes, vectors); });
}

Value VectorBody::read(const Stream &stream, const StreamStep &step, Index at,
                       int64_t lanes) const {
  if (!stream.buffer)
    return emitter.ramp(at, step.stride, lanes);
  if (!step.period)
    return emitter.loadVector(stream.buffer, at, lanes, step.stride);
  Value once = periods.at(stream.element);
  return vector::ShuffleOp::create(
      emitter, once, once,
      llvm::map_to_vector(llvm::seq(lanes),
                          [&](int64_t lane) { return lane % step.period; }));
}

Value VectorBody::getVector(Value scalar, int64_t lanes,
                            IRMapping &vectors) const {
  if (!vectors.contains(scalar))
    vectors.map(scalar, emitter.splat(uniform.lookupOrDefault(scalar), lanes));
  return vectors.lookup(scalar);
}

void VectorBody::emitRowLoad(memref::LoadOp load, int64_t lanes,
                             IRMapping &vectors) const {
  Values at = llvm::map_to_vector(load.getIndices(), [&](Value index) {
    return varying.contains(index) ? emitter.createOrFold<vector::ExtractOp>(
                                         vectors.lookup(index), 0)
                                   : uniform.lookupOrDefault(index);
  });
  Value row =
      vector::LoadOp::create(emitter, VectorType::get(lanes, load.getType()),
                             uniform.lookupOrDefault(load.getMemRef()), at);
  vectors.map(load.getResult(), row);
}

void VectorBody::emitVectorForm(Operation &op, int64_t lanes,
                                IRMapping &vectors) const {
  for (Value operand : op.getOperands())
    getVector(operand, lanes, vectors);
  for (Value result : emitter.clone(op, vectors)->getResults())
    result.setType(VectorType::get(lanes, result.getType()));
}

/// Repeats `op` on the scalars of each lane, and gathers its results in
/// vectors.
void VectorBody::emitPerLane(Operation &op, int64_t lanes,
                             IRMapping &vectors) const {
  SetVector<Value> used = getInputs(&op);
  SmallVector<Values> results(op.getNumResults());
  for (int64_t lane : llvm::seq(lanes)) {
    IRMapping scalars;
    for (Value value : used)
      scalars.map(value, varying.contains(value)
                             ? emitter.createOrFold<vector::ExtractOp>(
                                   vectors.lookup(value), lane)
                             : uniform.lookupOrDefault(value));
    for (OpResult result : emitter.clone(op, scalars)->getResults())
      results[result.getResultNumber()].push_back(result);
  }
  for (auto [result, elements] : llvm::zip_equal(op.getResults(), results))
    vectors.map(Value(result),
                vector::FromElementsOp::create(
                    emitter, VectorType::get(lanes, result.getType()), elements)
                    .getResult());
}

} // namespace pipeline_run::cpu
