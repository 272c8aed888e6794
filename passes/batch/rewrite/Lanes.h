#ifndef PIPELINE_RUN_PASSES_BATCH_REWRITE_LANES_H
#define PIPELINE_RUN_PASSES_BATCH_REWRITE_LANES_H

#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"

// Builders for stacks: tensors or memrefs whose first dimension is the lane.

namespace pipeline_run::batch {

using Sizes = llvm::SmallVector<mlir::OpFoldResult>;
using Values = llvm::SmallVector<mlir::Value>;

inline bool isScalar(mlir::Type type) {
  return type.isIntOrIndexOrFloat() || llvm::isa<mlir::ComplexType>(type);
}

/// `rest` with `first` in front.
Sizes prepend(mlir::OpFoldResult first,
              llvm::ArrayRef<mlir::OpFoldResult> rest);

mlir::Value createIndex(mlir::ImplicitLocOpBuilder &b, int64_t value);
mlir::Value asValue(mlir::ImplicitLocOpBuilder &b, mlir::OpFoldResult size);

/// An `scf.for` from 0 to `count` that carries `initial`.
Values
createLoop(mlir::ImplicitLocOpBuilder &b, mlir::OpFoldResult count,
           mlir::ValueRange initial,
           llvm::function_ref<Values(mlir::Value, mlir::ValueRange)> body);

/// An `scf.if` that yields what `then` builds, or else `otherwise`.
Values createIf(mlir::ImplicitLocOpBuilder &b, mlir::Value condition,
                mlir::ValueRange otherwise, llvm::function_ref<Values()> then);

/// The sizes of a tensor or memref; none for anything else.
Sizes getSizes(mlir::ImplicitLocOpBuilder &b, mlir::Value value);

/// The sizes of each lane of `stack`.
Sizes getLaneSizes(mlir::ImplicitLocOpBuilder &b, mlir::Value stack);

/// An uninitialized stack of `count` values of `laneType`, with `laneSizes`.
mlir::Value createStack(mlir::ImplicitLocOpBuilder &b, mlir::OpFoldResult count,
                        mlir::Type laneType,
                        llvm::ArrayRef<mlir::OpFoldResult> laneSizes);

/// A stack for values whose dynamic sizes are not known yet, and 0 for now.
mlir::Value createUnsizedStack(mlir::ImplicitLocOpBuilder &b,
                               mlir::OpFoldResult count, mlir::Type laneType);

/// `stack`, or if `isUnsized` holds, a new one whose lanes have `laneSizes`.
mlir::Value sizeStack(mlir::ImplicitLocOpBuilder &b, mlir::Value stack,
                      mlir::Value isUnsized, mlir::Type laneType,
                      llvm::ArrayRef<mlir::OpFoldResult> laneSizes);

/// A stack with `value` in each of `count` lanes.
mlir::Value broadcast(mlir::ImplicitLocOpBuilder &b, mlir::Value value,
                      mlir::OpFoldResult count);

/// One lane of a stack. That of a memref is a view, with a strided layout.
mlir::Value extractLane(mlir::ImplicitLocOpBuilder &b, mlir::Value stack,
                        mlir::Value lane, mlir::Type laneType);

/// `stack` with `value` in `lane`. A memref is updated in place.
mlir::Value insertLane(mlir::ImplicitLocOpBuilder &b, mlir::Value value,
                       mlir::Value stack, mlir::Value lane);

/// Some of the lanes: the first `count` entries of the tensor `indices`.
struct LaneSet {
  mlir::Value indices;
  mlir::Value count;
};

/// The lanes, out of `count`, for which the `i1` that `isMember` builds holds.
LaneSet findLanes(mlir::ImplicitLocOpBuilder &b, mlir::OpFoldResult count,
                  llvm::function_ref<mlir::Value(mlir::Value lane)> isMember);

/// The stack of just these lanes of the tensor `stack`.
mlir::Value gatherLanes(mlir::ImplicitLocOpBuilder &b, mlir::Value stack,
                        LaneSet lanes);

/// The reverse: `stacks` with these lanes replaced by those of `parts`.
Values scatterLanes(mlir::ImplicitLocOpBuilder &b, mlir::ValueRange parts,
                    mlir::ValueRange stacks, LaneSet lanes);

} // namespace pipeline_run::batch

#endif // PIPELINE_RUN_PASSES_BATCH_REWRITE_LANES_H
