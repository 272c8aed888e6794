// The adjoint of structured control flow is structured too, so all other
// control flow is first brought into that form:
//
//   cf.cond_br %c, ^a, ^b    =>   scf.if %c { ... } else { ... }
//   affine.for               =>   scf.for
//   scf.execute_region       =>   its body
//   call @small(%x)          =>   the callee's body

#include "passes/decompose/Affine.h"
#include "passes/decompose/Idioms.h"
#include "passes/dialects/enzyme/EnzymeOps.h"
#include "passes/differentiate/Buffers.h"
#include "passes/differentiate/IgnoreDerivatives.h"
#include "passes/differentiate/prepare/Prepare.h"

#include "mlir/Conversion/ControlFlowToSCF/ControlFlowToSCF.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Transforms/LoopInvariantCodeMotionUtils.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

namespace pipeline_run::differentiate {

namespace {
/// Upstream yields poison on a path that doesn't define a value, and a poison
/// tensor can't be bufferized.
struct LiftWithPlaceholders : ControlFlowToSCFTransformation {
  Value getUndefValue(Location loc, OpBuilder &builder, Type type) override {
    ImplicitLocOpBuilder b(loc, builder);
    return createPlaceholder(b, type);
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
    ImplicitLocOpBuilder b(end->getLoc(), end);
    auto results = llvm::map_to_vector(
        types, [&](Type type) { return createPlaceholder(b, type); });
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

Values spliceBefore(Operation *op, Block &body, ValueRange arguments) {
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

constexpr size_t maxInlinedOps = 4000;
/// A callee with several calls may be this many times as large as the functions
/// that it is made of, and have these further ops. That keeps a chain of
/// functions that each call the next twice linear.
constexpr size_t maxInlinedCopies = 4, freeInlinedOps = 32;

/// How often each callee is called in one function.
using CallCounts = DenseMap<Attribute, unsigned>;

static CallCounts countCalls(func::FuncOp function) {
  CallCounts counts;
  function.walk([&](func::CallOp call) { ++counts[call.getCalleeAttr()]; });
  return counts;
}

/// Whether `call` is replaced by its callee's body, which lets the adjoint use
/// the callee's values without a tape.
static bool shouldInline(func::CallOp call, const CallCounts &counts,
                         FunctionTable &functions, InlinedSizes &sizes) {
  func::FuncOp callee = functions.getCallee(call);
  if (ignoresDerivatives(call) || callee.isDeclaration() ||
      callee.getNoInline() || enzyme::hasCustomRule(callee) ||
      enzyme::hasCustomRule(call) || functions.effects.isRecursive(callee) ||
      !enzyme::getDerivativeOverrides(call).empty() ||
      !enzyme::getDerivativeOverrides(callee).empty())
    return false;
  if (!sizes.contains(callee)) {
    InlinedSize size;
    DenseSet<Operation *> seen;
    CallCounts innerCounts = countCalls(callee);
    callee.walk([&](Operation *op) {
      auto inner = dyn_cast<func::CallOp>(op);
      if (!inner || !shouldInline(inner, innerCounts, functions, sizes)) {
        // Inlined into a loop, an alloca would grow the stack on every trip.
        size.ops += isa<memref::AllocaOp>(op) ? maxInlinedOps : 1;
        ++size.distinctOps;
        return;
      }
      func::FuncOp next = functions.getCallee(inner);
      size.ops += sizes.at(next).ops;
      if (seen.insert(next).second)
        size.distinctOps += sizes.at(next).distinctOps;
    });
    sizes[callee] = size;
  }
  auto [ops, distinctOps] = sizes.at(callee);
  return ops <= maxInlinedOps &&
         (counts.lookup(call.getCalleeAttr()) == 1 ||
          ops <= freeInlinedOps + maxInlinedCopies * distinctOps);
}

static LogicalResult flatten(func::FuncOp function, FunctionTable &functions,
                             InlinedSizes &sizes) {
  if (failed(lowerAffine(function)))
    return failure();
  WalkResult walk = function.walk([](Operation *op) -> WalkResult {
    if (!isa<scf::ExecuteRegionOp>(op) &&
        op->getName().getStringRef() != "flow.dispatch.region")
      return success();
    if (isa<scf::ExecuteRegionOp>(op) && failed(liftBranches(op->getRegion(0))))
      return failure();
    replaceByBody(op, op->getRegion(0).front(), {});
    return success();
  });
  if (walk.wasInterrupted() || failed(liftBranches(function.getBody())))
    return failure();

  CallCounts counts = countCalls(function);
  walk = function.walk([&](func::CallOp call) -> WalkResult {
    if (!shouldInline(call, counts, functions, sizes))
      return success();
    func::FuncOp callee = functions.getCallee(call);
    // The copy stands beside the callee for a while, so that its symbols
    // resolve.
    OwningOpRef copy = cast<func::FuncOp>(OpBuilder(callee).clone(*callee));
    if (failed(flatten(*copy, functions, sizes)))
      return failure();
    copy->walk([&](Operation *op) {
      op->setLoc(CallSiteLoc::get(op->getLoc(), call.getLoc()));
    });
    replaceByBody(call, copy->front(), call.getOperands());
    return success();
  });
  return failure(walk.wasInterrupted());
}

LogicalResult structureControlFlow(func::FuncOp function,
                                   FunctionTable &functions,
                                   InlinedSizes &sizes) {
  if (failed(flatten(function, functions, sizes)))
    return failure();
  // On tensors, this op demands that its destination be overwritten in place,
  // which can't be done if the adjoint still needs the old contents.
  function.walk([](bufferization::MaterializeInDestinationOp op) {
    if (!op.getResult())
      return;
    ImplicitLocOpBuilder b(op.getLoc(), op);
    op.getResult().replaceAllUsesWith(
        castTensor(b, op.getSource(), op.getResult().getType()));
    op.erase();
  });
  // StableHLO's converter wraps each scalar of a reduction's body in a tensor,
  // which would hide what kind of reduction it is.
  function.walk([](tensor::ExtractOp op) {
    auto wrapper = op.getTensor().getDefiningOp<tensor::FromElementsOp>();
    if (!wrapper || !op.getIndices().empty())
      return;
    op.replaceAllUsesWith(wrapper.getElements().front());
    op.erase();
    if (wrapper->use_empty())
      wrapper.erase();
  });
  rewriteScansAsLoops(function, passName);
  rewriteConcatenationsAsSlices(function, passName);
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

} // namespace pipeline_run::differentiate
