#ifndef PIPELINE_RUN_CORE_RUN_PASSRUNNER_H
#define PIPELINE_RUN_CORE_RUN_PASSRUNNER_H

#include "core/ir/Program.h"
#include "core/plan/Plan.h"
#include "core/registry/Registry.h"

#include "mlir/Pass/PassManager.h"

namespace pipeline_run {

/// The ops that a path of anchors selects under `root`, each anchor matching
/// direct children. An empty path selects `root`.
SmallVector<mlir::Operation *> findAnchored(mlir::Operation *root,
                                            ArrayRef<const Scope *> anchors);

/// Loads every dialect that `steps` depend on. One pass manager for all of them
/// would, and what `canonicalize` does depends on it.
void loadDialects(ArrayRef<Step> steps, mlir::MLIRContext &context);

/// Runs pass steps through pass managers that are nested to fit the IR at hand.
class PassRunner {
public:
  PassRunner(Program &program, Registry &registry, bool printIR)
      : program(program), registry(registry), printIR(printIR) {}

  /// Sets `runs` to the number of ops that the pass ran on.
  LogicalResult run(const Step &step, unsigned &runs);

private:
  /// What a manager runs the pass on, given its root.
  enum class Reach { Root, NamedChildren, Functions, Parts };

  /// `inner` names the children or parts.
  LogicalResult runOn(const Step &step, mlir::Operation *root, Reach reach,
                      StringRef inner = "");
  LogicalResult fill(mlir::PassManager &manager, const Step &step, Reach reach,
                     StringRef inner, bool isOnProgram);
  /// Runs the pass on `target`, in parallel if its contract allows.
  LogicalResult runOnWhole(const Step &step, mlir::Operation *target);

  Program &program;
  Registry &registry;
  bool printIR;
  /// Kept while one step runs, and for as long as fixpoints may return to it.
  std::map<std::tuple<const Step *, StringRef, Reach, StringRef, bool>,
           std::unique_ptr<mlir::PassManager>>
      managers;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_RUN_PASSRUNNER_H
