#include "core/interpret/Datum.h"

#include "llvm/Support/InterleavedRange.h"

using namespace mlir;

namespace pipeline_run::interpret {

std::optional<Element> Element::of(Type type) {
  auto scalar = [&](Kind kind, unsigned width) {
    return Element{
        type, kind, width,
        static_cast<unsigned>(llvm::PowerOf2Ceil(llvm::divideCeil(width, 8)))};
  };
  if (isa<IndexType, FunctionType>(type))
    return scalar(Kind::Integer, 64);
  if (auto integer = dyn_cast<IntegerType>(type);
      integer && integer.getWidth() > 0 && integer.getWidth() <= 128)
    return scalar(Kind::Integer, integer.getWidth());
  if (auto real = dyn_cast<FloatType>(type); real && real.getWidth() <= 64) {
    const llvm::fltSemantics &semantics = real.getFloatSemantics();
    Element element = scalar(Kind::Float, APFloat::getSizeInBits(semantics));
    element.semantics = &semantics;
    return element;
  }
  if (auto complex = dyn_cast<ComplexType>(type)) {
    std::optional<Element> part = of(complex.getElementType());
    if (!part || part->kind != Kind::Float)
      return std::nullopt;
    return Element{type, Kind::Complex, part->width, 2 * part->size,
                   part->semantics};
  }
  if (auto vector = dyn_cast<VectorType>(type)) {
    std::optional<Element> lane = of(vector.getElementType());
    if (!lane)
      return std::nullopt;
    return Element{type, Kind::Vector, 0,
                   static_cast<unsigned>(lane->size * vector.getNumElements())};
  }
  // A memref takes as much room as its descriptor would.
  if (auto memref = dyn_cast<BaseMemRefType>(type)) {
    unsigned words = memref.hasRank() ? 3 + 2 * memref.getRank() : 2;
    return Element{type, Kind::MemRef, 0, 8 * words};
  }
  return std::nullopt;
}

APFloat Element::toFloat(uint64_t bits) const {
  return {*semantics, APInt(width, bits, false, /*implicitTrunc=*/true)};
}

Scalar Element::from(APFloat value, llvm::RoundingMode mode) const {
  // APFloat takes neither a NaN nor a sign to a type that has none.
  if (!APFloat::semanticsHasSignedRepr(*semantics))
    value.clearSign();
  if (value.isNaN() && !APFloat::semanticsHasNaN(*semantics))
    return {};
  bool losesInfo = false;
  value.convert(*semantics, mode, &losesInfo);
  return from(value.bitcastToAPInt());
}

int64_t View::getNumElements() const {
  uint64_t count = 1;
  for (int64_t size : sizes)
    count = llvm::SaturatingMultiply<uint64_t>(count, size);
  return static_cast<int64_t>(std::min<uint64_t>(count, INT64_MAX));
}

bool View::isRowMajor() const {
  for (auto [size, stride, expected] :
       llvm::zip(sizes, strides, getRowMajorStrides(sizes)))
    if (size > 1 && stride != expected)
      return getNumElements() == 0;
  return true;
}

View View::at(ArrayRef<int64_t> indices) const {
  return {buffer,
          element,
          start,
          getPosition(indices),
          Indices(ArrayRef(sizes).drop_front(indices.size())),
          Indices(ArrayRef(strides).drop_front(indices.size()))};
}

View View::permute(ArrayRef<int64_t> order) const {
  View permuted{buffer, element, start, offset};
  for (int64_t dimension : order) {
    permuted.sizes.push_back(sizes[dimension]);
    permuted.strides.push_back(strides[dimension]);
  }
  return permuted;
}

View View::reshape(ArrayRef<int64_t> shape) const {
  return {buffer, element,        start,
          offset, Indices(shape), getRowMajorStrides(shape)};
}

Indices getRowMajorStrides(ArrayRef<int64_t> shape) {
  Indices strides(shape.size());
  uint64_t stride = 1;
  for (size_t i = shape.size(); i-- > 0; stride *= shape[i])
    strides[i] = static_cast<int64_t>(stride);
  return strides;
}

void forEachIndex(ArrayRef<int64_t> shape,
                  function_ref<void(ArrayRef<int64_t>)> visit) {
  Indices indices(shape.size());
  for (bool more = !llvm::is_contained(shape, 0); more;
       more = advance(indices, shape))
    visit(indices);
}

std::string formatIndices(ArrayRef<int64_t> indices) {
  return llvm::interleaved_array(indices).str();
}

} // namespace pipeline_run::interpret
