#ifndef PIPELINE_RUN_CORE_TESTING_TUNE_OUTPUT_H
#define PIPELINE_RUN_CORE_TESTING_TUNE_OUTPUT_H

// The forms in which tuning's outcome is shown and kept.

#include "core/testing/tune/Outcome.h"

namespace pipeline_run::tune {

/// One line, for a trial among `count`.
void printProgress(const Outcome &outcome, const Candidate &candidate,
                   uint64_t count, raw_ostream &os);
void printTable(const Outcome &outcome, raw_ostream &os);
void printJson(const Outcome &outcome, raw_ostream &os);
void printPage(const Outcome &outcome, raw_ostream &os);

/// A recipe that includes another with the best values. There must be a best.
struct TunedRecipe {
  /// As an `include` in the new file has to spell it.
  std::string original;
  /// Those of `--set`.
  ArrayRef<Node::Entry> settings;
  /// Only the outermost recipe's is checked, so the new one repeats it.
  const Node &target;
  std::string cpu;

  void printYaml(const Outcome &outcome, raw_ostream &os) const;
  void printJson(const Outcome &outcome, raw_ostream &os) const;
};

// The table and the page share these.

/// The heads of the columns, and the cells of one candidate.
std::vector<std::string> listHeads(const Outcome &outcome);
std::vector<std::string> listCells(const Outcome &outcome,
                                   const Candidate &candidate);
/// A sentence or two on the winner, its ties, and how much was tried.
std::vector<std::string> summarize(const Outcome &outcome);
/// Three significant digits, and the unit.
std::string formatMs(double ms);
std::string formatBytes(uint64_t bytes);

} // namespace pipeline_run::tune

#endif // PIPELINE_RUN_CORE_TESTING_TUNE_OUTPUT_H
