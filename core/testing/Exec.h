#ifndef PIPELINE_RUN_CORE_TESTING_EXEC_H
#define PIPELINE_RUN_CORE_TESTING_EXEC_H

#include "core/testing/Entry.h"

namespace pipeline_run {

struct CallRequest {
  std::string entry;
  std::vector<ValueText> arguments;
  /// Whether `execute` interprets what the plan leaves, instead of lowering it.
  bool interprets = false;
};

/// Runs `plan`, lowers what it leaves, and calls the entry. The compile time in
/// `result` runs from the start of the command. A program that goes wrong is an
/// error, with `advice` as its note.
ExitStatus execute(const Plan &plan, Program &program,
                   const CallRequest &request, const Environment &environment,
                   StringRef advice, CallResult &result);

/// The results and the heap use, which are the same in every run.
void printResults(const CallResult &call, raw_ostream &os);
void printTimes(const CallResult &call, raw_ostream &os);
void printJSON(const CallResult &call, raw_ostream &os);

/// Writes result N to `folder`/resultN.npy.
LogicalResult saveResults(const CallResult &call, StringRef folder,
                          Diagnostics &diagnostics);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_TESTING_EXEC_H
