// How the contraction kernel finds the elements of an operand, and copies them
// into the order in which it multiplies them.

#ifndef PIPELINE_RUN_PASSES_CPU_CONTRACTIONS_PACKING_H
#define PIPELINE_RUN_PASSES_CPU_CONTRACTIONS_PACKING_H

#include "passes/cpu/contractions/Arithmetic.h"

namespace pipeline_run::cpu {

/// A block of the rows, the columns or the depth. An element's address is the
/// sum of one offset for each of its operand's two axes, whatever the layout.
struct Axis {
  /// Calls `body` with the start of each block of `span`, whose step is the
  /// size of a block, once `size` and the tables describe it.
  void forEachBlock(Emitter &emitter, const Loops &loops, Span span,
                    const Positions &start,
                    llvm::function_ref<void(Index)> body);

  Index getOffset(Emitter &emitter, Side side, Index at) const;
  /// Beyond the end of the block, the offset of its last entry.
  Index getNearestOffset(Emitter &emitter, Side side, Index at) const {
    return getOffset(emitter, side, min(at, size - 1));
  }
  /// An `i1`: whether the block has `count` entries from `first` on, and they
  /// are neighbours in memory. The table must have room for that many.
  mlir::Value isContiguous(Emitter &emitter, Side side, Index first,
                           int64_t count) const;

  /// For each `Side` that has the axis, a table of offsets.
  std::array<mlir::Value, 4> offsets;
  Index size;
};

/// The most rows or columns that are packed as one vector.
constexpr int64_t widestGroup = 8;

/// A copy of a few rows or columns of an operand, at every depth of a block.
/// They are taken in groups, each of which lies side by side at one depth:
///
///   packed[group * groupStride + k * depthStride + lane]
///       = the factor at [first + group * step + lane, k]
struct Packing {
  /// How many rows or columns it reads.
  int64_t getReach() const { return (groups - 1) * step + width; }
  /// Where it overhangs `across`, it repeats the last row or column.
  void emit(Emitter &emitter, Index first, mlir::Value packed, Index at) const;
  /// The same, where all that it reads at one depth is known to be contiguous.
  void emitContiguous(Emitter &emitter, Index first, mlir::Value packed,
                      Index at) const;

  const Arithmetic &arithmetic;
  Side side;
  mlir::Value source;
  const Axis &across, &depth;
  int64_t groups, width, step;
  int64_t groupStride, depthStride;
};

} // namespace pipeline_run::cpu

#endif // PIPELINE_RUN_PASSES_CPU_CONTRACTIONS_PACKING_H
