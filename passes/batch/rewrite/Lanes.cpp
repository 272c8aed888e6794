#include "passes/batch/rewrite/Lanes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace pipeline_run::batch {

/// Whether a stack holds values of `type` as its elements.
static bool isElement(Type type) { return !isa<TensorType, MemRefType>(type); }

Sizes prepend(OpFoldResult first, ArrayRef<OpFoldResult> rest) {
  Sizes all = {first};
  llvm::append_range(all, rest);
  return all;
}

Value createIndex(ImplicitLocOpBuilder &b, int64_t value) {
  return arith::ConstantIndexOp::create(b, value);
}

Value asValue(ImplicitLocOpBuilder &b, OpFoldResult size) {
  return getValueOrCreateConstantIndexOp(b, b.getLoc(), size);
}

Values createLoop(ImplicitLocOpBuilder &b, OpFoldResult count,
                  ValueRange initial,
                  function_ref<Values(Value, ValueRange)> body) {
  Value zero = createIndex(b, 0), one = createIndex(b, 1);
  return scf::ForOp::create(
             b, zero, asValue(b, count), one, initial,
             [&](OpBuilder &, Location, Value index, ValueRange carried) {
               scf::YieldOp::create(b, body(index, carried));
             })
      .getResults();
}

Values createIf(ImplicitLocOpBuilder &b, Value condition, ValueRange otherwise,
                function_ref<Values()> then) {
  return scf::IfOp::create(
             b, condition,
             [&](OpBuilder &, Location) { scf::YieldOp::create(b, then()); },
             [&](OpBuilder &, Location) { scf::YieldOp::create(b, otherwise); })
      .getResults();
}

Sizes getSizes(ImplicitLocOpBuilder &b, Value value) {
  if (isElement(value.getType()))
    return {};
  return isa<MemRefType>(value.getType())
             ? memref::getMixedSizes(b, b.getLoc(), value)
             : tensor::getMixedSizes(b, b.getLoc(), value);
}

Sizes getLaneSizes(ImplicitLocOpBuilder &b, Value stack) {
  return llvm::to_vector(llvm::drop_begin(getSizes(b, stack)));
}

Value createStack(ImplicitLocOpBuilder &b, OpFoldResult count, Type laneType,
                  ArrayRef<OpFoldResult> laneSizes) {
  Sizes sizes = prepend(count, laneSizes);
  if (auto memref = dyn_cast<MemRefType>(laneType))
    return memref::AllocOp::create(b, sizes, memref.getElementType(),
                                   memref.getMemorySpace());
  return tensor::EmptyOp::create(
      b, sizes,
      isElement(laneType) ? laneType : getElementTypeOrSelf(laneType));
}

Value createUnsizedStack(ImplicitLocOpBuilder &b, OpFoldResult count,
                         Type laneType) {
  Sizes sizes;
  if (!isElement(laneType))
    for (int64_t size : cast<ShapedType>(laneType).getShape())
      sizes.push_back(ShapedType::isDynamic(size)
                          ? OpFoldResult(createIndex(b, 0))
                          : b.getIndexAttr(size));
  return createStack(b, count, laneType, sizes);
}

Value sizeStack(ImplicitLocOpBuilder &b, Value stack, Value isUnsized,
                Type laneType, ArrayRef<OpFoldResult> laneSizes) {
  if (llvm::all_of(laneSizes, llvm::IsaPred<Attribute>))
    return stack;
  return createIf(b, isUnsized, stack,
                  [&]() -> Values {
                    return {createStack(b, getSizes(b, stack).front(), laneType,
                                        laneSizes)};
                  })
      .front();
}

/// The scalar that every element of `tensor` is known to be, or null.
static Value findFillValue(ImplicitLocOpBuilder &b, Value tensor) {
  if (auto fill = tensor.getDefiningOp<linalg::FillOp>())
    return fill.value();
  SplatElementsAttr splat;
  if (matchPattern(tensor, m_Constant(&splat)) &&
      splat.getElementType().isSignlessIntOrIndexOrFloat())
    return arith::ConstantOp::create(b, splat.getSplatValue<TypedAttr>());
  return {};
}

Value broadcast(ImplicitLocOpBuilder &b, Value value, OpFoldResult count) {
  Type type = value.getType();
  Value stack = createStack(b, count, type, getSizes(b, value));
  if (value.getDefiningOp<tensor::EmptyOp>())
    return stack;
  if (isa<MemRefType>(type)) {
    createLoop(b, count, {}, [&](Value lane, ValueRange) {
      insertLane(b, value, stack, lane);
      return Values();
    });
    return stack;
  }
  if (Value element = isElement(type) ? value : findFillValue(b, value))
    return linalg::FillOp::create(b, element, stack).getResult(0);
  return linalg::BroadcastOp::create(b, value, stack, ArrayRef<int64_t>{0})
      ->getResult(0);
}

namespace {
/// The slice of a stack that is one lane.
struct LaneSlice {
  LaneSlice(ImplicitLocOpBuilder &b, Value stack, Value lane)
      : sizes(prepend(b.getIndexAttr(1), getLaneSizes(b, stack))),
        offsets(sizes.size(), b.getIndexAttr(0)),
        strides(sizes.size(), b.getIndexAttr(1)) {
    offsets.front() = lane;
  }

  Sizes sizes, offsets, strides;
};
} // namespace

Value extractLane(ImplicitLocOpBuilder &b, Value stack, Value lane,
                  Type laneType) {
  if (isElement(laneType))
    return tensor::ExtractOp::create(b, stack, lane);
  auto [sizes, offsets, strides] = LaneSlice(b, stack, lane);
  if (auto tensor = dyn_cast<RankedTensorType>(laneType))
    return tensor::ExtractSliceOp::create(b, tensor, stack, offsets, sizes,
                                          strides);
  MemRefType view = memref::SubViewOp::inferRankReducedResultType(
      cast<MemRefType>(laneType).getShape(), cast<MemRefType>(stack.getType()),
      offsets, sizes, strides);
  return memref::SubViewOp::create(b, view, stack, offsets, sizes, strides);
}

Value insertLane(ImplicitLocOpBuilder &b, Value value, Value stack,
                 Value lane) {
  Type type = value.getType();
  if (isElement(type))
    return tensor::InsertOp::create(b, value, stack, lane);
  if (isa<MemRefType>(type)) {
    memref::CopyOp::create(b, value, extractLane(b, stack, lane, type));
    return stack;
  }
  auto [sizes, offsets, strides] = LaneSlice(b, stack, lane);
  return tensor::InsertSliceOp::create(b, value, stack, offsets, sizes,
                                       strides);
}

LaneSet findLanes(ImplicitLocOpBuilder &b, OpFoldResult count,
                  function_ref<Value(Value)> isMember) {
  Value zero = createIndex(b, 0), one = createIndex(b, 1);
  Value indices = createStack(b, count, b.getIndexType(), {});
  // Each lane takes the next free entry, but only a member keeps it.
  Values found = createLoop(
      b, count, {indices, zero}, [&](Value lane, ValueRange sofar) -> Values {
        Value step = arith::SelectOp::create(b, isMember(lane), one, zero);
        return {insertLane(b, lane, sofar[0], sofar[1]),
                arith::AddIOp::create(b, sofar[1], step)};
      });
  return {found[0], found[1]};
}

/// The simplest type that can hold a lane of the tensor `stack`.
static Type getLaneType(Value stack) {
  auto type = cast<RankedTensorType>(stack.getType());
  return type.getRank() == 1 ? type.getElementType()
                             : type.clone(type.getShape().drop_front());
}

/// `target` with its lane `to` replaced by the lane `from` of `source`.
static Value copyLane(ImplicitLocOpBuilder &b, Value source, Value from,
                      Value target, Value to) {
  return insertLane(b, extractLane(b, source, from, getLaneType(source)),
                    target, to);
}

Value gatherLanes(ImplicitLocOpBuilder &b, Value stack, LaneSet lanes) {
  Value part =
      createStack(b, lanes.count, getLaneType(stack), getLaneSizes(b, stack));
  return createLoop(b, lanes.count, part,
                    [&](Value index, ValueRange sofar) -> Values {
                      Value lane =
                          tensor::ExtractOp::create(b, lanes.indices, index);
                      return {copyLane(b, stack, lane, sofar[0], index)};
                    })
      .front();
}

Values scatterLanes(ImplicitLocOpBuilder &b, ValueRange parts,
                    ValueRange stacks, LaneSet lanes) {
  return createLoop(b, lanes.count, stacks, [&](Value index, ValueRange sofar) {
    Value lane = tensor::ExtractOp::create(b, lanes.indices, index);
    Values updated;
    for (auto [part, stack] : llvm::zip_equal(parts, sofar))
      updated.push_back(copyLane(b, part, index, stack, lane));
    return updated;
  });
}

} // namespace pipeline_run::batch
