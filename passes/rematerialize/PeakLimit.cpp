// Keeps the heap of a function within a limit, by computing tensors again
// instead of keeping them:
//
//   %a = matmul %x, %w                 %a = matmul %x, %w
//   %b = f(%a)                         %b = f(%a)
//   ... the peak ...           =>      ... the peak, without %a ...
//   %c = g(%a)                         %a2 = matmul %x, %w
//                                      %c = g(%a2)
//
// 1. Graph.h describes each block that the function can reach.
// 2. Scheduler.h finds the recomputations that fit a block into a budget.
// 3. A graph knows neither bufferization's copies nor what loops and callees
//    hold meanwhile. So passes/heap measures the outcome on a lowered copy, and
//    a bisection finds the largest budget whose measured peak fits the limit.

#include "passes/rematerialize/PeakLimit.h"

#include "passes/analysis/Calls.h"
#include "passes/analysis/ControlFlow.h"
#include "passes/heap/Limit.h"
#include "passes/rematerialize/Scheduler.h"
#include "passes/support/Remarks.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;

namespace pipeline_run::rematerialize {

using heap::getFunctions, heap::getLimit;

namespace {
class BudgetSearch {
public:
  BudgetSearch(func::FuncOp function, int64_t limit, StringRef strategy);

  /// Changes the module only if it succeeds. `peak` is the present one.
  LogicalResult run(heap::Peak peak);

private:
  using Schedules = SmallVector<Schedule>;
  void apply(const Schedules &schedules, const IRMapping &copies) const;

  func::FuncOp function;
  int64_t limit;
  StringRef strategy;
  /// Inner blocks come first, so that a copy of a loop has its new body.
  SmallVector<std::pair<Block *, Scheduler>, 0> blocks;
  int64_t firstMark = 0;
};
} // namespace

BudgetSearch::BudgetSearch(func::FuncOp function, int64_t limit,
                           StringRef strategy)
    : function(function), limit(limit), strategy(strategy) {
  SymbolTableCollection symbols;
  GraphBuilder graphs;
  SetVector<Operation *> reached;
  reached.insert(function);
  for (size_t next = 0; next < reached.size(); ++next)
    reached[next]->walk([&](Operation *op) {
      if (SymbolRefAttr name = getCalleeName(op))
        if (Operation *callee = lookupSymbol(op, name, symbols))
          reached.insert(callee);
      if (auto mark = op->getAttrOfType<IntegerAttr>(recomputedMark))
        firstMark = std::max(firstMark, mark.getValue().getSExtValue() + 1);
      if (isa<func::FuncOp>(op) || isSequentialLoop(op) ||
          runsOneRegionOnce(op))
        for (Region &region : op->getRegions())
          if (region.hasOneBlock())
            blocks.emplace_back(&region.front(),
                                Scheduler(graphs.build(region.front())));
    });
}

void BudgetSearch::apply(const Schedules &schedules,
                         const IRMapping &copies) const {
  int64_t marks = firstMark;
  for (auto [block, schedule] : llvm::zip_equal(blocks, schedules))
    applySchedule(schedule, *copies.lookupOrDefault(block.first), marks);
}

LogicalResult BudgetSearch::run(heap::Peak peak) {
  auto module = cast<ModuleOp>(function->getParentOp());
  std::map<Schedules, heap::Peak> measured;
  std::optional<Schedules> chosen;
  auto fits = [&](int64_t budget) -> FailureOr<bool> {
    Schedules schedules;
    for (auto &[block, scheduler] : blocks)
      schedules.push_back(scheduler.schedule(budget));
    if (!measured.contains(schedules)) {
      IRMapping copies;
      OwningOpRef<ModuleOp> trial = cast<ModuleOp>(module->clone(copies));
      apply(schedules, copies);
      auto outcome = heap::measurePeak(*trial, function.getName(), strategy);
      if (failed(outcome))
        return failure();
      measured.emplace(schedules, *outcome);
    }
    const heap::Peak &outcome = measured.at(schedules);
    if (outcome.fits(limit))
      chosen = schedules;
    if (outcome.fits(limit) || (!chosen && outcome.fits(peak.bytes)))
      peak = outcome;
    return outcome.fits(limit);
  };

  // The limit itself is usually the budget, or near it.
  int64_t low = 0, high = 0;
  for (auto &[block, scheduler] : blocks)
    high = std::max(high, scheduler.getAmpleBudget() + 1);
  int64_t budget = std::min(limit, high), tolerance = 1 + limit / 100;
  do {
    FailureOr<bool> doesFit = fits(budget);
    if (failed(doesFit))
      return failure();
    (*doesFit ? low : high) = budget;
    budget = low + (high - low) / 2;
  } while (high - low > tolerance &&
           !(chosen && peak.bytes > limit - tolerance));
  if (!chosen && failed(fits(0)))
    return failure();
  if (!chosen)
    return heap::emitOverLimit(function, peak, limit);

  size_t count = 0;
  for (auto [block, schedule] : llvm::zip_equal(blocks, *chosen))
    count += schedule.size() - block.first->getOperations().size();
  remarkApplied(function.getLoc(), "rematerialize",
                "recomputing " + Twine(count) + " ops brings the peak of '" +
                    function.getName() + "' to " + Twine(peak.bytes) +
                    " bytes");
  apply(*chosen, IRMapping());
  return success();
}

static LogicalResult meetLimitsIn(ModuleOp module, StringRef strategy) {
  OwningOpRef<ModuleOp> lowered;
  std::optional<SymbolTable> symbols;
  for (auto function : module.getOps<func::FuncOp>()) {
    std::optional<int64_t> limit = getLimit(function);
    if (!limit)
      continue;
    if (!symbols) {
      lowered = heap::lowerToBuffers(module, strategy);
      if (!lowered)
        return failure();
      symbols.emplace(*lowered);
    }
    heap::Peak peak =
        heap::findPeak(symbols->lookup<func::FuncOp>(function.getName()));
    if (!peak.whyUnbounded.empty())
      return heap::emitOverLimit(function, peak, *limit);
    if (peak.fits(*limit))
      continue;
    if (failed(BudgetSearch(function, *limit, strategy).run(peak)))
      return failure();
    symbols.reset();
  }
  return success();
}

/// A pass that runs on a function may not look at its siblings, so the function
/// gets a module of its own.
static LogicalResult meetLimitAlone(func::FuncOp function, StringRef strategy) {
  if (!getLimit(function))
    return success();
  auto uses = SymbolTable::getSymbolUses(function);
  if (!uses || !uses->empty())
    return emitError(function.getLoc())
           << "the peak heap of '" << function.getName()
           << "' depends on other symbols; run the pass on the module";
  OwningOpRef<ModuleOp> module = ModuleOp::create(function.getLoc());
  func::FuncOp copy = function.clone();
  module->push_back(copy);
  if (failed(meetLimitsIn(*module, strategy)))
    return failure();
  function.getBody().takeBody(copy.getBody());
  return success();
}

LogicalResult meetPeakLimits(Operation *root, StringRef strategy) {
  if (auto function = dyn_cast<func::FuncOp>(root))
    return meetLimitAlone(function, strategy);
  SetVector<Operation *> modules;
  for (func::FuncOp function : getFunctions(root))
    if (getLimit(function) && isa<ModuleOp>(function->getParentOp()))
      modules.insert(function->getParentOp());
  return success(llvm::all_of(modules, [&](Operation *module) {
    return succeeded(meetLimitsIn(cast<ModuleOp>(module), strategy));
  }));
}

LogicalResult checkPeakLimits(Operation *root) {
  for (func::FuncOp function : getFunctions(root)) {
    std::optional<int64_t> limit = getLimit(function);
    if (!limit)
      continue;
    if (heap::Peak peak = heap::findPeak(function); !peak.fits(*limit))
      return heap::emitOverLimit(function, peak, *limit);
    function->removeAttr(heap::limitMark);
  }
  return success();
}

} // namespace pipeline_run::rematerialize
