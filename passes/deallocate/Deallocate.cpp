#include "passes/Registration.h"
#include "passes/deallocate/effects/Declarations.h"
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

    std::optional<Program> program(std::in_place, module, *declarations);
    SmallVector<Operation *> undeclared = program->undeclaredOps();
    bool strict = unknownOps == UnknownOps::Error;
    reportUndeclared(undeclared, strict);
    if (strict && !undeclared.empty())
      return failure();

    if (strategy == Strategy::Ownership) {
      if (failed(checkFitForOwnership(*program, *declarations)) ||
          failed(diagnose(*program)))
        return failure();
      copyRepeatedResults(*program);
      // Upstream's own assertion misses a buffer from an outer region or a
      // caller.
      insertAssertions(*program);
      program.reset();
      return deallocateByOwnership(
          module, *declarations,
          [&](OpPassManager &passes) { return runPipeline(passes, module); });
    }

    if (failed(diagnose(*program)))
      return failure();
    insertFrees(*program);
    if (strategy == Strategy::Arena &&
        packIntoArenas(program.emplace(module, *declarations)))
      insertFrees(program.emplace(module, *declarations));
    return success();
  }
};
} // namespace
} // namespace pipeline_run::deallocate

void pipeline_run::registerDeallocate(DialectRegistry &) {
  deallocate::registerDeallocatePasses();
}
