#include "core/testing/Trial.h"

namespace pipeline_run {

using Outcome = Trial::Outcome;

Trial TrialRunner::judge(const CallResult &call) const {
  if (!call.hasReturned())
    return {call.wasGivenUp() ? Outcome::Unknown : Outcome::NoReturn,
            call.describeProblem(StringRef(request.entry).ltrim('@')),
            call.status == CallResult::Status::TooLong};
  std::optional<std::string> difference = reference.compare(call, tolerance);
  return {difference ? Outcome::OtherValues : Outcome::Same,
          difference.value_or("")};
}

/// Runs `job` in a fork, which is a free copy of the program, and keeps its
/// diagnostics from the user. They explain why it gives no trial.
static Trial runInFork(function_ref<std::optional<Trial>()> job) {
  ChildResult child =
      runInChild({ChildOptions::Output::Capture}, [&](const Channel &channel) {
        if (std::optional<Trial> trial = job()) {
          channel.send(std::string{llvm::to_underlying(trial->outcome),
                                   static_cast<char>(trial->isTooLong)});
          channel.send(trial->explanation);
        }
      });
  if (child.messages.size() == 2)
    return {static_cast<Outcome>(child.messages[0][0]), child.messages[1],
            child.messages[0][1] != 0};
  return {Outcome::Unknown, child.accident.empty()
                                ? StringRef(child.output).rtrim().str()
                                : "the compiler " + child.accident};
}

Trial TrialRunner::interpret(Program &program, const Entry &entry) const {
  // Loops take many more ops than the structured ops that they come from.
  uint64_t maxWork = 1'000'000 + 50 * reference.getCall().work;
  if (environment.reference == ReferenceKind::Auto)
    maxWork = std::min(maxWork, 2 * defaultMaxWork);
  Environment patient = environment.capturing();
  patient.callOptions.child.timeoutSeconds.reset();
  return runInFork([&]() -> std::optional<Trial> {
    CallResult call;
    if (entry.interpret(program, request.arguments, patient, call, maxWork) !=
        ExitStatus::Done)
      return std::nullopt;
    return judge(call);
  });
}

Trial TrialRunner::compile(Program &program, Entry entry,
                           Environment::Frees frees) const {
  return runInFork([&]() -> std::optional<Trial> {
    CallResult call;
    if (environment.finishLowering(program, frees, &entry) !=
            ExitStatus::Done ||
        entry.call(program, request.arguments, environment.capturing(), call) !=
            ExitStatus::Done)
      return std::nullopt;
    return judge(call);
  });
}

} // namespace pipeline_run
