#ifndef PIPELINE_RUN_PASSES_BATCH_REWRITE_BLOCKBATCHER_H
#define PIPELINE_RUN_PASSES_BATCH_REWRITE_BLOCKBATCHER_H

#include "passes/batch/analysis/VariationAnalysis.h"

namespace pipeline_run::batch {

class BatchedFunctions;

/// Batches the blocks of one function for one set of lanes. It copies shared
/// ops, applies rules, and puts everything else in a loop over the lanes.
class BlockBatcher final : public Batcher {
public:
  BlockBatcher(BatchedFunctions &functions,
               const FunctionVariations &variations,
               mlir::ImplicitLocOpBuilder &builder,
               mlir::OpFoldResult laneCount)
      : functions(functions), variations(variations), builder(builder),
        laneCount(laneCount) {}

  mlir::ImplicitLocOpBuilder &getBuilder() override { return builder; }
  const Variations &getVariations() const override { return variations; }
  mlir::OpFoldResult getLaneCount() const override { return laneCount; }
  mlir::Type getBatchedType(mlir::Type type) const override;

  mlir::Value lookup(mlir::Value original) const override;
  mlir::Value lookupBatched(mlir::Value original) override;
  void map(mlir::ValueRange originals, mlir::ValueRange values) override;

  void batchBlock(mlir::Block &block, mlir::ValueRange arguments) override;
  void runLaneByLane(mlir::Operation *op) override;
  std::unique_ptr<Batcher> selectLanes(mlir::Value lanes, mlir::Value count,
                                       mlir::ValueRange inputs) override;
  mlir::func::FuncOp
  getBatchedCallee(mlir::func::FuncOp callee,
                   const llvm::SmallBitVector &sharedArguments,
                   bool keepSharedResults) override;

private:
  int64_t getStaticLaneCount() const;
  void batchOps(llvm::ArrayRef<mlir::Operation *> ops);
  void copySharedOp(mlir::Operation *op, llvm::ArrayRef<mlir::Value> inputs);
  void mapOverLanes(llvm::ArrayRef<mlir::Operation *> ops);
  void loopOverLanes(llvm::ArrayRef<mlir::Operation *> ops,
                     llvm::ArrayRef<mlir::Value> outputs);
  void reportFallback(mlir::Operation *op) const;

  BatchedFunctions &functions;
  const FunctionVariations &variations;
  mlir::ImplicitLocOpBuilder &builder;
  mlir::OpFoldResult laneCount;
  llvm::DenseMap<mlir::Value, mlir::Value> mapping;
};

} // namespace pipeline_run::batch

#endif // PIPELINE_RUN_PASSES_BATCH_REWRITE_BLOCKBATCHER_H
