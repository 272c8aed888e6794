#include "core/testing/Reference.h"

#include "core/support/Text.h"
#include "core/values/Compare.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace pipeline_run {

void Reference::offer(Program &program) {
  if (isSaved())
    return;
  auto function =
      program.module().lookupSymbol<mlir::func::FuncOp>(entry.getName());
  llvm::raw_string_ostream os(bytecode);
  if (function && !function.isDeclaration() &&
      failed(program.writeBytecode(os)))
    bytecode.clear();
}

ExitStatus Reference::evaluate(ArrayRef<ValueText> arguments,
                               const Environment &environment) {
  ExitStatus status = call(arguments, environment);
  return status == ExitStatus::Done ? checkComparable() : status;
}

ExitStatus Reference::call(ArrayRef<ValueText> arguments,
                           const Environment &environment) {
  Diagnostics::Context context(
      environment.diagnostics,
      "this is the untransformed input, which serves as the reference", {});
  copy = environment.invocation.parse(bytecode, "<reference>");
  if (!copy)
    return ExitStatus::Failed;
  entry.track(*copy);
  printed.noteTypes(copy->module());
  for (auto [position, type] :
       llvm::enumerate(entry.getSignature().getInputs()))
    if (llvm::isa<mlir::BaseMemRefType>(type))
      memRefPositions.push_back(position);

  ExitStatus status = ExitStatus::Done;
  bool isAuto = environment.reference == ReferenceKind::Auto;
  interpreted = environment.reference != ReferenceKind::Compiled;
  description = interpreted ? "the interpreter" : "compiled code";
  if (interpreted) {
    Environment patient = environment.capturing();
    // The bound on work ends the call, and a timeout is meant for fast code.
    if (isAuto)
      patient.callOptions.child.timeoutSeconds.reset();
    status = entry.interpret(
        *copy, arguments, patient, expected,
        environment.maxWork.value_or(isAuto ? defaultMaxWork : UINT64_MAX));
    printed.text = expected.output;
  }
  if (isAuto && expected.wasGivenUp()) {
    interpreted = false;
    description = "compiled code, because the interpreter " + expected.problem;
  }
  if (!interpreted)
    status = callCompiled(arguments, environment.capturing());
  if (status != ExitStatus::Done || expected.hasReturned())
    return status;

  // A failed assertion prints its message.
  llvm::errs() << (interpreted ? "" : expected.output);
  mlir::InFlightDiagnostic error = entry.reportProblem(expected);
  if (expected.wasGivenUp())
    error.attachNote() << "with --reference auto, it would be compiled";
  else if (expected.status == CallResult::Status::Undefined)
    error.attachNote() << "any result would be right, so no step is to blame";
  return expected.getExitStatus();
}

/// Nothing is deallocated, since that could be the very thing that is wrong.
ExitStatus Reference::callCompiled(ArrayRef<ValueText> arguments,
                                   const Environment &environment) {
  ExitStatus status =
      environment.finishLowering(*copy, Environment::Frees::None, &entry);
  if (status == ExitStatus::Done)
    status = entry.call(*copy, arguments, environment, expected);
  printed.text = expected.output;
  if (status != ExitStatus::Done || !expected.hasReturned() ||
      printed.isEmpty())
    return status;
  CallResult again;
  status = entry.call(*copy, arguments, environment, again);
  printed.ignoreUnsteadyLines(again.output);
  return status;
}

ExitStatus Reference::checkComparable() const {
  if (!expected.results.empty() || !memRefPositions.empty() ||
      !printed.isEmpty())
    return ExitStatus::Done;
  mlir::emitError(copy->module().lookupSymbol(entry.getName())->getLoc())
          .append("there is nothing to compare: @", entry.getName(),
                  " returns nothing, takes no memref, and prints nothing",
                  printed.text.empty() ? "" : " that stays the same")
          .attachNote()
      << "return or print what it computes";
  return ExitStatus::Failed;
}

std::optional<std::string>
Reference::compare(const CallResult &actual,
                   std::optional<double> tolerance) const {
  if (actual.results.size() != expected.results.size())
    return "expected " + countOf(expected.results.size(), "result") + ", got " +
           std::to_string(actual.results.size());
  for (auto [position, result] : llvm::enumerate(expected.results))
    if (std::optional difference =
            findDifference(result, actual.results[position], tolerance))
      return "result " + std::to_string(position) + ": " + *difference;
  for (unsigned position : memRefPositions)
    if (std::optional difference =
            findDifference(expected.arguments[position],
                           actual.arguments[position], tolerance))
      return "argument " + std::to_string(position) + ": " + *difference;
  return printed.findDifference(actual.output, tolerance);
}

} // namespace pipeline_run
