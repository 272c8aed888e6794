#include "core/jit/Heap.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/MathExtras.h"

#include <cstdlib>
#include <cstring>

using namespace llvm;

namespace pipeline_run {
namespace {

constexpr unsigned char poison = 0xFF;
/// Poisoned bytes after each block, which catch small overruns.
constexpr size_t guardSize = 64;
constexpr size_t quarantineLimit = size_t{64} << 20;

bool isPoisoned(const unsigned char *bytes, size_t size) {
  return size == 0 ||
         (bytes[0] == poison && std::memcmp(bytes, bytes + 1, size - 1) == 0);
}

/// The two highest addresses are DenseMap's markers, and poison besides.
bool canBeKey(void *pointer) {
  return pointer != DenseMapInfo<void *>::getEmptyKey() &&
         pointer != DenseMapInfo<void *>::getTombstoneKey();
}

} // namespace

std::string CheckedHeap::Block::describe() const {
  return ("allocation " + Twine(number) + " (" + Twine(size) + " bytes)").str();
}

CheckedHeap::~CheckedHeap() {
  for (auto &[pointer, block] : blocks)
    std::free(pointer);
}

void *CheckedHeap::allocate(size_t size, size_t alignment) {
  void *pointer = nullptr;
  alignment = PowerOf2Ceil(std::max(alignment, alignof(std::max_align_t)));
  if (size > PTRDIFF_MAX ||
      posix_memalign(&pointer, alignment, size + guardSize) != 0) {
    onMisuse("out of memory: it asked for " +
             Twine(static_cast<int64_t>(size)) + " bytes");
    return nullptr;
  }
  std::memset(pointer, poison, size + guardSize);

  std::scoped_lock lock(mutex);
  blocks[pointer] = {size, ++use.allocations, State::Live};
  liveBytes += size;
  use.peakBytes = std::max(use.peakBytes, liveBytes);
  return pointer;
}

void *CheckedHeap::reallocate(void *pointer, size_t size) {
  size_t kept = 0;
  if (pointer) {
    std::scoped_lock lock(mutex);
    auto found = canBeKey(pointer) ? blocks.find(pointer) : blocks.end();
    if (found != blocks.end())
      kept = std::min(size, found->second.size);
    else if (allowsForeignBlocks)
      return std::realloc(pointer, size);
  }
  void *moved = allocate(size, 1);
  if (moved && kept)
    std::memcpy(moved, pointer, kept);
  free(pointer);
  return moved;
}

void CheckedHeap::free(void *pointer) {
  if (!pointer)
    return;
  std::scoped_lock lock(mutex);
  auto found = canBeKey(pointer) ? blocks.find(pointer) : blocks.end();
  if (found == blocks.end())
    return freeUnknown(pointer);
  Block &block = found->second;
  if (block.state == State::Freed)
    return onMisuse("double free of " + block.describe());

  checkPoison(pointer, block);
  block.state = State::Freed;
  std::memset(pointer, poison, block.size);
  liveBytes -= block.size;
  // Trimming first keeps the newest block, however large.
  trimQuarantine();
  quarantine.push_back(pointer);
  quarantinedBytes += block.size + guardSize;
}

void CheckedHeap::freeUnknown(void *pointer) {
  if (canBeKey(pointer) && arguments.contains(pointer))
    return onMisuse("free of argument " + Twine(arguments[pointer]) +
                    ", which belongs to the caller");
  if (allowsForeignBlocks)
    return std::free(pointer);
  onMisuse("invalid free of memory that is not a heap block: a global, the "
           "stack, or a block that was freed long before");
}

void CheckedHeap::trimQuarantine() {
  while (quarantinedBytes > quarantineLimit) {
    auto oldest = blocks.find(quarantine.front());
    quarantine.pop_front();
    checkPoison(oldest->first, oldest->second);
    quarantinedBytes -= oldest->second.size + guardSize;
    std::free(oldest->first);
    blocks.erase(oldest);
  }
}

void CheckedHeap::checkPoison(const void *pointer, const Block &block) {
  const auto *bytes = static_cast<const unsigned char *>(pointer);
  if (!isPoisoned(bytes + block.size, guardSize))
    onMisuse("write past the end of " + block.describe());
  else if (block.state == State::Freed && !isPoisoned(bytes, block.size))
    onMisuse("write to " + block.describe() + " after it was freed");
}

void CheckedHeap::addArgument(void *pointer, unsigned position) {
  std::scoped_lock lock(mutex);
  arguments[pointer] = position;
}

bool CheckedHeap::addResult(void *pointer, unsigned position) {
  std::scoped_lock lock(mutex);
  auto found = canBeKey(pointer) ? blocks.find(pointer) : blocks.end();
  if (found == blocks.end())
    return false;
  Block &block = found->second;
  if (block.state == State::Freed) {
    onMisuse("result " + Twine(position) + " is " + block.describe() +
             ", which was freed");
    return false;
  }
  block.state = State::Returned;
  return true;
}

HeapUse CheckedHeap::finish() {
  std::scoped_lock lock(mutex);
  HeapUse total = use;
  for (auto &[pointer, block] : blocks) {
    checkPoison(pointer, block);
    if (block.state == State::Live)
      total.leakedBytes += block.size;
  }
  return total;
}

} // namespace pipeline_run
