// Two ways to trade time for memory. Rematerialize.cpp recomputes elements, by
// fusing a producer into its consumers. PeakLimit.cpp recomputes whole tensors,
// until the heap fits a limit.

#include "passes/Registration.h"
#include "passes/heap/Limit.h"
#include "passes/rematerialize/PeakLimit.h"
#include "passes/rematerialize/Rematerialize.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/IR/Threading.h"
#include "mlir/Pass/Pass.h"

using namespace mlir;
using namespace pipeline_run::rematerialize;

namespace pipeline_run {
#define GEN_PASS_DECL
#define GEN_PASS_DEF_CHECKPEAKHEAPPASS
#define GEN_PASS_DEF_LIMITPEAKHEAPPASS
#define GEN_PASS_DEF_REMATERIALIZEPASS
#define GEN_PASS_DEF_REMATERIALIZEPARALLELOPSPASS
#include "passes/rematerialize/Passes.h.inc"

namespace {
struct RematerializePass : impl::RematerializePassBase<RematerializePass> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    Base::getDependentDialects(registry);
    if (!maxPeakBytes.empty())
      heap::insertDependentDialects(registry);
  }

  void runOnOperation() override {
    Operation *root = getOperation();
    parallelForEach(
        &getContext(), heap::getFunctions(root), [&](func::FuncOp function) {
          fuseIntoConsumers(function, {getArgument(), *within, budget, policy});
        });
    if (!maxPeakBytes.empty() && (failed(heap::setLimits(root, maxPeakBytes)) ||
                                  failed(meetPeakLimits(root, "liveness"))))
      signalPassFailure();
  }
};

struct RematerializeParallelOpsPass
    : impl::RematerializeParallelOpsPassBase<RematerializeParallelOpsPass> {
  void runOnOperation() override {
    std::string dispatch = "flow.dispatch.region";
    fuseIntoConsumers(getOperation(), {getArgument(), dispatch,
                                       std::numeric_limits<unsigned>::max(),
                                       Policy::EveryLegalPair});
  }
};

struct LimitPeakHeapPass : impl::LimitPeakHeapPassBase<LimitPeakHeapPass> {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    heap::insertDependentDialects(registry);
  }

  void runOnOperation() override {
    ModuleOp module = getOperation();
    if (failed(heap::checkStrategy(strategy, module.getLoc())) ||
        (!maxPeakBytes.empty() &&
         failed(heap::setLimits(module, maxPeakBytes))) ||
        failed(meetPeakLimits(module, strategy)))
      signalPassFailure();
  }
};

struct CheckPeakHeapPass : impl::CheckPeakHeapPassBase<CheckPeakHeapPass> {
  void runOnOperation() override {
    if (failed(checkPeakLimits(getOperation())))
      signalPassFailure();
    markAllAnalysesPreserved();
  }
};
} // namespace

void registerRematerialize(DialectRegistry &) {
  registerPass([] { return createRematerializePass(); });
  registerPass([] { return createLimitPeakHeapPass(); });
  registerPass([] { return createCheckPeakHeapPass(); });
  if (!PassInfo::lookup(RematerializeParallelOpsPass::getArgumentName()))
    registerPass([] { return createRematerializeParallelOpsPass(); });
}

} // namespace pipeline_run
