#ifndef PIPELINE_RUN_CORE_TESTING_REFERENCE_H
#define PIPELINE_RUN_CORE_TESTING_REFERENCE_H

#include "core/testing/Entry.h"
#include "core/testing/Printed.h"

namespace pipeline_run {

/// What a function does before the steps change it. As an observer, it saves
/// the first IR that defines the function.
///
/// That IR is interpreted, so the answer owes nothing to any pass. Only where
/// the interpreter lacks an op or would take too long is it compiled.
class Reference : public RunObserver {
public:
  explicit Reference(StringRef name) : entry(name) {}

  void beforeStep(const Step &, Program &program) override { offer(program); }
  /// Saves `program` if it is the first that defines the function.
  void offer(Program &program);
  std::optional<std::string> cacheKey() const override {
    return isSaved() ? "" : "reference " + entry.getName();
  }
  std::string saveState() const override { return bytecode; }
  void resume(ArrayRef<CachedStep>, StringRef state, Program &) override {
    if (!isSaved())
      bytecode = state;
  }
  bool isSaved() const { return !bytecode.empty(); }

  /// `call`, and then `checkComparable`.
  ExitStatus evaluate(ArrayRef<ValueText> arguments,
                      const Environment &environment);
  /// Calls the saved function in the way that `environment` asks for. Anything
  /// but a return is an error.
  ExitStatus call(ArrayRef<ValueText> arguments,
                  const Environment &environment);
  /// It is an error if any call that returns would agree with this one.
  ExitStatus checkComparable() const;

  const CallResult &getCall() const { return expected; }
  bool isInterpreted() const { return interpreted; }
  /// "the interpreter", or "compiled code" and any reason for that.
  const std::string &describe() const { return description; }

  /// The first way in which a call that returned differs from this one: in a
  /// result, in what a memref argument holds afterwards, or in what it printed.
  /// Make that call in `Environment::capturing`.
  std::optional<std::string> compare(const CallResult &actual,
                                     std::optional<double> tolerance) const;

private:
  ExitStatus callCompiled(ArrayRef<ValueText> arguments,
                          const Environment &environment);

  Entry entry;
  std::string bytecode;
  /// Owns the types of all that follows.
  Program *copy = nullptr;
  /// Tensors are values, so only writes to these count as results.
  SmallVector<unsigned> memRefPositions;
  PrintedText printed;
  CallResult expected;
  bool interpreted = false;
  std::string description;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_TESTING_REFERENCE_H
