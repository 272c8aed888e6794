#ifndef PIPELINE_RUN_CORE_AUTHORING_DRAFT_H
#define PIPELINE_RUN_CORE_AUTHORING_DRAFT_H

#include "core/check/CheckReport.h"
#include "core/session/Invocation.h"

namespace pipeline_run {

/// All that decides the findings about a recipe, apart from its text.
struct DraftContext {
  Session &session;
  PlanOptions planOptions;
  std::vector<std::string> includeFolders;
  /// The chunks of the input; none if there is no input.
  std::vector<Program *> inputs;
};

/// The text of a recipe, which need not be saved, with what `check` finds in
/// it. Nothing is printed, and no pass runs.
struct Draft {
  /// `path` is where the text belongs, and so where its includes are sought.
  Draft(StringRef path, std::string text, const DraftContext &context);
  Draft(const Draft &) = delete;

  /// Where `diagnostic` points, if that is in this text.
  std::optional<size_t> offsetOf(const Diagnostic &diagnostic) const;
  /// Where `step` is written, or the include that brings it in.
  std::optional<size_t> offsetOf(const Step &step) const;
  size_t count(Severity severity) const;

  SourcePtr source;
  /// Each of these is missing after an error that is bad enough.
  std::optional<Recipe> recipe;
  std::optional<Plan> plan;
  std::vector<Diagnostic> diagnostics;
  /// The remedies for all chunks, and the dialects of the first.
  CheckReport report;
};

/// Reports the mistakes in the tests of `recipe` that show without running
/// them.
LogicalResult checkTests(const Recipe &recipe, Diagnostics &diagnostics);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_AUTHORING_DRAFT_H
