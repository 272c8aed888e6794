#ifndef PIPELINE_RUN_CORE_RUN_CHANGEDETECTOR_H
#define PIPELINE_RUN_CORE_RUN_CHANGEDETECTOR_H

#include "mlir/IR/MLIRContext.h"

#include <atomic>

namespace mlir {
class Pass;
} // namespace mlir

namespace pipeline_run {

/// While it lives, pass managers verify only what a pass has changed. It takes
/// the place of the context's action handler, and the IR must be valid.
class ChangeDetector {
public:
  explicit ChangeDetector(mlir::MLIRContext &context);
  ChangeDetector(const ChangeDetector &) = delete;
  ~ChangeDetector() { context.registerActionHandler(nullptr); }

private:
  void watch(mlir::Pass &pass, mlir::Operation *op,
             llvm::function_ref<void()> run);

  mlir::MLIRContext &context;
  /// How many passes have changed something that other ops may depend on.
  std::atomic<size_t> outwardChanges = 0;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_RUN_CHANGEDETECTOR_H
