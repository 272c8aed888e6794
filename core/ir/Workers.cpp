#include "core/ir/Workers.h"

#include "llvm/ADT/DenseMap.h"

using llvm::ThreadPoolTaskGroup;

/// The tasks that this worker has started and has yet to wait for. Each is
/// deferred, so it runs once, on the first thread that waits for it.
static thread_local llvm::DenseMap<ThreadPoolTaskGroup *,
                                   std::vector<std::shared_future<void>>>
    ownTasks;

namespace {
class Workers : public llvm::ThreadPoolInterface {
public:
  Workers(unsigned threads, void (*beforeTask)())
      : beforeTask(beforeTask), pool(llvm::hardware_concurrency(threads)) {}

  unsigned getMaxConcurrency() const override {
    return pool.getMaxConcurrency();
  }
  void wait() override { pool.wait(); }
  void wait(ThreadPoolTaskGroup &group) override {
    if (!pool.isWorkerThread()) {
      pool.wait(group);
      return;
    }
    auto tasks = std::move(ownTasks[&group]);
    ownTasks.erase(&group);
    for (const std::shared_future<void> &task : tasks)
      task.wait();
  }

private:
  void asyncEnqueue(llvm::unique_function<void()> task,
                    ThreadPoolTaskGroup *group) override {
    if (beforeTask)
      task = [prepare = beforeTask, work = std::move(task)]() mutable {
        prepare();
        work();
      };
    if (!group)
      pool.async(std::move(task));
    else if (pool.isWorkerThread())
      ownTasks[group].push_back(pool.async(std::move(task)));
    else
      pool.async(*group, std::move(task));
  }

  void (*beforeTask)();
  llvm::DefaultThreadPool pool;
};
} // namespace

std::unique_ptr<llvm::ThreadPoolInterface>
pipeline_run::createWorkers(unsigned threads, void (*beforeTask)()) {
  return std::make_unique<Workers>(threads, beforeTask);
}
