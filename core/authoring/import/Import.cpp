#include "core/authoring/import/Import.h"

#include "core/authoring/import/Lit.h"
#include "core/authoring/import/Makefile.h"
#include "core/authoring/import/Steps.h"
#include "core/recipe/PassPipeline.h"
#include "core/support/Text.h"

#include "llvm/ADT/SetVector.h"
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

/// The command line that a shell has split into `words`.
static std::string joinWords(ArrayRef<std::string> words) {
  auto spell = [](StringRef word) {
    bool isOperator = word.find_first_not_of("|&;<>") == StringRef::npos;
    bool isVariable = word.contains('$') && !word.contains(' ');
    return isOperator || isVariable ? word.str() : shellQuote(word);
  };
  return llvm::join(llvm::map_range(words, spell), " ");
}

bool pipeline_run::namesFileToImport(ArrayRef<std::string> words) {
  if (words.size() != 1)
    return false;
  StringRef word = words.front();
  return word == "-" || llvm::sys::fs::is_regular_file(word) ||
         (!word.contains(' ') &&
          (word.ends_with(".mlir") || word.ends_with(".sh") ||
           word.ends_with(".mk") || word.ends_with("akefile")));
}

namespace {
class RecipeImporter {
public:
  RecipeImporter(const ImportOptions &options, Invocation &invocation)
      : options(options), invocation(invocation),
        diagnostics(invocation.diagnostics), omissions(diagnostics),
        importer(invocation.registry(), diagnostics) {}

  void readPipeline(StringRef text, StringRef name) {
    auto source = std::make_shared<Source>(name.str(), escapeDollars(text),
                                           Source::Origin::CommandLine);
    importer.addPipeline(Node::scalar(source->text(), {source}),
                         variants.emplace_back().steps);
  }

  /// Tells whether `source` is a script at all.
  bool readScript(const SourcePtr &source) {
    bool isLit = hasRunLines(source->text());
    bool isMake =
        !isLit && (looksLikeMakefile(*source) || !options.rule.empty());
    std::optional<ShellScript> script = ShellScript();
    if (isLit)
      script = parseRunLines(*source, omissions);
    else if (isMake)
      script =
          parseMakefile(source, options.rule, invocation.files, diagnostics);
    else
      parseShell(source, *script);
    if (!script)
      return true;

    Flow flow(*script, invocation);
    if (flow.calls.empty() && !isLit && !source->text().starts_with("#!") &&
        !(isMake && source->origin() == Source::Origin::File) &&
        !mentionsPasses(source->text(), invocation.registry()))
      return false;
    if (script->unclosedQuote) {
      diagnostics.error(script->unclosedQuote, "this quote is not closed");
      return true;
    }

    if (isLit && source->origin() == Source::Origin::File)
      for (LitTest &test : takeLitTests(flow, options.folder, omissions))
        tests.emplace_back(std::move(test), 0);
    if (const Flow::Call *main = flow.findMainCall())
      addVariant(*main);
    for (auto &[test, variant] : tests) {
      variant = addVariant(*test.last);
      if (variants[variant].name.empty())
        variants[variant].name = test.name;
    }
    flow.reportOmissions(importedCalls.getArrayRef(), omissions);
    return true;
  }

  std::optional<std::string> finish() {
    if (tests.empty() && (variants.empty() || variants[0].steps.empty()) &&
        diagnostics.errorCount() == errorsBefore)
      diagnostics.error("there is no pass to import")
          .note("give pipeline text, an mlir-opt command line, or a script, "
                "Makefile, lit test or reproducer that holds one");
    validate();
    if (diagnostics.errorCount() > errorsBefore)
      return std::nullopt;
    std::string text;
    llvm::raw_string_ostream os(text);
    print(os);
    return text;
  }

private:
  /// The steps of one RUN line. Where lines differ, each has a stage, and a
  /// parameter of the same name that switches it on.
  struct Variant {
    std::string name;
    std::vector<StepSyntax> steps;
    std::string yaml;
    bool goesToLLVM = false;
  };

  /// Returns the index of the variant whose steps are those up to `last`.
  size_t addVariant(const Flow::Call &last) {
    Variant variant;
    for (const Flow::Call *call : last.path()) {
      importedCalls.insert(call);
      for (const CommandFlag &flag : call->passes)
        importer.add(flag, variant.steps);
    }
    llvm::raw_string_ostream os(variant.yaml);
    printSteps(variant.steps, 2, os);
    auto same = llvm::find_if(variants, [&](const Variant &other) {
      return other.yaml == variant.yaml;
    });
    if (same == variants.end())
      same = variants.insert(same, std::move(variant));
    same->goesToLLVM |= last.goesToLLVM();
    return same - variants.begin();
  }

  /// Reports the errors of the steps where the script has them.
  void validate() {
    Recipe recipe{nullptr, "imported", "", importer.parameters};
    for (const Variant &variant : variants)
      llvm::append_range(recipe.steps, variant.steps);
    PlanOptions planOptions{.allowHostAccess = true};
    // This silences the errors about values that the user is yet to give.
    for (const Parameter &parameter : recipe.parameters)
      if (!parameter.defaultValue)
        planOptions.malformedSettings.push_back(parameter.name);
    (void)invocation.plan(recipe, planOptions);
  }

  bool hasStage(const Variant &variant) const {
    return variants.size() > 1 && !variant.steps.empty();
  }

  void print(raw_ostream &os) {
    for (Variant &variant : variants)
      if (variant.name.empty())
        variant.name = "untested";
    bool hasTarget = llvm::all_of(variants, std::mem_fn(&Variant::goesToLLVM));
    for (const Variant &variant : variants)
      if (variant.goesToLLVM && !hasTarget)
        omissions.mention("Only some RUN lines lower to LLVM, so the recipe "
                          "has no 'target: llvm'.");
    for (const std::string &line : omissions.comments())
      os << "# " << llvm::join(llvm::split(line, '\n'), " ") << '\n';

    if (!importer.parameters.empty() || variants.size() > 1)
      os << "params:\n";
    for (const Parameter &parameter : importer.parameters)
      os << "  " << quoteYaml(parameter.name) << ": "
         << (parameter.defaultValue
                 ? parameter.defaultValue->str()
                 : "{description: The script leaves this to its caller}")
         << '\n';
    std::vector<StepSyntax> stages;
    for (const Variant &variant : variants) {
      if (!hasStage(variant))
        continue;
      os << "  " << quoteYaml(variant.name) << ": "
         << (&variant == &variants.front() ? "true" : "false") << '\n';
      stages.push_back({StepSyntax::Kind::Stage,
                        {},
                        Node::scalar(quoteYaml(variant.name)),
                        {},
                        variant.steps,
                        Node::scalar("$" + variant.name)});
    }

    if (hasTarget)
      os << "target: llvm\n";
    ArrayRef<StepSyntax> steps = stages.empty() ? variants[0].steps : stages;
    os << (steps.empty() ? "pipeline: []\n" : "pipeline:\n");
    printSteps(steps, 2, os);
    if (!tests.empty())
      os << "tests:\n";
    for (const auto &[test, variant] : tests)
      printTest(test, variants[variant], os);
  }

  void printTest(const LitTest &test, const Variant &variant, raw_ostream &os) {
    os << "  - name: " << quoteYaml(test.name) << '\n';
    if (&variant != &variants.front()) {
      os << "    with: {" << quoteYaml(variants.front().name) << ": false";
      if (hasStage(variant))
        os << ", " << quoteYaml(variant.name) << ": true";
      os << "}\n";
    }
    for (const Node::Entry &key : test.keys) {
      os << "    " << key.key << ':';
      if (!key.value.isMap())
        os << ' ' << key.value.str();
      for (const Node::Entry &inner : key.value.entries)
        os << "\n      " << inner.key << ": " << inner.value.str();
      os << '\n';
    }
  }

  const ImportOptions &options;
  Invocation &invocation;
  Diagnostics &diagnostics;
  unsigned errorsBefore = diagnostics.errorCount();
  Omissions omissions;
  StepImporter importer;

  /// The first is the one that runs by default.
  std::vector<Variant> variants;
  /// Each with the index of its variant.
  std::vector<std::pair<LitTest, size_t>> tests;
  llvm::SetVector<const Flow::Call *> importedCalls;
};
} // namespace

std::optional<std::string>
pipeline_run::importRecipe(ArrayRef<std::string> words,
                           const ImportOptions &options,
                           Invocation &invocation) {
  Diagnostics &diagnostics = invocation.diagnostics;
  std::string text = words.size() == 1 ? words.front() : joinWords(words);
  std::string name = "<command line>";
  Source::Origin origin = Source::Origin::CommandLine;
  RecipeImporter importer(options, invocation);
  if (namesFileToImport(words) && !invocation.registry().findPass(text)) {
    std::unique_ptr<llvm::MemoryBuffer> file = invocation.files.read(text);
    std::optional<std::string> contents =
        file ? decodeText(*file, diagnostics) : std::nullopt;
    if (!contents)
      return std::nullopt;
    name = file->getBufferIdentifier();
    if (llvm::sys::fs::is_regular_file(name))
      origin = Source::Origin::File;
    text = std::move(*contents);
    if (std::optional<std::string> pipeline = findReproducerPipeline(text)) {
      importer.readPipeline(*pipeline, "<pipeline>");
      return importer.finish();
    }
    if (!hasRunLines(text) && name.ends_with(".mlir")) {
      diagnostics
          .error("'" + name +
                 "' holds no mlir_reproducer resource, and no RUN line")
          .note("`mlir-opt --mlir-pass-pipeline-crash-reproducer=FILE` writes "
                "such a resource");
      return std::nullopt;
    }
  }
  if (!importer.readScript(std::make_shared<Source>(name, text, origin)))
    importer.readPipeline(words.size() == 1 ? text : llvm::join(words, " "),
                          name);
  return importer.finish();
}
