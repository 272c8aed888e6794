#include "core/report/Report.h"

using namespace pipeline_run;

std::string StepRecord::stage() const {
  std::vector<std::string> stages = step->namesOf(Scope::Kind::Stage);
  return stages.empty() ? "" : stages.front();
}

std::vector<StageSpan> pipeline_run::stageSpans(const Report &report) {
  std::map<double, std::pair<const Step *, double>> executionsByStart;
  for (const StepRecord &record : report.steps)
    for (const Interval &time : record.executions)
      executionsByStart[time.startMs] = {record.step,
                                         time.startMs + time.wallMs};

  std::vector<StageSpan> spans;
  SmallVector<size_t> open;
  for (const auto &[start, execution] : executionsByStart) {
    auto [step, end] = execution;
    SmallVector<const Scope *> stages = step->scopesOf(Scope::Kind::Stage);
    for (auto [depth, stage] : llvm::enumerate(stages)) {
      if (depth >= open.size() || spans[open[depth]].stage != stage) {
        open.truncate(depth);
        open.push_back(spans.size());
        spans.push_back({stage, unsigned(depth), {start}});
      }
      Interval &time = spans[open[depth]].time;
      time.wallMs = end - time.startMs;
    }
    open.truncate(stages.size());
  }
  return spans;
}

Recorder::Recorder(ArrayRef<Step> steps, std::vector<StepRecord> &records)
    : records(records) {
  for (const Step &step : steps)
    records.push_back({&step});
}

Recorder::Size Recorder::measure(Program &program) {
  const Inventory &inventory = program.inventory(/*withFingerprint=*/true);
  return {inventory.opCount + 1, *inventory.fingerprint};
}

void Recorder::beforeStep(const Step &, Program &program) {
  beforeLastStep = beforeLastPick = measure(program);
}

LogicalResult Recorder::afterStep(const Execution &execution,
                                  Program &program) {
  size_t index = execution.step.number - records.front().step->number;
  StepRecord &record = execution.step.isPicked
                           ? records[index].picks.emplace_back(&execution.step)
                           : records[index];
  Size before = execution.step.isPicked ? beforeLastPick : beforeLastStep;
  Size after = beforeLastPick = execution.succeeded ? measure(program) : before;

  if (record.executions.empty())
    record.opsBefore = before.ops;
  record.opsAfter = after.ops;
  record.executions.push_back(execution.time);
  record.wallMs += execution.time.wallMs;
  record.cpuMs += execution.time.cpuMs;
  record.runs += execution.runs;
  record.changed |= after.fingerprint != before.fingerprint;
  record.failed |= !execution.succeeded;

  return success();
}
