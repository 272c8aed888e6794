#include "core/check/Findings.h"
#include "core/check/Remedies.h"
#include "core/support/Text.h"

using namespace pipeline_run;

namespace {
/// Why some ops are left, and what to do about it.
struct Diagnosis {
  /// Follows the names of the ops.
  std::string cause;
  std::string fix;
  /// The step that the fix is about, if it isn't the ops' origin.
  const Step *culprit = nullptr;
  bool loweredTooEarly = false;
};

/// Ops that have the same origin and fix, and so get one finding.
struct Group {
  Diagnosis diagnosis;
  const Step *origin;
  Presence presence = Presence::Absent;
  std::vector<OpKind> kinds;
};
} // namespace

/// The effects by which `step` would lower `kind`, given the right options.
static const ContractCase *findLoweringCase(const Step &step,
                                            const OpKind &kind) {
  if (!step.contract || step.contract->kind != Contract::Kind::Lowering ||
      step.isPicked)
    return nullptr;
  auto found =
      llvm::find_if(step.contract->cases, [&](const ContractCase &effects) {
        return getsRidOf(effects, kind);
      });
  return found == step.contract->cases.end() ? nullptr : &*found;
}

static Diagnosis diagnose(const OpKind &kind, const Step *origin,
                          const Findings &findings) {
  const Forecast &forecast = findings.forecast;
  std::string position =
      origin ? "after step " + std::to_string(origin->number) : "";
  for (const Step *step : llvm::reverse(forecast.passes)) {
    const ContractCase *effects = findLoweringCase(*step, kind);
    if (effects && !optionsSelect(*step, *effects))
      return {", which " + step->label() + " leaves with its present options",
              "set " + effects->option +
                  (effects->optionValue == "true"
                       ? ""
                       : "=" + effects->optionValue) +
                  " on " + step->label(),
              step};
    if (effects && origin && step->number <= origin->number)
      return {" after their only lowering, " + step->label(),
              (step->contract->advice.empty() ? ""
                                              : step->contract->advice + ": ") +
                  "move `" + step->name + "` " + position +
                  ", or add it again there",
              step, true};
    if (effects && forecast.of(*step).lacksOwnAnchor)
      return {", and " + step->label() + " finds no " +
                  step->pass->anchor().str() + " to lower them in",
              "move it before the step that lowers " +
                  step->pass->anchor().str(),
              step};
  }

  std::optional<Lowering> lowering = findLowering(kind, findings.registry);
  if (!lowering)
    return {", which no step lowers",
            "no known pass lowers them; add one, or allow them in 'target'"};
  for (const Step *step :
       origin ? findings.after(*origin) : ArrayRef(forecast.passes))
    if (llvm::is_contained(forecast.of(*step).changes.kept, kind))
      return {", which " + step->label() + " does not lower",
              "add `" + lowering->str() + "` before " + step->label(), step};
  // What that pass creates must be lowered in its turn, so the sooner the
  // better.
  return {", which no step lowers",
          "add `" + lowering->str() + "`" + (origin ? " " + position : "") +
              (kind.dialect() == "builtin" ? ", at the end" : "")};
}

void pipeline_run::checkLeftovers(const Findings &findings,
                                  const std::optional<Requirement> &target) {
  std::vector<Group> groups;
  for (const auto &[kind, fact] : findings.forecast.output.facts()) {
    bool isType = kind.isFeature() && kind.dialect() == "builtin";
    if (fact.presence < Presence::Possible || isType ||
        (target ? !target->forbids(kind)
                : !fact.origin || fact.origin->place.isBuiltIn() ||
                      fact.origin->isPicked))
      continue;
    // Without a target, only a recipe that lowers an op shows that it is
    // unwanted.
    if (!target &&
        llvm::none_of(findings.before(*fact.origin), [&](const Step *step) {
          return findLoweringCase(*step, kind);
        }))
      continue;
    Diagnosis diagnosis = diagnose(kind, fact.origin, findings);
    if (!target && !diagnosis.loweredTooEarly)
      continue;
    auto group = llvm::find_if(groups, [&](const Group &other) {
      return other.diagnosis.fix == diagnosis.fix &&
             other.origin == fact.origin;
    });
    if (group == groups.end())
      group = groups.insert(group, {std::move(diagnosis), fact.origin});
    group->presence =
        std::max(group->presence, target ? fact.presence : Presence::Possible);
    group->kinds.push_back(kind);
  }

  llvm::sort(groups, [](const Group &a, const Group &b) {
    auto rank = [](const Group &group) {
      return std::pair(group.origin ? group.origin->number : 0,
                       group.kinds.front());
    };
    return rank(a) < rank(b);
  });
  for (Group &group : groups) {
    // A feature says less than the ops that show it.
    if (!llvm::all_of(group.kinds, std::mem_fn(&OpKind::isFeature)))
      std::erase_if(group.kinds, std::mem_fn(&OpKind::isFeature));
    std::string message =
        Findings::describeOrigin(group.origin, group.presence, group.kinds) +
        group.diagnosis.cause;
    if (target)
      message.insert(0, group.presence == Presence::Certain
                            ? "the target cannot be reached: "
                            : "the target may be missed: ");
    const Step *culprit = group.diagnosis.culprit,
               *shown = group.origin ? group.origin : culprit;
    auto finding =
        shown ? findings.report(group.presence, *shown, message)
              : findings.diagnostics.emit(group.presence == Presence::Certain
                                              ? Severity::Error
                                              : Severity::Warning,
                                          target->place, message);
    finding.note(group.diagnosis.fix,
                 culprit && culprit != shown ? culprit->place : Place());
  }
}

void pipeline_run::checkAssertions(const Findings &findings,
                                   ArrayRef<Step> steps) {
  for (const Step &step : steps) {
    const StepForecast &expected = findings.forecast.of(step);
    if (!expected.missing.empty())
      findings
          .report(expected.runs, step,
                  step.label() + " cannot hold: no " +
                      listInWords(expected.missing, "and no") + " exists here")
          .note("move it after the step that creates them, or before the one "
                "that lowers them");
    if (step.kind == Step::Kind::Pass)
      continue;
    for (const auto &[kind, fact] : expected.offending) {
      std::optional<Lowering> lowering = findLowering(kind, findings.registry);
      bool isRequire = step.kind == Step::Kind::Require;
      // An assertion is there to settle what is merely possible.
      if (fact.presence != Presence::Certain &&
          (isRequire || lowering || fact.origin || kind.isFeature()))
        continue;
      findings
          .report(fact.presence, step,
                  Findings::describeOrigin(fact.origin, fact.presence, kind) +
                      ", which " + step.label() +
                      (isRequire ? " forbids" : " cannot lower"))
          .note(lowering ? "add `" + lowering->str() + "` before step " +
                               std::to_string(step.number)
                         : "lower it with a step of your own before this one");
    }
  }
}
