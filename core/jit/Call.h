#ifndef PIPELINE_RUN_CORE_JIT_CALL_H
#define PIPELINE_RUN_CORE_JIT_CALL_H

#include "core/jit/Jit.h"
#include "core/values/CallResult.h"

namespace pipeline_run {

struct CallOptions {
  JitOptions jit;
  ChildOptions child;
  /// How many more calls to time, of code without heap checks.
  unsigned repeat = 0;
};

/// Compiles `function` and calls it in a child process, on the checked heap.
/// Fails, with a diagnostic, only if it cannot be compiled.
mlir::FailureOr<CallResult> callFunction(const LoweredFunction &function,
                                         llvm::ArrayRef<Array> arguments,
                                         const CallOptions &options);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_JIT_CALL_H
