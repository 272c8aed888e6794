// Upstream's sparsifier updates a sparse tensor in place, and expects One-Shot
// Bufferize to have copied it if its old value is still needed. This pass makes
// those copies instead. Dense tensors are left to `bufferize-tensors`.
//
//   %b = linalg.generic outs(%a)   =>   %copy = alloc_tensor() copy(%a)
//   use(%a)                             %b = linalg.generic outs(%copy)

#include "passes/lowering/Passes.h"
#include "passes/support/Builders.h"

#include "mlir/Dialect/SparseTensor/IR/SparseTensor.h"

using namespace mlir;

namespace pipeline_run {

#define GEN_PASS_DEF_PREPARESPARSEPASS
#include "passes/lowering/Passes.h.inc"

/// Whether `init` has its storage to itself, and is its only use.
static bool isExpendable(OpOperand &init) {
  Operation *definition = init.get().getDefiningOp();
  return isa_and_present<tensor::EmptyOp, bufferization::AllocTensorOp,
                         linalg::LinalgOp>(definition) &&
         definition->getBlock() == init.getOwner()->getBlock() &&
         init.get().hasOneUse();
}

/// An empty sparse tensor holds zeros. Upstream makes it a dense one, which
/// holds anything, if the result of `op` is only converted to that.
static void clearIfRead(linalg::LinalgOp op, OpOperand &init) {
  Value tensor = init.get();
  auto allocation = tensor.getDefiningOp<bufferization::AllocTensorOp>();
  if (!(tensor.getDefiningOp<tensor::EmptyOp>() ||
        (allocation && !allocation.getCopy())) ||
      !op.payloadUsesValueFromOperand(&init))
    return;
  ImplicitLocOpBuilder b(op.getLoc(), op);
  Value zero = createConstant(b, getElementTypeOrSelf(tensor), 0);
  init.set(linalg::FillOp::create(b, zero, tensor).getResult(0));
}

namespace {
struct PrepareSparsePass : impl::PrepareSparsePassBase<PrepareSparsePass> {
  void runOnOperation() override {
    getOperation()->walk([&](sparse_tensor::NewOp op) {
      if (sparse_tensor::getSparseTensorEncoding(op.getType()).getLvlRank() > 1)
        return;
      emitError(op.getLoc())
          << "cannot lower 'sparse_tensor.new' for a tensor of one "
             "level, on which upstream's rewriting never ends; read a matrix "
             "instead";
      signalPassFailure();
    });
    getOperation()->walk([](linalg::LinalgOp op) {
      OpBuilder builder(op);
      for (OpOperand &init : op.getDpsInitsMutable()) {
        Value tensor = init.get();
        if (!sparse_tensor::getSparseTensorEncoding(tensor.getType()))
          clearIfRead(op, init);
        else if (isExpendable(init))
          continue;
        else if (auto empty = tensor.getDefiningOp<tensor::EmptyOp>())
          init.set(builder.clone(*empty)->getResult(0));
        else
          init.set(bufferization::AllocTensorOp::create(
              builder, op.getLoc(), cast<RankedTensorType>(tensor.getType()),
              {}, tensor));
      }
    });
  }
};
} // namespace

} // namespace pipeline_run
