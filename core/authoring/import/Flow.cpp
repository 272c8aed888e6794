#include "core/authoring/import/Flow.h"

#include "core/support/Text.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

using namespace pipeline_run;

/// Whether a word before the first flag holds `text`, in any case.
static bool hasProgramNamed(const ShellCommand &command, StringRef text) {
  for (const ShellWord &word : command.words) {
    if (isFlag(word.text))
      break;
    if (StringRef name = llvm::sys::path::filename(word.text);
        name.contains_insensitive(text) && !name.ends_with(".mlir"))
      return true;
  }
  return false;
}

static bool hasFlagWith(const ShellCommand &command, StringRef text) {
  return llvm::any_of(command.words, [&](const ShellWord &word) {
    return isFlag(word.text) &&
           StringRef(word.text).split('=').first.contains(text);
  });
}

bool pipeline_run::callsRunner(const ShellCommand &command) {
  return hasProgramNamed(command, "runner") ||
         hasFlagWith(command, "entry-point-result");
}

static bool translatesToLLVM(const ShellCommand &command) {
  return hasFlagWith(command, "-to-llvmir") ||
         (hasProgramNamed(command, "translate") &&
          !hasFlagWith(command, "-to-") && !hasFlagWith(command, "serialize"));
}

static bool onlyCopies(const ShellCommand &command) {
  return llvm::is_contained(
      {"cat", "tee", "cp", "mv", "rm", "ls", "echo", "printf"},
      StringRef(command.words.front().text));
}

std::vector<const Flow::Call *> Flow::Call::path() const {
  std::vector<const Call *> calls;
  for (const Call *call = this; call; call = call->parent)
    calls.push_back(call);
  std::ranges::reverse(calls);
  return calls;
}

bool Flow::Call::goesToLLVM() const {
  return llvm::any_of(readers, [](const Reader &reader) {
    return reader.filters.empty() &&
           (callsRunner(reader.command) || translatesToLLVM(reader.command));
  });
}

namespace {
/// Knows which files hold the output of which call.
class OutputTracker {
public:
  void startPipeline() { outputs.erase(pipe); }

  void addCall(Flow::Call &call) {
    if (const Output *source = findSource(call.command, call.operands)) {
      call.parent = source->call;
      call.filters = source->filters;
    } else {
      for (const ShellWord &operand : call.operands)
        inputs.insert(keyOf(operand.text));
    }
    outputs.erase(pipe);
    outputs[keyOf(call.output)] = {&call};
  }

  void addOther(const ShellCommand &command) {
    ArrayRef<ShellWord> arguments = ArrayRef(command.words).drop_front();
    const Output *source = findSource(command, arguments);
    if (!source) {
      outputs.erase(keyOf(command.output));
      return;
    }
    Output filtered = *source;
    if (!onlyCopies(command)) {
      filtered.call->readers.push_back({command, filtered.filters});
      filtered.filters.push_back(command);
    }
    // It may write to any file that it names, and change its input in place.
    bool editsInPlace = llvm::any_of(arguments, [](const ShellWord &word) {
      return word.text.starts_with("--in-place") ||
             word.text.starts_with("-pi") || word.text == "-i" ||
             word.text.starts_with("-i.");
    });
    bool isCopy = llvm::is_contained({"cp", "mv", "tee"},
                                     StringRef(command.words.front().text));
    for (const ShellWord &word : arguments)
      if (StringRef key = keyOf(word.text);
          !isFlag(word.text) &&
          (editsInPlace || isCopy ||
           (!outputs.contains(key) && !inputs.contains(key))))
        outputs[key] = filtered;
    outputs[keyOf(command.output)] = filtered;
  }

private:
  struct Output {
    Flow::Call *call;
    /// The other programs that it has gone through since.
    std::vector<ShellCommand> filters;
  };

  /// Stands for standard output among the names of files.
  static constexpr StringRef pipe = "|";

  static StringRef keyOf(StringRef path) {
    return path.empty() ? pipe : llvm::sys::path::remove_leading_dotslash(path);
  }

  const Output *findSource(const ShellCommand &command,
                           ArrayRef<ShellWord> arguments) const {
    SmallVector<StringRef> paths{command.input};
    for (const ShellWord &word : arguments)
      paths.push_back(isFlag(word.text) && StringRef(word.text).contains('=')
                          ? StringRef(word.text).split('=').second
                          : StringRef(word.text));
    for (StringRef path : paths)
      if (auto found = outputs.find(keyOf(path)); found != outputs.end())
        return &found->second;
    return nullptr;
  }

  llvm::StringMap<Output> outputs;
  /// What the roots read. Those are sources, which no program writes.
  llvm::StringSet<> inputs;
};
} // namespace

Flow::Flow(const ShellScript &script, Invocation &invocation)
    : registry(invocation.registry()) {
  OutputTracker tracker;
  std::optional<ShellCommand> previous;
  for (ArrayRef<ShellCommand> rest = script.commands; !rest.empty();) {
    ShellCommand command = rest.consume_front();
    // Flags on a line of their own go on with the command before them.
    while (!rest.empty() && !rest.front().isPiped &&
           isFlag(rest.front().words.front().text)) {
      if (!rest.front().output.empty())
        command.output = rest.front().output;
      llvm::append_range(command.words, rest.consume_front().words);
    }
    if (!command.isPiped)
      tracker.startPipeline();

    if (std::optional<OptCall> read = readOptCall(command, invocation)) {
      Call &call = calls.emplace_back(Call{std::move(*read)});
      tracker.addCall(call);
      if (command.isPiped && !call.parent)
        call.feeder = previous;
    } else {
      tracker.addOther(command);
      if (!onlyCopies(command) && mentionsPasses(command, registry))
        strays.push_back(command);
    }
    previous = std::move(command);
  }
  for (const ShellWord &text : script.unread)
    if (mentionsPasses(text.text, registry))
      unread.push_back(text);
}

const Flow::Call *Flow::findMainCall() const {
  struct Standing {
    const Call *root;
    size_t passes;
  };
  llvm::DenseMap<const Call *, Standing> standings;
  const Call *best = nullptr;
  auto rank = [&](const Call *call) {
    return std::pair(call->goesToLLVM(), standings.at(call).passes);
  };
  for (const Call &call : calls) {
    Standing standing =
        call.parent ? standings.at(call.parent) : Standing{&call, 0};
    standing.passes += call.passes.size();
    standings[&call] = standing;
    if (standing.passes > 0 &&
        (!best || (standing.root == standings.at(best).root &&
                   rank(&call) > rank(best))))
      best = &call;
  }
  return best;
}

/// Warns of the operands that may be meant as more than the input's name.
static void reportOperands(const Flow::Call &call, Registry &registry,
                           Omissions &omissions) {
  static const llvm::Regex soundsLikeFlags("pass|flag|opt|arg|pipe|[@*` ]",
                                           llvm::Regex::IgnoreCase);
  auto namesFile = [&](const ShellWord &word) {
    StringRef text = word.text;
    return word.unknown().empty() || text.contains(".mlir") ||
           text.starts_with("%t") ||
           llvm::is_contained({"%s", "$<", "$^"}, text) ||
           (call.parent && text == call.parent->output);
  };
  bool lacksInput = !call.command.isPiped && call.command.input.empty() &&
                    llvm::none_of(call.operands, namesFile);
  bool sawInput = false;
  for (const ShellWord &word : call.operands) {
    // Word processors turn two hyphens into a dash.
    bool namesPass =
        registry.findPass(StringRef(word.text).ltrim("–—-").split('=').first);
    if (namesFile(word)) {
      if (namesPass || std::exchange(sawInput, true))
        omissions.warn(
            word.place,
            quoteYaml(word.text) +
                " is no flag and not the input, so it is left out",
            "a pass is written --NAME, or --NAME='OPTION=VALUE OPTION=VALUE'");
    } else if (lacksInput && !soundsLikeFlags.match(word.unknown())) {
      lacksInput = false;
      omissions.mention(word.text + " is taken to be the input.");
    } else {
      omissions.warn(word.place,
                     word.unknown() +
                         " is left out, with any passes that it holds",
                     "write them out, or set it earlier in the script");
    }
  }
}

void Flow::reportOwnOmissions(const Call &call, Omissions &omissions) const {
  for (const ShellCommand &filter : call.filters)
    omissions.warn(filter.words.front().place,
                   "a recipe cannot run this command between its passes, so it "
                   "is left out: " +
                       quoteYaml(filter.str()),
                   "if it changes the IR, split the recipe here");
  if (call.command.isConditional && !call.passes.empty())
    omissions.warn(call.place(),
                   "this call stands under a condition or in a loop, but its "
                   "passes are imported to run once");
  reportOperands(call, registry, omissions);

  for (const CommandFlag &flag : call.flags)
    omissions.mention((flag.name.starts_with("mlir-timing")
                           ? "Use --timing in place of "
                           : "Not a pass, so it stays on the command line: ") +
                      quoteYaml(flag.word.text));
  auto mentionProgram = [&](const ShellCommand &command) {
    if (!onlyCopies(command))
      omissions.mention("Another program, which the recipe does not run: " +
                        quoteYaml(command.str()));
  };
  if (call.feeder)
    mentionProgram(*call.feeder);
  for (const Reader &reader : call.readers)
    mentionProgram(reader.command);
}

void Flow::reportOmissions(ArrayRef<const Call *> imported,
                           Omissions &omissions) const {
  llvm::SmallPtrSet<const Call *, 8> isImported(llvm::from_range, imported);
  llvm::StringSet<> importedRules{""};
  for (const Call *call : imported)
    importedRules.insert(call->command.rule);
  llvm::SetVector<StringRef> otherRules;
  Place firstOtherRule;
  auto leaveOut = [&](const ShellCommand &command, StringRef why,
                      StringRef remedy) {
    const Place &place = command.words.front().place;
    if (importedRules.contains(command.rule))
      omissions.warn(place,
                     why + ", so it is left out: " + quoteYaml(command.str()),
                     remedy);
    else if (otherRules.insert(command.rule) && !firstOtherRule)
      firstOtherRule = place;
  };

  for (const Call &call : calls) {
    bool hasUnknownFlags = llvm::any_of(call.operands, [](const auto &word) {
      return word.unknown() == word.text && word.text != "%s" &&
             word.text != "%t";
    });
    if (isImported.contains(&call))
      reportOwnOmissions(call, omissions);
    else if (!call.passes.empty() || call.operands.size() > 1 ||
             (call.parent && hasUnknownFlags))
      leaveOut(call.command,
               "this call does not take the output of the one before",
               "import it on its own, as another recipe");
  }
  for (const ShellCommand &command : strays)
    leaveOut(command, "this command names passes, but is no call of mlir-opt",
             "");
  for (const ShellWord &text : unread)
    omissions.warn(text.place,
                   "this names passes, but only a run could tell whether they "
                   "count, so it is left out: " +
                       quoteYaml(text.text));
  if (!otherRules.empty())
    omissions.warn(firstOtherRule,
                   "other rules run passes of their own, and are left out: " +
                       llvm::join(otherRules, ", "),
                   "--rule TARGET imports the rules that make TARGET");
}
