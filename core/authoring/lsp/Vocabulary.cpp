// The schema says what kind of thing stands at the cursor. The registry, the
// recipe's parameters and the files beside it then supply the names.

#include "core/authoring/lsp/Vocabulary.h"

#include "core/authoring/Catalog.h"
#include "core/authoring/lsp/SchemaWalk.h"
#include "core/recipe/BuiltIn.h"
#include "core/support/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace pipeline_run;

static bool isTermCharacter(char c) {
  return llvm::isAlnum(c) || StringRef("_-./").contains(c);
}

static Term makeParameterTerm(const Parameter &parameter, StringRef suffix) {
  std::string detail = parameter.defaultValue
                           ? "default: " + parameter.defaultValue->str()
                           : "must be set";
  if (!parameter.choices.empty())
    detail += "; one of " +
              Node{.kind = Node::Kind::List, .items = parameter.choices}.str();
  return {Term::Kind::Parameter, parameter.name,  detail,
          parameter.description, parameter.place, suffix.str()};
}

namespace {
class TermFinder {
public:
  TermFinder(const Draft &draft, ArrayRef<Parameter> parameters,
             const DraftContext &context, StringRef word)
      : here{draft.source}, parameters(parameters), word(word),
        invocation(context.session, llvm::nulls()),
        registry(&invocation.registry()) {
    invocation.loader.includeFolders = context.includeFolders;
  }

  /// `cursor` stands at the start of the word.
  void find(const Cursor &cursor) {
    StringRef typed = cursor.typed;
    if (cursor.isInComment)
      return;
    if (typed.ends_with("${") ||
        (typed.ends_with("$") && !typed.ends_with("$$")))
      return addReferences();

    ArrayRef<Cursor::Collection> path = cursor.path;
    bool isKey =
        !path.empty() && !path.back().isList && path.back().key.empty();
    // The innermost step or test, and the collections inside it.
    const Cursor::Collection *step = nullptr;
    ArrayRef<Cursor::Collection> belowStep;
    SchemaWalk schema;
    for (const Cursor::Collection &collection : path) {
      if (!collection.isList && (schema.is("step") || schema.is("test"))) {
        step = &collection;
        belowStep = path.drop_front(step - path.begin() + 1);
        chooseTool(collection);
      }
      if (&collection != &path.back() || !isKey)
        schema.enter(collection);
    }

    if (schema.is("text") && !isKey)
      addPipelineText(typed);
    if (!typed.trim().empty())
      return;
    if (isKey || cursor.mayStartMap)
      addKeys(schema, isKey ? path.back() : Cursor::Collection(), isKey);
    if (!isKey)
      addValues(schema);
    if (step && !step->key.empty())
      addInside(*step, belowStep, isKey || cursor.mayStartMap);
    else if (!path.empty() && path.front().key == "contracts" &&
             path.size() == size_t(isKey) + 1)
      addPasses(": ");
  }

  std::vector<Term> terms;

private:
  void add(Term::Kind kind, ArrayRef<std::string> names) {
    for (const std::string &name : names)
      terms.push_back({kind, name});
  }

  /// Under `tool: NAME`, the passes are that program's.
  void chooseTool(const Cursor::Collection &step) {
    auto name = step.entries.find("tool");
    if (name == step.entries.end())
      return;
    if (name->second == engineToolName)
      registry = &registry->engine();
    else if (Registry *tool = registry->engine().findTool(name->second))
      registry = tool;
  }

  void addReferences() {
    for (const Parameter &parameter : parameters)
      terms.push_back(makeParameterTerm(parameter, ""));
    add(Term::Kind::Value,
        {"target.triple", "target.cpu", "target.features", "target.opt-level"});
  }

  void addPasses(StringRef suffix) {
    for (const std::string &name : registry->passNames())
      if (const PassEntry *pass = registry->findPass(name))
        terms.push_back({Term::Kind::Pass,
                         name,
                         pass->isPipeline() ? "pipeline" : "pass",
                         pass->summary().str(),
                         {},
                         suffix.str(),
                         pass});
  }

  void addKeys(const SchemaWalk &schema, const Cursor::Collection &map,
               bool isKey) {
    // In the short form of a step, the pass itself is a key.
    bool hasPass = llvm::any_of(map.entries, [&](const auto &entry) {
      return registry->findPass(entry.first);
    });
    for (const auto &[key, description] : schema.furtherKeys(map))
      if (key != "Pipeline" && key != "schedule" &&
          (!schema.is("step") || !hasPass ||
           llvm::is_contained({"when", "unless", "anchor"}, StringRef(key))))
        terms.push_back({Term::Kind::Key, key, "", description, {}, ": "});
    if (schema.is("contract"))
      for (auto [key, help] : contractKeys())
        terms.push_back({Term::Kind::Key, key.str(), "", help.str(), {}, ": "});
    if (schema.is("step") && isKey &&
        llvm::all_of(map.entries, [](const auto &entry) {
          return llvm::is_contained({"when", "unless", "anchor"},
                                    StringRef(entry.first));
        }))
      addPasses(": ");
  }

  void addValues(const SchemaWalk &schema) {
    if (schema.is("boolean"))
      add(Term::Kind::Value, {"true", "false"});
    if (schema.is("level"))
      for (const std::string &level : loweringLevels())
        addRecipe(level, "lowering/" + level + ".yaml");
    if (schema.is("op")) {
      add(Term::Kind::Value, registry->dialectNames());
      add(Term::Kind::Value, {"tensors", "buffers"});
    }
    if (schema.is("anchor"))
      add(Term::Kind::Value,
          {"func.func", "llvm.func", "gpu.module", "builtin.module", "any"});
    if (schema.is("built-in-recipe")) {
      for (const std::string &name : builtInRecipeNames())
        addRecipe(name, name + ".yaml");
      addFiles({".yaml", ".yml", ".json"});
    }
  }

  void addRecipe(StringRef name, StringRef builtInPath) {
    SourcePtr source = builtInFile(builtInPath);
    std::optional<Recipe> recipe = parseRecipe(source, invocation.diagnostics);
    terms.push_back({Term::Kind::Recipe,
                     name.str(),
                     "built-in recipe",
                     recipe ? recipe->description : "",
                     {source}});
  }

  /// Those in the folder that the word names so far, and the one that it names.
  void addFiles(ArrayRef<StringRef> extensions) {
    namespace path = llvm::sys::path;
    bool isWanted = llvm::is_contained(extensions, path::extension(word));
    if (SourcePtr file =
            isWanted ? invocation.loader.loadFile(word, here) : nullptr)
      terms.push_back({Term::Kind::File, word.str(), "", "", {file}});
    StringRef prefix = word.take_front(word.rfind('/') + 1);
    std::string folder =
        resolvePath(path::parent_path(here.source->name()), prefix);
    for (const std::string &name : listFolder(folder)) {
      std::string file = resolvePath(folder, name),
                  written = prefix.str() + name;
      if (name.starts_with('.') || written == word ||
          file == here.source->name())
        continue;
      if (llvm::sys::fs::is_directory(file))
        terms.push_back({Term::Kind::File, written + "/"});
      else if (llvm::is_contained(extensions, path::extension(name)))
        terms.push_back({Term::Kind::File, written});
    }
  }

  /// What the schema can't know of the value under a step's or a test's key.
  /// `below` are the collections in that value, down to the cursor.
  void addInside(const Cursor::Collection &step,
                 ArrayRef<Cursor::Collection> below, bool mayBeKey) {
    auto valueOf = [&](const std::string &key) {
      auto found = step.entries.find(key);
      return found == step.entries.end() ? "" : found->second;
    };
    const Cursor::Collection none, &map = below.empty() ? none : below.front();
    bool isName = mayBeKey && map.key.empty();
    StringRef key = step.key;
    if (const PassEntry *pass = registry->findPass(
            key == "options" ? valueOf("pass") : key.str())) {
      if (isName)
        addOptions(*pass, ": ", map);
      else
        addOptionValues(*pass, map.key);
    } else if (key == "with" || key == "matrix") {
      std::string included = valueOf("include");
      std::shared_ptr<const Recipe> recipe =
          included.empty() ? nullptr
                           : invocation.loader.loadRecipe(included, here);
      for (const Parameter &parameter : recipe ? ArrayRef(recipe->parameters)
                                        : included.empty()
                                            ? parameters
                                            : ArrayRef<Parameter>()) {
        if (isName && !map.entries.contains(parameter.name))
          terms.push_back(makeParameterTerm(parameter, ": "));
        else if (parameter.name == map.key)
          addChoices(parameter);
      }
    } else if (below.empty() && (key == "transform" || key == "input")) {
      addFiles({".mlir", ".mlirbc"});
    }
  }

  void addChoices(const Parameter &parameter) {
    for (const Node &choice : parameter.choices)
      add(Term::Kind::Value, choice.text);
    if (parameter.choices.empty() && parameter.defaultValue &&
        parameter.defaultValue->asBool())
      add(Term::Kind::Value, {"true", "false"});
  }

  void addOptions(const PassEntry &pass, StringRef suffix,
                  const Cursor::Collection &given = {}) {
    std::map<std::string, std::string> defaults = pass.defaults();
    for (const OptionInfo &option : pass.options()) {
      std::string value = defaults[option.name];
      if (!given.entries.contains(option.name))
        terms.push_back(
            {Term::Kind::Option,
             option.name,
             option.typeName() + (value.empty() ? "" : "; default: " + value),
             option.description,
             {},
             suffix.str()});
    }
  }

  void addOptionValues(const PassEntry &pass, StringRef name) {
    const OptionInfo *option = pass.findOption(name);
    if (!option)
      return;
    ContractPtr contract = registry->findContract(pass.name());
    const OptionRule &rule = ruleFor(name, contract.get());
    add(Term::Kind::Value,
        rule.choices.empty() ? option->choices : rule.choices);
    if (option->type == OptionInfo::Type::Boolean)
      add(Term::Kind::Value, {"true", "false"});
    if (rule.names == OptionRule::Names::Dialect)
      add(Term::Kind::Value, registry->dialectNames());
  }

  /// `typed` is pipeline text, up to the word.
  void addPipelineText(StringRef typed) {
    size_t brace = StringRef::npos;
    unsigned depth = 0;
    for (auto [index, c] : llvm::enumerate(typed)) {
      if (c == '{' && depth++ == 0)
        brace = index;
      depth -= c == '}' && depth > 0;
    }
    if (depth == 0)
      return addPasses("");
    StringRef name = typed.take_front(brace).rtrim();
    const PassEntry *pass =
        registry->findPass(name.substr(name.find_last_of("(, ") + 1));
    StringRef options = typed.substr(brace + 1);
    StringRef option = options.substr(options.rfind(' ') + 1);
    if (pass && option.contains('='))
      addOptionValues(*pass, option.split('=').first);
    else if (pass)
      addOptions(*pass, "=");
  }

  Place here;
  ArrayRef<Parameter> parameters;
  StringRef word;
  Invocation invocation;
  Registry *registry;
};
} // namespace

Vocabulary::Vocabulary(const Draft &draft, size_t offset,
                       ArrayRef<Parameter> parameters,
                       const DraftContext &context)
    : begin(offset), end(offset) {
  StringRef text = draft.source->text();
  while (begin > 0 && isTermCharacter(text[begin - 1]))
    --begin;
  while (end < text.size() && isTermCharacter(text[end]))
    ++end;
  // On the dollar of a reference, the name after it is meant.
  if (StringRef rest = text.substr(offset);
      begin == end && rest.consume_front("$")) {
    rest.consume_front("{");
    begin = text.size() - rest.size();
    end = begin + rest.take_while(isTermCharacter).size();
  }
  StringRef word = text.slice(begin, end);
  TermFinder finder(draft, parameters, context, word);
  finder.find(Cursor(text, begin));
  terms = std::move(finder.terms);
  for (const Term &term : terms)
    if (term.name == word && !current)
      current = &term;
}

std::string pipeline_run::describeTerm(const Term &term, const Draft &draft,
                                       const DraftContext &context) {
  std::string text;
  llvm::raw_string_ostream os(text);
  Diagnostics ignored(llvm::nulls());
  bool isRecipe = term.kind == Term::Kind::Recipe ||
                  (term.kind == Term::Kind::File && term.definition);
  std::optional<Recipe> recipe =
      isRecipe ? parseRecipe(term.definition.source, ignored) : std::nullopt;
  if (term.pass) {
    describePass(*term.pass, /*asJson=*/false, context.session.registry(), os);
    if (const Node *own =
            draft.recipe ? draft.recipe->contracts.find(term.name) : nullptr)
      os << "\nin this recipe, the contract is: " << own->str() << '\n';
  } else if (recipe) {
    describeRecipe(*recipe, /*asJson=*/false, os);
  } else if (term.detail.empty() && term.summary.empty()) {
    return "";
  } else {
    return "`" + term.name + "`" + (term.detail.empty() ? "" : ": ") +
           term.detail + "\n\n" + term.summary;
  }
  return "```text\n" + text + "```";
}
