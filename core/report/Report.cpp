#include "core/report/Report.h"

using namespace pipeline_run;

std::string StepRecord::stage() const {
  std::vector<std::string> stages = step->namesOf(Scope::Kind::Stage);
  return stages.empty() ? "" : stages.front();
}

StringRef Report::statusName() const {
  static constexpr StringRef names[] = {"ok", "failed", "invalid", "crashed"};
  return names[llvm::to_underlying(status)];
}

SmallVector<std::pair<StringRef, Interval>, 3> Report::phases() const {
  SmallVector<std::pair<StringRef, Interval>, 3> all{
      {"parse", parse}, {"pipeline", pipeline}, {"print", print}};
  llvm::erase_if(all,
                 [](const auto &phase) { return phase.second.wallMs == 0; });
  return all;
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

Recorder::Recorder(ArrayRef<Step> steps, Report &report, bool keepsHistory)
    : records(report.steps), history(keepsHistory ? &report.history : nullptr) {
  for (const Step &step : steps)
    records.push_back({&step});
}

Recorder::Size Recorder::measure(Program &program) {
  return {program.opCount(), program.fingerprint()};
}

void Recorder::start(Program &program) {
  Stopwatch recording;
  input = measure(program);
  if (history) {
    history->start(program);
    history->notePause(recording.elapsed());
  }
}

void Recorder::beforeStep(const Step &step, Program &program) {
  beforeLastStep = beforeLastPick = measure(program);
  overhead = {};
  if (history)
    history->beforeStep(step);
}

LogicalResult Recorder::afterStep(const Execution &execution,
                                  Program &program) {
  Stopwatch recording;
  size_t index = execution.step.number - records.front().step->number;
  StepRecord &record = execution.step.isPicked
                           ? records[index].picks.emplace_back(&execution.step)
                           : records[index];
  Size before = execution.step.isPicked ? beforeLastPick : beforeLastStep;
  if (execution.succeeded)
    beforeLastPick = measure(program);
  Size after = beforeLastPick;
  bool changed = after.fingerprint != before.fingerprint;
  // The passes that a `lower-to` picks are recorded while its clock runs.
  Interval foreign = execution.step.isPicked ? Interval() : overhead;

  if (record.executions.empty())
    record.opsBefore = before.ops;
  record.cached = false;
  record.opsAfter = after.ops;
  record.executions.push_back(execution.time);
  record.wallMs += execution.time.wallMs - foreign.wallMs;
  record.cpuMs += execution.time.cpuMs - foreign.cpuMs;
  record.runs += execution.runs;
  record.changed |= changed;
  record.failed |= !execution.succeeded;

  if (history) {
    history->afterStep(execution, changed, program);
    history->notePause(recording.elapsed());
  }
  overhead += recording.elapsed();
  return success();
}

std::optional<std::string> Recorder::cacheKey() const {
  return history ? std::nullopt : std::optional<std::string>("");
}

void Recorder::noteCached(ArrayRef<CachedStep> skipped) {
  for (auto [record, step] : llvm::zip(records, skipped)) {
    record.cached = record.executions.empty();
    record.runs += step.runs;
    record.changed |= step.changed;
    record.opsBefore = step.opsBefore;
    record.opsAfter = step.opsAfter;
  }
}

std::vector<CachedStep> Recorder::summarize(size_t count) const {
  std::vector<CachedStep> steps;
  for (const StepRecord &record : ArrayRef(records).take_front(count))
    steps.push_back(
        {record.runs, record.changed, record.opsBefore, record.opsAfter});
  return steps;
}

void Recorder::finish() {
  size_t ops = input.ops;
  for (StepRecord &record : records) {
    if (record.executions.empty() && !record.cached)
      record.opsBefore = record.opsAfter = ops;
    ops = record.opsAfter;
  }
}
