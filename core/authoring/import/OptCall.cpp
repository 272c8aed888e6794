#include "core/authoring/import/OptCall.h"

#include "core/tool/Tool.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

using namespace pipeline_run;

static StringRef nameOfFlag(StringRef word) {
  return word.ltrim('-').split('=').first;
}

/// Whether `word` is named as such tools are: `mlir-opt-22`, `$(MLIR_OPT)`.
static bool namesOptTool(StringRef word) {
  static const llvm::Regex name(
      R"(^([^(){},= ]*[-_%]opt(-[0-9]+|\.exe)?|\$[({]?[_A-Z]*MLIR_?OPT[)}]?)$)");
  return name.match(llvm::sys::path::filename(word)) &&
         !PassEntry::lookup(word.ltrim('-'));
}

bool pipeline_run::isFlag(StringRef word) {
  return word.starts_with("-") && word != "-" && !namesOptTool(word);
}

bool pipeline_run::mentionsPasses(StringRef text, Registry &registry) {
  SmallVector<StringRef> parts;
  llvm::SplitString(text, parts, " \t\n\"'()`");
  return llvm::any_of(parts, [&](StringRef part) {
    return part.starts_with("-") && (nameOfFlag(part) == "pass-pipeline" ||
                                     registry.findPass(nameOfFlag(part)));
  });
}

bool pipeline_run::mentionsPasses(const ShellCommand &command,
                                  Registry &registry) {
  // LLVM's own `opt` has passes of the same names.
  return llvm::none_of(command.words,
                       [](const ShellWord &word) {
                         return word.text.ends_with(".ll") ||
                                word.text.ends_with(".bc") ||
                                llvm::sys::path::filename(word.text) == "opt";
                       }) &&
         llvm::any_of(command.words, [&](const ShellWord &word) {
           return mentionsPasses(word.text, registry);
         });
}

/// Whether `name` is a flag of `mlir-opt` itself, unless a pass has that name.
static bool isOwnFlagOfOpt(StringRef name) {
  static constexpr StringRef prefixes[] = {"mlir-",       "allow-unregistered",
                                           "split-input", "output-split",
                                           "verify-",     "emit-bytecode",
                                           "elide-",      "load-",
                                           "debug",       "dump-pass",
                                           "no-implicit", "run-reproducer",
                                           "irdl-file",   "remark",
                                           "log-",        "show-dialects",
                                           "color",       "disable-"};
  return llvm::any_of(
      prefixes, [&](StringRef prefix) { return name.starts_with(prefix); });
}

/// Whether `flag` is one that the help of `--tool` lists beside its passes.
static bool isOwnFlagOfTool(const CommandFlag &flag, const Tool *tool) {
  return tool && !flag.isPipeline() &&
         llvm::is_contained(tool->help().flags, flag.name);
}

/// Whether the flag takes the next word as its value, if it has no `=`.
static bool optFlagNeedsValue(StringRef name) {
  static const llvm::Regex flags(
      "^(o|p|pass-pipeline|irdl-file|debug-only|output-split-marker|"
      "emit-bytecode-version|(load|log|remarks?)-.*|mlir-(print-ir-(before|"
      "after|tree-dir)|debug-counter|.*-(larger|display|format|level)|"
      "(generate|pass-pipeline-crash)-reproducer))$");
  return flags.match(name);
}

/// Replaces each `@FILE` with the words in that file, as `mlir-opt` does.
static std::vector<ShellWord> expandResponseFiles(ArrayRef<ShellWord> words,
                                                  Invocation &invocation) {
  Diagnostics &diagnostics = invocation.diagnostics;
  std::vector<ShellWord> expanded;
  for (const ShellWord &word : words) {
    if (!word.text.starts_with('@') || !word.unknown().empty()) {
      expanded.push_back(word);
      continue;
    }
    llvm::BumpPtrAllocator allocator;
    SmallVector<const char *> arguments{word.text.c_str()};
    if (llvm::Error error = llvm::cl::ExpansionContext(
                                allocator, llvm::cl::TokenizeGNUCommandLine)
                                .expandResponseFiles(arguments)) {
      diagnostics.error(word.place, llvm::toString(std::move(error)));
      continue;
    }
    invocation.files.noteRead(StringRef(word.text).drop_front());
    for (StringRef argument : arguments) {
      if (argument.starts_with("@"))
        diagnostics
            .error(word.place, "cannot find the response file '" +
                                   argument.drop_front() + "'")
            .note("as for mlir-opt, its path starts at the current folder");
      else
        expanded.push_back({argument.str(), word.place});
    }
  }
  return expanded;
}

CommandArguments
CommandArguments::read(ArrayRef<ShellWord> words,
                       function_ref<bool(StringRef)> needsValue) {
  CommandArguments arguments;
  while (!words.empty()) {
    ShellWord word = words.consume_front();
    if (word.text == "-")
      continue;
    if (!word.text.starts_with('-')) {
      arguments.operands.push_back(word);
      continue;
    }
    std::string name = nameOfFlag(word.text).str();
    if (!StringRef(word.text).contains('=') && !words.empty() &&
        needsValue(name)) {
      word.text += '=';
      word.append(words.consume_front());
    }
    arguments.flags.push_back({name, word});
  }
  return arguments;
}

const CommandFlag *CommandArguments::find(StringRef name) const {
  for (const CommandFlag &flag : llvm::reverse(flags))
    if (flag.name == name)
      return &flag;
  return nullptr;
}

/// The arguments of the tool in `command`, if that calls it. Words such as
/// `time` or `not` may come first.
static std::optional<ArrayRef<ShellWord>>
findOptArguments(const ShellCommand &command, Registry &registry) {
  ArrayRef<ShellWord> words = command.words;
  const ShellWord &program = words.front();
  if (isFlag(program.text))
    return words;
  if (llvm::is_contained({"echo", "printf"}, StringRef(program.text)))
    return std::nullopt;
  const ShellWord *tool = llvm::find_if(words, [&](const ShellWord &word) {
    return namesOptTool(word.text) &&
           (&word == &program || !word.text.starts_with('-'));
  });
  if (tool != words.end())
    return ArrayRef(tool + 1, words.end());
  // A driver of any other name is known by its passes.
  bool isVariable = !program.variables.empty();
  if (isVariable && mentionsPasses(command, registry))
    return words.drop_front();
  return std::nullopt;
}

std::optional<OptCall> pipeline_run::readOptCall(const ShellCommand &command,
                                                 Invocation &invocation) {
  Registry &registry = invocation.registry();
  std::optional<ArrayRef<ShellWord>> words =
      findOptArguments(command, registry);
  if (!words)
    return std::nullopt;
  CommandArguments all = CommandArguments::read(
      expandResponseFiles(*words, invocation), [&](StringRef name) {
        return optFlagNeedsValue(name) && !registry.findPass(name);
      });
  OptCall call{{{}, all.operands}, command, {}, command.output};
  for (const CommandFlag &flag : all.flags) {
    if (flag.name == "o" && flag.value() != "-")
      call.output = flag.value();
    else if ((isOwnFlagOfOpt(flag.name) ||
              isOwnFlagOfTool(flag, registry.tool())) &&
             !registry.findPass(flag.name))
      call.flags.push_back(flag);
    else if (flag.name != "o")
      call.passes.push_back(flag);
  }
  return call;
}
