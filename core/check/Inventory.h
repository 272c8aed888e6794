#ifndef PIPELINE_RUN_CORE_CHECK_INVENTORY_H
#define PIPELINE_RUN_CORE_CHECK_INVENTORY_H

#include "core/registry/OpPattern.h"

#include "mlir/IR/BuiltinOps.h"

#include <map>

namespace pipeline_run {

/// The ops that a module really holds, its own op aside.
struct Inventory {
  /// By kind, features included.
  std::map<OpKind, size_t> counts;
  size_t opCount = 0;
  /// Equal for IR of equal structure in one context, wherever it lies in
  /// memory.
  std::optional<size_t> fingerprint;

  /// Walks the module, in parallel if its context has threads.
  static Inventory take(mlir::ModuleOp module, bool withFingerprint);

  bool has(ArrayRef<OpPattern> patterns) const;
};

/// The form of `op`. A scalar op that belongs to its parent, such as
/// `linalg.index`, has its parent's.
Form formOf(mlir::Operation *op);

/// Calls `found` with each feature that `op` shows, such as "cf.<loop>".
void forEachFeature(mlir::Operation *op, function_ref<void(StringRef)> found);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_CHECK_INVENTORY_H
