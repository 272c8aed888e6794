#ifndef PIPELINE_RUN_CORE_AUTHORING_IMPORT_STEPS_H
#define PIPELINE_RUN_CORE_AUTHORING_IMPORT_STEPS_H

#include "core/authoring/import/OptCall.h"

namespace pipeline_run {

/// Makes steps of the flags that name passes. A variable in an option's value
/// becomes a parameter, whose default is the variable's value, if that is
/// known.
class StepImporter {
public:
  StepImporter(Registry &registry, Diagnostics &diagnostics)
      : registry(registry), diagnostics(diagnostics) {}

  /// Appends the steps of `flag` to `steps`, or reports an error.
  void add(const CommandFlag &flag, std::vector<StepSyntax> &steps);
  /// The same for pipeline text whose dollars are escaped.
  void addPipeline(const Node &text, std::vector<StepSyntax> &steps);

  std::vector<Parameter> parameters;

private:
  std::optional<Node> withParameters(const ShellWord &word, size_t begin,
                                     bool isOptions);
  std::optional<std::string> declare(const VariableUse &use, StringRef value);
  void append(StepSyntax step, std::vector<StepSyntax> &steps);
  void normalizeOptions(StepSyntax &step, const PassEntry &pass);

  Registry &registry;
  Diagnostics &diagnostics;
};

/// Prints steps of the kinds that `import` makes, as a YAML list.
void printSteps(ArrayRef<StepSyntax> steps, unsigned indent, raw_ostream &os);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_AUTHORING_IMPORT_STEPS_H
