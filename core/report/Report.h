#ifndef PIPELINE_RUN_CORE_REPORT_REPORT_H
#define PIPELINE_RUN_CORE_REPORT_REPORT_H

#include "core/report/History.h"

namespace pipeline_run {

/// What one step did in a run, summed over its executions.
struct StepRecord {
  const Step *step;
  std::vector<Interval> executions;
  double wallMs = 0, cpuMs = 0;
  /// How many times it ran on an op; 0 if it was skipped.
  unsigned runs = 0;
  bool changed = false, failed = false;
  /// Whether it did not have to run, since the cache had its result.
  bool cached = false;
  /// Before its first execution and after its last. If it never ran, both are
  /// what the step before it left.
  size_t opsBefore = 0, opsAfter = 0;
  /// The passes that a `lower-to` picked. Their times are part of its own.
  std::vector<StepRecord> picks;

  /// Its outermost stage, or nothing.
  std::string stage() const;
};

/// The measurements of a run. It points into the plan.
struct Report {
  std::string recipe, input;
  ExitStatus status = ExitStatus::Done;
  double wallMs = 0;
  Interval parse, pipeline, print;
  /// The steps that were selected, whether or not they ran.
  std::vector<StepRecord> steps;
  std::vector<Diagnostic> diagnostics;
  /// Empty unless the recorder was asked for it.
  History history;

  StringRef statusName() const;
  /// The phases that the run went through, by name.
  SmallVector<std::pair<StringRef, Interval>, 3> phases() const;
};

/// A time during which the run stayed in one stage.
struct StageSpan {
  const Scope *stage;
  /// 0 for an outermost stage.
  unsigned depth;
  Interval time;
};

std::vector<StageSpan> stageSpans(const Report &report);

/// Fills in a report's steps and, if asked, its history.
class Recorder : public RunObserver {
public:
  Recorder(ArrayRef<Step> steps, Report &report, bool keepsHistory);

  /// Call it for each input, before its first step.
  void start(Program &program);
  void beforeStep(const Step &step, Program &program) override;
  LogicalResult afterStep(const Execution &execution,
                          Program &program) override;
  std::optional<std::string> cacheKey() const override;
  void resume(ArrayRef<CachedStep> skipped, StringRef, Program &) override {
    noteCached(skipped);
  }
  void noteCached(ArrayRef<CachedStep> skipped);
  /// What a cache keeps of the first `count` steps. Call `finish` first.
  std::vector<CachedStep> summarize(size_t count) const;
  /// Gives the steps that never ran their op counts.
  void finish();

private:
  struct Size {
    size_t ops = 0, fingerprint = 0;
  };
  static Size measure(Program &program);

  std::vector<StepRecord> &records;
  History *history;
  Size input, beforeLastStep, beforeLastPick;
  /// What recording has cost since the plan's running step began.
  Interval overhead;
};

/// The table that `--timing` prints.
void printTimingTable(const Report &report, raw_ostream &os);
void writeJsonReport(const Report &report, raw_ostream &os);
/// One page that needs no other file.
void writeHtmlReport(const Report &report, raw_ostream &os);
/// Chrome's trace event format, which Perfetto also reads.
void writeTrace(const Report &report, raw_ostream &os);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_REPORT_REPORT_H
