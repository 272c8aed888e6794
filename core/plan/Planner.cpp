#include "core/plan/Planner.h"

#include "core/plan/StepReader.h"
#include "core/recipe/BuiltIn.h"
#include "core/support/Text.h"
#include "core/tool/Tool.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace pipeline_run;

std::vector<std::string> pipeline_run::loweringLevels() {
  std::vector<std::string> levels;
  for (const std::string &path : builtInFilesIn("lowering/"))
    levels.push_back(llvm::sys::path::stem(path).str());
  return levels;
}

using PassesByAnchor = std::map<std::string, std::vector<std::string>>;

static void collectPasses(ArrayRef<StepSyntax> steps, const std::string &anchor,
                          PassesByAnchor &passes) {
  for (const StepSyntax &step : steps) {
    if (step.kind == StepSyntax::Kind::Pass) {
      passes[anchor].push_back(step.name.text);
      passes["builtin.module"].push_back(step.name.text);
    } else if (step.kind != StepSyntax::Kind::Tool) {
      collectPasses(step.steps,
                    step.kind == StepSyntax::Kind::Anchor ? step.name.text
                                                          : anchor,
                    passes);
    }
  }
}

/// Asks `tool` about all the passes of `steps` at once, and not step by step.
static void findNestings(Tool &tool, ArrayRef<StepSyntax> steps) {
  PassesByAnchor passes;
  collectPasses(steps, "builtin.module", passes);
  for (const auto &[anchor, names] : passes)
    tool.findNestings(names, anchor);
}

/// Whether `syntax` only stands for the steps of some pipeline text, and so
/// counts towards no limit.
static bool isMereGrouping(const StepSyntax &syntax) {
  return syntax.kind == StepSyntax::Kind::Root ||
         syntax.kind == StepSyntax::Kind::Sequence;
}

namespace {
/// Walks a recipe's steps, and appends to the plan those that will run.
class Planner {
public:
  Planner(const PlanOptions &options, Loader &loader, Registry &registry,
          Diagnostics &diagnostics)
      : options(options), loader(loader), registry(&registry),
        diagnostics(diagnostics) {}

  Plan build(const Recipe &recipe, ArrayRef<Node::Entry> arguments) {
    plan.name = recipe.name;
    plan.allowsHostAccess = options.allowHostAccess;
    expandRecipe(recipe, arguments, {});
    if (!owner && unusableTools.empty())
      (void)names().checkTools();
    return std::move(plan);
  }

  bool sawErrors = false;
  /// The `lower-to` step whose candidates are being planned, if any.
  const Step *owner = nullptr;

private:
  NameChecker names() const {
    return {*registry, options.allowUnregisteredDialects, diagnostics};
  }

  StepReader reader() const {
    return {
        *registry, names(), *parameters, diagnostics, options.allowHostAccess,
        enabled};
  }

  Parameters::Values targetValues() const {
    const Target &target = options.target;
    return {{"target.triple", Node::scalar(target.triple)},
            {"target.cpu", Node::scalar(target.cpu)},
            {"target.features", Node::scalar(target.features)},
            {"target.opt-level", Node::scalar(Twine(target.optLevel))}};
  }

  void expandRecipe(const Recipe &recipe, ArrayRef<Node::Entry> arguments,
                    const Place &caller) {
    sawErrors |= recipe.hasErrors;
    bool inherits = recipe.isLighthouse && parameters;
    Parameters::Values visible =
        inherits ? parameters->values() : targetValues();
    if (!caller && !owner)
      for (const std::string &name : options.malformedSettings)
        visible[name].reset();
    Parameters own(recipe, arguments, std::move(visible), caller, diagnostics);
    llvm::SaveAndRestore<const Parameters *> bound(parameters, &own);
    for (const std::optional<Node> &value :
         llvm::make_second_range(own.values()))
      visited += caller && value ? value->str().size() / 256 : 0;
    includeChain.push_back(&recipe);
    readContracts(recipe.contracts);
    for (const Node &hazard : recipe.acknowledge.asList())
      if (succeeded(expectScalar(hazard, "a hazard's name", diagnostics)))
        plan.acknowledged.push_back(hazard);
    std::optional<Requirement> target = readTarget(recipe.target);
    if (!caller)
      plan.target = std::move(target);
    // A built-in recipe is written for our own passes.
    if (registry->tool() && Place{recipe.source}.isBuiltIn())
      expandInTool(Node::scalar(engineToolName, caller), recipe.steps);
    else
      expandFor(*registry, recipe.steps);
    includeChain.pop_back();
  }

  void expandInTool(const Node &name, ArrayRef<StepSyntax> steps) {
    // Steps that are switched off may well lack their tool.
    if (!enabled && name.text != engineToolName &&
        !registry->findTool(name.text))
      return;
    Registry *passes = names().findTool(name);
    if (!passes)
      return;
    enter({Scope::Kind::Tool, name.place, name.text});
    expandFor(*passes, steps);
    scopes.pop_back();
  }

  /// Expands `steps`, whose passes are those of `passes`.
  void expandFor(Registry &passes, ArrayRef<StepSyntax> steps) {
    llvm::SaveAndRestore switched(registry, &passes);
    if (Tool *tool = passes.tool())
      findNestings(*tool, steps);
    expand(steps);
  }

  void readContracts(const Node &node) {
    if (failed(expectMap(node, "'contracts'", diagnostics)))
      return;
    for (const Node::Entry &entry : node.entries) {
      ContractPtr contract = readContract(entry.value, diagnostics);
      names().checkContract(entry, *contract);
      contracts[entry.key] = std::move(contract);
    }
  }

  std::optional<Requirement> readTarget(const Node &written) {
    std::optional<Node> node = parameters->substitute(written);
    if (!node || node->isNull())
      return std::nullopt;
    OpPatterns allowed = reader().readOps(*node, "'target'");
    if (node->text == "llvm")
      allowed = Requirement::translatableToLLVM();
    return Requirement{std::move(allowed), {}, {}, written.place};
  }

  bool exceedsLimit(size_t work, const Place &place) {
    if (work > maxNodes && !tooLarge)
      diagnostics.error(
          place, "the recipe expands to more than the limit of 100,000 steps");
    return tooLarge |= work > maxNodes;
  }

  void expand(ArrayRef<StepSyntax> steps) {
    for (const StepSyntax &syntax : steps) {
      visited += !isMereGrouping(syntax);
      if (exceedsLimit(visited, syntax.place))
        return;
      size_t depth = scopes.size();
      llvm::SaveAndRestore wasEnabled(enabled);
      enterCondition(syntax.when, Scope::Kind::When, "'when'");
      enterCondition(syntax.unless, Scope::Kind::Unless, "'unless'");
      expand(syntax);
      scopes.resize(depth);
    }
  }

  /// Opens a scope for the rest of the current step.
  void enter(Scope scope) {
    scopes.push_back(std::make_shared<Scope>(std::move(scope)));
  }

  void enterCondition(const std::optional<Node> &written, Scope::Kind kind,
                      StringRef what) {
    if (!written)
      return;
    std::optional<Node> condition = parameters->substitute(*written);
    if (condition && condition->isMap()) {
      const Node *has = condition->find("has");
      if (succeeded(expectKeys(*condition, {"has"}, what, diagnostics)) &&
          (!has || has->asList().empty()))
        diagnostics.error(condition->place,
                          what + " needs 'has: DIALECT_OR_OP'");
      if (has)
        enter({kind, written->place, "", 0, reader().readOps(*has, "'has'")});
      return;
    }
    std::optional<bool> holds = condition ? condition->asBool() : std::nullopt;
    if (condition && !holds)
      diagnostics.error(
          written->place,
          what + " must be true, false or {has: DIALECT_OR_OP}, not " +
              condition->str());
    enabled &= holds == (kind == Scope::Kind::When);
  }

  void expand(const StepSyntax &syntax) {
    using Kind = StepSyntax::Kind;
    std::optional<Node> name = parameters->substitute(syntax.name);
    bool isNamed = name && (syntax.name.isNull() || name->isScalar());
    // A step that is switched off may well be named by an unset parameter.
    if (name && !isNamed && enabled)
      diagnostics
          .error(syntax.name.place, "this must be a name, but " +
                                        syntax.name.text + " is " + name->str())
          .note("it gets that value here", name->place);
    if (!isNamed)
      return expand(syntax.steps);
    bool nests = !syntax.steps.empty() || syntax.kind == Kind::Include;
    llvm::SaveAndRestore deeper(nesting,
                                nesting + (nests && !isMereGrouping(syntax)));
    if (nesting > maxNesting) {
      diagnostics.error(
          syntax.place,
          "this is nested or included beyond the limit of 64 levels");
      tooLarge = true;
      return;
    }

    switch (syntax.kind) {
    case Kind::Pass:
      return addPass(syntax, *name);
    case Kind::Include:
      return include(syntax, *name);
    case Kind::Transform:
      return addTransform(syntax, *name);
    case Kind::Require:
      return addRequire(syntax);
    case Kind::LowerTo:
      return addLowerTo(syntax, *name);
    case Kind::Tool:
      return expandInTool(*name, syntax.steps);
    case Kind::Root:
      if (llvm::none_of(scopes, [](const auto &scope) {
            return scope->kind == Scope::Kind::Anchor;
          }))
        break;
      [[fallthrough]];
    case Kind::Anchor:
      if (succeeded(names().checkAnchor(*name)))
        enter({Scope::Kind::Anchor, syntax.name.place, name->text});
      break;
    case Kind::Stage:
      enter({Scope::Kind::Stage, syntax.place, name->text});
      break;
    case Kind::Fixpoint:
      enter({Scope::Kind::Fixpoint, syntax.place, "",
             readMaxRounds(syntax.argument)});
      break;
    case Kind::Sequence:
      break;
    }
    expand(syntax.steps);
  }

  unsigned readMaxRounds(const Node &written) {
    constexpr unsigned defaultRounds = 10;
    std::optional<Node> max = parameters->substitute(written);
    if (!max || max->isNull())
      return defaultRounds;
    int64_t rounds = max->asInteger().value_or(0);
    if (enabled && (rounds < 1 || rounds > INT32_MAX))
      diagnostics.error(max->place,
                        "'max' must be an integer of at least 1, not " +
                            max->str());
    return rounds;
  }

  Step newStep(Step::Kind kind, StringRef name,
               const StepSyntax &syntax) const {
    if (owner)
      return {kind,         owner->number, name.str(),
              owner->place, scopes,        /*isPicked=*/true};
    return {kind, unsigned(plan.steps.size() + 1), name.str(), syntax.place,
            scopes};
  }

  void add(Step step) {
    for (const OptionValue &option : step.options)
      visited += option.values.size() / 16;
    visited += step.optionsText.size() / 1024;
    if (enabled)
      plan.steps.push_back(std::move(step));
  }

  void addPass(const StepSyntax &syntax, const Node &name) {
    Step step = newStep(Step::Kind::Pass, name.text, syntax);
    if (const Tool *tool = registry->tool(); tool && !tool->problem().empty()) {
      if (enabled && unusableTools.insert(tool).second)
        diagnostics.error(step.place, step.label() + " needs the tool '" +
                                          tool->program() + "', which " +
                                          tool->problem());
      return;
    }
    step.contract = contracts.lookup(name.text);
    if (succeeded(reader().readPass(step, name, syntax.argument)))
      add(std::move(step));
  }

  void include(const StepSyntax &syntax, const Node &name) {
    if (!enabled)
      return;
    std::optional<Node> arguments = parameters->substitute(syntax.argument);
    std::shared_ptr<const Recipe> recipe;
    {
      // Not finding the file is an error at the include itself.
      SourcePtr found =
          namesRecipeFile(name.text)
              ? loader.loadFile(name.text, syntax.name.place, includeChain)
              : nullptr;
      if (namesRecipeFile(name.text) && !found)
        return;
      std::optional<Diagnostics::Context> from;
      if (found)
        from.emplace(diagnostics, "included from here", syntax.name.place);
      recipe = loader.loadRecipe(name.text, syntax.name.place, includeChain);
    }
    sawErrors |= !recipe;
    if (!recipe || !arguments ||
        failed(expectMap(*arguments, "'with'", diagnostics)))
      return;

    if (llvm::is_contained(includeChain, recipe.get())) {
      auto cycle = llvm::map_to_vector(includeChain, [](const Recipe *link) {
        return link->source->name();
      });
      diagnostics
          .error(syntax.name.place,
                 "include cycle: " + llvm::join(cycle, " -> ") + " -> " +
                     recipe->source->name())
          .note(builtInFile(name.text)
                    ? "for the built-in recipe of that name, leave out '.yaml'"
                    : "");
      return;
    }
    Diagnostics::Context from(diagnostics, "included from here",
                              syntax.name.place);
    enter({Scope::Kind::Include, syntax.name.place, recipe->name});
    expandRecipe(*recipe, arguments->entries, syntax.name.place);
  }

  void addTransform(const StepSyntax &syntax, const Node &file) {
    Step step = newStep(Step::Kind::Transform, "transform", syntax);
    DefaultEntry fallback = includeChain.back()->isLighthouse
                                ? DefaultEntry::First
                                : DefaultEntry::Main;
    auto load = [&] {
      return loader.loadFile(file.text, syntax.name.place, includeChain);
    };
    if (succeeded(reader().readTransform(step, file, syntax.argument, fallback,
                                         load)))
      add(std::move(step));
  }

  void addRequire(const StepSyntax &syntax) {
    Step step = newStep(Step::Kind::Require, "require", syntax);
    if (succeeded(reader().readRequire(step, syntax.argument, syntax.place)))
      add(std::move(step));
  }

  void addLowerTo(const StepSyntax &syntax, const Node &level) {
    Step step = newStep(Step::Kind::LowerTo, "lower-to", syntax);
    std::vector<std::string> levels = loweringLevels();
    if (!llvm::is_contained(levels, level.text)) {
      diagnostics.error(level.place, "'lower-to' must be " +
                                         listInWords(levels, "or") + ", not " +
                                         level.str());
      return;
    }
    if (failed(reader().checkUnanchored(step)) || !enabled)
      return;
    step.argument = level.text;
    std::string file = "lowering/" + level.text + ".yaml";
    // Asked for from a built-in file, it cannot be hidden by one of the user's.
    std::shared_ptr<const Recipe> table =
        loader.loadRecipe(file, {builtInFile(file)});
    Planner inner(options, loader, *registry, diagnostics);
    inner.owner = owner ? owner : &step;
    Plan lowering = inner.build(*table, {});

    visited += lowering.steps.size();
    step.lowering = std::make_shared<Plan>(std::move(lowering));
    add(std::move(step));
  }

  const PlanOptions &options;
  Loader &loader;
  /// Of the tool that the present steps are for, or of our own engine.
  Registry *registry;
  Diagnostics &diagnostics;
  llvm::SmallPtrSet<const Tool *, 2> unusableTools;
  Plan plan;
  /// From `contracts:` in the recipes entered so far.
  llvm::StringMap<ContractPtr> contracts;

  const Parameters *parameters = nullptr;
  std::vector<std::shared_ptr<const Scope>> scopes;
  SmallVector<const Recipe *> includeChain;
  /// False inside a step that a constant condition switches off.
  bool enabled = true;
  unsigned nesting = 0;
  /// Steps so far, with large options counting as several.
  size_t visited = 0;
  bool tooLarge = false;
};
} // namespace

std::optional<Plan> pipeline_run::buildPlan(const Recipe &recipe,
                                            const PlanOptions &options,
                                            Loader &loader, Registry &registry,
                                            Diagnostics &diagnostics) {
  unsigned errorsBefore = diagnostics.errorCount();
  Planner planner(options, loader, registry, diagnostics);
  Plan plan = planner.build(recipe, options.settings);
  if (planner.sawErrors || !options.malformedSettings.empty() ||
      diagnostics.errorCount() > errorsBefore)
    return std::nullopt;
  return plan;
}
