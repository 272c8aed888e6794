#ifndef PIPELINE_RUN_CORE_AUTHORING_IMPORT_H
#define PIPELINE_RUN_CORE_AUTHORING_IMPORT_H

#include "core/session/Invocation.h"

namespace pipeline_run {

/// Whether `words` are the path of a file, though perhaps of a missing one.
bool namesFileToImport(ArrayRef<std::string> words);

/// A recipe in YAML that does what `words` say: pipeline text, an `mlir-opt`
/// command line (as one word or several), or the path of a file that holds
/// either, or is a script, a lit test or one of MLIR's crash reproducers.
std::optional<std::string> importRecipe(ArrayRef<std::string> words,
                                        Invocation &invocation);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_AUTHORING_IMPORT_H
