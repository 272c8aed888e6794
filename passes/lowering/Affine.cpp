// The pass `safe-lower-affine`: upstream's `lower-affine`, without its folds.
//
//   %i = affine.apply (d0 * 4)(%x)   =>   %i = arith.muli %x, %c4

#include "passes/decompose/Affine.h"

#include "passes/lowering/Passes.h"
#include "passes/simplify/Conversion.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Affine/Transforms/Transforms.h"

using namespace mlir;

namespace pipeline_run {

#define GEN_PASS_DEF_SAFELOWERAFFINEPASS
#include "passes/lowering/Passes.h.inc"

namespace {
struct SafeLowerAffinePass
    : impl::SafeLowerAffinePassBase<SafeLowerAffinePass> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    affine::populateAffineExpandIndexOpsPatterns(patterns);
    if (failed(lowerAffine(getOperation())) ||
        failed(convertWithoutFolding(
            getOperation(), std::move(patterns),
            llvm::IsaPred<affine::AffineDelinearizeIndexOp,
                          affine::AffineLinearizeIndexOp>)))
      signalPassFailure();
  }
};
} // namespace

} // namespace pipeline_run
