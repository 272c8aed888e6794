#include "core/authoring/OptCommand.h"

#include "core/support/Files.h"
#include "core/tool/Tool.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

using namespace pipeline_run;

static bool isTool(StringRef word) {
  static const llvm::Regex name("^[^(){},= ]*[-_%]opt(-[0-9]+|\\.exe)?$");
  return name.match(llvm::sys::path::filename(word)) &&
         !PassEntry::lookup(word.ltrim('-'));
}

static bool isFlag(StringRef word) {
  return word.starts_with("-") && word != "-";
}

static StringRef nameOfFlag(StringRef word) {
  return word.ltrim('-').split('=').first;
}

static bool isPipelineFlag(StringRef name) {
  return name == "pass-pipeline" || name == "p";
}

/// Whether `name` is a flag of `mlir-opt` itself, unless a pass has that name.
static bool isToolFlag(StringRef name) {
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

/// Whether the flag takes the next word as its value, if it has no `=`.
static bool needsValue(StringRef name) {
  static const llvm::Regex flags(
      "^(o|p|pass-pipeline|irdl-file|debug-only|output-split-marker|"
      "emit-bytecode-version|(load|log|remarks?)-.*|mlir-(print-ir-(before|"
      "after|tree-dir)|debug-counter|.*-(larger|display|format|level)|"
      "(generate|pass-pipeline-crash)-reproducer))$");
  return flags.match(name);
}

namespace {
/// One call of the tool.
struct Call {
  std::vector<std::string> pipelines, toolFlags;
  /// The words that are no flags. One of them is the input.
  std::vector<ShellWord> operands;
  std::string output;
};

class Importer {
public:
  explicit Importer(Invocation &invocation)
      : registry(invocation.registry()), diagnostics(invocation.diagnostics),
        files(invocation.files) {}

  /// The arguments of the tool in `command`, if that calls it. Words such as
  /// `time` or `not` may come first.
  std::optional<ArrayRef<ShellWord>>
  findArguments(const ShellCommand &command) const {
    ArrayRef<ShellWord> words = command.words;
    const ShellWord &program = words.front();
    if (isFlag(program.text) && !isTool(program.text))
      return words;
    if (llvm::is_contained({"echo", "printf"},
                           StringRef(program.text).ltrim('@')))
      return std::nullopt;
    const ShellWord *tool = llvm::find_if(words, [&](const ShellWord &word) {
      return isTool(word.text) && (&word == &program || !isFlag(word.text));
    });
    if (tool != words.end())
      return ArrayRef(tool + 1, words.end());
    if (!program.unknown.empty() && mentionsPasses(command))
      return words.drop_front();
    return std::nullopt;
  }

  OptCommand import(ArrayRef<ShellCommand> commands) {
    while (!commands.empty()) {
      ShellCommand command = commands.consume_front();
      // Flags on a line of their own go on with the command before them.
      while (!commands.empty() && !commands.front().isPiped &&
             isFlag(commands.front().words.front().text) &&
             !isTool(commands.front().words.front().text))
        llvm::append_range(command.words, commands.consume_front().words);
      if (!command.isPiped)
        carriers.erase(pipe);
      if (std::optional<ArrayRef<ShellWord>> arguments = findArguments(command))
        addCall(command, readCall(*arguments));
      else
        addOther(command, !commands.empty() && commands.front().isPiped);
    }
    return std::move(result);
  }

private:
  bool mentionsPasses(const ShellCommand &command) const {
    for (const ShellWord &word : command.words)
      for (StringRef part : llvm::split(word.text, ' '))
        if (isFlag(part) && (nameOfFlag(part) == "pass-pipeline" ||
                             registry.findPass(nameOfFlag(part))))
          return true;
    return false;
  }

  bool isOwnFlag(StringRef name) const {
    return registry.tool() && !isPipelineFlag(name) &&
           llvm::is_contained(registry.tool()->help().flags, name);
  }

  /// Says that something is left out, to the user and in the recipe.
  void warn(const Place &place, const Twine &what, const Twine &remedy = "") {
    diagnostics.warning(place, what).note(remedy);
    result.comments.push_back("Warning: " + what.str());
  }

  /// Replaces each `@FILE` with the words in that file, as `mlir-opt` does.
  std::vector<ShellWord> expandResponseFiles(ArrayRef<ShellWord> words) {
    std::vector<ShellWord> expanded;
    for (const ShellWord &word : words) {
      if (!word.text.starts_with('@') || !word.unknown.empty()) {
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
      files.noteRead(StringRef(word.text).drop_front());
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

  Call readCall(ArrayRef<ShellWord> arguments) {
    Call call;
    std::vector<ShellWord> words = expandResponseFiles(arguments);
    for (ArrayRef<ShellWord> rest = words; !rest.empty();) {
      ShellWord word = rest.consume_front();
      if (!isFlag(word.text)) {
        if (word.text != "-")
          call.operands.push_back(word);
        continue;
      }
      std::string name = nameOfFlag(word.text).str();
      bool isPass = registry.findPass(name);
      if (!isPass && needsValue(name) && !StringRef(word.text).contains('=') &&
          !rest.empty()) {
        word.text += "=" + rest.front().text;
        word.unknown = rest.consume_front().unknown;
      }
      StringRef value = StringRef(word.text).split('=').second;
      if (name == "o")
        call.output = value == "-" ? "" : value;
      else if (!isPass && (isToolFlag(name) || isOwnFlag(name)))
        call.toolFlags.push_back(word.text);
      else if (!word.unknown.empty())
        diagnostics
            .error(word.place, "the value of " + word.unknown + " is not known")
            .note("write it out, or set it earlier in the script");
      else if (isPipelineFlag(name))
        call.pipelines.push_back(value.str());
      else
        call.pipelines.push_back(
            value.empty() ? name : (name + "{" + value + "}").str());
    }
    return call;
  }

  /// Warns of the operands that may be meant as more than the input's name.
  void checkOperands(ArrayRef<ShellWord> operands) {
    bool sawInput = false;
    for (const ShellWord &word : operands) {
      StringRef text = word.text;
      bool namesFile = text.contains(".mlir") || text.starts_with("%t") ||
                       llvm::is_contained({"%s", "$<", "$^"}, text) ||
                       carriers.contains(text);
      // Word processors turn two hyphens into a dash.
      bool namesPass = registry.findPass(nameOfFlag(text.ltrim("–—")));
      if (!namesFile && !word.unknown.empty())
        warn(word.place,
             word.unknown + " is left out, with any passes that it holds",
             "write them out, or set it earlier in the script");
      else if (namesPass || std::exchange(sawInput, true))
        warn(word.place,
             quoteYaml(text) +
                 " is no flag and not the input, so it is left out",
             "a pass is written --NAME, or --NAME='OPTION=VALUE OPTION=VALUE'");
    }
  }

  /// What has changed the IR that `command` reads since the last imported call.
  /// Null if it does not read that IR.
  const std::vector<ShellCommand> *
  findFilters(const ShellCommand &command, ArrayRef<ShellWord> operands) const {
    SmallVector<StringRef> sources{command.input, pipe};
    llvm::append_range(
        sources, llvm::map_range(operands, std::mem_fn(&ShellWord::text)));
    for (StringRef source : sources)
      if (auto found = carriers.find(source); found != carriers.end())
        return &found->second;
    return nullptr;
  }

  void addCall(const ShellCommand &command, const Call &call) {
    const Place &place = command.words.front().place;
    const std::vector<ShellCommand> *filters =
        findFilters(command, call.operands);
    if (!filters && !result.pipelines.empty()) {
      carriers.erase(pipe);
      if (!call.pipelines.empty() || call.operands.size() > 1)
        warn(place,
             "this call does not take the output of the one before, so it is "
             "left out: " +
                 quoteYaml(command.str()),
             "import it on its own, as another recipe");
      return;
    }
    for (const ShellCommand &filter :
         filters ? *filters : std::vector<ShellCommand>())
      warn(filter.words.front().place,
           "a recipe cannot run this command between its passes, so it is left "
           "out: " +
               quoteYaml(filter.str()),
           "if it changes the IR, split the recipe here");
    if (command.isConditional && !call.pipelines.empty())
      warn(place, "this call stands under a condition or in a loop, but its "
                  "passes are imported to run once");
    checkOperands(call.operands);

    llvm::append_range(result.pipelines, call.pipelines);
    for (const std::string &flag : call.toolFlags)
      result.comments.push_back(
          nameOfFlag(flag).starts_with("mlir-timing")
              ? "Use --timing in place of " + quoteYaml(flag)
              : "Not a pass, so it stays on the command line: " +
                    quoteYaml(flag));
    carriers.clear();
    carriers[!call.output.empty()      ? call.output
             : !command.output.empty() ? command.output
                                       : pipe.str()];
  }

  void addOther(const ShellCommand &command, bool feedsPipe) {
    StringRef program = StringRef(command.words.front().text).ltrim('@');
    const std::vector<ShellCommand> *earlier =
        findFilters(command, ArrayRef(command.words).drop_front());
    bool onlyCopies = llvm::is_contained(
        {"cat", "tee", "cp", "mv", "rm", "ls", "echo", "printf"}, program);
    if (!onlyCopies && mentionsPasses(command))
      warn(command.words.front().place,
           "this command names passes, but is no call of mlir-opt, so it is "
           "left out: " +
               quoteYaml(command.str()));
    else if (!onlyCopies && (earlier || feedsPipe))
      result.comments.push_back("Another program, which the recipe does not "
                                "run: " +
                                quoteYaml(command.str()));
    if (!earlier)
      return;

    // It may write to any file that it names, and change its input in place.
    std::vector<ShellCommand> filters = *earlier;
    if (!onlyCopies)
      filters.push_back(command);
    bool editsInPlace = llvm::any_of(command.words, [](const ShellWord &word) {
      return word.text.starts_with("--in-place") ||
             word.text.starts_with("-i") || word.text.starts_with("-pi");
    });
    for (const ShellWord &word : llvm::drop_begin(command.words))
      if (!isFlag(word.text) && !word.text.starts_with("%s") &&
          (editsInPlace || !carriers.contains(word.text)))
        carriers[word.text] = filters;
    carriers[command.output.empty() ? pipe.str() : command.output] = filters;
  }

  /// Stands for standard output among the names of files.
  static constexpr StringRef pipe = "|";

  Registry &registry;
  Diagnostics &diagnostics;
  FileReader &files;
  OptCommand result;
  /// The files that hold the output of the last imported call, each with the
  /// other programs that it has gone through since.
  llvm::StringMap<std::vector<ShellCommand>> carriers;
};
} // namespace

std::optional<OptCommand>
pipeline_run::readOptCommand(const ShellScript &script,
                             Invocation &invocation) {
  Importer importer(invocation);
  if (llvm::none_of(script.commands, [&](const ShellCommand &command) {
        return importer.findArguments(command).has_value();
      }))
    return std::nullopt;
  if (!script.unclosedQuote)
    return importer.import(script.commands);
  invocation.diagnostics.error(script.unclosedQuote,
                               "this quote is not closed");
  return OptCommand();
}
