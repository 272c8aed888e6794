#ifndef PIPELINE_RUN_CORE_PLAN_NAMES_H
#define PIPELINE_RUN_CORE_PLAN_NAMES_H

#include "core/plan/Plan.h"
#include "core/registry/Registry.h"

namespace pipeline_run {

/// Checks the names in a recipe against the registry, and says what a wrong one
/// should be.
class NameChecker {
public:
  NameChecker(Registry &registry, bool allowUnregistered,
              Diagnostics &diagnostics)
      : registry(registry), allowUnregistered(allowUnregistered),
        diagnostics(diagnostics) {}

  void reportUnknownPass(const Node &name);
  /// The registry that a `tool:` step names, or null after an error.
  Registry *findTool(const Node &name);
  /// Reports each tool that is of no use.
  LogicalResult checkTools();
  /// Checks that the patterns name dialects and ops that can exist.
  void checkPatterns(ArrayRef<OpPattern> patterns);
  /// The same for a recipe's contract for a pass, with warnings.
  void checkContract(const Node::Entry &written, const Contract &contract);
  /// Checks that passes can be nested under the op.
  LogicalResult checkAnchor(const Node &name);
  /// Checks that the step's pass can run on its innermost anchor, or inside it.
  LogicalResult checkPlacement(const Step &step);
  /// Refuses any pass named in `text` that starts programs or writes files.
  LogicalResult checkNoHostAccess(StringRef text, const Step &step);

private:
  void checkPattern(const OpPattern &pattern, Severity severity);
  void checkOptionNames(const Node::Entry &written, const Contract &contract,
                        const PassEntry &pass);
  std::string suggestOp(StringRef typo);

  Registry &registry;
  bool allowUnregistered;
  Diagnostics &diagnostics;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_PLAN_NAMES_H
