#ifndef PIPELINE_RUN_CORE_REPORT_JSON_H
#define PIPELINE_RUN_CORE_REPORT_JSON_H

#include "core/recipe/Node.h"

#include "llvm/Support/JSON.h"

namespace pipeline_run {

/// Writes the attribute "diagnostics": an array of them, with their notes.
void writeDiagnostics(ArrayRef<Diagnostic> diagnostics,
                      llvm::json::OStream &json);

/// Writes the attribute `key`, with four decimals.
void writeTime(StringRef key, double time, llvm::json::OStream &json);

/// An array of strings, made valid UTF-8.
llvm::json::Array toJson(ArrayRef<std::string> strings);
/// A YAML value, with its unquoted booleans and integers typed.
llvm::json::Value toJson(const Node &node);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_REPORT_JSON_H
