// `scf.parallel` and `scf.forall`, if `findObstacleToParallel` finds nothing.
// Forwards, they also sum or insert tangents. The adjoint is a parallel loop
// over the same counters, in which reading and writing trade places:
//
//   scf.forall (%i) shared_outs(%y) {       scf.forall (%i) shared_outs(%dx) {
//     %a = extract_slice %x[%i]        =>     %db = extract_slice %dy[%i]
//     %b = math.sin %a                        %da = %db * cos %a
//     parallel_insert %b into %y[%i]          parallel_insert %da into %dx[%i]
//   }                                       }
//
// What several iterations read has one term from each. For a buffer these are
// added atomically. For a scalar or a tensor they are reduced, or else kept
// apart until the loop has ended.

#include "passes/differentiate/analysis/ParallelReads.h"
#include "passes/differentiate/rules/Loops.h"
#include "passes/differentiate/rules/Rules.h"
#include "passes/support/GenericBuilder.h"
#include "passes/support/Ops.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;

namespace pipeline_run::differentiate {

static BlockArgument addSharedOutput(scf::ForallOp loop, Value init) {
  loop.getOutputsMutable().append(init);
  return loop.getBody()->addArgument(init.getType(), loop.getLoc());
}

static auto getInsertions(scf::ForallOp loop, Value output) {
  return llvm::filter_to_vector(
      loop.getTerminator().getBody()->getOps<tensor::ParallelInsertSliceOp>(),
      [&](auto insertion) { return insertion.getDest() == output; });
}

static void addInsertion(scf::ForallOp loop, Value part, Value output,
                         const Slice &slice) {
  auto b = ImplicitLocOpBuilder::atBlockEnd(part.getLoc(),
                                            loop.getTerminator().getBody());
  tensor::ParallelInsertSliceOp::create(b, part, output, slice.offsets,
                                        slice.sizes, slice.strides);
}

/// Has `loop` sum each of `terms` too, starting from `inits`.
static void addSums(scf::ParallelOp loop, ValueRange inits, ValueRange terms) {
  loop.getInitValsMutable().append(inits);
  Operation *old = loop.getBody()->getTerminator();
  Values operands(old->getOperands());
  llvm::append_range(operands, terms);
  ImplicitLocOpBuilder b(loop.getLoc(), old);
  auto reduce = scf::ReduceOp::create(b, operands);
  for (auto [index, combiner] : llvm::enumerate(reduce.getReductions())) {
    if (index < old->getNumRegions()) {
      combiner.takeBody(old->getRegion(index));
      continue;
    }
    b.setInsertionPointToEnd(&combiner.front());
    scf::ReduceReturnOp::create(
        b, createAdd(b, combiner.getArgument(0), combiner.getArgument(1)));
  }
  old->erase();
}

static void carryInParallel(ForwardSweep &sweep, Operation *op) {
  ImplicitLocOpBuilder &b = sweep.builder;
  auto forall = dyn_cast<scf::ForallOp>(op);
  Block &body = op->getRegion(0).front();
  Values allInits(op->getOperands().take_back(op->getNumResults()));
  Values allOutputs(
      body.getArguments().take_back(forall ? allInits.size() : 0));
  SmallVector<unsigned> positions;
  Values inits, terms;
  b.setInsertionPoint(op);
  for (auto [index, result] : llvm::enumerate(op->getResults())) {
    if (!sweep.carries(result) && !(forall && sweep.carries(allOutputs[index])))
      continue;
    positions.push_back(index);
    inits.push_back(sweep.getTangent(allInits[index]));
    if (forall)
      sweep.setTangent(allOutputs[index],
                       addSharedOutput(forall, inits.back()));
  }

  sweep.sweep(body);
  b.setInsertionPoint(body.getTerminator());
  for (unsigned index : positions) {
    if (!forall) {
      terms.push_back(sweep.getTangent(body.back().getOperand(index)));
      continue;
    }
    for (auto insertion : getInsertions(forall, allOutputs[index]))
      addInsertion(forall, sweep.getTangent(insertion.getSource()),
                   sweep.getTangent(allOutputs[index]), Slice(insertion));
  }
  if (!forall)
    addSums(cast<scf::ParallelOp>(op), inits, terms);

  op = sweep.activity.appendResults(op, ValueRange(inits));
  for (auto [index, tangent] :
       llvm::zip(positions, op->getResults().take_back(inits.size())))
    sweep.setTangent(op->getResult(index), tangent);
}

namespace {
class ParallelAdjoint {
public:
  ParallelAdjoint(ReverseSweep &sweep, LoopLikeOpInterface loop)
      : sweep(sweep), b(sweep.builder), loop(loop),
        body(loop->getRegion(0).front()), reads(loop, sweep.activity),
        forall(dyn_cast<scf::ForallOp>(*loop)),
        inits(loop->getOperands().take_back(loop->getNumResults())) {}

  void emit();

private:
  /// What one iteration adds to the cotangent of `target`.
  struct Term {
    Value target, value;
    /// The op that read a part of the target, or null if it used all of it.
    Operation *read = nullptr;
  };

  void createLoop(bool needsTensors);
  void seedIteration(ArrayRef<Value> seeds);
  SmallVector<Term> sweepIteration(ArrayRef<Value> captured);
  void clearInserted(ArrayRef<Value> seeds);
  void insertTerm(const Term &term);
  void collect(Value target, Value terms);

  Block &adjointBody() { return adjoint->getRegion(0).front(); }
  /// An iteration that reads a shared output finds the init there.
  Value getTarget(Value used) {
    auto output = dyn_cast<BlockArgument>(used);
    return output && output.getOwner() == &body
               ? forall.getTiedOpOperand(output)->get()
               : used;
  }

  ReverseSweep &sweep;
  ImplicitLocOpBuilder &b;
  LoopLikeOpInterface loop, adjoint;
  Block &body;
  ParallelReads reads;
  /// Null for an `scf.parallel`.
  scf::ForallOp forall;
  Values inits;
  /// For each result of the adjoint, the value whose cotangent it belongs to.
  Values targets;
};
} // namespace

/// Only `scf.forall` can yield parts of tensors, and only `scf.parallel` sums.
void ParallelAdjoint::createLoop(bool needsTensors) {
  Sizes lower = *loop.getLoopLowerBounds(), upper = *loop.getLoopUpperBounds();
  Sizes steps = *loop.getLoopSteps();
  if (needsTensors) {
    adjoint =
        scf::ForallOp::create(b, lower, upper, steps, ValueRange(),
                              forall ? forall.getMapping() : std::nullopt);
    return;
  }
  Values from = asValues(b, lower), to = asValues(b, upper);
  Values by = asValues(b, steps);
  adjoint = scf::ParallelOp::create(b, from, to, by);
}

/// Gives what an iteration yields its share of the results' cotangents.
void ParallelAdjoint::seedIteration(ArrayRef<Value> seeds) {
  for (auto [index, seed] : llvm::enumerate(seeds)) {
    if (seed && !forall)
      sweep.accumulate(body.back().getOperand(index), seed);
    if (seed && forall)
      for (auto insertion :
           getInsertions(forall, forall.getRegionOutArgs()[index]))
        sweep.accumulate(insertion.getSource(),
                         extractSlice(b, seed, Slice(insertion),
                                      insertion.getSourceType().getShape()));
  }
}

SmallVector<ParallelAdjoint::Term>
ParallelAdjoint::sweepIteration(ArrayRef<Value> captured) {
  llvm::SaveAndRestore depth(sweep.loopDepth, sweep.loopDepth + 1);
  llvm::SaveAndRestore shared(sweep.mayRestoreBuffers, false);
  sweep.contendedLoads.insert_range(reads.contendedLoads);
  sweep.sweep({body.begin(), body.end()},
              [&](Operation *op) { return reads.tensorParts.contains(op); });

  SmallVector<Term> terms;
  for (Operation *read : reads.tensorParts.keys())
    terms.push_back(
        {getTarget(read->getOperand(0)), sweep.take(read->getResult(0)), read});
  for (Value used : captured)
    terms.push_back({used, sweep.take(used)});
  if (forall)
    for (Value output : forall.getRegionOutArgs())
      terms.push_back({getTarget(output), sweep.take(output)});
  llvm::erase_if(terms, [&](const Term &term) {
    return !term.value || !sweep.carries(term.target);
  });
  return terms;
}

/// The init of a shared output gets the cotangent of what is not overwritten.
void ParallelAdjoint::clearInserted(ArrayRef<Value> seeds) {
  for (auto [index, seed] : llvm::enumerate(seeds)) {
    if (!seed || !sweep.carries(inits[index]))
      continue;
    auto reversed = cast<scf::ForallOp>(*adjoint);
    Value output = addSharedOutput(reversed, seed);
    targets.push_back(inits[index]);
    for (auto insertion :
         getInsertions(forall, forall.getRegionOutArgs()[index])) {
      Value part = insertion.getSource();
      addInsertion(reversed,
                   createZeros(b, getCotangentType(part.getType()),
                               sweep.getPrimalSizes(part)),
                   output, Slice(insertion));
    }
  }
}

/// Adds a shared output for `term`. It has a leading axis for each counter that
/// doesn't select a part, so that no two iterations write to one place.
void ParallelAdjoint::insertTerm(const Term &term) {
  Sizes sizes = sweep.getPrimalSizes(term.target);
  Slice slice = term.read ? getReadSlice(term.read) : Slice(b, sizes);
  Value part = term.value;
  if (!isa<TensorType>(part.getType()))
    part = tensor::FromElementsOp::create(
        b, RankedTensorType::get({}, part.getType()), part);

  auto reversed = cast<scf::ForallOp>(*adjoint);
  ImplicitLocOpBuilder before(b.getLoc(), reversed);
  Sizes counts = countIterations(before, adjoint);
  Values iteration = numberIteration(b, adjoint);
  size_t rank = sizes.size();
  for (size_t counter : llvm::reverse(llvm::seq(counts.size()))) {
    if (term.read && reads.tensorParts[term.read][counter])
      continue;
    sizes = prepend(counts[counter], sizes);
    slice = {prepend(iteration[counter], slice.offsets),
             prepend(b.getIndexAttr(1), slice.sizes),
             prepend(b.getIndexAttr(1), slice.strides)};
  }

  Value sum = sizes.size() == rank ? sweep.take(term.target) : Value();
  Type element = getElementTypeOrSelf(part);
  Value output = addSharedOutput(
      reversed, sum ? sum
                    : clear(before, createScratch(before, Storage::Tensor,
                                                  sizes, element)));
  if (sum)
    part = createAdd(b, part,
                     extractSlice(b, output, slice,
                                  cast<ShapedType>(part.getType()).getShape()));
  addInsertion(reversed, part, output, slice);
  targets.push_back(term.target);
}

/// Adds `terms` to the cotangent of `target`, summed over any further axes.
void ParallelAdjoint::collect(Value target, Value terms) {
  Type type = getCotangentType(target.getType());
  auto tensor = dyn_cast<RankedTensorType>(type);
  auto all = dyn_cast<RankedTensorType>(terms.getType());
  if (all && (!tensor || all.getRank() > tensor.getRank()))
    terms = sumLeadingAxes(b, terms, type);
  sweep.accumulate(target, terms);
}

void ParallelAdjoint::emit() {
  auto take = [&](Value value) { return sweep.take(value); };
  Values seeds = llvm::map_to_vector(loop->getResults(), take);
  // The sums of captured values wait outside while the body is swept.
  Values captured = getCaptured(sweep, loop);
  Values sums = llvm::map_to_vector(captured, take);
  bool needsTensors =
      (forall && (captured.empty() || !inits.empty())) ||
      llvm::any_of(ValueRange(captured).getTypes(), llvm::IsaPred<TensorType>);
  createLoop(needsTensors);

  OpBuilder::InsertPoint after = b.saveInsertionPoint();
  b.setInsertionPoint(adjointBody().getTerminator());
  seedIteration(seeds);
  SmallVector<Term> terms = sweepIteration(captured);
  for (auto [value, sum] : llvm::zip(captured, sums))
    sweep.accumulate(value, sum);
  if (forall && needsTensors)
    clearInserted(seeds);
  Values zeros, summed;
  for (const Term &term : terms) {
    if (needsTensors) {
      insertTerm(term);
      continue;
    }
    ImplicitLocOpBuilder before(b.getLoc(), adjoint);
    zeros.push_back(createConstant(before, term.value.getType(), 0));
    summed.push_back(term.value);
    targets.push_back(term.target);
  }
  if (!needsTensors)
    addSums(cast<scf::ParallelOp>(*adjoint), zeros, summed);
  adjoint = cast<LoopLikeOpInterface>(sweep.activity.appendResults(
      adjoint, ValueRange(adjoint->getOperands()).take_back(targets.size())));

  sweep.tape.connectParallel(loop, adjoint);
  b.restoreInsertionPoint(after);
  for (auto [target, result] : llvm::zip_equal(targets, adjoint->getResults()))
    collect(target, result);
  if (!forall)
    for (auto [init, seed] : llvm::zip(inits, seeds))
      sweep.accumulate(init, seed);
}

void addParallelRules(RuleTable &table) {
  table.add<scf::ForallOp, scf::ParallelOp>(
      {carryInParallel, [](ReverseSweep &sweep, Operation *op) {
         ParallelAdjoint(sweep, cast<LoopLikeOpInterface>(op)).emit();
       }});
}

} // namespace pipeline_run::differentiate
