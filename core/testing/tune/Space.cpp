#include "core/testing/tune/Space.h"

#include "core/recipe/Yaml.h"
#include "core/support/Text.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

#include <cmath>

namespace pipeline_run::tune {
namespace {

bool isSameSetting(const Node &a, const Node &b) {
  return a.str() == b.str() || (a.asBool() && a.asBool() == b.asBool());
}

bool holdsSetting(ArrayRef<Node> values, const Node &value) {
  return llvm::any_of(
      values, [&](const Node &other) { return isSameSetting(other, value); });
}

/// The values of a `--vary NAME` without a list.
LogicalResult takeDeclaredValues(const Parameter &parameter, Knob &knob,
                                 Diagnostics &diagnostics) {
  if (!parameter.choices.empty())
    knob.values = parameter.choices;
  else if (parameter.defaultValue && parameter.defaultValue->asBool())
    knob.values = {Node::scalar("false", knob.place),
                   Node::scalar("true", knob.place)};
  else
    return diagnostics
        .error(knob.place, "the parameter '" + knob.name +
                               "' has no choices, and is no boolean")
        .note("list the values to try: --vary '" + knob.name + "=[A, B]'");
  return success();
}

LogicalResult takeListedValues(const Node &list, const Parameter *parameter,
                               Knob &knob, Diagnostics &diagnostics) {
  if (!list.isList() || list.items.empty())
    return diagnostics
        .error(list.place ? list.place : knob.place,
               "--vary takes a list of the values to try")
        .note("write '" + knob.name + "=[A, B]', or fix one value with --set");
  for (const Node &value : list.items) {
    if (parameter && !parameter->choices.empty() &&
        !holdsSetting(parameter->choices, value)) {
      SmallVector<std::string> choices;
      for (const Node &choice : parameter->choices)
        choices.push_back(choice.str());
      return diagnostics
          .error(value.place,
                 "the parameter '" + knob.name + "' cannot be " + value.str())
          .note("its choices are " + listInWords(choices, "and"));
    }
    if (!holdsSetting(knob.values, value))
      knob.values.push_back(value);
  }
  return success();
}

std::optional<Knob> parseKnob(StringRef text, const Recipe &recipe,
                              Diagnostics &diagnostics) {
  StringRef flag = "--vary ";
  auto source = std::make_shared<Source>("<command line>", (flag + text).str(),
                                         Source::Origin::CommandLine);
  StringRef name = text.split('=').first;
  Knob knob{name.str(), {source, flag.size()}};

  const Parameter *parameter = nullptr;
  std::vector<std::string> names;
  for (const Parameter &declared : recipe.parameters) {
    names.push_back(declared.name);
    if (declared.name == name)
      parameter = &declared;
  }
  bool hasList = text.contains('=');
  if (!parameter && !(recipe.isLighthouse && hasList)) {
    diagnostics
        .error(knob.place,
               "recipe '" + recipe.name + "' has no parameter '" + name + "'")
        .note(didYouMean(name, names))
        .note(names.empty() ? "it takes none; declare them under 'params:'"
                            : "it takes " + listInWords(names, "and"));
    return std::nullopt;
  }

  if (hasList) {
    std::optional<Node> list = parseYaml(source, flag.size() + name.size() + 1,
                                         source->text().size(), diagnostics);
    if (!list || failed(takeListedValues(*list, parameter, knob, diagnostics)))
      return std::nullopt;
  } else if (failed(takeDeclaredValues(*parameter, knob, diagnostics))) {
    return std::nullopt;
  }
  if (parameter && parameter->defaultValue)
    for (auto [position, value] : llvm::enumerate(knob.values))
      if (isSameSetting(value, *parameter->defaultValue))
        knob.start = position;
  return knob;
}

} // namespace

std::optional<double> asNumber(const Node &node) {
  double number = 0;
  if (node.isScalar() && !node.text.empty() &&
      llvm::to_float(node.text, number) && std::isfinite(number))
    return number;
  return std::nullopt;
}

bool Knob::isOrdered() const {
  return llvm::all_of(
      values, [](const Node &value) { return asNumber(value).has_value(); });
}

std::optional<Space> Space::parse(ArrayRef<std::string> flags,
                                  const Recipe &recipe,
                                  ArrayRef<Node::Entry> settings,
                                  Diagnostics &diagnostics) {
  unsigned errorsBefore = diagnostics.errorCount();
  Space space;
  for (const std::string &flag : flags) {
    std::optional<Knob> knob = parseKnob(flag, recipe, diagnostics);
    if (!knob)
      continue;
    if (llvm::any_of(space.knobs, [&](const Knob &other) {
          return other.name == knob->name;
        }))
      diagnostics.error(knob->place, "'" + knob->name + "' is varied twice");
    if (llvm::any_of(settings, [&](const Node::Entry &setting) {
          return setting.key == knob->name;
        }))
      diagnostics.error(knob->place, "'" + knob->name + "' is also set")
          .note("leave out its --set or its --vary");
    space.knobs.push_back(std::move(*knob));
  }
  if (diagnostics.errorCount() > errorsBefore)
    return std::nullopt;
  return space;
}

uint64_t Space::size() const {
  uint64_t product = 1;
  for (const Knob &knob : knobs)
    product = llvm::SaturatingMultiply<uint64_t>(product, knob.values.size());
  return product;
}

Point Space::start() const {
  Point point;
  for (const Knob &knob : knobs)
    point.push_back(knob.start);
  return point;
}

Point Space::successor(Point point) const {
  for (size_t i : llvm::reverse(llvm::seq(knobs.size()))) {
    point[i] = (point[i] + 1) % knobs[i].values.size();
    if (point[i] != knobs[i].start)
      break;
  }
  return point;
}

std::vector<Point> Space::turnEachKnob(const Point &point) const {
  std::vector<Point> turned(knobs.size(), point);
  for (size_t i : llvm::seq(knobs.size()))
    turned[i][i] = (point[i] + 1) % knobs[i].values.size();
  return turned;
}

std::vector<Node::Entry> Space::apply(const Point &point,
                                      ArrayRef<Node::Entry> settings) const {
  std::vector<Node::Entry> all = settings.vec();
  for (auto [knob, position] : llvm::zip_equal(knobs, point))
    all.push_back({knob.name, knob.place, knob.values[position]});
  return all;
}

std::string Space::describe(const Point &point) const {
  std::vector<std::string> words;
  for (const Node::Entry &setting : apply(point, {}))
    words.push_back(setting.key + "=" + setting.value.str());
  return llvm::join(words, " ");
}

} // namespace pipeline_run::tune
