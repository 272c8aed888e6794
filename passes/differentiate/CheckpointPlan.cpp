// Chooses checkpoints by trial. Each round builds the derivative in a copy of
// the module and finds its peak. The nests of loops that hold the most there
// then get one more level of checkpoints, which costs one more run of a loop.

#include "passes/differentiate/CheckpointPlan.h"

#include "passes/differentiate/Requests.h"
#include "passes/heap/Limit.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;

namespace pipeline_run::differentiate {

constexpr unsigned mostLevels = 3;

/// How many trips of `loop` have their tapes at one time.
static double countTapedTrips(const CheckpointPlan::Loop &loop) {
  return std::pow(loop.trips, 1.0 / (loop.levels + 1));
}

/// Adds levels that should save `excess` bytes. Returns whether it added any.
static bool addLevels(CheckpointPlan &plan, const heap::Peak &peak,
                      double excess) {
  llvm::MapVector<Attribute, int64_t> held;
  for (auto [loc, bytes] : peak.holders)
    if (Attribute nest = plan.nests.lookup(LocationAttr(loc)))
      held[nest] += bytes;
  auto nests = held.takeVector();
  llvm::sort(nests, [](auto &a, auto &b) { return a.second > b.second; });

  DenseMap<Attribute, CheckpointPlan::Loop *> longest;
  for (auto &[loc, loop] : plan.loops) {
    CheckpointPlan::Loop *&best = longest[plan.nests.lookup(LocationAttr(loc))];
    if (loop.levels < mostLevels &&
        (!best || countTapedTrips(loop) > countTapedTrips(*best)))
      best = &loop;
  }
  bool hasAdded = false;
  for (auto [nest, bytes] : nests) {
    CheckpointPlan::Loop *loop = longest.lookup(nest);
    if (!loop || excess <= 0)
      continue;
    // Each level keeps as many states as there are taped trips.
    double before = (loop->levels + 1) * countTapedTrips(*loop);
    ++loop->levels;
    double after = (loop->levels + 1) * countTapedTrips(*loop);
    excess -= static_cast<double>(bytes) * std::max(0.0, 1 - after / before);
    hasAdded = true;
  }
  return hasAdded;
}

FailureOr<CheckpointPlan> planCheckpoints(ModuleOp module, Request request,
                                          int64_t limit) {
  // The last derivative, which stays, makes the remarks.
  ScopedDiagnosticHandler quiet(module.getContext(), [](Diagnostic &said) {
    return success(said.getSeverity() != DiagnosticSeverity::Error);
  });
  CheckpointPlan plan, best;
  int64_t leastPeak = std::numeric_limits<int64_t>::max();
  Operation *function = request.function;
  request.settings.plan = &plan;
  while (true) {
    IRMapping copies;
    OwningOpRef<ModuleOp> trial = cast<ModuleOp>(module->clone(copies));
    request.function = cast<func::FuncOp>(copies.lookup(function));
    auto derivative =
        RequestResolver(*trial, request.settings).derive(request, "trial");
    if (failed(derivative))
      return failure();
    if (plan.loops.empty())
      return plan;
    derivative->setPublic();
    auto peak = heap::measurePeak(*trial, derivative->getName(), "liveness");
    if (failed(peak))
      return failure();
    if (peak->fits(leastPeak - 1)) {
      leastPeak = peak->bytes;
      best = plan;
    }
    if (peak->fits(limit) ||
        !addLevels(plan, *peak, static_cast<double>(peak->bytes - limit)))
      return best;
  }
}

} // namespace pipeline_run::differentiate
