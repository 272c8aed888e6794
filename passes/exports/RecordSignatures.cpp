// Lowering to LLVM forgets what the code generator must know at the boundary
// with C: layouts, signedness, and which structs are complex numbers.
//
//   func.func @f(%x: ui8)   =>   func.func @f(%x: ui8) attributes
//                                    {pipeline_run.signature = (ui8) -> ()}
//
// The conversion copies the attribute to the lowered function and its wrapper.

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Pass/Pass.h"

using namespace mlir;

namespace pipeline_run {
#define GEN_PASS_DECL_RECORDSIGNATURESPASS
#define GEN_PASS_DEF_RECORDSIGNATURESPASS
#include "passes/exports/Passes.h.inc"

static bool losesMeaning(func::FuncOp function) {
  bool hasWrapper =
      function->hasAttr(LLVM::LLVMDialect::getEmitCWrapperAttrName());
  auto isLossy = [&](Type type) {
    return type.isUnsignedInteger() ||
           (hasWrapper && isa<BaseMemRefType, ComplexType>(type));
  };
  return llvm::any_of(function.getArgumentTypes(), isLossy) ||
         llvm::any_of(function.getResultTypes(), isLossy);
}

namespace {
struct RecordSignaturesPass
    : impl::RecordSignaturesPassBase<RecordSignaturesPass> {
  void runOnOperation() override {
    for (auto function : getOperation().getOps<func::FuncOp>())
      if (losesMeaning(function))
        function->setAttr("pipeline_run.signature",
                          function.getFunctionTypeAttr());
  }
};
} // namespace

} // namespace pipeline_run
