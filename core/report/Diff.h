#ifndef PIPELINE_RUN_CORE_REPORT_DIFF_H
#define PIPELINE_RUN_CORE_REPORT_DIFF_H

#include "core/support/LLVM.h"

#include <string>
#include <vector>

namespace pipeline_run {

/// The changed lines of some IR, with a little context.
struct Diff {
  struct Line {
    /// A `Note` says where a hunk starts, or what was cut.
    enum class Kind { Context, Removed, Added, Note };

    Kind kind;
    std::string text;
  };

  std::vector<Line> lines;
  /// These count the lines that were cut, too.
  size_t removed = 0, added = 0;
};

/// Compares two printed modules in near-linear time, and keeps about `maxLines`
/// lines. A line whose values were only renamed counts as unchanged.
Diff diffIR(StringRef before, StringRef after, size_t maxLines);

/// `line`, or its start and how much more there is.
std::string shortenLine(StringRef line);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_REPORT_DIFF_H
