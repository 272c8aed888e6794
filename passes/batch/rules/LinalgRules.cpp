// A batched structured op is the same op with one more parallel loop. The map
// of a shared operand ignores that loop, so the operand is not repeated:
//
//   linalg.matvec %w, %x          linalg.generic %w, %xs
//     (i, k) -> (i, k)              (lane, i, k) -> (i, k)
//     (i, k) -> (k)         =>      (lane, i, k) -> (lane, k)
//     (i, k) -> (i)                 (lane, i, k) -> (lane, i)

#include "passes/batch/rewrite/LaneGeneric.h"
#include "passes/batch/rules/Rules.h"
#include "passes/support/GenericBuilder.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

using namespace mlir;

namespace pipeline_run::batch {

/// The batched initial value of an output. One that is overwritten unread
/// gives only its shape, and so is not worth repeating for each lane.
static Value lookupInit(linalg::LinalgOp op, OpOperand &init,
                        Batcher &batcher) {
  if (batcher.getVariations().varies(init.get()) || !overwritesInit(op, init))
    return batcher.lookupBatched(init.get());
  return createRows(batcher.getBuilder(), batcher.getLaneCount(),
                    init.get().getType(), lookupSizes(init.get(), batcher));
}

static Values batchAsGeneric(linalg::LinalgOp op, Batcher &batcher) {
  LaneGeneric generic(batcher, op.getIteratorTypesArray());
  Block &body = *op.getBlock();
  for (OpOperand &operand : op->getOpOperands()) {
    AffineMap map = op.getMatchingIndexingMap(&operand);
    Value element =
        op.isDpsInit(&operand)
            ? generic.addOutput(lookupInit(op, operand, batcher), map)
            : generic.addInput(operand.get(), map);
    generic.map(body.getArgument(operand.getOperandNumber()), element);
  }
  return generic.finish(generic.cloneBlock(body));
}

namespace {

struct StructuredRule
    : BatchableOpInterface::ExternalModel<StructuredRule, linalg::LinalgOp> {
  LogicalResult batch(Operation *op, Batcher &batcher) const {
    auto structured = cast<linalg::LinalgOp>(op);
    if (!structured.hasPureTensorSemantics())
      return failure();

    // A plain product of two batches has a named form.
    auto matmul = dyn_cast<linalg::MatmulOp>(op);
    const Variations &variations = batcher.getVariations();
    if (!matmul || matmul.hasUserDefinedMaps() ||
        matmul.getCast() != linalg::TypeFn::cast_signed ||
        !variations.varies(op->getOperand(0)) ||
        !variations.varies(op->getOperand(1))) {
      batcher.map(op->getResults(), batchAsGeneric(structured, batcher));
      return success();
    }
    Values factors = {batcher.lookup(op->getOperand(0)),
                      batcher.lookup(op->getOperand(1))};
    Value init = batcher.lookupBatched(op->getOperand(2));
    batcher.map(op->getResults(), linalg::BatchMatmulOp::create(
                                      batcher.getBuilder(), factors, init)
                                      .getResults());
    return success();
  }
};

struct SoftmaxRule
    : BatchableOpInterface::ExternalModel<SoftmaxRule, linalg::SoftmaxOp> {
  LogicalResult batch(Operation *op, Batcher &batcher) const {
    auto softmax = cast<linalg::SoftmaxOp>(cloneBatched(op, batcher));
    softmax.setDimension(softmax.getDimension() + 1);
    return success();
  }
};

} // namespace

void registerLinalgRules(DialectRegistry &registry) {
  registry.addExtension(
      +[](MLIRContext *context, linalg::LinalgDialect *dialect) {
        for (RegisteredOperationName name : context->getRegisteredOperations())
          if (&name.getDialect() == dialect &&
              name.hasInterface<linalg::LinalgOp>())
            name.attachInterface<StructuredRule>();
        linalg::SoftmaxOp::attachInterface<SoftmaxRule>(*context);
      });
}

} // namespace pipeline_run::batch
