#include "core/check/Checker.h"

#include "core/check/Findings.h"

using namespace pipeline_run;

static void reportBlindSpot(const BlindSpot &spot, ArrayRef<Step> steps,
                            bool hasTarget, const Findings &findings) {
  const Step &step = steps[spot.number - steps.front().number];
  auto remark =
      findings.diagnostics.emit(Severity::Remark, step.place,
                                "the check loses track of the IR at " +
                                    step.label() + ": " + spot.reason);
  step.noteIncludes(remark);
  remark.note(hasTarget ? "the steps after it are checked only in part, and "
                          "only a run can tell whether the target is reached"
                        : "the steps after it are checked only in part");
  if (step.kind == Step::Kind::Pass && !step.contract)
    remark.note("`pipeline-run learn` drafts a contract from sample runs");
}

LogicalResult pipeline_run::checkPlan(const Plan &plan, Program *input,
                                      Registry &registry,
                                      Diagnostics &diagnostics,
                                      const CheckOptions &options) {
  unsigned errorsBefore = diagnostics.errorCount();
  ArrayRef<Step> all = plan.steps, steps = options.steps.value_or(all);
  Forecast forecast(steps, input, registry);
  bool reachesEnd = steps.end() == all.end();
  Goal goal = findGoal(reachesEnd ? plan.target : std::nullopt, forecast,
                       /*mayImply=*/reachesEnd && !options.beforeRun);
  RemedyFinder remedies(steps, forecast, goal, registry);
  CheckReport unread;
  CheckReport &report = options.report ? *options.report : unread;
  Findings findings{forecast, registry, diagnostics, remedies, report};

  checkOrder(findings);
  checkIdleSteps(findings);
  if (!options.beforeRun)
    checkAssertions(findings, steps);
  if (reachesEnd)
    checkLeftovers(findings, goal);
  checkHazards(findings, plan.acknowledged, input);
  if (forecast.blindSpot && !options.beforeRun)
    reportBlindSpot(*forecast.blindSpot, steps, plan.target.has_value(),
                    findings);

  report.blindSpot = forecast.blindSpot;
  for (const Step &step : steps)
    if (options.report && forecast.of(step).runs != Presence::Absent)
      report.dialectsAfter[&step] = forecast.of(step).left;
  return success(diagnostics.errorCount() == errorsBefore);
}
