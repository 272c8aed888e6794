#include "passes/fusion/Legality.h"

#include "passes/analysis/Effects.h"
#include "passes/fusion/FusedOp.h"
#include "passes/support/Ops.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using linalg::LinalgOp;

namespace pipeline_run::fusion {

static bool holdsOneElement(Type type) {
  auto tensor = dyn_cast<TensorType>(type);
  return !tensor || (tensor.hasStaticShape() && tensor.getNumElements() == 1);
}

static bool hasEncoding(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  return tensor && tensor.getEncoding();
}

Obstacle findObstacle(LinalgOp op) {
  if (!op.hasPureTensorSemantics())
    return "works on buffers";
  if (llvm::any_of(op->getOperandTypes(), hasEncoding))
    return "works on tensors with an encoding";
  if (llvm::all_of(op->getOperandTypes(), holdsOneElement))
    return "works on single elements";
  // The verifier would check composed subscripts at the index -1.
  if (llvm::is_contained(op.getStaticLoopRanges(), 0))
    return "works on no elements";
  if (!llvm::all_of(*op.getBlock(), [](Operation &scalar) {
        return isMemoryEffectFree(&scalar);
      }))
    return "has side effects";
  if (auto generic = dyn_cast<linalg::GenericOp>(*op);
      generic && generic.getLibraryCall())
    return "stands for a library call";
  return std::nullopt;
}

Obstacle findProducerObstacle(LinalgOp producer) {
  if (Obstacle obstacle = findObstacle(producer))
    return obstacle;
  if (producer.getNumReductionLoops() != 0)
    return isContraction(producer) ? "is a contraction" : "is a reduction";
  for (OpOperand &init : producer.getDpsInitsMutable())
    if (!overwrites(producer, init))
      return "does not write each element exactly once";
  return std::nullopt;
}

/// Whether the tensor `value` is a buffer under another type, or a slice or
/// another shape of one. Its elements change when that buffer is written.
static bool viewsBuffer(Value value) {
  Operation *op = value.getDefiningOp();
  if (isa_and_present<tensor::CastOp, tensor::CollapseShapeOp,
                      tensor::ExpandShapeOp, tensor::ExtractSliceOp,
                      tensor::ReshapeOp>(op))
    return viewsBuffer(op->getOperand(0));
  return isa_and_present<bufferization::ToTensorOp>(op);
}

bool canPostpone(Operation *op, Operation *later) {
  if (llvm::none_of(getInputs(op), viewsBuffer))
    return true;
  Operation *last = op->getBlock()->findAncestorOpInBlock(*later);
  return last && op->isBeforeInBlock(last) &&
         std::none_of(op->getIterator(), std::next(last->getIterator()),
                      [](Operation &between) {
                        return getNestedEffects(&between).clobbers();
                      });
}

bool isRearrangement(LinalgOp op) {
  return !findProducerObstacle(op) && op.getNumDpsInputs() == 1 &&
         op.getNumDpsInits() == 1 && !op.isScalar(op.getDpsInputOperand(0)) &&
         op.getBlock()->front().getOperands() ==
             ValueRange(op.getBlock()->getArgument(0)) &&
         llvm::hasSingleElement(*op.getBlock());
}

bool keepsLoopBounds(LinalgOp producer, LinalgOp consumer) {
  for (OpOperand &read : consumer->getOpOperands()) {
    if (read.get().getDefiningOp() != producer.getOperation())
      continue;
    AffineMap loops = getProducerLoops(read);
    for (AffineMap map : producer.getIndexingMapsArray())
      for (AffineExpr subscript : map.getResults())
        if (!isa<AffineDimExpr>(subscript) &&
            isa<AffineDimExpr>(subscript.compose(loops)))
          return false;
  }
  return true;
}

Obstacle findConsumerObstacle(Operation *user, LinalgOp producer) {
  auto consumer = dyn_cast<LinalgOp>(user);
  if (!consumer)
    return "needs the whole tensor";
  if (Obstacle obstacle = findObstacle(consumer))
    return obstacle;
  for (OpOperand &init : consumer.getDpsInitsMutable())
    if (init.get().getDefiningOp() == producer.getOperation() &&
        !overwrites(consumer, init))
      return "accumulates into it";
  if (isContraction(consumer))
    return "is a contraction, where recomputing would multiply the work";
  if (!keepsLoopBounds(producer, consumer))
    return "reads only a part of it";
  if (!canPostpone(producer, consumer))
    return "may run after a buffer that it reads has changed";
  return std::nullopt;
}

TypedAttr getConstantInBody(LinalgOp op, Value value) {
  if (auto element = dyn_cast<BlockArgument>(value);
      element && element.getOwner() == op.getBlock())
    value = op.getMatchingOpOperand(element)->get();
  TypedAttr number;
  matchPattern(value, m_Constant(&number));
  return isa_and_present<IntegerAttr, FloatAttr>(number) ? number : nullptr;
}

std::optional<Factor> Factor::match(LinalgOp op, Value value) {
  Factor factor;
  while (Operation *step = value.getDefiningOp()) {
    auto varying = llvm::filter_to_vector(step->getOperands(), [&](Value in) {
      return !getConstantInBody(op, in);
    });
    if (step->getBlock() != op.getBlock() || step->getNumResults() != 1 ||
        !OpTrait::hasElementwiseMappableTraits(step) || varying.empty() ||
        !llvm::all_equal(varying))
      return std::nullopt;
    factor.steps.insert(factor.steps.begin(), step);
    value = varying.front();
  }
  if (value.getParentBlock() != op.getBlock())
    return std::nullopt;
  factor.input = op.getMatchingOpOperand(cast<BlockArgument>(value));
  if (!op.isDpsInput(factor.input) || op.isScalar(factor.input))
    return std::nullopt;
  return factor;
}

SmallVector<Factor, 2> getFactors(LinalgOp op) {
  if (op.getNumDpsInits() != 1 || isa<linalg::MapOp>(op))
    return {};
  Operation *add =
      op.getBlock()->getTerminator()->getOperand(0).getDefiningOp();
  Value sum = op.getMatchingBlockArgument(op.getDpsInitOperand(0));
  if (!isa_and_present<arith::AddFOp, arith::AddIOp, complex::AddOp>(add) ||
      !llvm::is_contained(add->getOperands(), sum))
    return {};
  Operation *multiply =
      add->getOperand(add->getOperand(0) == sum).getDefiningOp();
  if (!isa_and_present<arith::MulFOp, arith::MulIOp, complex::MulOp>(multiply))
    return {};

  std::optional<Factor> a = Factor::match(op, multiply->getOperand(0));
  std::optional<Factor> b = Factor::match(op, multiply->getOperand(1));
  if (!a || !b || a->input == b->input)
    return {};
  return {*a, *b};
}

bool isContraction(LinalgOp op) {
  if (op.getNumReductionLoops() == 0 || op.getNumDpsInputs() < 2 ||
      isa<linalg::ReduceOp>(op))
    return false;
  // The second input of a pooling op only gives the shape of its window.
  if (!isa<linalg::GenericOp>(op))
    return op.payloadUsesValueFromOperand(op.getDpsInputOperand(1));
  // A factor that lacks a loop is read again on each of that loop's iterations.
  SmallVector<Factor, 2> factors = getFactors(op);
  auto repeated = llvm::count_if(factors, [&](const Factor &factor) {
    return !op.getMatchingIndexingMap(factor.input).isPermutation();
  });
  // With only one such factor, it is a reduction that may as well fuse further.
  auto isOnlyCast = [](const Factor &factor) {
    return llvm::all_of(factor.steps, llvm::IsaPred<CastOpInterface>);
  };
  return repeated == 2 || (repeated == 1 && llvm::all_of(factors, isOnlyCast));
}

} // namespace pipeline_run::fusion
