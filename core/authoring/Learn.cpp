// Learns contracts in three stages.
//
// 1. The recipe runs on each sample, and the ops are counted around each step.
// 2. A working recipe never shows what a pass cannot handle. So each step that
//    has removed some kind of op is left out in turn, and the rest is run.
// 3. The checker follows the samples with the new contracts. They are weakened
//    wherever it would find fault with the recipe, which is known to work.

#include "core/authoring/Learn.h"

#include "core/authoring/Evidence.h"
#include "core/check/Lowerings.h"
#include "core/recipe/Yaml.h"
#include "core/support/Child.h"
#include "core/support/Text.h"

#include "mlir/IR/Iterators.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace pipeline_run;

static OpKind simplified(const OpKind &kind) {
  return {kind.name, kind.form == Form::Tensor ? Form::Tensor : Form::Plain};
}

static OpCounts countOpsIn(Program &program) {
  OpCounts counts;
  // Backwards, an op's users come before it.
  llvm::DenseSet<mlir::Operation *> unused;
  program.module()
      .getBody()
      ->walk<mlir::WalkOrder::PreOrder,
             mlir::ReverseIterator>([&](mlir::Operation *op) {
        bool mayBeDead = op->isRegistered() ? mlir::wouldOpBeTriviallyDead(op)
                                            : op->getNumResults() > 0 &&
                                                  op->getNumRegions() == 0;
        if (mayBeDead &&
            llvm::all_of(op->getUsers(), [&](mlir::Operation *user) {
              return unused.contains(user);
            }))
          unused.insert(op);
        counts[simplified({op->getName().getStringRef().str(), formOf(op)})] +=
            !unused.contains(op);
      });
  return counts;
}

static bool lacksContract(const Step &step) {
  return step.kind == Step::Kind::Pass && !step.isPicked && !step.contract;
}

namespace {
/// A step to leave out, and the IR that it was given.
struct Omission {
  const Step *step;
  Program *input;
};

/// Tells its parent of each step: its name and ops before it, and then those
/// after it if it has succeeded.
struct ExperimentReporter : RunObserver {
  explicit ExperimentReporter(const Channel &channel) : channel(channel) {}

  void send(Program &program) const {
    std::string text;
    for (const auto &[kind, count] : countOpsIn(program))
      text += llvm::formatv("{0} {1} {2}\n", count,
                            llvm::to_underlying(kind.form), kind.name);
    channel.send(text);
  }
  static OpCounts receive(StringRef text) {
    OpCounts counts;
    for (size_t count = 0, form = 0; !text.consumeInteger(10, count);) {
      (text = text.ltrim()).consumeInteger(10, form);
      counts[{text.ltrim().split('\n').first.str(), Form(form)}] = count;
      text = text.split('\n').second;
    }
    return counts;
  }

  void beforeStep(const Step &step, Program &program) override {
    if (!lacksContract(step))
      return;
    channel.send(step.name);
    send(program);
  }
  LogicalResult afterStep(const Execution &execution,
                          Program &program) override {
    if (lacksContract(execution.step) && execution.succeeded)
      send(program);
    return success();
  }

  const Channel &channel;
};

class Learner : RunObserver {
public:
  Learner(const Plan &plan, Invocation &invocation)
      : plan(plan), invocation(invocation) {}

  ExitStatus watch(StringRef path) {
    Program *sample = invocation.load(path);
    Program *copy = sample ? invocation.clone(*sample) : nullptr;
    if (!copy)
      return ExitStatus::Failed;
    samples.push_back(sample);
    Diagnostics::Context context(invocation.diagnostics,
                                 "while learning from '" + path + "'", {});
    Stopwatch stopwatch;
    ExitStatus status =
        invocation.checkAndRun(plan, *copy, {.observers = {this}});
    longestMs = std::max(longestMs, stopwatch.elapsed().wallMs);
    invocation.release(*copy);
    return status;
  }

  void experiment(unsigned jobs) {
    auto runRest = [&](size_t index, const Channel &channel) {
      Invocation silent(invocation.session, llvm::nulls(),
                        {invocation.options.program, /*isParallel=*/false});
      ExperimentReporter reporter(channel);
      auto [step, input] = omissions[index];
      if (Program *program = silent.clone(*input))
        silent.run(
            plan, *program,
            {ArrayRef(plan.steps).drop_front(step->number), {&reporter}});
    };
    auto note = [&](size_t, const ChildResult &result) {
      for (ArrayRef<std::string> rest = result.messages; rest.size() >= 2;
           rest = rest.drop_front(std::min<size_t>(3, rest.size()))) {
        Evidence &seen = evidence[rest[0]];
        OpCounts given = ExperimentReporter::receive(rest[1]);
        if (rest.size() == 2)
          seen.failures.push_back(std::move(given));
        else
          seen.experiments.push_back(
              {std::move(given), ExperimentReporter::receive(rest[2])});
      }
    };
    // A pass may never end on IR that it does not expect.
    double timeoutSeconds = 30 + 20 * longestMs / 1000;
    runInChildren(omissions.size(), jobs,
                  {ChildOptions::Output::Capture, timeoutSeconds}, runRest,
                  note);
  }

  std::string conclude() {
    for (const Step &step : plan.steps)
      if (lacksContract(step) && !evidence[step.name].runs.empty())
        contracts.try_emplace(step.name, evidence[step.name]);
      else if (lacksContract(step))
        invocation.diagnostics
            .warning(step.place, step.label() + " has run on no sample, so it "
                                                "gets no contract")
            .note("add an input that meets its condition");
    if (evidence.empty())
      invocation.diagnostics.warning(
          {}, "every pass of the recipe has a contract, so nothing is learned");
    // An op that is no longer expected of one step may still be of another.
    for (Program *sample : samples)
      for (bool isSettled = false; !isSettled;)
        isSettled = !weakenFor(sample);
    weakenFor(nullptr);

    std::string text = llvm::formatv(
        "# What `pipeline-run learn` saw these passes do on {0}. It is "
        "evidence "
        "and no proof,\n# so it leads to warnings at most. Remove `learned` "
        "from a contract that you have confirmed.\nversion: {1}\n",
        countOf(samples.size(), "input"), contractFileVersion);
    for (const auto &[name, contract] : contracts)
      text += "\n" + quoteYaml(name) + ":\n" + contract.str(onTensors);
    return text;
  }

private:
  void beforeStep(const Step &step, Program &program) override {
    before = countOpsIn(program);
    input = step.kind == Step::Kind::Pass ? invocation.clone(program) : nullptr;
  }

  LogicalResult afterStep(const Execution &execution,
                          Program &program) override {
    const Step &step = execution.step;
    if (step.isPicked || !execution.succeeded)
      return success();
    OpCounts after = countOpsIn(program);
    bool removesMore = false;
    for (const OpKind &kind : llvm::make_first_range(before)) {
      removesMore |= !after.contains(kind) && tried[&step].insert(kind).second;
      if (kind.form == Form::Tensor)
        onTensors.insert(kind.name);
    }
    if (input && removesMore)
      omissions.push_back({&step, input});
    else if (input)
      invocation.release(*input);
    if (lacksContract(step))
      evidence[step.name].runs.push_back({before, std::move(after)});
    return success();
  }

  /// The plan with the contracts as they stand.
  Plan withContracts() const {
    Plan copy = plan;
    Diagnostics ignored(llvm::nulls());
    for (Step &step : copy.steps)
      if (const auto *learned = contracts.find(step.name);
          lacksContract(step) && learned != contracts.end())
        step.contract =
            readContract(*parseYaml(std::make_shared<Source>(
                                        "", learned->second.str(onTensors),
                                        Source::Origin::CommandLine),
                                    ignored),
                         ignored);
    return copy;
  }

  /// The checker may expect an op that is in truth gone, as when it was dead.
  /// Returns whether that has changed a contract.
  bool weakenFor(Program *sample) {
    bool changed = false;
    Plan trial = withContracts();
    Forecast forecast(trial.steps, sample, invocation.registry());
    LearnedContract *last = nullptr;
    for (const Step &step : trial.steps) {
      auto *learned = contracts.find(step.name);
      if (learned == contracts.end())
        continue;
      last = &learned->second;
      for (const OpKind &kind :
           llvm::make_first_range(forecast.of(step).offending))
        changed |= last->rejects.erase(simplified(kind)) > 0;
    }

    Goal goal = findGoal(plan.target, forecast, /*mayImply=*/true);
    for (const OpKind &kind :
         findLeftovers(forecast, goal, invocation.registry())) {
      const Step *origin = forecast.output.facts().at(kind).origin;
      auto *creator = origin ? contracts.find(origin->name) : contracts.end();
      if (creator != contracts.end() &&
          creator->second.mayCreate.erase(simplified(kind)))
        changed |=
            creator->second.rarelyCreates.insert(simplified(kind)).second;
      else if (last && !kind.isFeature())
        changed |= last->mayRemove.insert(simplified(kind)).second;
    }
    return changed;
  }

  const Plan &plan;
  Invocation &invocation;
  SmallVector<Program *> samples;
  double longestMs = 0;

  /// Of the running step.
  OpCounts before;
  Program *input = nullptr;

  std::map<std::string, Evidence> evidence;
  std::set<std::string> onTensors;
  std::vector<Omission> omissions;
  /// For each step, the kinds that an omission of it already leaves.
  std::map<const Step *, OpKinds> tried;
  llvm::MapVector<StringRef, LearnedContract> contracts;
};
} // namespace

ExitStatus pipeline_run::learnContracts(const Plan &plan,
                                        ArrayRef<std::string> samples,
                                        unsigned jobs, Invocation &invocation,
                                        std::string &contracts) {
  unsigned errorsBefore = invocation.diagnostics.errorCount();
  Learner learner(plan, invocation);
  for (const std::string &path : samples)
    if (ExitStatus status = learner.watch(path); status != ExitStatus::Done)
      return status;
  learner.experiment(jobs);
  contracts = learner.conclude();
  return invocation.diagnostics.errorCount() == errorsBefore
             ? ExitStatus::Done
             : ExitStatus::Failed;
}
