#ifndef PIPELINE_RUN_CORE_TESTING_MATRIX_H
#define PIPELINE_RUN_CORE_TESTING_MATRIX_H

#include "core/recipe/Node.h"

namespace pipeline_run {

/// One combination of the values in a test's `matrix`.
struct MatrixCell {
  /// What the test's name gains: " [strategy=arena, remat=true]".
  std::string suffix;
  /// The test with those values in its `with`, and in place of each `$NAME`
  /// under its `expect`.
  Node test;
};

/// The combinations in the order of nested loops, the first parameter
/// outermost. A test without a `matrix` is its own only one. There is none
/// after an error.
std::vector<MatrixCell> expandMatrix(const Node &test,
                                     Diagnostics &diagnostics);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_TESTING_MATRIX_H
