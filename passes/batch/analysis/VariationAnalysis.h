#ifndef PIPELINE_RUN_PASSES_BATCH_ANALYSIS_VARIATIONANALYSIS_H
#define PIPELINE_RUN_PASSES_BATCH_ANALYSIS_VARIATIONANALYSIS_H

#include "passes/analysis/Effects.h"
#include "passes/batch/BatchableOpInterface.h"
#include "passes/support/Extents.h"

#include <map>

namespace pipeline_run::batch {

class VariationAnalysis;

inline bool isScalar(mlir::Type type) {
  return type.isIntOrIndexOrFloat() || llvm::isa<mlir::ComplexType>(type);
}

/// The effects that fix an order among lanes. An assertion is none: whichever
/// lane fails it first, the program stops.
class LaneEffects final : public EffectAnalysis {
  using EffectAnalysis::EffectAnalysis;

  mlir::SymbolRefAttr findCalleeName(mlir::Operation *op) override;
  EffectSet findOwnEffects(mlir::Operation *op) override;
};

/// Whether `function` has a body of one block, which returns. Only such a one
/// is looked into.
inline bool isStructured(mlir::func::FuncOp function) {
  return function && function.getBody().hasOneBlock() &&
         llvm::isa<mlir::func::ReturnOp>(function.front().back());
}

/// The variations in one function, for one way in which its arguments vary.
class FunctionVariations final : public Variations {
public:
  FunctionVariations(VariationAnalysis &analysis, mlir::func::FuncOp function);

  /// Whether `value` varies and can't be a batch, as its shape may differ by
  /// lane or no tensor can hold it. It then exists only in a loop over the
  /// lanes.
  bool isLaneLocal(mlir::Value value) const;

  /// Whether `op` has effects, so that a lane must not run it before the
  /// previous lane has run all such ops.
  bool isOrdered(mlir::Operation *op) const;

  /// Whether `op` is ordered or touches a lane-local value, so that it runs in
  /// a loop over the lanes whatever its rule.
  bool needsLaneLoop(mlir::Operation *op) const;

  Variation of(mlir::Value value) const override;
  void raise(mlir::Value value, Variation variation) override;
  void inferFromInputs(mlir::Operation *op, mlir::ValueRange sizes) override;
  void inferBlock(mlir::Block &block) override;
  llvm::SmallVector<Variation>
  inferCall(mlir::func::FuncOp callee,
            llvm::ArrayRef<Variation> arguments) override;
  mlir::func::FuncOp findCallee(mlir::Operation *user,
                                mlir::StringAttr name) const override;

private:
  friend VariationAnalysis;

  /// Infers to a fixpoint, and has the callers do so if the results changed.
  void solve();
  void inferOp(mlir::Operation *op);
  bool hasSharedShape(mlir::Value value);

  VariationAnalysis &analysis;
  mlir::func::FuncOp function;
  bool writesMemory;
  ExtentTracer extents;
  llvm::DenseMap<mlir::Value, Variation> variations;
  llvm::SmallVector<Variation> results;
  llvm::SetVector<FunctionVariations *> callers;
  bool isSolving = false;
  bool isStale = false;
};

/// Finds what varies by lane, through calls. A value is shared until shown to
/// vary, so a loop counter or a recursion depth can stay shared.
class VariationAnalysis {
public:
  explicit VariationAnalysis(mlir::SymbolTableCollection &symbols)
      : symbols(symbols), effects(symbols) {}

  /// `function` must be structured.
  FunctionVariations &analyze(mlir::func::FuncOp function,
                              llvm::ArrayRef<Variation> arguments);

private:
  friend FunctionVariations;

  mlir::SymbolTableCollection &symbols;
  LaneEffects effects;
  std::map<std::pair<mlir::Operation *, std::vector<Variation>>,
           FunctionVariations>
      functions;
};

} // namespace pipeline_run::batch

#endif // PIPELINE_RUN_PASSES_BATCH_ANALYSIS_VARIATIONANALYSIS_H
