#ifndef PIPELINE_RUN_CORE_JIT_CALL_H
#define PIPELINE_RUN_CORE_JIT_CALL_H

#include "core/support/Child.h"
#include "core/jit/Heap.h"
#include "core/jit/Jit.h"
#include "core/support/ExitStatus.h"

namespace pipeline_run {

struct CallOptions {
  JitOptions jit;
  ChildOptions child;
  /// How many more calls to time, of code without heap checks.
  unsigned repeat = 0;
};

struct CallResult {
  enum class Status { Returned, MisusedHeap, Crashed };
  Status status = Status::Returned;
  /// Unless it returned, a predicate such as "crashed (Aborted)".
  std::string problem;

  std::vector<Array> results;
  /// What each argument holds after the call, and those that it changed.
  std::vector<Array> arguments;
  llvm::SmallVector<unsigned> writtenPositions;
  HeapUse heap;
  /// The time of one compilation to machine code.
  double compileMs = 0;
  /// Of each repeated call, or else of the checked one. Sorted.
  std::vector<double> timesMs;

  ExitStatus getExitStatus() const {
    return status == Status::Returned  ? ExitStatus::Done
           : status == Status::Crashed ? ExitStatus::Crashed
                                       : ExitStatus::Failed;
  }
};

/// Compiles `function` and calls it in a child process, on the checked heap.
/// Fails, with a diagnostic, only if it cannot be compiled.
mlir::FailureOr<CallResult> callFunction(const LoweredFunction &function,
                                         llvm::ArrayRef<Array> arguments,
                                         const CallOptions &options);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_JIT_CALL_H
