#include "core/support/Files.h"

#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SmallVectorMemoryBuffer.h"
#include "llvm/Support/ToolOutputFile.h"

#include <unistd.h>

using namespace pipeline_run;
namespace fs = llvm::sys::fs;

int pipeline_run::inheritedDescriptor(StringRef path) {
  if (path == "-" || path == "/dev/stdin")
    return STDIN_FILENO;
  int descriptor = -1;
  if (path.consume_front("/dev/fd/") || path.consume_front("/proc/self/fd/"))
    path.getAsInteger(10, descriptor);
  return descriptor;
}

static llvm::ErrorOr<std::unique_ptr<llvm::MemoryBuffer>>
readStream(StringRef path, size_t limit) {
  int descriptor = STDIN_FILENO;
  if (path != "-")
    if (std::error_code error = fs::openFileForRead(path, descriptor))
      return error;
  llvm::scope_exit closer([&] {
    if (path != "-")
      close(descriptor);
  });

  SmallVector<char, 0> bytes;
  std::array<char, 1 << 16> chunk;
  while (bytes.size() < limit) {
    llvm::Expected<size_t> count = fs::readNativeFile(descriptor, chunk);
    if (!count)
      return llvm::errorToErrorCode(count.takeError());
    if (*count == 0)
      break;
    bytes.append(chunk.data(), chunk.data() + *count);
  }
  return std::make_unique<llvm::SmallVectorMemoryBuffer>(
      std::move(bytes), path == "-" ? "<stdin>" : path);
}

std::unique_ptr<llvm::MemoryBuffer>
pipeline_run::readFile(StringRef path, Diagnostics &diagnostics,
                       const Place &wantedAt, size_t limit) {
  fs::file_status status;
  bool exists = path != "-" && !fs::status(path, status);
  if (exists && fs::is_directory(status)) {
    diagnostics.error(wantedAt, "'" + path + "' is a folder")
        .note("name a file in it");
    return nullptr;
  }
  bool regular = exists && fs::is_regular_file(status);
  auto buffer = regular && status.getSize() <= limit
                    ? llvm::MemoryBuffer::getFile(path)
                    : readStream(path, limit);
  if (!buffer) {
    diagnostics.error(wantedAt, "cannot read '" + path +
                                    "': " + buffer.getError().message());
    return nullptr;
  }
  return std::move(*buffer);
}

std::optional<std::string> pipeline_run::readTextFile(StringRef path,
                                                      Diagnostics &diagnostics,
                                                      const Place &wantedAt) {
  std::unique_ptr<llvm::MemoryBuffer> file =
      readFile(path, diagnostics, wantedAt);
  return file ? decodeText(*file, diagnostics, wantedAt) : std::nullopt;
}

std::unique_ptr<llvm::MemoryBuffer>
FileReader::read(StringRef path, const Place &wantedAt, size_t limit) {
  std::unique_ptr<llvm::MemoryBuffer> file =
      readFile(path, diagnostics, wantedAt, limit);
  if (file && path != "-" && fs::is_regular_file(path))
    noteRead(path);
  else if (file && onStreamRead)
    onStreamRead(path, file->getBuffer());
  return file;
}

void FileReader::noteRead(StringRef path) {
  if (known.insert(path).second)
    paths.push_back(path.str());
}

LogicalResult pipeline_run::writeFile(
    StringRef path, Diagnostics &diagnostics,
    function_ref<LogicalResult(llvm::raw_pwrite_stream &)> write,
    bool isSequential) {
  auto check = [&](std::error_code error) -> LogicalResult {
    if (!error)
      return success();
    return diagnostics.error(
        "cannot write " +
        (path == "-" ? "to standard output" : "'" + path.str() + "'") + ": " +
        error.message());
  };
  auto finish = [&](llvm::raw_fd_ostream &os) {
    os.flush();
    std::error_code error = os.error();
    os.clear_error();
    return check(error);
  };

  fs::file_status existing;
  bool exists = path != "-" && !fs::status(path, existing);
  bool isStream = path == "-" || path == "/dev/stdout" ||
                  path == "/dev/stderr" || inheritedDescriptor(path) >= 0;
  if (isStream || (exists && !fs::is_regular_file(existing))) {
    std::error_code error;
    llvm::raw_fd_ostream os(path, error, fs::OF_Append);
    if (failed(check(error)))
      return failure();
    // A stream can neither seek nor take back what a failed writer gave it.
    SmallVector<char, 0> bytes;
    llvm::raw_svector_ostream buffer(bytes);
    llvm::outs().flush();
    LogicalResult written = isSequential ? write(os) : write(buffer);
    if (succeeded(written))
      os << buffer.str();
    return success(succeeded(finish(os)) && succeeded(written));
  }

  // Follow a symbolic link, and stay in the file's folder so that it can be
  // renamed.
  llvm::SmallString<256> target, temporary;
  if (!exists || fs::real_path(path, target))
    target = path;
  if (exists && failed(check(fs::access(target, fs::AccessMode::Write))))
    return failure();
  llvm::SmallString<256> name;
  fs::createUniquePath(".pipeline-run-%%%%%%%%%%", name,
                       /*MakeAbsolute=*/false);
  llvm::sys::path::append(temporary, llvm::sys::path::parent_path(target),
                          name);
  // `fs::TempFile` would also replace each '%' in the name of the folder.
  int descriptor = -1;
  if (failed(
          check(fs::openFileForWrite(temporary, descriptor, fs::CD_CreateNew))))
    return failure();
  llvm::ToolOutputFile file(temporary, descriptor);
  llvm::raw_fd_ostream &os = file.os();
  LogicalResult written = write(os);
  if (failed(finish(os)) || failed(written))
    return failure();
  if (exists &&
      failed(check(fs::setPermissions(temporary, existing.permissions()))))
    return failure();
  return check(fs::rename(temporary, target));
}

LogicalResult pipeline_run::writeFile(StringRef path, Diagnostics &diagnostics,
                                      StringRef contents) {
  return printToFile(path, diagnostics,
                     [&](raw_ostream &os) { os << contents; });
}

LogicalResult
pipeline_run::printToFile(StringRef path, Diagnostics &diagnostics,
                          function_ref<void(raw_ostream &)> print) {
  return writeFile(
      path, diagnostics,
      [&](raw_ostream &os) {
        print(os);
        return success();
      },
      /*isSequential=*/true);
}

/// One name for all the ways to spell the path of a file that need not exist.
static std::string canonicalPath(StringRef path) {
  llvm::SmallString<256> real;
  if (!fs::real_path(path, real))
    return real.str().str();
  if (fs::real_path(resolvePath(".", llvm::sys::path::parent_path(path)), real))
    return path.str();
  return resolvePath(real, llvm::sys::path::filename(path));
}

LogicalResult pipeline_run::checkOutputs(ArrayRef<std::string> outputs,
                                         ArrayRef<std::string> inputs,
                                         Diagnostics &diagnostics) {
  llvm::StringSet<> taken;
  for (const std::string &path : outputs) {
    if (path.empty() || path == "-")
      continue;
    if (fs::is_regular_file(path) &&
        llvm::any_of(inputs, [&](const std::string &input) {
          return fs::equivalent(path, input);
        }))
      return diagnostics
          .error("writing '" + path +
                 "' would replace a file that this command reads")
          .note("choose another name");
    if (!path.starts_with("/dev/") && !taken.insert(canonicalPath(path)).second)
      return diagnostics.error("'" + path + "' is named for two outputs")
          .note("give each its own file");
  }
  return success();
}

std::string pipeline_run::resolvePath(StringRef folder, StringRef path) {
  llvm::SmallString<128> result(llvm::sys::path::is_absolute(path) ? ""
                                                                   : folder);
  llvm::sys::path::append(result, path);
  return result.str().str();
}

std::vector<std::string> pipeline_run::listFolder(StringRef folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (fs::directory_iterator file(folder.empty() ? "." : folder, error), end;
       !error && file != end; file.increment(error))
    names.push_back(llvm::sys::path::filename(file->path()).str());
  return names;
}

LogicalResult pipeline_run::createFolder(StringRef path,
                                         Diagnostics &diagnostics) {
  std::error_code error = fs::create_directories(path);
  if (!error && !fs::is_directory(path))
    error = std::make_error_code(std::errc::not_a_directory);
  if (!error)
    return success();
  return diagnostics.error("cannot create the folder '" + path +
                           "': " + error.message());
}

std::optional<std::string> pipeline_run::decodeText(llvm::MemoryBufferRef file,
                                                    Diagnostics &diagnostics,
                                                    const Place &wantedAt) {
  StringRef bytes = file.getBuffer();
  ArrayRef<char> units(bytes.data(), bytes.size());
  std::string converted;
  bool isWide = llvm::hasUTF16ByteOrderMark(units);
  bool isValid = !isWide || llvm::convertUTF16ToUTF8String(units, converted);
  if (isWide)
    bytes = converted;
  bytes.consume_front("\xEF\xBB\xBF");
  if (!isValid || bytes.contains('\0')) {
    diagnostics
        .error(wantedAt,
               "'" + file.getBufferIdentifier() + "' is not UTF-8 text")
        .note(bytes.starts_with("ML\xEFR")
                  ? "it holds MLIR bytecode"
                  : "save it as UTF-8, or as UTF-16 with a byte-order mark");
    return std::nullopt;
  }

  std::string text;
  text.reserve(bytes.size());
  while (!bytes.empty()) {
    size_t end = bytes.find('\r');
    text += bytes.take_front(end);
    if (end == StringRef::npos)
      break;
    text += '\n';
    bytes = bytes.drop_front(end + 1);
    bytes.consume_front("\n");
  }
  return text;
}
