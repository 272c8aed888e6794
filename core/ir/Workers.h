#ifndef PIPELINE_RUN_CORE_RUN_WORKERS_H
#define PIPELINE_RUN_CORE_RUN_WORKERS_H

#include "llvm/Support/ThreadPool.h"

#include <memory>

namespace pipeline_run {

/// A pool of `threads` threads, or of one a core for 0. A worker that waits for
/// a group runs only the tasks that it has added to that group itself.
///
/// In LLVM's pool it would take any task. That may be the share of an outer
/// loop meant for a thread which is still waking, and which then idles until
/// the loop ends.
///
/// `beforeTask`, if there is one, is called on the thread of each task.
std::unique_ptr<llvm::ThreadPoolInterface>
createWorkers(unsigned threads, void (*beforeTask)() = nullptr);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_RUN_WORKERS_H
