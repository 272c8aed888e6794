#ifndef PIPELINE_RUN_CORE_JIT_HEAP_H
#define PIPELINE_RUN_CORE_JIT_HEAP_H

#include "core/values/CallResult.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/Twine.h"

#include <deque>
#include <functional>
#include <mutex>

namespace pipeline_run {

/// An allocator that counts and checks. It is safe to share between threads.
///
/// Fresh and freed memory is filled with one bits, which read as NaN in every
/// common float type. Freed blocks are held back for a while, so that a second
/// free or a late write is noticed.
class CheckedHeap {
public:
  using MisuseHandler = std::function<void(const llvm::Twine &)>;

  /// With `allowsForeignBlocks`, pointers from other allocators may be freed.
  CheckedHeap(MisuseHandler onMisuse, bool allowsForeignBlocks)
      : onMisuse(std::move(onMisuse)),
        allowsForeignBlocks(allowsForeignBlocks) {}
  ~CheckedHeap();

  void *allocate(size_t size, size_t alignment);
  void *reallocate(void *pointer, size_t size);
  void free(void *pointer);

  /// Declares the buffer of an argument, which the program must not free.
  void addArgument(void *pointer, unsigned position);
  /// Declares the buffer of a result, which is no leak. Returns whether the
  /// program allocated it, so that its caller has to free it.
  bool addResult(void *pointer, unsigned position);

  /// Looks for stray writes and sums up.
  HeapUse finish();

private:
  enum class State { Live, Returned, Freed };
  struct Block {
    size_t size;
    /// Counts allocations from 1, to tell blocks apart in messages.
    uint64_t number;
    State state;

    std::string describe() const;
  };

  void checkPoison(const void *pointer, const Block &block);
  void freeUnknown(void *pointer);
  void trimQuarantine();

  MisuseHandler onMisuse;
  bool allowsForeignBlocks;

  std::mutex mutex;
  llvm::DenseMap<void *, Block> blocks;
  llvm::DenseMap<void *, unsigned> arguments;
  std::deque<void *> quarantine;
  size_t quarantinedBytes = 0;
  uint64_t liveBytes = 0;
  HeapUse use;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_JIT_HEAP_H
