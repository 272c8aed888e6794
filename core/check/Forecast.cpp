#include "core/check/Forecast.h"

#include "core/plan/PlanWalker.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace pipeline_run;

static bool matches(ArrayRef<std::string> anchors, ArrayRef<std::string> path) {
  return llvm::equal(anchors, path, [](StringRef anchor, StringRef op) {
    return anchor == "any" || anchor == op;
  });
}

/// Whether a pass with these `cases` fails on `kind`. One that rejects a
/// dialect still takes the ops of it that it removes or bufferizes by name.
static bool isRejected(const OpKind &kind, const ContractCase &rejecting,
                       ArrayRef<ActiveCase> cases) {
  auto namesOp = [&](const OpPattern &pattern) {
    return StringRef(pattern.name).contains('.') && pattern.covers(kind);
  };
  auto handles = [&](const ActiveCase &active) {
    return llvm::any_of(active.effects->removes, namesOp) ||
           llvm::any_of(active.effects->bufferizes, namesOp);
  };
  return covers(rejecting.rejects, kind) &&
         (llvm::any_of(rejecting.rejects, namesOp) ||
          llvm::none_of(cases, handles));
}

/// The names in the options of `step` that hold pipeline text, without the
/// options and anchors in that text.
static std::vector<std::string> findInnerPasses(const Step &step,
                                                const Contract &contract) {
  std::vector<std::string> passes;
  for (const OptionValue &option : step.options) {
    if (ruleFor(option.info->name, &contract).names !=
        OptionRule::Names::Pipeline)
      continue;
    std::string word;
    unsigned braces = 0;
    for (char c : llvm::join(option.values, ",") + ",") {
      if (braces == 0 && (llvm::isAlnum(c) || StringRef("-_.").contains(c)))
        word += c;
      else if (std::string name = std::exchange(word, {});
               !name.empty() && c != '(')
        passes.push_back(std::move(name));
      braces += (c == '{') - (c == '}' && braces > 0);
    }
  }
  return passes;
}

namespace {
/// Walks a plan with a set of ops for the IR, and contracts for the passes.
class Simulator : public PlanWalker {
public:
  Simulator(Forecast &forecast, Registry &registry)
      : forecast(forecast), input(*forecast.input), registry(registry),
        ops(forecast.output) {}

private:
  /// Without an input, a step is taken to stand there for a reason.
  Presence assumed(Presence presence) const {
    return presence == Presence::Unknown && !forecast.knowsInput && !picks
               ? Presence::Possible
               : presence;
  }

  LogicalResult visitFixpoint(const Scope &fixpoint, Body body) override {
    // Rounds multiply with nesting, so deep fixpoints give up precision
    // instead.
    constexpr unsigned rounds = 3, maxDepth = 3;
    llvm::SaveAndRestore deeper(fixpointDepth, fixpointDepth + 1);
    if (fixpointDepth <= maxDepth)
      return repeat(std::min(rounds, fixpoint.maxRounds), body);
    ops.forget(input.dialects);
    LogicalResult result = body();
    if (latest)
      loseTrack(*latest, "it stands in fixpoints that are nested too deeply");
    return result;
  }

  FailureOr<bool> runRound(Progress, Body body) override {
    OpSet before = ops;
    if (failed(body()))
      return failure();
    return ops != before;
  }

  bool reaches(const Requirement &target) override {
    return llvm::none_of(ops.facts(), [&](const auto &entry) {
      return entry.second.presence >= Presence::Possible &&
             target.forbids(entry.first);
    });
  }

  std::optional<bool> holds(ArrayRef<OpPattern> patterns) override {
    Presence presence = ops.presenceOf(patterns);
    if (presence == Presence::Absent || presence == Presence::Certain)
      return presence == Presence::Certain;
    return std::nullopt;
  }

  /// Takes both ways, and joins the sets that they lead to.
  LogicalResult visitUndecided(const Scope &condition, Body body) override {
    bool isWhen = condition.kind == Scope::Kind::When;
    Presence taken =
        isWhen ? assumed(ops.presenceOf(condition.has)) : Presence::Possible;
    OpSet skipped = ops;
    (isWhen ? skipped : ops).eraseIf([&](const OpKind &kind) {
      return covers(condition.has, kind);
    });
    llvm::SaveAndRestore lessSure(runs, std::min(runs, taken));
    LogicalResult result = body();
    ops.join(skipped);
    return result;
  }

  bool wasCreated(StringRef op) const {
    return createdContainers.contains(op) ||
           createdContainers.contains(op.split('.').first);
  }

  bool enterAnchor(ArrayRef<const Scope *> anchors, const Step &step) override {
    const Scope &anchor = *anchors.back();
    AnchorPath path = step.namesOf(Scope::Kind::Anchor);
    path.resize(anchors.size());

    bool may =
        anchor.name == "any" ||
        ops.presenceOf(OpPattern::parse(anchor.name)) != Presence::Absent;
    if (may && forecast.knowsInput && !forecast.blindSpot &&
        llvm::none_of(
            path, [&](StringRef op) { return op == "any" || wasCreated(op); }))
      may = llvm::any_of(input.containers, [&](const auto &entry) {
        return matches(path, entry.first);
      });
    auto &[first, everMay] = forecast.anchors[&anchor];
    first = &step;
    everMay |= may;
    return may;
  }

  bool seesWholeModule(const Step &step) const {
    AnchorPath anchors = step.namesOf(Scope::Kind::Anchor);
    StringRef own =
        step.pass->anchor() == "builtin.module" ? "" : step.pass->anchor();
    if (anchors.empty() && own.empty())
      return true;
    // Outlining moves code to where the input had none.
    if (createdContainers.contains("gpu.module") &&
        ops.presenceOf(OpPattern::parse("gpu.module")) >= Presence::Possible)
      return false;
    if (!forecast.knowsInput)
      return anchors.empty() ? own == "func.func"
                             : anchors == AnchorPath{"func.func"};
    return llvm::all_of(input.placesOfCode, [&](ArrayRef<std::string> path) {
      return path.size() >= anchors.size() &&
             matches(anchors, path.take_front(anchors.size())) &&
             (own.empty() || llvm::is_contained(path, own));
    });
  }

  void loseTrack(const Step &step, const Twine &reason,
                 ArrayRef<ActiveCase> cases = {}) {
    ops.forget(input.dialects, cases);
    if (!forecast.blindSpot)
      forecast.blindSpot = {step.number, step.name, reason.str()};
  }

  DialectsLeft dialectsLeft() const {
    DialectsLeft left{.mayHoldOthers = !input.isKnown || forecast.blindSpot};
    for (const auto &[kind, fact] : ops.facts())
      if (fact.presence >= Presence::Possible && !kind.isFeature() &&
          kind.name != "builtin.module" &&
          !llvm::is_contained(left.names, kind.dialect()))
        left.names.push_back(kind.dialect().str());
    return left;
  }

  void noteOffenders(const Step &step, Presence ceiling,
                     function_ref<bool(const OpKind &)> offends) {
    for (auto [kind, fact] : ops.facts()) {
      fact.presence = std::min(fact.presence, ceiling);
      if (fact.presence < Presence::Possible || !offends(kind))
        continue;
      OpSet::Fact &worst =
          forecast.steps[&step].offending.try_emplace(kind, fact).first->second;
      worst.presence = std::max(worst.presence, fact.presence);
    }
  }

  LogicalResult visitStep(const Step &step) override {
    latest = &step;
    simulate(step);
    if (!step.isPicked)
      forecast.steps[&step].left = dialectsLeft();
    return success();
  }

  void simulate(const Step &step) {
    StepForecast &expected = forecast.steps[&step];
    bool isFirstTime = expected.runs == Presence::Absent;
    expected.runs = std::max(expected.runs, runs);
    switch (step.kind) {
    case Step::Kind::Pass:
      if (isFirstTime)
        forecast.passes.push_back(&step);
      return simulatePass(step, isFirstTime);
    case Step::Kind::Transform:
      return loseTrack(step, "a schedule may do anything");
    case Step::Kind::Require:
      for (const OpPattern &wanted : step.requirement.some)
        if (isFirstTime && ops.presenceOf(wanted) == Presence::Absent)
          expected.missing.push_back(wanted.str());
      return assume(step, step.requirement);
    case Step::Kind::LowerTo:
      return simulateLowering(step);
    }
  }

  /// Past a step that enforces `requirement`, it holds.
  void assume(const Step &step, const Requirement &requirement) {
    auto forbids = [&](const OpKind &kind) {
      return requirement.forbids(kind);
    };
    noteOffenders(step, runs, forbids);
    ops.eraseIf(forbids);
  }

  void simulatePass(const Step &step, bool isFirstTime) {
    StepForecast &expected = forecast.steps[&step];
    StringRef own = step.pass->anchor();
    bool lacksOwnAnchor =
        !own.empty() && own != "builtin.module" &&
        ops.presenceOf(OpPattern::parse(own)) == Presence::Absent;
    expected.lacksOwnAnchor =
        lacksOwnAnchor && (isFirstTime || expected.lacksOwnAnchor);
    if (lacksOwnAnchor)
      return;
    if (!step.contract) {
      expected.work = Presence::Possible;
      return loseTrack(step, "it has no contract");
    }

    const Contract &contract = *step.contract;
    forecast.isAdvisory |= contract.advisory;
    bool whole = seesWholeModule(step);
    Presence work = workOf(contract, whole);
    expected.work = std::max(expected.work, work);
    expected.awaited = std::max(
        expected.awaited, std::min(runs, ops.presenceOf(contract.waitsFor)));
    for (const Hazard &hazard : contract.hazards)
      if (optionsSelect(step, hazard.option, hazard.optionValue) &&
          ops.presenceOf(hazard.has) >= Presence::Possible &&
          !llvm::is_contained(expected.hazards, &hazard))
        expected.hazards.push_back(&hazard);
    // A `lower-to` skips a pass that has no work.
    if (picks && work == Presence::Absent)
      return;
    if (picks)
      picks->push_back(&step);

    OpSet::Changes changes;
    applyContract(contract, step, whole, changes);
    for (const std::string &inner : findInnerPasses(step, contract))
      applyInnerPass(inner, step, /*whole=*/false, changes);
    for (const OpKind &kind : changes.created)
      createdContainers.insert(kind.name);
    if (isFirstTime ||
        expected.changes.created.size() + expected.changes.removed.size() == 0)
      expected.changes = std::move(changes);
  }

  Presence workOf(const Contract &contract, bool whole) const {
    return std::min({runs, whole ? Presence::Certain : Presence::Possible,
                     contract.needs.empty()
                         ? Presence::Certain
                         : assumed(ops.presenceOf(contract.needs))});
  }

  /// `contract` is that of `step`, or of a pass that it runs.
  void applyContract(const Contract &contract, const Step &step, bool whole,
                     OpSet::Changes &changes) {
    if (contract.folds || contract.simplifies)
      ops.fold();
    if (whole) {
      SmallVector<ActiveCase> cases = ops.select(contract, step, runs);
      for (const ActiveCase &active : cases)
        if (!active.effects->rejects.empty())
          noteOffenders(step, active.likelihood, [&](const OpKind &kind) {
            // A conversion tries to fold an op before it gives up on it.
            return isRejected(kind, *active.effects, cases) &&
                   !ops.facts().at(kind).isFoldable;
          });
    }

    // The conditions look at the IR that the pass is given.
    SmallVector<ActiveCase> cases =
        ops.select(contract, step, workOf(contract, whole));
    if (contract.simplifies)
      ops.simplify();
    for (auto [effects, likelihood] : cases) {
      llvm::SaveAndRestore lessSure(runs, likelihood);
      for (const std::string &inner : effects->actsAs)
        applyInnerPass(inner, step, whole, changes);
    }
    if (llvm::any_of(cases, [](const ActiveCase &active) {
          return active.effects->unknown;
        }))
      loseTrack(step,
                contract.runsPasses ? "a schedule may do anything"
                                    : "its contract leaves open what it does",
                cases);
    if (!cases.empty())
      ops.apply(cases, step, whole, changes);
  }

  void applyInnerPass(StringRef pass, const Step &step, bool whole,
                      OpSet::Changes &changes) {
    if (ContractPtr contract = registry.findContract(pass))
      applyContract(*contract, step, whole, changes);
    else
      loseTrack(step, "it runs '" + pass + "', which has no contract");
  }

  void simulateLowering(const Step &step) {
    const Plan &lowering = *step.lowering;
    std::vector<const Step *> chosen;
    bool isOutermost = !picks;
    llvm::SaveAndRestore picking(picks, isOutermost ? &chosen : picks);
    (void)walkLowering(step);
    if (lowering.target)
      assume(step, *lowering.target);
    if (StepForecast &expected = forecast.steps[&step];
        isOutermost && expected.picks.empty())
      expected.picks = std::move(chosen);
  }

  Forecast &forecast;
  const InputSurvey &input;
  Registry &registry;
  OpSet &ops;
  /// The ops and dialects that steps have created, wherever they lie.
  llvm::StringSet<> createdContainers;
  const Step *latest = nullptr;
  /// Whether the current step is reached.
  Presence runs = Presence::Certain;
  unsigned fixpointDepth = 0;
  /// Not null inside a `lower-to`.
  std::vector<const Step *> *picks = nullptr;
};
} // namespace

Forecast::Forecast(ArrayRef<Step> planned, Program *input, Registry &registry)
    : Forecast(planned,
               std::make_shared<InputSurvey>(InputSurvey::of(input, registry)),
               registry) {}

Forecast::Forecast(ArrayRef<Step> planned,
                   std::shared_ptr<const InputSurvey> survey,
                   Registry &registry)
    : input(std::move(survey)), knowsInput(input->isKnown), output(input->ops) {
  (void)Simulator(*this, registry).walk(planned);
}

const StepForecast &Forecast::of(const Step &step) const {
  static const StepForecast unreached;
  auto found = steps.find(&step);
  return found == steps.end() ? unreached : found->second;
}

NestingPaths Forecast::nestingOf(const Step &step, Registry &registry) const {
  auto canRunOn = [&](StringRef name) {
    return !registry.findOp(name) || registry.canRunOn(*step.pass, name);
  };
  AnchorPath anchors = step.namesOf(Scope::Kind::Anchor);
  if (canRunOn(anchors.empty() ? "builtin.module" : StringRef(anchors.back())))
    return {{}};

  // An interface pass has no op of its own; `any` stands for those that fit.
  std::string own =
      step.pass->anchor().empty() ? "any" : step.pass->anchor().str();
  std::set<AnchorPath> paths;
  for (ArrayRef<std::string> path : llvm::make_first_range(input->containers)) {
    if (path.size() <= anchors.size() ||
        !matches(anchors, path.take_front(anchors.size())) ||
        !canRunOn(path.back()))
      continue;
    AnchorPath inner = path.drop_front(anchors.size());
    inner.back() = own;
    paths.insert(std::move(inner));
  }
  return paths.empty() ? NestingPaths{{own}}
                       : NestingPaths(paths.begin(), paths.end());
}
