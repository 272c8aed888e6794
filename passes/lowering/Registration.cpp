#include "passes/Registration.h"

#include "passes/lowering/Passes.h"

namespace pipeline_run {

#define GEN_PASS_REGISTRATION
#include "passes/lowering/Passes.h.inc"

void registerLowering(mlir::DialectRegistry &) {
  registerAvoidUnsoundFoldsPass();
  registerPrepareSparsePass();
  registerDecomposeCompositeOpsPass();
  registerEraseTransformSchedulePass();
  registerExpandStridedCopiesPass();
  registerExpandViewsPass();
  registerInlineAllocaScopesPass();
  registerLegalizeForLLVMPass();
  registerLowerMLProgramPass();
  registerLowerQuantPass();
  registerLowerSCFPass();
  registerPrepareBufferizationPass();
  registerReleaseStackInLoopsPass();
  registerSafeElementwiseToLinalgPass();
  registerSafeLowerAffinePass();
  registerSerializeAsyncPass();
  registerPrepareTosaPass();
  // An `mlir-opt` that loads the plugin may have its own.
  if (!mlir::PassInfo::lookup("test-transform-dialect-erase-schedule"))
    registerTestEraseSchedulePass();
}

} // namespace pipeline_run
