#include "core/recipe/Recipe.h"

#include "core/recipe/Lighthouse.h"
#include "core/recipe/Parameters.h"
#include "core/recipe/Yaml.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace pipeline_run;

static std::string readText(const Node &map, StringRef key,
                            Diagnostics &diagnostics) {
  const Node *value = map.find(key);
  if (!value || value->isNull() ||
      failed(expectScalar(*value, "'" + key + "'", diagnostics)))
    return "";
  return StringRef(value->text).trim().str();
}

static Parameter readParameter(const Node::Entry &entry,
                               Diagnostics &diagnostics) {
  Parameter parameter{entry.key, entry.keyPlace};
  if (!isParameterName(entry.key))
    diagnostics
        .error(entry.keyPlace, "'" + entry.key + "' cannot name a parameter")
        .note("use letters, digits, '_' and '-', and start with a letter");
  const Node &value = entry.value;
  if (!value.isMap()) {
    parameter.defaultValue = value;
    return parameter;
  }
  {
    Diagnostics::Context hint(diagnostics,
                              "a map declares a parameter; a default that is a "
                              "map is written {default: {...}}",
                              {});
    (void)expectKeys(value, {"default", "description", "choices"},
                     "parameter '" + entry.key + "'", diagnostics);
  }
  parameter.description = readText(value, "description", diagnostics);
  if (const Node *defaultValue = value.find("default"))
    parameter.defaultValue = *defaultValue;
  if (const Node *choices = value.find("choices")) {
    if (choices->isList() && !choices->items.empty())
      parameter.choices = choices->items;
    else
      diagnostics.error(choices->place,
                        "'choices' must be a list of at least one value");
  }
  return parameter;
}

/// About how many steps and options reading `node` as pipeline text would make.
static size_t countWords(const Node &node) {
  size_t words = 0;
  bool inWord = false;
  for (char c : node.text) {
    bool wasInWord = std::exchange(inWord, !llvm::isSpace(c) && c != ',' &&
                                               c != '(' && c != '{');
    words += inWord && !wasInWord;
  }
  for (const Node &item : node.items)
    words += countWords(item);
  for (const Node::Entry &entry : node.entries)
    words += countWords(Node::scalar(entry.key)) + countWords(entry.value);
  return words;
}

static LogicalResult checkVersion(const Node &root, Diagnostics &diagnostics) {
  const Node *version = root.find("version");
  if (!version)
    return success();
  int64_t number =
      version->text == "1.0" ? 1 : version->asInteger().value_or(0);
  if (number > recipeVersion)
    return diagnostics
        .error(version->place,
               "this recipe is version " + Twine(number) +
                   ", but this pipeline-run reads up to version " +
                   Twine(recipeVersion))
        .note("upgrade pipeline-run");
  if (number < 1)
    diagnostics.error(version->place,
                      "'version' must be 1, not " + version->str());
  return success();
}

/// Whether `text` starts as MLIR does, and as no recipe can.
static bool startsAsMLIR(StringRef text) {
  for (StringRef line : llvm::split(text, '\n')) {
    line = line.trim();
    if (line.empty() || line.starts_with("#") || line.starts_with("//"))
      continue;
    auto [word, rest] = llvm::getToken(line, " {(");
    bool isOpName = word.contains('.') && !word.contains(':') &&
                    (rest.starts_with("()") || rest.contains('@'));
    bool isDefinition =
        StringRef("%!").contains(line.front()) && rest.ltrim().starts_with("=");
    return word == "module" || isOpName || isDefinition;
  }
  return false;
}

std::optional<Recipe> pipeline_run::parseRecipe(const SourcePtr &source,
                                                Diagnostics &diagnostics) {
  unsigned errorsBefore = diagnostics.errorCount();
  if (startsAsMLIR(source->text())) {
    diagnostics.error("'" + source->name() + "' holds MLIR, and not a recipe")
        .note("the command takes RECIPE first and INPUT second; a transform "
              "schedule goes in a step, as 'transform: FILE.mlir'");
    return std::nullopt;
  }
  std::optional<Node> root = parseYaml(source, diagnostics);
  if (!root)
    return std::nullopt;
  if (!root->isMap()) {
    diagnostics
        .error(root->place, root->isNull() ? "the recipe is empty"
                                           : "a recipe must be a map")
        .note("list its steps under 'pipeline:'; `pipeline-run new FILE` "
              "writes a starter")
        .note(root->isScalar() ? "`pipeline-run import FILE` converts pipeline "
                                 "text or an mlir-opt command line"
                               : "");
    return std::nullopt;
  }
  if (failed(checkVersion(*root, diagnostics)))
    return std::nullopt;

  Recipe recipe{source, readText(*root, "name", diagnostics),
                readText(*root, "description", diagnostics)};
  if (recipe.name.empty())
    recipe.name = llvm::sys::path::stem(source->name());
  recipe.isLighthouse = root->find("Pipeline") && !root->find("pipeline");
  std::string stepsKey = recipe.isLighthouse ? "Pipeline" : "pipeline";
  LogicalResult keysKnown =
      expectKeys(*root,
                 {"version", "name", "description", "params", "target",
                  stepsKey, "contracts", "acknowledge", "tests"},
                 "a recipe", diagnostics);

  if (const Node *params = root->find("params");
      params && succeeded(expectMap(*params, "'params'", diagnostics)))
    for (const Node::Entry &entry : params->entries)
      recipe.parameters.push_back(readParameter(entry, diagnostics));
  for (auto [key, field] : {std::pair{"target", &recipe.target},
                            {"contracts", &recipe.contracts},
                            {"acknowledge", &recipe.acknowledge},
                            {"tests", &recipe.tests}})
    if (const Node *value = root->find(key))
      *field = *value;

  const Node *steps = root->find(stepsKey);
  if (steps && countWords(*steps) > maxNodes)
    diagnostics.error(
        steps->place,
        "the recipe holds more than the limit of 100,000 steps and options");
  else if (steps && !steps->isNull())
    recipe.steps = recipe.isLighthouse
                       ? readDescriptorSteps(*steps, diagnostics)
                       : readSteps(*steps, diagnostics);
  else if (succeeded(keysKnown) && recipe.contracts.isNull())
    diagnostics
        .error(steps ? steps->place : root->place, "the recipe has no steps")
        .note(
            "list them under 'pipeline:', or write 'pipeline: []' to run none");
  recipe.hasErrors = diagnostics.errorCount() > errorsBefore;
  return recipe;
}

std::optional<Recipe> pipeline_run::parseRecipe(StringRef text, StringRef name,
                                                Diagnostics &diagnostics) {
  return parseRecipe(std::make_shared<Source>(name.str(), text.str(),
                                              Source::Origin::CommandLine),
                     diagnostics);
}
