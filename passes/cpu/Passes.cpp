// Makes passes of the functions in Transforms.h, which says what each is for.

#include "passes/Registration.h"
#include "passes/cpu/Transforms.h"
#include "passes/heap/Limit.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/OpenMP/OpenMPDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Pass/Pass.h"

using namespace mlir;

namespace pipeline_run::cpu {
#define GEN_PASS_DECL
#define GEN_PASS_DEF_CPUEXPANDMATHPASS
#define GEN_PASS_DEF_CPUFUSEPASS
#define GEN_PASS_DEF_CPUREUSEBUFFERSPASS
#define GEN_PASS_DEF_CPUSHAREKERNELSPASS
#define GEN_PASS_DEF_CPUSIZEBLOCKSPASS
#define GEN_PASS_DEF_CPUTILECONTRACTIONSPASS
#define GEN_PASS_DEF_CPUVECTORIZEPASS
#define GEN_PASS_REGISTRATION
#include "passes/cpu/Passes.h.inc"

Machine Machine::fromFeatures(StringRef features, unsigned threads) {
  auto has = [&](StringRef feature) {
    return llvm::is_contained(llvm::split(features, ','), feature);
  };
  bool avx512 = has("+avx512f");
  bool avx = has("+avx") || has("+avx2");
  bool neon = has("+neon");
  // Of Intel's servers, those since Sapphire Rapids have AMX and twice the
  // cache.
  int64_t cacheKiB = has("+amx-tile") ? 2048 : (avx512 ? 1024 : 512);
  return {.vectorBits = avx512 ? 512 : (avx ? 256 : 128),
          .vectorRegisters = avx512 || neon ? 32 : 16,
          .cacheBytes = cacheKiB * 1024,
          .hasFma = avx512 || neon || has("+fma"),
          .threads = threads};
}

int64_t Machine::getLanes(Type type) const {
  unsigned bits = type.isIndex() ? 64 : type.getIntOrFloatBitWidth();
  return vectorBits / llvm::PowerOf2Ceil(std::max(bits, 8U));
}

static LogicalResult checkThreads(Operation *op, unsigned threads) {
  constexpr unsigned mostThreads = 4096;
  if (threads >= 1 && threads <= mostThreads)
    return success();
  return emitError(op->getLoc()) << "'threads' must be between 1 and "
                                 << mostThreads << ", but is " << threads;
}

namespace {
struct CpuSizeBlocksPass : impl::CpuSizeBlocksPassBase<CpuSizeBlocksPass> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    createCpuFusePass()->getDependentDialects(registry);
    heap::insertDependentDialects(registry);
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (failed(checkThreads(module, threads)) ||
        failed(heap::checkStrategy(strategy, module.getLoc())) ||
        (!maxPeakBytes.empty() &&
         failed(heap::setLimits(module, maxPeakBytes))))
      return signalPassFailure();
    sizeBlocks(module, Machine::fromFeatures(features, threads), strategy);
  }
};

struct CpuFusePass : impl::CpuFusePassBase<CpuFusePass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(checkThreads(getOperation(), threads)))
      return signalPassFailure();
    fuse(getOperation(), Machine::fromFeatures(features, threads));
  }
};

struct CpuReuseBuffersPass
    : impl::CpuReuseBuffersPassBase<CpuReuseBuffersPass> {
  void runOnOperation() override { reuseBuffers(getOperation()); }
};

struct CpuShareKernelsPass
    : impl::CpuShareKernelsPassBase<CpuShareKernelsPass> {
  void runOnOperation() override { shareKernels(getOperation()); }
};

struct CpuTileContractionsPass
    : impl::CpuTileContractionsPassBase<CpuTileContractionsPass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(checkThreads(getOperation(), threads)))
      return signalPassFailure();
    tileContractions(getOperation(), Machine::fromFeatures(features, threads));
  }
};

struct CpuVectorizePass : impl::CpuVectorizePassBase<CpuVectorizePass> {
  using Base::Base;

  void runOnOperation() override {
    if (failed(checkThreads(getOperation(), threads)))
      return signalPassFailure();
    vectorize(getOperation(), Machine::fromFeatures(features, threads));
  }
};

struct CpuExpandMathPass : impl::CpuExpandMathPassBase<CpuExpandMathPass> {
  using Base::Base;

  void runOnOperation() override {
    expandMath(getOperation(), Machine::fromFeatures(features));
  }
};
} // namespace

} // namespace pipeline_run::cpu

void pipeline_run::registerCpu(DialectRegistry &) { cpu::registerCpuPasses(); }
