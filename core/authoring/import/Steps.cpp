#include "core/authoring/import/Steps.h"

#include "core/recipe/Parameters.h"
#include "core/recipe/PassPipeline.h"
#include "core/recipe/PipelineText.h"

#include "llvm/ADT/StringExtras.h"

using namespace pipeline_run;

/// NAME, if `text` is `${NAME}` and nothing else.
static StringRef referencedParameter(StringRef text) {
  return text.consume_front("${") && text.consume_back("}") &&
                 isParameterName(text)
             ? text
             : "";
}

/// Whether what follows `before` in pipeline text is part of an option's value.
static bool isInOptionValue(StringRef before, bool isOptions) {
  StringRef option = before.substr(before.find_last_of(" \t\n") + 1);
  // The braces of a list, as in `sizes={4,8}`, are part of the value.
  if (size_t brace = option.rfind('{');
      brace != StringRef::npos && !option.take_front(brace).ends_with("="))
    option = option.substr(brace);
  return (isOptions || before.count('{') > before.count('}')) &&
         option.contains('=');
}

/// The name of the parameter for `use`. Nothing if one of that name has another
/// value, since the script changes the variable on the way.
std::optional<std::string> StepImporter::declare(const VariableUse &use,
                                                 StringRef value) {
  std::string name = (llvm::isDigit(use.name.front()) ? "arg" : "") + use.name;
  auto known = llvm::find_if(
      parameters, [&](const Parameter &other) { return other.name == name; });
  if (known == parameters.end()) {
    known = parameters.insert(known, {name});
    if (use.isKnown)
      known->defaultValue = Node::scalar(value);
  }
  bool agrees = known->defaultValue
                    ? use.isKnown && known->defaultValue->text == value
                    : !use.isKnown;
  return agrees ? std::optional(name) : std::nullopt;
}

/// The part of `word` from `begin` on, as a recipe would write it. Its place is
/// in a copy of the word's line, since the script may not spell it out.
std::optional<Node> StepImporter::withParameters(const ShellWord &word,
                                                 size_t begin, bool isOptions) {
  StringRef whole = word.text;
  std::string text;
  size_t done = begin;
  for (const VariableUse &use : word.variables) {
    if (use.begin < begin && use.isKnown)
      continue;
    StringRef before = whole.slice(begin, use.begin),
              value = whole.substr(use.begin, use.size),
              next = whole.substr(use.begin + use.size, 1);
    // A list that is only a part of a value would have to be spliced into it.
    bool isWholeValue = before.ends_with("=") && next.ltrim(" \t\n}").empty();
    std::optional<std::string> name;
    if (!use.name.empty() && isInOptionValue(before, isOptions) &&
        (isWholeValue || !value.contains(',')))
      name = declare(use, value);
    if (!name && !use.isKnown) {
      diagnostics.error(word.place, "the value of " + value + " is not known")
          .note("write it out, or set it earlier in the script; only an "
                "option's value can become a parameter");
      return std::nullopt;
    }
    if (name) {
      text += escapeDollars(whole.slice(done, use.begin)) + "${" + *name + "}";
      done = use.begin + use.size;
    }
  }
  text += escapeDollars(whole.substr(done));

  std::string lead(word.place.line() - 1, '\n');
  lead.append(word.place.column() - 1, ' ').append(whole.take_front(begin));
  return Node::scalar(
      text, {std::make_shared<Source>(word.place.source->name().str(),
                                      lead + text, Source::Origin::CommandLine),
             lead.size()});
}

void StepImporter::add(const CommandFlag &flag,
                       std::vector<StepSyntax> &steps) {
  std::optional<Node> value =
      withParameters(flag.word, flag.word.text.size() - flag.value().size(),
                     /*isOptions=*/!flag.isPipeline());
  if (!value)
    return;
  if (flag.isPipeline()) {
    addPipeline(*value, steps);
  } else if (std::optional<Node> options =
                 parseOptionsText(*value, 0, value->text.size(), diagnostics)) {
    append({StepSyntax::Kind::Pass, flag.word.place,
            Node::scalar(escapeDollars(flag.name), flag.word.place), *options},
           steps);
  }
}

void StepImporter::addPipeline(const Node &text,
                               std::vector<StepSyntax> &steps) {
  for (StepSyntax &step :
       parsePassPipeline(text, diagnostics).value_or(std::vector<StepSyntax>()))
    append(std::move(step), steps);
}

void StepImporter::append(StepSyntax step, std::vector<StepSyntax> &steps) {
  std::vector<StepSyntax> inner = std::exchange(step.steps, {});
  for (StepSyntax &child : inner)
    append(std::move(child),
           step.kind == StepSyntax::Kind::Root ? steps : step.steps);
  if (step.kind != StepSyntax::Kind::Pass) {
    if (!step.steps.empty())
      steps.push_back(std::move(step));
    return;
  }
  ContractPtr contract = registry.findContract(step.name.text);
  if (const PassEntry *pass = registry.findPass(step.name.text)) {
    normalizeOptions(step, *pass);
  } else if (contract && !contract->unneeded.empty()) {
    diagnostics
        .warning(step.place,
                 "'" + step.name.text + "' isn't needed, and is skipped")
        .note(contract->unneeded);
    return;
  }
  steps.push_back(std::move(step));
}

/// Gives each value the type that its option has.
void StepImporter::normalizeOptions(StepSyntax &step, const PassEntry &pass) {
  if (step.argument.entries.empty())
    return;
  // MLIR prints every option of a pass, even an unset one whose value no recipe
  // may give, such as `tile-size=0`.
  ContractPtr contract = registry.findContract(pass.name());
  std::map<std::string, std::string> defaults = pass.defaults();
  std::erase_if(step.argument.entries, [&](const Node::Entry &entry) {
    const OptionInfo *option = pass.findOption(entry.key);
    if (!option || entry.value.text != defaults[entry.key])
      return false;
    if (entry.value.text.empty())
      return option->type == OptionInfo::Type::Choice;
    std::optional<int64_t> number = entry.value.asInteger();
    return number &&
           *number < ruleFor(entry.key, contract.get()).min.value_or(*number);
  });

  for (Node::Entry &entry : step.argument.entries) {
    const OptionInfo *option = pass.findOption(entry.key);
    Node &value = entry.value;
    if (!option)
      continue;
    if (option->type == OptionInfo::Type::Boolean && !option->isList &&
        (value.text == "0" || value.text == "1"))
      value.text = value.text == "1" ? "true" : "false";
    StringRef name = referencedParameter(value.text);
    // From here on, only the value of a list option has items.
    if (!option->isList || !name.empty())
      value.alsoList = false;
    for (Parameter &parameter : parameters) {
      if (!option->isList || parameter.name != name ||
          !parameter.defaultValue || parameter.defaultValue->isList())
        continue;
      Node &list = *parameter.defaultValue;
      list.kind = Node::Kind::List;
      for (StringRef item : llvm::split(list.text, ','))
        list.items.push_back(Node::scalar(item));
    }
  }
}

static std::string spellImportedValue(const Node &value) {
  if (value.alsoList)
    return "[" +
           llvm::join(llvm::map_range(value.items, spellImportedValue), ", ") +
           "]";
  StringRef name = referencedParameter(value.text);
  return name.empty() ? quoteYaml(value.text) : "$" + name.str();
}

void pipeline_run::printSteps(ArrayRef<StepSyntax> steps, unsigned indent,
                              raw_ostream &os) {
  for (const StepSyntax &step : steps) {
    os.indent(indent) << "- ";
    if (step.kind == StepSyntax::Kind::Pass) {
      os << step.name.text << (step.argument.entries.empty() ? "\n" : ":\n");
      for (const Node::Entry &option : step.argument.entries)
        os.indent(indent + 4)
            << option.key << ": " << spellImportedValue(option.value) << '\n';
      continue;
    }
    os << (step.kind == StepSyntax::Kind::Stage ? "stage: " : "anchor: ")
       << step.name.text << '\n';
    if (step.when)
      os.indent(indent + 2) << "when: " << step.when->text << '\n';
    os.indent(indent + 2) << "steps:\n";
    printSteps(step.steps, indent + 4, os);
  }
}
