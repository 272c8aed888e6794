#ifndef PIPELINE_RUN_CORE_AUTHORING_FIX_STEPEDITS_H
#define PIPELINE_RUN_CORE_AUTHORING_FIX_STEPEDITS_H

#include "core/authoring/Draft.h"
#include "core/authoring/fix/EditedText.h"

namespace pipeline_run {

/// The changes to the text of `draft` that make the `edits` of its plan, in the
/// style of the steps around them. Nothing if one can't be made there: it is in
/// an included recipe, say, or would take a step out of its condition.
std::optional<std::vector<Replacement>> spellEdits(ArrayRef<Edit> edits,
                                                   const Draft &draft);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_AUTHORING_FIX_STEPEDITS_H
