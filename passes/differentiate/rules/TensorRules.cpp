// The ops that move the elements of tensors around. Forwards, they do the same
// to the tangents; their adjoints move the cotangents back:
//
//   %r = tensor.insert %x into %t[%i]      %dx += tensor.extract %dr[%i]
//                                          %dt += tensor.insert 0 into %dr[%i]

#include "passes/differentiate/rules/Rules.h"
#include "passes/differentiate/sweeps/ReverseSweep.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;

namespace pipeline_run::differentiate {

/// The part of `cotangent` at the slice of `op`, which has the shape of `part`.
static Value readSlice(ImplicitLocOpBuilder &b, Value cotangent,
                       OffsetSizeAndStrideOpInterface op,
                       RankedTensorType part) {
  if (Value scalar = getFillValue(cotangent); scalar && part.hasStaticShape())
    return fill(b,
                tensor::EmptyOp::create(b, part.getShape(), scalar.getType()),
                scalar);
  return extractSlice(b, cotangent, Slice(op), part.getShape());
}

// The adjoints of reading a part update just that part of the running sum, so
// that they cost no more than the read, however large the tensor.

static void reverseExtract(ReverseSweep &sweep, tensor::ExtractOp op, Value d) {
  ImplicitLocOpBuilder &b = sweep.builder;
  Value sum = sweep.take(op.getTensor());
  if (sum)
    d = createAdd(b, readElement(b, sum, op.getIndices()), d);
  else
    sum = sweep.takeOrZero(op.getTensor());
  if (op.getIndices().empty())
    sum = fill(b, createScratch(b, Storage::Tensor, {}, d.getType()), d);
  else
    sum = tensor::InsertOp::create(b, d, sum, op.getIndices());
  sweep.accumulate(op.getTensor(), sum);
}

static void reverseExtractSlice(ReverseSweep &sweep, tensor::ExtractSliceOp op,
                                Value d) {
  ImplicitLocOpBuilder &b = sweep.builder;
  Value sum = sweep.take(op.getSource());
  if (sum)
    d = createAdd(b, readSlice(b, sum, op, op.getType()), d);
  else
    sum = sweep.takeOrZero(op.getSource());
  sweep.accumulate(op.getSource(), insertSlice(b, d, sum, Slice(op)));
}

static void reverseInsert(ReverseSweep &sweep, tensor::InsertOp op, Value d) {
  ImplicitLocOpBuilder &b = sweep.builder;
  sweep.accumulate(op.getScalar(), readElement(b, d, op.getIndices()));
  Value zero = createConstant(b, getElementTypeOrSelf(d), 0);
  sweep.accumulate(op.getDest(), writeElement(b, zero, d, op.getIndices()));
}

static void reverseInsertSlice(ReverseSweep &sweep, tensor::InsertSliceOp op,
                               Value d) {
  ImplicitLocOpBuilder &b = sweep.builder;
  Value part = readSlice(b, d, op, op.getSourceType());
  sweep.accumulate(op.getSource(), part);
  Value zero =
      createZeros(b, part.getType(), sweep.getPrimalSizes(op.getSource()));
  sweep.accumulate(op.getDest(), insertSlice(b, zero, d, Slice(op)));
}

static void reverseFromElements(ReverseSweep &sweep, tensor::FromElementsOp op,
                                Value d) {
  ImplicitLocOpBuilder &b = sweep.builder;
  SmallVector<int64_t> strides = computeStrides(op.getType().getShape());
  for (auto [position, element] : llvm::enumerate(op.getElements())) {
    Values at =
        asValues(b, getAsIndexOpFoldResult(b.getContext(),
                                           delinearize(position, strides)));
    sweep.accumulate(element, readElement(b, d, at));
  }
}

static void reverseCast(ReverseSweep &sweep, tensor::CastOp op, Value d) {
  sweep.accumulate(
      op.getSource(),
      castTensor(sweep.builder, d, getCotangentType(op.getSource().getType())));
}

static void reverseCollapse(ReverseSweep &sweep, tensor::CollapseShapeOp op,
                            Value d) {
  sweep.accumulate(op.getSrc(),
                   tensor::ExpandShapeOp::create(
                       sweep.builder, getCotangentType(op.getSrcType()), d,
                       op.getReassociationIndices(),
                       sweep.getPrimalSizes(op.getSrc())));
}

static void reverseExpand(ReverseSweep &sweep, tensor::ExpandShapeOp op,
                          Value d) {
  Value collapsed = tensor::CollapseShapeOp::create(
      sweep.builder, d, op.getReassociationIndices());
  sweep.accumulate(op.getSrc(), castTensor(sweep.builder, collapsed,
                                           getCotangentType(op.getSrcType())));
}

static void reverseReshape(ReverseSweep &sweep, tensor::ReshapeOp op, Value d) {
  ImplicitLocOpBuilder &b = sweep.builder;
  Values sizes = asValues(b, sweep.getPrimalSizes(op.getSource()));
  auto shapeType = RankedTensorType::get({static_cast<int64_t>(sizes.size())},
                                         b.getIndexType());
  Value shape = tensor::FromElementsOp::create(b, shapeType, sizes);
  sweep.accumulate(
      op.getSource(),
      tensor::ReshapeOp::create(b, getCotangentType(op.getSource().getType()),
                                d, shape));
}

static void reverseCopy(ReverseSweep &sweep, bufferization::AllocTensorOp op,
                        Value d) {
  sweep.accumulate(op.getCopy(), d);
}

void addTensorRules(RuleTable &table) {
  addLinearRule(table, reverseCast);
  addLinearRule(table, reverseCollapse);
  addLinearRule(table, reverseCopy);
  addLinearRule(table, reverseExpand);
  addLinearRule(table, reverseExtract);
  addLinearRule(table, reverseExtractSlice);
  addLinearRule(table, reverseFromElements);
  addLinearRule(table, reverseInsert);
  addLinearRule(table, reverseInsertSlice);
  addLinearRule(table, reverseReshape);
  // Active only as a buffer that shares a class with active ones.
  table.add<ub::PoisonOp>({repeatOnTangents, [](auto &, Operation *) {}});
}

} // namespace pipeline_run::differentiate
