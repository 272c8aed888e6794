#ifndef PIPELINE_RUN_PASSES_BATCH_BATCHABLEOPINTERFACE_H
#define PIPELINE_RUN_PASSES_BATCH_BATCHABLEOPINTERFACE_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/Builders.h"
#include "mlir/IR/OpDefinition.h"
#include "llvm/ADT/SmallBitVector.h"

// All that a batching rule needs. The classes are abstract so that a plugin can
// attach a rule without linking to anything but MLIR.
//
// A rule sees a single batch axis. A value that varies by lane becomes a tensor
// with the lanes as its first dimension; a shared value keeps its type.

namespace pipeline_run::batch {

/// How a value differs between lanes, from least to most.
enum class Variation {
  Shared,
  /// The contents differ, but not the shape.
  Batched,
  /// Only running the program tells whether the shapes agree.
  UnknownShape,
  /// The shape depends on data that differs.
  Ragged,
};

/// The variation of each value in the function that is being batched.
class Variations {
public:
  virtual ~Variations() = default;

  virtual Variation of(mlir::Value value) const = 0;
  bool varies(mlir::Value value) const {
    return of(value) != Variation::Shared;
  }
  bool anyVaries(mlir::ValueRange values) const {
    return llvm::any_of(values, [&](mlir::Value v) { return varies(v); });
  }

  /// Makes `value` vary at least as much as `variation`, but no more than
  /// `Batched` if its shape is sure to be the same in all lanes.
  virtual void raise(mlir::Value value, Variation variation) = 0;

  /// Infers the results of an op whose result shapes follow from the shapes of
  /// its operands and from the contents of `sizes`.
  virtual void inferFromInputs(mlir::Operation *op, mlir::ValueRange sizes) = 0;

  /// Infers the ops of a nested block from its arguments.
  virtual void inferBlock(mlir::Block &block) = 0;

  /// How the results of `callee` vary if its arguments vary like this.
  virtual llvm::SmallVector<Variation>
  inferCall(mlir::func::FuncOp callee, llvm::ArrayRef<Variation> arguments) = 0;

  /// The function that `user` means by `name`; null if it is no `func.func`.
  virtual mlir::func::FuncOp findCallee(mlir::Operation *user,
                                        mlir::StringAttr name) const = 0;
};

/// Builds the batched function, and maps the original's values to its own.
class Batcher {
public:
  virtual ~Batcher() = default;

  virtual mlir::ImplicitLocOpBuilder &getBuilder() = 0;
  virtual const Variations &getVariations() const = 0;

  /// An attribute exactly if the first dimension of batched values is static.
  virtual mlir::OpFoldResult getLaneCount() const = 0;
  virtual mlir::Type getBatchedType(mlir::Type type) const = 0;

  /// What stands for `original`: batched if it varies, and else of its type.
  virtual mlir::Value lookup(mlir::Value original) const = 0;
  /// The same, repeated for each lane if it is shared.
  virtual mlir::Value lookupBatched(mlir::Value original) = 0;
  virtual void map(mlir::ValueRange originals, mlir::ValueRange values) = 0;

  /// Builds all ops of `block` but its terminator, whose operands can then be
  /// looked up. `arguments` stand for the block's.
  virtual void batchBlock(mlir::Block &block, mlir::ValueRange arguments) = 0;

  /// Builds a loop in which each lane runs its own copy of `op`.
  virtual void runLaneByLane(mlir::Operation *op) = 0;

  /// A batcher for the lanes named by the first `count` entries of the index
  /// tensor `lanes`, which knows the values in `inputs`.
  virtual std::unique_ptr<Batcher> selectLanes(mlir::Value lanes,
                                               mlir::Value count,
                                               mlir::ValueRange inputs) = 0;

  /// The form of `callee` for these lanes, or null if it would only loop over
  /// them. Its shared results stay unbatched if `keepSharedResults`.
  virtual mlir::func::FuncOp
  getBatchedCallee(mlir::func::FuncOp callee,
                   const llvm::SmallBitVector &sharedArguments,
                   bool keepSharedResults) = 0;
};

} // namespace pipeline_run::batch

#include "passes/batch/BatchableOpInterface.h.inc"

#endif // PIPELINE_RUN_PASSES_BATCH_BATCHABLEOPINTERFACE_H
