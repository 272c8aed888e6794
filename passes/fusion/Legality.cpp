#include "passes/fusion/Legality.h"

#include "passes/analysis/Effects.h"
#include "passes/fusion/FusedOp.h"
#include "passes/support/Ops.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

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

SmallVector<OpOperand *, 2> getFactors(LinalgOp op) {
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

  SmallVector<OpOperand *, 2> factors;
  for (Value factor : multiply->getOperands()) {
    if (auto cast = factor.getDefiningOp<CastOpInterface>())
      factor = cast->getOperand(0);
    auto element = dyn_cast<BlockArgument>(factor);
    if (!element || element.getOwner() != op.getBlock() || element == sum)
      return {};
    factors.push_back(op.getMatchingOpOperand(element));
  }
  if (factors[0] == factors[1] || op.isScalar(factors[0]) ||
      op.isScalar(factors[1]))
    return {};
  return factors;
}

bool isContraction(LinalgOp op) {
  if (op.getNumReductionLoops() == 0 || op.getNumDpsInputs() < 2 ||
      isa<linalg::ReduceOp>(op))
    return false;
  // The second input of a pooling op only gives the shape of its window.
  if (!isa<linalg::GenericOp>(op))
    return op.payloadUsesValueFromOperand(op.getDpsInputOperand(1));
  // A factor that lacks a loop is read again on each of that loop's iterations.
  return llvm::any_of(getFactors(op), [&](OpOperand *factor) {
    return !op.getMatchingIndexingMap(factor).isPermutation();
  });
}

} // namespace pipeline_run::fusion
