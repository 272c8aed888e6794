#include "core/check/Lowerings.h"

using namespace pipeline_run;

/// Whether `effects`, a case of `contract`, leave no op of that kind.
static bool getsRidOf(const ContractCase &effects, const Contract &contract,
                      const OpKind &kind, Registry &registry) {
  if (covers(effects.keeps, kind) || covers(effects.rejects, kind) ||
      covers(contract.cases.front().keeps, kind))
    return llvm::any_of(effects.removes, [&](const OpPattern &pattern) {
      return pattern.name == kind.name && pattern.covers(kind) &&
             !covers(effects.keeps, kind);
    });
  auto innerPassDoes = [&](const std::string &pass) {
    ContractPtr inner = registry.findContract(pass);
    return inner && llvm::any_of(inner->cases, [&](const ContractCase &own) {
             return (own.option.empty() || own.optionValue == "null") &&
                    getsRidOf(own, *inner, kind, registry);
           });
  };
  return covers(effects.removes, kind) ||
         (kind.form == Form::Tensor && covers(effects.bufferizes, kind)) ||
         llvm::any_of(effects.actsAs, innerPassDoes);
}

static bool createsDialect(const Contract &contract, StringRef dialect) {
  return covers(contract.cases.front().mayCreate, {dialect.str()});
}

/// Whether the pass leads to another back end than `target`, which is LLVM's by
/// default.
static bool leadsAstray(const Contract &contract, const Requirement *target) {
  return llvm::any_of(std::array{"emitc", "llvm", "spirv"}, [&](StringRef end) {
    return createsDialect(contract, end) &&
           (target && target->only ? target->forbids({end.str()})
                                   : end != "llvm");
  });
}

std::vector<Lowering> pipeline_run::findLowerings(const OpKind &kind,
                                                  Registry &registry,
                                                  size_t limit,
                                                  const Requirement *target) {
  std::vector<Lowering> found;
  for (const std::string &pass : registry.contractNames()) {
    if (found.size() == limit)
      break;
    ContractPtr contract = registry.findContract(pass);
    if (contract->kind != Contract::Kind::Lowering || contract->hostAccess ||
        leadsAstray(*contract, target))
      continue;
    auto effects = llvm::find_if(contract->cases, [&](const ContractCase &c) {
      // A pass that acts as another does more than is asked for.
      return (covers(c.removes, kind) || covers(c.bufferizes, kind)) &&
             getsRidOf(c, *contract, kind, registry);
    });
    if (effects == contract->cases.end() || !registry.findPass(pass))
      continue;
    if (effects->optionValue.empty() || effects->optionValue == "null")
      found.push_back({pass});
    else
      found.push_back({pass, effects->option, effects->optionValue});
  }
  return found;
}

const ContractCase *pipeline_run::findLoweringCase(const Step &step,
                                                   const OpKind &kind,
                                                   Registry &registry) {
  if (!step.contract || step.contract->kind != Contract::Kind::Lowering ||
      step.isPicked)
    return nullptr;
  const ContractCase *withOtherOptions = nullptr;
  for (const ContractCase &effects : step.contract->cases) {
    if (!getsRidOf(effects, *step.contract, kind, registry))
      continue;
    if (optionsSelect(step, effects))
      return &effects;
    if (!withOtherOptions && effects.optionValue != "null")
      withOtherOptions = &effects;
  }
  return withOtherOptions;
}

bool pipeline_run::lowers(const Step &step, const OpKind &kind,
                          Registry &registry) {
  const ContractCase *effects = findLoweringCase(step, kind, registry);
  return effects && optionsSelect(step, *effects);
}

bool pipeline_run::convertsToLLVM(const Contract &contract) {
  return contract.role == "conversion to LLVM";
}

bool pipeline_run::isIdle(const Step &step, const Forecast &forecast) {
  // A built-in recipe serves every input, so some of its steps are always idle.
  if (forecast.of(step).work != Presence::Absent || step.isPicked ||
      step.place.isBuiltIn())
    return false;
  return !step.contract ||
         (step.contract->kind == Contract::Kind::Optimization &&
          llvm::none_of(step.contract->cases, [&](const ContractCase &effects) {
            return effects.mayIdle && optionsSelect(step, effects);
          }));
}

/// The last conversion of a plan that is evidently meant to leave only LLVM. A
/// test of one or two conversions leaves other ops on purpose.
static const Step *findEndOfLLVMLowering(const Forecast &forecast) {
  std::set<StringRef> steps;
  const Step *last = nullptr;
  for (const Step *step : forecast.passes) {
    if (!step->contract || step->isPicked)
      continue;
    if (createsDialect(*step->contract, "spirv") ||
        createsDialect(*step->contract, "emitc"))
      return nullptr;
    if (convertsToLLVM(*step->contract) ||
        step->name == "reconcile-unrealized-casts")
      last = step;
    else if (step->name != "convert-scf-to-cf")
      continue;
    if (!step->findOption("filter-dialects"))
      steps.insert(step->name);
  }
  bool isEvident = steps.size() >= 3 || steps.contains("convert-to-llvm") ||
                   (steps.contains("reconcile-unrealized-casts") &&
                    (steps.contains("convert-func-to-llvm") ||
                     steps.contains("convert-scf-to-cf")));
  return isEvident ? last : nullptr;
}

Goal pipeline_run::findGoal(const std::optional<Requirement> &target,
                            const Forecast &forecast, bool mayImply) {
  const Step *last = !target && mayImply && forecast.knowsInput
                         ? findEndOfLLVMLowering(forecast)
                         : nullptr;
  if (!last)
    return {target};
  return {Requirement{Requirement::translatableToLLVM(), {}, {}, last->place},
          /*isImplied=*/true};
}

std::vector<OpKind> pipeline_run::findLeftovers(const Forecast &forecast,
                                                const Goal &goal,
                                                Registry &registry) {
  auto isUnwanted = [&](const OpKind &kind, const Step *origin) {
    // OpenMP ops may stay beside LLVM's, but not with types that LLVM lacks.
    if (goal.target)
      return goal.target->forbids(
          kind.dialect() == "omp" && kind.isFeature() ? OpKind{"arith"} : kind);
    if (!origin || origin->place.isBuiltIn() || origin->isPicked)
      return false;
    return std::any_of(
        forecast.passes.begin(), llvm::find(forecast.passes, origin),
        [&](const Step *step) { return lowers(*step, kind, registry); });
  };
  std::vector<OpKind> leftovers;
  for (const auto &[kind, fact] : forecast.output.facts())
    if (fact.presence >= Presence::Possible &&
        kind.name != "builtin.<convertible-type>" &&
        isUnwanted(kind, fact.origin))
      leftovers.push_back(kind);
  return leftovers;
}
