#ifndef PIPELINE_RUN_CORE_INTERPRET_INTERPRETER_H
#define PIPELINE_RUN_CORE_INTERPRET_INTERPRETER_H

// Runs IR as it stands, and names its undefined behaviour.
//
// 1. Code.h resolves a function's ops to rules and its values to slots, once.
// 2. Machine.h walks the result, and holds the heap and the call stack.
// 3. Each op's rule, in rules/, works through an Evaluation, which checks every
//    access. Poison and uninitialized data carry a taint, which may be copied
//    and computed with, but must not decide anything.

#include "core/values/CallResult.h"

#include "mlir/Interfaces/FunctionInterfaces.h"

namespace pipeline_run {

struct InterpreterOptions {
  ChildOptions child;
  /// How many ops and elements to get through before giving up as `TooLong`.
  uint64_t maxWork = UINT64_MAX;
};

/// Calls `function`, which has a body, in a child process. `arguments` must fit
/// its type.
CallResult interpretFunction(mlir::FunctionOpInterface function,
                             llvm::ArrayRef<Array> arguments,
                             const InterpreterOptions &options);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_INTERPRET_INTERPRETER_H
