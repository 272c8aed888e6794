#ifndef PIPELINE_RUN_PASSES_BATCH_REWRITE_LANEGENERIC_H
#define PIPELINE_RUN_PASSES_BATCH_REWRITE_LANEGENERIC_H

#include "passes/batch/BatchableOpInterface.h"
#include "passes/batch/rewrite/Lanes.h"

#include "mlir/Dialect/Utils/StructuredOpsUtils.h"
#include "mlir/IR/IRMapping.h"

namespace pipeline_run::batch {

/// Builds a `linalg.generic` from the point of view of one lane: loops, maps
/// and values are the original's, and the loop over the lanes is put in front.
class LaneGeneric {
public:
  LaneGeneric(Batcher &batcher,
              llvm::ArrayRef<mlir::utils::IteratorType> iterators);
  /// For `rank` parallel loops.
  LaneGeneric(Batcher &batcher, unsigned rank);

  /// Builds in the body.
  mlir::ImplicitLocOpBuilder &getBuilder() { return body; }

  /// Reads `original` through `map`, and returns the element.
  mlir::Value addInput(mlir::Value original, mlir::AffineMap map);
  /// Writes to `batch` through `map`, and returns the element that was there.
  mlir::Value addOutput(mlir::Value batch, mlir::AffineMap map);
  /// Writes each element of a new batch of values like `original`.
  void addNewOutput(mlir::Value original,
                    llvm::ArrayRef<mlir::OpFoldResult> sizes);

  /// The index of one of the lane's own loops.
  mlir::Value getIndex(unsigned loop);
  /// This lane's version of a value from the original.
  mlir::Value lookup(mlir::Value original);
  void map(mlir::Value original, mlir::Value value);

  /// Copies an op of the original into the body.
  void clone(mlir::Operation &op);
  /// Copies the ops of `block`, and returns what it yields.
  Values cloneBlock(mlir::Block &block);

  /// Creates the op, which yields one of `elements` to each output.
  Values finish(mlir::ValueRange elements);

private:
  void readBatchesDirectly();

  Batcher &batcher;
  std::unique_ptr<mlir::Block> block = std::make_unique<mlir::Block>();
  mlir::ImplicitLocOpBuilder body;
  llvm::SmallVector<mlir::utils::IteratorType> iterators;
  Values inputs, outputs;
  llvm::SmallVector<mlir::AffineMap> inputMaps, outputMaps;
  mlir::IRMapping mapping;
  mlir::Value lane;
  /// This lane's slices of the tensors that the body uses but doesn't loop
  /// over.
  Values slices;
};

} // namespace pipeline_run::batch

#endif // PIPELINE_RUN_PASSES_BATCH_REWRITE_LANEGENERIC_H
