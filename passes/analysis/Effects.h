// What an op does to memory. The free functions judge an op by what it declares
// through MLIR's interfaces, and assume the worst of a call. `EffectAnalysis`
// looks into the callee.

#ifndef PIPELINE_RUN_PASSES_ANALYSIS_EFFECTS_H
#define PIPELINE_RUN_PASSES_ANALYSIS_EFFECTS_H

#include "mlir/IR/SymbolTable.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include <map>

namespace pipeline_run {

/// The kinds of effect that some code may have.
struct EffectSet {
  static EffectSet unknown() { return {true, true, true, true, true}; }

  /// Whether it may change what a later read sees.
  bool clobbers() const { return writes || frees; }
  bool onlyReads() const { return !clobbers() && !allocates; }

  void add(EffectSet other) {
    reads |= other.reads;
    writes |= other.writes;
    allocates |= other.allocates;
    frees |= other.frees;
    isGlobal |= other.isGlobal;
  }

  bool reads = false;
  bool writes = false;
  bool allocates = false;
  bool frees = false;
  /// Whether it reaches state other than its operands and its own allocations.
  bool isGlobal = false;
};

/// Whether `op` says what it does to memory, if only that it does no more than
/// the ops in its regions.
bool declaresEffects(mlir::Operation *op);

/// The effects that `op` lists for itself. Empty if it lists none.
llvm::SmallVector<mlir::MemoryEffects::EffectInstance>
getEffectInstances(mlir::Operation *op);

/// The effects of `op` itself, without the ops in its regions.
EffectSet getOwnEffects(mlir::Operation *op);

/// The effects of `op` and of all that it holds.
EffectSet getNestedEffects(mlir::Operation *op);

/// Whether the owner of `reference` saves it in memory, as a `memref.store`
/// into a memref of memrefs does. Copying what it points to doesn't count.
bool isStoredInMemory(mlir::OpOperand &reference);

/// Finds effects through calls. It visits only the functions that a query
/// reaches, and remembers them until `invalidate`, so it suits a pass that adds
/// functions as it goes.
class EffectAnalysis {
public:
  explicit EffectAnalysis(mlir::SymbolTableCollection &symbols)
      : symbols(symbols) {}
  virtual ~EffectAnalysis() = default;

  /// The effects of `op` and of all that it holds, as its block can observe
  /// them. A call that touches only the callee's own buffers has none.
  EffectSet getEffectsOf(mlir::Operation *op);

  /// All that happens while `function` runs, to its own buffers too.
  EffectSet getEffectsWithin(mlir::Operation *function) {
    return summarize(function).effects;
  }

  /// Whether `function` can reach itself through calls by name.
  bool isRecursive(mlir::Operation *function) {
    return summarize(function).isRecursive;
  }

  /// Whether `op` yields the buffer of a `memref.global` that is not constant.
  bool isMutableGlobal(mlir::Operation *op);

  /// Whether `function`, or one that it calls, holds such an op.
  bool usesMutableGlobals(mlir::Operation *function) {
    return summarize(function).usesMutableGlobals;
  }

  /// Whether the owner of `operand` may write or free the memory behind it. To
  /// forward it along an edge of control flow is neither. A declared function
  /// writes each argument that `bufferization.access` doesn't exempt.
  bool mayWrite(mlir::OpOperand &operand);

  /// Whether any use of `reference` may write or free its memory, through
  /// views, control flow and calls too.
  bool mayWriteThrough(mlir::Value reference);

  /// Must be called when a function is erased, or its body has changed.
  void invalidate();

  /// What is known about one function. It includes the function's callees once
  /// `isComplete`.
  struct Summary {
    EffectSet effects;
    bool usesMutableGlobals = false;
    bool isRecursive = false;
    bool isComplete = false;
    llvm::SmallVector<Summary *> callees;
  };

protected:
  // A pass overrides these two for ops that it knows better, such as those that
  // run a function without being a `CallOpInterface`.

  /// The name of the function that `op` runs, or null.
  virtual mlir::SymbolRefAttr findCalleeName(mlir::Operation *op);
  /// The effects of `op`, without those of its regions and of a named callee.
  virtual EffectSet findOwnEffects(mlir::Operation *op);

private:
  const Summary &summarize(mlir::Operation *function);
  void scanReachable(mlir::Operation *function);
  mlir::FunctionOpInterface findCallee(mlir::Operation *op);
  std::pair<mlir::FunctionOpInterface, unsigned>
  findParameter(mlir::OpOperand &operand);

  mlir::SymbolTableCollection &symbols;
  std::map<mlir::Operation *, Summary> summaries;
  llvm::DenseMap<mlir::Value, bool> written;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_PASSES_ANALYSIS_EFFECTS_H
