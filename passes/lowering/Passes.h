#ifndef PIPELINE_RUN_PASSES_LOWERING_PASSES_H
#define PIPELINE_RUN_PASSES_LOWERING_PASSES_H

// Rewrites that a lowering to LLVM needs, and that upstream offers as no pass.

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/BuiltinOps.h"
#include "mlir/Pass/Pass.h"

namespace pipeline_run {

#define GEN_PASS_DECL
#include "passes/lowering/Passes.h.inc"

} // namespace pipeline_run

#endif // PIPELINE_RUN_PASSES_LOWERING_PASSES_H
