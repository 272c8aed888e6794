#include "passes/batch/rules/Rules.h"

#include "passes/support/Extents.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/StructuredOpsUtils.h"

using namespace mlir;

namespace pipeline_run::batch {

bool computesOnScalars(Operation *root) {
  auto check = [](Operation *op) {
    if (isa<tensor::DimOp, tensor::ExtractOp>(op) ||
        (llvm::all_of(op->getOperandTypes(), isScalar) &&
         llvm::all_of(op->getResultTypes(), isScalar)))
      return WalkResult::advance();
    return WalkResult::interrupt();
  };
  return !root->walk(check).wasInterrupted() && isMemoryEffectFree(root);
}

Operation *cloneBatched(Operation *op, Batcher &batcher) {
  Values operands = llvm::map_to_vector(
      op->getOperands(), [&](Value v) { return batcher.lookupBatched(v); });
  SmallVector<Type> types = llvm::map_to_vector(
      op->getResultTypes(), [&](Type t) { return batcher.getBatchedType(t); });
  Operation *batched = clone(batcher.getBuilder(), op, types, operands);
  batcher.map(op->getResults(), batched->getResults());
  return batched;
}

void inferChoice(Value result, ValueRange choices, Variations &variations) {
  Variation variation = Variation::UnknownShape;
  for (Value choice : choices)
    variation = std::max(variation, variations.of(choice));

  variations.raise(result, variation);
  if (variations.of(result) <= Variation::Batched)
    return;

  // Two values from elsewhere may well have one shape. If the program itself
  // makes a choice's size, then it means the sizes to differ.
  if (auto type = dyn_cast<RankedTensorType>(result.getType())) {
    ExtentTracer tracer;
    for (int64_t dim : llvm::seq(type.getRank())) {
      SmallVector<Extent> extents = llvm::map_to_vector(
          choices, [&](Value choice) { return tracer.trace(choice, dim); });
      if (!llvm::all_equal(extents) &&
          llvm::any_of(extents, std::mem_fn(&Extent::isExplicit)))
        variations.raise(result, Variation::Ragged);
    }
  }
}

Sizes lookupSizes(Value original, Batcher &batcher) {
  Value value = batcher.lookup(original);
  return batcher.getVariations().varies(original)
             ? getRowSizes(batcher.getBuilder(), value)
             : getSizes(batcher.getBuilder(), value);
}

} // namespace pipeline_run::batch
