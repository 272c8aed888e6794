// The entry points that `mlir-opt --load-dialect-plugin` and
// `--load-pass-plugin` look for.

#include "passes/Registration.h"

#include "mlir/IR/DialectRegistry.h"
#include "mlir/Tools/Plugins/DialectPlugin.h"
#include "mlir/Tools/Plugins/PassPlugin.h"

extern "C" mlir::DialectPluginLibraryInfo mlirGetDialectPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "PipelineRun", PIPELINE_RUN_VERSION,
          [](mlir::DialectRegistry *registry) {
            pipeline_run::registerProjectPasses(*registry);
          }};
}

extern "C" mlir::PassPluginLibraryInfo mlirGetPassPluginInfo() {
  return {MLIR_PLUGIN_API_VERSION, "PipelineRun", PIPELINE_RUN_VERSION, [] {
            mlir::DialectRegistry unused;
            pipeline_run::registerProjectPasses(unused);
          }};
}
