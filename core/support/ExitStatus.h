#ifndef PIPELINE_RUN_CORE_SUPPORT_EXITSTATUS_H
#define PIPELINE_RUN_CORE_SUPPORT_EXITSTATUS_H

#include <cstdint>

namespace pipeline_run {

/// How a command ends. Scripts rely on these values.
enum class ExitStatus : uint8_t {
  Done = 0,
  /// Invalid input, a failed pass or test, a missed target, or a file error.
  Failed = 1,
  /// A wrong command line or recipe; no pass has run.
  Misuse = 2,
  /// A pass or the compiled program crashed.
  Crashed = 3,
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_SUPPORT_EXITSTATUS_H
