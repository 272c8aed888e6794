#ifndef PIPELINE_RUN_CORE_REPORT_JSON_H
#define PIPELINE_RUN_CORE_REPORT_JSON_H

#include "core/support/Diagnostics.h"

#include "llvm/Support/JSON.h"

namespace pipeline_run {

/// Writes the attribute "diagnostics": an array of them, with their notes.
void writeDiagnostics(ArrayRef<Diagnostic> diagnostics,
                      llvm::json::OStream &json);

/// An array of strings, made valid UTF-8.
llvm::json::Array toJson(ArrayRef<std::string> strings);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_REPORT_JSON_H
