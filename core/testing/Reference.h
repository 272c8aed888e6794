#ifndef PIPELINE_RUN_CORE_TESTING_REFERENCE_H
#define PIPELINE_RUN_CORE_TESTING_REFERENCE_H

#include "core/testing/Entry.h"

namespace pipeline_run {

/// What a function does before the steps change it. As an observer, it saves
/// the first IR that defines the function.
class Reference : public RunObserver {
public:
  explicit Reference(StringRef name) : entry(name) {}

  void beforeStep(const Step &, Program &program) override { offer(program); }
  /// Saves `program` if it is the first that defines the function.
  void offer(Program &program);
  bool isSaved() const { return !bytecode.empty(); }

  /// Calls the saved function, lowered with no deallocation, which could be the
  /// very thing that is wrong. Anything but a return is an error.
  ExitStatus evaluate(ArrayRef<ValueText> arguments,
                      const Environment &environment);
  double getTimeMs() const { return expected.timesMs.front(); }

  /// The first way in which a call that returned differs from this one: in a
  /// result, or in what a memref argument holds afterwards.
  std::optional<std::string> compare(const CallResult &actual,
                                     std::optional<double> tolerance) const;

private:
  Entry entry;
  std::string bytecode;
  /// Owns the types of all that follows.
  Program *copy = nullptr;
  /// Tensors are values, so only writes to these count as results.
  SmallVector<unsigned> memRefPositions;
  CallResult expected;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_TESTING_REFERENCE_H
