#include "core/ir/MLIRDiagnostics.h"

#include "mlir/IR/BuiltinAttributes.h"
#include "mlir/IR/Location.h"

using namespace pipeline_run;

DiagnosticForwarder::DiagnosticForwarder(mlir::MLIRContext &context,
                                         Diagnostics &diagnostics)
    : ScopedDiagnosticHandler(&context), diagnostics(diagnostics) {
  setHandler([this](mlir::Diagnostic &diagnostic) { forward(diagnostic); });
}

static Severity convertSeverity(mlir::DiagnosticSeverity severity) {
  switch (severity) {
  case mlir::DiagnosticSeverity::Note:
    return Severity::Note;
  case mlir::DiagnosticSeverity::Remark:
    return Severity::Remark;
  case mlir::DiagnosticSeverity::Warning:
    return Severity::Warning;
  case mlir::DiagnosticSeverity::Error:
    return Severity::Error;
  }
  llvm_unreachable("unknown severity");
}

/// MLIR attaches the whole op to an error, even if that is the module.
static std::string abridge(StringRef note) {
  constexpr size_t maxLength = 1000;
  if (!note.starts_with("see current operation") || note.size() <= maxLength)
    return note.str();
  return note.take_front(maxLength).rsplit('\n').first.str() + "\n...";
}

Diagnostic DiagnosticForwarder::convert(mlir::Location location,
                                        Severity severity,
                                        std::string message) {
  Diagnostic result{severity, std::move(message)};
  auto position = location->findInstanceOf<mlir::FileLineColLoc>();
  if (!position) {
    if (auto name = location->findInstanceOf<mlir::NameLoc>())
      result.message = name.getName().str() + ": " + result.message;
    return result;
  }
  result.file = position.getFilename().str();
  result.line = position.getLine();
  result.column = position.getColumn();
  if (auto found = sources.find(result.file); found != sources.end()) {
    Text &text = found->second;
    if (text.lines.empty())
      text.bytes.split(text.lines, '\n');
    if (result.line >= 1 && result.line <= text.lines.size())
      result.sourceLine = text.lines[result.line - 1];
  }
  return result;
}

void DiagnosticForwarder::forward(mlir::Diagnostic &diagnostic) {
  mlir::Location location = diagnostic.getLocation();
  Diagnostic result = convert(
      location, convertSeverity(diagnostic.getSeverity()), diagnostic.str());
  while (auto call = location->findInstanceOf<mlir::CallSiteLoc>()) {
    location = call.getCaller();
    result.notes.push_back(convert(location, Severity::Note, "called from"));
  }
  for (const mlir::Diagnostic &note : diagnostic.getNotes()) {
    result.notes.push_back(
        convert(note.getLocation(), Severity::Note, abridge(note.str())));
    if (note.getLocation() == diagnostic.getLocation())
      result.notes.back().sourceLine.clear();
  }
  diagnostics.report(std::move(result));
}
