#ifndef PIPELINE_RUN_CORE_TESTING_TUNE_OUTCOME_H
#define PIPELINE_RUN_CORE_TESTING_TUNE_OUTCOME_H

// What tuning finds out.

#include "core/testing/tune/Race.h"
#include "core/testing/tune/Space.h"

namespace pipeline_run::tune {

enum class Objective { Time, PeakBytes, CompileTime };

/// From best to worst.
enum class Status { Ok, OverLimit, Wrong, Failed, Crashed, Timeout };
StringRef toString(Status status);

/// Why a configuration is out.
struct Problem {
  Status status = Status::Failed;
  /// One line, and all that was said.
  std::string summary, log;
  /// Whether the command line or the recipe is at fault.
  bool isMisuse = false;

  /// From the first error among `diagnostics`.
  static Problem fromErrors(ArrayRef<Diagnostic> diagnostics);
  /// From a child's accident, while it was doing `what`.
  static Problem fromAccident(StringRef what, StringRef accident,
                              StringRef output = "");
};

/// What is known of one program. Configurations that give the same share it.
struct Measurement {
  /// The first candidate that gave it, counted from 1.
  unsigned origin = 0;
  std::optional<Problem> problem;
  /// The recipe's output, if it got that far.
  std::string ir;
  std::optional<uint64_t> peakBytes;
  /// LLVM's part of the compile time.
  double codegenMs = 0;
  Series callTimes;
};

/// A configuration that has been tried.
struct Candidate {
  /// From 1, in the order of trying.
  unsigned number = 0;
  Point point;
  /// What `--per` divides its time by.
  double divisor = 1;
  std::shared_ptr<Measurement> measurement;
  /// Shared by configurations with the same steps.
  std::shared_ptr<Series> compileTimes;

  bool isOverLimit = false;
  /// Whether the timings can't tell it from the best.
  bool tiesWithBest = false;
  /// Whether no other that is ok beats it in both time and peak heap.
  bool isTradeOff = false;

  Status status() const;
  std::optional<double> timeMs() const;
  /// The same, divided.
  std::optional<double> dividedMs() const;
  std::optional<double> compileMs() const { return compileTimes->estimate(); }
};

struct Outcome {
  std::string recipe, input;
  Space space;
  Objective objective = Objective::Time;
  /// The parameter that divides the time, if any.
  std::string per;
  std::optional<double> peakLimit;

  std::vector<Candidate> candidates;
  bool wasInterrupted = false;

  /// Orders candidates by their status, and then by the objective alone.
  std::pair<int, double> costOf(const Candidate &candidate) const;
  /// From best to worst. Time decides between equal peaks.
  std::vector<const Candidate *> ranking() const;
  /// Null if none is ok.
  const Candidate *best() const;
};

} // namespace pipeline_run::tune

#endif // PIPELINE_RUN_CORE_TESTING_TUNE_OUTCOME_H
