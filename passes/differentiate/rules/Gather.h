#ifndef PIPELINE_RUN_PASSES_DIFFERENTIATE_RULES_GATHER_H
#define PIPELINE_RUN_PASSES_DIFFERENTIATE_RULES_GATHER_H

#include "passes/differentiate/sweeps/ReverseSweep.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

namespace pipeline_run::differentiate {

/// A structured op that only looks up elements of one tensor, as an embedding
/// does.
class Gather {
public:
  static std::optional<Gather> match(mlir::linalg::LinalgOp op);

  void reverse(ReverseSweep &sweep);

private:
  bool runsAlongRow(unsigned loop, unsigned axis);
  Values computeSubscripts(mlir::ImplicitLocOpBuilder &b, const Values &point);

  mlir::linalg::LinalgOp op;
  mlir::tensor::ExtractOp lookUp;
  /// The loops along which each look-up is a slice, with their axes in the
  /// table. Both ascend.
  llvm::SmallVector<std::pair<unsigned, unsigned>> row;
};

} // namespace pipeline_run::differentiate

#endif // PIPELINE_RUN_PASSES_DIFFERENTIATE_RULES_GATHER_H
