#ifndef PIPELINE_RUN_CORE_TESTING_REDUCE_SYMPTOM_H
#define PIPELINE_RUN_CORE_TESTING_REDUCE_SYMPTOM_H

// How a case fails, in words that stay the same while it shrinks.

#include "core/testing/reduce/Case.h"
#include "core/testing/reduce/Reduce.h"

namespace pipeline_run::reduction {

/// The first letter of each message that a fork sends.
enum Tag : char {
  /// The candidate, once it is known to be valid and smaller.
  IR = 'i',
  Argument = 'a',
  /// The pass that is about to run.
  Running = 'r',
  /// Where a crash was, as the bytes of an address.
  CrashSite = 'c',
  /// A failure other than a crash.
  Failure = 'f',
  /// The interpreter, as the reference, did this much work.
  Work = 'w',
};

void send(const Channel &channel, Tag tag, const Twine &text);
std::vector<std::string> findMessages(const ChildResult &child, Tag tag);

struct Symptom {
  /// What the fork that ran `Examiner::examine` has shown.
  static Symptom of(const ChildResult &child, const ReduceOptions &options);
  bool matches(const Symptom &original) const;

  /// Empty if nothing has failed.
  std::string description;
  /// The address of a fault, or the last words before an abort. Empty if there
  /// is none, or if it is to be ignored.
  std::string site;
};

/// Runs cases in forks of this process.
struct Examiner {
  ChildOptions getForkOptions() const;
  /// The fork's side: runs the case as its files would run, and tells how it
  /// failed.
  void examine(const Case &candidate, const Channel &channel) const;
  /// Runs the user's own plan that way.
  void examine(const Plan &plan, Program &program,
               const Channel &channel) const;

  const ReduceOptions &options;
  Environment environment;
  /// A folder that has the schedules, and room for the user's test to read
  /// from.
  std::string scratch;
  /// Whether a wrong result must also show in compiled code, as a test sees it.
  bool needsCompiledCode = true;
  /// For one case.
  std::optional<double> maxSeconds;

private:
  void compareResults(const Case &candidate, const Plan &plan, Program &program,
                      const Channel &channel) const;
  void runUsersTest(const Case &candidate, const Channel &channel) const;
};

} // namespace pipeline_run::reduction

#endif // PIPELINE_RUN_CORE_TESTING_REDUCE_SYMPTOM_H
