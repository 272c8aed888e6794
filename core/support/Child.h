#ifndef PIPELINE_RUN_CORE_SUPPORT_CHILD_H
#define PIPELINE_RUN_CORE_SUPPORT_CHILD_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>
#include <vector>

namespace pipeline_run {

/// A child process's line to its parent.
class Channel {
public:
  explicit Channel(int descriptor) : descriptor(descriptor) {}

  /// The parent gets `message` even if the child crashes afterwards.
  void send(llvm::StringRef message) const;
  /// Ends the child as if its job had returned.
  [[noreturn]] void finish() const;

private:
  int descriptor;
};

struct ChildOptions {
  /// What happens to the child's standard output and error.
  enum class Output { Inherit, AllToStderr, Capture, CaptureStdout };
  Output output = Output::Inherit;
  std::optional<double> timeoutSeconds;
};

struct ChildResult {
  /// Empty if the job returned; otherwise a predicate such as
  /// "crashed (Segmentation fault)" or "timed out after 2 s".
  std::string accident;
  std::vector<std::string> messages;
  /// The first mebibyte of captured output.
  std::string output;
  double wallMs = 0;
};

/// Runs jobs 0 to `count - 1`, each in a fork of this process, at most
/// `parallelism` at once. `onResult` sees them in order. Children die with
/// their parent.
///
/// A fork has only the calling thread, so a job must not use a thread pool
/// that has already started threads.
void runInChildren(size_t count, unsigned parallelism,
                   const ChildOptions &options,
                   llvm::function_ref<void(size_t, const Channel &)> job,
                   llvm::function_ref<void(size_t, ChildResult)> onResult);

/// Runs one job in a fork of this process.
ChildResult runInChild(const ChildOptions &options,
                       llvm::function_ref<void(const Channel &)> job);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_SUPPORT_CHILD_H
