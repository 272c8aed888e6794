#include "passes/differentiate/Buffers.h"

#include "passes/differentiate/Kernel.h"
#include "passes/support/Buffers.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

using namespace mlir;

namespace pipeline_run::differentiate {

bool holdsFloats(Type type) {
  if (auto shaped = dyn_cast<ShapedType>(type))
    return holdsFloats(shaped.getElementType());
  if (auto complex = dyn_cast<ComplexType>(type))
    return holdsFloats(complex.getElementType());
  return isa<FloatType>(type);
}

bool isReference(Type type) {
  return !type.isIntOrIndexOrFloat() &&
         !isa<ComplexType, VectorType, TensorType, FunctionType>(type);
}

Value constant(Emitter &b, Type type, double value) {
  if (auto complex = dyn_cast<ComplexType>(type)) {
    Type part = complex.getElementType();
    return complex::ConstantOp::create(
        b, type,
        b.getArrayAttr({b.getFloatAttr(part, value), b.getFloatAttr(part, 0)}));
  }
  Type element = getElementTypeOrSelf(type);
  TypedAttr number =
      isa<FloatType>(element)
          ? TypedAttr(b.getFloatAttr(element, value))
          : TypedAttr(b.getIntegerAttr(element, static_cast<int64_t>(value)));
  if (auto vector = dyn_cast<VectorType>(type))
    number = DenseElementsAttr::get(vector, number);
  return arith::ConstantOp::create(b, number);
}

Value indexConstant(Emitter &b, int64_t value) {
  return arith::ConstantIndexOp::create(b, value);
}

Value asValue(Emitter &b, OpFoldResult index) {
  return getValueOrCreateConstantIndexOp(b, b.getLoc(), index);
}

Value placeholder(Emitter &b, Type type) {
  if (auto tensor = dyn_cast<RankedTensorType>(type)) {
    SmallVector<Value> sizes;
    for (size_t count = tensor.getNumDynamicDims(); count; --count)
      sizes.push_back(indexConstant(b, 0));
    return tensor::EmptyOp::create(b, type, sizes);
  }
  if (type.isSignlessIntOrIndexOrFloat())
    return constant(b, type, 0);
  return ub::PoisonOp::create(b, type, nullptr);
}

Sizes sizesOf(Emitter &b, Value value) {
  Sizes sizes;
  if (!isa<RankedTensorType, MemRefType>(value.getType()))
    return sizes;
  auto type = cast<ShapedType>(value.getType());
  for (auto [axis, size] : llvm::enumerate(type.getShape())) {
    if (ShapedType::isStatic(size))
      sizes.push_back(b.getIndexAttr(size));
    else if (storageOf(value) == Storage::Tensor)
      sizes.push_back(b.createOrFold<tensor::DimOp>(value, axis));
    else
      sizes.push_back(b.createOrFold<memref::DimOp>(value, axis));
  }
  return sizes;
}

Value zeros(Emitter &b, Type type, ArrayRef<OpFoldResult> sizes) {
  if (auto tensor = dyn_cast<TensorType>(type))
    return clear(b,
                 newArray(b, Storage::Tensor, sizes, tensor.getElementType()));
  return constant(b, type, 0);
}

Value add(Emitter &b, Value lhs, Value rhs) {
  if (isa<ComplexType>(lhs.getType()))
    return complex::AddOp::create(b, lhs, rhs);
  auto type = dyn_cast<RankedTensorType>(lhs.getType());
  if (!type)
    return arith::AddFOp::create(b, lhs, rhs);

  Kernel kernel(b);
  AffineMap identity = b.getMultiDimIdentityMap(type.getRank());
  Value left = kernel.read(lhs, identity);
  Value right = kernel.read(rhs, identity);
  kernel.assign(
      newArray(b, Storage::Tensor, sizesOf(b, lhs), type.getElementType()),
      identity, add(kernel.body, left, right));
  return kernel.finish().front();
}

Value splatOf(Value tensor) {
  auto fill = tensor.getDefiningOp<linalg::FillOp>();
  if (!fill || fill.value().getType() != getElementTypeOrSelf(tensor))
    return {};
  return fill.value();
}

Value castTensor(Emitter &b, Value tensor, Type type) {
  if (tensor.getType() == type)
    return tensor;
  return tensor::CastOp::create(b, type, tensor);
}

Value newArray(Emitter &b, Storage storage, ArrayRef<OpFoldResult> sizes,
               Type element) {
  if (storage == Storage::Tensor)
    return tensor::EmptyOp::create(b, sizes, element);
  auto [shape, dynamicSizes] = decomposeMixedValues(sizes);
  auto alloc =
      memref::AllocOp::create(b, MemRefType::get(shape, element), dynamicSizes);
  markManual(alloc);
  return alloc;
}

void markManual(Operation *op) {
  op->setAttr(bufferization::BufferizationDialect::kManualDeallocation,
              UnitAttr::get(op->getContext()));
}

/// Whether `size` is a sum of what has been loaded, and so can't be folded.
static bool comesFromMemory(Value size) {
  Operation *op = size.getDefiningOp();
  if (isa_and_present<arith::AddIOp, memref::DimOp>(op))
    return comesFromMemory(op->getOperand(0));
  return isa_and_present<memref::LoadOp>(op);
}

void protectManualAllocations(Block &function) {
  SmallVector<OpOperand *> sizes;
  function.walk([&](memref::AllocOp alloc) {
    if (alloc->hasAttr(
            bufferization::BufferizationDialect::kManualDeallocation))
      for (OpOperand &size : alloc.getDynamicSizesMutable())
        if (!comesFromMemory(size.get()))
          sizes.push_back(&size);
  });
  if (sizes.empty())
    return;
  auto b = Emitter::atBlockBegin(function.getParent()->getLoc(), &function);
  Value cell = newArray(b, Storage::Buffer, {}, b.getIndexType());
  for (OpOperand *size : sizes) {
    b.setInsertionPoint(size->getOwner());
    memref::StoreOp::create(b, size->get(), cell, ValueRange());
    size->set(readElement(b, cell, {}));
  }
  b.setInsertionPoint(function.getTerminator());
  release(b, cell);
}

void release(Emitter &b, Value array) {
  if (storageOf(array) == Storage::Buffer)
    markManual(memref::DeallocOp::create(b, array));
}

Value fill(Emitter &b, Value array, Value scalar) {
  auto op = linalg::FillOp::create(b, scalar, array);
  return storageOf(array) == Storage::Tensor ? op.getResult(0) : array;
}

Value clear(Emitter &b, Value array) {
  Type element = getElementTypeOrSelf(array);
  if (isReference(element))
    return array;
  return fill(b, array, constant(b, element, 0));
}

Value readElement(Emitter &b, Value array, ValueRange at) {
  if (storageOf(array) == Storage::Buffer)
    return memref::LoadOp::create(b, array, at);
  if (Value scalar = splatOf(array))
    return scalar;
  return tensor::ExtractOp::create(b, array, at);
}

void record(Emitter &b, Value value, Value tape, ValueRange at) {
  auto store = memref::StoreOp::create(b, value, tape, at);
  if (isReference(value))
    store->setAttr(borrowedMark, b.getUnitAttr());
}

Value copyToBuffer(Emitter &b, Value array) {
  Value copy = newArray(b, Storage::Buffer, sizesOf(b, array),
                        getElementTypeOrSelf(array));
  copyInto(b, array, copy);
  return copy;
}

Value copyToTensor(Emitter &b, Value buffer) {
  auto type = cast<RankedTensorType>(
      memref::getTensorTypeFromMemRefType(buffer.getType()));
  Value view = bufferization::ToTensorOp::create(b, type, buffer,
                                                 /*restrict=*/true);
  return bufferization::AllocTensorOp::create(b, type, ValueRange(), view);
}

void copyInto(Emitter &b, Value array, Value buffer) {
  // Unlike `memref.copy`, this needs no run-time library for strided buffers.
  if (storageOf(array) == Storage::Buffer) {
    linalg::CopyOp::create(b, array, buffer);
    return;
  }
  bufferization::MaterializeInDestinationOp::create(
      b, Type(), array, buffer, /*restrict=*/false, /*writable=*/true);
}

void addInto(Emitter &b, Value terms, Value sums) {
  AffineMap identity =
      b.getMultiDimIdentityMap(cast<MemRefType>(sums.getType()).getRank());
  Kernel kernel(b);
  kernel.addTo(sums, identity, kernel.read(terms, identity));
  kernel.finish();
}

ZeroBuffer zeroBufferLike(Emitter &b, Value buffer) {
  auto type = cast<MemRefType>(buffer.getType());
  Value view, allocation;
  if (type.getLayout().isIdentity() || !type.isStrided()) {
    view = allocation = memref::AllocOp::create(
        b, type, decomposeMixedValues(sizesOf(b, buffer)).second);
  } else {
    memref::ReinterpretCastOp strided = allocateStrided(b, b.getLoc(), buffer);
    view = strided;
    allocation = strided.getSource();
  }
  markManual(allocation.getDefiningOp());
  return {view, clear(b, allocation)};
}

namespace {
struct RowSlice {
  RowSlice(Emitter &b, Value array, Value position)
      : sizes(sizesOf(b, array)), offsets(sizes.size(), b.getIndexAttr(0)),
        strides(sizes.size(), b.getIndexAttr(1)) {
    offsets.front() = position;
    sizes.front() = b.getIndexAttr(1);
  }
  Sizes sizes, offsets, strides;
};
} // namespace

Value readRow(Emitter &b, Value array, Value position) {
  auto type = cast<ShapedType>(array.getType());
  ArrayRef<int64_t> shape = type.getShape().drop_front();
  RowSlice row(b, array, position);
  if (auto tensor = dyn_cast<RankedTensorType>(type))
    return tensor::ExtractSliceOp::create(b, tensor.clone(shape), array,
                                          row.offsets, row.sizes, row.strides);
  auto buffer = cast<MemRefType>(type);
  SmallVector<int64_t> strides = buffer.getStridesAndOffset().first;
  auto layout = StridedLayoutAttr::get(b.getContext(), ShapedType::kDynamic,
                                       ArrayRef(strides).drop_front());
  return memref::SubViewOp::create(b,
                                   MemRefType::get(shape, type.getElementType(),
                                                   layout,
                                                   buffer.getMemorySpace()),
                                   array, row.offsets, row.sizes, row.strides);
}

Value writeRow(Emitter &b, Value row, Value tensor, Value position) {
  RowSlice slice(b, tensor, position);
  llvm::copy(sizesOf(b, row), slice.sizes.begin() + 1);
  return tensor::InsertSliceOp::create(b, row, tensor, slice.offsets,
                                       slice.sizes, slice.strides);
}

} // namespace pipeline_run::differentiate
