#include "core/run/Runner.h"

#include "core/check/Remedies.h"
#include "core/plan/Schedule.h"
#include "core/run/Crash.h"
#include "core/run/HostAccessGuard.h"
#include "core/run/RequirementChecker.h"
#include "core/run/PassRunner.h"
#include "core/run/Reproducer.h"
#include "core/support/Text.h"

#include "mlir/Dialect/Transform/Interfaces/TransformInterfaces.h"
#include "mlir/Dialect/Transform/Transforms/TransformInterpreterUtils.h"
#include "mlir/IR/Verifier.h"
#include "llvm/ADT/ScopeExit.h"

#include <spdlog/spdlog.h>

using namespace pipeline_run;

namespace {
/// Interprets a plan's scopes, and runs one step at a time on the whole module.
/// So each step has a wall time of its own, and the IR between steps is valid.
class Runner {
public:
  Runner(const Plan &plan, Program &program, const RunOptions &options,
         Registry &registry, Diagnostics &diagnostics)
      : plan(plan), program(program), options(options), registry(registry),
        diagnostics(diagnostics), passes(program, registry, options.printIR),
        leftovers(program, registry, diagnostics) {}

  ExitStatus run() {
    ArrayRef<Step> all = plan.steps, steps = options.steps.value_or(all);
    checksTarget = plan.target && steps.end() == all.end();
    program.noteChange();
    passes.loadDialects(all);
    if (checksTarget)
      leftovers.trackOrigins(nullptr);
    if (failed(runGroups(steps, 0)))
      return crashed ? ExitStatus::Crashed : ExitStatus::Failed;
    if (checksTarget &&
        failed(leftovers.check(*plan.target,
                               "the output misses the recipe's target")))
      return ExitStatus::Failed;
    return ExitStatus::Done;
  }

private:
  LogicalResult runGroups(ArrayRef<Step> steps, unsigned depth) {
    return forEachGroup(
        steps, depth, [&](const Scope *scope, ArrayRef<Step> group) {
          if (!scope)
            return runStep(group.front());
          if (scope->kind == Scope::Kind::Fixpoint)
            return runFixpoint(*scope, group, depth + 1);
          if (scope->kind == Scope::Kind::Anchor)
            warnIfUnmatched(*scope, group.front());
          bool isCondition = scope->kind == Scope::Kind::When ||
                             scope->kind == Scope::Kind::Unless;
          if (isCondition && program.inventory().has(scope->has) !=
                                 (scope->kind == Scope::Kind::When))
            return success();
          return runGroups(group, depth + 1);
        });
  }

  LogicalResult runFixpoint(const Scope &fixpoint, ArrayRef<Step> steps,
                            unsigned depth) {
    for (unsigned round = 0; round < fixpoint.maxRounds; ++round) {
      size_t before = program.fingerprint();
      if (failed(runGroups(steps, depth)))
        return failure();
      if (program.fingerprint() == before)
        return success();
    }
    diagnostics
        .warning(
            fixpoint.place,
            "the IR was still changing when this fixpoint reached its max of " +
                countOf(fixpoint.maxRounds, "round"))
        .note("raise 'max', or look for steps that undo each other");
    return success(!diagnostics.strict);
  }

  void warnIfUnmatched(const Scope &anchor, const Step &step) {
    SmallVector<const Scope *> path = step.scopesOf(Scope::Kind::Anchor);
    path.truncate(llvm::find(path, &anchor) - path.begin() + 1);
    // An outer anchor that matches nothing has had its own warning.
    if (!anchor.place.isBuiltIn() &&
        findAnchored(program.module(), path).empty() &&
        !findAnchored(program.module(), ArrayRef(path).drop_back()).empty())
      diagnostics.warning(anchor.place, unmatchedAnchorMessage(anchor.name))
          .note("an anchor matches direct children only; without one, a pass "
                "is nested wherever its ops are");
  }

  LogicalResult runStep(const Step &step) {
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

    unsigned errorsBefore = diagnostics.errorCount(), runs = 1;
    Stopwatch stopwatch;
    // Some passes report an error and carry on; their output can't be trusted.
    bool ok = succeeded(execute(step, runs)) &&
              diagnostics.errorCount() == errorsBefore;
    Execution execution{step, stopwatch.elapsed(), runs, ok};
    if (!ok && !crashed &&
        (step.kind == Step::Kind::Pass || step.kind == Step::Kind::Transform))
      reportFailure(step);

    for (RunObserver *observer : options.observers)
      ok &= succeeded(observer->afterStep(execution, program));
    if (ok && checksTarget)
      leftovers.trackOrigins(&step);
    return success(ok);
  }

  LogicalResult execute(const Step &step, unsigned &runs) {
    if (step.kind == Step::Kind::Require)
      return leftovers.check(step.requirement, step.label() + " does not hold");
    if (step.kind == Step::Kind::LowerTo)
      return lower(step);

    CrashScope crash(step);
    if (std::optional<int> signal = crash.crashedBefore()) {
      crashed = true;
      reportCrash(step, *signal, program, options, diagnostics);
      return failure();
    }
    std::optional<HostAccessGuard> guard;
    bool runsPasses = step.kind == Step::Kind::Transform ||
                      (registry.findContract(step.name) &&
                       registry.findContract(step.name)->runsPasses);
    if (runsPasses && !plan.allowsHostAccess)
      guard.emplace(program.context(), registry);
    llvm::scope_exit changed([&] { program.noteChange(); });
    return step.kind == Step::Kind::Pass ? passes.run(step, runs)
                                         : transform(step);
  }

  LogicalResult transform(const Step &step) {
    program.addSource(*step.schedule);
    FailureOr<Schedule> schedule = parseSchedule(step, program.context());
    if (failed(schedule) ||
        failed(mlir::transform::applyTransformNamedSequence(
            program.module(), schedule->entry, *schedule->module, {})))
      return failure();
    return mlir::verify(program.module());
  }

  /// Goes through the lowering's steps, running those that have work, until the
  /// target is reached or a round changes nothing.
  LogicalResult lower(const Step &step) {
    constexpr unsigned maxRounds = 4;
    const Plan &lowering = *step.lowering;

    for (unsigned round = 0; round < maxRounds; ++round) {
      std::map<OpKind, size_t> before = program.inventory().counts;
      if (failed(runGroups(lowering.steps, 0)))
        return failure();
      if (!lowering.target || leftovers.satisfies(*lowering.target))
        return success();
      if (program.inventory().counts == before)
        break;
    }
    return leftovers.reportUnlowerable(step);
  }

  void reportFailure(const Step &step) {
    // The failure may be the very thing that the input expects.
    if (program.sawExpectedError())
      return;
    auto error = diagnostics.error(step.place, step.label() + " failed");
    if (step.isPicked)
      error.note("'lower-to' picked this pass");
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
  PassRunner passes;
  Leftovers leftovers;
  bool checksTarget = false;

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
