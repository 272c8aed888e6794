#include "core/testing/reduce/Symptom.h"

#include "core/support/Files.h"
#include "core/testing/Trial.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Program.h"

#include <cmath>
#include <csignal>
#include <execinfo.h>
#include <sys/resource.h>
#include <unistd.h>

namespace pipeline_run::reduction {
namespace {

/// Tells the parent which pass is running, since a crash will not.
class Announcer : public StepExecutor {
public:
  explicit Announcer(const Channel &channel) : channel(channel) {}

  StepOutcome execute(const Step &step, Program &, Next next) override {
    send(channel, Running, step.name);
    return next();
  }

private:
  const Channel &channel;
};

/// Set only in a fork, which ends with its one case.
const Channel *crashChannel = nullptr;

/// All forks have their code at the same addresses, so the address that faulted
/// tells two crashes of one pass apart.
void sendCrashSite(int signal) {
  // Above it are this handler and the kernel's way back.
  std::array<void *, 3> frames{};
  backtrace(frames.data(), frames.size());
  std::array<char, 1 + sizeof(void *)> message{CrashSite};
  std::memcpy(&message[1], static_cast<void *>(&frames.back()), sizeof(void *));
  crashChannel->send({message.data(), message.size()});
  raise(signal);
}

void watchForCrashes(const Channel &channel) {
  crashChannel = &channel;
  rlimit noCoreFile{};
  setrlimit(RLIMIT_CORE, &noCoreFile);
  // The first call may load a library, which a handler must not.
  void *frame = nullptr;
  backtrace(&frame, 1);
  // A stack that has overflowed has no room for the handler, and so no site.
  struct sigaction action{};
  action.sa_handler = sendCrashSite;
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_NODEFER);
  for (int signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE})
    sigaction(signal, &action, nullptr);
}

/// Without the numbers and shapes, which change as the case shrinks.
std::string blur(StringRef message) {
  std::string kept;
  int depth = 0;
  for (char c : message) {
    depth += c == '<';
    if (depth == 0 && !llvm::isDigit(c))
      kept += c;
    depth -= c == '>' && depth > 0;
  }
  return kept;
}

bool holdsText(const Diagnostic &diagnostic, StringRef text) {
  return StringRef(diagnostic.message).contains(text) ||
         llvm::any_of(diagnostic.notes, [&](const Diagnostic &note) {
           return holdsText(note, text);
         });
}

} // namespace

void send(const Channel &channel, Tag tag, const Twine &text) {
  channel.send((Twine(static_cast<char>(tag)) + text).str());
}

std::vector<std::string> findMessages(const ChildResult &child, Tag tag) {
  std::vector<std::string> found;
  for (StringRef message : child.messages)
    if (message.front() == tag)
      found.push_back(message.drop_front().str());
  return found;
}

Symptom Symptom::of(const ChildResult &child, const ReduceOptions &options) {
  if (std::vector<std::string> failures = findMessages(child, Failure);
      !failures.empty())
    return {failures.front()};
  // Ctrl-C reaches the forks too, and is no failure of theirs.
  std::vector<std::string> passes = findMessages(child, Running);
  if (options.goal != ReduceOptions::Goal::OwnFailure || passes.empty() ||
      child.accident.empty() || child.accident.starts_with("timed out") ||
      options.isInterrupted())
    return {};
  std::vector<std::string> sites = findMessages(child, CrashSite);
  StringRef output = StringRef(child.output).rtrim();
  return {"'" + passes.back() + "' " + child.accident,
          sites.empty() ? blur(output.substr(output.rfind('\n') + 1))
                        : sites.front()};
}

bool Symptom::matches(const Symptom &original) const {
  return blur(description) == blur(original.description) &&
         (original.site.empty() || site == original.site);
}

ChildOptions Examiner::getForkOptions() const {
  ChildOptions fork{ChildOptions::Output::Capture, maxSeconds};
  // The fork must outlive the user's test in order to end it.
  if (maxSeconds && options.goal == ReduceOptions::Goal::UsersTest)
    fork.timeoutSeconds = *maxSeconds + 2;
  return fork;
}

void Examiner::examine(const Plan &plan, Program &program,
                       const Channel &channel) const {
  Announcer announcer(channel);
  auto &executors = environment.invocation.options.executors;
  executors.insert(executors.begin(), &announcer);
  size_t earlier = environment.diagnostics.all().size();
  watchForCrashes(channel);
  environment.run(plan, program, {});
  executors.erase(executors.begin());
  for (const Diagnostic &found :
       environment.diagnostics.all().drop_front(earlier)) {
    if (options.goal == ReduceOptions::Goal::Diagnostic &&
        holdsText(found, options.text))
      return send(channel, Failure,
                  "a diagnostic holds '" + options.text + "'");
    if (options.goal == ReduceOptions::Goal::OwnFailure &&
        found.severity == Severity::Error)
      return send(channel, Failure, "error: " + found.message);
  }
}

void Examiner::examine(const Case &candidate, const Channel &channel) const {
  Invocation &invocation = environment.invocation;
  std::optional<Plan> plan =
      invocation.plan(candidate.toRecipe(scratch), environment.planOptions);
  Program *program =
      plan ? invocation.parse(candidate.ir, "input.mlir") : nullptr;
  if (!plan || !program)
    return;
  if (options.goal == ReduceOptions::Goal::UsersTest)
    runUsersTest(candidate, channel);
  else if (options.goal == ReduceOptions::Goal::WrongResult)
    compareResults(candidate, *plan, *program, channel);
  else
    examine(*plan, *program, channel);
}

/// The interpreter turns most candidates down sooner than compiling would.
void Examiner::compareResults(const Case &candidate, const Plan &plan,
                              Program &program, const Channel &channel) const {
  CallRequest request{candidate.entry};
  for (const std::string &text : candidate.arguments)
    request.arguments.push_back({text});
  Entry entry(candidate.entry);
  Reference reference(candidate.entry);
  entry.track(program);
  reference.offer(program);
  if (!reference.isSaved() ||
      reference.evaluate(request.arguments, environment) != ExitStatus::Done ||
      environment.run(plan, program, &entry) != ExitStatus::Done)
    return;

  TrialRunner trials{reference, request, options.tolerance, environment};
  Trial trial;
  if (reference.isInterpreted()) {
    send(channel, Work, Twine(reference.getCall().work));
    trial = trials.interpret(program, entry);
  }
  if (trial.outcome == Trial::Outcome::Unknown)
    trial = trials.compile(program, entry, Environment::Frees::Add);
  else if (trial.differs() && needsCompiledCode &&
           !trials.compile(program, entry, Environment::Frees::Add).differs())
    return;
  if (trial.differs())
    send(channel, Failure,
         "@" + candidate.entry +
             (trial.outcome == Trial::Outcome::OtherValues
                  ? " gives a wrong result"
                  : " crashes, hangs or has undefined behaviour"));
}

void Examiner::runUsersTest(const Case &candidate,
                            const Channel &channel) const {
  Diagnostics &diagnostics = environment.diagnostics;
  std::string folder = resolvePath(scratch, std::to_string(getpid()));
  std::string recipe = resolvePath(folder, "recipe.yaml"),
              input = resolvePath(folder, "input.mlir");
  unsigned seconds = maxSeconds ? std::max(std::ceil(*maxSeconds), 1.0) : 0;
  if (succeeded(createFolder(folder, diagnostics)) &&
      succeeded(candidate.save(folder, "A candidate", {}, diagnostics)) &&
      llvm::sys::ExecuteAndWait(options.text, {options.text, recipe, input},
                                std::nullopt, {"", "", ""}, seconds) == 0)
    send(channel, Failure, "'" + options.text + "' exits with 0");
  std::ignore = llvm::sys::fs::remove_directories(folder);
}

} // namespace pipeline_run::reduction
