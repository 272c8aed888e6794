#ifndef PIPELINE_RUN_PASSES_DEALLOCATE_PLACEMENT_MODULEPLACEMENT_H
#define PIPELINE_RUN_PASSES_DEALLOCATE_PLACEMENT_MODULEPLACEMENT_H

#include "passes/deallocate/analysis/EdgeSplitting.h"
#include "passes/deallocate/placement/Placement.h"

#include "mlir/IR/SymbolTable.h"

// The plans of all the functions of a module, made to agree with each other.

namespace pipeline_run::deallocate {

struct Function {
  mlir::FunctionOpInterface op;
  Boundary boundary = Boundary::Internal;
  /// The ops that call it by name.
  llvm::SmallVector<mlir::Operation *> calls;
  llvm::SetVector<Function *> callees;
  /// The functions whose plans rest on `summary`.
  llvm::SetVector<Function *> dependents;
  /// What its callers may assume.
  Effects summary;
  std::optional<Scaffolding> scaffolding;
  std::unique_ptr<Plan> plan;

  /// Whether the result at `index` is returned as it is, although not fresh.
  bool returnsManual(unsigned index) const {
    return summary.results[index].traits == Manual;
  }
};

class Program {
public:
  /// Plans every function under `root` that touches buffers.
  Program(mlir::Operation *root, const Declarations &declarations);
  Program(const Program &) = delete;

  /// The planned function that `call` names, or null.
  Function *calleeOf(mlir::Operation *call) const {
    return callees.lookup(call);
  }

  /// The ops that were planned around without knowing their effects.
  llvm::SmallVector<mlir::Operation *> undeclaredOps() const;

  std::deque<Function> functions;

private:
  void findCalls(mlir::Operation *root);
  Effects describe(mlir::Operation *op, Function &within);
  Effects describeCall(mlir::Operation *op, Function &within);
  bool plan(Function &function);
  void solve(llvm::ArrayRef<Function *> initial);

  const Declarations &declarations;
  mlir::SymbolTableCollection symbols;
  llvm::DenseMap<mlir::Operation *, Function *> byOp, callees;
  llvm::SmallVector<Function *> addressTaken;
};

} // namespace pipeline_run::deallocate

#endif // PIPELINE_RUN_PASSES_DEALLOCATE_PLACEMENT_MODULEPLACEMENT_H
