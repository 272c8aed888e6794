#ifndef PIPELINE_RUN_PASSES_CPU_CONTRACTIONS_CONTRACTIONKERNEL_H
#define PIPELINE_RUN_PASSES_CPU_CONTRACTIONS_CONTRACTIONKERNEL_H

#include "passes/cpu/Transforms.h"
#include "passes/cpu/contractions/Arithmetic.h"

namespace pipeline_run::cpu {

/// The most loops that may make up the rows, the columns or the depth.
constexpr unsigned maxLoopsPerGroup = 4;

/// A matrix product whose rows, columns and depth each run over several loops.
/// That covers convolutions: their rows are the pixels, and their depth is the
/// window and the channels.
struct MatrixProduct {
  /// By `Side`.
  Values buffers;
  Positions start;
  Loops rows, columns, depth;
  /// The part of the result to compute.
  Span rowSpan, columnSpan;
  /// An `i1`: whether to take the result as zero instead of reading it.
  mlir::Value overwrite;
};

/// The part of the result that the kernel holds in registers.
struct RegisterTile {
  int64_t getColumns() const { return vectors * lanes; }
  bool operator==(const RegisterTile &) const = default;

  int64_t rows;
  /// Of one row.
  int64_t vectors;
  int64_t lanes;
};

/// All that tells one kernel from another.
struct KernelKind {
  bool operator==(const KernelKind &) const = default;

  Arithmetic arithmetic;
  RegisterTile tile;
  /// See Epilogue.h. The type is null if it reads no bias.
  ScalarCode epilogue;
  mlir::Type bias;
};

/// Builds a function that computes any `MatrixProduct` of this kind. It is not
/// yet in a module.
mlir::func::FuncOp buildContractionKernel(mlir::Location loc,
                                          const Machine &machine,
                                          const KernelKind &kind);

void callContractionKernel(Emitter &emitter, mlir::func::FuncOp kernel,
                           MatrixProduct product);

} // namespace pipeline_run::cpu

#endif // PIPELINE_RUN_PASSES_CPU_CONTRACTIONS_CONTRACTIONKERNEL_H
