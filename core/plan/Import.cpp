#include "core/plan/Import.h"

#include "core/plan/Printing.h"
#include "core/recipe/PipelineText.h"
#include "core/support/Files.h"
#include "core/support/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/StringSaver.h"

using namespace pipeline_run;

/// The pipeline in the `mlir_reproducer` resource of `text`, if there is one.
static std::optional<std::string> findReproducerPipeline(StringRef text) {
  size_t resource = text.rfind("mlir_reproducer");
  SmallVector<StringRef, 3> groups;
  if (resource == StringRef::npos ||
      !llvm::Regex(R"re(pipeline: *"(([^"\\]|\\.)*)")re")
           .match(text.substr(resource), &groups))
    return std::nullopt;
  std::string pipeline;
  for (StringRef rest = groups[1]; !rest.empty(); rest = rest.drop_front()) {
    uint8_t byte = rest.front();
    if (rest.consume_front("\\")) {
      if (rest.size() >= 2 &&
          llvm::tryGetHexFromNibbles(rest[0], rest[1], byte))
        rest = rest.drop_front();
      else
        byte = rest.front() == 'n'   ? '\n'
               : rest.front() == 't' ? '\t'
                                     : rest.front();
    }
    pipeline += char(byte);
  }
  return pipeline;
}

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

namespace {
/// Collects the passes of `mlir-opt` commands, which pipes may join.
struct CommandReader {
  Registry &registry;
  Diagnostics &diagnostics;
  std::vector<std::string> pipelines, otherFlags;

  void read(ArrayRef<std::string> words) {
    bool inTool = StringRef(words.front()).starts_with("-");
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
        pipelines.push_back(takesNext ? words[++i] : value.str());
      else if (name == "o")
        i += takesNext;
      else if (isToolFlag(name))
        otherFlags.push_back(word.str());
      else
        pipelines.push_back(value.empty() ? name.str()
                                          : (name + "{" + value + "}").str());
    }
  }

  bool isToolFlag(StringRef name) const {
    static constexpr StringRef prefixes[] = {
        "mlir-",       "allow-unregistered",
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
};
} // namespace

/// Reads pipeline text in which `$` is an ordinary character.
static void appendSteps(StringRef text, std::vector<StepSyntax> &steps,
                        Diagnostics &diagnostics) {
  // `mlir-opt --dump-pass-pipeline` starts with this line.
  if (text.starts_with("Pass Manager with "))
    text = text.split('\n').second;
  std::string escaped = llvm::join(llvm::split(text.trim(), '$'), "$$");
  auto source = std::make_shared<Source>("<pipeline>", escaped,
                                         Source::Origin::CommandLine);
  std::optional<std::vector<StepSyntax>> parsed =
      parsePipelineText(Node::scalar(escaped, {source}), diagnostics);
  if (!parsed)
    return;
  // To mlir-opt, an outermost `any` is the root too.
  if (parsed->size() == 1 && parsed->front().kind == StepSyntax::Kind::Anchor &&
      parsed->front().name.text == "any")
    parsed->front().kind = StepSyntax::Kind::Root;
  llvm::append_range(steps, *parsed);
}

/// MLIR prints every option of a pass, even an unset one whose value no recipe
/// may give, such as `tile-size=0`.
static void dropUnsetOptions(StepSyntax &step, Registry &registry) {
  for (StepSyntax &inner : step.steps)
    dropUnsetOptions(inner, registry);
  const PassEntry *pass = registry.findPass(step.name.text);
  if (!pass || step.argument.entries.empty())
    return;
  ContractPtr contract = registry.findContract(step.name.text);
  std::map<std::string, std::string> defaults = pass->defaults();
  std::erase_if(step.argument.entries, [&](const Node::Entry &entry) {
    const OptionInfo *option = pass->findOption(entry.key);
    if (!option || entry.value.text != defaults[entry.key])
      return false;
    if (entry.value.text.empty())
      return option->type == OptionInfo::Type::Choice;
    std::optional<int64_t> number = entry.value.asInteger();
    return number && contract && contract->options.contains(entry.key) &&
           *number < contract->options.at(entry.key).min.value_or(*number);
  });
}

std::optional<std::string>
pipeline_run::importRecipe(ArrayRef<std::string> words, Registry &registry,
                           Diagnostics &diagnostics) {
  unsigned errorsBefore = diagnostics.errorCount();
  std::string text = words.size() == 1 ? words.front() : "";
  bool namesFile =
      text == "-" || llvm::sys::fs::is_regular_file(text) ||
      (StringRef(text).ends_with(".mlir") && !StringRef(text).contains(' '));
  if (namesFile && !registry.findPass(text)) {
    std::unique_ptr<llvm::MemoryBuffer> file = readFile(text, diagnostics);
    if (!file)
      return std::nullopt;
    std::string contents = decodeText(file->getBuffer());
    std::optional<std::string> pipeline = findReproducerPipeline(contents);
    if (!pipeline && StringRef(text).ends_with(".mlir")) {
      diagnostics.error("'" + text + "' holds no mlir_reproducer resource")
          .note("`mlir-opt --mlir-pass-pipeline-crash-reproducer=FILE` writes "
                "such files");
      return std::nullopt;
    }
    text = pipeline.value_or(contents);
  }

  CommandReader command{registry, diagnostics};
  std::vector<std::string> split =
      words.size() == 1 ? splitCommand(text) : words.vec();
  if (!split.empty() &&
      (StringRef(split[0]).starts_with("-") || llvm::any_of(split, isTool)))
    command.read(split);
  else
    command.pipelines.push_back(words.size() > 1 ? llvm::join(words, " ")
                                                 : text);

  Recipe recipe{nullptr, "imported"};
  for (const std::string &pipeline : command.pipelines)
    appendSteps(pipeline, recipe.steps, diagnostics);
  for (StepSyntax &step : recipe.steps)
    dropUnsetOptions(step, registry);
  if (recipe.steps.empty() && diagnostics.errorCount() == errorsBefore)
    diagnostics.error("there is no pass to import")
        .note("give pipeline text, an mlir-opt command line or a reproducer "
              "file");
  Loader loader({}, diagnostics);
  std::optional<Plan> plan = buildPlan(recipe, {.allowHostAccess = true},
                                       loader, registry, diagnostics);
  if (!plan || diagnostics.errorCount() > errorsBefore)
    return std::nullopt;

  std::string comment;
  for (const std::string &flag : command.otherFlags)
    comment +=
        "# Not a pass, so it stays on the command line: " + quoteYaml(flag) +
        "\n";
  return comment + toYaml(plan->steps);
}
