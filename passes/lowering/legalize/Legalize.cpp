// Restates the ops that upstream's lowerings to LLVM refuse, or lower to code
// with another meaning. Rules.h lists them, and each rule shows its own IR.

#include "passes/lowering/Passes.h"
#include "passes/lowering/legalize/Rules.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Interfaces/DataLayoutInterfaces.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace pipeline_run {

#define GEN_PASS_DEF_LEGALIZEFORLLVMPASS
#include "passes/lowering/Passes.h.inc"

/// Only some of upstream's conversions read the width from the data layout.
static LogicalResult checkIndexWidth(ModuleOp module) {
  uint64_t width =
      DataLayout(module).getTypeSizeInBits(IndexType::get(module.getContext()));
  if (width == IndexType::kInternalStorageBitWidth)
    return success();
  InFlightDiagnostic error =
      emitError(module.getLoc())
      << "the data layout makes 'index' " << width
      << " bits wide, but this lowering keeps 64-bit indices on every target";
  error.attachNote() << "remove the entry for 'index' from 'dlti.dl_spec'";
  return error;
}

static LogicalResult legalizeOp(Operation *op, RewriterBase &rewriter) {
  // The region of a mask holds one op.
  rewriter.setInsertionPoint(isa_and_present<vector::MaskOp>(op->getParentOp())
                                 ? op->getParentOp()
                                 : op);
  if (legalize::computesWithSmallFloats(op)) {
    legalize::emulateSmallFloats(op, rewriter);
    return success();
  }
  legalize::unpackOddElements(op, rewriter);
  return llvm::TypeSwitch<Operation *, LogicalResult>(op)
      .Case<arith::TruncFOp, func::FuncOp, math::FPowIOp, math::IPowIOp,
            memref::AllocOp, memref::AllocaOp, memref::AtomicRMWOp,
            memref::DeallocOp, memref::GenericAtomicRMWOp, scf::IndexSwitchOp,
            vector::ContractionOp, vector::ExtractOp, vector::InsertOp,
            vector::LoadOp, vector::MaskOp, vector::MaskedLoadOp,
            vector::MaskedStoreOp, vector::ReductionOp, vector::ScanOp,
            vector::ScatterOp, vector::StoreOp, vector::TransferReadOp,
            vector::TransferWriteOp>(
          [&](auto known) { return legalize::rewrite(known, rewriter); })
      // Upstream converts these on vectors of one dimension only.
      .Case<math::AbsIOp, math::CountLeadingZerosOp,
            math::CountTrailingZerosOp>([&](Operation *unary) {
        return legalize::flattenOperand(unary, rewriter);
      })
      .Default(success());
}

namespace {
struct LegalizeForLLVMPass
    : impl::LegalizeForLLVMPassBase<LegalizeForLLVMPass> {
  void runOnOperation() override {
    IRRewriter rewriter(&getContext());
    bool needsLibm = false;
    auto visit = [&](Operation *op) -> WalkResult {
      needsLibm |= isa<math::Log1pOp, math::ExpM1Op>(op);
      return legalizeOp(op, rewriter);
    };
    if (failed(checkIndexWidth(getOperation())) ||
        getOperation()->walk(visit).wasInterrupted() ||
        (needsLibm && failed(legalize::callLibmNearZero(getOperation()))))
      signalPassFailure();
  }
};
} // namespace

} // namespace pipeline_run
