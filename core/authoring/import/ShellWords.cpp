#include "core/authoring/import/ShellWords.h"

#include "core/support/Text.h"

#include "llvm/ADT/StringExtras.h"

using namespace pipeline_run;

/// Variables that are made of each other can grow without bound.
constexpr size_t maxShellExpansion = size_t{4} << 20;

StringRef ShellWord::unknown() const {
  for (const VariableUse &use : variables)
    if (!use.isKnown)
      return StringRef(text).substr(use.begin, use.size);
  return {};
}

ShellWord ShellWord::slice(size_t begin, size_t end) const {
  ShellWord part{StringRef(text).slice(begin, end).str(), place};
  for (const VariableUse &use : variables)
    if (use.begin >= begin && use.begin + use.size <= end)
      part.variables.push_back(
          {use.name, use.begin - begin, use.size, use.isKnown});
  return part;
}

void ShellWord::append(const ShellWord &other) {
  for (const VariableUse &use : other.variables)
    variables.push_back(
        {use.name, text.size() + use.begin, use.size, use.isKnown});
  text += other.text;
}

std::string ShellCommand::str() const {
  auto spell = [](const ShellWord &word) {
    return word.unknown().empty() ? shellQuote(word.text) : word.text;
  };
  return llvm::join(llvm::map_range(words, spell), " ");
}

bool pipeline_run::isShellNameCharacter(char c) {
  return llvm::isAlnum(c) || c == '_';
}

bool pipeline_run::isPlainValue(StringRef value) {
  if (value.size() > 1 && llvm::isDigit(value[1]))
    value.consume_front("-");
  return !value.empty() && !value.starts_with("-") &&
         llvm::all_of(value, [](char c) {
           return llvm::isAlnum(c) || StringRef("_-+.,/").contains(c);
         });
}

void ShellWordReader::skipBlanks() {
  do
    rest = rest.ltrim(" \t");
  while (rest.consume_front("\\\n"));
  if (rest.starts_with("#"))
    rest = rest.substr(rest.find('\n'));
}

bool ShellWordReader::isAtEndOfCommand() const {
  return rest.empty() || (StringRef("\n;|&()").contains(rest.front()) &&
                          !rest.starts_with("&>"));
}

/// Reads a reference that starts with `$`, a backquote or lit's `%`, and
/// returns it as it is written. Empty if the character stands for itself.
StringRef ShellWordReader::takeReference() {
  size_t length = 0;
  char second = rest.size() > 1 ? rest[1] : ' ';
  if (rest.front() == '`') {
    length = std::min(rest.find('`', 1), rest.size() - 1) + 1;
  } else if (second == '{' || (second == '(' && rest.front() == '$')) {
    char closer = second == '{' ? '}' : ')';
    int depth = 0;
    for (length = 1; length < rest.size() && (length == 1 || depth); ++length)
      depth += (rest[length] == second) - (rest[length] == closer);
  } else if (rest.front() == '$' &&
             (llvm::isDigit(second) || StringRef("@*<^").contains(second))) {
    length = 2;
  } else if (isShellNameCharacter(second)) {
    length = 1 + rest.drop_front().take_while(isShellNameCharacter).size();
  }
  StringRef reference = rest.take_front(length);
  rest = rest.drop_front(length);
  return reference;
}

/// What a reference stands for. Unknown, it stands for itself.
ShellWordReader::Variable ShellWordReader::expand(StringRef reference,
                                                  bool isOfMake) {
  StringRef name = reference.drop_front();
  bool isCommand = reference.starts_with("`") ||
                   (reference.starts_with("$(") && name.contains(' '));
  if (name.starts_with("{") || name.starts_with("("))
    name = name.drop_front().substr(0, name.size() - 2);
  name.consume_back("[@]");
  name.consume_back("[*]");
  // As in `${SIZE:-32}`.
  StringRef modifier = name.drop_while(isShellNameCharacter), fallback;
  if (modifier.size() < name.size() && !isOfMake) {
    StringRef sign = modifier.ltrim(':').take_front();
    if (sign == "-" || sign == "=" || sign == "?")
      name = name.drop_back(modifier.size());
    if (sign == "-" || sign == "=")
      fallback = modifier.ltrim(':').drop_front().trim("\"'");
  }
  bool isName = reference.starts_with("$") && !name.empty() &&
                llvm::all_of(name, isShellNameCharacter);

  std::optional<Variable> value;
  if (isOfMake) {
    if (std::optional<std::string> text = makeVariables(name))
      value = Variable{{ShellWord{*text}}};
  } else if (auto found = variables.find(name);
             found != variables.end() && reference.starts_with("$")) {
    value = found->second;
  } else if (!fallback.empty() && !fallback.contains('$')) {
    value = Variable{{ShellWord{fallback.str()}}};
    if (modifier.ltrim(':').starts_with("="))
      variables[name] = *value;
  }
  for (const ShellWord &word : value ? value->words : std::vector<ShellWord>())
    expandedBytes += word.text.size() + 1;

  if (isCommand)
    script.unread.push_back({reference.str(), here()});
  if (!value || expandedBytes > maxShellExpansion)
    return {{ShellWord{
        reference.str(),
        {},
        {VariableUse{isName ? name.str() : "", 0, reference.size()}}}}};
  // After `SIZE=$1`, the better name for that value is SIZE.
  if (value->words.size() == 1 && isName) {
    ShellWord &word = value->words.front();
    bool isOneUse = word.variables.size() == 1 &&
                    word.variables.front().size == word.text.size();
    if (isOneUse && !llvm::isDigit(name.front()))
      word.variables.front().name = name;
    else if (word.variables.empty() && isPlainValue(word.text))
      word.variables.push_back(
          {name.str(), 0, word.text.size(), /*isKnown=*/true});
  }
  return *value;
}

/// The first blank in `word` from `begin` on that is not inside a reference.
static size_t findFieldEnd(const ShellWord &word, size_t begin) {
  size_t end = word.text.find_first_of(" \t\n", begin);
  for (const VariableUse &use : word.variables)
    if (end >= use.begin && end < use.begin + use.size)
      end = word.text.find_first_of(" \t\n", use.begin + use.size);
  return end;
}

void ShellWordReader::append(std::vector<ShellWord> &words,
                             const Variable &value, bool splits) {
  Place place = words.back().place;
  for (const ShellWord &element : value.words) {
    if (&element != &value.words.front())
      words.push_back({"", place});
    size_t begin = 0;
    while (splits && !value.isArray) {
      size_t end = findFieldEnd(element, begin);
      if (end == StringRef::npos)
        break;
      words.back().append(element.slice(begin, end));
      words.push_back({"", place});
      begin = end + 1;
    }
    words.back().append(element.slice(begin));
  }
}

std::vector<ShellWord> ShellWordReader::readWord(bool splitsValues) {
  std::vector<ShellWord> words{{"", here()}};
  Place opening;
  char quote = 0;
  while (!rest.empty() &&
         (quote ||
          !(isAtEndOfCommand() || StringRef(" \t<>").contains(rest.front())))) {
    // Between single quotes a shell would keep this, but no pass wants it.
    if (rest.consume_front("\\\n"))
      continue;
    char c = rest.front();
    bool isOfMake = makeVariables && c == '$' && !rest.starts_with("$$");
    if (makeVariables && rest.starts_with("$$"))
      rest = rest.drop_front();
    bool refers =
        c == '$' || c == '`' ||
        (c == '%' && !makeVariables && (!quote || rest.starts_with("%{")));
    if (StringRef reference =
            isOfMake || (refers && quote != '\'') ? takeReference() : "";
        !reference.empty()) {
      append(words, expand(reference, isOfMake), splitsValues && !quote);
      continue;
    }
    opening = quote ? opening : here();
    rest = rest.drop_front();
    if (c == '\\' && quote != '\'' && !rest.empty() &&
        (!quote || StringRef("\"\\$`").contains(rest.front()))) {
      words.back().text += rest.front();
      rest = rest.drop_front();
    } else if (quote ? c == quote : c == '"' || c == '\'') {
      quote = quote ? 0 : c;
    } else {
      words.back().text += c;
    }
  }
  if (quote)
    script.unclosedQuote = opening;
  std::erase_if(words, [](const ShellWord &word) { return word.text.empty(); });
  return words;
}
