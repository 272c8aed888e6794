#ifndef PIPELINE_RUN_CORE_TESTING_ENTRY_H
#define PIPELINE_RUN_CORE_TESTING_ENTRY_H

#include "core/testing/Environment.h"
#include "core/values/Values.h"

namespace pipeline_run {

/// Follows the function that is to be called through a run. It remembers the
/// function's last type as a `func.func`, and keeps it public, so that no pass
/// removes it or assumes that it knows every caller.
class Entry : public RunObserver {
public:
  explicit Entry(StringRef name) : name(name.ltrim('@')) {}

  void beforeStep(const Step &, Program &program) override { track(program); }
  LogicalResult afterStep(const Execution &execution,
                          Program &program) override;
  void track(Program &program);
  std::optional<std::string> cacheKey() const override {
    return "entry " + name;
  }
  std::string saveState() const override;
  void resume(ArrayRef<CachedStep>, StringRef state, Program &program) override;

  const std::string &getName() const { return name; }
  /// Null until the function has been seen with a body.
  mlir::FunctionType getSignature() const { return signature; }
  bool wasMadePublic() const { return madePublic; }

  /// Calls the function in the fully lowered `program`. Any status but `Done`
  /// comes with an error, and means that it could not be called; how a call
  /// went is in `result`.
  ExitStatus call(Program &program, ArrayRef<ValueText> arguments,
                  const Environment &environment, CallResult &result) const;

  /// The same for `program` as it stands, in the interpreter, which gives up
  /// after `maxWork`.
  ExitStatus interpret(Program &program, ArrayRef<ValueText> arguments,
                       const Environment &environment, CallResult &result,
                       uint64_t maxWork = UINT64_MAX) const;

  /// Starts an error that tells why `call` did not return.
  mlir::InFlightDiagnostic reportProblem(const CallResult &call) const;
  /// Says why there is no signature.
  ExitStatus reportAbsence(Program &program, Diagnostics &diagnostics) const;

private:
  ExitStatus prepare(Program &program, ArrayRef<ValueText> arguments,
                     Diagnostics &diagnostics,
                     std::vector<Array> &arrays) const;

  std::string name;
  mlir::FunctionType signature;
  mlir::LocationAttr location;
  bool madePublic = false;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_TESTING_ENTRY_H
