#ifndef PIPELINE_RUN_CORE_IR_MLIRDIAGNOSTICS_H
#define PIPELINE_RUN_CORE_IR_MLIRDIAGNOSTICS_H

#include "core/support/Diagnostics.h"

#include "mlir/IR/Diagnostics.h"

namespace pipeline_run {

/// While it lives, passes a context's diagnostics on to `Diagnostics`.
class DiagnosticForwarder : mlir::ScopedDiagnosticHandler {
public:
  DiagnosticForwarder(mlir::MLIRContext &context, Diagnostics &diagnostics);

  /// Lets diagnostics in the file `name` show lines of `text`, which must
  /// outlive this. Other files are never opened: input can name any.
  void addSource(StringRef name, StringRef text) { sources[name] = {text}; }
  void addSourcesOf(const DiagnosticForwarder &other) {
    for (const auto &source : other.sources)
      addSource(source.first(), source.second.bytes);
  }

private:
  struct Text {
    StringRef bytes;
    /// Split when the first diagnostic needs it.
    SmallVector<StringRef, 0> lines;
  };

  void forward(mlir::Diagnostic &diagnostic);
  Diagnostic convert(mlir::Location location, Severity severity,
                     std::string message);

  Diagnostics &diagnostics;
  llvm::StringMap<Text> sources;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_IR_MLIRDIAGNOSTICS_H
