// Builds one `linalg.generic` from two structured ops on tensors. Reading the
// first op's result becomes running its body, on operands whose indexing maps
// are composed with that of the read:
//
//   %t[i, j] = exp(%x[j, i])
//   %s[k]   += %t[k, l]           =>   %s[k] += exp(%x[l, k])

#ifndef PIPELINE_RUN_PASSES_FUSION_FUSEDOP_H
#define PIPELINE_RUN_PASSES_FUSION_FUSEDOP_H

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/PatternMatch.h"

#include <memory>

namespace pipeline_run::fusion {

/// A tensor or scalar, and the element of it that each iteration touches.
struct Access {
  mlir::Value value;
  mlir::AffineMap map;

  bool operator==(const Access &) const = default;
};

/// Whether `op` writes each element of `init` exactly once, so that none of its
/// old values shows through.
bool overwrites(mlir::linalg::LinalgOp op, mlir::OpOperand &init);

/// `read` is an operand of a structured op, and a result that another one
/// overwrites. Maps each iteration of the reader to the iteration of that other
/// op which produces the element.
mlir::AffineMap getProducerLoops(mlir::OpOperand &read);

/// A draft of the `linalg.generic` that does the work of two structured ops on
/// tensors. It can be measured and then dropped: only `commit` changes the IR.
///
/// Upstream's `fuseElementwiseOps` makes a shared producer's result a result of
/// the consumer, and so keeps the very temporary that is meant to go.
class FusedOp {
public:
  /// Drafts `consumer` with the elements that it reads of `producer` computed
  /// in place. `producer` must overwrite all its results.
  static FusedOp recompute(mlir::linalg::LinalgOp producer,
                           mlir::linalg::LinalgOp consumer);

  /// Drafts one op with the results of both. They must have the same loops, and
  /// `second` may read of `first` only the element that the same iteration
  /// finishes.
  static FusedOp merge(mlir::linalg::LinalgOp first,
                       mlir::linalg::LinalgOp second);

  mlir::Block &getBody() const { return *body; }
  llvm::SmallVector<Access> getInputs() const;
  llvm::SmallVector<Access> getOutputs() const;

  /// The number of scalar ops in the body.
  unsigned size() const;

  /// Builds the op at the rewriter's insertion point, and erases the ops whose
  /// results it takes over.
  mlir::linalg::GenericOp commit(mlir::RewriterBase &rewriter) &&;

private:
  /// An operand, and the argument of the body that stands for its element.
  struct Input {
    Access access;
    mlir::BlockArgument element;
  };
  struct Output {
    Access access;
    mlir::BlockArgument element;
    mlir::Value yielded;
    /// The result of an original op that this one takes the place of.
    mlir::Value replaces;
  };
  /// Gives the scalar that stands for an operand, read through a map.
  using ElementFn =
      llvm::function_ref<mlir::Value(mlir::OpOperand &, mlir::AffineMap)>;

  FusedOp(mlir::linalg::LinalgOp other, mlir::linalg::LinalgOp model);

  mlir::Value read(Access access);
  mlir::Operation *append(mlir::Operation *op);
  llvm::SmallVector<mlir::Value> evaluate(mlir::linalg::LinalgOp op,
                                          mlir::AffineMap loops,
                                          ElementFn getElement);
  llvm::SmallVector<mlir::Value> takeOver(mlir::linalg::LinalgOp op,
                                          ElementFn getElement);
  void prune();
  void addMissingLoopBounds(mlir::OpBuilder &builder);

  /// The op whose loops and attributes the draft has.
  mlir::linalg::LinalgOp model;
  llvm::SmallVector<mlir::utils::IteratorType> iterators;
  mlir::Location loc;
  std::unique_ptr<mlir::Block> body;
  llvm::SmallVector<Input> inputs;
  llvm::SmallVector<Output> outputs;
  /// The ops that `commit` erases.
  llvm::SmallVector<mlir::Operation *, 2> replaced;
  /// The body's ops by hash, so that shared work is done once.
  llvm::DenseMap<llvm::hash_code, mlir::Operation *> known;
};

} // namespace pipeline_run::fusion

#endif // PIPELINE_RUN_PASSES_FUSION_FUSEDOP_H
