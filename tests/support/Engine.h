#ifndef PIPELINE_RUN_TESTS_SUPPORT_ENGINE_H
#define PIPELINE_RUN_TESTS_SUPPORT_ENGINE_H

// The engine, set up for a unit test.

#include "core/session/Invocation.h"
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

/// What an `Engine` needs before its invocation is made.
struct EngineParts {
  Session ownSession{allDialects(), {.threads = 1}};
  /// The diagnostics, as they were printed.
  std::string printed;
  llvm::raw_string_ostream stream{printed};
};

/// An invocation in a session of its own, without threads.
struct Engine : EngineParts, Invocation {
  Engine() : Invocation(ownSession, stream) {}

  /// Null if `ir` is invalid.
  Program *parse(StringRef ir) { return Invocation::parse(ir, "input.mlir"); }
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_TESTS_SUPPORT_ENGINE_H
