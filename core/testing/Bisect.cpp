#include "core/testing/Bisect.h"

#include "core/support/Files.h"
#include "core/support/Text.h"
#include "core/testing/Trial.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <spdlog/spdlog.h>

#include <cmath>

namespace pipeline_run {
namespace {

/// The IR after a step is interpreted if it can be. Otherwise it is compiled,
/// and then a difference may be the fault of the lowering instead of the step.
/// So it counts only once that lowering has got some earlier IR right.
class Bisector : public RunObserver {
public:
  Bisector(const CallRequest &request, std::optional<double> tolerance,
           Environment &environment, Bisection &found)
      : request(request), environment(environment), found(found),
        entry(request.entry), reference(request.entry),
        trials{reference, request, tolerance, environment} {}

  ExitStatus run(const Plan &plan, Program &program) {
    ExitStatus status = ExitStatus::Failed;
    if (succeeded(start(program)))
      status = environment.run(plan, program, this);
    if (referenceStatus != ExitStatus::Done)
      return referenceStatus;
    if (status == ExitStatus::Done && !reference.isSaved())
      return entry.reportAbsence(program, environment.diagnostics);
    if (status == ExitStatus::Done && !found.suspects.empty() &&
        !found.isUndecided) {
      environment.diagnostics
          .error("cannot tell whether the results change, because @" +
                 entry.getName() + " cannot be called from " +
                 found.suspects.front().label + " on")
          .note(obstacle);
      return ExitStatus::Failed;
    }
    if (status == ExitStatus::Done)
      status = tryFinalLowering(program);
    if (found.difference.empty())
      return status == ExitStatus::Done ? reference.checkComparable() : status;
    found.after = printWhole(program);
    return ExitStatus::Done;
  }

  LogicalResult afterStep(const Execution &execution,
                          Program &program) override {
    if (!execution.succeeded)
      return success();
    if (!reference.isSaved())
      return start(program);
    entry.track(program);
    if (program.fingerprint() == fingerprint)
      return success();

    fingerprint = program.fingerprint();
    found.changingSteps += !isLowering;
    found.suspects.push_back({execution.step, describe(execution.step)});
    Trial trial;
    if (interprets) {
      trial = trials.interpret(program, entry);
      interprets =
          !trial.isTooLong || environment.reference != ReferenceKind::Auto;
    }
    bool isCompiled = trial.outcome == Trial::Outcome::Unknown;
    if (isCompiled)
      trial = trials.compile(program, entry, Environment::Frees::None);

    if (trial.differs()) {
      found.isUndecided =
          isCompiled && (found.isUndecided || isLoweringWrong());
      found.difference = trial.explanation;
      return success(found.isUndecided);
    }
    if (trial.outcome == Trial::Outcome::Same) {
      accept(program, isCompiled);
    } else {
      obstacle = trial.explanation;
      spdlog::debug("cannot call after {}: {}", found.suspects.back().label,
                    obstacle);
    }
    return success();
  }

private:
  /// Takes `program` as the reference, if it defines the entry.
  LogicalResult start(Program &program) {
    entry.track(program);
    reference.offer(program);
    if (!reference.isSaved())
      return success();
    referenceStatus = reference.call(request.arguments, environment);
    if (referenceStatus != ExitStatus::Done)
      return failure();
    found.reference = reference.describe();
    interprets = reference.isInterpreted();
    fingerprint = program.fingerprint();
    accept(program, !interprets);
    // A step may also turn the function into an endless loop.
    std::optional<double> &timeout =
        environment.callOptions.child.timeoutSeconds;
    if (!timeout)
      timeout =
          std::ceil(10 + 100 * reference.getCall().timesMs.front() / 1000);
    return success();
  }

  /// Its passes are tried one by one only if together they are wrong.
  ExitStatus tryFinalLowering(Program &program) {
    Trial whole = trials.compile(program, entry, Environment::Frees::Add);
    if (whole.outcome == Trial::Outcome::Unknown)
      environment.diagnostics
          .warning({}, "the final lowering is not checked, because its output "
                       "cannot be called")
          .note(whole.explanation);
    if (!whole.differs())
      return ExitStatus::Done;
    isLowering = true;
    return environment.finishLowering(program, Environment::Frees::Add, this);
  }

  void accept(Program &program, bool isCompiled) {
    found.suspects.clear();
    found.difference.clear();
    found.isUndecided = false;
    found.before = printWhole(program);
    wasRightWhenCompiled = isCompiled;
  }

  /// Whether compiling spoils the last IR that the interpreter found right.
  bool isLoweringWrong() {
    if (wasRightWhenCompiled)
      return false;
    Program *before = environment.invocation.parse(found.before, "<before>");
    Entry earlier(request.entry);
    if (!before)
      return false;
    earlier.track(*before);
    return trials.compile(*before, earlier, Environment::Frees::None).differs();
  }

  std::string describe(const Step &step) const {
    if (isLowering)
      return "'" + step.name + "' in the final lowering";
    return step.label() + (step.isPicked ? ", picked by lower-to"
                                         : " at " + step.place.fileAndLine());
  }

  const CallRequest &request;
  Environment &environment;
  Bisection &found;
  Entry entry;
  Reference reference;
  TrialRunner trials;
  ExitStatus referenceStatus = ExitStatus::Done;

  size_t fingerprint = 0;
  bool isLowering = false, interprets = false, wasRightWhenCompiled = false;
  /// Why the latest suspect could not be tried.
  std::string obstacle;
};

} // namespace

std::string printWhole(Program &program) {
  std::string text;
  llvm::raw_string_ostream os(text);
  program.printWhole(os);
  return text;
}

ExitStatus bisect(const Plan &plan, Program &program,
                  const CallRequest &request, std::optional<double> tolerance,
                  Environment environment, Bisection &found) {
  return Bisector(request, tolerance, environment, found).run(plan, program);
}

void printVerdict(const Bisection &found, StringRef entry, StringRef folder,
                  Diagnostics &diagnostics, raw_ostream &os) {
  entry = entry.ltrim('@');
  if (found.difference.empty()) {
    os << "no step changes the results of @" << entry << "; "
       << countOf(found.changingSteps, "step") << " changed the IR\n"
       << "  reference: " << found.reference << '\n';
    return;
  }

  ArrayRef<Bisection::Suspect> others = found.suspects;
  if (found.isUndecided && others.size() > 1)
    os << "one of " << others.size() << " passes";
  else
    os << others.consume_back().label;
  os << " changes the results of @" << entry << "\n  " << found.difference
     << '\n';
  for (const Bisection::Suspect &suspect : others)
    if (found.isUndecided)
      os << "  it may be " << suspect.label << '\n';
    else
      os << "  or else " << suspect.label
         << ", after which it cannot be called\n";

  llvm::SmallString<128> parent(folder);
  if (parent.empty())
    llvm::sys::fs::createUniquePath("pipeline-run-bisect-%%%%%%", parent,
                                    /*MakeAbsolute=*/true);
  auto save = [&](StringRef moment, StringRef ir) {
    llvm::SmallString<128> path = parent;
    llvm::sys::path::append(path, moment + ".mlir");
    if (succeeded(writeFile(path, diagnostics, ir)))
      os << "  " << moment << ": " << path << '\n';
  };
  if (succeeded(createFolder(parent, diagnostics))) {
    save("before", found.before);
    save("after", found.after);
  }
  os << "  reference: " << found.reference << '\n';
}

} // namespace pipeline_run
