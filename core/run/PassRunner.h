#ifndef PIPELINE_RUN_CORE_RUN_PASSRUNNER_H
#define PIPELINE_RUN_CORE_RUN_PASSRUNNER_H

#include "core/plan/Plan.h"
#include "core/registry/Registry.h"
#include "core/run/Program.h"

#include "mlir/Pass/PassManager.h"

namespace pipeline_run {

/// The ops that a path of anchors selects under `root`, each anchor matching
/// direct children. An empty path selects `root`.
SmallVector<mlir::Operation *> findAnchored(mlir::Operation *root,
                                            ArrayRef<const Scope *> anchors);

/// Runs pass steps through pass managers that are nested to fit the IR at hand.
class PassRunner {
public:
  PassRunner(Program &program, Registry &registry, bool printIR)
      : program(program), registry(registry), printIR(printIR) {}

  /// Loads every dialect that `steps` depend on. One pass manager for all of
  /// them would, and what `canonicalize` does depends on it.
  void loadDialects(ArrayRef<Step> steps);

  /// Sets `runs` to the number of ops that the pass ran on.
  LogicalResult run(const Step &step, unsigned &runs);

private:
  /// A manager on `outer` that runs the pass there, or on its `inner` children.
  mlir::PassManager *managerFor(const Step &step, StringRef outer,
                                StringRef inner, bool splits);
  /// Adds the step's passes so that the function-local ones run on each
  /// function.
  LogicalResult addSplit(const Step &step, mlir::OpPassManager &manager,
                         std::string &reason);
  bool isWorthSplitting(mlir::Operation *op) const;

  Program &program;
  Registry &registry;
  bool printIR;
  /// Kept while one step runs, and for as long as fixpoints may return to it.
  std::map<std::tuple<const Step *, StringRef, StringRef, bool>,
           std::unique_ptr<mlir::PassManager>>
      managers;
};

/// While it lives, a pass that starts programs or writes files is an error
/// instead of running, however deep inside another pass it is started.
class HostAccessGuard {
public:
  HostAccessGuard(mlir::MLIRContext &context, Registry &registry);
  HostAccessGuard(const HostAccessGuard &) = delete;
  ~HostAccessGuard() { context.registerActionHandler(nullptr); }

private:
  mlir::MLIRContext &context;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_RUN_PASSRUNNER_H
