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
#include "passes/support/GenericBuilder.h"

#include "mlir/Dialect/Quant/IR/Quant.h"
#include "mlir/Dialect/Quant/IR/QuantTypes.h"
#include "mlir/Dialect/Quant/Transforms/Passes.h"
#include "mlir/Dialect/Shape/IR/Shape.h"

using namespace mlir;

namespace pipeline_run {

#define GEN_PASS_DEF_LOWERQUANTPASS
#include "passes/lowering/Passes.h.inc"

/// Upstream converts to the storage type and then clamps, but a number beyond
/// that type converts to poison. So clamp it first, in f64, where the bounds
/// are exact.
static void saturate(Operation *conversion) {
  ImplicitLocOpBuilder b(conversion->getLoc(), conversion);
  Value number = conversion->getOperand(0);
  bool isSigned = isa<arith::FPToSIOp>(conversion);
  unsigned width =
      getElementTypeOrSelf(conversion->getResult(0)).getIntOrFloatBitWidth();
  auto clamp = [&](ImplicitLocOpBuilder &body, const Values &scalars) -> Value {
    using quant::QuantizedType;
    Type wide = body.getF64Type();
    Value raised = arith::MaxNumFOp::create(
        body, createFloatCast(body, scalars.front(), wide),
        createConstant(
            body, wide,
            QuantizedType::getDefaultMinimumForInteger(isSigned, width)));
    return arith::MinNumFOp::create(
        body, raised,
        createConstant(
            body, wide,
            QuantizedType::getDefaultMaximumForInteger(isSigned, width)));
  };
  conversion->setOperand(0, isa<TensorType>(number.getType())
                                ? mapElements(b, number, clamp)
                                : clamp(b, {number}));
}

namespace {
struct LowerQuantPass : impl::LowerQuantPassBase<LowerQuantPass> {
  void runOnOperation() override {
    auto findConversions = [&] {
      SetVector<Operation *> found;
      getOperation()->walk([&](Operation *op) {
        if (isa<arith::FPToSIOp, arith::FPToUIOp>(op))
          found.insert(op);
      });
      return found;
    };
    SetVector<Operation *> usersConversions = findConversions();
    RewritePatternSet patterns(&getContext());
    quant::populateLowerQuantOpsPatterns(patterns);
    if (failed(convertWithoutFolding(
            getOperation(), std::move(patterns),
            llvm::IsaPred<quant::QuantizeCastOp, quant::DequantizeCastOp>)))
      return signalPassFailure();
    for (Operation *conversion : findConversions())
      if (!usersConversions.contains(conversion))
        saturate(conversion);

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
