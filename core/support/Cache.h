#ifndef PIPELINE_RUN_CORE_SUPPORT_CACHE_H
#define PIPELINE_RUN_CORE_SUPPORT_CACHE_H

#include "core/support/LLVM.h"

#include "llvm/Support/BLAKE3.h"
#include "llvm/Support/MemoryBuffer.h"

#include <atomic>
#include <optional>

namespace pipeline_run {

/// A hash of all that a result depends on. A copy can go on differently.
class CacheKey {
public:
  CacheKey &add(const Twine &text);
  /// Adds all that `print` writes, without holding it in memory.
  CacheKey &addPrinted(function_ref<void(raw_ostream &)> print);
  /// Adds the name and the contents, or that there are none.
  CacheKey &addFile(StringRef path);
  std::string str() const;

private:
  llvm::BLAKE3 hasher;
};

/// A folder of results, which any number of threads and processes may share.
/// Whatever goes wrong with it only makes an entry miss.
class Cache {
public:
  /// `setting` becomes a part of each key, as does this program's build.
  Cache(StringRef folder, uint64_t maxBytes, StringRef setting);

  /// A key for one `kind` of entry.
  CacheKey newKey(StringRef kind) const { return CacheKey(seed).add(kind); }

  struct Entry {
    std::shared_ptr<llvm::MemoryBuffer> file;
    /// As they were stored. They point into the file.
    SmallVector<StringRef> fields;
  };
  std::optional<Entry> load(const CacheKey &key);
  void store(const CacheKey &key, ArrayRef<StringRef> fields);
  /// Removes the entries that were used least recently, down to the bound. Call
  /// it after storing.
  void prune();

private:
  std::string folder;
  uint64_t maxBytes;
  CacheKey seed;
  std::atomic<uint64_t> bytesSincePruning = 0;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_SUPPORT_CACHE_H
