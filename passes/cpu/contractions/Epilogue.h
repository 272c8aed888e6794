// A cheap op that updates the result of a contraction in place runs in the
// kernel's last store, while the sums are still in registers:
//
//   %c[i, j] += %a[i, k] * %b[k, j]         for each tile:
//   %c[i, j] = relu(%c[i, j] + %d[j])  =>     %c[tile] = relu(sums + %d)

#ifndef PIPELINE_RUN_PASSES_CPU_CONTRACTIONS_EPILOGUE_H
#define PIPELINE_RUN_PASSES_CPU_CONTRACTIONS_EPILOGUE_H

#include "passes/cpu/contractions/ScalarCode.h"

namespace pipeline_run::cpu {

/// Each prologue and epilogue makes a kernel of its own, which takes long to
/// compile. To spare a pass over fewer bytes than this is not worth that.
constexpr double leastBytesWorthAKernel = 1 << 20;

struct Epilogue {
  /// Finds the epilogue of `contraction`, and moves it right behind that.
  static std::optional<Epilogue> find(mlir::linalg::LinalgOp contraction);

  /// Whether `consumer`, on tensors, looks set to become the epilogue of
  /// `producer` once both work on buffers.
  static bool isLikely(mlir::Operation *producer, mlir::Operation *consumer);

  mlir::linalg::GenericOp op;
  /// The one other buffer that it may read, such as a bias; or null.
  mlir::OpOperand *bias = nullptr;
  /// Takes an element of the bias if there is one, and one of the result.
  ScalarCode code;
};

} // namespace pipeline_run::cpu

#endif // PIPELINE_RUN_PASSES_CPU_CONTRACTIONS_EPILOGUE_H
