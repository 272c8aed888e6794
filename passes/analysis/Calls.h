// Who calls whom.

#ifndef PIPELINE_RUN_PASSES_ANALYSIS_CALLS_H
#define PIPELINE_RUN_PASSES_ANALYSIS_CALLS_H

#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

namespace pipeline_run {

/// The symbol that `user` knows as `name`, or null. Unlike MLIR's look-up, this
/// one also works from within the region of an unregistered op.
mlir::Operation *lookupSymbol(mlir::Operation *user, mlir::SymbolRefAttr name,
                              mlir::SymbolTableCollection &symbols);

/// The name of the function that `op` calls. Null if `op` is no call, or an
/// indirect one.
mlir::SymbolRefAttr getCalleeName(mlir::Operation *op);

/// The calls in a module, as they were when this was constructed.
class CallAnalysis {
public:
  explicit CallAnalysis(mlir::Operation *root);

  /// The function that `call` names, with a body or without, or null.
  mlir::FunctionOpInterface getCallee(mlir::Operation *call) const {
    return callees.lookup(call);
  }

  /// The ops that call `function` by name.
  llvm::ArrayRef<mlir::Operation *>
  getCallSites(mlir::Operation *function) const;

  /// Whether anything but a call names `function`, so that it may have callers
  /// beyond its call sites.
  bool isAddressTaken(mlir::Operation *function) const {
    return addressTaken.contains(function);
  }

  /// Whether `function` can reach itself through calls by name.
  bool isRecursive(mlir::Operation *function) const {
    return recursive.contains(function);
  }

  /// The functions that have a body, each after those that it calls. The
  /// members of a cycle stand together, in no particular order.
  llvm::ArrayRef<mlir::FunctionOpInterface> getCalleesFirst() const {
    return order;
  }

private:
  llvm::DenseMap<mlir::Operation *, mlir::FunctionOpInterface> callees;
  llvm::DenseMap<mlir::Operation *, llvm::SmallVector<mlir::Operation *>>
      callSites;
  llvm::DenseSet<mlir::Operation *> addressTaken, recursive;
  llvm::SmallVector<mlir::FunctionOpInterface> order;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_PASSES_ANALYSIS_CALLS_H
