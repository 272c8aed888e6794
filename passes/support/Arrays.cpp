#include "passes/support/Arrays.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;

namespace pipeline_run {

Sizes getSizes(ImplicitLocOpBuilder &b, Value value) {
  if (!isArray(value.getType()))
    return {};
  // Upstream's fold of `memref.dim` can mistake which unit axes were dropped.
  if (auto view = value.getDefiningOp<memref::SubViewOp>())
    return getMixedValues(view.getType().getShape(), view.getSizes(), b);
  return getStorage(value) == Storage::Tensor
             ? tensor::getMixedSizes(b, b.getLoc(), value)
             : memref::getMixedSizes(b, b.getLoc(), value);
}

Values getDynamicSizes(ImplicitLocOpBuilder &b, ShapedType type,
                       ArrayRef<OpFoldResult> sizes) {
  Values dynamicSizes;
  for (auto [known, size] : llvm::zip_equal(type.getShape(), sizes))
    if (ShapedType::isDynamic(known))
      dynamicSizes.push_back(asValue(b, size));
  return dynamicSizes;
}

Sizes prepend(OpFoldResult first, ArrayRef<OpFoldResult> rest) {
  Sizes all = {first};
  llvm::append_range(all, rest);
  return all;
}

Value createScratch(ImplicitLocOpBuilder &b, Storage storage,
                    ArrayRef<OpFoldResult> sizes, Type element) {
  if (storage == Storage::Tensor)
    return tensor::EmptyOp::create(b, sizes, element);
  auto alloc = memref::AllocOp::create(b, sizes, element);
  markManual(alloc);
  return alloc;
}

void release(ImplicitLocOpBuilder &b, Value scratch) {
  if (getStorage(scratch) == Storage::Buffer)
    markManual(memref::DeallocOp::create(b, scratch));
}

void markManual(Operation *op) {
  op->setAttr(bufferization::BufferizationDialect::kManualDeallocation,
              UnitAttr::get(op->getContext()));
}

Value fill(ImplicitLocOpBuilder &b, Value array, Value scalar) {
  auto op = linalg::FillOp::create(b, scalar, array);
  return getStorage(array) == Storage::Tensor ? op.getResult(0) : array;
}

Value getFillValue(Value tensor) {
  auto fill = tensor.getDefiningOp<linalg::FillOp>();
  if (!fill || fill.value().getType() != getElementTypeOrSelf(tensor))
    return {};
  return fill.value();
}

Value createZeros(ImplicitLocOpBuilder &b, Type type,
                  ArrayRef<OpFoldResult> sizes) {
  if (!isa<TensorType>(type))
    return createConstant(b, type, 0);
  Type element = getElementTypeOrSelf(type);
  Value tensor = tensor::EmptyOp::create(b, sizes, element);
  return fill(b, tensor, createConstant(b, element, 0));
}

Value castTensor(ImplicitLocOpBuilder &b, Value tensor, Type type) {
  if (tensor.getType() == type)
    return tensor;
  return tensor::CastOp::create(b, type, tensor);
}

Value readElement(ImplicitLocOpBuilder &b, Value array, ValueRange at) {
  if (getStorage(array) == Storage::Buffer)
    return memref::LoadOp::create(b, array, at);
  if (Value scalar = getFillValue(array))
    return scalar;
  return tensor::ExtractOp::create(b, array, at);
}

Value writeElement(ImplicitLocOpBuilder &b, Value element, Value array,
                   ValueRange at) {
  if (getStorage(array) == Storage::Tensor)
    return tensor::InsertOp::create(b, element, array, at);
  memref::StoreOp::create(b, element, array, at);
  return array;
}

/// Whether `first` ends along `axis` no later than `second` begins.
static bool endsBefore(const Slice &first, const Slice &second, size_t axis) {
  OpFoldResult begin = first.offsets[axis], size = first.sizes[axis];
  OpFoldResult next = second.offsets[axis];
  if (!isOneInteger(first.strides[axis]) || !isOneInteger(second.strides[axis]))
    return false;
  if (isZeroInteger(begin) && size == next)
    return true;
  std::optional<int64_t> length = getConstantIntValue(size);
  std::optional<int64_t> from = getConstantIntValue(begin),
                         to = getConstantIntValue(next);
  if (length && from && to)
    return *from + *length <= *to;
  auto shifted = isa<Value>(next)
                     ? cast<Value>(next).getDefiningOp<arith::AddIOp>()
                     : arith::AddIOp();
  return length && shifted && OpFoldResult(shifted.getLhs()) == begin &&
         getConstantIntValue(shifted.getRhs()) >= length;
}

bool Slice::isDisjointFrom(const Slice &other) const {
  return llvm::any_of(llvm::seq(sizes.size()), [&](size_t axis) {
    return endsBefore(*this, other, axis) || endsBefore(other, *this, axis);
  });
}

/// An empty slice may begin at the very end of an axis. The verifier rejects
/// that if the offset is static, so this makes such an offset an operand.
static void allowOffsetsAtEnd(ImplicitLocOpBuilder &b, Slice &slice,
                              Value array) {
  for (auto [offset, size] : llvm::zip_equal(
           slice.offsets, cast<ShapedType>(array.getType()).getShape()))
    if (isConstantIntValue(offset, size))
      offset = asValue(b, offset);
}

Value extractSlice(ImplicitLocOpBuilder &b, Value tensor, Slice slice,
                   ArrayRef<int64_t> shape) {
  allowOffsetsAtEnd(b, slice, tensor);
  return tensor::ExtractSliceOp::create(
      b, RankedTensorType::get(shape, getElementTypeOrSelf(tensor)), tensor,
      slice.offsets, slice.sizes, slice.strides);
}

Value insertSlice(ImplicitLocOpBuilder &b, Value part, Value tensor,
                  Slice slice) {
  allowOffsetsAtEnd(b, slice, tensor);
  return tensor::InsertSliceOp::create(b, part, tensor, slice.offsets,
                                       slice.sizes, slice.strides);
}

Value createRows(ImplicitLocOpBuilder &b, OpFoldResult count, Type rowType,
                 ArrayRef<OpFoldResult> rowSizes) {
  Sizes sizes = prepend(count, rowSizes);
  Type element = isArray(rowType) ? getElementTypeOrSelf(rowType) : rowType;
  if (auto buffer = dyn_cast<MemRefType>(rowType))
    return memref::AllocOp::create(b, sizes, element, buffer.getMemorySpace());
  return tensor::EmptyOp::create(b, sizes, element);
}

Sizes getRowSizes(ImplicitLocOpBuilder &b, Value array) {
  return llvm::to_vector(llvm::drop_begin(getSizes(b, array)));
}

Slice getRowSlice(Builder &b, Value position, const Sizes &rowSizes) {
  Slice slice(b, prepend(b.getIndexAttr(1), rowSizes));
  slice.offsets.front() = position;
  return slice;
}

Value readRow(ImplicitLocOpBuilder &b, Value array, Value position,
              Type rowType) {
  if (!isArray(rowType))
    return readElement(b, array, position);
  ArrayRef<int64_t> shape =
      cast<ShapedType>(array.getType()).getShape().drop_front();
  Slice slice = getRowSlice(b, position, getRowSizes(b, array));
  auto buffer = dyn_cast<MemRefType>(array.getType());
  if (!buffer)
    return extractSlice(b, array, slice, shape);

  // Upstream's type inference may drop another unit axis than the first.
  SmallVector<int64_t> strides = buffer.getStridesAndOffset().first;
  auto layout = StridedLayoutAttr::get(b.getContext(), ShapedType::kDynamic,
                                       ArrayRef(strides).drop_front());
  MemRefType view =
      MemRefType::Builder(buffer).setShape(shape).setLayout(layout);
  allowOffsetsAtEnd(b, slice, array);
  return memref::SubViewOp::create(b, view, array, slice.offsets, slice.sizes,
                                   slice.strides);
}

Value writeRow(ImplicitLocOpBuilder &b, Value row, Value array,
               Value position) {
  if (!isArray(row.getType()))
    return writeElement(b, row, array, position);
  if (getStorage(array) == Storage::Tensor)
    return insertSlice(b, row, array,
                       getRowSlice(b, position, getSizes(b, row)));
  memref::CopyOp::create(b, row, readRow(b, array, position, row.getType()));
  return array;
}

} // namespace pipeline_run
