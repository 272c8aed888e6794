#ifndef PIPELINE_RUN_CORE_AUTHORING_IMPORT_LIT_H
#define PIPELINE_RUN_CORE_AUTHORING_IMPORT_LIT_H

#include "core/authoring/import/Flow.h"

namespace pipeline_run {

/// Whether `text` is a lit test, whose only commands are its RUN lines.
bool hasRunLines(StringRef text);

/// The commands of its RUN lines, with the substitutions that the file itself
/// decides: `%s`, `%S`, `%p`, and those that it defines.
ShellScript parseRunLines(const Source &test, Omissions &omissions);

/// What one RUN line checks, as a test of a recipe.
struct LitTest {
  /// The test's steps are those up to this call.
  const Flow::Call *last;
  /// Its last check prefix, in lower case and without CHECK, or else
  /// "run-LINE".
  std::string name;
  /// Its keys, but for `name` and `with`.
  std::vector<Node::Entry> keys;
};

/// The tests for a recipe in `folder`. What they take over is removed from
/// `flow`, since that is no longer left out.
std::vector<LitTest> takeLitTests(Flow &flow, StringRef folder,
                                  Omissions &omissions);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_AUTHORING_IMPORT_LIT_H
