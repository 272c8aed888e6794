#ifndef PIPELINE_RUN_CORE_AUTHORING_IMPORT_IMPORT_H
#define PIPELINE_RUN_CORE_AUTHORING_IMPORT_IMPORT_H

#include "core/session/Invocation.h"

// `import` reads a script's commands (Script.h), finds the calls of `mlir-opt`
// among them (OptCall.h), follows the IR from call to call (Flow.h), and makes
// steps of the passes on its way (Steps.h). It runs nothing.

namespace pipeline_run {

struct ImportOptions {
  /// For a Makefile, the target whose rules are meant.
  std::string rule;
  /// Where the recipe will lie, since its tests name files from there.
  std::string folder;
};

/// Whether `words` are the path of a file, though perhaps of a missing one.
bool namesFileToImport(ArrayRef<std::string> words);

/// A recipe in YAML that does what `words` say: pipeline text, an `mlir-opt`
/// command line (as one word or several), or the path of a file that holds
/// either, or is a script, a Makefile, a lit test or a crash reproducer.
std::optional<std::string> importRecipe(ArrayRef<std::string> words,
                                        const ImportOptions &options,
                                        Invocation &invocation);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_AUTHORING_IMPORT_IMPORT_H
