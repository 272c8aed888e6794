#include "core/check/Checker.h"

#include "core/check/Findings.h"

using namespace pipeline_run;

LogicalResult pipeline_run::checkPlan(const Plan &plan, Program *input,
                                      Registry &registry,
                                      Diagnostics &diagnostics,
                                      const CheckOptions &options) {
  unsigned errorsBefore = diagnostics.errorCount();
  ArrayRef<Step> all = plan.steps, steps = options.steps.value_or(all);
  Forecast forecast(steps, input, registry);
  Findings findings{forecast, registry, diagnostics};
  checkOrder(findings);
  checkIdleSteps(findings);
  if (!options.beforeRun)
    checkAssertions(findings, steps);
  if (steps.end() == all.end())
    checkLeftovers(findings, plan.target);
  return success(diagnostics.errorCount() == errorsBefore);
}
