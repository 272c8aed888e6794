// The `cpu-*` passes, in the order in which the `cpu` recipe runs them:
//
//   fuse/            on tensors: fewer passes over memory, and fewer copies
//   ReuseBuffers     after deallocation: takes allocations out of loops
//   ShareKernels     ops that are alike to calls of one function
//   contractions/    matrix products and convolutions to a tiled kernel
//   vectorize/       all other linalg ops to vector loops
//   math/            exp, sin and their kin to arithmetic that vectorizes
//
// The two code generators share loops/, which reduces a linalg op on buffers to
// loops that step through flat memory.

#ifndef PIPELINE_RUN_PASSES_CPU_TRANSFORMS_H
#define PIPELINE_RUN_PASSES_CPU_TRANSFORMS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/BuiltinOps.h"

namespace pipeline_run::cpu {

/// What the generated code may count on.
struct Machine {
  /// Reads a list of LLVM's target features, such as "+avx2,+fma,-avx512f".
  static Machine fromFeatures(llvm::StringRef features, unsigned threads = 1);

  /// How many values of the scalar `type` fill a vector register.
  int64_t getLanes(mlir::Type type) const;

  int64_t vectorBits = 128;
  int64_t vectorRegisters = 16;
  /// The L2 cache that a core with these features can be expected to have.
  int64_t cacheBytes = 0;
  bool hasFma = false;
  int64_t threads = 1;
};

/// On a function, how many rows `fuse` is to put in a block. 0 means no blocks.
inline constexpr llvm::StringLiteral blockRowsMark = "pipeline_run.block_rows";

/// Sets that mark so that the limits on the heap can be met after `fuse`, given
/// that `deallocate` will run with `strategy`.
void sizeBlocks(mlir::ModuleOp module, const Machine &machine,
                llvm::StringRef strategy);
void fuse(mlir::func::FuncOp function, const Machine &machine);
/// Parts of `fuse`.
void simplifySlices(mlir::func::FuncOp function);
void runInBlocksOfRows(mlir::func::FuncOp function, const Machine &machine);
void chooseDestinations(mlir::func::FuncOp function);
void reuseBuffers(mlir::func::FuncOp function);
void shareKernels(mlir::ModuleOp module);
void tileContractions(mlir::ModuleOp module, const Machine &machine);
void vectorize(mlir::func::FuncOp function, const Machine &machine);
void expandMath(mlir::func::FuncOp function, const Machine &machine);

} // namespace pipeline_run::cpu

#endif // PIPELINE_RUN_PASSES_CPU_TRANSFORMS_H
