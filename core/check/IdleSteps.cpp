#include "core/check/Findings.h"
#include "core/check/Postmortem.h"
#include "core/support/Text.h"

#include "llvm/ADT/StringExtras.h"

using namespace pipeline_run;

/// The first of `steps` whose `list` of changes has an op of `patterns`.
static const Step *findChange(ArrayRef<const Step *> steps,
                              std::vector<OpKind> OpSet::Changes::*list,
                              ArrayRef<OpPattern> patterns,
                              const Forecast &forecast) {
  auto isSought = [&](const OpKind &kind) {
    return list == &OpSet::Changes::created ? covers(patterns, kind)
                                            : overlaps(patterns, kind);
  };
  const auto *found = llvm::find_if(steps, [&](const Step *step) {
    return llvm::any_of(forecast.of(*step).changes.*list, isSought);
  });
  return found == steps.end() ? nullptr : *found;
}

/// Suggests a pass that creates what `step` needs, at best one that could stand
/// in for an earlier step.
static void suggestCreator(const Step &step, const Findings &findings,
                           Diagnostics::Builder &finding) {
  const OpPatterns &needs = step.contract->needs;
  auto isNeeded = [&](const OpPattern &made) {
    return covers(
        needs, {made.name,
                made.form.value_or(needs.front().form.value_or(Form::Plain))});
  };
  std::string fallback;
  for (const std::string &name : findings.registry.contractNames()) {
    ContractPtr contract = findings.registry.findContract(name);
    const ContractCase &always = contract->cases.front();
    if (name == step.name || (llvm::none_of(always.mayCreate, isNeeded) &&
                              llvm::none_of(always.creates, isNeeded)))
      continue;
    for (const Step *earlier : findings.before(step)) {
      if (earlier->contract && earlier->name != name &&
          !contract->needs.empty() &&
          toStrings(earlier->contract->needs) == toStrings(contract->needs)) {
        finding.note("use `" + name + "` in place of " + earlier->label() +
                         ", or remove this step",
                     earlier->place);
        return;
      }
    }
    if (fallback.empty() && !StringRef(name).starts_with("tosa"))
      fallback = name;
  }
  finding.note(
      fallback.empty()
          ? "remove the step, or add the pass that creates them before it"
          : "add a pass that creates them, such as `" + fallback +
                "`, before this step, or remove it");
}

static void reportIdle(const Step &step, const Findings &findings) {
  const Forecast &forecast = findings.forecast;
  bool lacksAnchor = forecast.of(step).lacksOwnAnchor;
  OpPatterns needs = lacksAnchor
                         ? OpPatterns{OpPattern::parse(step.pass->anchor())}
                         : step.contract->needs;
  auto finding =
      findings.report(Presence::Possible, step,
                      step.label() + " has nothing to work on: no " +
                          listInWords(toStrings(needs), "or") + " exists here");
  std::optional<Remedy> remedy;
  if (const Step *creator = findChange(
          findings.after(step), &OpSet::Changes::created, needs, forecast)) {
    finding.note("its prerequisite comes later; move it after " +
                     creator->label(),
                 creator->place);
    remedy = findings.remedies.moveAfter(step, *creator);
  } else if (const Step *remover =
                 findChange(findings.before(step), &OpSet::Changes::removed,
                            needs, forecast)) {
    finding.note(remover->label() +
                     " has removed them; move this step before it",
                 remover->place);
    remedy = findings.remedies.moveBefore(step, *remover);
  } else if (!lacksAnchor) {
    suggestCreator(step, findings, finding);
  } else {
    finding.note("remove the step");
  }
  findings.finish(std::move(finding), std::move(remedy));
}

static void reportUnmatched(const Scope &anchor, const Step &step,
                            const Findings &findings) {
  const Forecast &forecast = findings.forecast;
  auto finding = findings.diagnostics.warning(
      anchor.place, unmatchedAnchorMessage(anchor.name));
  step.noteIncludes(finding);
  if (const Step *remover =
          findChange(findings.before(step), &OpSet::Changes::removed,
                     OpPattern::parse(anchor.name), forecast)) {
    const std::vector<OpKind> &created = forecast.of(*remover).changes.created;
    auto successor = llvm::find_if(created, [&](const OpKind &kind) {
      return StringRef(kind.name).split('.').second ==
             StringRef(anchor.name).split('.').second;
    });
    finding.note(remover->label() + " has removed every " + anchor.name + "; " +
                     (successor == created.end()
                          ? ""
                          : "anchor on " + successor->name + ", or ") +
                     "move these steps before it",
                 remover->place);
    return;
  }
  if (const Step *creator =
          findChange(findings.after(step), &OpSet::Changes::created,
                     OpPattern::parse(anchor.name), forecast)) {
    finding.note(creator->label() +
                     " creates it later; move these steps after that",
                 creator->place);
    return;
  }
  for (const auto &[path, count] : forecast.input->containers) {
    if (path.back() != anchor.name)
      continue;
    finding.note("an anchor matches direct children only, and " + Twine(count) +
                 " " + anchor.name + (count == 1 ? " lies" : " lie") +
                 " under " +
                 (path.size() > 1 ? path[path.size() - 2] : "the root") +
                 "; nest through it, as in " + llvm::join(path, "(") + "(..." +
                 std::string(path.size(), ')') + ", or drop the anchor");
    return;
  }
  finding.note(anchor.name == "builtin.module"
                   ? "the outermost builtin.module is the root, and this one "
                     "stands for modules inside it; remove it"
                   : "the IR holds no " + anchor.name +
                         " here; remove these steps, or choose another anchor");
}

void pipeline_run::checkIdleSteps(const Findings &findings) {
  for (const auto &[anchor, outcome] : findings.forecast.anchors)
    if (auto [step, mayMatch] = outcome;
        !mayMatch && !anchor->place.isBuiltIn())
      reportUnmatched(*anchor, *step, findings);

  for (const Step *step : findings.forecast.passes)
    if (isIdle(*step, findings.forecast))
      reportIdle(*step, findings);
}
