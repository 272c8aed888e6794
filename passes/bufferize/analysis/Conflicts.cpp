#include "passes/bufferize/analysis/Conflicts.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;

namespace pipeline_run::bufferize {

PlaceSet Conflicts::getPlaces(OpOperand &operand) {
  if (Place *copy = copied.lookup(&operand))
    return {copy};
  return places.of(operand.get());
}

void Conflicts::copy(OpOperand &operand, Operation *scope) {
  if (copied.try_emplace(&operand, places.createBuffer(scope)).second)
    copies.operands.push_back({&operand, accesses.of(operand).reads &&
                                             !isUninitialized(operand.get())});
}

/// The `insert_slice` whose destination `use` is, or null.
static tensor::InsertSliceOp getInsertionInto(OpOperand &use) {
  auto insertion = dyn_cast<tensor::InsertSliceOp>(use.getOwner());
  return insertion && &insertion.getDestMutable() == &use ? insertion : nullptr;
}

/// Adds the places whose contents would be lost if `operand` were overwritten
/// at `target`.
void Conflicts::findOverlaps(OpOperand &operand, Place &target,
                             ArrayRef<OpOperand *> rivals, PlaceSet &overlaps) {
  Operation *op = operand.getOwner();
  Place &buffer = target.getBuffer();
  // Inserting a slice where it already is leaves it as it was.
  auto mayLose = [&, insertion = getInsertionInto(operand)](
                     Value tensor, Place &place) mutable {
    return &place.getBuffer() == &buffer &&
           !(insertion && tensor == insertion.getSource() &&
             place.isSliceOf(target, insertion));
  };

  llvm::erase_if(buffer.holders, [&](Value holder) {
    return liveness.isUnusedFrom(holder, op);
  });
  for (Value holder : buffer.holders)
    for (Place *place : places.of(holder)) {
      auto replacesTarget = [&](OpOperand &use) {
        tensor::InsertSliceOp insertion = getInsertionInto(use);
        return insertion && target.isInSliceOf(*place, insertion);
      };
      if (mayLose(holder, *place) &&
          liveness.isReadAfter(holder, op, replacesTarget))
        overlaps.push_back(place);
    }

  for (OpOperand *rival : rivals)
    for (Place *place : getPlaces(*rival))
      if (mayLose(rival->get(), *place) &&
          !(areAccessedInLockstep(*rival, operand) && place->isSameAs(target)))
        overlaps.push_back(place);
}

/// Where sizes are dynamic, the slices are taken to be the smaller.
bool Conflicts::isCheaperToCopy(ArrayRef<Place *> slices, OpOperand &operand) {
  if (!accesses.of(operand).reads || isUninitialized(operand.get()))
    return false;
  auto whole = cast<ShapedType>(operand.get().getType());
  int64_t elements = 0;
  for (Place *slice : slices)
    if (auto type = cast<ShapedType>(slice->view->getResult(0).getType());
        type.hasStaticShape())
      elements += type.getNumElements();
  return !whole.hasStaticShape() || elements <= whole.getNumElements();
}

bool Conflicts::tryToClaim(OpOperand &operand, ArrayRef<OpOperand *> rivals,
                           Operation *scope) {
  if (copied.contains(&operand))
    return true;
  llvm::SmallSetVector<Place *, 4> slices;
  for (Place *target : getPlaces(operand)) {
    Place &buffer = target->getBuffer();
    if (!buffer.isWritable || buffer.scope != scope)
      return false;
    PlaceSet overlaps;
    findOverlaps(operand, *target, rivals, overlaps);
    for (Place *overlap : overlaps) {
      Place *slice = overlap->findSliceInside(*target);
      if (!slice)
        return false;
      slices.insert(slice);
    }
  }
  if (!slices.empty() && !isCheaperToCopy(slices.getArrayRef(), operand))
    return false;

  for (Place *slice : slices) {
    copies.results.push_back(slice->view->getResult(0));
    places.detach(*slice);
  }
  for (Place *target : getPlaces(operand))
    target->getBuffer().isWritten = true;
  return true;
}

} // namespace pipeline_run::bufferize
