#include "core/authoring/fix/Outline.h"

#include "core/recipe/PipelineText.h"
#include "core/recipe/Yaml.h"

#include "llvm/ADT/StringExtras.h"

using namespace pipeline_run;

namespace {
class Outliner {
public:
  explicit Outliner(StringRef text) : text(text) {}

  /// `steps` is a list, or pipeline text.
  std::vector<StepSpan> outline(const Node &steps) {
    if (steps.isScalar())
      return outlineText(parsePipelineText(steps, ignored)
                             .value_or(std::vector<StepSyntax>()));
    std::vector<StepSpan> spans;
    // An anchor or a tag may stand before the bracket.
    StringRef start = text.substr(steps.place.offset);
    while (start.starts_with("&") || start.starts_with("!"))
      start = start.drop_until(llvm::isSpace).ltrim();
    size_t earliest = steps.place.offset;
    for (const Node &item : steps.items) {
      std::optional<StepSpan> span = start.starts_with("[")
                                         ? measureFlowItem(item.place.offset)
                                         : measureBlockItem(item.place.offset);
      if (!span || span->begin < earliest)
        continue;
      earliest = span->end;
      describe(item, *span);
      spans.push_back(std::move(*span));
    }
    return spans;
  }

  Diagnostics ignored{llvm::nulls()};

private:
  void describe(const Node &item, StepSpan &span) {
    if (item.isScalar()) {
      span.text = StringRef(item.text).trim();
      span.steps = outline(item);
      if (span.steps.size() == 1 && span.steps.front().text == span.text)
        span.steps = std::vector(span.steps.front().steps);
    }
    for (StringRef key : {"steps", "fixpoint"})
      if (const Node *inner = item.find(key);
          inner && inner->place.offset > span.begin)
        span.steps = outline(*inner);
    for (StringRef key : {"when", "unless", "fixpoint", "tool"})
      span.controlsSteps |= item.find(key) != nullptr;
  }

  std::optional<StepSpan> measureBlockItem(size_t offset) const {
    StringRef before = text.take_front(offset).rtrim();
    if (!before.consume_back("-"))
      return std::nullopt;
    size_t indent = before.size() - (before.rfind('\n') + 1);
    if (!before.take_back(indent).ltrim(' ').empty())
      return std::nullopt;
    StepSpan span{StepSpan::Style::Block, before.size(),
                  std::min(text.find('\n', offset), text.size())};
    for (StringRef line : llvm::split(text.substr(span.end + 1), '\n')) {
      bool isDeeper = line.find_first_not_of(' ') > indent;
      if (line.trim().empty() || (!isDeeper && line.ltrim().starts_with("#")))
        continue;
      if (!isDeeper)
        break;
      span.end = line.end() - text.begin();
    }
    return span;
  }

  std::optional<StepSpan> measureFlowItem(size_t offset) const {
    StepSpan span{StepSpan::Style::Flow, offset, offset};
    for (size_t at = offset; at < text.size();) {
      char c = text[at];
      if (c == ',' || c == ']')
        return span;
      if (c == '#' && llvm::isSpace(text[at - 1]))
        at = text.find('\n', at);
      else if (llvm::isSpace(c))
        ++at;
      else
        at = span.end = skipGroup(at);
    }
    return std::nullopt;
  }

  /// The end of the quotes or brackets that open at `at`, or else `at + 1`.
  size_t skipGroup(size_t at) const {
    char c = text[at++];
    if (c == '"' || c == '\'') {
      for (; at < text.size() && text[at] != c; ++at)
        at += c == '"' && text[at] == '\\';
      return std::min(at + 1, text.size());
    }
    for (int depth = StringRef("([{").contains(c); depth && at < text.size();
         ++at)
      depth += StringRef("([{").contains(text[at]) -
               StringRef(")]}").contains(text[at]);
    return at;
  }

  std::vector<StepSpan> outlineText(ArrayRef<StepSyntax> steps) const {
    if (steps.size() == 1 && steps.front().kind == StepSyntax::Kind::Root)
      return outlineText(steps.front().steps);
    std::vector<StepSpan> spans;
    for (const StepSyntax &step : steps) {
      size_t begin = step.place.offset;
      size_t end = std::min(begin + step.name.text.size(), text.size());
      StringRef rest = text.substr(end).ltrim();
      if (rest.starts_with("(") || rest.starts_with("{"))
        end = skipGroup(text.size() - rest.size());
      spans.push_back({StepSpan::Style::Text, begin, end,
                       text.slice(begin, end).str(), false,
                       outlineText(step.steps)});
    }
    return spans;
  }

  StringRef text;
};
} // namespace

std::vector<StepSpan> pipeline_run::outlineSteps(const SourcePtr &source) {
  Outliner outliner(source->text());
  if (std::optional<Node> root = parseYaml(source, outliner.ignored))
    for (StringRef key : {"pipeline", "Pipeline"})
      if (const Node *steps = root->find(key))
        return outliner.outline(*steps);
  return {};
}
