#include "core/authoring/Import.h"

#include "core/authoring/OptCommand.h"
#include "core/plan/Printing.h"
#include "core/recipe/PipelineText.h"
#include "core/support/Files.h"
#include "core/support/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Regex.h"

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

/// The command line that a shell has split into `words`.
static std::string joinWords(ArrayRef<std::string> words) {
  auto spell = [](StringRef word) {
    bool isOperator = word.find_first_not_of("|&;<>") == StringRef::npos;
    bool isVariable = word.starts_with("$") && !word.contains(' ');
    return isOperator || isVariable ? word.str() : shellQuote(word);
  };
  return llvm::join(llvm::map_range(words, spell), " ");
}

bool pipeline_run::namesFileToImport(ArrayRef<std::string> words) {
  if (words.size() != 1)
    return false;
  StringRef word = words.front();
  return word == "-" || llvm::sys::fs::is_regular_file(word) ||
         (word.ends_with(".mlir") && !word.contains(' '));
}

std::optional<std::string>
pipeline_run::importRecipe(ArrayRef<std::string> words,
                           Invocation &invocation) {
  Registry &registry = invocation.registry();
  Diagnostics &diagnostics = invocation.diagnostics;
  unsigned errorsBefore = diagnostics.errorCount();
  std::string text = words.size() == 1 ? words.front() : joinWords(words);
  std::string name = "<command line>";
  std::optional<std::string> reproduced;
  if (namesFileToImport(words) && !registry.findPass(text)) {
    name = text;
    std::unique_ptr<llvm::MemoryBuffer> file = invocation.files.read(name);
    std::optional<std::string> contents =
        file ? decodeText(*file, diagnostics) : std::nullopt;
    if (!contents)
      return std::nullopt;
    text = std::move(*contents);
    reproduced = findReproducerPipeline(text);
    if (!reproduced && !hasRunLines(text) && name.ends_with(".mlir")) {
      diagnostics
          .error("'" + name +
                 "' holds no mlir_reproducer resource, and no RUN line")
          .note("`mlir-opt --mlir-pass-pipeline-crash-reproducer=FILE` writes "
                "such a resource");
      return std::nullopt;
    }
  }

  OptCommand command;
  if (reproduced)
    command.pipelines = {*reproduced};
  else if (std::optional<OptCommand> called =
               readOptCommand(parseShellScript(text, name), invocation))
    command = std::move(*called);
  else if (!hasRunLines(text))
    command.pipelines = {words.size() == 1 ? text : llvm::join(words, " ")};

  Recipe recipe{nullptr, "imported"};
  for (const std::string &pipeline : command.pipelines)
    appendSteps(pipeline, recipe.steps, diagnostics);
  for (StepSyntax &step : recipe.steps)
    dropUnsetOptions(step, registry);
  if (recipe.steps.empty() && diagnostics.errorCount() == errorsBefore)
    diagnostics.error("there is no pass to import")
        .note("give pipeline text, an mlir-opt command line or a reproducer "
              "file");
  std::optional<Plan> plan = invocation.plan(recipe, {.allowHostAccess = true});
  if (!plan || diagnostics.errorCount() > errorsBefore)
    return std::nullopt;

  std::string comment;
  for (const std::string &line : command.comments)
    comment += "# " + llvm::join(llvm::split(line, '\n'), " ") + "\n";
  return comment + toYaml(plan->steps);
}
