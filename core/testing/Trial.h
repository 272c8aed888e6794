#ifndef PIPELINE_RUN_CORE_TESTING_TRIAL_H
#define PIPELINE_RUN_CORE_TESTING_TRIAL_H

#include "core/testing/Exec.h"
#include "core/testing/Reference.h"

namespace pipeline_run {

/// How a call of transformed IR compares with the reference.
struct Trial {
  enum class Outcome : char { Unknown, Same, OtherValues, NoReturn };

  bool differs() const { return outcome > Outcome::Same; }

  Outcome outcome = Outcome::Unknown;
  /// The difference, or why the outcome is unknown.
  std::string explanation;
  /// Whether that is because the interpreter would take too long.
  bool isTooLong = false;
};

/// Tries programs against one evaluated reference, and leaves them as they are.
struct TrialRunner {
  Trial interpret(Program &program, const Entry &entry) const;
  /// The program's context must have no threads.
  Trial compile(Program &program, Entry entry, Environment::Frees frees) const;

  const Reference &reference;
  const CallRequest &request;
  std::optional<double> tolerance;
  const Environment &environment;

private:
  Trial judge(const CallResult &call) const;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_TESTING_TRIAL_H
