// The three standard streams are files in memory. So no pipe can fill up, and
// nothing is left on the disk when either side is killed.

#include "core/tool/Process.h"

#include "llvm/Support/Errno.h"

#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace pipeline_run;

namespace {
struct Descriptor {
  explicit Descriptor(int number) : number(number) {}
  Descriptor(const Descriptor &) = delete;
  ~Descriptor() { close(number); }

  int number;
};

struct MemoryFile : Descriptor {
  MemoryFile() : Descriptor(memfd_create("stream", MFD_CLOEXEC)) {}

  LogicalResult fill(StringRef bytes) const {
    if (number < 0)
      return failure();
    llvm::raw_fd_ostream os(number, /*shouldClose=*/false);
    os << bytes;
    os.seek(0);
    bool isWhole = !os.has_error();
    os.clear_error();
    return success(isWhole);
  }

  std::shared_ptr<llvm::MemoryBuffer> read() const {
    lseek(number, 0, SEEK_SET);
    auto bytes = llvm::MemoryBuffer::getOpenFile(number, "<tool>", -1);
    return bytes ? std::move(*bytes) : llvm::MemoryBuffer::getMemBuffer("");
  }
};
} // namespace

/// Has the kernel kill this process, and any that a wrapper script starts, when
/// `parent` ends. Those form a group, which is signalled when the last writer
/// of the pipe `lifeline` closes it.
static void dieWith(pid_t parent, int lifeline) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent || setpgid(0, 0) != 0)
    _exit(1);
  fcntl(lifeline, F_SETFD, 0);
  fcntl(lifeline, F_SETOWN, -getpid());
  fcntl(lifeline, F_SETSIG, SIGKILL);
  fcntl(lifeline, F_SETFL, O_ASYNC);
}

static void limitQuery() {
  constexpr rlim_t maxBytes = rlim_t{64} << 20;
  rlimit size{maxBytes, maxBytes};
  setrlimit(RLIMIT_FSIZE, &size);
  alarm(20);
}

static std::vector<char *> pointersTo(ArrayRef<std::string> words) {
  std::vector<char *> pointers;
  for (const std::string &word : words)
    pointers.push_back(const_cast<char *>(word.c_str()));
  pointers.push_back(nullptr);
  return pointers;
}

ProcessResult pipeline_run::runProcess(ArrayRef<std::string> command,
                                       const ProcessOptions &options) {
  std::vector<std::string> variables(options.variables.begin(),
                                     options.variables.end());
  for (char **variable = environ; *variable; ++variable)
    variables.emplace_back(*variable);
  std::vector<char *> arguments = pointersTo(command),
                      environment = pointersTo(variables);

  // `refusal` gets the error of a failed `execve`.
  MemoryFile input, output, messages, refusal;
  int ends[2] = {-1, -1};
  bool isReady = refusal.number >= 0 && succeeded(input.fill(options.input)) &&
                 pipe2(ends, O_CLOEXEC) == 0;
  Descriptor lifeline(ends[0]), ourEnd(ends[1]);
  pid_t parent = getpid(), child = isReady ? fork() : -1;
  if (child == 0) {
    dieWith(parent, lifeline.number);
    if (options.isQuery)
      limitQuery();
    dup2(input.number, STDIN_FILENO);
    dup2(output.number, STDOUT_FILENO);
    dup2(messages.number, STDERR_FILENO);
    execve(arguments.front(), arguments.data(), environment.data());
    int error = errno;
    std::ignore = write(refusal.number, &error, sizeof error);
    _exit(1);
  }

  int error = child < 0 ? errno : 0, status = 0;
  if (child > 0) {
    llvm::sys::RetryAfterSignal(-1, waitpid, child, &status, 0);
    std::ignore = pread(refusal.number, &error, sizeof error, 0);
  }
  ProcessResult result{error ? llvm::sys::StrError(error) : "",
                       WIFSIGNALED(status) ? WTERMSIG(status) : 0,
                       WIFEXITED(status) ? WEXITSTATUS(status) : 0,
                       output.read(), messages.read()};
  // This is how a wrapper script passes on that its program has crashed.
  constexpr int shellOffset = 128;
  if (llvm::is_contained({SIGSEGV, SIGBUS, SIGABRT, SIGILL, SIGFPE, SIGTRAP},
                         result.status - shellOffset))
    result.signal = std::exchange(result.status, 0) - shellOffset;
  return result;
}

std::string ProcessResult::describeEnd() const {
  if (!obstacle.empty())
    return "cannot be started: " + obstacle;
  if (signal == SIGALRM)
    return "does not answer";
  if (signal)
    return "was ended by a signal (" + std::string(strsignal(signal)) + ")";
  return "exited with status " + std::to_string(status);
}
