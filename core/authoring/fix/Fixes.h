#ifndef PIPELINE_RUN_CORE_AUTHORING_FIX_FIXES_H
#define PIPELINE_RUN_CORE_AUTHORING_FIX_FIXES_H

#include "core/authoring/Draft.h"
#include "core/authoring/fix/EditedText.h"

namespace pipeline_run {

/// A change to a draft's text that may cure one of its diagnostics.
struct Fix {
  /// The index of that diagnostic.
  size_t diagnostic;
  /// Such as "change 'cs' to 'cse'".
  std::string title;
  std::vector<Replacement> replacements;
  /// Whether it may be made without asking.
  bool isCertain;
  /// Mending a name often brings out findings that its error has hidden.
  bool isRespelling;
};

std::vector<Fix> proposeFixes(const Draft &draft);

/// Makes each certain fix in `file` that a second check bears out. Returns a
/// remark on each, at the line of the finding in the text as it then was.
std::vector<Diagnostic> applyCertainFixes(StringRef path, EditedText &file,
                                          const DraftContext &context);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_AUTHORING_FIX_FIXES_H
