#ifndef PIPELINE_RUN_CORE_SESSION_SESSION_H
#define PIPELINE_RUN_CORE_SESSION_SESSION_H

#include "core/registry/Registry.h"

#include "llvm/Support/ThreadPool.h"

namespace pipeline_run {

class Cache;
struct ToolCommand;

/// The latest version of the files that `loadContracts` reads.
constexpr int contractFileVersion = 1;

struct SessionOptions {
  /// 0 for one a core. With 1, no thread is ever started.
  unsigned threads = 0;
  /// Called on a worker thread before each of its tasks.
  void (*prepareWorker)() = nullptr;
};

/// What outlives a run, and is worth keeping for the next: the registry, the
/// threads, the tools and the cache. It holds nothing of any recipe or input,
/// and several threads may each use it for an `Invocation` at once.
///
/// Register all passes with MLIR first; that is the one global set-up.
class Session {
public:
  /// `dialects` must outlive the session.
  explicit Session(const mlir::DialectRegistry &dialects,
                   const SessionOptions &options = {});
  ~Session();

  // These set it up, before its first invocation.

  /// Starts the program, unless its help is remembered. If it is of no use,
  /// that is an error of the first recipe that needs it.
  void addTool(const ToolCommand &command);
  /// Reads a map from the names of passes to their contracts.
  LogicalResult loadContracts(const SourcePtr &file, Diagnostics &diagnostics);
  /// Call it after `addTool`. `flags` stands for whatever else in the process
  /// could change a result.
  void useCache(StringRef folder, uint64_t maxBytes, StringRef flags = "");

  /// That of a recipe's passes: the unnamed tool's, or else the engine's.
  Registry &registry() {
    Registry *tool = passRegistry.findTool("");
    return tool ? *tool : passRegistry;
  }
  /// Null if there is none.
  Cache *cache() const { return results.get(); }
  /// Null for one thread. Threads start only when there is work for them.
  llvm::ThreadPoolInterface *workers() const { return pool.get(); }

private:
  Registry passRegistry;
  std::unique_ptr<llvm::ThreadPoolInterface> pool;
  std::unique_ptr<Cache> results;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_SESSION_SESSION_H
