#include "core/authoring/Explain.h"

#include "core/report/Json.h"
#include "core/support/Text.h"

#include "llvm/Support/FormatVariadic.h"

using namespace pipeline_run;
namespace json = llvm::json;

static std::string describe(const Scope &scope) {
  switch (scope.kind) {
  case Scope::Kind::Include:
    return "include " + scope.name;
  case Scope::Kind::Stage:
    return "stage " + scope.name;
  case Scope::Kind::Tool:
    return "in the tool " + scope.name;
  case Scope::Kind::Anchor:
    return "on each " + scope.name;
  case Scope::Kind::Fixpoint:
    return "fixpoint, at most " + countOf(scope.maxRounds, "round");
  case Scope::Kind::When:
  case Scope::Kind::Unless:
    return (scope.kind == Scope::Kind::When ? "when the IR has "
                                            : "unless the IR has ") +
           listInWords(toStrings(scope.has), "or");
  }
  llvm_unreachable("unknown scope");
}

/// The passes that a `lower-to` is likely to run. Each runs only if it has
/// work.
static std::vector<const Step *> likelyPicks(const Step &step,
                                             const Forecast &forecast) {
  std::vector<const Step *> picks = forecast.of(step).picks;
  if (forecast.knowsInput && llvm::any_of(picks, [&](const Step *pick) {
        return forecast.of(*pick).work >= Presence::Possible;
      }))
    std::erase_if(picks, [&](const Step *pick) {
      return forecast.of(*pick).work < Presence::Possible;
    });
  return picks;
}

static void printSteps(ArrayRef<Step> steps, unsigned depth,
                       const Forecast &forecast, raw_ostream &os) {
  auto printLine = [&](const std::string &number, unsigned indent,
                       const std::string &text, const Place &place) {
    std::string line = llvm::formatv(
        "{0,4}  {1,-60}  {2}", number,
        std::string(size_t{2} * indent, ' ') + text, place.fileAndLine());
    os << StringRef(line).rtrim() << '\n';
  };
  (void)forEachGroup(
      steps, depth, [&](const Scope *scope, ArrayRef<Step> group) {
        if (scope) {
          printLine("", depth, describe(*scope) + ":", scope->place);
          printSteps(group, depth + 1, forecast, os);
          return success();
        }
        const Step &step = group.front();
        printLine(std::to_string(step.number), depth, step.summary(),
                  step.place);
        if (step.kind == Step::Kind::LowerTo && !forecast.knowsInput)
          printLine("", depth + 1, "(its passes depend on the input)", {});
        else
          for (const Step *pick : likelyPicks(step, forecast))
            printLine("", depth + 1, "- " + pick->summary(), {});
        return success();
      });
}

void pipeline_run::printPlan(const Plan &plan, const Forecast &forecast,
                             raw_ostream &os) {
  os << plan.name << ": " << countOf(plan.steps.size(), "step") << '\n';
  printSteps(plan.steps, 0, forecast, os);
}

static json::Object describePassAsJson(const Step &step) {
  json::Object options;
  for (const OptionValue &option : step.options) {
    json::Array values;
    for (const std::string &value : option.values)
      values.push_back(option.info->type <= OptionInfo::Type::Number
                           ? toJson(Node::scalar(value))
                           : value);
    options[option.info->name] =
        option.info->isList ? json::Value(std::move(values)) : values.front();
  }
  return json::Object{{"name", step.name},
                      {"options", std::move(options)},
                      {"summary", validUTF8(step.summary())}};
}

void pipeline_run::printPlanAsJson(const Plan &plan, const Forecast &forecast,
                                   raw_ostream &os) {
  json::Array steps;
  for (const Step &step : plan.steps) {
    json::Object entry = describePassAsJson(step);
    std::vector<std::string> stages = step.namesOf(Scope::Kind::Stage);
    entry["number"] = step.number;
    entry["source"] = validUTF8(step.place.fileAndLine());
    entry["stage"] = stages.empty() ? json::Value(nullptr) : stages.front();
    entry["stages"] = toJson(stages);
    entry["anchors"] = toJson(step.namesOf(Scope::Kind::Anchor));
    entry["scopes"] = toJson(llvm::map_to_vector(
        step.scopes, [](const auto &scope) { return describe(*scope); }));
    if (step.kind == Step::Kind::LowerTo && forecast.knowsInput)
      entry["passes"] = json::Array(llvm::map_range(
          likelyPicks(step, forecast), [](const Step *pick) -> json::Value {
            return describePassAsJson(*pick);
          }));
    steps.push_back(std::move(entry));
  }
  os << llvm::formatv("{0:2}\n",
                      json::Value(json::Object{{"recipe", validUTF8(plan.name)},
                                               {"steps", std::move(steps)}}));
}

std::optional<std::string>
pipeline_run::planAsPipelineText(const Plan &plan, const Forecast &forecast,
                                 Registry &registry, Diagnostics &diagnostics) {
  auto nestingOf = [&](const Step &step) {
    return forecast.nestingOf(step, registry);
  };
  auto picksOf = [&](const Step &step) {
    return forecast.knowsInput ? &forecast.of(step).picks : nullptr;
  };
  return toPipelineText(plan.steps, {nestingOf, picksOf}, diagnostics);
}
