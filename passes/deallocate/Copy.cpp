#include "passes/deallocate/Copy.h"

#include "passes/deallocate/Effects.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;

namespace pipeline_run::deallocate {

/// Allocates a buffer with the strides and offset of `source`.
static Value allocateStrided(OpBuilder &builder, Location loc, Value source) {
  auto type = cast<MemRefType>(source.getType());
  auto layout = memref::ExtractStridedMetadataOp::create(builder, loc, source);
  Value zero = arith::ConstantIndexOp::create(builder, loc, 0);
  Value one = arith::ConstantIndexOp::create(builder, loc, 1);
  Value length = arith::AddIOp::create(builder, loc, layout.getOffset(), one);
  for (auto [size, stride] :
       llvm::zip_equal(layout.getSizes(), layout.getStrides())) {
    Value atLeastOne = arith::MaxSIOp::create(builder, loc, size, one);
    Value last = arith::SubIOp::create(builder, loc, atLeastOne, one);
    Value reach = arith::MulIOp::create(builder, loc, last, stride);
    Value upwards = arith::MaxSIOp::create(builder, loc, reach, zero);
    length = arith::AddIOp::create(builder, loc, length, upwards);
  }
  auto flatType = MemRefType::get(ShapedType::kDynamic, type.getElementType(),
                                  AffineMap(), type.getMemorySpace());
  Value flat = memref::AllocOp::create(builder, loc, flatType, length);
  return memref::ReinterpretCastOp::create(
      builder, loc, type, flat, layout.getConstifiedMixedOffset(),
      layout.getConstifiedMixedSizes(), layout.getConstifiedMixedStrides());
}

Value copyBuffer(OpBuilder &builder, Location loc, Value source, bool settled) {
  auto finish = [&](Operation *copy) {
    if (settled)
      markSettled(copy);
  };
  auto type = dyn_cast<MemRefType>(source.getType());
  if (!type ||
      (!type.isStrided() && type.getLayout().getAffineMap().getNumSymbols())) {
    auto clone = bufferization::CloneOp::create(builder, loc, source);
    finish(clone);
    return clone;
  }

  MemRefType plain = type;
  if (type.isStrided())
    plain = MemRefType::Builder(type).setLayout({});
  Value copy;
  if (plain == type || memref::CastOp::areCastCompatible(Type(plain), type)) {
    SmallVector<Value> sizes;
    for (int64_t dim : llvm::seq(type.getRank()))
      if (type.isDynamicDim(dim))
        sizes.push_back(memref::DimOp::create(builder, loc, source, dim));
    copy = memref::AllocOp::create(builder, loc, plain, sizes);
  } else {
    copy = allocateStrided(builder, loc, source);
  }
  finish(memref::CopyOp::create(builder, loc, source, copy));
  if (copy.getType() != type)
    copy = memref::CastOp::create(builder, loc, type, copy);
  return copy;
}

} // namespace pipeline_run::deallocate
