// Lowers the `quant` dialect with upstream's patterns, and then replaces each
// quantized type with the integer that stores it.
//
//   %q = quant.qcast %x : f32 to !quant.uniform<i8:f32, 0.5>
//   =>
//   %q = arith.fptosi (%x / 0.5) : f32 to i8
//
// `lower-quant-ops` would fold a dcast of a qcast to the number before both.

#include "passes/lowering/Passes.h"
#include "passes/lowering/frontends/Types.h"
#include "passes/simplify/Conversion.h"

#include "mlir/Dialect/Quant/IR/Quant.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/Dialect/Quant/Transforms/Passes.h"
#include "mlir/Dialect/Shape/IR/Shape.h"

using namespace mlir;

namespace pipeline_run {

#define GEN_PASS_DEF_LOWERQUANTPASS
#include "passes/lowering/Passes.h.inc"

namespace {
struct LowerQuantPass : impl::LowerQuantPassBase<LowerQuantPass> {
  void runOnOperation() override {
    RewritePatternSet patterns(&getContext());
    quant::populateLowerQuantOpsPatterns(patterns);
    if (failed(convertWithoutFolding(
            getOperation(), std::move(patterns),
            llvm::IsaPred<quant::QuantizeCastOp, quant::DequantizeCastOp>)))
      return signalPassFailure();

    replaceTypes(getOperation(), [](Type type) {
      auto quantized = dyn_cast<quant::QuantizedType>(type);
      return quantized ? quantized.getStorageType() : type;
    });
    getOperation()->walk([](quant::StorageCastOp cast) {
      cast->replaceAllUsesWith(cast->getOperands());
      cast.erase();
    });
  }
};
} // namespace

} // namespace pipeline_run
