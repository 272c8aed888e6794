#ifndef PIPELINE_RUN_TESTS_SUPPORT_ENGINE_H
#define PIPELINE_RUN_TESTS_SUPPORT_ENGINE_H

// The engine, set up for a unit test.

#include "core/plan/Planner.h"
#include "core/run/Runner.h"
#include "passes/Registration.h"

#include "mlir/InitAllDialects.h"
#include "mlir/InitAllExtensions.h"
#include "mlir/InitAllPasses.h"

namespace pipeline_run {

inline const mlir::DialectRegistry &allDialects() {
  static const mlir::DialectRegistry dialects = [] {
    mlir::DialectRegistry registry;
    mlir::registerAllDialects(registry);
    mlir::registerAllExtensions(registry);
    mlir::registerAllPasses();
    registerProjectPasses(registry);
    return registry;
  }();
  return dialects;
}

struct Engine {
  /// The diagnostics, as they were printed.
  std::string printed;
  llvm::raw_string_ostream stream{printed};
  Diagnostics diagnostics{stream};
  Registry registry{allDialects()};

  std::optional<Plan> plan(StringRef yaml, const PlanOptions &options = {}) {
    return buildPlan(yaml, options, registry, diagnostics);
  }

  /// Null if `ir` is invalid.
  std::unique_ptr<Program> parse(StringRef ir) {
    auto program = std::make_unique<Program>(
        allDialects(), ProgramOptions{.threads = 1}, diagnostics);
    return succeeded(program->parse(
               llvm::MemoryBuffer::getMemBufferCopy(ir, "input.mlir")))
               ? std::move(program)
               : nullptr;
  }
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_TESTS_SUPPORT_ENGINE_H
