#ifndef PIPELINE_RUN_PASSES_BATCH_EFFECTS_H
#define PIPELINE_RUN_PASSES_BATCH_EFFECTS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/SymbolTable.h"

namespace pipeline_run::batch {

/// The name of the function that a `func.call` or an `enzyme` op runs, or null.
mlir::StringAttr getCalleeName(mlir::Operation *op);

struct Effects {
  bool reads = false;
  /// Allocating and freeing count as writing.
  bool writes = false;
  /// Whether it reaches state other than its operands and its own allocations.
  bool isGlobal = false;

  void add(Effects other) {
    reads |= other.reads;
    writes |= other.writes;
    isGlobal |= other.isGlobal;
  }
};

/// Finds side effects, through calls. An assertion is none: whichever lane
/// fails it first, the program stops.
class EffectAnalysis {
public:
  explicit EffectAnalysis(mlir::SymbolTableCollection &symbols)
      : symbols(symbols) {}

  /// The effects of `op` and all that it holds, as its block can observe them.
  Effects getEffectsOf(mlir::Operation *op);

  /// All that happens while `function` runs, to its scratch buffers too.
  Effects getEffectsWithin(mlir::func::FuncOp function);

private:
  struct Body {
    Effects effects;
    llvm::SmallVector<mlir::func::FuncOp> callees;
  };

  const Body &getBody(mlir::func::FuncOp function);
  mlir::func::FuncOp findCallee(mlir::Operation *op);

  mlir::SymbolTableCollection &symbols;
  llvm::DenseMap<mlir::Operation *, Body> bodies;
  llvm::DenseMap<mlir::Operation *, Effects> totals;
};

} // namespace pipeline_run::batch

#endif // PIPELINE_RUN_PASSES_BATCH_EFFECTS_H
