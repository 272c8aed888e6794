// The placements of all functions of a module, made to agree with each other.
//
// What a call does to buffers follows from the callee's placement, which is
// condensed into a summary. So functions are placed callees first. Recursion
// starts from the assumption that a call never returns, and a function is
// placed again whenever a summary that it has relied on grows.

#ifndef PIPELINE_RUN_PASSES_DEALLOCATE_PLACEMENT_MODULEPLACEMENT_H
#define PIPELINE_RUN_PASSES_DEALLOCATE_PLACEMENT_MODULEPLACEMENT_H

#include "passes/analysis/Calls.h"
#include "passes/deallocate/analysis/EdgeSplitting.h"
#include "passes/deallocate/effects/Declarations.h"
#include "passes/deallocate/placement/Placement.h"

namespace pipeline_run::deallocate {

/// Who may call a function, and so what may change about it.
enum class Linkage {
  /// Only `func.call` ops in the module. It may return aliases of its
  /// arguments, and may gain results that say who owns what.
  Internal,
  /// Anyone, by name. Each result is fresh, or else always manual.
  Exported,
  /// Anyone, through its address. Each result is fresh.
  AddressTaken,
};

/// A function that has a body and touches buffers.
struct FunctionInfo {
  mlir::FunctionOpInterface op;
  Linkage linkage = Linkage::Internal;
  /// What its callers may assume.
  BufferEffects summary;
  /// The functions whose placements rest on `summary`.
  llvm::SetVector<FunctionInfo *> dependents;
  std::optional<ScopedEdgeSplitting> splitting;
  std::unique_ptr<BufferAnalysis> analysis;
  std::unique_ptr<Placement> placement;
};

class ModulePlacement {
public:
  ModulePlacement(mlir::Operation *root, const Declarations &declarations);
  ModulePlacement(const ModulePlacement &) = delete;

  /// The function that `call` names, if it is a `func.call` to one of those
  /// here.
  FunctionInfo *calleeOf(mlir::Operation *call) const;

  std::deque<FunctionInfo> functions;
  std::optional<CallAnalysis> calls;

private:
  Linkage findLinkage(mlir::FunctionOpInterface function) const;
  BufferEffects describe(mlir::Operation *op, FunctionInfo &within);
  BufferEffects describeCall(mlir::Operation *op, FunctionInfo &within);
  bool place(FunctionInfo &function);
  void solve(llvm::ArrayRef<FunctionInfo *> initial);

  const Declarations &declarations;
  mlir::SymbolTableCollection symbols;
  llvm::DenseMap<mlir::Operation *, FunctionInfo *> byOp;
  llvm::SmallVector<FunctionInfo *> addressTaken;
};

} // namespace pipeline_run::deallocate

#endif // PIPELINE_RUN_PASSES_DEALLOCATE_PLACEMENT_MODULEPLACEMENT_H
