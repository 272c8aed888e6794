#ifndef PIPELINE_RUN_CORE_TOOL_MESSAGES_H
#define PIPELINE_RUN_CORE_TOOL_MESSAGES_H

// Readers for what a driver prints.

#include "core/support/Clock.h"
#include "core/support/Diagnostics.h"

namespace pipeline_run {

/// MLIR's diagnostics, and the text around them.
struct ToolMessages {
  explicit ToolMessages(StringRef text);

  std::vector<Diagnostic> diagnostics;
  /// Such as what a pass has printed, or a stack dump.
  std::string rest;
};

/// Where the module starts in a driver's output; passes may have printed before
/// it. Nothing if there is no whole module.
std::optional<size_t> findModule(StringRef output);

/// This pass changes nothing, and prints the names of the module's ops. Between
/// two steps it shows which messages, times and IR belong to which.
constexpr StringRef markerPass = "print-op-stats";

/// What a driver has printed from one marker to the end of the next.
struct ToolSection {
  std::string messages;
  /// The marker's part. The last section has neither.
  StringRef dumpedIR;
  std::vector<std::string> opNames;
  /// The top-level rows of the `--mlir-timing` report.
  std::vector<Interval> times;
};

/// Splits standard error, which holds the output of at most `markers` markers.
/// If `isTimed`, the report at its end is shared out among the sections.
std::vector<ToolSection> splitAtMarkers(StringRef text, size_t markers,
                                        bool isTimed);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_TOOL_MESSAGES_H
