#include "core/authoring/Shell.h"

#include "core/support/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

using namespace pipeline_run;

std::string ShellCommand::str() const {
  auto spell = [](const ShellWord &word) {
    return word.unknown.empty() ? shellQuote(word.text) : word.text;
  };
  return llvm::join(llvm::map_range(words, spell), " ");
}

//===----------------------------------------------------------------------===//
// lit
//===----------------------------------------------------------------------===//

/// What follows `keyword` in a comment line, if it starts with that.
static std::optional<StringRef> readDirective(StringRef line,
                                              StringRef keyword) {
  line = line.ltrim("/#; \t");
  return line.consume_front(keyword) ? std::optional(line) : std::nullopt;
}

bool pipeline_run::hasRunLines(StringRef text) {
  return llvm::any_of(llvm::split(text, '\n'), [](StringRef line) {
    return readDirective(line, "RUN:").has_value();
  });
}

/// The RUN lines of a lit test, with its DEFINE and REDEFINE substitutions
/// made. Each stays on its line, and all other lines are blank.
static std::string extractRunLines(StringRef text) {
  constexpr size_t maxLength = size_t{1} << 20;
  std::vector<std::pair<std::string, std::string>> definitions;
  std::string script, *unfinished = nullptr;
  for (StringRef line : llvm::split(text, '\n')) {
    std::optional<StringRef> definition = readDirective(line, "DEFINE:");
    if (!definition)
      definition = readDirective(line, "REDEFINE:");
    if (definition) {
      StringRef value = definition->trim();
      if (!unfinished) {
        StringRef name = value.split('=').first.trim();
        value = value.split('=').second.ltrim();
        auto known = llvm::find_if(definitions, [&](const auto &other) {
          return other.first == name;
        });
        if (known == definitions.end())
          known = definitions.emplace(definitions.begin(), name.str(), "");
        unfinished = &(known->second = "");
      }
      bool goesOn = value.consume_back("\\");
      *unfinished += value;
      unfinished = goesOn ? unfinished : nullptr;
    } else if (std::optional<StringRef> run = readDirective(line, "RUN:")) {
      std::string command = run->rtrim().str();
      // The latest comes first, so that it can use the earlier ones.
      for (const auto &[name, value] : definitions)
        if (!name.empty() && command.size() < maxLength)
          command = llvm::join(llvm::split(command, name), value);
      script += command;
    } else if (StringRef(script).ends_with("\\\n")) {
      script += '\\';
    }
    script += '\n';
  }
  return script;
}

//===----------------------------------------------------------------------===//
// The shell and Make
//===----------------------------------------------------------------------===//

static bool isNameCharacter(char c) { return llvm::isAlnum(c) || c == '_'; }

namespace {
class ShellParser {
public:
  explicit ShellParser(SourcePtr source)
      : source(std::move(source)), rest(this->source->text()) {}

  ShellScript parse() {
    while (!rest.empty()) {
      skipBlanks();
      if (!readAssignment())
        readCommand();
    }
    return std::move(script);
  }

private:
  Place here() const { return {source, source->text().size() - rest.size()}; }

  void skipBlanks() {
    do
      rest = rest.ltrim(" \t");
    while (rest.consume_front("\\\n"));
    if (rest.starts_with("#"))
      rest = rest.substr(rest.find('\n'));
  }

  bool isAtEndOfCommand() const {
    return rest.empty() || (StringRef("\n;|&()").contains(rest.front()) &&
                            !rest.starts_with("&>"));
  }

  /// Reads a reference that starts with `$`, `%` or a backquote, and returns it
  /// as it is written. Empty if the character stands for itself.
  StringRef takeReference() {
    size_t length = 0;
    char second = rest.size() > 1 ? rest[1] : ' ';
    if (rest.front() == '`') {
      length = std::min(rest.find('`', 1), rest.size() - 1) + 1;
    } else if (second == '{' || (second == '(' && rest.front() == '$')) {
      char closer = second == '{' ? '}' : ')';
      int depth = 0;
      for (length = 1; length < rest.size() && (length == 1 || depth); ++length)
        depth += (rest[length] == second) - (rest[length] == closer);
    } else if (isNameCharacter(second)) {
      length = 1 + rest.drop_front().take_while(isNameCharacter).size();
    } else if (rest.front() == '$' && StringRef("@*<^").contains(second)) {
      length = 2;
    }
    StringRef reference = rest.take_front(length);
    rest = rest.drop_front(length);
    return reference;
  }

  /// The words that a reference stands for. Unknown, it stands for itself.
  std::vector<ShellWord> expand(StringRef reference) const {
    StringRef name = reference.drop_front().trim("{}()");
    name.consume_back("[@]");
    name.consume_back("[*]");
    auto found = variables.find(name.split(":-").first);
    if (reference.front() == '$' && found != variables.end())
      return found->second;
    return {{reference.str(), {}, reference.str()}};
  }

  /// Reads one word as it is written, of which variables may make several.
  std::vector<ShellWord> readWord(bool splitsValues = true) {
    std::vector<ShellWord> words{{"", here()}};
    Place opening;
    char quote = 0;
    while (!rest.empty() &&
           (quote || !(isAtEndOfCommand() ||
                       StringRef(" \t<>").contains(rest.front())))) {
      char c = rest.front();
      bool refers = c == '$' || c == '`' ||
                    (c == '%' && (!quote || rest.starts_with("%{")));
      if (StringRef reference = refers && quote != '\'' ? takeReference() : "";
          !reference.empty()) {
        append(words, reference, splitsValues && !quote);
        continue;
      }
      opening = quote ? opening : here();
      rest = rest.drop_front();
      if (c == '\\' && quote != '\'' && !rest.empty() &&
          (!quote || StringRef("\"\\$`\n").contains(rest.front()))) {
        words.back().text += rest.take_front().ltrim('\n');
        rest = rest.drop_front();
      } else if (quote ? c == quote : c == '"' || c == '\'') {
        quote = quote ? 0 : c;
      } else {
        words.back().text += c;
      }
    }
    if (quote)
      script.unclosedQuote = opening;
    std::erase_if(words,
                  [](const ShellWord &word) { return word.text.empty(); });
    return words;
  }

  void append(std::vector<ShellWord> &words, StringRef reference, bool splits) {
    Place place = words.back().place;
    bool isFirst = true;
    for (const ShellWord &value : expand(reference)) {
      // Variables that are made of each other can grow without bound.
      if ((expandedBytes += value.text.size() + 1) > maxExpandedBytes) {
        words.back().text += words.back().unknown = reference;
        return;
      }
      SmallVector<StringRef> fields{value.text};
      // The elements of a list are words already.
      if (splits && !value.place && value.text != value.unknown) {
        fields.clear();
        llvm::SplitString(value.text, fields);
        if (!value.text.empty() && llvm::isSpace(value.text.front()))
          isFirst = false;
      }
      for (StringRef field : fields) {
        if (!std::exchange(isFirst, false))
          words.push_back({"", place});
        words.back().text += field;
        if (words.back().unknown.empty() &&
            (field.contains('$') || field.contains('`') || field == value.text))
          words.back().unknown = value.unknown;
      }
    }
  }

  /// Reads words up to the end of the command, or of a list in parentheses.
  std::vector<ShellWord> readWords(bool acrossLines) {
    std::vector<ShellWord> words;
    while (true) {
      skipBlanks();
      if (acrossLines && rest.consume_front("\n"))
        continue;
      if (isAtEndOfCommand() || StringRef("<>&").contains(rest.front()))
        return words;
      llvm::append_range(words, readWord());
    }
  }

  /// Reads `A=x`, `A+=x` or `A=(x y)` as a shell does, or `A = x y`, `A := x y`
  /// and their like as Make does.
  bool readAssignment() {
    StringRef start = rest;
    for (StringRef keyword : {"export ", "local ", "readonly ", "declare -a "})
      rest.consume_front(keyword);
    StringRef name = rest.take_while(isNameCharacter);
    StringRef after = rest.drop_front(name.size());
    rest = after.ltrim(" \t");
    bool isMake = rest.size() < after.size();
    bool appends = rest.consume_front("+"), isDefault = rest.consume_front("?");
    isMake |= rest.consume_front(":") || isDefault;
    if (name.empty() || !rest.consume_front("=")) {
      rest = start;
      return false;
    }

    bool isList = !isMake && rest.consume_front("(");
    std::vector<ShellWord> value =
        isMake || isList ? readWords(isList) : readWord(/*splitsValues=*/false);
    if (isList)
      rest.consume_front(")");
    // One piece of text, which has no place, is split where it is used.
    if (!isMake && !isList && !value.empty())
      value = {{llvm::join(
                    llvm::map_range(value, std::mem_fn(&ShellWord::text)), " "),
                {},
                value.front().unknown}};
    if (conditionDepth > 0 || follows == Link::And || follows == Link::Or ||
        (appends && !isMake && !variables.contains(name)))
      variables.erase(name);
    else if (appends)
      llvm::append_range(variables[name], value);
    else if (!isDefault || !variables.contains(name))
      variables[name] = std::move(value);
    return true;
  }

  void readRedirection(ShellCommand &command, bool isOfOutput) {
    StringRef sign =
        rest.take_while([](char c) { return StringRef("<>&").contains(c); });
    rest = rest.drop_front(sign.size());
    if (sign == "<<")
      rest.consume_front("-");
    skipBlanks();
    std::vector<ShellWord> operand = readWord(/*splitsValues=*/false);
    std::string name = operand.empty() ? "" : operand.front().text;
    if (sign == "<<")
      hereDocumentEnd = name;
    else if (sign == "<")
      command.input = name;
    else if (isOfOutput && sign.ends_with(">"))
      command.output = name;
  }

  /// Reads a word that only structures the script.
  bool readKeyword() {
    StringRef word = rest.take_until(
        [](char c) { return llvm::isSpace(c) || StringRef(";(").contains(c); });
    if (llvm::is_contained({"if", "for", "while", "until", "case", "ifeq",
                            "ifneq", "ifdef", "ifndef"},
                           word))
      ++conditionDepth;
    else if (llvm::is_contained({"fi", "done", "esac", "endif"}, word))
      conditionDepth -= conditionDepth > 0;
    else if (!llvm::is_contained({"then", "else", "elif", "do", "{", "}", "$"},
                                 word))
      return false;
    rest = rest.drop_front(word.size());
    return true;
  }

  void readCommand() {
    if (readKeyword())
      return;
    ShellCommand command{.isPiped = follows == Link::Pipe,
                         .isConditional =
                             conditionDepth > 0 || follows == Link::Or};
    for (skipBlanks(); !isAtEndOfCommand(); skipBlanks()) {
      bool namesDescriptor =
          llvm::isDigit(rest.front()) && rest.drop_front().starts_with(">");
      bool isOfOutput = !namesDescriptor || rest.front() == '1';
      rest = rest.drop_front(namesDescriptor);
      if (StringRef("<>&").contains(rest.front()))
        readRedirection(command, isOfOutput);
      else
        llvm::append_range(command.words, readWord());
    }
    bool isEmpty = command.words.empty();
    if (!isEmpty && !readMakeRule(command.words))
      script.commands.push_back(std::move(command));
    readSeparator(isEmpty);
  }

  /// After `target: prerequisite`, Make's `$@` and `$<` stand for those.
  bool readMakeRule(ArrayRef<ShellWord> words) {
    ShellWord target = words.front();
    if (!target.text.ends_with(':') || target.place.column() != 1 ||
        llvm::any_of(words, [](const ShellWord &word) {
          return word.text.starts_with('-');
        }))
      return false;
    target.text.pop_back();
    variables["@"] = {target};
    variables["<"] = words.drop_front().take_front();
    variables["^"] = words.drop_front();
    return true;
  }

  void readSeparator(bool afterNothing) {
    if (rest.consume_front("||"))
      follows = Link::Or;
    else if (rest.consume_front("&&"))
      follows = Link::And;
    else if (rest.consume_front("|&") || rest.consume_front("|"))
      follows = Link::Pipe;
    else if (!rest.empty()) {
      if (rest.front() == '\n' && !hereDocumentEnd.empty())
        skipHereDocument();
      rest = rest.substr(1);
      // A line that ends in a pipe goes on.
      follows = afterNothing ? follows : Link::None;
    }
  }

  /// Leaves the line break after the document.
  void skipHereDocument() {
    for (bool atEnd = false; !atEnd && !rest.empty();) {
      StringRef line = rest.drop_front().split('\n').first;
      atEnd = line.trim() == hereDocumentEnd;
      rest = rest.drop_front(line.size() + 1);
    }
    hereDocumentEnd.clear();
  }

  /// How the next command is joined to the last.
  enum class Link { None, Pipe, And, Or };
  static constexpr size_t maxExpandedBytes = size_t{4} << 20;

  SourcePtr source;
  StringRef rest;
  ShellScript script;
  llvm::StringMap<std::vector<ShellWord>> variables;
  size_t expandedBytes = 0;
  Link follows = Link::None;
  unsigned conditionDepth = 0;
  std::string hereDocumentEnd;
};
} // namespace

ShellScript pipeline_run::parseShellScript(StringRef text, StringRef name) {
  return ShellParser(std::make_shared<Source>(
                         name.str(),
                         hasRunLines(text) ? extractRunLines(text) : text.str(),
                         Source::Origin::CommandLine))
      .parse();
}
