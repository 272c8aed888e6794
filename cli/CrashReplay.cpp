#include "core/run/Crash.h"

#include "core/support/Files.h"

#include "llvm/Support/ErrorHandling.h"

#include <atomic>
#include <charconv>
#include <csignal>
#include <fcntl.h>
#include <unistd.h>

using namespace pipeline_run;

/// Holds "EXECUTION SIGNAL" in a replay.
static constexpr const char *replayVariable = "PIPELINE_RUN_REPLAY";
static constexpr std::array crashSignals{SIGSEGV, SIGBUS, SIGABRT,
                                         SIGILL,  SIGFPE, SIGTRAP};

namespace {
/// All that the handler needs, made ready before it runs.
struct HandlerState {
  char **argv = nullptr;
  pid_t owner = 0;
  /// The environment for the replay. Its first entry is `request`.
  std::vector<char *> environment;
  std::array<char, 64> request{};
  /// Counts the steps executed, which is the same in the replay.
  unsigned executions = 0;
  std::atomic<const std::string *> message = nullptr;
};

struct Replay {
  unsigned execution = 0;
  int signal = 0;
  /// The real standard output and error, while they are silenced.
  int output = -1, error = -1;
};
} // namespace

static HandlerState state;
static Replay replay;

StringRef pipeline_run::describeSignal(int signal) {
  switch (signal) {
  case SIGSEGV:
    return "segmentation fault or stack overflow";
  case SIGBUS:
    return "bus error";
  case SIGABRT:
    return "abort";
  case SIGFPE:
    return "arithmetic exception";
  default:
    return "illegal instruction";
  }
}

/// Whether this process is the replay of a crash and has yet to reach it.
static bool isReplayingCrash() { return replay.error >= 0; }

static void endSilence() {
  if (!isReplayingCrash())
    return;
  dup2(std::exchange(replay.output, -1), STDOUT_FILENO);
  dup2(std::exchange(replay.error, -1), STDERR_FILENO);
}

static void say(StringRef text) {
  std::ignore = write(STDERR_FILENO, text.data(), text.size());
}

ExitStatus pipeline_run::finishReplay(ExitStatus status) {
  if (!isReplayingCrash())
    return status;
  endSilence();
  say("pipeline-run: error: a step crashed, but a second run did not reach "
      "it\n");
  return ExitStatus::Crashed;
}

static void startReplay(int signal) {
  char *at = llvm::copy(StringRef(replayVariable), state.request.data()),
       *end = &state.request.back();
  *at++ = '=';
  at = std::to_chars(at, end, state.executions).ptr;
  *at++ = ' ';
  std::to_chars(at, end, signal);
  rewindPipedInputs();
  execve("/proc/self/exe", state.argv, state.environment.data());
}

static void handleCrash(int signal) {
  // Threads often crash together, and the first speaks for all.
  static std::atomic_flag handling;
  static thread_local bool reentered = false;
  if (std::exchange(reentered, true))
    _exit(llvm::to_underlying(ExitStatus::Crashed));
  while (handling.test_and_set())
    pause();

  const std::string *message = state.message;
  if (message && replay.signal == 0 && getpid() == state.owner)
    startReplay(signal);
  endSilence();
  say(message ? StringRef(*message)
              : "pipeline-run: error: crashed outside any step");
  say(": ");
  say(describeSignal(signal));
  say("\n");
  if (!message && signal == SIGSEGV)
    say("note: deeply nested IR may need a larger stack; see `ulimit -s`\n");
  _exit(llvm::to_underlying(ExitStatus::Crashed));
}

void pipeline_run::prepareThreadForCrash() {
  constexpr size_t stackBytes = size_t{64} << 10;
  struct SignalStack {
    std::unique_ptr<char[]> bytes =
        std::make_unique_for_overwrite<char[]>(stackBytes);
    SignalStack() {
      stack_t stack{bytes.get(), 0, stackBytes};
      sigaltstack(&stack, nullptr);
    }
    ~SignalStack() {
      stack_t none{nullptr, SS_DISABLE, 0};
      sigaltstack(&none, nullptr);
    }
  };
  static thread_local SignalStack stack;
}

static void beginReplay(StringRef request) {
  auto [execution, signal] = request.split(' ');
  if (execution.getAsInteger(10, replay.execution) ||
      signal.getAsInteger(10, replay.signal))
    return;
  replay.output = dup(STDOUT_FILENO);
  replay.error = dup(STDERR_FILENO);
  int nowhere = open("/dev/null", O_WRONLY);
  dup2(nowhere, STDOUT_FILENO);
  dup2(nowhere, STDERR_FILENO);
}

void pipeline_run::installCrashHandler(char **argv) {
  if (const char *request = std::getenv(replayVariable))
    beginReplay(request);
  unsetenv(replayVariable);

  state.argv = argv;
  state.owner = getpid();
  state.environment.push_back(state.request.data());
  for (char **variable = environ; *variable; ++variable)
    state.environment.push_back(*variable);
  state.environment.push_back(nullptr);

  prepareThreadForCrash();
  struct sigaction action{};
  action.sa_handler = handleCrash;
  action.sa_flags = SA_ONSTACK | SA_NODEFER;
  for (int signal : crashSignals)
    sigaction(signal, &action, nullptr);
  // Without a handler, some fatal errors leave through `exit(1)`.
  llvm::install_fatal_error_handler([](void *, const char *reason, bool) {
    llvm::errs() << "LLVM ERROR: " << reason << "\n";
    std::abort();
  });
}

CrashScope::CrashScope(const Step &step) {
  message = step.place.fileAndLine() + ":" +
            std::to_string(step.place.column()) + ": error: " + step.label() +
            " crashed";
  state.message = &message;
  if (++state.executions == replay.execution && isReplayingCrash()) {
    llvm::outs().flush();
    endSilence();
    signal = replay.signal;
  }
}

CrashScope::~CrashScope() { state.message = nullptr; }
