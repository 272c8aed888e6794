#ifndef PIPELINE_RUN_CORE_IR_INVENTORY_H
#define PIPELINE_RUN_CORE_IR_INVENTORY_H

#include "core/ir/OpPattern.h"

#include "mlir/IR/BuiltinOps.h"

#include <map>

namespace pipeline_run {

/// The ops that a module really holds, its own op aside.
struct Inventory {
  /// The same for one op and all in it, in a form that is quick to count in.
  struct Piece {
    static Piece of(mlir::Operation *op);

    using CountByForm = std::array<size_t, 3>;
    llvm::SmallDenseMap<mlir::OperationName, CountByForm, 32> ops;
    std::map<StringRef, CountByForm> features;
  };
  static Inventory join(mlir::ModuleOp, ArrayRef<Piece> pieces);

  /// By kind, features included.
  std::map<OpKind, size_t> counts;

  bool has(ArrayRef<OpPattern> patterns) const;
};

/// The form of `op`. A scalar op that belongs to its parent, such as
/// `linalg.index`, has its parent's.
Form formOf(mlir::Operation *op);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_IR_INVENTORY_H
