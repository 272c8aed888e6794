#include "core/recipe/YamlMistakes.h"

#include "core/support/Text.h"

#include "llvm/ADT/StringExtras.h"

using namespace pipeline_run;

static bool isQuote(char c) { return c == '"' || c == '\''; }

/// The offset of the quote that closes the one at `open`, or npos.
static size_t findClosingQuote(StringRef text, size_t open) {
  StringRef escape = text[open] == '"' ? "\\" : "''";
  for (size_t i = open + 1; i < text.size(); ++i) {
    if (text.substr(i).starts_with(escape))
      ++i;
    else if (text[i] == text[open])
      return i;
  }
  return StringRef::npos;
}

/// Whether `line` reads as `key: ...` or `- ...`.
static bool startsEntry(StringRef line) {
  line = line.ltrim();
  StringRef rest = line.drop_while(
      [](char c) { return llvm::isAlnum(c) || c == '-' || c == '_'; });
  return line.starts_with("- ") ||
         (rest.size() < line.size() && (rest == ":" || rest.starts_with(": ")));
}

std::optional<size_t> pipeline_run::findUnclosedQuote(StringRef text,
                                                      size_t start) {
  // An anchor and a tag may come first.
  StringRef rest = text.substr(start);
  while (rest.starts_with("&") || rest.starts_with("!"))
    rest = rest.drop_until(llvm::isSpace).ltrim();
  if (rest.empty() || !isQuote(rest.front()))
    return std::nullopt;
  size_t open = text.size() - rest.size(), close = findClosingQuote(text, open);
  if (close == StringRef::npos)
    return open;

  // Quoted text may go on over several lines. But a line that starts an entry,
  // no deeper than the entry that holds the text, was meant as that entry.
  StringRef laterLines = text.slice(open, close).split('\n').second;
  if (laterLines.empty())
    return std::nullopt;
  StringRef lead = text.slice(text.rfind('\n', open) + 1, open);
  size_t indent = std::min(lead.find_first_not_of(" -"), lead.size());
  for (StringRef line : llvm::split(laterLines, '\n'))
    if (startsEntry(line) && line.find_first_not_of(' ') <= indent)
      return open;
  return std::nullopt;
}

/// The last value up to the line of `place` whose quote is left open.
static Place findOpenQuoteBefore(const Place &place) {
  StringRef text = place.source->text();
  for (unsigned number = place.line(); number > 0; --number) {
    StringRef line = place.source->lineText(number);
    size_t open = line.find_first_of("\"'");
    StringRef lead = line.take_front(open).rtrim();
    if (open == StringRef::npos || lead.contains('#') ||
        !(lead.ends_with(":") || lead.ends_with("-")) ||
        findClosingQuote(line, open) != StringRef::npos)
      continue;
    size_t offset = line.data() - text.data() + open;
    if (findUnclosedQuote(text, offset) ||
        findClosingQuote(text, offset) + 1 >= place.offset)
      return {place.source, offset};
  }
  return {};
}

void pipeline_run::reportSyntaxError(const Place &place, StringRef message,
                                     Diagnostics &diagnostics) {
  StringRef line = place.source->lineText(place.line());
  StringRef before =
      place.line() > 1 ? place.source->lineText(place.line() - 1).trim() : "";
  auto error = diagnostics.error(place, "invalid YAML: " + message);
  if (line.take_while(llvm::isSpace).contains('\t'))
    error.note("this line is indented with a tab; YAML needs spaces");
  else if (line.starts_with("```"))
    error.note("this is a Markdown fence; remove it");
  else if (std::string odd = describeInvisible(before); !odd.empty())
    error.note("the line before holds " + odd + "; retype that part");
  else if (Place quote = findOpenQuoteBefore(place))
    error.note("this quote is not closed on its line", quote);
  else if (line.contains("${"))
    error.note("inside {} or [], YAML misreads ${name}; quote this, as in "
               "\"${name}\"");
  else if (line.contains("“") || line.contains("‘"))
    error.note("this line holds curly quotes; retype them as straight ones");
  else if (line.contains(" : ") || line.contains("dense<"))
    error.note("YAML reads ': ' as the start of a value; quote this");
  else if (message.contains("end of") && message.contains("flow"))
    error.note("a bracket or brace before this is not closed");
  else if (line.starts_with("--set "))
    error.note("VALUE is YAML; for text, write --set 'NAME=\"TEXT\"'");
  else if (before.starts_with("- ") && !before.contains(':') &&
           line.contains(':'))
    error.note(
        "to give a pass options, put ':' after its name on the line before");
  else
    error.note("check the indentation of this line and the one before; quote "
               "text that holds ': ' or starts with punctuation");
}

std::optional<size_t> pipeline_run::findTabIndent(StringRef text) {
  size_t blockScalarIndent = StringRef::npos;
  for (StringRef line : llvm::split(text, '\n')) {
    size_t indent = line.find_first_not_of(' ');
    StringRef content = line.trim();
    if (content.empty() || content.starts_with("#") ||
        (blockScalarIndent != StringRef::npos && indent > blockScalarIndent))
      continue;
    if (line[indent] == '\t')
      return line.data() - text.data() + indent;
    content = content.split(" #").first.rtrim(" +-0123456789");
    blockScalarIndent = content.ends_with("|") || content.ends_with(" >")
                            ? indent
                            : StringRef::npos;
  }
  return std::nullopt;
}
