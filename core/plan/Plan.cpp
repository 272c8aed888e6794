#include "core/plan/Plan.h"

#include "core/support/Text.h"

#include "llvm/ADT/StringExtras.h"

using namespace pipeline_run;

OpPatterns Requirement::translatableToLLVM() {
  OpPatterns allowed;
  for (StringRef ops :
       {"llvm", "omp", "x86vector", "amx", "arm_neon", "arm_sve", "arm_sme",
        "nvvm", "rocdl", "gpu.binary", "gpu.launch_func", "gpu.module"})
    allowed.push_back(OpPattern::parse(ops));
  return allowed;
}

bool Requirement::forbids(const OpKind &kind) const {
  if (covers(none, kind))
    return true;
  bool isAlwaysAllowed = kind.name == "builtin.module" ||
                         (kind.isFeature() && kind.dialect() == "builtin");
  return only && !isAlwaysAllowed && !overlaps(*only, kind) &&
         !(kind.isFeature() &&
           overlaps(*only, {kind.dialect().str(), kind.form}));
}

std::string Step::label() const {
  return ("step " + Twine(number) + " (" + name + ")").str();
}

std::string Step::summary() const {
  switch (kind) {
  case Kind::Pass:
    return optionsText.empty() ? name : name + "{" + optionsText + "}";
  case Kind::Transform:
    return "transform: " + schedule->name().str() +
           (argument.empty() ? "" : " @" + argument);
  case Kind::LowerTo:
    return "lower-to: " + argument;
  case Kind::Require:
    break;
  }
  std::vector<std::string> clauses;
  auto add = [&](StringRef key, const OpPatterns &patterns) {
    clauses.push_back(key.str() + ": [" +
                      llvm::join(toStrings(patterns), ", ") + "]");
  };
  if (requirement.only)
    add("only", *requirement.only);
  if (!requirement.none.empty())
    add("none", requirement.none);
  if (!requirement.some.empty())
    add("some", requirement.some);
  return "require: {" + llvm::join(clauses, ", ") + "}";
}

const OptionValue *Step::findOption(StringRef name) const {
  auto found = llvm::find_if(options, [&](const OptionValue &option) {
    return option.info->name == name;
  });
  return found == options.end() ? nullptr : &*found;
}

SmallVector<const Scope *> Step::scopesOf(Scope::Kind kind) const {
  SmallVector<const Scope *> found;
  for (const auto &scope : scopes)
    if (scope->kind == kind)
      found.push_back(scope.get());
  return found;
}

std::vector<std::string> Step::namesOf(Scope::Kind kind) const {
  std::vector<std::string> names;
  for (const Scope *scope : scopesOf(kind))
    names.push_back(scope->name);
  return names;
}

void Step::noteIncludes(Diagnostics::Builder &diagnostic) const {
  for (const auto &scope : llvm::reverse(scopes))
    if (scope->kind == Scope::Kind::Include)
      diagnostic.note("included from here", scope->place);
}

LogicalResult pipeline_run::forEachGroup(
    ArrayRef<Step> steps, unsigned depth,
    function_ref<LogicalResult(const Scope *, ArrayRef<Step>)> visit) {
  auto scopeOf = [&](const Step &step) {
    return depth < step.scopes.size() ? step.scopes[depth].get() : nullptr;
  };
  while (!steps.empty()) {
    const Scope *scope = scopeOf(steps.front());
    ArrayRef<Step> group = scope ? steps.take_while([&](const Step &step) {
      return scopeOf(step) == scope;
    })
                                 : steps.take_front();
    if (failed(visit(scope, group)))
      return failure();
    steps = steps.drop_front(group.size());
  }
  return success();
}

bool pipeline_run::isCheckpoint(ArrayRef<Step> steps, size_t count) {
  return count == 0 || count == steps.size() ||
         llvm::none_of(steps[count - 1].scopes, [&](const auto &scope) {
           return scope->dependsOnIR() &&
                  llvm::is_contained(steps[count].scopes, scope);
         });
}

/// The steps that a number or a stage's name stands for.
static std::optional<ArrayRef<Step>> findSteps(ArrayRef<Step> steps,
                                               StringRef flag, StringRef name,
                                               Diagnostics &diagnostics) {
  if (name.empty())
    return steps;
  if (size_t number = 0;
      !name.getAsInteger(10, number) && number >= 1 && number <= steps.size())
    return steps.slice(number - 1, 1);

  std::vector<std::string> stages;
  SmallVector<const Scope *> matches;
  for (const Step &step : steps) {
    for (const Scope *stage : step.scopesOf(Scope::Kind::Stage)) {
      if (!llvm::is_contained(stages, stage->name))
        stages.push_back(stage->name);
      if (stage->name == name) {
        matches.push_back(stage);
        break;
      }
    }
  }
  if (matches.empty()) {
    diagnostics.error(flag + " '" + name + "' names no stage or step")
        .note(didYouMean(name, stages))
        .note("the plan has " + countOf(steps.size(), "step") +
              (stages.empty()
                   ? " and no stages"
                   : " and the stages " + listInWords(stages, "and")) +
              "; `pipeline-run explain` shows it");
    return std::nullopt;
  }
  if (!llvm::all_equal(matches)) {
    diagnostics.error(flag + " '" + name + "' names more than one stage")
        .note("one is here", matches.front()->place)
        .note("another is here; give a step's number instead",
              matches.back()->place);
    return std::nullopt;
  }
  return steps
      .drop_until([&](const Step &step) {
        return llvm::is_contained(step.scopesOf(Scope::Kind::Stage),
                                  matches.front());
      })
      .take_front(matches.size());
}

std::optional<ArrayRef<Step>>
pipeline_run::selectSteps(const Plan &plan, StringRef from, StringRef to,
                          Diagnostics &diagnostics) {
  std::optional<ArrayRef<Step>> first =
      findSteps(plan.steps, "--from", from, diagnostics);
  std::optional<ArrayRef<Step>> last =
      findSteps(plan.steps, "--to", to, diagnostics);
  if (!first || !last)
    return std::nullopt;
  if (!plan.steps.empty() && first->begin() >= last->end()) {
    diagnostics.error("--from '" + from + "' comes after --to '" + to + "'");
    return std::nullopt;
  }
  return ArrayRef(first->begin(), last->end());
}
