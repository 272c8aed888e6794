#ifndef PIPELINE_RUN_CORE_TESTING_TUNE_BUILDER_H
#define PIPELINE_RUN_CORE_TESTING_TUNE_BUILDER_H

#include "core/testing/Environment.h"
#include "core/testing/tune/Outcome.h"

#include <set>

namespace pipeline_run::tune {

/// The IR after some steps, with what has been learnt of the entry on the way.
struct Snapshot {
  std::string ir;
  /// The time of all steps so far.
  double ms = 0;
  /// The first IR that defined the entry, and the entry's type there.
  std::string definition, firstSignature;
  /// Its last type as a `func.func`.
  std::string signature;
};

struct Build {
  /// What the recipe leaves and, if there is an entry, that in the LLVM
  /// dialect.
  Snapshot output, lowered;
  std::optional<Problem> problem;
};

/// Runs plans on one input, each in a child process. Steps with which several
/// plans begin run only once.
class Builder {
public:
  /// `entry` may be empty. `input` stays as it is.
  Builder(Program &input, std::string entry, const Environment &environment)
      : input(input), entry(std::move(entry)), environment(environment) {}

  /// Equal for plans that do the same.
  static uint64_t identify(const Plan &plan);

  /// Announces a plan that may follow, so that the IR is kept where it parts
  /// from the others.
  void expect(const Plan &plan);
  Build build(const Plan &plan, double timeoutSeconds);
  /// Runs all of `plan`, and returns the time of that. With an entry, the time
  /// includes its compilation to machine code.
  llvm::Expected<double> time(const Plan &plan, double timeoutSeconds);

private:
  void buildInChild(const Plan &plan, ArrayRef<uint64_t> prefixes,
                    const Channel &channel);

  Program &input;
  std::string entry;
  const Environment &environment;
  // Both by the hash of a plan's leading steps.
  std::map<uint64_t, std::set<uint64_t>> continuations;
  std::map<uint64_t, Snapshot> snapshots;
};

/// Hands a problem from a fork to its parent.
void sendProblem(const Problem &problem, const Channel &channel);
/// The problem that `child` has sent, or else its accident while doing `what`.
std::optional<Problem> receiveProblem(const ChildResult &child, StringRef what);

/// Options for a child that says nothing to the user.
ChildOptions silently(double timeoutSeconds);

} // namespace pipeline_run::tune

#endif // PIPELINE_RUN_CORE_TESTING_TUNE_BUILDER_H
