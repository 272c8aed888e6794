#include "passes/bufferize/Prepare.h"

#include "passes/bufferize/Tensors.h"
#include "passes/decompose/Rearrangements.h"
#include "passes/simplify/Slices.h"
#include "passes/support/Arrays.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Vector/Transforms/LoweringPatterns.h"
#include "mlir/Transforms/WalkPatternRewriteDriver.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace pipeline_run::bufferize {

static void restate(ub::PoisonOp poison, RewriterBase &rewriter) {
  auto type = dyn_cast<RankedTensorType>(poison.getType());
  if (!type)
    return;
  SmallVector<OpFoldResult> zeros(type.getRank(), rewriter.getIndexAttr(0));
  ImplicitLocOpBuilder b(poison.getLoc(), rewriter);
  rewriter.replaceOpWithNewOp<tensor::EmptyOp>(poison, type,
                                               getDynamicSizes(b, type, zeros));
}

/// All iterations will share one buffer for each output, so an iteration may
/// read there only the slice that it replaces itself. Any other use gets the
/// initial tensor, which no iteration changes.
static void restate(scf::ForallOp loop, RewriterBase &rewriter) {
  for (auto [shared, init] :
       llvm::zip_equal(loop.getRegionOutArgs(), loop.getOutputs())) {
    SmallVector<Operation *> insertions = loop.getCombiningOps(shared);
    rewriter.replaceUsesWithIf(shared, init, [&](OpOperand &use) {
      Operation *user = use.getOwner();
      if (auto insertion = dyn_cast<tensor::ParallelInsertSliceOp>(user))
        return &use != &insertion.getDestMutable();
      return !isa<tensor::ExtractSliceOp>(user) ||
             llvm::none_of(insertions, [&](Operation *insertion) {
               return haveSameBounds(user, insertion);
             });
    });
  }
}

/// Makes masks operands, as no copy may stand in the region of a `vector.mask`.
static void unwrapMaskedOps(Operation *root) {
  RewritePatternSet patterns(root->getContext());
  vector::populateVectorMaskLoweringPatternsForSideEffectingOps(patterns);
  walkAndApplyPatterns(root, std::move(patterns));
}

void prepare(Operation *root) {
  IRRewriter rewriter(root->getContext());
  bool hasMasks = false;
  root->walk([&](Operation *op) {
    hasMasks |= isa<vector::MaskOp>(op);
    rewriter.setInsertionPoint(op);
    llvm::TypeSwitch<Operation *>(op)
        .Case<scf::ForallOp, ub::PoisonOp>(
            [&](auto known) { restate(known, rewriter); })
        .Case<tensor::ConcatOp, tensor::PadOp>(
            [&](auto composite) { decompose(composite, rewriter); });
  });
  if (hasMasks)
    unwrapMaskedOps(root);
  disambiguateSlices(root);
}

} // namespace pipeline_run::bufferize
