// LLVM's cache gives each entry a file, which appears whole by a rename. An
// entry holds each field after its size, and ends in a checksum of the key and
// the fields, in case the disk or a copy has damaged it.

#include "core/support/Cache.h"

#include "core/support/Files.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Object/BuildID.h"
#include "llvm/Object/ObjectFile.h"
#include "llvm/Support/CachePruning.h"
#include "llvm/Support/Caching.h"
#include "llvm/Support/EndianStream.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/xxhash.h"

#include <fcntl.h>
#include <set>
#include <spdlog/spdlog.h>
#include <sys/resource.h>
#include <sys/stat.h>

using namespace pipeline_run;

/// Of the entries' format. It is a part of each key.
static constexpr StringRef cacheFormat = "pipeline-run cache 1";
/// LLVM starts the name of each entry so, and prunes no other file.
static constexpr StringRef entryPrefix = "llvmcache-";
static constexpr size_t wordBytes = sizeof(uint64_t);

CacheKey &CacheKey::addPrinted(function_ref<void(raw_ostream &)> print) {
  struct HashingStream : raw_ostream {
    explicit HashingStream(llvm::BLAKE3 &hasher) : hasher(hasher) {}
    void write_impl(const char *bytes, size_t size) override {
      hasher.update(StringRef(bytes, size));
      length += size;
    }
    uint64_t current_pos() const override { return length; }

    llvm::BLAKE3 &hasher;
    uint64_t length = 0;
  } os(hasher);
  print(os);
  // The length keeps neighbours apart.
  llvm::support::endian::write(os, os.tell(), llvm::endianness::little);
  os.flush();
  return *this;
}

CacheKey &CacheKey::add(const Twine &text) {
  return addPrinted([&](raw_ostream &os) { os << text; });
}

CacheKey &CacheKey::addFile(StringRef path) {
  add(path);
  if (llvm::sys::fs::is_regular_file(path))
    if (auto file = llvm::MemoryBuffer::getFile(path))
      return add("holds").add((*file)->getBuffer());
  return add("is no file");
}

std::string CacheKey::str() const {
  return llvm::toHex(llvm::BLAKE3(hasher).final<20>(), /*LowerCase=*/true);
}

/// Adds the program and each shared library that it has loaded, plugins too.
/// The linker's build ID stands for a file's contents.
static void addBuild(CacheKey &key) {
  auto maps = llvm::MemoryBuffer::getFileAsStream("/proc/self/maps");
  std::set<StringRef> paths;
  for (StringRef line : llvm::split(maps ? (*maps)->getBuffer() : "", '\n'))
    if (line.contains(" r-xp ") && line.contains('/'))
      paths.insert(line.substr(line.find('/')));
  for (StringRef path : paths) {
    auto file = llvm::expectedToOptional(
        llvm::object::ObjectFile::createObjectFile(path));
    if (!file)
      key.add(path + Twine(getpid()));
    else if (llvm::object::BuildIDRef id = getBuildID(file->getBinary());
             !id.empty())
      key.add(llvm::toStringRef(id));
    else
      key.add(file->getBinary()->getData());
  }
}

Cache::Cache(StringRef folder, uint64_t maxBytes, StringRef setting)
    : folder(folder), maxBytes(maxBytes) {
  addBuild(seed.add(cacheFormat).add(setting));
}

static uint64_t checksumOf(StringRef name, ArrayRef<StringRef> fields) {
  SmallVector<uint64_t> sums{llvm::xxh3_64bits(name)};
  for (StringRef field : fields)
    sums.push_back(llvm::xxh3_64bits(field));
  return llvm::xxh3_64bits(StringRef(
      reinterpret_cast<const char *>(sums.data()), sums.size_in_bytes()));
}

/// Gives an entry that exists to `found`, and else returns a way to write it.
static llvm::AddStreamFn openEntry(StringRef folder, StringRef name,
                                   std::shared_ptr<llvm::MemoryBuffer> &found) {
  auto keep = [&found](size_t, const Twine &,
                       std::unique_ptr<llvm::MemoryBuffer> file) {
    found = std::move(file);
  };
  // With this prefix, what a killed writer leaves is pruned in time.
  auto files = llvm::expectedToOptional(llvm::localCache(
      "pipeline-run", entryPrefix + "unfinished", folder, keep));
  return files
             ? llvm::expectedToOptional((*files)(0, name, "")).value_or(nullptr)
             : nullptr;
}

std::optional<Cache::Entry> Cache::load(const CacheKey &key) {
  std::string name = key.str();
  Entry entry;
  openEntry(folder, name, entry.file);
  if (!entry.file)
    return std::nullopt;

  StringRef rest = entry.file->getBuffer();
  while (rest.size() > wordBytes) {
    uint64_t size = llvm::support::endian::read64le(rest.data());
    entry.fields.push_back(rest.substr(wordBytes, size));
    rest = rest.substr(wordBytes).substr(size);
  }
  if (rest.size() != wordBytes ||
      llvm::support::endian::read64le(rest.data()) !=
          checksumOf(name, entry.fields)) {
    spdlog::debug("the cache's entry {} is damaged", name);
    return std::nullopt;
  }
  // Pruning goes by the time of access, which few file systems keep.
  utimensat(AT_FDCWD, resolvePath(folder, entryPrefix.str() + name).c_str(),
            nullptr, 0);
  return entry;
}

void Cache::store(const CacheKey &key, ArrayRef<StringRef> fields) {
  uint64_t size = wordBytes;
  for (StringRef field : fields)
    size += wordBytes + field.size();
  // Beyond `ulimit -f`, a write would end the process.
  rlimit fileSize{};
  getrlimit(RLIMIT_FSIZE, &fileSize);
  if (size > std::min<uint64_t>(maxBytes, fileSize.rlim_cur))
    return;

  std::string name = key.str(),
              path = resolvePath(folder, entryPrefix.str() + name);
  std::ignore = llvm::sys::fs::remove(path);
  std::shared_ptr<llvm::MemoryBuffer> stored;
  llvm::AddStreamFn create = openEntry(folder, name, stored);
  auto stream = create ? llvm::expectedToOptional(create(0, "")) : std::nullopt;
  if (!stream) {
    spdlog::debug("cannot write to the cache in {}", folder);
    return;
  }
  auto &os = static_cast<llvm::raw_fd_ostream &>(*(*stream)->OS);
  llvm::support::endian::Writer words(os, llvm::endianness::little);
  for (StringRef field : fields) {
    words.write<uint64_t>(field.size());
    os << field;
  }
  words.write(checksumOf(name, fields));
  os.flush();
  bool isWhole = !os.has_error();
  os.clear_error();
  // LLVM allows no way out but to commit.
  llvm::consumeError((*stream)->commit());
  if (!isWhole)
    std::ignore = llvm::sys::fs::remove(path);
  // It is made for its owner alone, but the folder may be a team's.
  if (auto shared = llvm::sys::fs::getPermissions(folder))
    std::ignore = llvm::sys::fs::setPermissions(
        path, (*shared & llvm::sys::fs::all_read) | llvm::sys::fs::owner_write);
  bytesSincePruning += size;
}

void Cache::prune() {
  uint64_t added = bytesSincePruning.exchange(0);
  if (added == 0)
    return;
  // Listing a large folder is slow, so small additions wait for a minute.
  using std::chrono::seconds;
  llvm::pruneCache(folder,
                   {.Interval = seconds(added > maxBytes >> 16 ? 0 : 60),
                    .Expiration = seconds(0),
                    .MaxSizeBytes = maxBytes});
}
