// Readies public functions for callers in C. Their tensors belong to the
// caller, so bufferization must not write into them.
//
//   func.func @f(%x: tensor<8xf32>)
//   =>
//   func.func @f(%x: tensor<8xf32> {bufferization.writable = false})
//       attributes {llvm.emit_c_interface}

#include "passes/Registration.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Pass/Pass.h"

using namespace mlir;

namespace pipeline_run {
#define GEN_PASS_DECL
#define GEN_PASS_DEF_PREPAREEXPORTSPASS
#define GEN_PASS_REGISTRATION
#include "passes/exports/Passes.h.inc"

static void prepareExport(func::FuncOp function, bool withWrapper) {
  Builder builder(function);
  StringRef writable = bufferization::BufferizationDialect::kWritableAttrName;
  for (auto [index, type] : llvm::enumerate(function.getArgumentTypes()))
    if (isa<TensorType>(type) && !function.getArgAttr(index, writable))
      function.setArgAttr(index, writable, builder.getBoolAttr(false));
  if (withWrapper)
    function->setAttr(LLVM::LLVMDialect::getEmitCWrapperAttrName(),
                      builder.getUnitAttr());
}

namespace {
struct PrepareExportsPass : impl::PrepareExportsPassBase<PrepareExportsPass> {
  using Base::Base;

  void runOnOperation() override {
    getOperation().walk<WalkOrder::PreOrder>([&](func::FuncOp function) {
      if (function.isPublic() && !function.isDeclaration())
        prepareExport(function, cWrappers);
      return WalkResult::skip();
    });
  }
};
} // namespace

void registerExports(DialectRegistry &) { registerExportsPasses(); }

} // namespace pipeline_run
