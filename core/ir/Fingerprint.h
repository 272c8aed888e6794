#ifndef PIPELINE_RUN_CORE_RUN_FINGERPRINT_H
#define PIPELINE_RUN_CORE_RUN_FINGERPRINT_H

#include "mlir/IR/BuiltinOps.h"

namespace pipeline_run {

/// Tells whether a module has changed. MLIR's own fingerprint hashes addresses,
/// and so changes when a pass rebuilds the same IR.
struct Fingerprint {
  using Piece = Fingerprint;
  static Fingerprint of(mlir::Operation *op);
  /// That of a module whose children have these.
  static Fingerprint join(mlir::ModuleOp module, llvm::ArrayRef<Piece> pieces);

  /// Equal for IR of equal structure in one context.
  size_t hash = 0;
  size_t opCount = 0;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_RUN_FINGERPRINT_H
