#ifndef PIPELINE_RUN_CORE_SESSION_SESSION_H
#define PIPELINE_RUN_CORE_SESSION_SESSION_H

#include "core/registry/Registry.h"

#include "llvm/Support/ThreadPool.h"

namespace pipeline_run {

struct SessionOptions {
  /// 0 for one a core. With 1, no thread is ever started.
  unsigned threads = 0;
  /// Called on a worker thread before each of its tasks.
  void (*prepareWorker)() = nullptr;
};

/// What outlives a run, and is worth keeping for the next: the registry and the
/// threads. It holds nothing of any recipe or input, and several threads may
/// each use it for an `Invocation` at once.
///
/// Register all passes with MLIR first; that is the one global set-up.
class Session {
public:
  /// `dialects` must outlive the session.
  explicit Session(const mlir::DialectRegistry &dialects,
                   const SessionOptions &options = {});

  Registry &registry() { return passRegistry; }
  /// Null for one thread. Threads start only when there is work for them.
  llvm::ThreadPoolInterface *workers() const { return pool.get(); }

private:
  Registry passRegistry;
  std::unique_ptr<llvm::ThreadPoolInterface> pool;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_SESSION_SESSION_H
