#include "core/check/Remedies.h"

#include "core/check/EditedSteps.h"

using namespace pipeline_run;

namespace {
/// Something in a forecast that would draw a finding.
struct Problem {
  enum class Kind { Rejected, Leftover, Misplaced };

  Kind kind;
  /// The name of the step that rejects the ops, or that is misplaced.
  std::string step;
  OpKind ops;

  auto operator<=>(const Problem &) const = default;
};

/// A variant of the recipe, with what its forecast says.
struct Trial {
  EditedSteps variant;
  /// Each with the position of the step that has created its ops, if any has.
  std::map<Problem, std::optional<size_t>> problems;
  /// Those that the original plan doesn't have.
  std::vector<Problem> fresh;
  /// By kind, the position of the last step that lowers such ops but left some.
  std::map<OpKind, size_t> keepers;
  /// By dialect, the position after the last lowering that might create it,
  /// however rarely.
  llvm::StringMap<size_t> afterCreators;

  /// The lower, the better. Casts don't count: one step at the end cures them.
  std::pair<size_t, size_t> cost() const {
    auto counts = [](const Problem &problem) {
      return problem.ops.dialect() != "builtin";
    };
    return {llvm::count_if(fresh, counts),
            llvm::count_if(llvm::make_first_range(problems), counts)};
  }
};
} // namespace

namespace pipeline_run {
/// One search for a remedy.
class RemedySearch {
public:
  explicit RemedySearch(RemedyFinder &finder)
      : finder(finder), registry(finder.registry),
        original(forecastOf(EditedSteps(finder.steps))) {}

  std::optional<Cure> cure(const OpKind &kind, const Step *rejecter) {
    wanted = rejecter ? Problem{Problem::Kind::Rejected, rejecter->name, kind}
                      : Problem{Problem::Kind::Leftover, "", kind};
    auto found = original.problems.find(wanted);
    if (found == original.problems.end())
      return std::nullopt;
    constexpr unsigned maxEdits = 6;
    std::optional<Trial> best = repair(original, maxEdits);
    if (!best)
      best = std::move(firstAid);
    if (!best)
      return std::nullopt;

    Cure cure{conclude(*best,
                       found->second ? &finder.steps[*found->second] : nullptr,
                       rejecter)};
    for (const Problem &problem : llvm::make_first_range(original.problems))
      if (problem.kind == Problem::Kind::Leftover &&
          !best->problems.contains(problem))
        cure.cured.push_back(problem.ops);
    return cure;
  }

  std::optional<Remedy> move(const Step &step, const Step &other, bool after) {
    auto positionOf = [&](const Step &listed) {
      return listed.number - finder.steps.front().number;
    };
    EditedSteps variant = original.variant;
    if (failed(variant.move(positionOf(step), positionOf(other) + after)))
      return std::nullopt;
    Trial trial = judge(std::move(variant));
    Remedy remedy = conclude(trial, nullptr, nullptr);
    remedy.isCertain &=
        !trial.problems.contains({Problem::Kind::Misplaced, step.name});
    return remedy;
  }

private:
  Remedy conclude(const Trial &trial, const Step *origin,
                  const Step *subject) const {
    Remedy remedy = trial.variant.describe(origin, subject);
    remedy.isCertain = trial.fresh.empty() && !finder.forecast.isAdvisory;
    return remedy;
  }

  Trial forecastOf(EditedSteps variant) {
    Trial trial{std::move(variant)};
    Forecast forecast(trial.variant.steps(), finder.forecast.input, registry);
    finder.budget -= forecast.steps.size();
    auto note = [&](const Problem &problem, const Step *origin = nullptr) {
      trial.problems[problem] =
          origin ? std::optional(trial.variant.positionOf(*origin))
                 : std::nullopt;
    };

    for (const OpKind &kind : findLeftovers(forecast, finder.goal, registry))
      note({Problem::Kind::Leftover, "", kind},
           forecast.output.facts().at(kind).origin);
    for (auto [position, step] : llvm::enumerate(trial.variant.steps())) {
      const StepForecast &expected = forecast.of(step);
      for (const auto &[kind, fact] : expected.offending)
        note({Problem::Kind::Rejected, step.name, kind}, fact.origin);
      for (const OpKind &kind : expected.changes.kept)
        trial.keepers[kind] = position;
      if (step.contract && step.contract->kind == Contract::Kind::Lowering)
        for (const OpKind &kind : expected.changes.created)
          trial.afterCreators[kind.dialect()] = position + 1;
      if (step.kind == Step::Kind::Pass && expected.runs != Presence::Absent &&
          (isIdle(step, forecast) || expected.awaited >= Presence::Possible))
        note({Problem::Kind::Misplaced, step.name});
    }
    for (const auto &[anchor, outcome] : forecast.anchors)
      if (!outcome.second)
        note({Problem::Kind::Misplaced, anchor->name});
    return trial;
  }

  Trial judge(EditedSteps variant) {
    Trial trial = forecastOf(std::move(variant));
    for (const Problem &problem : llvm::make_first_range(trial.problems))
      if (!original.problems.contains(problem))
        trial.fresh.push_back(problem);
    return trial;
  }

  /// Edits `trial` until it has neither the wanted problem nor a new one.
  std::optional<Trial> repair(const Trial &trial, unsigned editsLeft) {
    bool isCured = !trial.problems.contains(wanted);
    if (isCured && trial.fresh.empty())
      return trial;
    if (isCured && !firstAid)
      firstAid = trial;
    const Problem &problem = isCured ? earliest(trial) : wanted;
    if (editsLeft == 0 || problem.kind == Problem::Kind::Misplaced)
      return std::nullopt;

    // The steps that are there compete with the usual pass for the job. Other
    // passes come in only if none of those leads anywhere.
    constexpr size_t maxPasses = 6;
    std::vector<Lowering> passes = findLowerings(
        problem.ops, registry, maxPasses, finder.goal.targetOrNull());
    std::vector<Trial> options = rearrange(trial, problem);
    for (size_t i = 0; i == 0 || i < passes.size(); ++i) {
      if (i < passes.size())
        if (std::optional<Trial> added = insert(trial, problem, passes[i]))
          options.push_back(std::move(*added));
      std::multimap<std::pair<size_t, size_t>, Trial> ranked;
      for (Trial &option : std::exchange(options, {})) {
        std::pair rank = option.cost();
        ranked.emplace(rank, std::move(option));
      }
      for (const Trial &option : llvm::make_second_range(ranked))
        if (std::optional<Trial> repaired = repair(option, editsLeft - 1))
          return repaired;
    }
    return std::nullopt;
  }

  /// The new problem whose ops come first, since its cure may create more. Ops
  /// of one origin go from loops to casts.
  static const Problem &earliest(const Trial &trial) {
    auto rank = [&](const Problem &problem) {
      StringRef dialect = problem.ops.dialect();
      return std::tuple(
          problem.kind, dialect == "builtin", trial.problems.at(problem),
          !llvm::is_contained({"linalg", "affine", "scf"}, dialect));
    };
    return *llvm::min_element(
        trial.fresh,
        [&](const Problem &a, const Problem &b) { return rank(a) < rank(b); });
  }

  /// The position of the step that rejects the ops of `problem`, or the end.
  static size_t deadline(const Trial &trial, const Problem &problem) {
    ArrayRef<Step> steps = trial.variant.steps();
    return std::find_if(
               steps.begin() + start(trial, problem), steps.end(),
               [&](const Step &step) { return step.name == problem.step; }) -
           steps.begin();
  }

  /// The first position at which all the ops of `problem` exist.
  static size_t start(const Trial &trial, const Problem &problem) {
    std::optional<size_t> origin = trial.problems.at(problem);
    return origin ? *origin + 1 : 0;
  }

  /// Where a person would put a pass that lowers the ops of `problem`.
  static size_t naturalPosition(const Trial &trial, const Problem &problem,
                                const Contract &contract) {
    ArrayRef<Step> steps = trial.variant.steps();
    size_t first = start(trial, problem), last = deadline(trial, problem);
    if (problem.kind == Problem::Kind::Rejected ||
        problem.ops.dialect() == "builtin")
      return last;
    size_t safe = trial.afterCreators.lookup(problem.ops.dialect());
    size_t firstConversion =
        llvm::find_if(steps,
                      [](const Step &step) {
                        return step.contract && convertsToLLVM(*step.contract);
                      }) -
        steps.begin();
    if (convertsToLLVM(contract))
      return std::max({first, safe, firstConversion});
    if (auto keeper = trial.keepers.find(problem.ops);
        keeper != trial.keepers.end())
      return std::max(first, std::min(keeper->second, firstConversion));
    return first > 0 ? std::max(first, std::min(safe, firstConversion))
                     : firstConversion;
  }

  /// Makes an `edit` at each position from `first` to `last`, the nearest to
  /// `natural` first. Of those that cure `problem`, returns the cheapest.
  std::optional<Trial>
  tryPositions(const Trial &trial, const Problem &problem, size_t first,
               size_t last, size_t natural,
               function_ref<LogicalResult(EditedSteps &, size_t)> edit) {
    if (first > last)
      return std::nullopt;
    auto positions = llvm::to_vector(llvm::seq_inclusive(first, last));
    llvm::sort(positions, [&](size_t a, size_t b) {
      return std::pair(llvm::AbsoluteDifference(a, natural), a) <
             std::pair(llvm::AbsoluteDifference(b, natural), b);
    });
    std::optional<Trial> best;
    for (size_t position : positions) {
      if (finder.budget <= 0)
        break;
      EditedSteps variant = trial.variant;
      finder.budget -= 1 + variant.steps().size() / 16;
      if (failed(edit(variant, position)))
        continue;
      Trial edited = judge(std::move(variant));
      if (edited.problems.contains(problem) ||
          (best && best->cost() <= edited.cost()))
        continue;
      best = std::move(edited);
      // Elsewhere, it might also give work to a step that lacks it.
      if (llvm::all_of(llvm::make_first_range(best->problems),
                       [&](const Problem &left) {
                         return left.ops.dialect() == "builtin" ||
                                (left.kind == Problem::Kind::Leftover &&
                                 trial.problems.contains(left));
                       }))
        break;
    }
    return best;
  }

  std::optional<Trial> insert(const Trial &trial, const Problem &problem,
                              const Lowering &lowering) {
    Step step{.kind = Step::Kind::Pass,
              .name = lowering.pass,
              .pass = registry.findPass(lowering.pass),
              .contract = registry.findContract(lowering.pass)};
    return tryPositions(
        trial, problem, start(trial, problem), deadline(trial, problem),
        naturalPosition(trial, problem, *step.contract),
        [&](EditedSteps &variant, size_t position) {
          return success(succeeded(variant.insert(step, position)) &&
                         (lowering.option.empty() ||
                          succeeded(variant.setOption(position, lowering.option,
                                                      lowering.value))));
        });
  }

  /// The cures that add no step: an option or a move for a step that lowers the
  /// ops, and a move for the step that creates or rejects them.
  std::vector<Trial> rearrange(const Trial &trial, const Problem &problem) {
    ArrayRef<Step> steps = trial.variant.steps();
    size_t first = start(trial, problem), last = deadline(trial, problem);
    std::vector<Trial> options;
    auto tryMove = [&](size_t from, size_t low, size_t high, size_t natural) {
      if (!trial.variant.originalAt(from))
        return;
      if (std::optional<Trial> moved =
              tryPositions(trial, problem, low, high, natural,
                           [&](EditedSteps &variant, size_t position) {
                             return variant.move(from, position);
                           }))
        options.push_back(std::move(*moved));
    };

    if (problem.kind == Problem::Kind::Rejected && first > 0 &&
        last < steps.size() && problem.ops.isFeature())
      tryMove(last, first - 1, first - 1, first - 1);
    std::optional<size_t> tooEarly;
    for (size_t position : llvm::reverse(llvm::seq(steps.size()))) {
      const Step &step = steps[position];
      const ContractCase *effects =
          findLoweringCase(step, problem.ops, registry);
      if (!effects)
        continue;
      if (!optionsSelect(step, *effects)) {
        if (std::optional<Trial> set = tryPositions(
                trial, problem, position, position, position,
                [&](EditedSteps &variant, size_t) {
                  return variant.setOption(position, effects->option,
                                           effects->optionValue);
                }))
          options.push_back(std::move(*set));
        continue;
      }
      // As short a way as will do, but casts are reconciled last.
      tryMove(position, first, last,
              problem.ops.dialect() == "builtin" ? last : position);
      if (position + 1 < first && !tooEarly)
        tooEarly = position;
    }
    if (tooEarly)
      tryMove(first - 1, 0, *tooEarly, *tooEarly);
    return options;
  }

  RemedyFinder &finder;
  Registry &registry;
  Trial original;
  Problem wanted;
  /// The first variant that has cured the wanted problem, whatever else it
  /// broke.
  std::optional<Trial> firstAid;
};
} // namespace pipeline_run

std::optional<Cure> RemedyFinder::cure(const OpKind &kind,
                                       const Step *rejecter) {
  return budget > 0 ? RemedySearch(*this).cure(kind, rejecter) : std::nullopt;
}

std::optional<Remedy> RemedyFinder::moveBefore(const Step &step,
                                               const Step &other) {
  return budget > 0 ? RemedySearch(*this).move(step, other, /*after=*/false)
                    : std::nullopt;
}

std::optional<Remedy> RemedyFinder::moveAfter(const Step &step,
                                              const Step &other) {
  return budget > 0 ? RemedySearch(*this).move(step, other, /*after=*/true)
                    : std::nullopt;
}
