#include "core/support/Child.h"

#include "core/support/Clock.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/raw_ostream.h"

#include <array>
#include <cmath>
#include <csignal>
#include <cstring>
#include <list>
#include <map>

#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace pipeline_run {
namespace {

/// A message is its size, then its bytes. This size says that the job returned.
constexpr uint64_t endOfMessages = UINT64_MAX;
constexpr size_t outputLimit = size_t{1} << 20;

void writeAll(int descriptor, const void *data, size_t size) {
  for (const char *next = static_cast<const char *>(data); size;) {
    ssize_t written = sys::RetryAfterSignal(-1, write, descriptor, next, size);
    if (written < 0)
      _exit(1);
    next += written;
    size -= written;
  }
}

void flushStandardStreams() {
  outs().flush();
  std::fflush(nullptr);
}

/// The parent's end of a pipe, and what came through it.
struct Inflow {
  /// Returns the end to write to, or -1.
  int open() {
    int ends[2];
    if (pipe(ends) != 0)
      return -1;
    descriptor = ends[0];
    return ends[1];
  }

  void readSome() {
    char buffer[1 << 16];
    ssize_t size =
        sys::RetryAfterSignal(-1, read, descriptor, +buffer, sizeof buffer);
    if (size <= 0)
      close();
    else if (data.size() < limit)
      data.append(buffer, size);
  }

  void close() {
    if (descriptor >= 0)
      ::close(descriptor);
    descriptor = -1;
  }

  size_t limit;
  int descriptor = -1;
  std::string data;
};

/// Sheds what a fork inherits but must not keep.
void becomeChild(pid_t parent, ChildOptions::Output output, int capture) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent)
    _exit(1);
  // The parent's handlers would report and clean up on its behalf.
  for (int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP, SIGSYS,
                     SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE})
    std::signal(signal, SIG_DFL);

  if (output == ChildOptions::Output::Capture)
    dup2(capture, STDERR_FILENO);
  if (output == ChildOptions::Output::CaptureStdout)
    dup2(capture, STDOUT_FILENO);
  else if (output != ChildOptions::Output::Inherit)
    dup2(STDERR_FILENO, STDOUT_FILENO);
  // A failed assertion prints its message and aborts without flushing.
  // Without a buffer of its own, glibc ignores this on a stream already in use.
  static std::array<char, BUFSIZ> buffer;
  std::setvbuf(stdout, buffer.data(), _IOLBF, buffer.size());
}

class Child {
public:
  Child(size_t index, const ChildOptions &options,
        function_ref<void(size_t, const Channel &)> job)
      : index(index), timeout(options.timeoutSeconds) {
    // That is captured in order to be compared, and so must be whole.
    if (options.output == ChildOptions::Output::CaptureStdout)
      output.limit = size_t{1} << 30;
    flushStandardStreams();
    int channelEnd = messages.open();
    int outputEnd = output.open();
    pid_t parent = getpid();
    if (channelEnd >= 0 && outputEnd >= 0)
      process = fork();
    if (process == 0) {
      becomeChild(parent, options.output, outputEnd);
      Channel channel(channelEnd);
      job(index, channel);
      channel.finish();
    }
    if (process < 0)
      accident = "could not be started: " + sys::StrError();
    close(channelEnd);
    close(outputEnd);
  }

  std::array<Inflow *, 2> getInflows() { return {&messages, &output}; }

  /// Infinite without a timeout.
  double getSecondsLeft() const {
    return timeout.value_or(HUGE_VAL) - (nowMs() - startMs) / 1000;
  }

  bool hasHungUp() const {
    return messages.descriptor < 0 && output.descriptor < 0;
  }

  /// Waits for the process, after killing it if it is still at work.
  ChildResult collect() {
    if (process > 0 && !hasHungUp()) {
      kill(process, SIGKILL);
      raw_string_ostream(accident) << format("timed out after %g s", *timeout);
    }
    messages.close();
    output.close();
    int status = 0;
    if (process > 0)
      sys::RetryAfterSignal(-1, waitpid, process, &status, 0);

    ChildResult result{accident, {}, std::move(output.data), nowMs() - startMs};
    if (splitMessages(result.messages))
      result.accident.clear();
    else if (accident.empty() && WIFSIGNALED(status))
      result.accident =
          std::string("crashed (") + strsignal(WTERMSIG(status)) + ")";
    else if (accident.empty())
      result.accident =
          "exited with status " + std::to_string(WEXITSTATUS(status));
    return result;
  }

  const size_t index;

private:
  /// Returns whether the job got to its end.
  bool splitMessages(std::vector<std::string> &split) const {
    StringRef rest = messages.data;
    for (uint64_t size = 0; rest.size() >= sizeof size;) {
      std::memcpy(&size, rest.data(), sizeof size);
      rest = rest.drop_front(sizeof size);
      if (size > rest.size())
        return size == endOfMessages;
      split.push_back(rest.take_front(size).str());
      rest = rest.drop_front(size);
    }
    return false;
  }

  std::optional<double> timeout;
  double startMs = nowMs();
  pid_t process = -1;
  Inflow messages{SIZE_MAX};
  Inflow output{outputLimit};
  std::string accident;
};

/// Blocks until a child has something to say or runs out of time.
void listen(std::list<Child> &children) {
  SmallVector<pollfd> watched;
  SmallVector<Inflow *> inflows;
  double seconds = 3600;
  for (Child &child : children) {
    seconds = child.hasHungUp() ? 0 : std::min(seconds, child.getSecondsLeft());
    for (Inflow *inflow : child.getInflows()) {
      watched.push_back({inflow->descriptor, POLLIN, 0});
      inflows.push_back(inflow);
    }
  }
  poll(watched.data(), watched.size(),
       static_cast<int>(std::ceil(std::max(seconds, 0.0) * 1000)));
  for (auto [watch, inflow] : zip_equal(watched, inflows))
    if (watch.revents)
      inflow->readSome();
}

} // namespace

void Channel::send(StringRef message) const {
  uint64_t size = message.size();
  writeAll(descriptor, &size, sizeof size);
  writeAll(descriptor, message.data(), size);
}

void Channel::finish() const {
  flushStandardStreams();
  writeAll(descriptor, &endOfMessages, sizeof endOfMessages);
  _exit(0);
}

void runInChildren(size_t count, unsigned parallelism,
                   const ChildOptions &options,
                   function_ref<void(size_t, const Channel &)> job,
                   function_ref<void(size_t, ChildResult)> onResult) {
  std::list<Child> running;
  std::map<size_t, ChildResult> waiting;
  for (size_t started = 0, reported = 0; reported < count;) {
    while (started < count && running.size() < std::max(parallelism, 1U))
      running.emplace_back(started++, options, job);
    listen(running);
    running.remove_if([&](Child &child) {
      if (!child.hasHungUp() && child.getSecondsLeft() > 0)
        return false;
      waiting.emplace(child.index, child.collect());
      return true;
    });
    while (auto next = waiting.extract(reported))
      onResult(reported++, std::move(next.mapped()));
  }
}

ChildResult runInChild(const ChildOptions &options,
                       function_ref<void(const Channel &)> job) {
  ChildResult result;
  runInChildren(
      1, 1, options, [&](size_t, const Channel &channel) { job(channel); },
      [&](size_t, ChildResult only) { result = std::move(only); });
  return result;
}

} // namespace pipeline_run
