#ifndef PIPELINE_RUN_CORE_VALUES_COMPARE_H
#define PIPELINE_RUN_CORE_VALUES_COMPARE_H

#include "core/values/Array.h"

#include <optional>

namespace pipeline_run {

/// Says how `actual` differs from `expected`, or nothing if they agree.
///
/// Integers must be equal. Floats agree when they are at most
/// `tolerance * max(1, |expected|)` apart, or both NaN. Without a tolerance,
/// it is 1e-9 for f64, 1e-4 for f32 and 1e-2 for narrower types.
std::optional<std::string> findDifference(const Array &expected,
                                          const Array &actual,
                                          std::optional<double> tolerance);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_VALUES_COMPARE_H
