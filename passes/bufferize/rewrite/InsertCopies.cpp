#include "passes/bufferize/rewrite/Rewrite.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;

namespace pipeline_run::bufferize {

/// A tensor like `original` in a new buffer. Null if its rank is unknown.
static Value createCopy(OpBuilder &builder, Location loc, Value original,
                        bool needsContents) {
  auto type = dyn_cast<RankedTensorType>(original.getType());
  if (type && needsContents)
    return bufferization::AllocTensorOp::create(builder, loc, type, {},
                                                original);
  if (type) {
    SmallVector<Value> sizes;
    for (unsigned dim : llvm::seq(type.getRank()))
      if (type.isDynamicDim(dim))
        sizes.push_back(tensor::DimOp::create(builder, loc, original, dim));
    return bufferization::AllocTensorOp::create(builder, loc, type, sizes);
  }

  auto erasure = original.getDefiningOp<tensor::CastOp>();
  if (!erasure) {
    emitError(loc).append("cannot copy a tensor of unknown rank").attachNote()
        << "cast it to a ranked type, or give the arguments of declared "
           "functions that only read them {bufferization.access = \"read\"}";
    return nullptr;
  }
  Value copy = createCopy(builder, loc, erasure.getSource(), needsContents);
  return copy ? tensor::CastOp::create(builder, loc, original.getType(), copy)
              : copy;
}

LogicalResult insertCopies(const Copies &copies) {
  for (auto [operand, needsContents] : copies.operands) {
    Operation *op = operand->getOwner();
    // Nothing but insertions may stand in the terminator of an scf.forall.
    OpBuilder builder(isa<tensor::ParallelInsertSliceOp>(op) ? op->getParentOp()
                                                             : op);
    Value copy =
        createCopy(builder, op->getLoc(), operand->get(), needsContents);
    if (!copy)
      return failure();
    operand->set(copy);
  }
  for (Value result : SetVector<Value>(llvm::from_range, copies.results)) {
    OpBuilder builder(result.getContext());
    builder.setInsertionPointAfterValue(result);
    Value copy = createCopy(builder, result.getLoc(), result, true);
    if (!copy)
      return failure();
    result.replaceAllUsesExcept(copy, copy.getDefiningOp());
  }
  for (Operation *deallocation : copies.unsafeDeallocations)
    deallocation->erase();
  return success();
}

} // namespace pipeline_run::bufferize
