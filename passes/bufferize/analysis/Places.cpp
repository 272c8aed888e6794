#include "passes/bufferize/analysis/Places.h"

#include "passes/bufferize/Tensors.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;

namespace pipeline_run::bufferize {

static bool isSlice(const Place &place) {
  return place.parent && isa_and_present<tensor::ExtractSliceOp>(place.view);
}

static const Place &skipReshapes(const Place &place) {
  const Place *at = &place;
  while (at->parent && at->view && !isSlice(*at))
    at = at->parent;
  return *at;
}

bool Place::isSameAs(const Place &other) const {
  const Place &elements = skipReshapes(other);
  return &skipReshapes(*this) == &elements ||
         (isSlice(elements) && isSliceOf(*elements.parent, elements.view));
}

bool Place::isSliceOf(const Place &whole, Operation *slice) const {
  const Place &elements = skipReshapes(*this);
  return isSlice(elements) && elements.parent == &whole &&
         haveSameBounds(elements.view, slice);
}

bool Place::isInSliceOf(const Place &whole, Operation *slice) const {
  return parent && (parent == &whole ? isSliceOf(whole, slice)
                                     : parent->isInSliceOf(whole, slice));
}

Place *Place::findSliceInside(const Place &whole) {
  Place *slice = nullptr;
  for (Place *place = this; place; place = place->parent) {
    if (place == &whole)
      return slice;
    if (!slice && isSlice(*place))
      slice = place;
  }
  return nullptr;
}

void Places::assign(Value tensor, const PlaceSet &places) {
  PlaceSet &known = byTensor[tensor] = {};
  for (Place *place : places) {
    if (llvm::is_contained(known, place))
      continue;
    known.push_back(place);
    if (Place &buffer = place->getBuffer(); buffer.isWritable)
      buffer.holders.push_back(tensor);
  }
}

bool Places::mayBeIn(Value tensor, Place &buffer) {
  return llvm::any_of(
      of(tensor), [&](Place *place) { return &place->getBuffer() == &buffer; });
}

void Places::detach(Place &slice) {
  Place &buffer = slice.getBuffer();
  if (&buffer == &slice)
    return;
  slice = {.scope = buffer.scope};
  for (Value holder : buffer.holders)
    if (mayBeIn(holder, slice))
      slice.holders.push_back(holder);
}

} // namespace pipeline_run::bufferize
