#ifndef PIPELINE_RUN_CORE_SESSION_COMPILE_H
#define PIPELINE_RUN_CORE_SESSION_COMPILE_H

#include "core/codegen/Target.h"
#include "core/report/Report.h"
#include "core/session/Invocation.h"

namespace pipeline_run {

enum class OutputForm { MLIR, Bytecode, LLVMIR, Object, Shared };

struct CompileOptions {
  /// Paths, or "-" for the standard streams.
  std::string input, output = "-";
  OutputForm form = OutputForm::MLIR;
  /// If not empty, gets the C declarations of the public functions.
  std::string header;
  /// What LLVM IR and object files are made for.
  Target target;
  /// If not empty, each chunk between two such markers is compiled on its own.
  std::string splitMarker;
  /// If not empty, gets the IR after each step.
  std::string dumpFolder;
  /// Whether to fill in the report's steps, and with those its history.
  bool recordsSteps = false, recordsHistory = false;
  /// Has an effect on a terminal only.
  bool showsProgress = false;
  /// The part of the plan to run; all of it by default.
  std::optional<ArrayRef<Step>> steps;
};

/// Reads the input, checks and runs `plan` on it, and writes the output. The
/// times go into `report`.
ExitStatus compileInput(const Plan &plan, const CompileOptions &options,
                        Report &report, Invocation &invocation);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_SESSION_COMPILE_H
