#include "core/plan/Names.h"

#include "core/ir/Features.h"
#include "core/recipe/BuiltIn.h"
#include "core/recipe/Parameters.h"
#include "core/support/Text.h"
#include "core/tool/Tool.h"

#include "mlir/IR/SymbolTable.h"
#include "mlir/Pass/PassManager.h"
#include "llvm/ADT/StringExtras.h"

using namespace pipeline_run;

void NameChecker::reportUnknownPass(const Node &name) {
  ContractPtr contract = registry.findContract(name.text);
  if (contract && !contract->retired.empty()) {
    diagnostics.error(name.place, "pass '" + name.text + "' no longer exists")
        .note(contract->retired);
    return;
  }
  auto error =
      diagnostics.error(name.place, "unknown pass '" + name.text + "'");
  static constexpr StringRef stepKinds[] = {"include", "stage",    "fixpoint",
                                            "require", "lower-to", "transform"};
  std::vector<std::string> candidates = registry.passNames();
  candidates.insert(candidates.end(), std::begin(stepKinds),
                    std::end(stepKinds));
  if (llvm::is_contained(stepKinds, name.text))
    error.note("that is a kind of step, which a recipe writes as '" +
               name.text + ": ...'");
  else if (llvm::is_contained(builtInRecipeNames(), name.text))
    error.note("that is a recipe; write 'include: " + name.text + "'");
  else if (StringRef(name.text).contains('.') && registry.findOp(name.text))
    error.note("that is an op; nest passes under it with " + name.text +
               "(...) or 'anchor:'");
  else if (const Tool *owner = registry.ownerOf(name.text).tool();
           owner != registry.tool())
    error.note(owner && owner->name().empty()
                   ? "that is a pass of the recipe's own tool; move it out of "
                     "this 'tool:'"
                   : "that is a pass of " +
                         (owner ? owner->program() : engineToolName) +
                         "; put it in the 'steps' of a 'tool: " +
                         (owner ? owner->name() : engineToolName) + "'");
  else if (std::string suggestion = didYouMean(name.text, candidates);
           !suggestion.empty())
    error.note(suggestion);
  else if (const Tool *tool = registry.tool())
    error.note("`pipeline-run list passes --tool " +
               shellQuote(tool->program()) + "` shows the tool's passes");
  else
    error.note("`pipeline-run list passes --grep TEXT` searches the passes; "
               "--load-plugin adds more, and --tool uses another compiler's");
}

Registry *NameChecker::findTool(const Node &name) {
  if (name.text == engineToolName)
    return &registry.engine();
  if (Registry *found =
          name.text.empty() ? nullptr : registry.findTool(name.text))
    return found;
  std::vector<std::string> bound;
  for (const Tool *tool : registry.tools())
    bound.push_back(tool->name().str());
  diagnostics
      .error(name.place, "no program is given for the tool '" + name.text + "'")
      .note(didYouMean(name.text, bound))
      .note("a recipe alone starts no program; pass --tool " +
            (isParameterName(name.text) ? name.text + "=PROGRAM"
                                        : "NAME=PROGRAM, and write NAME here"));
  return nullptr;
}

LogicalResult NameChecker::checkTools() {
  LogicalResult result = success();
  for (const Tool *tool : registry.tools())
    if (!tool->problem().empty())
      result = diagnostics.error("the tool '" + tool->program() + "' " +
                                 tool->problem());
  return result;
}

std::string NameChecker::suggestOp(StringRef typo) {
  std::string nearest = registry.nearestOp(typo);
  return nearest.empty() ? "" : "did you mean '" + nearest + "'?";
}

void NameChecker::checkPattern(const OpPattern &pattern, Severity severity) {
  OpKind kind{pattern.name};
  if (pattern.name.empty())
    return;
  if (kind.isFeature()) {
    if (std::vector<std::string> features = featureNames();
        !llvm::is_contained(features, withoutOp(kind.name)))
      diagnostics
          .emit(severity, pattern.place,
                "there is no feature '" + kind.name + "'")
          .note(didYouMean(kind.name, features))
          .note("the features are " + listInWords(features, "and"));
    else
      checkPattern({withoutFeature(kind.name).str(), {}, pattern.place},
                   severity);
  } else if (!registry.hasDialect(kind.dialect())) {
    if (!allowUnregistered)
      diagnostics
          .emit(severity, pattern.place,
                "there is no dialect '" + kind.dialect() + "'")
          .note(didYouMean(kind.dialect(), registry.dialectNames()))
          .note("for a dialect of your own, pass --load-plugin or "
                "--allow-unregistered-dialect");
  } else if (!kind.isDialect() && !registry.allowsOp(kind.name)) {
    diagnostics
        .emit(severity, pattern.place,
              "'" + kind.name + "' is not a registered op")
        .note(suggestOp(kind.name));
  }
}

void NameChecker::checkPatterns(ArrayRef<OpPattern> patterns) {
  for (const OpPattern &pattern : patterns)
    checkPattern(pattern, Severity::Error);
}

/// A plugin's pass may load a dialect that the plugin does not register.
static bool dependsOn(const PassEntry &pass, StringRef dialect) {
  mlir::OpPassManager manager("builtin.module",
                              mlir::OpPassManager::Nesting::Implicit);
  std::string ignored;
  (void)pass.addTo(manager, "", ignored);
  mlir::DialectRegistry dialects;
  manager.getDependentDialects(dialects);
  return static_cast<bool>(dialects.getDialectAllocator(dialect));
}

void NameChecker::checkContract(const Node::Entry &written,
                                const Contract &contract) {
  const PassEntry *pass = registry.ownerOf(written.key).findPass(written.key);
  // Its plugin may just not be loaded, so only a near miss counts.
  if (!pass && contract.retired.empty() && contract.unneeded.empty())
    if (std::string suggestion = didYouMean(written.key, registry.passNames());
        !suggestion.empty())
      diagnostics
          .warning(written.keyPlace, "there is no pass '" + written.key +
                                         "', so this contract has no effect")
          .note(suggestion);
  contract.forEachPattern([&](const OpPattern &pattern) {
    // Without the pass's plugin, its dialects are missing too.
    StringRef dialect = StringRef(pattern.name).split('.').first;
    if (OpKind{pattern.name}.isFeature() || registry.hasDialect(dialect) ||
        (pass && !dependsOn(*pass, dialect)))
      checkPattern(pattern, Severity::Warning);
  });
  if (pass)
    checkOptionNames(written, contract, *pass);
}

void NameChecker::checkOptionNames(const Node::Entry &written,
                                   const Contract &contract,
                                   const PassEntry &pass) {
  auto known = llvm::map_to_vector(
      pass.options(), [](const OptionInfo &option) { return option.name; });
  auto check = [&](StringRef name) {
    if (!name.empty() && !pass.findOption(name))
      diagnostics
          .warning(written.keyPlace, "this contract names an option '" + name +
                                         "', which the pass does not have")
          .note(didYouMean(name, known));
  };
  // A pass may be bound to agree on a value that it has no option for.
  for (const auto &[name, rule] : contract.options)
    if (!rule.agreesOn)
      check(name);
  if (contract.separable)
    llvm::for_each(contract.separable->options, check);
  for (const ContractCase &effects : contract.cases) {
    check(effects.option);
    const OptionInfo *option = pass.findOption(effects.option);
    StringRef value = effects.optionValue;
    if (option && !option->choices.empty() && !value.empty() &&
        value != "null" && !llvm::is_contained(option->choices, value))
      diagnostics
          .warning(written.keyPlace, "option '" + effects.option +
                                         "' never has the value '" + value +
                                         "', which this contract names")
          .note(didYouMean(value, option->choices));
  }
}

LogicalResult NameChecker::checkAnchor(const Node &name) {
  if (name.text == "any")
    return success();
  std::optional<mlir::RegisteredOperationName> op = registry.findOp(name.text);
  if (!op && registry.mayBeToolsOp(name.text)) {
    // Only the tool knows its ops, so just a near miss counts.
    if (std::string suggestion = suggestOp(name.text);
        !suggestion.empty() &&
        registry.dialects().getDialectAllocator(OpKind{name.text}.dialect()))
      diagnostics.warning(name.place, "'" + name.text + "' is no op in MLIR 22")
          .note(suggestion);
    return success();
  }
  if (!op)
    return diagnostics
        .error(
            name.place,
            "'" + name.text +
                "' is not a registered op, so passes under it would never run")
        .note(registry.findPass(name.text)
                  ? "that is a pass; its options go in braces, not parentheses"
                  : suggestOp(name.text));
  if (!op->hasTrait<mlir::OpTrait::IsIsolatedFromAbove>())
    return diagnostics
        .error(name.place,
               "'" + name.text +
                   "' is not isolated from above, so it cannot anchor passes")
        .note("anchor them on the function or module that holds it");
  return success();
}

LogicalResult NameChecker::checkPlacement(const Step &step) {
  SmallVector<const Scope *> anchors = step.scopesOf(Scope::Kind::Anchor);
  std::optional<mlir::RegisteredOperationName> anchor =
      anchors.empty() ? std::nullopt : registry.findOp(anchors.back()->name);
  if (!anchor && (!step.tool() || anchors.empty()))
    return success();

  auto refuse = [&](const Twine &need) -> LogicalResult {
    return diagnostics
        .error(step.place, "'" + step.name + "' " + need +
                               ", so it cannot run under '" +
                               anchors.back()->name + "'")
        .note("unnest it: move it out of this anchor", anchors.back()->place);
  };
  bool holdsSymbols = !anchor || anchor->hasTrait<mlir::OpTrait::SymbolTable>();
  if (step.contract && step.contract->needsSymbolTable && !holdsSymbols)
    return refuse("needs a symbol table, such as a module");
  StringRef op = anchors.back()->name;
  StringRef own =
      step.tool() ? step.tool()->nestingOf(step.name, op) : step.pass->anchor();
  if ((step.tool() ? own.empty() : registry.canRunOn(*step.pass, op)) ||
      (holdsSymbols && own != "builtin.module"))
    return success();
  return refuse("runs on " + (own.empty() || own == "any" ? "other ops" : own));
}

LogicalResult NameChecker::checkNoHostAccess(StringRef text, const Step &step) {
  auto isNameCharacter = [](char c) {
    return llvm::isAlnum(c) || c == '-' || c == '_';
  };
  while (!(text = text.drop_until(isNameCharacter)).empty()) {
    StringRef word = text.take_while(isNameCharacter);
    text = text.drop_front(word.size());
    ContractPtr contract = registry.findContract(word);
    if ((contract && contract->hostAccess) ||
        (word == step.name && step.contract && step.contract->hostAccess))
      return diagnostics
          .error(step.place, "'" + word +
                                 "' starts programs or writes files, which a "
                                 "recipe alone may not")
          .note("if you trust this recipe, pass --allow-host-access");
  }
  return success();
}
