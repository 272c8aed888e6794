// The ops that move the elements of tensors around. Forwards, they do the same
// to the tangents; their adjoints move the cotangents back.

#include "passes/differentiate/rules/Rules.h"
#include "passes/differentiate/sweeps/ReverseSweep.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;

namespace pipeline_run::differentiate {

/// Adds a rule whose adjoint runs only if the result has a cotangent.
template <typename Op>
static void addMove(RuleTable &table,
                    void (*adjoint)(ReverseSweep &, Op, Value)) {
  table.add<Op>(repeatOnTangents, [adjoint](ReverseSweep &sweep, Op op) {
    if (Value cotangent = sweep.take(op->getResult(0)))
      adjoint(sweep, op, cotangent);
  });
}

static Value extractSlice(Emitter &b, Value tensor, RankedTensorType type,
                          OffsetSizeAndStrideOpInterface at) {
  if (Value scalar = splatOf(tensor); scalar && type.hasStaticShape())
    return fill(b, tensor::EmptyOp::create(b, type, ValueRange()), scalar);
  return tensor::ExtractSliceOp::create(b, type, tensor, at.getMixedOffsets(),
                                        at.getMixedSizes(),
                                        at.getMixedStrides());
}

static Value insertSlice(Emitter &b, Value slice, Value tensor,
                         OffsetSizeAndStrideOpInterface at) {
  return tensor::InsertSliceOp::create(b, slice, tensor, at.getMixedOffsets(),
                                       at.getMixedSizes(),
                                       at.getMixedStrides());
}

// The adjoints of reading a part update just that part of the running sum, so
// that they cost no more than the read, however large the tensor.

static void undoExtract(ReverseSweep &sweep, tensor::ExtractOp op, Value d) {
  Emitter &b = sweep.builder;
  Value sum = sweep.take(op.getTensor());
  if (sum)
    d = add(b, readElement(b, sum, op.getIndices()), d);
  else
    sum = sweep.takeOrZero(op.getTensor());
  if (op.getIndices().empty())
    sum = fill(b, newArray(b, Storage::Tensor, {}, d.getType()), d);
  else
    sum = tensor::InsertOp::create(b, d, sum, op.getIndices());
  sweep.accumulate(op.getTensor(), sum);
}

static void undoExtractSlice(ReverseSweep &sweep, tensor::ExtractSliceOp op,
                             Value d) {
  Emitter &b = sweep.builder;
  Value sum = sweep.take(op.getSource());
  if (sum)
    d = add(b, extractSlice(b, sum, op.getType(), op), d);
  else
    sum = sweep.takeOrZero(op.getSource());
  sweep.accumulate(op.getSource(), insertSlice(b, d, sum, op));
}

static void undoInsert(ReverseSweep &sweep, tensor::InsertOp op, Value d) {
  Emitter &b = sweep.builder;
  sweep.accumulate(op.getScalar(), readElement(b, d, op.getIndices()));
  Value zero = constant(b, op.getScalar().getType(), 0);
  sweep.accumulate(op.getDest(),
                   tensor::InsertOp::create(b, zero, d, op.getIndices()));
}

static void undoInsertSlice(ReverseSweep &sweep, tensor::InsertSliceOp op,
                            Value d) {
  Emitter &b = sweep.builder;
  Value part = extractSlice(b, d, op.getSourceType(), op);
  sweep.accumulate(op.getSource(), part);
  Value zero = zeros(b, part.getType(), sweep.primalSizes(op.getSource()));
  sweep.accumulate(op.getDest(), insertSlice(b, zero, d, op));
}

static void undoFromElements(ReverseSweep &sweep, tensor::FromElementsOp op,
                             Value d) {
  Emitter &b = sweep.builder;
  SmallVector<int64_t> strides = computeStrides(op.getType().getShape());
  for (auto [position, element] : llvm::enumerate(op.getElements())) {
    SmallVector<Value> indices;
    for (int64_t index : delinearize(position, strides))
      indices.push_back(indexConstant(b, index));
    sweep.accumulate(element, readElement(b, d, indices));
  }
}

static void undoCast(ReverseSweep &sweep, tensor::CastOp op, Value d) {
  sweep.accumulate(op.getSource(),
                   castTensor(sweep.builder, d, op.getSource().getType()));
}

static void undoCollapse(ReverseSweep &sweep, tensor::CollapseShapeOp op,
                         Value d) {
  sweep.accumulate(op.getSrc(), tensor::ExpandShapeOp::create(
                                    sweep.builder, op.getSrcType(), d,
                                    op.getReassociationIndices(),
                                    sweep.primalSizes(op.getSrc())));
}

static void undoExpand(ReverseSweep &sweep, tensor::ExpandShapeOp op, Value d) {
  Value collapsed = tensor::CollapseShapeOp::create(
      sweep.builder, d, op.getReassociationIndices());
  sweep.accumulate(op.getSrc(),
                   castTensor(sweep.builder, collapsed, op.getSrcType()));
}

static void undoReshape(ReverseSweep &sweep, tensor::ReshapeOp op, Value d) {
  Emitter &b = sweep.builder;
  SmallVector<Value> sizes;
  for (OpFoldResult size : sweep.primalSizes(op.getSource()))
    sizes.push_back(asValue(b, size));
  auto shapeType = RankedTensorType::get({static_cast<int64_t>(sizes.size())},
                                         b.getIndexType());
  Value shape = tensor::FromElementsOp::create(b, shapeType, sizes);
  sweep.accumulate(op.getSource(), tensor::ReshapeOp::create(
                                       b, op.getSource().getType(), d, shape));
}

static void undoCopy(ReverseSweep &sweep, bufferization::AllocTensorOp op,
                     Value d) {
  sweep.accumulate(op.getCopy(), d);
}

void addTensorRules(RuleTable &table) {
  addMove(table, undoCast);
  addMove(table, undoCollapse);
  addMove(table, undoCopy);
  addMove(table, undoExpand);
  addMove(table, undoExtract);
  addMove(table, undoExtractSlice);
  addMove(table, undoFromElements);
  addMove(table, undoInsert);
  addMove(table, undoInsertSlice);
  addMove(table, undoReshape);
  // Active only as a buffer that shares a class with active ones.
  table.add<ub::PoisonOp>({repeatOnTangents, [](auto &, Operation *) {}});
}

} // namespace pipeline_run::differentiate
