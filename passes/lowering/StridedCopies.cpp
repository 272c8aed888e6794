// Makes loops of the copies that upstream would leave to its run-time library.
//
//   memref.copy %column, %dense   =>   linalg.generic ins(%column) outs(%dense)

#include "passes/lowering/Passes.h"
#include "passes/support/Buffers.h"

#include "mlir/Dialect/Linalg/Utils/Utils.h"

using namespace mlir;

namespace pipeline_run {
#define GEN_PASS_DEF_EXPANDSTRIDEDCOPIESPASS
#include "passes/lowering/Passes.h.inc"

namespace {
struct ExpandStridedCopiesPass
    : impl::ExpandStridedCopiesPassBase<ExpandStridedCopiesPass> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    getOperation()->walk([&](memref::CopyOp copy) {
      if (!isStridedCopy(copy))
        return;
      rewriter.setInsertionPoint(copy);
      rewriter.replaceOp(copy, linalg::makeMemRefCopyOp(rewriter, copy.getLoc(),
                                                        copy.getSource(),
                                                        copy.getTarget()));
    });
  }
};
} // namespace

} // namespace pipeline_run
