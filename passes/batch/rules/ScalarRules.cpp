// Ops on scalars, and the same ops applied to each element of a tensor.

#include "passes/batch/rewrite/LaneGeneric.h"
#include "passes/batch/rules/Rules.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Index/IR/IndexDialect.h"
#include "mlir/Dialect/Math/IR/Math.h"

using namespace mlir;

namespace pipeline_run::batch {
namespace {

struct ScalarRule : BatchableOpInterface::FallbackModel<ScalarRule> {
  void inferVariation(Operation *op, Variations &variations) const {
    auto select = dyn_cast<arith::SelectOp>(op);
    if (select && isScalar(select.getCondition().getType()) &&
        variations.varies(select.getCondition()))
      return inferChoice(select, op->getOperands().drop_front(), variations);
    variations.inferFromInputs(op, {});
  }

  bool isLanewise(Operation *op, const Variations &) const {
    return computesOnScalars(op);
  }

  /// A `linalg.generic` reads shared operands without repeating them.
  LogicalResult batch(Operation *op, Batcher &batcher) const {
    auto type = op->getNumResults() == 0
                    ? RankedTensorType()
                    : dyn_cast<RankedTensorType>(op->getResult(0).getType());
    if (!type || !OpTrait::hasElementwiseMappableTraits(op))
      return failure();
    if (auto select = dyn_cast<arith::SelectOp>(op))
      if (isScalar(select.getCondition().getType()) &&
          !batcher.getVariations().varies(select.getCondition()))
        return batchSharedSelect(select, batcher);

    LaneGeneric generic(batcher, type.getRank());
    ImplicitLocOpBuilder &body = generic.getBuilder();
    Values elements;
    Sizes sizes;
    for (Value operand : op->getOperands()) {
      if (isScalar(operand.getType())) {
        elements.push_back(generic.lookup(operand));
        continue;
      }
      elements.push_back(generic.addInput(
          operand, body.getMultiDimIdentityMap(type.getRank())));
      sizes = lookupSizes(operand, batcher);
    }
    // The result's type may know more or less than the operands' types do.
    for (auto [size, known] : llvm::zip_equal(sizes, type.getShape()))
      size = ShapedType::isStatic(known)
                 ? OpFoldResult(body.getIndexAttr(known))
                 : asValue(batcher.getBuilder(), size);

    SmallVector<Type> types;
    for (Value result : op->getResults()) {
      generic.addNewOutput(result, sizes);
      types.push_back(cast<TensorType>(result.getType()).getElementType());
    }
    batcher.map(op->getResults(),
                generic.finish(clone(body, op, types, elements)->getResults()));
    return success();
  }

  /// All lanes choose alike, so the two tensors may have different shapes.
  static LogicalResult batchSharedSelect(arith::SelectOp select,
                                         Batcher &batcher) {
    Value onTrue = batcher.lookupBatched(select.getTrueValue());
    Value onFalse = batcher.lookupBatched(select.getFalseValue());
    batcher.map(select->getResults(),
                arith::SelectOp::create(batcher.getBuilder(),
                                        batcher.lookup(select.getCondition()),
                                        onTrue, onFalse)
                    ->getResults());
    return success();
  }
};

/// Asserts that the condition holds in every lane.
struct AssertRule
    : BatchableOpInterface::ExternalModel<AssertRule, cf::AssertOp> {
  LogicalResult batch(Operation *op, Batcher &batcher) const {
    auto assertion = cast<cf::AssertOp>(op);
    ImplicitLocOpBuilder &b = batcher.getBuilder();
    Value holds = batcher.lookup(assertion.getArg());
    createFor(b, batcher.getLaneCount(), {}, [&](Value lane, ValueRange) {
      cf::AssertOp::create(b, readRow(b, holds, lane, b.getI1Type()),
                           assertion.getMsgAttr());
      return Values();
    });
    return success();
  }
};

} // namespace

template <typename DialectT>
static void attachToAllOps(MLIRContext *context, DialectT *dialect) {
  for (RegisteredOperationName name : context->getRegisteredOperations())
    if (&name.getDialect() == dialect)
      name.attachInterface<ScalarRule>();
}

void registerScalarRules(DialectRegistry &registry) {
  registry.addExtension(&attachToAllOps<arith::ArithDialect>);
  registry.addExtension(&attachToAllOps<complex::ComplexDialect>);
  registry.addExtension(&attachToAllOps<index::IndexDialect>);
  registry.addExtension(&attachToAllOps<math::MathDialect>);
  registry.addExtension(+[](MLIRContext *context, affine::AffineDialect *) {
    affine::AffineApplyOp::attachInterface<ScalarRule>(*context);
    affine::AffineDelinearizeIndexOp::attachInterface<ScalarRule>(*context);
    affine::AffineLinearizeIndexOp::attachInterface<ScalarRule>(*context);
    affine::AffineMaxOp::attachInterface<ScalarRule>(*context);
    affine::AffineMinOp::attachInterface<ScalarRule>(*context);
  });

  registry.addExtension(+[](MLIRContext *context, cf::ControlFlowDialect *) {
    cf::AssertOp::attachInterface<AssertRule>(*context);
  });
}

} // namespace pipeline_run::batch
