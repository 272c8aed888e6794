#include "core/plan/OptionFiles.h"

#include "core/recipe/PipelineText.h"
#include "core/support/Files.h"

#include "llvm/Support/FileSystem.h"

using namespace pipeline_run;
namespace fs = llvm::sys::fs;

namespace {
struct FileCollector {
  Registry &registry;
  std::vector<std::string> files;

  void addValue(const OptionRule &rule, StringRef value) {
    if (rule.names == OptionRule::Names::File)
      addPath(value);
    if (rule.names != OptionRule::Names::Pipeline)
      return;
    // The planner has had MLIR check this text.
    Diagnostics ignored(llvm::nulls());
    if (auto steps = parsePipelineText(Node::scalar(value), ignored))
      addSteps(*steps);
  }

  void addSteps(ArrayRef<StepSyntax> steps) {
    for (const StepSyntax &step : steps) {
      addSteps(step.steps);
      ContractPtr contract = registry.findContract(step.name.text);
      for (const Node::Entry &option : step.argument.entries)
        for (const Node &item : option.value.items)
          addValue(ruleFor(option.key, contract.get()), item.text);
    }
  }

  void addPath(StringRef path) {
    if (!fs::exists(path))
      return;
    files.push_back(path.str());
    std::vector<std::string> names = listFolder(path);
    llvm::sort(names);
    for (const std::string &name : names)
      if (std::string file = resolvePath(path, name); fs::is_regular_file(file))
        files.push_back(std::move(file));
  }
};
} // namespace

std::vector<std::string> pipeline_run::filesNamedByOptions(ArrayRef<Step> steps,
                                                           Registry &registry) {
  FileCollector collector{registry};
  for (const Step &step : steps)
    for (const OptionValue &option : step.options)
      // The pass reads its files even if a recipe replaces its contract.
      for (const ContractPtr &contract :
           {step.contract, registry.findContract(step.name)})
        for (const std::string &value : option.values)
          collector.addValue(ruleFor(option.info->name, contract.get()), value);
  return std::move(collector.files);
}
