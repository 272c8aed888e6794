#include "core/recipe/PassPipeline.h"

#include "core/recipe/PipelineText.h"

#include "llvm/ADT/StringExtras.h"

using namespace pipeline_run;

std::string pipeline_run::escapeDollars(StringRef text) {
  return llvm::join(llvm::split(text, '$'), "$$");
}

std::optional<std::vector<StepSyntax>>
pipeline_run::parsePassPipeline(const Node &text, Diagnostics &diagnostics) {
  Node pipeline = text;
  // `mlir-opt --dump-pass-pipeline` starts with this line.
  if (StringRef(text.text).starts_with("Pass Manager with ")) {
    pipeline.text = StringRef(text.text).split('\n').second;
    pipeline.place.offset += text.text.size() - pipeline.text.size();
  }
  std::optional<std::vector<StepSyntax>> steps =
      parsePipelineText(pipeline, diagnostics);
  if (steps && steps->size() == 1 &&
      steps->front().kind == StepSyntax::Kind::Anchor &&
      steps->front().name.text == "any")
    steps->front().kind = StepSyntax::Kind::Root;
  return steps;
}

std::shared_ptr<const Recipe>
pipeline_run::makeRecipeOfPipeline(StringRef text, Diagnostics &diagnostics) {
  unsigned errorsBefore = diagnostics.errorCount();
  auto recipe = std::make_shared<Recipe>();
  recipe->name = "pass-pipeline";
  recipe->source = std::make_shared<Source>(
      "<pass-pipeline>", escapeDollars(text), Source::Origin::CommandLine);
  std::optional<std::vector<StepSyntax>> steps = parsePassPipeline(
      Node::scalar(recipe->source->text(), {recipe->source}), diagnostics);
  if (!steps)
    return nullptr;
  recipe->steps = std::move(*steps);
  recipe->hasErrors = diagnostics.errorCount() > errorsBefore;
  return recipe;
}
