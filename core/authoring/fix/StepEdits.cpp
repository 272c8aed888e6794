#include "core/authoring/fix/StepEdits.h"

#include "core/authoring/fix/Outline.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/YAMLParser.h"

using namespace pipeline_run;

namespace {
/// A step with those beside and around it.
struct SpanPath {
  ArrayRef<StepSpan> siblings;
  const StepSpan *span = nullptr;
  /// Outermost first.
  SmallVector<std::pair<ArrayRef<StepSpan>, const StepSpan *>> outer;

  void leave() { std::tie(siblings, span) = outer.pop_back_val(); }

  /// The innermost step around it that decides how it runs.
  const StepSpan *controller() const {
    for (const StepSpan *around : llvm::reverse(llvm::make_second_range(outer)))
      if (around->controlsSteps)
        return around;
    return nullptr;
  }
};

class EditSpeller {
  using Style = StepSpan::Style;

public:
  explicit EditSpeller(const Draft &draft)
      : draft(draft), text(draft.source->text()),
        outline(outlineSteps(draft.source)) {}

  LogicalResult spell(const Edit &edit) {
    std::optional<SpanPath> step, destination;
    if (edit.kind != Edit::Kind::Insert) {
      // Not even the include of such a step may stand in for it.
      if (edit.step->place.source != draft.source || edit.step->isPicked)
        return failure();
      step = find(*edit.step);
      if (!step)
        return failure();
      if (edit.kind == Edit::Kind::SetOption)
        return setOption(edit, *step->span);
      // What would be left empty goes along.
      while (step->siblings.size() == 1 && !step->outer.empty())
        step->leave();
      remove(*step);
      if (edit.kind == Edit::Kind::Remove)
        return success();
    }

    if (edit.before)
      destination = find(*edit.before);
    else if (!outline.empty())
      destination = SpanPath{outline, &outline.back()};
    if (!destination)
      return failure();
    while (!destination->outer.empty() &&
           destination->span == destination->siblings.begin())
      destination->leave();
    if (step && step->controller() != destination->controller())
      return failure();
    std::optional<std::string> written =
        step ? respell(*step->span, *destination->span)
             : spellPass(edit, *destination->span);
    if (written)
      insert(*written, *destination, /*isAfter=*/!edit.before);
    return success(written.has_value());
  }

  std::vector<Replacement> replacements;

private:
  std::optional<SpanPath> find(const Step &step) const {
    std::optional<size_t> offset = draft.offsetOf(step);
    SpanPath path;
    for (ArrayRef<StepSpan> level = outline; offset; level = path.span->steps) {
      const StepSpan *span = llvm::find_if(level, [&](const StepSpan &other) {
        return other.begin <= *offset && *offset < other.end;
      });
      if (span == level.end())
        break;
      if (path.span)
        path.outer.emplace_back(path.siblings, path.span);
      std::tie(path.siblings, path.span) = std::pair(level, span);
    }
    return path.span ? std::optional(path) : std::nullopt;
  }

  size_t lineStart(size_t offset) const { return text.rfind('\n', offset) + 1; }
  /// What stands before `offset` on its line.
  StringRef leadOf(size_t offset) const {
    return text.slice(lineStart(offset), offset);
  }

  /// A block step starts with the comments right above it, and ends with its
  /// line break.
  std::pair<size_t, size_t> linesOf(const StepSpan &span) const {
    size_t begin = lineStart(span.begin);
    StringRef comment = "#";
    while (begin > 0 &&
           leadOf(begin - 1).starts_with((leadOf(span.begin) + comment).str()))
      begin = lineStart(begin - 1);
    return {begin, std::min(span.end + 1, text.size())};
  }

  /// `pipeline` as a step beside `neighbour`.
  std::string spellText(StringRef pipeline, const StepSpan &neighbour) const {
    if (neighbour.style == Style::Text)
      return pipeline.str();
    bool isJson =
        text.ltrim().starts_with("{") ||
        (neighbour.style == Style::Flow && text[neighbour.begin] == '"');
    std::string scalar = isJson
                             ? '"' + llvm::yaml::escape(pipeline, false) + '"'
                             : quoteYaml(pipeline);
    return neighbour.style == Style::Flow ? scalar : asBlock(scalar, neighbour);
  }

  std::string asBlock(const Twine &value, const StepSpan &neighbour) const {
    return (leadOf(neighbour.begin) + "- " + value + "\n").str();
  }

  std::string spellPass(const Edit &edit, const StepSpan &neighbour) const {
    if (edit.option.empty())
      return spellText(edit.pass, neighbour);
    if (neighbour.style == Style::Block)
      return asBlock(edit.pass + ": {" + edit.option + ": " +
                         quoteYaml(edit.value) + "}",
                     neighbour);
    return spellText(edit.pass + "{" + edit.option + "=" + edit.value + "}",
                     neighbour);
  }

  /// `span` as a step beside `neighbour`.
  std::optional<std::string> respell(const StepSpan &span,
                                     const StepSpan &neighbour) const {
    StringRef written = text.slice(span.begin, span.end);
    if (span.style == Style::Block && neighbour.style == Style::Block) {
      auto [begin, end] = linesOf(span);
      std::string lines;
      for (StringRef line : llvm::split(text.slice(begin, span.end), '\n'))
        lines += (line.consume_front(leadOf(span.begin)) && !line.empty()
                      ? leadOf(neighbour.begin).str()
                      : "") +
                 line.str() + "\n";
      return lines;
    }
    if (span.style == neighbour.style)
      return written.str();
    if (span.style == Style::Flow && neighbour.style == Style::Block &&
        !written.contains('\n'))
      return asBlock(written, neighbour);
    // Only a block has room for comments.
    auto [begin, end] = linesOf(span);
    if (span.text.empty() ||
        (span.style == Style::Block && text.slice(begin, end).contains('#')))
      return std::nullopt;
    return spellText(span.text, neighbour);
  }

  /// The comma and white space that a list of this layout has between items.
  std::string separatorOf(const SpanPath &path) const {
    if (StringRef lead = leadOf(path.span->begin); lead.trim().empty())
      return ",\n" + lead.str();
    ArrayRef<StepSpan> items = path.siblings;
    bool isTight = items.size() > 1
                       ? text.slice(items[0].end, items[1].begin) == ","
                       : path.span->style == Style::Text;
    return isTight ? "," : ", ";
  }

  void insert(const std::string &written, const SpanPath &path, bool isAfter) {
    const StepSpan &span = *path.span;
    if (span.style != Style::Block) {
      size_t at = isAfter ? span.end : span.begin;
      replacements.push_back({at, at,
                              isAfter ? separatorOf(path) + written
                                      : written + separatorOf(path)});
      return;
    }
    size_t at = isAfter ? linesOf(span).second : linesOf(span).first;
    bool lacksBreak = isAfter && span.end == text.size();
    replacements.push_back(
        {at, at,
         lacksBreak ? "\n" + written.substr(0, written.size() - 1) : written});
  }

  void remove(const SpanPath &path) {
    const StepSpan &span = *path.span;
    auto [begin, end] = std::pair(span.begin, span.end);
    if (span.style == Style::Block)
      std::tie(begin, end) = linesOf(span);
    else if (&span != &path.siblings.back())
      end = (&span + 1)->begin;
    else if (&span != path.siblings.begin())
      begin = (&span - 1)->end;
    // A comment between two items stays, and so only the comma goes.
    if (span.style == Style::Flow && text.slice(begin, end).contains('#')) {
      size_t comma = text.find(',', begin < span.begin ? begin : span.end);
      replacements.push_back({comma, comma + 1, ""});
      std::tie(begin, end) = std::pair(span.begin, span.end);
    }
    replacements.push_back({begin, end, ""});
  }

  LogicalResult setOption(const Edit &edit, const StepSpan &span) {
    const Step &step = *edit.step;
    if (step.options.empty()) {
      if (span.text != step.name)
        return failure();
      // The step's own comment stays.
      size_t at = text.find(step.name, span.begin) + step.name.size();
      bool isPlainYaml =
          span.style != Style::Text &&
          !StringRef("\"'").contains(text[at - step.name.size() - 1]);
      replacements.push_back(
          {at, at,
           isPlainYaml
               ? ": {" + edit.option + ": " + quoteYaml(edit.value) + "}"
               : "{" + edit.option + "=" + edit.value + "}"});
      return success();
    }

    const OptionValue *old = step.findOption(edit.option);
    const Place &key = (old ? *old : step.options.front()).place;
    if (key.source != draft.source)
      return failure();
    auto isPlain = [](char c) {
      return llvm::isAlnum(c) || StringRef("_-.").contains(c);
    };
    StringRef quote = text[key.offset] == '"' ? "\"" : "";
    StringRef rest = text.substr(key.offset + quote.size())
                         .drop_while(isPlain)
                         .substr(quote.size());
    bool isYaml = rest.starts_with(":");
    if (old) {
      // A parameter or a list is the user's to change.
      StringRef value = rest.substr(1).ltrim(" \"").take_while(isPlain);
      size_t at = value.data() - text.data();
      replacements.push_back({at, at + value.size(), edit.value});
      return success(!value.empty() && (isYaml || rest.starts_with("=")));
    }
    StringRef before = text.take_front(key.offset).rtrim();
    std::string separator =
        before.ends_with("{") || before.ends_with(",")
            ? ", "
            : "\n" + std::string(leadOf(key.offset).size(), ' ');
    replacements.push_back(
        {key.offset, key.offset,
         isYaml ? (quote + edit.option + quote + ": " + quote +
                   (quote.empty() ? quoteYaml(edit.value) : edit.value) +
                   quote + separator)
                      .str()
                : edit.option + "=" + edit.value + " "});
    return success();
  }

  const Draft &draft;
  StringRef text;
  std::vector<StepSpan> outline;
};
} // namespace

std::optional<std::vector<Replacement>>
pipeline_run::spellEdits(ArrayRef<Edit> edits, const Draft &draft) {
  EditSpeller speller(draft);
  for (const Edit &edit : edits)
    if (failed(speller.spell(edit)))
      return std::nullopt;
  removeOverlaps(speller.replacements);
  return std::move(speller.replacements);
}
