#include "core/testing/reduce/Start.h"

#include "core/testing/Bisect.h"
#include "core/testing/reduce/Edit.h"

namespace pipeline_run::reduction {
namespace {

/// However short the timeout, there is no best case before a first one.
constexpr double minSecondsToStart = 10;

/// A step as it was executed, and the IR that it was given.
struct Snapshot {
  const Step *step;
  StringRef ir;
};

/// Sends a snapshot before each step, and before each pass that a `lower-to`
/// picks. The plan is older than the fork, so the parent knows its addresses.
class Recorder : public RunObserver, public StepExecutor {
public:
  explicit Recorder(const Channel &channel) : channel(channel) {}

  void beforeStep(const Step &step, Program &program) override {
    channel.send(std::to_string(reinterpret_cast<uintptr_t>(&step)));
    channel.send(printWhole(program));
  }

  StepOutcome execute(const Step &step, Program &program, Next next) override {
    if (step.isPicked)
      beforeStep(step, program);
    return next();
  }

  static std::vector<Snapshot> read(const ChildResult &child) {
    std::vector<Snapshot> snapshots;
    for (size_t i = 0; i + 1 < child.messages.size(); i += 2)
      snapshots.push_back(
          {reinterpret_cast<const Step *>(std::stoull(child.messages[i])),
           child.messages[i + 1]});
    return snapshots;
  }

private:
  const Channel &channel;
};

class Finder {
public:
  Finder(Examiner &examiner, Start &start)
      : examiner(examiner), options(examiner.options),
        environment(examiner.environment), start(start) {}

  ExitStatus findFailingRun(const Plan &plan, Program &program) {
    if (options.goal != ReduceOptions::Goal::UsersTest) {
      ChildResult own =
          runInChild(examiner.getForkOptions(), [&](const Channel &channel) {
            examiner.examine(plan, program, channel);
          });
      original = Symptom::of(own, options);
      if (original.description.empty() && !own.accident.empty())
        return refuse("the run " + own.accident,
                      "for a crash, give no flag; for a hang, give --test a "
                      "program that watches the time");
      if (original.description.empty())
        return refuse(options.goal == ReduceOptions::Goal::Diagnostic
                          ? "no diagnostic holds '" + options.text + "'"
                          : "the run succeeds",
                      "for a wrong result, give --entry");
    }

    // The user's test may be there to catch a step that never ends.
    ChildOptions recording = examiner.getForkOptions();
    if (options.goal == ReduceOptions::Goal::UsersTest)
      recording.timeoutSeconds = minSecondsToStart;
    ChildResult run = runInChild(recording, [&](const Channel &channel) {
      Recorder recorder(channel);
      auto &executors = environment.invocation.options.executors;
      executors.insert(executors.begin(), &recorder);
      environment.run(plan, program, static_cast<RunObserver *>(&recorder));
    });
    std::vector<Snapshot> all = Recorder::read(run);
    auto picks = llvm::filter_to_vector(all, [](Snapshot snapshot) {
      return snapshot.step->kind != Step::Kind::LowerTo;
    });
    auto written = llvm::filter_to_vector(
        all, [](Snapshot snapshot) { return !snapshot.step->isPicked; });
    if (tryTails(picks, plan) ||
        (picks.size() != all.size() && tryTails(written, plan)) ||
        tryCase({plan.steps, plan.target, printWhole(program)}))
      return ExitStatus::Done;
    if (options.goal == ReduceOptions::Goal::UsersTest)
      return refuse("'" + options.text + "' does not exit with 0",
                    "it is given the recipe as a plain list of its steps, and "
                    "the input as MLIR prints it");
    return refuseUnrepeatable(original.description);
  }

  ExitStatus findWrongResult(const Plan &plan, Program &program) {
    Bisection found;
    ExitStatus status = bisect(plan, program, options.call, options.tolerance,
                               environment, found);
    if (status != ExitStatus::Done)
      return status;
    std::string entry = StringRef(options.call.entry).ltrim('@').str();
    if (found.difference.empty())
      return refuse("no step changes the results of @" + entry, "");

    Case first{{}, std::nullopt, found.before, entry};
    for (const Bisection::Suspect &suspect : found.suspects)
      first.steps.push_back(suspect.step);
    // Whichever of these passes is kept, the lowering would bring the others.
    if (found.isUndecided && first.steps.size() > 1)
      first.steps = {Step{
          .kind = Step::Kind::LowerTo, .name = "lower-to", .argument = "llvm"}};
    pinArguments(first);
    if (tryCase(first))
      return ExitStatus::Done;
    examiner.needsCompiledCode = false;
    if (!tryCase(first))
      return refuseUnrepeatable(found.difference);
    environment.diagnostics
        .warning({}, "compiled code hides this failure, so the test in the "
                     "reduced recipe may pass")
        .note("`pipeline-run bisect` shows it");
    return ExitStatus::Done;
  }

private:
  /// Tries the last 1, 2, 4... steps, and then all.
  bool tryTails(ArrayRef<Snapshot> snapshots, const Plan &plan) {
    for (size_t count = 1; !snapshots.empty(); count *= 2) {
      ArrayRef<Snapshot> tail = snapshots.take_back(count);
      Case candidate{{}, plan.target, tail.front().ir.str()};
      for (Snapshot snapshot : tail)
        candidate.steps.push_back(*snapshot.step);
      // The check before the run may find that these miss the target.
      if (tryCase({candidate.steps, std::nullopt, candidate.ir}) ||
          (plan.target && tryCase(candidate)))
        return true;
      if (tail.size() == snapshots.size())
        break;
    }
    return false;
  }

  bool tryCase(const Case &candidate) {
    if (failed(candidate.writeSchedules(examiner.scratch,
                                        environment.diagnostics)))
      return false;
    ChildResult child =
        runInChild(examiner.getForkOptions(), [&](const Channel &channel) {
          examiner.examine(candidate, channel);
        });
    Symptom symptom = Symptom::of(child, options);
    if (symptom.description.empty() ||
        (!original.description.empty() &&
         !symptom.matches({original.description})))
      return false;
    // A crash that moves, as one of a damaged heap does, is known by its pass.
    if (symptom.site != original.site)
      symptom.site.clear();
    start = {candidate, symptom, std::move(child)};
    return true;
  }

  /// Keeps each argument's value when its position or the folder changes.
  void pinArguments(Case &first) {
    for (const ValueText &argument : options.call.arguments)
      first.arguments.push_back(argument.text);
    Program *program = environment.invocation.parse(first.ir, "input.mlir");
    if (!program)
      return;
    std::vector<Array> arrays =
        Draft{program->module(), first.entry, first.arguments}
            .readArguments()
            .value_or(std::vector<Array>());
    for (auto [text, array] : llvm::zip(first.arguments, arrays))
      if (!text.starts_with("random:"))
        text = spellArgument(array);
    environment.invocation.release(*program);
  }

  ExitStatus refuse(const Twine &why, StringRef advice) {
    if (options.isInterrupted())
      return refuseUnrepeatable("");
    environment.diagnostics.error("there is nothing to reduce: " + why)
        .note(advice);
    return ExitStatus::Failed;
  }

  ExitStatus refuseUnrepeatable(StringRef failure) {
    environment.diagnostics
        .error(options.isInterrupted()
                   ? "interrupted before the failure was confirmed"
                   : "the failure does not repeat from printed IR and a plain "
                     "list of steps")
        .note(failure);
    return ExitStatus::Failed;
  }

  Examiner &examiner;
  const ReduceOptions &options;
  const Environment &environment;
  Start &start;
  /// Of the user's own run, where that shows it.
  Symptom original;
};

} // namespace

ExitStatus findStart(const Plan &plan, Program &program, Examiner &examiner,
                     Start &start) {
  if (std::optional<double> timeout = examiner.options.timeoutSeconds)
    examiner.maxSeconds = std::max(*timeout, minSecondsToStart);
  Finder finder(examiner, start);
  return examiner.options.goal == ReduceOptions::Goal::WrongResult
             ? finder.findWrongResult(plan, program)
             : finder.findFailingRun(plan, program);
}

} // namespace pipeline_run::reduction
