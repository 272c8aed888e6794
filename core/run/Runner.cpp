#include "core/run/Runner.h"

#include "core/check/Postmortem.h"
#include "core/plan/PlanWalker.h"
#include "core/run/InProcessExecutor.h"
#include "core/run/RequirementChecker.h"
#include "core/run/ToolExecutor.h"
#include "core/support/Text.h"

#include <spdlog/spdlog.h>

using namespace pipeline_run;

namespace {
/// Walks a plan on the real IR, one step at a time on the whole module. So each
/// step has a wall time of its own, and the IR between steps is valid.
class Runner : PlanWalker {
public:
  Runner(const Plan &plan, Program &program, const RunOptions &options,
         Registry &registry, Diagnostics &diagnostics)
      : plan(plan), program(program), options(options), registry(registry),
        diagnostics(diagnostics), steps(options.steps.value_or(plan.steps)),
        checksTarget(plan.target && steps.end() == ArrayRef(plan.steps).end()),
        inTool({steps,
                llvm::any_of(options.observers,
                             std::mem_fn(&RunObserver::looksAtSteps)),
                options.output.value_or(ForeignIR::Syntax::Generic),
                checksTarget}),
        inProcess(registry, options.printIR), executors(options.executors),
        requirements(program, registry, diagnostics) {
    executors.push_back(&inTool);
    executors.push_back(&inProcess);
  }

  ExitStatus run() {
    program.noteChange();
    for (StepExecutor *executor : executors)
      executor->beginRun(plan, program);
    if (options.isResumed)
      requirements.loseTrack();
    trackOrigins(nullptr);
    for (size_t begin = 0, end = 1; end <= steps.size(); ++end) {
      if (!isCheckpoint(steps, end))
        continue;
      if (failed(walk(steps.slice(begin, end - begin))))
        return crashed ? ExitStatus::Crashed : ExitStatus::Failed;
      for (RunObserver *observer : options.observers)
        observer->atCheckpoint(steps[end - 1], program);
      begin = end;
    }
    // Even if no step has run, the output is the tool's.
    if (const ForeignIR *input = program.foreignIR();
        input && !input->tool && registry.tool()) {
      ForeignIR forTool = *input;
      forTool.tool = registry.tool();
      program.receive(std::move(forTool), /*isUnchanged=*/true);
    }
    if (checksTarget && !toolSawTargetReached() &&
        failed(requirements.check(*plan.target, steps,
                                  "the output misses the recipe's target")))
      return ExitStatus::Failed;
    return ExitStatus::Done;
  }

private:
  /// Whether the IR after the last step is at hand without work for a tool.
  bool seesIR() const { return program.isParsed() && !inTool.isAhead(); }

  void trackOrigins(const Step *step) {
    if (checksTarget && seesIR())
      requirements.trackOrigins(step);
    else
      requirements.loseTrack();
  }

  bool toolSawTargetReached() {
    const ForeignIR *output = program.foreignIR();
    return output && output->opNames &&
           llvm::none_of(*output->opNames, [&](const std::string &name) {
             return plan.target->forbids({name, Form::Plain}) ||
                    plan.target->forbids({name, Form::Tensor});
           });
  }

  std::optional<bool> holds(ArrayRef<OpPattern> patterns) override {
    return program.inventory().has(patterns);
  }

  bool reaches(const Requirement &target) override {
    return requirements.satisfies(target);
  }

  FailureOr<bool> runRound(Progress progress, Body body) override {
    auto changes = [&](auto summarize) -> FailureOr<bool> {
      auto before = summarize();
      if (failed(body()))
        return failure();
      return summarize() != before;
    };
    if (progress == Progress::AnyChange)
      return changes([&] { return program.fingerprint(); });
    return changes([&] { return program.inventory().counts; });
  }

  LogicalResult visitFixpoint(const Scope &fixpoint, Body body) override {
    FailureOr<bool> settled = repeat(fixpoint.maxRounds, body);
    if (failed(settled) || *settled)
      return settled;
    diagnostics
        .warning(
            fixpoint.place,
            "the IR was still changing when this fixpoint reached its max of " +
                countOf(fixpoint.maxRounds, "round"))
        .note("raise 'max', or look for steps that undo each other");
    return success(!diagnostics.strict);
  }

  /// Each step finds its own ops, so that observers see it even if none match.
  bool enterAnchor(ArrayRef<const Scope *> anchors,
                   const Step &first) override {
    const Scope &anchor = *anchors.back();
    // A view of a tool's IR may not know which ops can be anchors.
    if (!seesIR() ||
        (llvm::is_contained(first.namesOf(Scope::Kind::Anchor), "any") &&
         first.tool()))
      return true;
    // An outer anchor that matches nothing has had its own warning.
    if (!anchor.place.isBuiltIn() &&
        findAnchored(program.module(), anchors).empty() &&
        !findAnchored(program.module(), anchors.drop_back()).empty())
      diagnostics.warning(anchor.place, unmatchedAnchorMessage(anchor.name))
          .note("an anchor matches direct children only; without one, a pass "
                "is nested wherever its ops are");
    return true;
  }

  LogicalResult visitStep(const Step &step) override {
    if (step.isPicked && step.contract && !step.contract->needs.empty() &&
        !program.inventory().has(step.contract->needs))
      return success();
    // A `lower-to` within a lowering is no step of its own.
    if (step.isPicked && step.kind == Step::Kind::LowerTo)
      return lower(step);
    if (!step.isPicked)
      for (RunObserver *observer : options.observers)
        observer->beforeStep(step, program);
    spdlog::debug("step {}: {}", step.number, step.summary());

    unsigned errorsBefore = diagnostics.errorCount();
    StepOutcome outcome;
    size_t reportedBefore = diagnostics.all().size();
    Stopwatch stopwatch;
    // Some passes report an error and carry on; their output can't be trusted.
    bool ok = succeeded(execute(step, outcome)) &&
              diagnostics.errorCount() == errorsBefore;
    Execution execution{step, outcome.time.value_or(stopwatch.elapsed()),
                        outcome.runs, ok};
    if (!ok && !crashed &&
        (step.kind == Step::Kind::Pass || step.kind == Step::Kind::Transform))
      reportFailure(step, diagnostics.all().drop_front(reportedBefore));

    for (RunObserver *observer : options.observers)
      ok &= succeeded(observer->afterStep(execution, program));
    if (ok)
      trackOrigins(&step);
    return success(ok);
  }

  LogicalResult execute(const Step &step, StepOutcome &outcome) {
    if (step.kind == Step::Kind::Require)
      return requirements.check(step.requirement, /*steps=*/{},
                                step.label() + " does not hold");
    if (step.kind == Step::Kind::LowerTo)
      return lower(step);

    outcome = executeWith(executors, step);
    program.noteChange();
    if (!outcome.crash.empty()) {
      auto error = diagnostics.error(
          step.place, step.label() + " crashed: " + outcome.crash);
      step.noteIncludes(error);
    }
    crashed = outcome.status == ExitStatus::Crashed;
    return success(outcome.status == ExitStatus::Done);
  }

  StepOutcome executeWith(ArrayRef<StepExecutor *> chain, const Step &step) {
    return chain.front()->execute(
        step, program, [&] { return executeWith(chain.drop_front(), step); });
  }

  LogicalResult lower(const Step &step) {
    if (failed(program.takeOver())) {
      reportFailure(step, {});
      return failure();
    }
    FailureOr<bool> reached = walkLowering(step);
    if (failed(reached) || *reached)
      return reached;
    return requirements.reportUnlowerable(step);
  }

  void reportFailure(const Step &step, ArrayRef<Diagnostic> messages) {
    // The failure may be the very thing that the input expects.
    if (program.sawExpectedError())
      return;
    StringRef complaint = inTool.complaint();
    auto error = diagnostics.error(
        step.place,
        step.label() + " failed" + (complaint.empty() ? "" : ": ") + complaint);
    error.note(step.isPicked
                   ? "'lower-to' picked this pass"
                   : adviseOnFailure(step, messages, plan.steps, registry));
    step.noteIncludes(error);
    if (!step.isPicked && step.number > 1)
      error.note("--to " + Twine(step.number - 1) +
                 " prints the IR that it was given");
  }

  const Plan &plan;
  Program &program;
  const RunOptions &options;
  Registry &registry;
  Diagnostics &diagnostics;
  ArrayRef<Step> steps;
  bool checksTarget;
  ToolExecutor inTool;
  InProcessExecutor inProcess;
  SmallVector<StepExecutor *> executors;
  RequirementChecker requirements;
  bool crashed = false;
};
} // namespace

ExitStatus pipeline_run::runPlan(const Plan &plan, Program &program,
                                 const RunOptions &options, Registry &registry,
                                 Diagnostics &diagnostics) {
  unsigned errorsBefore = diagnostics.errorCount();
  ExitStatus status =
      Runner(plan, program, options, registry, diagnostics).run();
  return status == ExitStatus::Done && diagnostics.errorCount() > errorsBefore
             ? ExitStatus::Failed
             : status;
}
