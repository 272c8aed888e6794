#include "cli/CrashReplay.h"

#include "core/run/Reproducer.h"
#include "core/support/Files.h"
#include "core/support/Text.h"

#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/Signals.h"

#include <atomic>
#include <charconv>
#include <csignal>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

using namespace pipeline_run;

/// Holds "EXECUTION SIGNAL" in a replay.
static constexpr const char *replayVariable = "PIPELINE_RUN_REPLAY";
static constexpr std::array crashSignals{SIGSEGV, SIGBUS, SIGABRT,
                                         SIGILL,  SIGFPE, SIGTRAP};

namespace {
/// A copy of what was read from the pipe on descriptor `original`.
struct PipeCopy {
  int original, copy;
};

/// All that the handler needs, made ready before it runs.
struct HandlerState {
  char **argv = nullptr;
  pid_t owner = 0;
  /// The environment for the replay. Its first entry is `request`.
  std::vector<char *> environment;
  std::array<char, 64> request{};
  std::vector<PipeCopy> pipes;
  /// Stands for the running execution of a step. It is the same in the replay,
  /// even if the cache lets that skip more steps.
  uint64_t execution = 0;
  std::atomic<const std::string *> message = nullptr;
};

struct Replay {
  uint64_t execution = 0;
  int signal = 0;
  /// The real standard output and error, while they are silenced.
  int output = -1, error = -1;
};
} // namespace

static HandlerState state;
static Replay replay;

static StringRef describeSignal(int signal) {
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

void pipeline_run::keepForReplay(StringRef path, StringRef bytes) {
  int original = inheritedDescriptor(path);
  int copy = original < 0 ? -1 : memfd_create("input", 0);
  if (copy < 0)
    return;
  llvm::raw_fd_ostream os(copy, /*shouldClose=*/false);
  (os << bytes).flush();
  if (!os.has_error())
    state.pipes.push_back({original, copy});
  os.clear_error();
}

static void startReplay(int signal) {
  char *at = llvm::copy(StringRef(replayVariable), state.request.data()),
       *end = &state.request.back();
  *at++ = '=';
  at = std::to_chars(at, end, state.execution).ptr;
  *at++ = ' ';
  std::to_chars(at, end, signal);
  for (PipeCopy pipe : state.pipes) {
    lseek(pipe.copy, 0, SEEK_SET);
    dup2(pipe.copy, pipe.original);
  }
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

  // Removes any half-written file.
  llvm::sys::RunInterruptHandlers();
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

/// LLVM's handlers remove half-written files on an interrupt. It installs them
/// for every signal, once, when it first has such a file. Brought forward, that
/// cannot displace the crash handler, or end the ignoring of a signal.
static void installInterruptHandlers() {
  SmallVector<int> ignored;
  for (int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ})
    if (struct sigaction action{}; sigaction(signal, nullptr, &action) == 0 &&
                                   action.sa_handler == SIG_IGN)
      ignored.push_back(signal);
  llvm::sys::SetInterruptFunction(nullptr);
  for (int signal : ignored)
    std::signal(signal, SIG_IGN);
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
  installInterruptHandlers();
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

void CrashExecutor::beginRun(const Plan &, Program &) {
  ++runs;
  executions.clear();
}

StepOutcome CrashExecutor::execute(const Step &step, Program &program,
                                   Next next) {
  std::string message = step.place.fileAndLine() + ":" +
                        std::to_string(step.place.column()) +
                        ": error: " + step.label() + " crashed";
  state.message = &message;
  StepOutcome outcome{ExitStatus::Crashed};
  state.execution =
      runs << 44 | uint64_t{step.number} << 24 | ++executions[step.number];
  if (state.execution == replay.execution && isReplayingCrash()) {
    llvm::outs().flush();
    endSilence();
    reportCrash(step, program, describeSignal(replay.signal));
  } else {
    unsigned errorsBefore = diagnostics.errorCount();
    outcome = next();
    sawFailedStep |= diagnostics.errorCount() > errorsBefore ||
                     outcome.status != ExitStatus::Done;
  }
  if (!outcome.crash.empty())
    reportCrash(step, program, std::exchange(outcome.crash, ""));
  state.message = nullptr;
  return outcome;
}

void CrashExecutor::reportCrash(const Step &step, Program &program,
                                StringRef how) {
  FailureOr<Reproducer> saved =
      writeReproducer(step, program, folder, diagnostics);
  auto error = diagnostics.error(step.place, step.label() + " crashed: " + how);
  step.noteIncludes(error);
  if (failed(saved))
    return;
  std::string arguments = shellQuote(saved->recipePath) + " " +
                          shellQuote(saved->inputPath) + flags;
  error
      .note("the IR before the step and a one-step recipe are saved; to "
            "reproduce the crash, run: pipeline-run " +
            arguments)
      .note("to shrink it, run: pipeline-run reduce " + arguments +
            " -o reduced");
}
