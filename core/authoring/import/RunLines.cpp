#include "core/authoring/import/Lit.h"

#include "core/authoring/import/ShellWords.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace pipeline_run;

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
/// made. Each stays where it is, and all else is blank.
static std::string extractRunLines(StringRef text) {
  constexpr size_t maxLength = size_t{1} << 20;
  std::vector<std::pair<std::string, std::string>> definitions;
  std::string script, *unfinished = nullptr;
  for (StringRef line : llvm::split(text, '\n')) {
    if (readDirective(line, "END."))
      break;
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
      script.append(line.size() - run->size(), ' ').append(command);
    } else if (StringRef(script).ends_with("\\\n")) {
      script += '\\';
    }
    script += '\n';
  }
  return script;
}

/// lit fills in paths before the shell sees any quotes. Here that comes after,
/// so that a path with a space stays one word.
static ShellWord fillInPaths(const ShellWord &word, StringRef path) {
  StringRef text = word.text, folder = llvm::sys::path::parent_path(path);
  ShellWord result{"", word.place};
  size_t done = 0;
  for (size_t at = text.find('%'); at != StringRef::npos;
       at = text.find('%', at + 1)) {
    StringRef name = text.substr(at + 1).take_while(isShellNameCharacter);
    if (name != "s" && name != "S" && name != "p")
      continue;
    result.append(word.slice(done, at));
    result.text += name == "s" ? path : folder.empty() ? "." : folder;
    done = at + 2;
  }
  result.append(word.slice(done));
  return result;
}

ShellScript pipeline_run::parseRunLines(const Source &test,
                                        Omissions &omissions) {
  ShellScript script;
  parseShell(std::make_shared<Source>(test.name().str(),
                                      extractRunLines(test.text()),
                                      Source::Origin::CommandLine),
             script);
  for (StringRef line : llvm::split(test.text(), '\n'))
    for (StringRef keyword : {"REQUIRES:", "UNSUPPORTED:", "XFAIL:"})
      if (std::optional<StringRef> features = readDirective(line, keyword))
        omissions.mention(
            "A condition of lit's, which a recipe has no use for: " + keyword +
            *features);
  if (test.origin() != Source::Origin::File)
    return script;
  for (ShellCommand &command : script.commands) {
    for (ShellWord &word : command.words)
      word = fillInPaths(word, test.name());
    command.input = fillInPaths({command.input}, test.name()).text;
  }
  return script;
}
