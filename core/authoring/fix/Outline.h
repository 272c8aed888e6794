#ifndef PIPELINE_RUN_CORE_AUTHORING_FIX_OUTLINE_H
#define PIPELINE_RUN_CORE_AUTHORING_FIX_OUTLINE_H

#include "core/support/Source.h"

namespace pipeline_run {

/// The bytes that a step takes in a recipe's text, and those of the steps
/// inside it. A parser keeps only where each starts; an edit needs its end and
/// its style too.
struct StepSpan {
  enum class Style {
    /// From its `-` to the end of its last line.
    Block,
    /// An item of a list in square brackets, as in JSON.
    Flow,
    /// An element of pipeline text.
    Text,
  };

  Style style = Style::Block;
  size_t begin = 0, end = 0;
  /// The same step as pipeline text; empty if it is written as a map.
  std::string text;
  /// Whether it decides if, how often or where the steps inside it run.
  bool controlsSteps = false;
  std::vector<StepSpan> steps;
};

/// The steps of a recipe. Those that an alias brings in are left out, since
/// they are written elsewhere.
std::vector<StepSpan> outlineSteps(const SourcePtr &source);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_AUTHORING_FIX_OUTLINE_H
