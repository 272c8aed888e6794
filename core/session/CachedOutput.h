#ifndef PIPELINE_RUN_CORE_SESSION_CACHEDOUTPUT_H
#define PIPELINE_RUN_CORE_SESSION_CACHEDOUTPUT_H

#include "core/session/Compile.h"
#include "core/session/SideEffects.h"
#include "core/support/Cache.h"

namespace pipeline_run {

/// The cache's entry for a whole compilation. When nothing has changed, it
/// spares the parsing, the checks, the printing and the code generator too.
class CachedOutput {
public:
  /// Whether the output file is all that the compilation has to make.
  static bool isPossible(const Plan &plan, const CompileOptions &options,
                         const Invocation &invocation);

  CachedOutput(const Plan &plan, const CompileOptions &options,
               const llvm::MemoryBuffer &input, Recorder &recorder,
               Invocation &invocation);

  /// Repeats the warnings and writes the output, if the cache has it.
  std::optional<LogicalResult> recall();
  LogicalResult
  writeAndStore(function_ref<LogicalResult(llvm::raw_pwrite_stream &)> print);

private:
  ArrayRef<Step> steps;
  StringRef path;
  Recorder &recorder;
  Diagnostics &diagnostics;
  Cache &cache;
  CacheKey key;
  SideEffects effects;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_SESSION_CACHEDOUTPUT_H
