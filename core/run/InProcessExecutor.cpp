#include "core/run/InProcessExecutor.h"

#include "core/plan/Schedule.h"
#include "core/run/HostAccessGuard.h"

#include "mlir/Dialect/Transform/Interfaces/TransformInterfaces.h"
#include "mlir/Dialect/Transform/Transforms/TransformInterpreterUtils.h"
#include "mlir/IR/Verifier.h"

using namespace pipeline_run;

static LogicalResult applySchedule(const Step &step, Program &program) {
  program.addSource(step.schedule);
  FailureOr<Schedule> schedule = parseSchedule(step, program.context());
  if (failed(schedule) ||
      failed(mlir::transform::applyTransformNamedSequence(
          program.module(), schedule->entry, *schedule->module, {})))
    return failure();
  return mlir::verify(program.module());
}

void InProcessExecutor::beginRun(const Plan &plan, Program &program) {
  allowsHostAccess = plan.allowsHostAccess;
  loadDialects(plan.steps, program.engineContext());
  passes.emplace(program, registry, printIR);
}

StepOutcome InProcessExecutor::execute(const Step &step, Program &program,
                                       Next) {
  if (failed(program.takeOver()))
    return {ExitStatus::Failed};
  // A recipe's own contract cannot switch the guard off.
  ContractPtr builtIn = registry.findContract(step.name);
  bool runsPasses =
      step.kind == Step::Kind::Transform || (builtIn && builtIn->runsPasses);
  std::optional<HostAccessGuard> guard;
  std::optional<ChangeDetector> detector;
  if (runsPasses && !allowsHostAccess)
    guard.emplace(program.context(), registry);
  if (runsPasses)
    hashes.byOp.clear();
  else
    detector.emplace(program.context(), hashes);

  StepOutcome outcome;
  if (failed(step.kind == Step::Kind::Pass ? passes->run(step, outcome.runs)
                                           : applySchedule(step, program)))
    outcome.status = ExitStatus::Failed;
  return outcome;
}
