// Makes loops of the copies that upstream would leave to its run-time library.
//
//   memref.copy %column, %dense   =>   linalg.generic ins(%column) outs(%dense)

#include "passes/lowering/Passes.h"

#include "mlir/Dialect/Linalg/Utils/Utils.h"
#include "mlir/Dialect/MemRef/Utils/MemRefUtils.h"

using namespace mlir;

namespace pipeline_run {
#define GEN_PASS_DEF_EXPANDSTRIDEDCOPIESPASS
#include "passes/lowering/Passes.h.inc"

/// Upstream's test for the copies that it lowers to `memcpy`.
static bool isContiguous(MemRefType type) {
  return type.getLayout().isIdentity() ||
         (type.hasStaticShape() && type.getNumElements() > 0 &&
          memref::isStaticShapeAndContiguousRowMajor(type));
}

namespace {
struct ExpandStridedCopiesPass
    : impl::ExpandStridedCopiesPassBase<ExpandStridedCopiesPass> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    getOperation()->walk([&](memref::CopyOp copy) {
      auto source = dyn_cast<MemRefType>(copy.getSource().getType());
      auto target = dyn_cast<MemRefType>(copy.getTarget().getType());
      if (!source || !target || (isContiguous(source) && isContiguous(target)))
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
