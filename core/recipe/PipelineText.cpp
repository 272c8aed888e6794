#include "core/recipe/PipelineText.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

using namespace pipeline_run;

/// The first of `stops` in `text` that is outside quotes and brackets, or the
/// size of `text`. Only the brackets in `openers` count.
static size_t findOutside(StringRef text, StringRef stops, StringRef openers) {
  unsigned depth = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    char c = text[i];
    if (depth == 0 && stops.contains(c))
      return i;
    if (c == '"' || c == '\'') {
      if (size_t close = text.find(c, i + 1); close != StringRef::npos)
        i = close;
    } else if (openers.contains(c)) {
      ++depth;
    } else if (size_t kind = StringRef("})]").find(c);
               depth > 0 && kind < openers.size()) {
      --depth;
    }
  }
  return text.size();
}

/// Removes one pair of quotes or braces, as MLIR does with an option's value.
static StringRef unwrap(StringRef value) {
  value = value.trim();
  if (value.size() < 2)
    return value;
  bool isQuoted = (value.front() == '"' || value.front() == '\'') &&
                  value.back() == value.front();
  bool isBraced =
      value.front() == '{' &&
      findOutside(value.drop_front(), "}", "{([") == value.size() - 2;
  return isQuoted || isBraced ? value.drop_front().drop_back().trim() : value;
}

namespace {
class Parser {
public:
  Parser(const Node &scalar, Diagnostics &diagnostics)
      : scalar(scalar), rest(scalar.text), diagnostics(diagnostics) {
    alignWithSource();
  }

  std::optional<std::vector<StepSyntax>> parsePipeline() {
    std::vector<StepSyntax> steps;
    if (failed(parseList(steps, 0)))
      return std::nullopt;
    if (!rest.empty()) {
      diagnostics.error(placeOf(rest), "this ')' closes nothing");
      return std::nullopt;
    }
    if (steps.size() == 1 && steps[0].kind == StepSyntax::Kind::Anchor &&
        steps[0].name.text == "builtin.module")
      steps[0].kind = StepSyntax::Kind::Root;
    return steps;
  }

  std::optional<Node> parseOptions(StringRef text) {
    Node options{Node::Kind::Map, placeOf(text)};
    llvm::StringMap<Place> seen;
    while (!(text = text.ltrim()).empty()) {
      StringRef key =
          text.take_until([](char c) { return c == '=' || llvm::isSpace(c); });
      text = text.drop_front(key.size());
      Node value = Node::scalar("true", placeOf(key));
      if (text.consume_front("=")) {
        StringRef raw = text.take_front(findOutside(text, " \t\n", "{"));
        text = text.drop_front(raw.size());
        if ((raw.starts_with("\"") || raw.starts_with("'")) &&
            raw.count(raw.front()) == 1) {
          diagnostics.error(placeOf(raw), "this quote is not closed");
          return std::nullopt;
        }
        value = readValue(raw);
      }
      if (key.empty()) {
        diagnostics.error(placeOf(key), "this '=' follows no option name")
            .note("write name=value without spaces");
        return std::nullopt;
      }
      if (failed(count(key)))
        return std::nullopt;
      if (auto [first, isNew] = seen.try_emplace(key, placeOf(key)); !isNew)
        diagnostics.error(placeOf(key), "option '" + key + "' is given twice")
            .note("it first stands here; MLIR would let the last one win, so "
                  "keep one",
                  first->second);
      else
        options.entries.push_back({key.str(), placeOf(key), std::move(value)});
    }
    return options;
  }

private:
  /// YAML's quoting and folding only add characters, so the scalar's characters
  /// can be found in its source one after another.
  void alignWithSource() {
    if (!scalar.place)
      return;
    StringRef source = scalar.place.source->text();
    size_t at = scalar.place.offset;
    if (source.substr(at).starts_with(scalar.text))
      return;
    if (source.substr(at).starts_with("|") ||
        source.substr(at).starts_with(">"))
      at = std::min(source.find('\n', at), source.size());
    else if (scalar.quoted)
      ++at;
    for (char c : scalar.text) {
      size_t found =
          llvm::isSpace(c) ? StringRef::npos : source.substr(at, 1024).find(c);
      if (found != StringRef::npos)
        at += found;
      offsets.push_back(std::min(at, source.size()));
      at += found != StringRef::npos;
    }
    offsets.push_back(std::min(at, source.size()));
  }

  /// The place of `part`, which lies in the scalar's text.
  Place placeOf(StringRef part) const {
    size_t index = part.data() - scalar.text.data();
    return {scalar.place.source,
            offsets.empty() ? scalar.place.offset + index : offsets[index]};
  }

  LogicalResult count(StringRef at) {
    if (++nodes <= maxNodes)
      return success();
    return diagnostics.error(placeOf(at),
                             "the pipeline text holds more than the limit of "
                             "100,000 steps and options");
  }

  Node readValue(StringRef raw) {
    StringRef text = unwrap(raw);
    Node value = Node::scalar(text, placeOf(raw));
    value.alsoList = true;
    while (!text.empty() && ++nodes <= maxNodes) {
      StringRef item = text.take_front(findOutside(text, ",", "{(["));
      value.items.push_back(Node::scalar(unwrap(item), placeOf(item)));
      text = text.substr(item.size() + 1);
    }
    return value;
  }

  LogicalResult parseList(std::vector<StepSyntax> &steps, unsigned depth) {
    rest = rest.ltrim();
    if (depth > maxNesting)
      return diagnostics.error(placeOf(rest),
                               "this is nested beyond the limit of 64 levels");
    while (!rest.empty() && !rest.starts_with(")")) {
      if (failed(parseStep(steps.emplace_back(), depth)))
        return failure();
      rest = rest.ltrim();
      if (!rest.consume_front(",") && !rest.empty() && !rest.starts_with(")"))
        return diagnostics
            .error(placeOf(rest),
                   "expected ',' after '" + steps.back().name.text + "'")
            .note("passes are separated by commas, and options go in braces: "
                  "name{option=value}");
      rest = rest.ltrim();
    }
    return success();
  }

  StringRef takeName() {
    size_t end = 0;
    while (end < rest.size() && !llvm::isSpace(rest[end]) &&
           !StringRef(",(){}").contains(rest[end]))
      end = rest.substr(end).starts_with("${")
                ? std::min(rest.find('}', end), rest.size() - 1) + 1
                : end + 1;
    StringRef name = rest.take_front(end);
    rest = rest.drop_front(end).ltrim();
    return name;
  }

  LogicalResult parseStep(StepSyntax &step, unsigned depth) {
    StringRef name = takeName();
    if (name.empty())
      return diagnostics.error(placeOf(name),
                               "expected the name of a pass or an op");
    if (name.starts_with("-"))
      return diagnostics
          .error(placeOf(name), "a step is written without dashes")
          .note("in a list, put a space after the '-'; `pipeline-run import` "
                "converts an mlir-opt command line");
    if (failed(count(name)))
      return failure();
    step = {StepSyntax::Kind::Pass, placeOf(name),
            Node::scalar(name, placeOf(name))};

    StringRef opener = rest;
    if (rest.consume_front("(")) {
      step.kind = StepSyntax::Kind::Anchor;
      if (failed(parseList(step.steps, depth + 1)))
        return failure();
      if (!rest.consume_front(")"))
        return diagnostics.error(placeOf(opener), "this '(' is not closed")
            .note("inside YAML's [] or {}, quote pipeline text");
    } else if (rest.consume_front("{")) {
      size_t end = findOutside(rest, "}", "{");
      if (end == rest.size())
        return diagnostics.error(placeOf(opener), "this '{' is not closed");
      std::optional<Node> options = parseOptions(rest.take_front(end));
      if (!options)
        return failure();
      step.argument = std::move(*options);
      rest = rest.drop_front(end + 1);
    }
    return success();
  }

  const Node &scalar;
  StringRef rest;
  Diagnostics &diagnostics;
  /// Where each character stands in the source. Empty if the text is verbatim.
  std::vector<unsigned> offsets;
  size_t nodes = 0;
};
} // namespace

std::optional<std::vector<StepSyntax>>
pipeline_run::parsePipelineText(const Node &text, Diagnostics &diagnostics) {
  return Parser(text, diagnostics).parsePipeline();
}

std::optional<Node> pipeline_run::parseOptionsText(const Node &text,
                                                   size_t begin, size_t end,
                                                   Diagnostics &diagnostics) {
  return Parser(text, diagnostics)
      .parseOptions(StringRef(text.text).slice(begin, end));
}
