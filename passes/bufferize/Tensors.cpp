#include "passes/bufferize/Tensors.h"

#include "mlir/Interfaces/SideEffectInterfaces.h"

using namespace mlir;

namespace pipeline_run::bufferize {

/// Sees through a few repeated ops, since tiling computes the offsets of a tile
/// once to extract it, and again to insert it.
static bool areEqual(OpFoldResult lhs, OpFoldResult rhs, unsigned depth) {
  if (isEqualConstantIntOrValue(lhs, rhs))
    return true;
  auto left = dyn_cast_if_present<OpResult>(dyn_cast<Value>(lhs));
  auto right = dyn_cast_if_present<OpResult>(dyn_cast<Value>(rhs));
  if (depth == 0 || !left || !right ||
      left.getResultNumber() != right.getResultNumber())
    return false;
  // An op without operands, such as linalg.index, may depend on its place.
  Operation *op = left.getOwner();
  return op->getNumOperands() > 0 && op->getNumRegions() == 0 &&
         isMemoryEffectFree(op) &&
         OperationEquivalence::isEquivalentTo(
             op, right.getOwner(),
             [&](Value a, Value b) {
               return success(areEqual(a, b, depth - 1));
             },
             nullptr, OperationEquivalence::IgnoreLocations);
}

bool haveSameBounds(Operation *slice, Operation *other) {
  return cast<OffsetSizeAndStrideOpInterface>(slice).isSameAs(
      cast<OffsetSizeAndStrideOpInterface>(other),
      [](OpFoldResult a, OpFoldResult b) { return areEqual(a, b, 4); });
}

void walkUnit(Operation *unit, function_ref<void(Operation *)> visit) {
  for (Region &region : unit->getRegions())
    for (Operation &op : llvm::make_early_inc_range(region.getOps())) {
      if (isa<FunctionOpInterface>(op))
        continue;
      walkUnit(&op, visit);
      visit(&op);
    }
}

} // namespace pipeline_run::bufferize
