#include "core/testing/Entry.h"

#include "core/interpret/Interpreter.h"
#include "core/support/Text.h"

#include "mlir/AsmParser/AsmParser.h"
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

// The state is an attribute: [type, whether it was made public, location].
std::string Entry::saveState() const {
  std::string text;
  if (signature)
    llvm::raw_string_ostream(text)
        << "[" << signature << ", " << (madePublic ? "true" : "false") << ", "
        << location << "]";
  return text;
}

void Entry::resume(ArrayRef<CachedStep>, StringRef state, Program &program) {
  auto saved = llvm::dyn_cast_if_present<mlir::ArrayAttr>(
      state.empty() ? nullptr
                    : mlir::parseAttribute(state, &program.engineContext()));
  if (!saved)
    return;
  signature = llvm::cast<mlir::FunctionType>(
      llvm::cast<mlir::TypeAttr>(saved[0]).getValue());
  madePublic |= llvm::cast<mlir::BoolAttr>(saved[1]).getValue();
  location = llvm::cast<mlir::LocationAttr>(saved[2]);
}

mlir::InFlightDiagnostic Entry::reportProblem(const CallResult &call) const {
  mlir::InFlightDiagnostic error = mlir::emitError(
      call.location ? call.location : location, call.describeProblem(name));
  for (const CallResult::Note &note : call.notes)
    error.attachNote(note.location) << note.text;
  return error;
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

ExitStatus Entry::prepare(Program &program, ArrayRef<ValueText> arguments,
                          Diagnostics &diagnostics,
                          std::vector<Array> &arrays) const {
  if (!signature)
    return reportAbsence(program, diagnostics);
  if (llvm::Error error = checkCallable(signature)) {
    mlir::emitError(location)
        << "cannot call @" << name << ": " << toString(std::move(error));
    return ExitStatus::Failed;
  }
  if (llvm::Error error =
          readArguments(arguments, name, signature).moveInto(arrays)) {
    mlir::emitError(location) << toString(std::move(error));
    return ExitStatus::Misuse;
  }
  return ExitStatus::Done;
}

ExitStatus Entry::interpret(Program &program, ArrayRef<ValueText> arguments,
                            const Environment &environment, CallResult &result,
                            uint64_t maxWork) const {
  std::vector<Array> arrays;
  ExitStatus status =
      prepare(program, arguments, environment.diagnostics, arrays);
  if (status != ExitStatus::Done)
    return status;
  mlir::Operation *symbol = program.module().lookupSymbol(name);
  auto function = llvm::dyn_cast_if_present<mlir::func::FuncOp>(symbol);
  if (function && !function.isDeclaration())
    result = interpretFunction(function, arrays,
                               {environment.callOptions.child, maxWork});
  else if (symbol && !function)
    result = {CallResult::Status::Unsupported,
              "has no rule for '" + symbol->getName().getStringRef().str() +
                  "'",
              symbol->getLoc()};
  else
    result = {CallResult::Status::Unsupported, "finds no body of @" + name};
  return ExitStatus::Done;
}

ExitStatus Entry::call(Program &program, ArrayRef<ValueText> arguments,
                       const Environment &environment,
                       CallResult &result) const {
  std::vector<Array> arrays;
  ExitStatus status =
      prepare(program, arguments, environment.diagnostics, arrays);
  if (status != ExitStatus::Done)
    return status;
  unsigned errorsBefore = environment.diagnostics.errorCount();
  FailureOr<CallResult> called = callFunction(
      {program.module(), name, signature}, arrays, environment.callOptions);
  if (failed(called) || environment.diagnostics.errorCount() > errorsBefore)
    return ExitStatus::Failed;
  result = std::move(*called);
  return ExitStatus::Done;
}

} // namespace pipeline_run
