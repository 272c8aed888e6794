#include "core/jit/Heap.h"

#include "tests/support/Catch.h"

#include <cmath>
#include <thread>

using namespace pipeline_run;

namespace {

struct WatchedHeap {
  std::string misuse;
  CheckedHeap heap{[this](const llvm::Twine &text) { misuse = text.str(); },
                   /*allowsForeignBlocks=*/false};
};

} // namespace

TEST_CASE_METHOD(WatchedHeap, "the heap counts what is live, not returned") {
  void *first = heap.allocate(100, 1);
  void *returned = heap.allocate(20, 256);
  heap.free(first);
  heap.allocate(3, 1);
  CHECK(reinterpret_cast<uintptr_t>(returned) % 256 == 0);
  CHECK(heap.addResult(returned, 0));

  HeapUse use = heap.finish();
  CHECK(use.allocations == 3);
  CHECK(use.peakBytes == 120);
  CHECK(use.leakedBytes == 3);
  CHECK(misuse.empty());
}

TEST_CASE_METHOD(WatchedHeap, "reallocation keeps the contents") {
  auto *small = static_cast<int *>(heap.allocate(sizeof(int), 1));
  *small = 7;
  auto *large = static_cast<int *>(heap.reallocate(small, 400));
  CHECK(*large == 7);
  CHECK(heap.finish().leakedBytes == 400);
}

TEST_CASE_METHOD(WatchedHeap, "the heap notices misuse") {
  auto *block = static_cast<float *>(heap.allocate(8, 1));
  block[0] = 1;
  SECTION("a write past the end") {
    block[2] = 1;
    heap.free(block);
    CHECK(misuse == "write past the end of allocation 1 (8 bytes)");
  }
  SECTION("a free of something else") {
    heap.free(&block[1]);
    CHECK(misuse.starts_with("invalid free"));
    heap.addArgument(&block[1], 2);
    heap.free(&block[1]);
    CHECK(misuse.starts_with("free of argument 2"));
  }
  SECTION("after a free") {
    heap.free(block);
    CHECK(std::isnan(block[0]));
    heap.free(block);
    CHECK(misuse == "double free of allocation 1 (8 bytes)");
    CHECK_FALSE(heap.addResult(block, 0));
    CHECK(misuse == "result 0 is allocation 1 (8 bytes), which was freed");
    block[1] = 1;
    heap.finish();
    CHECK(misuse == "write to allocation 1 (8 bytes) after it was freed");
  }
}

TEST_CASE_METHOD(WatchedHeap, "threads share the heap") {
  constexpr uint64_t perThread = 5000;
  auto churn = [this] {
    for (uint64_t i = 0; i < perThread; ++i)
      heap.free(heap.allocate(16 << 10, 1));
  };
  std::thread other(churn);
  churn();
  other.join();
  HeapUse use = heap.finish();
  CHECK(use.allocations == 2 * perThread);
  CHECK(use.leakedBytes == 0);
  CHECK(misuse.empty());
}
