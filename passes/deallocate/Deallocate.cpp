// Frees each heap buffer right after its last use.
//
//   %a = memref.alloc()                   %a = memref.alloc()
//   %b = arith.select %c, %a, %arg   =>   %b = arith.select %c, %a, %arg
//   use(%b)                               use(%b)
//                                         scf.if %c { memref.dealloc %b }
//
// The last memref to refer to a buffer frees it, provided that the function
// owns the buffer. Where that depends on the path taken, an i1 says so at run
// time. Each phase has a folder:
//
// 1. effects/ says what one op does to buffers: allocate, free, view, capture.
// 2. analysis/ finds, in one function, the memrefs that may be the same buffer,
//    and where each of them is needed for the last time.
// 3. placement/ decides where to free and under which condition, for all
//    functions together, and warns about what has to leak.
// 4. rewrite/ inserts the frees and computes their conditions. For the `arena`
//    strategy it then packs a function's static buffers into one allocation.
//
// The `ownership` strategy, in ownership/, runs upstream's pipeline in place of
// the last phase. It uses the first three to refuse what upstream gets wrong.

#include "passes/Registration.h"
#include "passes/deallocate/ownership/Ownership.h"
#include "passes/deallocate/placement/Diagnose.h"
#include "passes/deallocate/rewrite/Rewrites.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Pass/Pass.h"

using namespace mlir;

namespace pipeline_run::deallocate {

enum class Strategy { Liveness, Ownership, Arena };
enum class UnknownOps { Conservative, Error };

#define GEN_PASS_DECL
#define GEN_PASS_DEF_DEALLOCATEPASS
#define GEN_PASS_REGISTRATION
#include "passes/deallocate/Passes.h.inc"

namespace {
struct DeallocatePass : impl::DeallocatePassBase<DeallocatePass> {
  using Base::Base;

  LogicalResult initializeOptions(StringRef options,
                                  Declarations::ErrorHandler fail) override {
    return success(succeeded(Base::initializeOptions(options, fail)) &&
                   succeeded(Declarations::parse(*effects, fail)));
  }

  void runOnOperation() override {
    if (failed(deallocate(getOperation())))
      signalPassFailure();
  }

  LogicalResult deallocate(ModuleOp module) {
    FailureOr<Declarations> declarations =
        Declarations::parse(*effects, [&](const Twine &message) {
          return emitError(module.getLoc(), message);
        });
    if (failed(declarations) || failed(declarations->verifyAgainst(module)))
      return failure();

    std::optional<ModulePlacement> placed(std::in_place, module, *declarations);
    if (failed(diagnoseUnknownOps(*placed, unknownOps == UnknownOps::Error)) ||
        (strategy == Strategy::Ownership &&
         failed(checkOwnershipLimits(*placed, *declarations))) ||
        failed(diagnoseFrees(*placed)))
      return failure();

    if (strategy == Strategy::Ownership) {
      copyRepeatedResults(*placed);
      // Upstream's own assertion misses a buffer from an outer region or a
      // caller.
      insertAssertions(*placed);
      placed.reset();
      return deallocateByOwnership(
          module, *declarations,
          [&](OpPassManager &passes) { return runPipeline(passes, module); });
    }

    // Each rewrite outdates the placement, so the next one starts afresh.
    insertFrees(*placed);
    if (strategy == Strategy::Arena &&
        packIntoArenas(placed.emplace(module, *declarations)))
      insertFrees(placed.emplace(module, *declarations));
    return success();
  }
};
} // namespace
} // namespace pipeline_run::deallocate

void pipeline_run::registerDeallocate(DialectRegistry &) {
  deallocate::registerDeallocatePasses();
}
