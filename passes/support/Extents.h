#ifndef PIPELINE_RUN_PASSES_SUPPORT_EXTENTS_H
#define PIPELINE_RUN_PASSES_SUPPORT_EXTENTS_H

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace pipeline_run {

/// The origin of a size: a constant, an index value, or a dimension of a shaped
/// value. Equal extents are equal sizes.
struct Extent {
  mlir::OpFoldResult root;
  std::optional<int64_t> dim;

  bool operator==(const Extent &other) const {
    return root == other.root && dim == other.dim;
  }
  mlir::Value getValue() const { return llvm::dyn_cast<mlir::Value>(root); }

  /// Whether the program states or computes this size, rather than finding it
  /// on a value from elsewhere.
  bool isExplicit() const;
};

/// Follows sizes back through the ops that preserve them. Here, axis 0 of `%b`
/// and of `%a` both trace to `%n`:
///
///   %a = tensor.empty(%n) : tensor<?xf32>
///   %b = linalg.fill ins(%x) outs(%a)
class ExtentTracer {
public:
  Extent trace(mlir::Value shaped, int64_t dim);
  Extent trace(mlir::OpFoldResult size);

private:
  std::optional<Extent> traceResult(mlir::OpResult result, int64_t dim);
  std::optional<Extent> traceCommon(mlir::ValueRange values, int64_t dim);
  std::optional<Extent> traceFor(mlir::scf::ForOp loop, unsigned index,
                                 int64_t dim);
  std::optional<Extent> traceWhile(mlir::scf::WhileOp loop, unsigned index,
                                   int64_t dim);

  llvm::DenseMap<std::pair<mlir::Value, int64_t>, Extent> known;
};

/// What each region of a branching op yields for `result`.
llvm::SmallVector<mlir::Value> getYieldedValues(mlir::OpResult result);

} // namespace pipeline_run

#endif // PIPELINE_RUN_PASSES_SUPPORT_EXTENTS_H
