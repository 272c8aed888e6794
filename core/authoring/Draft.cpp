#include "core/authoring/Draft.h"

#include "core/support/Text.h"
#include "core/testing/TestCase.h"

#include "llvm/ADT/SmallVectorExtras.h"

using namespace pipeline_run;

LogicalResult pipeline_run::checkTests(const Recipe &recipe,
                                       Diagnostics &diagnostics) {
  FailureOr<std::vector<TestCase>> tests =
      readTests(recipe.tests, recipe.source->name(), diagnostics);
  if (failed(tests))
    return failure();
  auto names = llvm::map_to_vector(
      recipe.parameters, [](const Parameter &known) { return known.name; });
  LogicalResult result = success();
  for (const TestCase &test : *tests)
    for (const Node::Entry &setting : test.with.entries)
      // That error may be the very thing that the test expects.
      if (!test.error && !recipe.isLighthouse &&
          !llvm::is_contained(names, setting.key))
        result = diagnostics
                     .error(setting.keyPlace, "recipe '" + recipe.name +
                                                  "' has no parameter '" +
                                                  setting.key + "'")
                     .note(didYouMean(setting.key, names));
  return result;
}

Draft::Draft(StringRef path, std::string text, const DraftContext &context)
    : source(std::make_shared<Source>(path.str(), std::move(text),
                                      Source::Origin::File)) {
  Invocation invocation(context.session, llvm::nulls());
  invocation.loader.includeFolders = context.includeFolders;
  recipe = parseRecipe(source, invocation.diagnostics);
  if (recipe) {
    plan = invocation.plan(*recipe, context.planOptions);
    (void)checkTests(*recipe, invocation.diagnostics);
  }
  std::vector<Program *> inputs = context.inputs;
  if (inputs.empty())
    inputs.push_back(nullptr);
  for (Program *input : plan ? ArrayRef(inputs) : ArrayRef<Program *>()) {
    CheckReport own;
    (void)invocation.check(*plan, input, {.beforeRun = false, .report = &own});
    if (input == inputs.front())
      report = std::move(own);
    else
      llvm::append_range(report.remedies, own.remedies);
  }
  diagnostics = invocation.diagnostics.all();
}

std::optional<size_t> Draft::offsetOf(const Diagnostic &diagnostic) const {
  // A built-in recipe may have the same name.
  if (diagnostic.file != source->name() || diagnostic.line == 0 ||
      diagnostic.line > source->lineOf(source->text().size()))
    return std::nullopt;
  StringRef line = source->lineText(diagnostic.line);
  if (!diagnostic.sourceLine.empty() && diagnostic.sourceLine != line)
    return std::nullopt;
  return line.data() - source->text().data() +
         std::min<size_t>(diagnostic.column - 1, line.size());
}

std::optional<size_t> Draft::offsetOf(const Step &step) const {
  if (step.place.source == source)
    return step.place.offset;
  for (const Scope *include : step.scopesOf(Scope::Kind::Include))
    if (include->place.source == source)
      return include->place.offset;
  return std::nullopt;
}

size_t Draft::count(Severity severity) const {
  return llvm::count_if(diagnostics, [&](const Diagnostic &diagnostic) {
    return diagnostic.severity == severity;
  });
}
