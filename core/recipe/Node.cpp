#include "core/recipe/Node.h"

#include "core/support/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/YAMLParser.h"

using namespace pipeline_run;

Node Node::scalar(const Twine &text, const Place &place) {
  return {Kind::Scalar, place, text.str()};
}

const Node *Node::find(StringRef key) const {
  for (const Entry &entry : entries)
    if (entry.key == key)
      return &entry.value;
  return nullptr;
}

ArrayRef<Node> Node::asList() const {
  return isList() || isNull() ? ArrayRef(items) : ArrayRef(*this);
}

std::optional<bool> Node::asBool() const {
  return llvm::StringSwitch<std::optional<bool>>(StringRef(text).lower())
      .Cases({"true", "yes", "on"}, true)
      .Cases({"false", "no", "off"}, false)
      .Default(std::nullopt);
}

std::optional<int64_t> Node::asInteger() const {
  StringRef digits = text;
  digits.consume_front("+");
  int64_t value = 0;
  if (digits.getAsInteger(digits.starts_with("0x") ? 0 : 10, value))
    return std::nullopt;
  return value;
}

std::string Node::str() const {
  SmallVector<std::string> parts;
  for (const Node &item : items)
    parts.push_back(item.str());
  for (const Entry &entry : entries)
    parts.push_back(quoteYaml(entry.key) + ": " + entry.value.str());
  if (isList())
    return "[" + llvm::join(parts, ", ") + "]";
  if (isMap())
    return "{" + llvm::join(parts, ", ") + "}";
  return isNull() ? "null" : quoteYaml(text);
}

std::string pipeline_run::quoteYaml(StringRef text) {
  auto isPlain = [](char c) {
    return llvm::isAlnum(c) || StringRef("_-+./=").contains(c);
  };
  if (!text.empty() && text != "-" && !text.equals_insensitive("null") &&
      llvm::all_of(text, isPlain))
    return text.str();
  return '"' + llvm::yaml::escape(text, /*EscapePrintable=*/false) + '"';
}

static StringRef shapeOf(const Node &node) {
  if (node.isNull())
    return "empty";
  if (node.isScalar())
    return "a single value";
  return node.isList() ? "a list" : "a map";
}

LogicalResult pipeline_run::expectScalar(const Node &node, const Twine &what,
                                         Diagnostics &diagnostics) {
  if (node.isScalar())
    return success();
  auto error = diagnostics.error(
      node.place, what + " must be a single value, but is " + shapeOf(node));
  if (node.isMap() && node.entries.size() == 1)
    error.note("if it is text that holds ': ', quote this");
  return error;
}

LogicalResult pipeline_run::expectMap(const Node &node, const Twine &what,
                                      Diagnostics &diagnostics) {
  if (node.isMap() || node.isNull())
    return success();
  return diagnostics
      .error(node.place, what + " must be a map, but is " + shapeOf(node))
      .note("write it as {key: value}, with a space after the colon");
}

std::optional<bool> pipeline_run::expectBool(const Node &node,
                                             const Twine &what,
                                             Diagnostics &diagnostics) {
  std::optional<bool> value = node.asBool();
  if (!value)
    diagnostics.error(node.place,
                      what + " must be true or false, not " + node.str());
  return value;
}

LogicalResult pipeline_run::expectKeys(const Node &map,
                                       ArrayRef<std::string> known,
                                       const Twine &what,
                                       Diagnostics &diagnostics) {
  LogicalResult result = success();
  for (const Node::Entry &entry : map.entries)
    if (!llvm::is_contained(known, entry.key))
      result = diagnostics
                   .error(entry.keyPlace,
                          "unknown key '" + entry.key + "' in " + what)
                   .note(didYouMean(entry.key, known))
                   .note("the keys are " + listInWords(known, "and"));
  return result;
}
