#include "passes/Registration.h"

void pipeline_run::registerProjectPasses(mlir::DialectRegistry &registry) {
  registerEnzyme(registry);
  registerFlow(registry);

  registerBatch(registry);
  registerBufferize(registry);
  registerCpu(registry);
  registerDeallocate(registry);
  registerDifferentiate(registry);
  registerExports(registry);
  registerLowering(registry);
  registerRematerialize(registry);
  registerSimplify(registry);
}
