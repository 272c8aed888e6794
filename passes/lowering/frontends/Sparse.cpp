// Upstream's sparsifier updates a sparse tensor in place, and expects One-Shot
// Bufferize to have copied it if its old value is still needed. This pass makes
// those copies instead. Dense tensors are left to `bufferize-tensors`.
//
//   %b = linalg.generic outs(%a)   =>   %copy = alloc_tensor() copy(%a)
//   use(%a)                             %b = linalg.generic outs(%copy)

#include "passes/lowering/Passes.h"

#include "mlir/Dialect/SparseTensor/IR/SparseTensor.h"

using namespace mlir;

namespace pipeline_run {

#define GEN_PASS_DEF_COPYSPARSEINITSPASS
#include "passes/lowering/Passes.h.inc"

/// Whether `init` has its storage to itself, and is its only use.
static bool isExpendable(OpOperand &init) {
  Operation *definition = init.get().getDefiningOp();
  return isa_and_present<tensor::EmptyOp, bufferization::AllocTensorOp,
                         linalg::LinalgOp>(definition) &&
         definition->getBlock() == init.getOwner()->getBlock() &&
         init.get().hasOneUse();
}

namespace {
struct CopySparseInitsPass
    : impl::CopySparseInitsPassBase<CopySparseInitsPass> {
  void runOnOperation() override {
    getOperation()->walk([](linalg::LinalgOp op) {
      OpBuilder builder(op);
      for (OpOperand &init : op.getDpsInitsMutable()) {
        Value tensor = init.get();
        if (!sparse_tensor::getSparseTensorEncoding(tensor.getType()) ||
            isExpendable(init))
          continue;
        if (auto empty = tensor.getDefiningOp<tensor::EmptyOp>())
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
