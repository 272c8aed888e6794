#ifndef PIPELINE_RUN_CORE_SUPPORT_FILES_H
#define PIPELINE_RUN_CORE_SUPPORT_FILES_H

#include "core/support/Diagnostics.h"

#include "llvm/Support/MemoryBuffer.h"

#include <limits>

namespace pipeline_run {

/// Reads the file at `path`, or standard input for "-", up to `limit` bytes.
/// Returns null after reporting an error at `wantedAt`.
std::unique_ptr<llvm::MemoryBuffer>
readFile(StringRef path, Diagnostics &diagnostics, const Place &wantedAt = {},
         size_t limit = std::numeric_limits<size_t>::max());

/// The same, passed through `decodeText`.
std::optional<std::string> readTextFile(StringRef path,
                                        Diagnostics &diagnostics,
                                        const Place &wantedAt = {});

/// `file` as UTF-8 with "\n" line ends and no byte-order mark. It is UTF-16 if
/// its mark says so. Nothing, after an error, if it is no such text.
std::optional<std::string> decodeText(llvm::MemoryBufferRef file,
                                      Diagnostics &diagnostics,
                                      const Place &wantedAt = {});

/// The descriptor that `path` names, as "-" and "/dev/fd/3" do, or -1.
int inheritedDescriptor(StringRef path);

/// Reads the files that a result depends on, and remembers which they were: a
/// depfile lists them, and no output may replace one.
class FileReader {
public:
  explicit FileReader(Diagnostics &diagnostics) : diagnostics(diagnostics) {}

  /// As `readFile`.
  std::unique_ptr<llvm::MemoryBuffer>
  read(StringRef path, const Place &wantedAt = {},
       size_t limit = std::numeric_limits<size_t>::max());
  /// Adds a file that something else reads.
  void noteRead(StringRef path);

  /// The regular files so far, in order and each once.
  ArrayRef<std::string> filesRead() const { return paths; }

  /// Hears of what comes from a pipe, which cannot be read a second time.
  std::function<void(StringRef path, StringRef bytes)> onStreamRead;

private:
  Diagnostics &diagnostics;
  std::vector<std::string> paths;
  llvm::StringSet<> known;
};

/// Writes the file at `path`, or standard output for "-". A regular file is
/// replaced whole or not at all, even if the process is interrupted.
///
/// For a stream, all is first gathered in memory, unless `write`
/// `isSequential`: it never seeks, and does not fail once it has written
/// something.
LogicalResult
writeFile(StringRef path, Diagnostics &diagnostics,
          function_ref<LogicalResult(llvm::raw_pwrite_stream &)> write,
          bool isSequential = false);
LogicalResult writeFile(StringRef path, Diagnostics &diagnostics,
                        StringRef contents);
/// The same for a printer that cannot fail.
LogicalResult printToFile(StringRef path, Diagnostics &diagnostics,
                          function_ref<void(raw_ostream &)> print);

/// Refuses `outputs` that would replace one of `inputs`, or each other. Empty
/// paths and streams are passed over.
LogicalResult checkOutputs(ArrayRef<std::string> outputs,
                           ArrayRef<std::string> inputs,
                           Diagnostics &diagnostics);

/// `path`, taken to start at `folder` unless it is absolute.
std::string resolvePath(StringRef folder, StringRef path);

/// The names in `folder`, in no order. An empty `folder` is the current one.
std::vector<std::string> listFolder(StringRef folder);

/// Creates the folder at `path` and its parents, if they are missing.
LogicalResult createFolder(StringRef path, Diagnostics &diagnostics);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_SUPPORT_FILES_H
