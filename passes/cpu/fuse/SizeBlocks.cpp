// Under a limit on the heap, blocks of rows are sized for memory, not for the
// cache. A chain that runs in blocks keeps only one block of each tensor:
//
//   %h = layer(%x)                  for each 256 of the 2048 rows:
//   %y = layer(%h)            =>      %h = layer(%x[rows])
//   %d = adjoint(%y, %h)              %y = layer(%h)
//                                     %d += adjoint(%y, %h)
//
// That repeats no work, so it is tried before recomputation. It can also stand
// in the way of it, since a loop can only be recomputed as a whole. So each
// choice is tried on a copy of the module.

#include "passes/cpu/Transforms.h"
#include "passes/heap/Limit.h"

#include "mlir/Pass/PassManager.h"
#include "mlir/Pass/PassRegistry.h"

using namespace mlir;

namespace pipeline_run::cpu {

/// A number of rows, or nothing to leave the choice to `fuse`.
using BlockRows = std::optional<int64_t>;
constexpr int64_t noBlocks = 0;

static void markBlockRows(ModuleOp module, BlockRows rows) {
  if (rows)
    for (func::FuncOp function : heap::getFunctions(module))
      if (!function.isDeclaration())
        function->setAttr(blockRowsMark,
                          Builder(module).getI64IntegerAttr(*rows));
}

static OwningOpRef<ModuleOp> fuseCopy(ModuleOp module, const Machine &machine,
                                      BlockRows rows) {
  OwningOpRef<ModuleOp> copy = module.clone();
  markBlockRows(*copy, rows);
  for (func::FuncOp function : heap::getFunctions(*copy))
    if (!function.isDeclaration())
      fuse(function, machine);
  return copy;
}

/// By how many bytes the worst function is over its limit. Fails if a peak
/// can't be told.
static FailureOr<int64_t> measureExcess(ModuleOp fused, StringRef strategy) {
  OwningOpRef<ModuleOp> lowered = heap::lowerToBuffers(fused, strategy);
  if (!lowered)
    return failure();
  int64_t excess = 0;
  for (func::FuncOp function : heap::getFunctions(*lowered))
    if (std::optional<int64_t> limit = heap::getLimit(function)) {
      heap::Peak peak = heap::findPeak(function);
      if (!peak.whyUnbounded.empty())
        return failure();
      excess = std::max(excess, peak.bytes - *limit);
    }
  return excess;
}

static bool fitsByRecomputing(ModuleOp fused, StringRef strategy) {
  PassManager passes(fused.getContext(), ModuleOp::getOperationName());
  passes.enableVerifier(false);
  return succeeded(parsePassPipeline(
             ("limit-peak-heap{strategy=" + strategy + "}").str(), passes)) &&
         succeeded(passes.run(fused));
}

static BlockRows chooseBlockRows(ModuleOp module, const Machine &machine,
                                 StringRef strategy) {
  // What goes wrong in a trial, the real passes will report.
  ScopedDiagnosticHandler quiet(module.getContext(),
                                [](Diagnostic &) { return success(); });
  BlockRows closest;
  int64_t leastExcess = std::numeric_limits<int64_t>::max();
  // The fastest come first. With fewer rows, packing the weights would
  // dominate.
  for (BlockRows rows :
       std::initializer_list<BlockRows>{std::nullopt, 512, 256, 128, 64, 32}) {
    FailureOr<int64_t> excess =
        measureExcess(*fuseCopy(module, machine, rows), strategy);
    if (failed(excess))
      return std::nullopt;
    if (*excess == 0)
      return rows;
    if (*excess < leastExcess)
      std::tie(closest, leastExcess) = std::pair(rows, *excess);
  }
  return fitsByRecomputing(*fuseCopy(module, machine, noBlocks), strategy)
             ? noBlocks
             : closest;
}

void sizeBlocks(ModuleOp module, const Machine &machine, StringRef strategy) {
  if (llvm::any_of(heap::getFunctions(module), [](func::FuncOp function) {
        return heap::getLimit(function).has_value();
      }))
    markBlockRows(module, chooseBlockRows(module, machine, strategy));
}

} // namespace pipeline_run::cpu
