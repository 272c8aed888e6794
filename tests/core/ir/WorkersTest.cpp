#include "core/ir/Workers.h"

#include "tests/support/Catch.h"

#include <array>
#include <atomic>
#include <latch>
#include <thread>

using namespace pipeline_run;
using llvm::ThreadPoolTaskGroup;

TEST_CASE("a worker that waits for its own tasks leaves the others queued") {
  std::unique_ptr<llvm::ThreadPoolInterface> workers = createWorkers(2);
  std::latch allQueued(1), innerFinished(1);
  std::atomic<int> finished = 0;
  int innerPlace = 0, lastPlace = 0;

  ThreadPoolTaskGroup outer(*workers);
  outer.async([&] {
    allQueued.wait();
    ThreadPoolTaskGroup inner(*workers);
    inner.async([&] { innerPlace = ++finished; });
    inner.wait();
    ++finished;
    innerFinished.count_down();
  });
  outer.async([&] { innerFinished.wait(); });
  outer.async([&] { lastPlace = ++finished; });
  allQueued.count_down();
  outer.wait();
  CHECK(innerPlace == 1);
  CHECK(lastPlace == 3);
}

TEST_CASE("a worker shares its tasks with one that is free") {
  std::unique_ptr<llvm::ThreadPoolInterface> workers = createWorkers(2);
  std::array<std::thread::id, 2> threads;
  std::latch innerStarted(1);

  ThreadPoolTaskGroup outer(*workers);
  outer.async([&] {
    threads[0] = std::this_thread::get_id();
    ThreadPoolTaskGroup inner(*workers);
    inner.async([&] {
      threads[1] = std::this_thread::get_id();
      innerStarted.count_down();
    });
    innerStarted.wait();
  });
  outer.wait();
  CHECK(threads[0] != threads[1]);
}
