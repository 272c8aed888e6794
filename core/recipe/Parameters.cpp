#include "core/recipe/Parameters.h"

#include "core/recipe/Yaml.h"
#include "core/support/Text.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace pipeline_run;

static bool isNameCharacter(char c) {
  return llvm::isAlnum(c) || c == '_' || c == '-';
}

bool pipeline_run::isParameterName(StringRef name) {
  return !name.empty() && (llvm::isAlpha(name[0]) || name[0] == '_') &&
         llvm::all_of(name, isNameCharacter);
}

std::optional<Node::Entry>
pipeline_run::parseSetting(StringRef setting, Diagnostics &diagnostics) {
  StringRef flag = "--set ";
  auto source = std::make_shared<Source>(
      "<command line>", (flag + setting).str(), Source::Origin::CommandLine);
  Place place{source, flag.size()};
  size_t equals = setting.find('=');
  if (equals == StringRef::npos) {
    diagnostics.error(place, "--set takes NAME=VALUE");
    return std::nullopt;
  }
  std::optional<Node> value = parseYaml(source, flag.size() + equals + 1,
                                        source->text().size(), diagnostics);
  if (!value)
    return std::nullopt;
  return Node::Entry{setting.take_front(equals).str(), place,
                     std::move(*value)};
}

/// Nodes, with 64 bytes of text counting as one more.
static size_t weightOf(const Node &node) {
  size_t weight = 1 + node.text.size() / 64;
  for (const Node &item : node.items)
    weight += weightOf(item);
  for (const Node::Entry &entry : node.entries)
    weight += weightOf(entry.value);
  return weight;
}

Parameters::Parameters(const Recipe &recipe, ArrayRef<Node::Entry> arguments,
                       Values inherited, const Place &caller,
                       Diagnostics &diagnostics)
    : bound(std::move(inherited)), diagnostics(diagnostics) {
  SmallVector<std::string> names;
  for (const Parameter &parameter : recipe.parameters)
    names.push_back(parameter.name);

  llvm::StringMap<const Node *> given;
  for (const Node::Entry &argument : arguments) {
    given[argument.key] = &argument.value;
    if (recipe.isLighthouse)
      bound[argument.key] = argument.value;
    else if (!llvm::is_contained(names, argument.key))
      diagnostics
          .error(argument.keyPlace, "recipe '" + recipe.name +
                                        "' has no parameter '" + argument.key +
                                        "'")
          .note(didYouMean(argument.key, names))
          .note(names.empty() ? "it takes none; declare them under 'params:'"
                              : "it takes " + listInWords(names, "and"));
  }
  size_t weight = 0;
  for (const Parameter &parameter : recipe.parameters) {
    if (weight > maxNodes) {
      bound[parameter.name].reset();
      continue;
    }
    bind(parameter, given.lookup(parameter.name), caller);
    const std::optional<Node> &value = bound[parameter.name];
    weight += value ? weightOf(*value) : 0;
    if (weight > maxNodes)
      diagnostics.error(
          parameter.place,
          "the parameters grow beyond the limit of 100,000 nodes");
  }
}

static bool isSameValue(const Node &a, const Node &b) {
  return a.str() == b.str() || (a.asBool() && a.asBool() == b.asBool());
}

void Parameters::bind(const Parameter &parameter, const Node *argument,
                      const Place &caller) {
  if (auto hidden = bound.find(parameter.name);
      hidden != bound.end() && !hidden->second)
    return;
  std::optional<Node> value;
  if (argument)
    value = *argument;
  else if (parameter.defaultValue)
    value = substitute(*parameter.defaultValue);
  else
    diagnostics
        .error(caller ? caller : parameter.place,
               "parameter '" + parameter.name +
                   "' has no default and must be set")
        .note(parameter.description)
        .note(caller ? "add 'with: {" + parameter.name + ": VALUE}'"
                     : "pass --set " + parameter.name + "=VALUE");

  auto isChosen = [&](const Node &choice) {
    return isSameValue(choice, *value);
  };
  if (value && !value->isNull() && !parameter.choices.empty() &&
      llvm::none_of(parameter.choices, isChosen)) {
    auto choices = llvm::map_to_vector(
        parameter.choices, [](const Node &choice) { return choice.str(); });
    diagnostics
        .error(value->place, "parameter '" + parameter.name + "' must be " +
                                 listInWords(choices, "or") + ", not " +
                                 value->str())
        .note(didYouMean(value->text, choices));
    value.reset();
  }
  bound[parameter.name] = std::move(value);
}

const Node *Parameters::lookup(StringRef name, const Place &place) const {
  if (auto found = bound.find(name); found != bound.end())
    return found->second ? &*found->second : nullptr;
  std::vector<std::string> names(llvm::make_first_range(bound).begin(),
                                 llvm::make_first_range(bound).end());
  diagnostics.error(place, "unknown parameter '" + name + "'")
      .note(didYouMean(name, names))
      .note("declare it under 'params:'; '${name}' ends a name early, and '$$' "
            "is a dollar sign");
  return nullptr;
}

std::optional<Node> Parameters::substituteText(const Node &scalar) const {
  Node result = scalar;
  result.text.clear();
  for (StringRef rest = scalar.text; !rest.empty();) {
    StringRef plain = rest.take_until([](char c) { return c == '$'; });
    result.text += plain;
    rest = rest.drop_front(plain.size());
    if (!rest.consume_front("$"))
      break;
    if (rest.consume_front("$")) {
      result.text += '$';
      continue;
    }

    bool isFirst = rest.size() + 1 == scalar.text.size();
    bool isBraced = rest.consume_front("{");
    StringRef name = isBraced ? rest.take_until([](char c) { return c == '}'; })
                              : rest.take_while(isNameCharacter);
    // In `$a-$b` the dash is text.
    while (!isBraced && name.contains('-') && !bound.contains(name) &&
           (name.ends_with("-") || bound.contains(name.split('-').first)))
      name = name.rsplit('-').first;
    rest = rest.drop_front(name.size());
    if (name.empty() || (isBraced && !rest.consume_front("}"))) {
      diagnostics
          .error(scalar.place,
                 "'$' must start a reference such as $name or ${name}")
          .note("write '$$' for a dollar sign");
      return std::nullopt;
    }

    const Node *value = lookup(name, scalar.place);
    if (!value)
      return std::nullopt;
    if (isFirst && rest.empty())
      return *value;
    if (failed(expectScalar(
            *value, "parameter '" + name + "', which is used inside text,",
            diagnostics)))
      return std::nullopt;
    result.text += value->text;
    if (result.text.size() > maxFileBytes) {
      diagnostics.error(scalar.place,
                        "this value grows beyond the limit of 4 MiB");
      return std::nullopt;
    }
  }

  for (Node &item : result.items) {
    std::optional<Node> substituted = substitute(item);
    if (!substituted)
      return std::nullopt;
    item = std::move(*substituted);
  }
  return result;
}

std::optional<Node> Parameters::substitute(const Node &node) const {
  if (node.isScalar())
    return substituteText(node);

  Node result{node.kind, node.place};
  bool complete = true;
  size_t weight = 0;
  auto visit = [&](const Node &child) {
    std::optional<Node> value =
        weight <= maxNodes ? substitute(child) : std::nullopt;
    complete &= value.has_value();
    weight += value ? weightOf(*value) : 0;
    return std::move(value).value_or(Node());
  };
  for (const Node &item : node.items)
    result.items.push_back(visit(item));
  for (const Node::Entry &entry : node.entries)
    result.entries.push_back({entry.key, entry.keyPlace, visit(entry.value)});
  if (weight > maxNodes) {
    diagnostics.error(node.place,
                      "this value grows beyond the limit of 100,000 nodes");
    return std::nullopt;
  }
  return complete ? std::optional(std::move(result)) : std::nullopt;
}
