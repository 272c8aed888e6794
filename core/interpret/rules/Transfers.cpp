#include "core/interpret/rules/Transfers.h"

using namespace mlir;

namespace pipeline_run::interpret {

/// The place of a vector of `shape`. It may run over the end of a row, as long
/// as it stays in the buffer.
static View place(const Evaluation &e, const View &memref,
                  ArrayRef<int64_t> indices, ArrayRef<int64_t> shape) {
  e.checkBounds(memref, indices);
  View window = memref.at(indices).reshape(shape);
  for (auto [stride, given] :
       llvm::zip(llvm::reverse(window.strides), llvm::reverse(memref.strides)))
    stride = given;
  return window;
}

void loadVector(const Evaluation &e, const View &memref,
                ArrayRef<int64_t> indices) {
  e.set(memref.element.isScalar()
            ? e.clone(place(e, memref, indices, e.getResultShape()))
            : e.load(memref, indices));
}

void storeVector(const Evaluation &e, const View &memref,
                 ArrayRef<int64_t> indices, const Datum &vector) {
  if (memref.element.isScalar())
    e.copy(*vector.view, place(e, memref, indices, vector.view->sizes));
  else
    e.store(memref, indices, vector);
}

void runDMA(const Evaluation &e, const DMAEnd &from, const DMAEnd &to,
            Value count, Value stride, Value chunk) {
  int64_t step = stride ? e.index(stride) : 1;
  int64_t length = stride ? e.index(chunk) : 1;
  if (length <= 0)
    e.undefined("the number of elements for each stride is not positive");
  bool isSourceSlower = from.memorySpace <= to.memorySpace;
  for (int64_t i = 0, end = e.index(count, "a size"); i < end; ++i) {
    int64_t strided = i / length * step + i % length;
    e.storeAt(to.memref,
              to.memref.getPosition(to.indices) +
                  (isSourceSlower ? i : strided),
              e.loadAt(from.memref, from.memref.getPosition(from.indices) +
                                        (isSourceSlower ? strided : i)));
  }
}

} // namespace pipeline_run::interpret
