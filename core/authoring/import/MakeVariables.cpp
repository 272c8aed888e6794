#include "core/authoring/import/MakeVariables.h"

#include "core/authoring/import/ShellWords.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace pipeline_run;

/// Variables that are made of each other can grow without bound.
constexpr unsigned maxMakeDepth = 32;
constexpr size_t maxMakeWork = size_t{16} << 20;

size_t pipeline_run::findOutsideReferences(StringRef text,
                                           StringRef characters) {
  unsigned depth = 0;
  for (auto [index, c] : llvm::enumerate(text)) {
    if (depth == 0 && characters.contains(c))
      return index;
    if (c == '(' || c == '{')
      ++depth;
    else if (c == ')' || c == '}')
      depth -= depth > 0;
  }
  return StringRef::npos;
}

std::optional<StringRef> pipeline_run::matchStem(StringRef pattern,
                                                 StringRef word) {
  auto [prefix, suffix] = pattern.split('%');
  if (word.consume_front(prefix) && word.consume_back(suffix) &&
      word.empty() != pattern.contains('%'))
    return word;
  return std::nullopt;
}

std::string pipeline_run::fillStem(StringRef pattern, StringRef stem) {
  auto [prefix, suffix] = pattern.split('%');
  return pattern.contains('%') ? (prefix + stem + suffix).str() : pattern.str();
}

static std::string replaceInText(StringRef text, StringRef from, StringRef to) {
  return from.empty() ? text.str() : llvm::join(llvm::split(text, from), to);
}

static std::string mapWords(StringRef text,
                            function_ref<std::string(StringRef)> change) {
  SmallVector<StringRef> words;
  llvm::SplitString(text, words);
  return llvm::join(llvm::map_range(words, change), " ");
}

static std::string replacePattern(StringRef from, StringRef to,
                                  StringRef text) {
  return mapWords(text, [&](StringRef word) {
    std::optional<StringRef> stem = matchStem(from, word);
    return stem ? fillStem(to, *stem) : word.str();
  });
}

static SmallVector<StringRef> splitArguments(StringRef text) {
  SmallVector<StringRef> arguments;
  for (size_t comma = 0; comma != StringRef::npos;
       text = text.substr(comma + 1)) {
    comma = findOutsideReferences(text, ",");
    arguments.push_back(text.take_front(comma));
  }
  return arguments;
}

void MakeScope::assign(StringRef name, StringRef sign, StringRef value) {
  auto old = definitions.find(name);
  bool isSet = old != definitions.end();
  if (isSet && (sign == "?=" || (sign == "+=" && !old->second)))
    return;
  bool appends = isSet && sign == "+=";
  bool isSimple = appends ? old->second->isSimple : sign.ends_with(":=");
  std::string text = isSimple ? expandFlags(value) : value.str();
  if (appends)
    text.insert(0, old->second->text + " ");

  // What `:=` has made of the old value keeps it.
  if (std::string before = valueOf(name).value_or(""); isPlainValue(before)) {
    for (const std::string &reference :
         {("$(" + name + ")").str(), ("${" + name + "}").str()}) {
      if (isSimple)
        text = replaceInText(text, reference, before);
      for (auto &other : definitions)
        if (other.second && other.second->isSimple)
          other.second->text =
              replaceInText(other.second->text, reference, before);
    }
  }
  definitions[name] = Definition{std::move(text), isSimple};
}

void MakeScope::forget(StringRef name) { definitions[name].reset(); }

std::optional<std::string> MakeScope::valueOf(StringRef name) {
  auto found = definitions.find(name);
  if (found == definitions.end() || !found->second)
    return std::nullopt;
  return expand(found->second->text);
}

std::string MakeScope::expand(StringRef text, bool keepsPlain) {
  llvm::SaveAndRestore deeper(depth, depth + 1);
  work = depth == 1 ? 0 : work + text.size() + 64;
  if (depth > maxMakeDepth || work > maxMakeWork)
    return text.str();

  std::string result;
  while (true) {
    size_t dollar = std::min(text.find('$'), text.size());
    result += text.take_front(dollar);
    text = text.drop_front(dollar);
    if (text.size() < 2)
      return result + text.str();

    // To Make, `$OPT` is `$O` and `PT`, but whoever writes that means `$(OPT)`.
    StringRef inside = text.drop_front().take_while(isShellNameCharacter);
    if (inside.empty() || llvm::isDigit(inside.front()))
      inside = text.substr(1, 1);
    size_t length = inside.size() + 1;
    if (inside == "(" || inside == "{") {
      inside = text.drop_front(2);
      inside = inside.take_front(findOutsideReferences(inside, ")}"));
      length = inside.size() + 3;
    }
    result +=
        evaluate(inside, keepsPlain).value_or(text.take_front(length).str());
    text = text.substr(length);
  }
}

std::optional<std::string> MakeScope::evaluate(StringRef inside,
                                               bool keepsPlain) {
  if (size_t blank = findOutsideReferences(inside, " \t");
      blank != StringRef::npos)
    return callFunction(inside.take_front(blank), inside.substr(blank).ltrim(),
                        keepsPlain);
  // As in `$(SOURCES:.mlir=.ll)`.
  if (size_t colon = findOutsideReferences(inside, ":");
      colon != StringRef::npos) {
    std::optional<std::string> value = valueOf(inside.take_front(colon));
    std::string change = expand(inside.substr(colon + 1));
    auto [from, to] = StringRef(change).split('=');
    std::string lead = from.contains('%') ? "" : "%";
    if (!value || StringRef(*value).contains('$'))
      return std::nullopt;
    return replacePattern(lead + from.str(), lead + to.str(), *value);
  }

  std::string name = expand(inside);
  auto found = definitions.find(name);
  if (found == definitions.end() && takesUnsetAsEmpty)
    return "";
  if (found == definitions.end() || !found->second)
    return std::nullopt;
  std::string text = found->second->text;
  if (keepsPlain && !name.empty() && !llvm::isDigit(name.front()) &&
      llvm::all_of(name, isShellNameCharacter) && isPlainValue(expand(text)))
    return name == inside ? std::nullopt : std::optional("$(" + name + ")");
  return expand(text, keepsPlain);
}

std::optional<std::string>
MakeScope::callFunction(StringRef name, StringRef arguments, bool keepsPlain) {
  if (name == "strip")
    return replacePattern("%", "%", expand(arguments, keepsPlain));
  SmallVector<StringRef> written = splitArguments(arguments);
  if (name == "call") {
    MakeScope callee = *this;
    for (size_t i = 1; i < 10; ++i)
      callee.definitions[std::to_string(i)] =
          Definition{i < written.size() ? expand(written[i], keepsPlain) : ""};
    std::optional<std::string> value =
        callee.evaluate(written[0].trim(), keepsPlain);
    work = callee.work + size_t{64} * definitions.size();
    return value;
  }
  if (name == "if" && written.size() > 1) {
    std::optional<bool> isEmpty =
        holds("ifeq", ("(" + written[0] + ",)").str());
    written.emplace_back();
    return isEmpty
               ? std::optional(expand(written[*isEmpty ? 2 : 1], keepsPlain))
               : std::nullopt;
  }

  std::vector<std::string> values;
  for (StringRef argument : written)
    if (StringRef(values.emplace_back(expand(argument))).contains('$'))
      return std::nullopt;
  if (name == "subst" && values.size() == 3)
    return replaceInText(values[2], values[0], values[1]);
  if (name == "patsubst" && values.size() == 3)
    return replacePattern(StringRef(values[0]).trim(),
                          StringRef(values[1]).trim(), values[2]);
  if (name == "addprefix" && values.size() == 2)
    return replacePattern("%", values[0] + "%", values[1]);
  if (name == "addsuffix" && values.size() == 2)
    return replacePattern("%", "%" + values[0], values[1]);
  if (name == "notdir")
    return mapWords(values[0], [](StringRef word) {
      return llvm::sys::path::filename(word).str();
    });
  if (name == "basename")
    return mapWords(values[0], [](StringRef word) {
      return word.drop_back(llvm::sys::path::extension(word).size()).str();
    });
  return std::nullopt;
}

std::optional<bool> MakeScope::holds(StringRef keyword, StringRef condition) {
  llvm::SaveAndRestore unset(takesUnsetAsEmpty, true);
  condition = condition.trim();
  std::string reference = ("$(" + condition + ")").str();
  SmallVector<StringRef> sides{reference, ""};
  if (keyword.ends_with("eq") && condition.consume_front("(") &&
      condition.consume_back(")"))
    sides = splitArguments(condition);
  else if (keyword.ends_with("eq"))
    sides = {condition.split(' ').first.trim("\"'"),
             condition.split(' ').second.trim("\"' ")};
  std::string left = expand(sides.front()), right = expand(sides.back());
  if (sides.size() != 2 || StringRef(left + right).contains('$'))
    return std::nullopt;
  return (StringRef(left).trim() == StringRef(right).trim()) ==
         (keyword == "ifeq" || keyword == "ifndef");
}
