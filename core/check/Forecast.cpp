#include "core/check/Forecast.h"

#include "core/plan/PlanWalker.h"

#include "mlir/Interfaces/FunctionInterfaces.h"
#include "llvm/Support/SaveAndRestore.h"

#include <set>

using namespace pipeline_run;
using mlir::Operation;

static bool matches(ArrayRef<std::string> anchors, ArrayRef<std::string> path) {
  return llvm::equal(anchors, path, [](StringRef anchor, StringRef op) {
    return anchor == "any" || anchor == op;
  });
}

namespace {
/// Walks a plan with a set of ops for the IR, and contracts for the passes.
class Simulator : public PlanWalker {
public:
  Simulator(Forecast &forecast, Program *input, Registry &registry)
      : forecast(forecast), ops(forecast.output),
        dialects(registry.dialectNames()) {
    if (!input) {
      ops = OpSet::anything(dialects);
      return;
    }
    ops = OpSet::of(input->module(), input->inventory());
    for (const OpKind &kind : llvm::make_first_range(ops.facts()))
      if (!registry.hasDialect(kind.dialect()))
        dialects.push_back(kind.dialect().str());
    AnchorPath path;
    findContainers(input->module(), path);
    forecast.hasDataLayout = input->module()->hasAttr("dlti.dl_spec");
  }

private:
  void findContainers(Operation *parent, AnchorPath &path) {
    for (mlir::Region &region : parent->getRegions()) {
      for (Operation &op : region.getOps()) {
        if (!op.hasTrait<mlir::OpTrait::IsIsolatedFromAbove>()) {
          if (!llvm::isa<mlir::SymbolOpInterface>(op))
            placesOfCode.insert(path);
          continue;
        }
        path.push_back(op.getName().getStringRef().str());
        ++forecast.containers[path];
        if (auto function = llvm::dyn_cast<mlir::FunctionOpInterface>(op);
            !function)
          findContainers(&op, path);
        else if (!function.isExternal())
          placesOfCode.insert(path);
        path.pop_back();
      }
    }
  }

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
    forget();
    LogicalResult result = body();
    forget();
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
    if (may && forecast.knowsInput && !forgotten &&
        llvm::none_of(
            path, [&](StringRef op) { return op == "any" || wasCreated(op); }))
      may = llvm::any_of(forecast.containers, [&](const auto &entry) {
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
    if (ops.presenceOf({OpPattern::parse("llvm.func"),
                        OpPattern::parse("gpu.func")}) >= Presence::Possible)
      return false;
    if (!forecast.knowsInput)
      return anchors.empty() ? own == "func.func"
                             : anchors == AnchorPath{"func.func"};
    return llvm::all_of(placesOfCode, [&](ArrayRef<std::string> path) {
      return path.size() >= anchors.size() &&
             matches(anchors, path.take_front(anchors.size())) &&
             (own.empty() || llvm::is_contained(path, own));
    });
  }

  void forget() {
    ops.forget(dialects);
    forgotten = true;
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
    simulate(step);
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
      return forget();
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
      return forget();
    }

    const Contract &contract = *step.contract;
    bool whole = seesWholeModule(step);
    Presence work = std::min(
        runs, contract.needs.empty() ? Presence::Certain
                                     : assumed(ops.presenceOf(contract.needs)));
    if (!whole)
      work = std::min(work, Presence::Possible);
    expected.work = std::max(expected.work, work);
    expected.awaited = std::max(
        expected.awaited, std::min(runs, ops.presenceOf(contract.waitsFor)));
    if (picks && work != Presence::Absent)
      picks->push_back(&step);

    bool isUnknown = false;
    for (const ContractCase &effects : contract.cases) {
      if (!optionsSelect(step, effects) ||
          (!effects.has.empty() &&
           ops.presenceOf(effects.has) == Presence::Absent))
        continue;
      isUnknown |= effects.unknown;
      if (whole && !effects.rejects.empty())
        noteOffenders(
            step,
            effects.has.empty() ? runs
                                : std::min(runs, ops.presenceOf(effects.has)),
            [&](const OpKind &kind) { return covers(effects.rejects, kind); });
    }
    if (work == Presence::Absent && !contract.simplifies)
      return;

    OpSet::Changes changes = ops.apply(step, work, whole);
    for (const OpKind &kind : changes.created)
      createdContainers.insert(kind.name);
    if (isFirstTime ||
        expected.changes.created.size() + expected.changes.removed.size() == 0)
      expected.changes = std::move(changes);
    if (isUnknown)
      forget();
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
  OpSet &ops;
  std::vector<std::string> dialects;
  /// The paths of the input's functions, and of any code outside them.
  std::set<AnchorPath> placesOfCode;
  /// The ops and dialects that steps have created, wherever they lie.
  llvm::StringSet<> createdContainers;
  bool forgotten = false;
  /// Whether the current step is reached.
  Presence runs = Presence::Certain;
  unsigned fixpointDepth = 0;
  /// Not null inside a `lower-to`.
  std::vector<const Step *> *picks = nullptr;
};
} // namespace

Forecast::Forecast(ArrayRef<Step> planned, Program *input, Registry &registry)
    : knowsInput(input) {
  (void)Simulator(*this, input, registry).walk(planned);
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
  for (ArrayRef<std::string> path : llvm::make_first_range(containers)) {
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
