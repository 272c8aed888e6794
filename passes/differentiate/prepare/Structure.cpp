#include "passes/differentiate/Buffers.h"
#include "passes/differentiate/prepare/Prepare.h"
#include "passes/lowering/Affine.h"

#include "mlir/Conversion/ControlFlowToSCF/ControlFlowToSCF.h"
#include "mlir/Dialect/Affine/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Transforms/LoopInvariantCodeMotionUtils.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

namespace pipeline_run::differentiate {

namespace {
/// Poison would not survive bufferization.
struct LiftWithPlaceholders : ControlFlowToSCFTransformation {
  Value getUndefValue(Location loc, OpBuilder &builder, Type type) override {
    Emitter b(loc, builder);
    return placeholder(b, type);
  }
};
} // namespace

/// Lifting merges only exits of one kind. So a path that is never taken gets an
/// ordinary exit, and any other kind is an error.
static LogicalResult unifyExits(Region &region) {
  auto function = dyn_cast<func::FuncOp>(region.getParentOp());
  TypeRange types = function
                        ? TypeRange(function.getResultTypes())
                        : TypeRange(region.getParentOp()->getResultTypes());
  for (Block &block : region) {
    Operation *end = &block.back();
    if (end->getNumSuccessors() != 0 || end->hasTrait<OpTrait::ReturnLike>())
      continue;
    if (!isa<ub::UnreachableOp>(end))
      return emitError(end->getLoc())
             << "cannot differentiate a path that ends in '" << end->getName()
             << "'; end it in a return or in 'ub.unreachable'";
    Emitter b(end->getLoc(), end);
    auto results = llvm::map_to_vector(
        types, [&](Type type) { return placeholder(b, type); });
    if (function)
      func::ReturnOp::create(b, results);
    else
      scf::YieldOp::create(b, results);
    end->erase();
  }
  return success();
}

static LogicalResult liftBranches(Region &region) {
  IRRewriter rewriter(region.getContext());
  if (!region.hasOneBlock())
    (void)eraseUnreachableBlocks(rewriter, region);
  if (failed(unifyExits(region)))
    return failure();
  LiftWithPlaceholders lift;
  DominanceInfo dominance;
  return success(region.hasOneBlock() ||
                 succeeded(transformCFGToSCF(region, lift, dominance)));
}

/// Moves the ops of `body` in front of `op`, and returns what it yields.
static SmallVector<Value> spliceBefore(Operation *op, Block &body,
                                       ValueRange arguments) {
  for (auto [argument, value] : llvm::zip(body.getArguments(), arguments))
    argument.replaceAllUsesWith(value);
  op->getBlock()->getOperations().splice(op->getIterator(),
                                         body.getOperations(), body.begin(),
                                         std::prev(body.end()));
  return body.back().getOperands();
}

static void replaceByBody(Operation *op, Block &body, ValueRange arguments) {
  op->replaceAllUsesWith(spliceBefore(op, body, arguments));
  op->erase();
}

static bool runsRegionOnce(Operation *op) {
  return isa<scf::ExecuteRegionOp, memref::AllocaScopeOp>(op) ||
         op->getName().getStringRef() == "flow.dispatch.region";
}

static LogicalResult flatten(func::FuncOp function, Program &program) {
  if (failed(lowerAffine(function)))
    return failure();
  WalkResult walk = function.walk([](Operation *op) -> WalkResult {
    if (!runsRegionOnce(op))
      return success();
    if (isa<scf::ExecuteRegionOp>(op) && failed(liftBranches(op->getRegion(0))))
      return failure();
    replaceByBody(op, op->getRegion(0).front(), {});
    return success();
  });
  if (walk.wasInterrupted() || failed(liftBranches(function.getBody())))
    return failure();

  walk = function.walk([&](func::CallOp call) -> WalkResult {
    func::FuncOp callee = program.calleeOf(call);
    if (isBarrier(call) || !program.shouldInline(callee))
      return success();
    // It stands beside the callee for a while, so that its symbols resolve.
    OwningOpRef copy = cast<func::FuncOp>(OpBuilder(callee).clone(*callee));
    if (failed(flatten(*copy, program)))
      return failure();
    copy->walk([&](Operation *op) {
      op->setLoc(CallSiteLoc::get(op->getLoc(), call.getLoc()));
    });
    replaceByBody(call, copy->front(), call.getOperands());
    return success();
  });
  return failure(walk.wasInterrupted());
}

LogicalResult structureControlFlow(func::FuncOp function, Program &program) {
  if (failed(flatten(function, program)))
    return failure();
  // Bounds and sizes that stand outside of a loop let its tape be allocated
  // there too.
  function.walk([](scf::ForOp loop) {
    moveLoopInvariantCode(
        {&loop.getRegion()},
        [&](Value value, Region *) {
          return loop.isDefinedOutsideOfLoop(value);
        },
        [](Operation *op, Region *) {
          return isa<memref::GetGlobalOp>(op) ||
                 (isPure(op) && !isa<tensor::ExtractOp>(op) &&
                  !op->getNumRegions() && op->getNumResults() == 1 &&
                  op->getResult(0).getType().isIntOrIndex());
        },
        [&](Operation *op, Region *) { loop.moveOutOfLoop(op); });
  });
  return success();
}

/// Replaces `op` by a nest of loops. `point` emits one trip before the op that
/// it is given, and returns the next values of `inits`.
static void replaceByLoops(
    Operation *op, ValueRange lower, ValueRange upper, ValueRange steps,
    ValueRange inits,
    function_ref<SmallVector<Value>(Operation *, ValueRange, ValueRange)>
        point) {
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
  replaceByLoops(
      op, op.getLowerBound(), op.getUpperBound(), op.getStep(),
      op.getInitVals(), [&](Operation *end, ValueRange at, ValueRange carried) {
        SmallVector<Value> next = spliceBefore(end, *op.getBody(), at);
        for (auto [combiner, sum, term] :
             llvm::zip(reduce.getReductions(), carried, next))
          term = spliceBefore(end, combiner.front(), {sum, term})[0];
        return next;
      });
}

static void serialize(scf::ForallOp op) {
  Emitter b(op.getLoc(), op);
  SmallVector<Value> lower = op.getLowerBound(b), upper = op.getUpperBound(b);
  replaceByLoops(
      op, lower, upper, op.getStep(b), op.getOutputs(),
      [&](Operation *end, ValueRange at, ValueRange carried) {
        SmallVector<Value> arguments(at), next(carried);
        llvm::append_range(arguments, carried);
        auto writes = op.getTerminator()
                          .getBody()
                          ->getOps<tensor::ParallelInsertSliceOp>();
        auto slots = llvm::map_to_vector(writes, [&](auto write) {
          return cast<BlockArgument>(write.getDest()).getArgNumber() -
                 at.size();
        });
        spliceBefore(end, *op.getBody(), arguments);
        b.setInsertionPoint(end);
        for (auto [write, slot] : llvm::zip(writes, slots))
          next[slot] = tensor::InsertSliceOp::create(
              b, write.getSource(), next[slot], write.getMixedOffsets(),
              write.getMixedSizes(), write.getMixedStrides());
        return next;
      });
}

static void serialize(linalg::LinalgOp op) {
  Emitter b(op.getLoc(), op);
  SmallVector<Value> upper;
  for (Range range : op.createLoopRanges(b, op.getLoc()))
    upper.push_back(asValue(b, range.size));
  SmallVector<Value> lower(upper.size(), indexConstant(b, 0));
  SmallVector<Value> steps(upper.size(), indexConstant(b, 1));
  bool onTensors = op->getNumResults() > 0;

  auto point = [&](Operation *end, ValueRange at, ValueRange carried) {
    b.setInsertionPoint(end);
    SmallVector<Value> arrays(op->getOperands()), elements, next;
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
      if (onTensors)
        next.push_back(tensor::InsertOp::create(b, value, arrays[output],
                                                subscripts[output]));
      else
        memref::StoreOp::create(b, value, arrays[output], subscripts[output]);
      ++output;
    }
    return next;
  };
  replaceByLoops(op, lower, upper, steps,
                 onTensors ? ValueRange(op.getDpsInits()) : ValueRange(),
                 point);
}

void countAhead(scf::WhileOp loop) {
  Emitter b(loop.getLoc(), loop);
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

  Value zero = indexConstant(b, 0), one = indexConstant(b, 1);
  SmallVector<Value> inits(loop.getInits());
  SmallVector<Type> types(loop.getResultTypes());
  inits.push_back(zero);
  types.push_back(zero.getType());
  auto counting = scf::WhileOp::create(b, types, inits, nullptr, nullptr);
  b.setInsertionPointToEnd(counting.getBeforeBody());
  SmallVector<Value> tested = test(counting.getBeforeArguments().drop_back());
  tested.push_back(counting.getBeforeArguments().back());
  scf::ConditionOp::create(b, tested.front(), ValueRange(tested).drop_front());
  b.setInsertionPointToEnd(counting.getAfterBody());
  SmallVector<Value> next = advance(counting.getAfterArguments().drop_back());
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
