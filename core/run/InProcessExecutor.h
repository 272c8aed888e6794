#ifndef PIPELINE_RUN_CORE_RUN_INPROCESSEXECUTOR_H
#define PIPELINE_RUN_CORE_RUN_INPROCESSEXECUTOR_H

#include "core/run/ChangeDetector.h"
#include "core/run/Executor.h"
#include "core/run/PassRunner.h"

namespace pipeline_run {

/// Runs passes and schedules with the MLIR that is linked. It serves one run,
/// and leaves no step to another executor.
class InProcessExecutor : public StepExecutor {
public:
  InProcessExecutor(Registry &registry, bool printIR)
      : registry(registry.engine()), printIR(printIR) {}

  void beginRun(const Plan &plan, Program &program) override;
  StepOutcome execute(const Step &step, Program &program, Next) override;

private:
  Registry &registry;
  bool printIR;
  bool allowsHostAccess = false;
  std::optional<PassRunner> passes;
  KnownHashes hashes;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_RUN_INPROCESSEXECUTOR_H
