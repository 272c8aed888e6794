#include "core/testing/Entry.h"

#include "core/support/Text.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace pipeline_run {

LogicalResult Entry::afterStep(const Execution &execution, Program &program) {
  if (execution.succeeded)
    track(program);
  return success();
}

void Entry::track(Program &program) {
  auto function = program.module().lookupSymbol<mlir::func::FuncOp>(name);
  if (!function || function.isDeclaration())
    return;
  signature = function.getFunctionType();
  location = function.getLoc();
  if (function.isPublic())
    return;
  function.setPublic();
  program.noteChange();
  madePublic = true;
}

mlir::InFlightDiagnostic Entry::emitError() const {
  return mlir::emitError(location) << "@" << name << " ";
}

ExitStatus Entry::reportAbsence(Program &program,
                                Diagnostics &diagnostics) const {
  std::vector<std::string> defined;
  for (auto function : program.module().getOps<mlir::FunctionOpInterface>()) {
    if (function.getName() == name) {
      mlir::emitError(function.getLoc())
          << "cannot call @" << name << ": "
          << (function.isExternal() ? "it has no body"
                                    : "at no step is it a func.func, so its "
                                      "signature is unknown");
      return ExitStatus::Failed;
    }
    if (!function.isExternal() && !function.getName().starts_with("_mlir_"))
      defined.push_back(function.getName().str());
  }

  constexpr size_t maxListed = 10;
  std::string remedy = didYouMean(name, defined);
  if (remedy.empty() && !defined.empty() && defined.size() <= maxListed)
    remedy = "the entry can be " + listInWords(defined, "or");
  diagnostics.error("there is no function @" + name).note(remedy);
  return ExitStatus::Misuse;
}

ExitStatus Entry::call(Program &program, ArrayRef<ValueText> arguments,
                       const Environment &environment,
                       CallResult &result) const {
  if (!signature)
    return reportAbsence(program, environment.diagnostics);
  if (llvm::Error error = checkCallable(signature)) {
    mlir::emitError(location)
        << "cannot call @" << name << ": " << toString(std::move(error));
    return ExitStatus::Failed;
  }
  llvm::Expected arrays = readArguments(arguments, name, signature);
  if (!arrays) {
    mlir::emitError(location) << toString(arrays.takeError());
    return ExitStatus::Misuse;
  }

  unsigned errorsBefore = environment.diagnostics.errorCount();
  FailureOr<CallResult> called = callFunction(
      {program.module(), name, signature}, *arrays, environment.callOptions);
  if (failed(called) || environment.diagnostics.errorCount() > errorsBefore)
    return ExitStatus::Failed;
  result = std::move(*called);
  return ExitStatus::Done;
}

} // namespace pipeline_run
