#include "core/plan/OptCommand.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

using namespace pipeline_run;

static bool isTool(StringRef word) {
  return llvm::Regex("^[^(){},=]*[-%]opt(-[0-9]+|\\.exe)?$").match(word) &&
         !PassEntry::lookup(word);
}

/// Splits commands as a POSIX shell would, comments and continuations included.
/// The word "|" stands for whatever separates two of them.
static std::vector<std::string> splitCommand(StringRef lines) {
  std::string text;
  for (StringRef line : llvm::split(lines, '\n')) {
    bool isRunLine = line.ltrim("/#; ").starts_with("RUN:");
    text += (isRunLine ? line.split("RUN:").second : line).str() + '\n';
  }
  std::vector<std::string> words;
  bool inWord = false;
  char quote = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    char c = text[i];
    bool escaped = c == '\\' && quote != '\'' && i + 1 < text.size() &&
                   (!quote || StringRef("\"\\$\n").contains(text[i + 1]));
    if (escaped)
      c = text[++i];
    if (escaped && c == '\n')
      continue;
    if (!escaped && !quote && (llvm::isSpace(c) || (c == '#' && !inWord))) {
      i = c == '#' ? std::min(text.find('\n', i), text.size()) : i;
      inWord = false;
      continue;
    }
    if (!escaped && !quote && StringRef("|;&").contains(c) &&
        (i == 0 || text[i - 1] != '>')) {
      words.emplace_back("|");
      inWord = false;
      continue;
    }
    if (!std::exchange(inWord, true))
      words.emplace_back();
    if (!escaped && (quote ? c == quote : c == '"' || c == '\''))
      quote = quote ? 0 : c;
    else
      words.back() += c;
  }
  return words;
}

static bool isToolFlag(StringRef name, Registry &registry) {
  static constexpr StringRef prefixes[] = {"mlir-",       "allow-unregistered",
                                           "split-input", "output-split",
                                           "verify-",     "emit-bytecode",
                                           "elide-",      "load-",
                                           "debug",       "dump-pass",
                                           "no-implicit", "run-reproducer",
                                           "irdl-file",   "remark",
                                           "log-",        "show-dialects",
                                           "color",       "disable-"};
  return !registry.findPass(name) &&
         llvm::any_of(prefixes, [&](StringRef prefix) {
           return name.starts_with(prefix);
         });
}

std::optional<OptCommand>
pipeline_run::readOptCommand(ArrayRef<std::string> arguments,
                             Registry &registry) {
  std::vector<std::string> words =
      arguments.size() == 1 ? splitCommand(arguments.front()) : arguments.vec();
  bool inTool = !words.empty() && words.front().starts_with('-');
  if (!inTool && llvm::none_of(words, isTool))
    return std::nullopt;

  OptCommand command;
  for (size_t i = 0; i < words.size(); ++i) {
    StringRef word = words[i];
    if (word == "|")
      inTool = false;
    else if (!word.starts_with("-"))
      inTool |= isTool(word);
    if (!inTool || !word.starts_with("-") || word == "-")
      continue;
    auto [name, value] = word.ltrim('-').split('=');
    bool takesNext = !word.contains('=') && i + 1 < words.size();
    if (name == "pass-pipeline" || name == "p")
      command.pipelines.push_back(takesNext ? words[++i] : value.str());
    else if (name == "o")
      i += takesNext;
    else if (isToolFlag(name, registry))
      command.otherFlags.push_back(word.str());
    else
      command.pipelines.push_back(
          value.empty() ? name.str() : (name + "{" + value + "}").str());
  }
  return command;
}
