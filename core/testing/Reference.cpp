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
  Diagnostics::Context context(
      environment.diagnostics,
      "this is the untransformed input, which serves as the reference", {});
  copy = environment.invocation.parse(bytecode, "<reference>");
  if (!copy)
    return ExitStatus::Failed;
  entry.track(*copy);
  mlir::FunctionType original = entry.getSignature();

  ExitStatus status =
      environment.finishLowering(*copy, Environment::Frees::None, &entry);
  if (status == ExitStatus::Done)
    status = entry.call(*copy, arguments, environment, expected);
  if (status != ExitStatus::Done)
    return status;
  if (expected.status != CallResult::Status::Returned) {
    entry.reportProblem(expected);
    return expected.getExitStatus();
  }

  for (auto [position, type] : llvm::enumerate(original.getInputs()))
    if (llvm::isa<mlir::BaseMemRefType>(type))
      memRefPositions.push_back(position);
  return ExitStatus::Done;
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
  return std::nullopt;
}

} // namespace pipeline_run
