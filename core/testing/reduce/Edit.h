#ifndef PIPELINE_RUN_CORE_TESTING_REDUCE_EDIT_H
#define PIPELINE_RUN_CORE_TESTING_REDUCE_EDIT_H

// The ways to make IR smaller. They know no dialect's ops, only generic IR and
// its interfaces, so they guess: one whose result does not verify is dropped.
// Each is tried in a fork, where it may also crash without harm.

#include "core/testing/reduce/Case.h"
#include "core/values/Array.h"

#include "mlir/Interfaces/FunctionInterfaces.h"

namespace pipeline_run::reduction {

/// The IR that is being edited, and the call of it if there is one.
struct Draft {
  /// Null if nothing is called.
  mlir::FunctionOpInterface getEntry() const;
  /// The entry's arguments; none if they don't fit it.
  std::optional<std::vector<Array>> readArguments() const;

  mlir::ModuleOp module;
  std::string entry;
  std::vector<std::string> arguments;
};

/// An op with a position in it, or just a number.
struct Site {
  mlir::Operation *op = nullptr;
  int64_t number = 0;
};

struct Edit {
  /// What it does, for the log.
  StringRef name;
  /// Where it could apply, outer and earlier ops first.
  std::vector<Site> (*find)(const Draft &);
  /// Applies it to a run of those sites.
  void (*apply)(Draft &, ArrayRef<Site>);
  /// Whether several sites may be taken at once.
  bool takesRuns = true;
  /// Whether it clears away what others leave unused, and so follows each.
  bool tidies = false;
};

/// All edits, with those first that may remove the most at once.
std::vector<Edit> getEdits();

/// Of ops, regions and blocks.
ArrayRef<Edit> getOpEdits();
/// Of operands, results, arguments and attributes.
ArrayRef<Edit> getValueEdits();
/// Of shapes and trip counts.
ArrayRef<Edit> getNumberEdits();

// What the edits have in common.

/// The ops inside the module that `accept` takes, in pre-order.
std::vector<Site> findOps(const Draft &draft,
                          function_ref<bool(mlir::Operation *)> accept);
/// For each such op, the numbers below its `count`.
std::vector<Site> findPositions(const Draft &draft,
                                function_ref<size_t(mlir::Operation *)> count);

/// A value of `type` that `op` may use: a constant of `number` if the type has
/// any, and otherwise a cast from nothing.
mlir::Value createStandIn(mlir::Type type, mlir::Operation *op, int number = 1);

/// `array` as an argument is written.
std::string spellArgument(const Array &array);

} // namespace pipeline_run::reduction

#endif // PIPELINE_RUN_CORE_TESTING_REDUCE_EDIT_H
