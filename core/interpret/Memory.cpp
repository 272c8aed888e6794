// Every read and write of an element comes through here, and is checked.

#include "core/interpret/Evaluation.h"

#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/CheckedArithmetic.h"
#include "llvm/Support/FormatVariadic.h"

#include <cstring>

using namespace mlir;
using llvm::formatv;

namespace pipeline_run::interpret {
namespace {

/// Copies the bytes of a number. A size that is a constant needs no call.
void copyNumber(void *to, const void *from, unsigned size) {
  if (size == 4)
    std::memcpy(to, from, 4);
  else if (size == 8)
    std::memcpy(to, from, 8);
  else
    std::memcpy(to, from, size);
}

/// What an element takes in compiled code, which pads the rows of a vector.
uint64_t getCompiledSize(const Element &element) {
  auto vector = dyn_cast<VectorType>(element.type);
  if (!vector || vector.getRank() == 0)
    return element.size;
  uint64_t rows = vector.getNumElements() / vector.getShape().back();
  return rows * llvm::PowerOf2Ceil(element.size / rows);
}

void checkSizes(const Evaluation &e, ArrayRef<int64_t> shape) {
  if (llvm::any_of(shape, [](int64_t size) { return size < 0; }))
    e.undefined("the shape " + formatIndices(shape) + " has a negative size");
}

} // namespace

View Evaluation::create(const Element &element, ArrayRef<int64_t> shape) const {
  checkSizes(*this, shape);
  View view{nullptr, element, 0, 0, Indices(shape), getRowMajorStrides(shape)};
  view.buffer = machine.allocate(
      Buffer::Kind::Value,
      llvm::SaturatingMultiply<uint64_t>(view.getNumElements(), element.size),
      getOp());
  return view;
}

View Evaluation::splat(const Datum &datum, const Element &element,
                       ArrayRef<int64_t> shape) const {
  checkSizes(*this, shape);
  View view = create(element, {});
  storeAt(view, 0, datum);
  view.sizes.assign(shape);
  view.strides.assign(shape.size(), 0);
  return view;
}

View Evaluation::clone(const View &view) const {
  View result = create(view.element, view.sizes);
  copy(view, result);
  return result;
}

View Evaluation::toRowMajor(const View &view) const {
  return view.isRowMajor() ? view : clone(view);
}

View Evaluation::allocate(Buffer::Kind kind, Type type, ArrayRef<int64_t> shape,
                          uint64_t alignment, const Layout *layout) const {
  checkSizes(*this, shape);
  std::optional<Element> element = Element::of(getElementTypeOrSelf(type));
  if (!element)
    giveUp(formatv("has no rule for the type {0}", type));
  Layout chosen =
      layout ? *layout : chooseLayout(cast<ShapedType>(type), shape);
  auto [below, above] = chosen.getExtent(shape);
  uint64_t count = llvm::SaturatingAdd(below, above);

  // As `lower-to: llvm` asks for it.
  uint64_t size = getCompiledSize(*element);
  if (!alignment)
    alignment = std::max<uint64_t>(16, llvm::PowerOf2Ceil(size));
  uint64_t counted =
      kind == Buffer::Kind::Heap ? llvm::alignTo(count * size, alignment) : 0;
  return {machine.allocate(
              kind, llvm::SaturatingMultiply<uint64_t>(count, element->size),
              getOp(), counted),
          *element,
          static_cast<int64_t>(below * element->size),
          chosen.offset,
          Indices(shape),
          Indices(ArrayRef(chosen.strides))};
}

size_t Evaluation::locate(const View &view, int64_t position) const {
  const Buffer &buffer = *view.buffer;
  __int128_t byte = __int128_t{position} * view.element.size + view.start;
  if (byte >= 0 && byte + view.element.size <= std::ssize(buffer.bytes))
    return static_cast<size_t>(byte);
  machine.checkAlive(buffer, getOp(), "use after free");
  machine.stop(CallResult::Status::Undefined, getOp(),
               formatv("out of bounds: byte {0} of a buffer of {1} bytes",
                       static_cast<int64_t>(byte), buffer.bytes.size()),
               {{buffer.allocatedBy->getLoc(), "the buffer comes from here"}});
}

View Evaluation::viewVector(const View &view, size_t byte) const {
  auto type = cast<VectorType>(view.element.type);
  return View{view.buffer,
              Element::of(type.getElementType()).value_or(Element()),
              static_cast<int64_t>(byte)}
      .reshape(type.getShape());
}

Datum Evaluation::loadAt(const View &view, int64_t position) const {
  size_t byte = locate(view, position);
  const Element &element = view.element;
  if (element.kind == Element::Kind::Vector)
    return clone(viewVector(view, byte));

  const Buffer &buffer = *view.buffer;
  Scalar scalar;
  for (Taint taint : ArrayRef(&buffer.taints[byte], element.size))
    scalar.taint = std::max(scalar.taint, taint);
  bool isPair = element.kind == Element::Kind::Complex || element.size > 8;
  unsigned part = std::min(isPair ? element.size / 2 : element.size, 8U);
  copyNumber(&scalar.low, &buffer.bytes[byte], part);
  if (isPair)
    copyNumber(&scalar.high, &buffer.bytes[byte + part], part);
  if (element.kind == Element::Kind::MemRef && !scalar.taint &&
      scalar.low - 1 < machine.storedMemRefs.size())
    return machine.storedMemRefs[scalar.low - 1];
  return scalar;
}

void Evaluation::storeAt(const View &view, int64_t position,
                         const Datum &datum) const {
  size_t byte = locate(view, position);
  const Element &element = view.element;
  Buffer &buffer = *view.buffer;
  if (buffer.kind == Buffer::Kind::Constant)
    undefined("write to a constant");
  if (element.kind == Element::Kind::Vector)
    return copy(this->view(datum), viewVector(view, byte));

  Scalar scalar = datum.scalar;
  if (datum.view) {
    machine.storedMemRefs.push_back(datum);
    scalar.low = machine.storedMemRefs.size();
  }
  std::fill_n(&buffer.taints[byte], element.size, scalar.taint);
  bool isPair = element.kind == Element::Kind::Complex || element.size > 8;
  unsigned part = std::min(isPair ? element.size / 2 : element.size, 8U);
  copyNumber(&buffer.bytes[byte], &scalar.low, part);
  if (isPair)
    copyNumber(&buffer.bytes[byte + part], &scalar.high, part);
}

void Evaluation::checkBounds(const View &view,
                             ArrayRef<int64_t> indices) const {
  for (size_t i = 0; i < indices.size(); ++i)
    if (indices[i] < 0 || indices[i] >= view.sizes[i])
      undefined("out of bounds: index " + formatIndices(indices) +
                " in the shape " + formatIndices(view.sizes));
}

void Evaluation::copy(const View &from, const View &to) const {
  if (from.sizes != to.sizes)
    undefined("copy from the shape " + formatIndices(from.sizes) +
              " to the shape " + formatIndices(to.sizes));
  int64_t count = from.getNumElements();
  if (count == 0)
    return;
  if (!from.isRowMajor() || !to.isRowMajor() || from.buffer == to.buffer ||
      to.buffer->kind == Buffer::Kind::Constant) {
    machine.charge(count, getOp());
    return forEachIndex(from.sizes, [&](ArrayRef<int64_t> indices) {
      storeAt(to, to.getPosition(indices),
              loadAt(from, from.getPosition(indices)));
    });
  }
  size_t source = locate(from, from.offset), target = locate(to, to.offset);
  locate(from, from.offset + count - 1);
  locate(to, to.offset + count - 1);
  size_t size = count * from.element.size;
  machine.charge(size / 64, getOp());
  std::copy_n(&from.buffer->bytes[source], size, &to.buffer->bytes[target]);
  std::copy_n(&from.buffer->taints[source], size, &to.buffer->taints[target]);
}

View Evaluation::slice(const View &view, ArrayRef<int64_t> offsets,
                       ArrayRef<int64_t> sizes, ArrayRef<int64_t> steps) const {
  checkSizes(*this, sizes);
  View part = view;
  part.offset = view.getPosition(offsets);
  for (auto [i, first, size] : llvm::enumerate(offsets, sizes)) {
    int64_t step = steps.empty() ? 1 : steps[i];
    int64_t last = llvm::checkedMulAdd(size - 1, step, first).value_or(-1);
    // An empty slice has no element that could be outside.
    if (!llvm::is_contained(sizes, 0) &&
        (std::min(first, last) < 0 || std::max(first, last) >= view.sizes[i]))
      undefined(formatv("out of bounds: a slice from {0} to {1} of dimension "
                        "{2} in the shape {3}",
                        first, last, i, formatIndices(view.sizes)));
    part.sizes[i] = size;
    part.strides[i] = llvm::checkedMul(view.strides[i], step).value_or(0);
  }
  return part;
}

} // namespace pipeline_run::interpret
