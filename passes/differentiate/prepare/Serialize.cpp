// Rewrites other kinds of loop as `scf.for`, the one whose adjoint has a tape:
//
//   linalg.reduce { mulf } %t    =>   scf.for %i ... iter_args(%p) {
//                                       yield %p * (tensor.extract %t[%i])
//                                     }

#include "passes/differentiate/prepare/Prepare.h"
#include "passes/support/Arrays.h"

#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"

using namespace mlir;

namespace pipeline_run::differentiate {

/// Replaces `op` by a nest of loops. `point` emits one trip before the op that
/// it is given, and returns the next values of `inits`.
static void replaceByLoops(
    Operation *op, ValueRange lower, ValueRange upper, ValueRange steps,
    ValueRange inits,
    function_ref<Values(Operation *, ValueRange, ValueRange)> point) {
  OpBuilder b(op);
  scf::LoopNest nest = scf::buildLoopNest(
      b, op->getLoc(), lower, upper, steps, inits,
      [&](OpBuilder &inside, Location loc, ValueRange at, ValueRange carried) {
        OwningOpRef end = scf::YieldOp::create(inside, loc);
        return scf::ValueVector(point(end.get(), at, carried));
      });
  op->replaceAllUsesWith(nest.results);
  op->erase();
}

static void serialize(scf::ParallelOp op) {
  auto reduce = cast<scf::ReduceOp>(op.getBody()->getTerminator());
  replaceByLoops(op, op.getLowerBound(), op.getUpperBound(), op.getStep(),
                 op.getInitVals(),
                 [&](Operation *end, ValueRange at, ValueRange carried) {
                   Values next = spliceBefore(end, *op.getBody(), at);
                   for (auto [combiner, sum, term] :
                        llvm::zip(reduce.getReductions(), carried, next))
                     term = spliceBefore(end, combiner.front(), {sum, term})[0];
                   return next;
                 });
}

static void serialize(scf::ForallOp op) {
  ImplicitLocOpBuilder b(op.getLoc(), op);
  Values lower = op.getLowerBound(b), upper = op.getUpperBound(b);
  replaceByLoops(
      op, lower, upper, op.getStep(b), op.getOutputs(),
      [&](Operation *end, ValueRange at, ValueRange carried) {
        Values arguments(at), next(carried);
        llvm::append_range(arguments, carried);
        auto writes = op.getTerminator()
                          .getBody()
                          ->getOps<tensor::ParallelInsertSliceOp>();
        auto outputs = llvm::map_to_vector(writes, [&](auto write) {
          return cast<BlockArgument>(write.getDest()).getArgNumber() -
                 at.size();
        });
        spliceBefore(end, *op.getBody(), arguments);
        b.setInsertionPoint(end);
        for (auto [write, output] : llvm::zip(writes, outputs))
          next[output] =
              insertSlice(b, write.getSource(), next[output], Slice(write));
        return next;
      });
}

static void serialize(linalg::LinalgOp op) {
  ImplicitLocOpBuilder b(op.getLoc(), op);
  Values upper;
  for (Range range : op.createLoopRanges(b, op.getLoc()))
    upper.push_back(asValue(b, range.size));
  Values lower(upper.size(), createIndex(b, 0));
  Values steps(upper.size(), createIndex(b, 1));
  bool onTensors = op->getNumResults() > 0;

  auto point = [&](Operation *end, ValueRange at, ValueRange carried) {
    b.setInsertionPoint(end);
    Values arrays(op->getOperands()), elements, next;
    llvm::copy(carried, arrays.end() - carried.size());
    SmallVector<SmallVector<Value, 8>> subscripts;
    for (auto [array, map, element] :
         llvm::zip(arrays, op.getIndexingMapsArray(),
                   op.getBlock()->getArguments())) {
      subscripts.push_back(*affine::expandAffineMap(b, b.getLoc(), map, at));
      elements.push_back(array.getType() == element.getType()
                             ? array
                             : readElement(b, array, subscripts.back()));
    }
    op.getBlock()->walk([&](linalg::IndexOp index) {
      if (index->getParentOfType<linalg::LinalgOp>() != op)
        return;
      index.replaceAllUsesWith(at[index.getDim()]);
      index.erase();
    });
    unsigned output = op.getNumDpsInputs();
    for (Value value : spliceBefore(end, *op.getBlock(), elements)) {
      Value updated =
          writeElement(b, value, arrays[output], subscripts[output]);
      if (onTensors)
        next.push_back(updated);
      ++output;
    }
    return next;
  };
  replaceByLoops(op, lower, upper, steps,
                 onTensors ? ValueRange(op.getDpsInits()) : ValueRange(),
                 point);
}

void countAhead(scf::WhileOp loop) {
  ImplicitLocOpBuilder b(loop.getLoc(), loop);
  auto runOnce = [&](Block &block, ValueRange arguments) {
    IRMapping values;
    values.map(block.getArguments(), arguments);
    for (Operation &op : block.without_terminator())
      b.clone(op, values);
    return llvm::map_to_vector(block.back().getOperands(), [&](Value value) {
      return values.lookupOrDefault(value);
    });
  };
  auto test = [&](ValueRange state) {
    return runOnce(*loop.getBeforeBody(), state);
  };
  auto advance = [&](ValueRange passed) {
    return runOnce(*loop.getAfterBody(), passed);
  };

  Value zero = createIndex(b, 0), one = createIndex(b, 1);
  Values inits(loop.getInits());
  SmallVector<Type> types(loop.getResultTypes());
  inits.push_back(zero);
  types.push_back(zero.getType());
  auto counting = scf::WhileOp::create(b, types, inits, nullptr, nullptr);
  b.setInsertionPointToEnd(counting.getBeforeBody());
  Values tested = test(counting.getBeforeArguments().drop_back());
  tested.push_back(counting.getBeforeArguments().back());
  scf::ConditionOp::create(b, tested.front(), ValueRange(tested).drop_front());
  b.setInsertionPointToEnd(counting.getAfterBody());
  Values next = advance(counting.getAfterArguments().drop_back());
  next.push_back(
      arith::AddIOp::create(b, counting.getAfterArguments().back(), one));
  scf::YieldOp::create(b, next);

  b.setInsertionPoint(loop);
  auto counted = scf::ForOp::create(
      b, zero, counting.getResults().back(), one, loop.getInits(),
      [&](OpBuilder &, Location, Value, ValueRange state) {
        scf::YieldOp::create(b, advance(ValueRange(test(state)).drop_front()));
      });
  loop.replaceAllUsesWith(ValueRange(test(counted.getResults())).drop_front());
  loop.erase();
}

void expandToLoops(Operation *op) {
  if (auto parallel = dyn_cast<scf::ParallelOp>(op))
    serialize(parallel);
  else if (auto forall = dyn_cast<scf::ForallOp>(op))
    serialize(forall);
  else
    serialize(cast<linalg::LinalgOp>(op));
}

} // namespace pipeline_run::differentiate
