#include "core/check/Findings.h"
#include "core/support/Text.h"

using namespace pipeline_run;

static bool haveSameAnchors(const Step &a, const Step &b) {
  return a.namesOf(Scope::Kind::Anchor) == b.namesOf(Scope::Kind::Anchor);
}

static bool hasRoleOf(const Step *other, const Step &step) {
  if (step.contract->role.empty())
    return other->name == step.name;
  return other->contract && other->contract->role == step.contract->role;
}

static void checkRejected(const Step &step, const Findings &findings) {
  const auto &offending = findings.forecast.of(step).offending;
  if (offending.empty())
    return;
  const auto &[worst, fact] =
      *llvm::max_element(offending, [](const auto &a, const auto &b) {
        return a.second.presence < b.second.presence;
      });
  std::vector<OpKind> kinds;
  for (const auto &[kind, other] : offending)
    if (other.origin == fact.origin)
      kinds.push_back(kind);

  auto finding = findings.report(
      fact.presence, step,
      Findings::describeOrigin(fact.origin, fact.presence, kinds) + ", which " +
          step.label() + " cannot handle");
  finding.note(step.contract->advice);
  std::optional<Cure> cure = findings.remedies.cure(worst, &step);
  if (cure)
    finding.note(cure->remedy.text);
  else if (fact.origin)
    finding.note("run it before " + fact.origin->label(), fact.origin->place);
  findings.finish(std::move(finding), remedyOf(cure));
}

static void checkAwaited(const Step &step, const Findings &findings) {
  const StepForecast &expected = findings.forecast.of(step);
  const OpPatterns &awaited = step.contract->waitsFor;
  if (expected.awaited == Presence::Absent)
    return;
  // The first step that removes them after the last one that could make up for
  // this.
  const Step *remover = nullptr;
  for (const Step *later : findings.after(step)) {
    const StepForecast &its = findings.forecast.of(*later);
    if (hasRoleOf(later, step))
      return;
    // Only a pass whose very job they are, not one that lowers a few in
    // passing.
    bool removes = later->contract &&
                   toStrings(later->contract->needs) == toStrings(awaited);
    bool provides = llvm::any_of(its.changes.created, [&](const OpKind &kind) {
      return covers(step.contract->needs, kind);
    });
    if (!remover && removes && provides && its.work >= Presence::Possible &&
        !later->isPicked)
      remover = later;
  }
  std::string what = listInWords(toStrings(awaited), "and");
  if (remover) {
    auto finding = findings.report(
        std::min(expected.awaited, findings.forecast.of(*remover).runs), step,
        step.label() + " runs on " + what + ", before " + remover->label() +
            " has removed them");
    finding.note(step.contract->advice)
        .note("it must follow " + remover->label() +
                  "; move it after that step",
              remover->place);
    findings.finish(std::move(finding),
                    findings.remedies.moveAfter(step, *remover));
  } else if (expected.awaited >= Presence::Possible &&
             expected.work == Presence::Absent) {
    std::vector<Lowering> passes =
        findLowerings({"tensor", Form::Tensor}, findings.registry, 1);
    findings
        .report(Presence::Possible, step,
                step.label() + " runs on " + what + ", and so does nothing")
        .note(step.contract->advice)
        .note(!passes.empty() && covers(awaited, {"tensor", Form::Tensor})
                  ? "add `" + passes.front().str() + "` before it"
                  : "");
  }
}

static void checkOnce(const Step &step, const Findings &findings) {
  std::string job =
      step.contract->role.empty() ? "'" + step.name + "'" : step.contract->role;
  const Forecast &forecast = findings.forecast;
  for (const Scope *fixpoint : step.scopesOf(Scope::Kind::Fixpoint)) {
    if (fixpoint->maxRounds > 1) {
      findings
          .report(forecast.of(step).runs, step,
                  job + " may run only once, but " + step.label() +
                      " stands in a fixpoint")
          .note("move it out of this fixpoint", fixpoint->place);
      return;
    }
  }
  for (const Step *earlier : findings.before(step)) {
    Presence first = forecast.of(*earlier).runs,
             second = forecast.of(step).runs;
    bool mayOverlap = haveSameAnchors(*earlier, step) ||
                      earlier->scopesOf(Scope::Kind::Anchor).empty() ||
                      step.scopesOf(Scope::Kind::Anchor).empty();
    // Two conditions may exclude each other, and an idle step did nothing.
    if (!hasRoleOf(earlier, step) || !mayOverlap ||
        std::max(first, second) != Presence::Certain ||
        forecast.of(*earlier).work < Presence::Possible)
      continue;
    findings
        .report(std::min(first, second), step,
                job + " may run only once, and " + earlier->label() +
                    " has done it before " + step.label())
        .note("remove one of the two; the first is here", earlier->place);
    return;
  }
}

static void checkRepeated(const Step &previous, const Step &step,
                          const Findings &findings) {
  auto separates = [](const std::shared_ptr<const Scope> &scope) {
    return scope->kind != Scope::Kind::Anchor;
  };
  if (step.contract->idempotent && !step.isPicked &&
      previous.number + 1 == step.number &&
      previous.summary() == step.summary() && haveSameAnchors(previous, step) &&
      llvm::equal(llvm::make_filter_range(previous.scopes, separates),
                  llvm::make_filter_range(step.scopes, separates))) {
    auto finding =
        findings.report(Presence::Possible, step,
                        step.label() + " is redundant: step " +
                            Twine(previous.number) + " has just done the same");
    finding.note("remove it");
    findings.finish(std::move(finding),
                    Remedy{.edits = {{Edit::Kind::Remove, &step}},
                           .text = "remove " + step.label(),
                           .isCertain = !findings.forecast.isAdvisory});
  }
}

static void checkAgreement(const Findings &findings) {
  const Forecast &forecast = findings.forecast;
  struct Choice {
    const Step *step;
    std::string value;
    bool isSet;
  };
  // Host and device code, under different anchors, may differ.
  std::map<std::pair<std::string, bool>, std::vector<Choice>> choices;
  for (const Step *step : forecast.passes) {
    if (!step->contract || forecast.of(*step).work < Presence::Possible)
      continue;
    for (const auto &[name, rule] : step->contract->options) {
      const OptionValue *option = step->findOption(name);
      bool isSet =
          option && !option->values.empty() && option->values.front() != "0";
      if (rule.agreesOn && (isSet || !forecast.input->hasDataLayout))
        choices[{name, llvm::is_contained(step->namesOf(Scope::Kind::Anchor),
                                          "gpu.module")}]
            .push_back(
                {step, isSet ? option->values.front() : *rule.agreesOn, isSet});
    }
  }

  bool matters = forecast.output.presenceOf(OpPattern::parse(
                     "builtin.<convertible-type>")) != Presence::Absent;
  for (const auto &[key, made] : choices) {
    auto set = llvm::find_if(made, [&](const Choice &a) {
      return a.isSet && llvm::any_of(made, [&](const Choice &b) {
               return a.value != b.value;
             });
    });
    if (set == made.end())
      continue;
    const std::string &name = key.first;
    auto differing = llvm::make_filter_range(
        made, [&](const Choice &other) { return other.value != set->value; });
    const Choice &other = *differing.begin();
    Presence certainty =
        std::min({forecast.of(*set->step).runs, forecast.of(*other.step).runs,
                  forecast.knowsInput && matters ? Presence::Certain
                                                 : Presence::Possible});
    auto finding = findings.report(
        certainty, *set->step,
        name + " must agree across passes, but " + set->step->label() +
            " has " + set->value + " and " + other.step->label() + " has " +
            other.value);
    std::vector<std::string> labels;
    for (const Choice &choice : differing)
      labels.push_back(choice.step->label());
    finding.note("set " + name + "=" + set->value + " on " +
                     listInWords(labels, "and") +
                     " too, or leave it unset everywhere",
                 other.step->place);
  }
}

void pipeline_run::checkOrder(const Findings &findings) {
  const Step *previous = nullptr;
  for (const Step *step : findings.forecast.passes) {
    if (step->contract && !step->isPicked) {
      checkRejected(*step, findings);
      checkAwaited(*step, findings);
      if (step->contract->once)
        checkOnce(*step, findings);
      if (previous)
        checkRepeated(*previous, *step, findings);
    }
    previous = step;
  }
  checkAgreement(findings);
}
