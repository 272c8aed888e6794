#ifndef PIPELINE_RUN_CORE_VALUES_COMPARE_H
#define PIPELINE_RUN_CORE_VALUES_COMPARE_H

#include "core/values/Array.h"

#include <optional>

namespace pipeline_run {

/// 1e-9 for f64, 1e-4 for f32 and 1e-2 for narrower types.
double getDefaultTolerance(mlir::Type type);

/// Whether two floats are at most `tolerance * max(1, |expected|)` apart, or
/// both NaN.
bool areClose(double expected, double actual, double tolerance);

/// Says how `actual` differs from `expected`, or nothing if they agree.
/// Integers must be equal, and floats close.
std::optional<std::string> findDifference(const Array &expected,
                                          const Array &actual,
                                          std::optional<double> tolerance);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_VALUES_COMPARE_H
