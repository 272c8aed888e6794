#ifndef PIPELINE_RUN_CORE_REPORT_HISTORY_H
#define PIPELINE_RUN_CORE_REPORT_HISTORY_H

#include "core/report/Diff.h"
#include "core/run/Runner.h"

namespace pipeline_run {

/// The IR as the parser, or one execution of a step, left it.
struct Snapshot {
  /// Null for the input.
  const Step *step = nullptr;
  Interval time;
  bool changed = false, failed = false;
  std::map<std::string, size_t> opsByDialect;
  /// From the snapshot before. A `lower-to` leaves it to the passes it picked.
  std::optional<Diff> diff;
};

/// How the IR went from step to step. Its cost is bounded for any module.
class History {
public:
  /// Call it for each input, before its first step.
  void start(Program &program);
  void beforeStep(const Step &step);
  void afterStep(const Execution &execution, bool changed, Program &program);
  /// Notes a time, later than any before, that was spent on recording.
  void notePause(const Interval &pause);
  /// `time` on a clock that stood still in the pauses.
  Interval withoutPauses(const Interval &time) const;

  /// In the order in which the steps began.
  std::vector<Snapshot> snapshots;
  /// The executions after those, which there was no room for.
  size_t droppedExecutions = 0;
  /// The top-level symbols of a large input that the diffs leave out.
  size_t ignoredSymbolCount = 0;

private:
  Snapshot *append(const Step *step);
  bool isIgnored(mlir::Operation &op) const;
  /// Nothing if that is more than is left to spend.
  std::optional<std::string> print(mlir::ModuleOp module);

  /// By each pause's start, the total of the pauses up to its end.
  std::map<double, double> pausedMs{{-1, 0}};
  llvm::DenseSet<mlir::Attribute> ignoredSymbols;
  std::optional<std::string> text;
  /// The snapshot of the plan's running step.
  std::optional<size_t> running;
  size_t opsLeftToPrint = 2'000'000, linesLeftToKeep = 40'000;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_REPORT_HISTORY_H
