#ifndef PIPELINE_RUN_CORE_TESTING_TUNE_EVALUATOR_H
#define PIPELINE_RUN_CORE_TESTING_TUNE_EVALUATOR_H

#include "core/testing/Exec.h"
#include "core/testing/tune/Builder.h"

namespace pipeline_run::tune {

/// Plans, builds, checks and times configurations, one thing at a time.
/// Whatever may crash or hang happens in a child process.
class Evaluator {
public:
  struct Options {
    /// Without an entry, nothing is called.
    CallRequest call;
    std::optional<double> tolerance;
    /// Whether compile times are the objective, and so are taken whole.
    bool timesCompilation = false;
    /// The time that a compilation or a call may take. By default it follows
    /// from what others have taken.
    std::optional<double> timeoutSeconds;
    /// A further bound on that, asked for each time.
    std::function<double()> secondsAvailable;
  };

  Evaluator(const Recipe &recipe, const Space &space, Program &input,
            const Environment &environment, Options options);
  ~Evaluator();

  bool canPlan(const Point &point) { return plan(point).plan.has_value(); }
  /// Fills in the measurement and the compile times, with a first time each.
  void evaluate(Candidate &candidate);
  /// Takes one more time, for a series of a candidate that has no problem. A
  /// failure becomes its problem, unless `isCancelled` says so afterwards.
  void repeat(Series &series, unsigned round, function_ref<bool()> isCancelled);

private:
  struct Planned {
    std::optional<Plan> plan;
    Problem problem;
  };
  struct Expectation;
  struct Timer {
    std::shared_ptr<Measurement> measurement;
    /// What is timed, for a message.
    StringRef subject;
    std::function<llvm::Expected<double>()> run;
  };

  Planned plan(const Point &point);
  std::optional<Problem>
  measure(const Snapshot &lowered,
          const std::shared_ptr<Measurement> &measurement);
  const Expectation &findExpectation(const Snapshot &snapshot);
  std::optional<Problem> takeTime(Series &series,
                                  std::optional<unsigned> round);
  double limitCompilation() const;
  double limitCall(const Expectation &expectation) const;

  const Recipe &recipe;
  const Space &space;
  Program &input;
  const Environment &environment;
  Options options;
  Builder builder;

  std::set<Point> announced;
  double slowestBuildMs = 0;
  /// The first candidate with each plan, and what has come of each IR.
  std::map<uint64_t, Candidate> byPlan;
  std::map<uint64_t, std::shared_ptr<Measurement>> byIR;
  // Both by signature.
  std::map<std::string, std::unique_ptr<Expectation>> expectations;
  std::map<std::string, std::vector<Array>> arguments;
  std::map<Series *, Timer> timers;
};

} // namespace pipeline_run::tune

#endif // PIPELINE_RUN_CORE_TESTING_TUNE_EVALUATOR_H
