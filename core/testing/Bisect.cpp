#include "core/testing/Bisect.h"

#include "core/testing/Reference.h"
#include "core/support/Files.h"
#include "core/support/Text.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <spdlog/spdlog.h>

#include <cmath>

namespace pipeline_run {
namespace {

std::string describe(const Execution &execution) {
  return execution.step.label() +
         (execution.step.isPicked
              ? ", picked by lower-to"
              : " at " + execution.step.place.fileAndLine());
}

std::string printWhole(Program &program) {
  std::string text;
  llvm::raw_string_ostream os(text);
  program.printWhole(os);
  return text;
}

class Bisector : public RunObserver {
public:
  Bisector(const CallRequest &request, const BisectOptions &options,
           Environment &environment)
      : request(request), options(options), environment(environment),
        entry(request.entry), reference(request.entry) {}

  ExitStatus run(const Plan &plan, Program &program, raw_ostream &os) {
    ExitStatus status = ExitStatus::Failed;
    if (succeeded(start(program)))
      status = environment.run(plan, program, this);
    if (referenceStatus != ExitStatus::Done)
      return referenceStatus;
    if (!difference.empty()) {
      reportCulprit(program, os);
      return ExitStatus::Failed;
    }
    if (status != ExitStatus::Done)
      return status;
    if (!reference.isSaved())
      return entry.reportAbsence(program, environment.diagnostics);
    if (!suspects.empty()) {
      environment.diagnostics
          .error("cannot tell whether the results change, because @" +
                 entry.getName() + " cannot be called from " +
                 suspects.front() + " on")
          .note(obstacle);
      return ExitStatus::Failed;
    }
    os << "no step changes the results of @" << entry.getName() << "; "
       << countOf(checkedSteps, "step") << " changed the IR\n";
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
    ++checkedSteps;
    suspects.push_back(describe(execution));
    ChildResult trial = tryCalling(program);
    if (trial.messages.empty()) {
      obstacle = trial.accident.empty() ? StringRef(trial.output).rtrim().str()
                                        : "the compiler " + trial.accident;
      spdlog::debug("cannot call after {}: {}", suspects.back(), obstacle);
      return success();
    }
    difference = trial.messages.front();
    if (!difference.empty())
      return failure();
    suspects.clear();
    lastGoodIR = printWhole(program);
    return success();
  }

private:
  /// Takes `program` as the reference, if it defines the entry.
  LogicalResult start(Program &program) {
    entry.track(program);
    reference.offer(program);
    if (!reference.isSaved())
      return success();
    referenceStatus = reference.evaluate(request.arguments, environment);
    if (referenceStatus != ExitStatus::Done)
      return failure();
    fingerprint = program.fingerprint();
    lastGoodIR = printWhole(program);
    // A step may also turn the function into an endless loop.
    std::optional<double> &timeout =
        environment.callOptions.child.timeoutSeconds;
    if (!timeout)
      timeout = std::ceil(10 + 100 * reference.getTimeMs() / 1000);
    return success();
  }

  /// Lowers and calls in a fork, which is a free copy of the program. Its one
  /// message is the difference, or empty; there is none if it could not call.
  ChildResult tryCalling(Program &program) {
    return runInChild(
        {ChildOptions::Output::Capture}, [&](const Channel &channel) {
          CallResult call;
          if (environment.finishLowering(program, Environment::Frees::None,
                                         &entry) != ExitStatus::Done ||
              entry.call(program, request.arguments, environment, call) !=
                  ExitStatus::Done)
            return;
          channel.send(
              call.status == CallResult::Status::Returned
                  ? reference.compare(call, options.tolerance).value_or("")
                  : "@" + entry.getName() + " " + call.problem);
        });
  }

  void reportCulprit(Program &program, raw_ostream &os) {
    os << suspects.back() << " changes the results of @" << entry.getName()
       << "\n  " << difference << '\n';
    for (const std::string &suspect : ArrayRef(suspects).drop_back())
      os << "  or else " << suspect << ", after which it cannot be called\n";

    llvm::SmallString<128> folder(options.folder);
    if (folder.empty())
      llvm::sys::fs::createUniquePath("pipeline-run-bisect-%%%%%%", folder,
                                      /*MakeAbsolute=*/true);
    if (failed(createFolder(folder, environment.diagnostics)))
      return;
    auto save = [&](StringRef moment, StringRef ir) {
      llvm::SmallString<128> path = folder;
      llvm::sys::path::append(path, moment + ".mlir");
      if (succeeded(writeFile(path, environment.diagnostics, ir)))
        os << "  " << moment << ": " << path << '\n';
    };
    save("before", lastGoodIR);
    save("after", printWhole(program));
  }

  const CallRequest &request;
  const BisectOptions &options;
  Environment &environment;
  Entry entry;
  Reference reference;
  ExitStatus referenceStatus = ExitStatus::Done;

  size_t fingerprint = 0;
  size_t checkedSteps = 0;
  std::string lastGoodIR;
  /// The steps that have changed the IR since then.
  std::vector<std::string> suspects;
  /// Why the latest of them could not be tried.
  std::string obstacle;
  std::string difference;
};

} // namespace

ExitStatus bisect(const Plan &plan, Program &program,
                  const CallRequest &request, const BisectOptions &options,
                  Environment environment, raw_ostream &os) {
  environment.callOptions.child.output = ChildOptions::Output::Capture;
  return Bisector(request, options, environment).run(plan, program, os);
}

} // namespace pipeline_run
