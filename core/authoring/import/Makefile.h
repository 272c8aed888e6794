#ifndef PIPELINE_RUN_CORE_AUTHORING_IMPORT_MAKEFILE_H
#define PIPELINE_RUN_CORE_AUTHORING_IMPORT_MAKEFILE_H

#include "core/authoring/import/Script.h"
#include "core/support/Files.h"

namespace pipeline_run {

/// Whether `source` is a Makefile, or some lines copied from one.
bool looksLikeMakefile(const Source &source);

/// The commands that build `goal`, or if that is empty, those of all rules.
/// Each rule comes once, after those that make its prerequisites. Nothing,
/// after an error, if no rule makes `goal`.
std::optional<ShellScript> parseMakefile(const SourcePtr &source,
                                         StringRef goal, FileReader &files,
                                         Diagnostics &diagnostics);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_AUTHORING_IMPORT_MAKEFILE_H
