#ifndef PIPELINE_RUN_CORE_JIT_TIMING_H
#define PIPELINE_RUN_CORE_JIT_TIMING_H

#include "core/jit/Call.h"

namespace pipeline_run {

/// A call to repeat, of code that has passed a checked call.
struct TimedCall {
  const JitFunction &code;
  mlir::FunctionType signature;
  llvm::ArrayRef<Array> arguments;
  /// The arguments to restore before each call.
  llvm::ArrayRef<unsigned> writtenPositions;
};

/// Warms the code up in a child process, and calls it for a few milliseconds.
/// Returns the median time of a call, or what has happened to the child.
llvm::Expected<double> timeBriefly(const TimedCall &call,
                                   const CallOptions &options);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_JIT_TIMING_H
