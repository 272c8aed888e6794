// TOSA takes any tensor of one element as a condition, but `tosa-to-scf` only
// one of rank 0.
//
//   tosa.cond_if %c : tensor<1xi1>
//   =>
//   %scalar = tensor.collapse_shape %c [] : tensor<1xi1> into tensor<i1>
//   tosa.cond_if %scalar : tensor<i1>

#include "passes/lowering/Passes.h"

using namespace mlir;

namespace pipeline_run {

#define GEN_PASS_DEF_SQUEEZETOSACONDITIONSPASS
#include "passes/lowering/Passes.h.inc"

static void squeezeCondition(OpOperand &condition) {
  auto type = dyn_cast<RankedTensorType>(condition.get().getType());
  if (!type || type.getRank() == 0)
    return;
  OpBuilder builder(condition.getOwner());
  Location loc = condition.getOwner()->getLoc();
  Value ones = builder.createOrFold<tensor::CastOp>(
      loc, type.clone(SmallVector<int64_t>(type.getRank(), 1)),
      condition.get());
  condition.set(tensor::CollapseShapeOp::create(
      builder, loc, ones, ArrayRef<ReassociationIndices>()));
}

namespace {
struct SqueezeTosaConditionsPass
    : impl::SqueezeTosaConditionsPassBase<SqueezeTosaConditionsPass> {
  void runOnOperation() override {
    // The ops go by name to spare a large header.
    getOperation()->walk([](Operation *op) {
      StringRef name = op->getName().getStringRef();
      if (name == "tosa.cond_if")
        squeezeCondition(op->getOpOperand(0));
      else if (name == "tosa.while_loop")
        squeezeCondition(op->getRegion(0).front().back().getOpOperand(0));
    });
  }
};
} // namespace

} // namespace pipeline_run
