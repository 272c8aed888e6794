#include "passes/deallocate/rewrite/Copy.h"

#include "passes/deallocate/effects/BufferEffects.h"
#include "passes/support/Buffers.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;

namespace pipeline_run::deallocate {

Value copyBuffer(OpBuilder &builder, Location loc, Value source, bool settled) {
  auto finish = [&](Operation *copy) {
    if (settled)
      markSettled(copy);
  };
  if (!canAllocateLike(source.getType())) {
    auto clone = bufferization::CloneOp::create(builder, loc, source);
    finish(clone);
    return clone;
  }

  // A dense buffer will do if it can be cast to the type of the source.
  auto type = cast<MemRefType>(source.getType());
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
