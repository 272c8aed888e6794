// Tuning has two phases, and nothing in it runs beside anything else.
//
// 1. Trials. Each configuration is built, checked against the reference and
//    timed once, which is enough to steer the search.
// 2. The race. Those that can win are timed in rounds, until the rest have been
//    told apart from the leader or the rounds run out.

#include "core/testing/tune/Tune.h"

#include "core/support/Text.h"
#include "core/testing/tune/Evaluator.h"
#include "core/testing/tune/Output.h"
#include "core/testing/tune/Search.h"

#include "llvm/ADT/SetVector.h"

#include <cmath>

namespace pipeline_run::tune {
namespace {

/// Of `--timeout`: what is kept for the race, and the most that one hang costs.
constexpr double shareOfRace = 0.2, shareOfOneTrial = 0.4;

class Tuner {
public:
  Tuner(const Recipe &recipe, Program &input, const TuneOptions &options,
        const Environment &environment, Outcome &outcome)
      : recipe(recipe), options(options), environment(environment),
        outcome(outcome), space(outcome.space),
        evaluator(recipe, space, input, environment,
                  {options.call, options.tolerance,
                   outcome.objective == Objective::CompileTime,
                   options.trialTimeoutSeconds, [this] {
                     return std::clamp(secondsLeft(), 0.0,
                                       shareOfOneTrial * budget);
                   }}) {}

  LogicalResult run() {
    if (failed(checkDivisor()) || failed(checkRecipe()))
      return failure();
    runTrials();
    race();
    outcome.wasInterrupted = options.isInterrupted();
    markTies();
    markTradeOffs();
    return success();
  }

private:
  double secondsLeft() const { return budget - nowMs() / 1000; }
  bool isCancelled() const {
    return options.isInterrupted() || secondsLeft() <= 0;
  }

  /// The value of the parameter that `--per` names, if it has one.
  std::optional<Node> findDivisor(const Point &point) const {
    std::optional<Node> value;
    for (const Parameter &parameter : recipe.parameters)
      if (parameter.name == outcome.per)
        value = parameter.defaultValue;
    for (Node::Entry &setting :
         space.apply(point, environment.planOptions.settings))
      if (setting.key == outcome.per)
        value = std::move(setting.value);
    return value;
  }

  /// A list, such as the sizes of a batch's axes, counts as its product.
  static double toDivisor(const Node &value) {
    double product = value.asList().empty() ? 0 : 1;
    for (const Node &factor : value.asList())
      product *= std::max(asNumber(factor).value_or(0), 0.0);
    return product;
  }

  LogicalResult checkDivisor() const {
    if (outcome.per.empty())
      return success();
    std::optional<Node> fixed = findDivisor(space.start());
    if (!fixed) {
      SmallVector<std::string> names;
      for (const Parameter &parameter : recipe.parameters)
        names.push_back(parameter.name);
      return environment.diagnostics
          .error("--per names '" + outcome.per +
                 "', which is no parameter with a value")
          .note(didYouMean(outcome.per, names));
    }
    ArrayRef<Node> values = *fixed;
    for (const Knob &knob : space.knobs)
      if (knob.name == outcome.per)
        values = knob.values;
    for (const Node &value : values)
      if (toDivisor(value) <= 0)
        return environment.diagnostics.error(
            value.place, "--per cannot divide by " + value.str() +
                             ", which is no positive number");
    return success();
  }

  /// An error that no turn of a knob mends is the recipe's, and is reported.
  /// The plan also shows which files are read.
  LogicalResult checkRecipe() {
    PlanOptions planOptions = environment.planOptions;
    Point point = space.start();
    for (uint64_t tries = std::min<uint64_t>(space.size(), defaultMaxTrials);
         tries > 0 && !evaluator.canPlan(point); --tries)
      point = space.successor(point);
    planOptions.settings = space.apply(point, planOptions.settings);
    Invocation &invocation = environment.invocation;
    if (!invocation.plan(recipe, planOptions))
      return failure();
    return checkOutputs(options.outputs, invocation.files.filesRead(),
                        invocation.diagnostics);
  }

  void runTrials() {
    uint64_t count = std::min<uint64_t>(
        space.size(),
        options.maxTrials.value_or(options.timeoutSeconds ? UINT_MAX
                                                          : defaultMaxTrials));
    bool triesAll = count == space.size() && !options.timeoutSeconds;
    Search search(space, options.seed);
    std::vector<Observation> tried;
    double reserve = options.timeoutSeconds.value_or(0) * shareOfRace;

    while (tried.size() < count && !options.isInterrupted() &&
           secondsLeft() > reserve) {
      Candidate candidate{static_cast<unsigned>(tried.size() + 1),
                          triesAll && !tried.empty()
                              ? space.successor(tried.back().point)
                              : search.propose(tried)};
      if (!outcome.per.empty())
        candidate.divisor = toDivisor(*findDivisor(candidate.point));
      evaluator.evaluate(candidate);
      // What was cut short says nothing of the configuration.
      if (candidate.measurement->problem && isCancelled())
        break;
      std::optional<uint64_t> peak = candidate.measurement->peakBytes;
      candidate.isOverLimit = peak && outcome.peakLimit &&
                              static_cast<double>(*peak) > *outcome.peakLimit;
      tried.push_back({candidate.point, outcome.costOf(candidate)});
      if (options.progress)
        printProgress(outcome, candidate, count, *options.progress);
      outcome.candidates.push_back(std::move(candidate));
    }
  }

  Entrant enter(const Candidate &candidate) const {
    if (outcome.objective == Objective::CompileTime)
      return {candidate.compileTimes.get()};
    return {&candidate.measurement->callTimes, candidate.divisor};
  }

  /// Whether its time is all that stands between `candidate` and `best`.
  bool competes(const Candidate &candidate, const Candidate &best) const {
    return candidate.status() == Status::Ok &&
           (outcome.objective != Objective::PeakBytes ||
            candidate.measurement->peakBytes == best.measurement->peakBytes);
  }

  void race() {
    for (unsigned round = 0; const Candidate *best = outcome.best(); ++round) {
      std::vector<Entrant> entrants;
      llvm::SetVector<Series *> turns;
      for (const Candidate &candidate : outcome.candidates) {
        if (competes(candidate, *best))
          entrants.push_back(enter(candidate));
        // The others are timed for the table and the plot.
        else if (round < fewestRounds && !candidate.measurement->problem)
          turns.insert(enter(candidate).series);
      }
      turns.insert_range(chooseNextRound(entrants, round));
      if (turns.empty() || isCancelled())
        return;
      if (options.progress && round == 0)
        *options.progress << "timing " << countOf(turns.size(), "program")
                          << " in turns\n";
      // So that none always follows the same other.
      auto order = turns.takeVector();
      llvm::shuffle(order.begin(), order.end(), std::mt19937(round));
      for (Series *series : order)
        if (!isCancelled())
          evaluator.repeat(*series, round, [this] { return isCancelled(); });
    }
  }

  void markTies() {
    const Candidate *best = outcome.best();
    for (Candidate &candidate : outcome.candidates)
      candidate.tiesWithBest = best && &candidate != best &&
                               competes(candidate, *best) &&
                               !isToldApart(enter(candidate), enter(*best));
  }

  void markTradeOffs() {
    auto isPlotted = [](const Candidate &candidate) {
      return candidate.status() == Status::Ok && candidate.timeMs();
    };
    for (Candidate &candidate : outcome.candidates) {
      auto beats = [&](const Candidate &other) {
        std::pair own(candidate.dividedMs(), candidate.measurement->peakBytes),
            its(other.dividedMs(), other.measurement->peakBytes);
        return isPlotted(other) && its < own && its.second <= own.second;
      };
      candidate.isTradeOff =
          isPlotted(candidate) && llvm::none_of(outcome.candidates, beats);
    }
  }

  const Recipe &recipe;
  const TuneOptions &options;
  const Environment &environment;
  Outcome &outcome;
  const Space &space;
  /// In seconds from the start of the command.
  double budget = options.timeoutSeconds.value_or(HUGE_VAL);
  Evaluator evaluator;
};

} // namespace

LogicalResult tune(const Recipe &recipe, Program &input,
                   const TuneOptions &options, const Environment &environment,
                   Outcome &outcome) {
  return Tuner(recipe, input, options, environment, outcome).run();
}

} // namespace pipeline_run::tune
