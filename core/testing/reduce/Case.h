#ifndef PIPELINE_RUN_CORE_TESTING_REDUCE_CASE_H
#define PIPELINE_RUN_CORE_TESTING_REDUCE_CASE_H

#include "core/plan/Plan.h"

#include "mlir/IR/BuiltinOps.h"

namespace pipeline_run::reduction {

/// Steps and an input for them: the thing that is made smaller.
struct Case {
  /// Of their scopes, only the anchors count.
  std::vector<Step> steps;
  std::optional<Requirement> target;
  std::string ir;
  /// If the failure is a wrong result, the function and what it is given.
  std::string entry;
  std::vector<std::string> arguments;

  /// Writes `recipe.yaml`, `input.mlir` and the schedules. With an entry, the
  /// recipe has a test that compares it with the input.
  LogicalResult save(StringRef folder, StringRef description,
                     std::optional<double> tolerance,
                     Diagnostics &diagnostics) const;
  /// The recipe, without tests. Its schedules are files in `folder`.
  std::string toRecipe(StringRef folder) const;
  LogicalResult writeSchedules(StringRef folder,
                               Diagnostics &diagnostics) const;
  /// The files that `writeSchedules` writes.
  std::vector<std::string> getSchedulePaths(StringRef folder) const;
};

/// Orders versions of the IR. Only a smaller one is taken, so the search ends.
struct Size {
  Size(mlir::ModuleOp module, const Case &printed);
  bool operator<(const Size &other) const;

  /// A constant that stands in for an op is progress, though the count stays.
  size_t nonConstants = 0;
  size_t ops = 0;
  /// Operands, results and block arguments.
  size_t values = 0;
  /// The IR and the arguments, in which smaller numbers come first.
  std::string text;
};

} // namespace pipeline_run::reduction

#endif // PIPELINE_RUN_CORE_TESTING_REDUCE_CASE_H
