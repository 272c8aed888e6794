#include "passes/Registration.h"

#include "passes/lowering/Passes.h"

namespace pipeline_run {

#define GEN_PASS_REGISTRATION
#include "passes/lowering/Passes.h.inc"

void registerLowering(mlir::DialectRegistry &) { registerLoweringPasses(); }

} // namespace pipeline_run
