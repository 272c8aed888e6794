#include "core/authoring/Catalog.h"

#include "core/recipe/BuiltIn.h"
#include "core/recipe/Loader.h"
#include "core/report/Json.h"
#include "core/support/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace pipeline_run;
namespace json = llvm::json;

static std::string oneLine(StringRef text) {
  SmallVector<StringRef> words;
  llvm::SplitString(text, words);
  return llvm::join(words, " ");
}

/// The op that the pass runs on; "any" and "functions" stand for kinds of op.
static std::string anchorOf(const PassEntry &pass, Registry &registry) {
  if (!pass.anchor().empty())
    return pass.anchor().str();
  if (pass.canRunOn(*registry.findOp("builtin.module")))
    return "any";
  return pass.canRunOn(*registry.findOp("func.func"))
             ? "functions (FunctionOpInterface)"
             : "ops with an interface";
}

void pipeline_run::printList(Listing listing, StringRef filter, bool asJson,
                             Registry &registry, raw_ostream &os) {
  json::Array entries;
  std::string heading;
  auto add = [&](StringRef name, const std::string &summary, StringRef kind,
                 StringRef section, std::string anchor) {
    if (!name.contains_insensitive(filter) &&
        !StringRef(summary).contains_insensitive(filter))
      return;
    if (asJson) {
      json::Object entry{
          {"name", name.str()}, {"kind", kind}, {"summary", summary}};
      if (!anchor.empty())
        entry["anchor"] = std::move(anchor);
      entries.push_back(std::move(entry));
      return;
    }
    if (listing == Listing::Both && heading != section)
      os << (std::exchange(heading, section).empty() ? "" : "\n") << section
         << ":\n";
    os << llvm::formatv("{0,-40} {1}\n", name, summary);
  };

  Diagnostics diagnostics(llvm::errs());
  FileReader files(diagnostics);
  Loader loader(files, diagnostics);
  if (listing != Listing::Passes)
    for (const std::string &name : builtInRecipeNames())
      add(name, oneLine(loader.loadRecipe(name)->description), "recipe",
          "Recipes", "");
  if (listing != Listing::Recipes) {
    for (const std::string &name : registry.passNames()) {
      const PassEntry &pass = *registry.findPass(name);
      // A tool would have to be started for each pass to tell its anchor.
      add(name, oneLine(pass.summary()),
          pass.isPipeline() ? "pipeline" : "pass", "Passes",
          pass.tool() ? "" : anchorOf(pass, registry));
    }
  }
  if (asJson)
    os << llvm::formatv("{0:2}\n", json::Value(std::move(entries)));
}

static std::vector<std::string> choicesOf(const OptionInfo &option,
                                          const Contract *contract) {
  const OptionRule &rule = ruleFor(option.name, contract);
  return rule.choices.empty() ? option.choices : rule.choices;
}

/// Prints YAML-like text without the quotes that only YAML would need.
static std::string readable(const Node &node) {
  if (node.isScalar())
    return node.text;
  if (node.isList())
    return "[" + llvm::join(llvm::map_range(node.items, readable), ", ") + "]";
  auto entries = llvm::map_range(node.entries, [](const Node::Entry &entry) {
    return entry.key + ": " + readable(entry.value);
  });
  return node.isNull() ? "null" : "{" + llvm::join(entries, ", ") + "}";
}

void pipeline_run::describePass(const PassEntry &pass, bool asJson,
                                Registry &registry, raw_ostream &os) {
  ContractPtr contract = registry.findContract(pass.name());
  std::map<std::string, std::string> defaults = pass.defaults();
  StringRef kind = pass.isPipeline() ? "pipeline" : "pass";
  if (asJson) {
    json::Array options;
    for (const OptionInfo &option : pass.options()) {
      json::Object entry{{"name", option.name},
                         {"type", option.typeName()},
                         {"description", oneLine(option.description)},
                         {"default", nullptr}};
      if (auto value = defaults.find(option.name); value != defaults.end())
        entry["default"] = option.type == OptionInfo::Type::String
                               ? value->second
                               : toJson(Node::scalar(value->second));
      if (std::vector<std::string> choices = choicesOf(option, contract.get());
          !choices.empty())
        entry["choices"] = toJson(choices);
      options.push_back(std::move(entry));
    }
    os << llvm::formatv(
        "{0:2}\n",
        json::Value(json::Object{
            {"name", pass.name()},
            {"kind", kind},
            {"summary", oneLine(pass.summary())},
            {"anchor", anchorOf(pass, registry)},
            {"options", std::move(options)},
            {"contract", contract ? toJson(contract->source) : nullptr}}));
    return;
  }

  os << pass.name() << " (" << kind << "): " << oneLine(pass.summary())
     << "\nanchor: " << anchorOf(pass, registry)
     << "\n\noptions:" << (pass.options().empty() ? " none\n" : "\n");
  for (const OptionInfo &option : pass.options()) {
    std::vector<std::string> choices = choicesOf(option, contract.get());
    os << "  " << option.name << ": "
       << (choices.empty() ? option.typeName()
                           : (option.isList ? "list of " : "") +
                                 listInWords(choices, "or"));
    if (auto value = defaults.find(option.name); value != defaults.end())
      os << " (default: " << value->second << ")";
    os << "\n      " << oneLine(option.description) << '\n';
  }
  os << "\ncontract:"
     << (contract ? "\n"
                  : " none, so the checker is less sure after this pass\n");
  for (const Node::Entry &entry : contract ? ArrayRef(contract->source.entries)
                                           : ArrayRef<Node::Entry>()) {
    os << "  " << entry.key << ":";
    if (entry.key != "cases")
      os << ' ' << readable(entry.value);
    else
      for (const Node &item : entry.value.items)
        os << "\n    - " << readable(item);
    os << '\n';
  }
}

void pipeline_run::describeRecipe(const Recipe &recipe, bool asJson,
                                  raw_ostream &os) {
  if (asJson) {
    json::Array parameters;
    for (const Parameter &parameter : recipe.parameters) {
      json::Object entry{{"name", parameter.name},
                         {"description", parameter.description},
                         {"required", !parameter.defaultValue}};
      if (parameter.defaultValue)
        entry["default"] = toJson(*parameter.defaultValue);
      if (!parameter.choices.empty())
        entry["choices"] =
            toJson(Node{.kind = Node::Kind::List, .items = parameter.choices});
      parameters.push_back(std::move(entry));
    }
    os << llvm::formatv("{0:2}\n", json::Value(json::Object{
                                       {"name", validUTF8(recipe.name)},
                                       {"kind", "recipe"},
                                       {"summary", recipe.description},
                                       {"params", std::move(parameters)},
                                       {"target", toJson(recipe.target)}}));
    return;
  }

  os << recipe.name << " (recipe): " << recipe.description << '\n';
  if (!recipe.target.isNull())
    os << "target: " << readable(recipe.target) << '\n';
  os << "\nparameters:" << (recipe.parameters.empty() ? " none\n" : "\n");
  for (const Parameter &parameter : recipe.parameters) {
    os << "  " << parameter.name;
    if (!parameter.choices.empty())
      os << ": "
         << listInWords(llvm::map_to_vector(parameter.choices, readable), "or");
    os << (parameter.defaultValue
               ? " (default: " + readable(*parameter.defaultValue) + ")\n"
               : " (must be set)\n");
    if (!parameter.description.empty())
      os << "      " << oneLine(parameter.description) << '\n';
  }
  os << "\n`pipeline-run explain` shows its steps.\n";
}
