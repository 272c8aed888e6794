#include "passes/batch/rewrite/Lanes.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace pipeline_run::batch {

Value createUnsizedBatch(ImplicitLocOpBuilder &b, OpFoldResult count,
                         Type laneType) {
  Sizes sizes;
  if (isArray(laneType))
    for (int64_t size : cast<ShapedType>(laneType).getShape())
      sizes.push_back(ShapedType::isDynamic(size)
                          ? OpFoldResult(createIndex(b, 0))
                          : b.getIndexAttr(size));
  return createRows(b, count, laneType, sizes);
}

/// The scalar that every element of `tensor` is known to be, or null.
static Value findFillValue(ImplicitLocOpBuilder &b, Value tensor) {

  SplatElementsAttr splat;
  if (matchPattern(tensor, m_Constant(&splat)) &&
      splat.getElementType().isSignlessIntOrIndexOrFloat())
    return arith::ConstantOp::create(b, splat.getSplatValue<TypedAttr>());
  return getFillValue(tensor);
}

Value broadcast(ImplicitLocOpBuilder &b, Value value, OpFoldResult count) {
  Type type = value.getType();
  Value batch = createRows(b, count, type, getSizes(b, value));
  if (value.getDefiningOp<tensor::EmptyOp>())
    return batch;
  if (isa<MemRefType>(type)) {
    createFor(b, count, {}, [&](Value lane, ValueRange) {
      writeRow(b, value, batch, lane);
      return Values();
    });
    return batch;
  }
  if (Value element = isArray(type) ? findFillValue(b, value) : value)
    return fill(b, batch, element);
  return linalg::BroadcastOp::create(b, value, batch, ArrayRef<int64_t>{0})
      ->getResult(0);
}

LaneSet findLanes(ImplicitLocOpBuilder &b, OpFoldResult count,
                  function_ref<Value(Value)> isMember) {
  Value zero = createIndex(b, 0), one = createIndex(b, 1);
  Value indices = createRows(b, count, b.getIndexType(), {});
  // Each lane takes the next free entry, but only a member keeps it.
  Values found = createFor(
      b, count, {indices, zero}, [&](Value lane, ValueRange carried) -> Values {
        Value step = arith::SelectOp::create(b, isMember(lane), one, zero);
        return {writeRow(b, lane, carried[0], carried[1]),
                arith::AddIOp::create(b, carried[1], step)};
      });
  return {found[0], found[1]};
}

/// The simplest type that can hold a lane of the tensor `batch`.
static Type getLaneType(Value batch) {
  auto type = cast<RankedTensorType>(batch.getType());
  return type.getRank() == 1 ? type.getElementType()
                             : type.clone(type.getShape().drop_front());
}

/// `target` with its lane `to` replaced by the lane `from` of `source`.
static Value copyLane(ImplicitLocOpBuilder &b, Value source, Value from,
                      Value target, Value to) {
  return writeRow(b, readRow(b, source, from, getLaneType(source)), target, to);
}

Value gatherLanes(ImplicitLocOpBuilder &b, Value batch, LaneSet lanes) {
  Value part =
      createRows(b, lanes.count, getLaneType(batch), getRowSizes(b, batch));
  return createFor(b, lanes.count, part,
                   [&](Value index, ValueRange carried) -> Values {
                     Value lane =
                         tensor::ExtractOp::create(b, lanes.indices, index);
                     return {copyLane(b, batch, lane, carried[0], index)};
                   })
      .front();
}

Values scatterLanes(ImplicitLocOpBuilder &b, ValueRange parts,
                    ValueRange batches, LaneSet lanes) {
  return createFor(
      b, lanes.count, batches, [&](Value index, ValueRange carried) {
        Value lane = tensor::ExtractOp::create(b, lanes.indices, index);
        Values updated;
        for (auto [part, batch] : llvm::zip_equal(parts, carried))
          updated.push_back(copyLane(b, part, index, batch, lane));
        return updated;
      });
}

} // namespace pipeline_run::batch
