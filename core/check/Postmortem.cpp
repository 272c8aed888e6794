#include "core/check/Postmortem.h"

#include "core/check/Remedies.h"
#include "core/ir/Features.h"

using namespace pipeline_run;

/// A function that holds only ops of `kind`, with the features seen in `left`.
static std::shared_ptr<InputSurvey>
surveyAlone(const OpKind &kind, const Inventory &left, Registry &registry) {
  auto survey = std::make_shared<InputSurvey>(
      InputSurvey{.isKnown = true,
                  .dialects = registry.dialectNames(),
                  .containers = {{AnchorPath{"func.func"}, 1}},
                  .placesOfCode = {AnchorPath{"func.func"}}});
  survey->ops.add({"func.func"}, {Presence::Unknown});
  for (const OpKind &other : llvm::make_first_range(left.counts))
    if (withoutFeature(other.name) == kind.name ||
        other.name == "builtin.<convertible-type>")
      survey->ops.add(other, {Presence::Possible});
  return survey;
}

/// A pass that is meant for that very op, and is not among `steps`.
static std::string findSpecialist(const OpKind &kind, ArrayRef<Step> steps,
                                  Registry &registry) {
  for (const std::string &pass : registry.contractNames()) {
    ContractPtr contract = registry.findContract(pass);
    if (contract->kind == Contract::Kind::Lowering && registry.findPass(pass) &&
        llvm::is_contained(toStrings(contract->needs), kind.name) &&
        llvm::none_of(steps,
                      [&](const Step &step) { return step.name == pass; }))
      return pass;
  }
  return "";
}

std::string Postmortem::explain(const OpKind &kind, ArrayRef<Step> steps,
                                const Step *origin) {
  bool knowsOrigin = !steps.empty();
  // The ops were there from their origin on, even where the forecast would lose
  // track of them. So it starts after both.
  std::shared_ptr<InputSurvey> survey = surveyAlone(kind, left, registry);
  auto dropThrough = [&](unsigned number) {
    steps = steps.drop_while(
        [&](const Step &step) { return step.number <= number; });
  };
  dropThrough(origin ? origin->number : 0);
  Forecast forecast(steps, survey, registry);
  while (forecast.blindSpot) {
    dropThrough(forecast.blindSpot->number);
    forecast = Forecast(steps, survey, registry);
  }
  Goal goal{requirement};
  RemedyFinder finder(steps, forecast, goal, registry);
  for (const OpKind &leftover : findLeftovers(forecast, goal, registry)) {
    if (withoutFeature(leftover.name) != kind.name)
      continue;
    std::vector<Lowering> passes =
        findLowerings(leftover, registry, 1, &requirement);
    std::optional<Cure> cure =
        knowsOrigin ? finder.cure(leftover, nullptr) : std::nullopt;
    if (cure && !llvm::is_contained(found, cure->remedy.text))
      found.push_back(cure->remedy.text);
    bool isListed = llvm::any_of(steps, [&](const Step &step) {
      return !passes.empty() && step.name == passes.front().pass;
    });
    return passes.empty() || isListed
               ? ""
               : "; `" + passes.front().str() + "` lowers it";
  }

  // By the contracts they should be gone, so these are of a special form.
  const auto *expected = llvm::find_if(
      steps, [&](const Step &step) { return lowers(step, kind, registry); });
  std::string specialist = findSpecialist(kind, steps, registry);
  if (expected != steps.end())
    return "; " + expected->label() + " does not take this form of it" +
           (specialist.empty() ? "" : ", so try `" + specialist + "` before");
  for (const Lowering &lowering :
       findLowerings(kind, registry, 1, &requirement))
    return "; `" + lowering.str() + "` lowers it";
  return "";
}

/// The op that a dialect conversion has given up on.
static std::optional<OpKind> findIllegalOp(ArrayRef<Diagnostic> messages) {
  for (const Diagnostic &diagnostic : messages) {
    auto [name, rest] = StringRef(diagnostic.message)
                            .split("failed to legalize operation '")
                            .second.split('\'');
    if (!name.empty())
      return OpKind{name.str(),
                    rest.contains("tensor<") || name.starts_with("tosa.")
                        ? Form::Tensor
                        : Form::Plain};
  }
  return std::nullopt;
}

std::string pipeline_run::adviseOnFailure(const Step &step,
                                          ArrayRef<Diagnostic> messages,
                                          ArrayRef<Step> steps,
                                          Registry &registry) {
  std::optional<OpKind> kind = findIllegalOp(messages);
  if (!kind)
    return "";
  for (const Step &later : steps)
    if (later.number > step.number && later.name != step.name &&
        lowers(later, *kind, registry))
      return later.label() + " lowers " + kind->str() + "; move it before " +
             step.label();

  // A pass for another target would not bring the ops nearer to this one.
  constexpr size_t maxPasses = 3;
  for (const Lowering &lowering : findLowerings(*kind, registry, maxPasses)) {
    if (lowering.pass == step.name)
      break;
    bool hasRun = llvm::any_of(steps, [&](const Step &earlier) {
      return earlier.number + 1 == step.number && earlier.name == lowering.pass;
    });
    if (!hasRun)
      return "`" + lowering.str() + "` lowers " + kind->str() +
             "; add it before " + step.label();
  }
  return "";
}

std::string pipeline_run::unmatchedAnchorMessage(StringRef anchor) {
  return ("the anchor '" + anchor +
          "' matches no op, so the steps under it do nothing")
      .str();
}
