#ifndef PIPELINE_RUN_CORE_RUN_CHANGEDETECTOR_H
#define PIPELINE_RUN_CORE_RUN_CHANGEDETECTOR_H

#include "mlir/IR/MLIRContext.h"
#include "llvm/ADT/DenseMap.h"

#include <atomic>
#include <mutex>

namespace mlir {
class Operation;
class Pass;
} // namespace mlir

namespace pipeline_run {

/// Of all that a verifier can see in an op, and of what matters outside it: its
/// own signature, and the ops in it that may refer to symbols.
struct OpHashes {
  size_t whole = 0, outward = 0;
};

/// How the last pass left each op, which is how the next one finds it. A stale
/// entry would cost only a verification, since it too is of valid IR.
struct KnownHashes {
  std::mutex mutex;
  llvm::DenseMap<mlir::Operation *, OpHashes> byOp;
};

/// While it lives, pass managers verify only what a pass has changed. It takes
/// the place of the context's action handler, and the IR must be valid.
class ChangeDetector {
public:
  ChangeDetector(mlir::MLIRContext &context, KnownHashes &known);
  ChangeDetector(const ChangeDetector &) = delete;
  ~ChangeDetector() { context.registerActionHandler(nullptr); }

private:
  void watch(mlir::Pass &pass, mlir::Operation *op,
             llvm::function_ref<void()> run);
  OpHashes recall(mlir::Operation *op);
  void remember(mlir::Operation *op, OpHashes hashes, bool hasChanged);

  mlir::MLIRContext &context;
  KnownHashes &known;
  /// How many passes have changed something that other ops may depend on.
  std::atomic<size_t> outwardChanges = 0;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_RUN_CHANGEDETECTOR_H
