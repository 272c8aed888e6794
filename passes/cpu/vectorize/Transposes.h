#ifndef PIPELINE_RUN_PASSES_CPU_VECTORIZE_TRANSPOSES_H
#define PIPELINE_RUN_PASSES_CPU_VECTORIZE_TRANSPOSES_H

#include "passes/cpu/vectorize/LoopSchedule.h"

namespace pipeline_run::cpu {

/// A nest in which some inputs are contiguous along another loop than the
/// vectorized one, cut into tiles in which they are not.
class TransposedTiles {
public:
  /// Fails unless such a nest is large, and its trips may run in any order.
  static std::optional<TransposedTiles> match(const LoopNest &nest,
                                              const LoopSchedule &schedule,
                                              const Machine &machine);

  /// Emits the loops over the tiles, and has `emitTile` emit the nest of each.
  void emit(Emitter &emitter, const LoopNest &nest, int64_t threads,
            llvm::function_ref<void(const LoopNest &)> emitTile) const;

private:
  mlir::Value pack(Emitter &emitter, mlir::Value buffer, Index start,
                   Index stride) const;

  Loops outer;
  /// The inputs are contiguous along `rows`, and the vectors along `columns`.
  Loop rows, columns;
  llvm::SmallVector<unsigned, 2> inputs;
  /// Of the squares that are transposed in registers, and of a tile.
  int64_t side, height, width;
};

} // namespace pipeline_run::cpu

#endif // PIPELINE_RUN_PASSES_CPU_VECTORIZE_TRANSPOSES_H
