#include "core/check/Findings.h"
#include "core/support/Text.h"

using namespace pipeline_run;

namespace {
/// Why some ops are left.
struct Diagnosis {
  /// Follows the names of the ops.
  std::string cause = ", which no step lowers";
  /// The step that might have lowered them.
  const Step *culprit = nullptr;
  /// Whether the advice in the culprit's contract bears on it.
  bool isAboutOrder = false;
};
} // namespace

static Diagnosis diagnose(const OpKind &kind, const Step *origin,
                          const Findings &findings) {
  const Forecast &forecast = findings.forecast;
  for (const Step *step : llvm::reverse(forecast.passes)) {
    const ContractCase *effects =
        findLoweringCase(*step, kind, findings.registry);
    if (effects && !optionsSelect(*step, *effects))
      return {", which " + step->label() + " leaves with its present options",
              step};
    if (effects && origin && step->number <= origin->number)
      return {" after their only lowering, " + step->label(), step, true};
    if (effects && forecast.of(*step).lacksOwnAnchor)
      return {", and " + step->label() + " finds no " +
                  step->pass->anchor().str() + " to lower them in",
              step};
  }
  for (const Step *step :
       origin ? findings.after(*origin) : ArrayRef(forecast.passes))
    if (llvm::is_contained(forecast.of(*step).changes.kept, kind))
      return {", which " + step->label() + " does not lower", step};
  return {};
}

/// What to say if no edit is known to get rid of `kind`.
static std::string adviseWithoutCure(const OpKind &kind, const Goal &goal,
                                     Registry &registry) {
  std::vector<Lowering> passes =
      findLowerings(kind, registry, 1, goal.targetOrNull());
  if (passes.empty())
    return "no known pass lowers them; add one, or allow them in 'target'";
  return "`" + passes.front().str() +
         "` lowers them, but no place for it was found where it would";
}

/// The remedy in words. A pass that must precede `culprit` may have to stand
/// still earlier, which would look like a slip without the reason.
static std::string advise(const Remedy &remedy, const Step *culprit) {
  const Edit &edit = remedy.edits.front();
  if (!culprit || remedy.edits.size() > 1 || edit.kind != Edit::Kind::Insert ||
      !edit.before || edit.before->number >= culprit->number)
    return remedy.text;
  return "add `" + Lowering{edit.pass, edit.option, edit.value}.str() +
         "` before " + culprit->label() +
         ", and early enough to have its own ops lowered: before " +
         edit.before->label();
}

static void reportLeftovers(ArrayRef<OpKind> kinds,
                            const std::optional<Cure> &cure, const Goal &goal,
                            const Findings &findings) {
  const auto &facts = findings.forecast.output.facts();
  const Step *origin = facts.at(kinds.front()).origin;
  Presence presence = Presence::Possible;
  for (const OpKind &kind : kinds)
    if (goal.target && !goal.isImplied)
      presence = std::max(presence, facts.at(kind).presence);

  Diagnosis diagnosis = diagnose(kinds.front(), origin, findings);
  std::string message =
      Findings::describeOrigin(origin, presence, kinds) + diagnosis.cause;
  if (goal.isImplied)
    message.insert(0, "the lowering to LLVM may be incomplete: ");
  else if (goal.target)
    message.insert(0, findings.severityOf(presence) == Severity::Error
                          ? "the target cannot be reached: "
                          : "the target may be missed: ");

  const Step *culprit = diagnosis.culprit, *shown = origin ? origin : culprit;
  auto finding = shown
                     ? findings.report(presence, *shown, message)
                     : findings.diagnostics.emit(findings.severityOf(presence),
                                                 goal.target->place, message);
  std::string advice = diagnosis.isAboutOrder ? culprit->contract->advice : "";
  finding.note(
      (advice.empty() ? "" : advice + ": ") +
          (cure ? advise(cure->remedy, culprit)
                : adviseWithoutCure(kinds.front(), goal, findings.registry)),
      culprit && culprit != shown ? culprit->place : Place());
  if (goal.isImplied)
    finding.note("if they are meant to stay, list their dialect in 'target'");
  findings.finish(std::move(finding), remedyOf(cure));
}

void pipeline_run::checkLeftovers(const Findings &findings, const Goal &goal) {
  const auto &facts = findings.forecast.output.facts();
  std::vector<OpKind> left =
      findLeftovers(findings.forecast, goal, findings.registry);
  // The cure for an op on a high level often takes those below it along.
  auto rank = [&](const OpKind &kind) {
    const Step *origin = facts.at(kind).origin;
    return std::tuple(
        kind.dialect() == "builtin", origin ? origin->number : 0,
        kind.form != Form::Tensor,
        !llvm::is_contained({"sparse_tensor", "tosa"}, kind.dialect()),
        kind.isFeature(), kind);
  };
  llvm::sort(left, [&](const OpKind &a, const OpKind &b) {
    return rank(a) < rank(b);
  });

  while (!left.empty()) {
    OpKind first = left.front();
    std::optional<Cure> cure = findings.remedies.cure(first, nullptr);
    std::vector<OpKind> group;
    std::erase_if(left, [&](const OpKind &kind) {
      bool hasSameOrigin = facts.at(kind).origin == facts.at(first).origin;
      bool goesAlong =
          cure ? llvm::is_contained(cure->cured, kind)
               : hasSameOrigin && kind.dialect() == first.dialect() &&
                     (kind == first ||
                      findLowerings(kind, findings.registry, 1).empty());
      if (goesAlong && hasSameOrigin)
        group.push_back(kind);
      return goesAlong;
    });
    reportLeftovers(group, cure, goal, findings);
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
    bool isRequire = step.kind == Step::Kind::Require;
    for (const auto &[kind, fact] : expected.offending) {
      // An assertion is there to settle what is merely possible.
      if (fact.presence != Presence::Certain &&
          (isRequire || fact.origin || kind.isFeature() ||
           !findLowerings(kind, findings.registry, 1).empty()))
        continue;
      std::optional<Cure> cure = findings.remedies.cure(kind, &step);
      auto finding = findings.report(
          fact.presence, step,
          Findings::describeOrigin(fact.origin, fact.presence, kind) +
              ", which " + step.label() +
              (isRequire ? " forbids" : " cannot lower"));
      finding.note(cure ? cure->remedy.text
                        : "lower it with a step of your own before this one");
      findings.finish(std::move(finding), remedyOf(cure));
    }
  }
}
