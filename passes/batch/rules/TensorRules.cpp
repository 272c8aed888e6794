// A batched tensor op is mostly the same op with the lane axis in front:
//
//   tensor.extract_slice %t[%i] [3] [1]
//     =>   tensor.extract_slice %ts[0, %i] [LANES, 3] [1, 1]
//
// Where offsets differ by lane, a read becomes a gather, and a write a loop.
//
// Each op has `getSizeOperands`, the operands whose contents decide its
// result's shape, and `batchOp`, which may assume that those are shared.

#include "passes/batch/rewrite/LaneGeneric.h"
#include "passes/batch/rules/Rules.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Arith/Utils/Utils.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace mlir;

namespace pipeline_run::batch {

static Values getSizeOperands(Operation *) { return {}; }

static Values getValues(ArrayRef<OpFoldResult> mixed) {
  return decomposeMixedValues(mixed).second;
}

static Sizes lookupShared(ArrayRef<OpFoldResult> mixed, Batcher &batcher) {
  return llvm::map_to_vector(mixed, [&](OpFoldResult entry) -> OpFoldResult {
    auto value = dyn_cast<Value>(entry);
    return value ? batcher.lookup(value) : entry;
  });
}

/// The sizes of the result of `op`, whose size operands are its dynamic sizes.
static Sizes lookupResultSizes(Operation *op, ValueRange dynamicSizes,
                               Batcher &batcher) {
  auto type = cast<RankedTensorType>(op->getResult(0).getType());
  return lookupShared(
      getMixedValues(type.getShape(), dynamicSizes, op->getContext()), batcher);
}

static RankedTensorType getBatchedResultType(Operation *op, Batcher &batcher) {
  return cast<RankedTensorType>(
      batcher.getBatchedType(op->getResult(0).getType()));
}

//===----------------------------------------------------------------------===//
// New tensors
//===----------------------------------------------------------------------===//

static Values getSizeOperands(tensor::EmptyOp op) {
  return op.getDynamicSizes();
}

static Value batchOp(tensor::EmptyOp op, Batcher &batcher) {
  return createRows(batcher.getBuilder(), batcher.getLaneCount(), op.getType(),
                    lookupResultSizes(op, op.getDynamicSizes(), batcher));
}

static Values getSizeOperands(bufferization::AllocTensorOp op) {
  return op.getDynamicSizes();
}

static Value batchOp(bufferization::AllocTensorOp op, Batcher &batcher) {
  if (op.getCopy())
    return batcher.lookupBatched(op.getCopy());
  return createRows(batcher.getBuilder(), batcher.getLaneCount(), op.getType(),
                    lookupResultSizes(op, op.getDynamicSizes(), batcher));
}

static Values getSizeOperands(tensor::SplatOp op) {
  return op.getDynamicSizes();
}

static Value batchOp(tensor::SplatOp op, Batcher &batcher) {
  LaneGeneric generic(batcher, op.getType().getRank());
  generic.addNewOutput(op,
                       lookupResultSizes(op, op.getDynamicSizes(), batcher));
  return generic.finish(generic.lookup(op.getInput())).front();
}

/// A batch like `result` with the elements that `body` yields for each index.
static Value generate(Value result, ArrayRef<OpFoldResult> sizes, Block &body,
                      Batcher &batcher) {
  LaneGeneric generic(batcher, sizes.size());
  generic.addNewOutput(result, sizes);
  for (BlockArgument index : body.getArguments())
    generic.map(index, generic.getIndex(index.getArgNumber()));
  return generic.finish(generic.cloneBlock(body)).front();
}

static Values getSizeOperands(tensor::GenerateOp op) {
  return op.getDynamicExtents();
}

static Value batchOp(tensor::GenerateOp op, Batcher &batcher) {
  return generate(op, lookupResultSizes(op, op.getDynamicExtents(), batcher),
                  op.getBody().front(), batcher);
}

//===----------------------------------------------------------------------===//
// Elements and slices
//===----------------------------------------------------------------------===//

/// `slice` in every lane. Its sizes are values of the batched function; its
/// offsets and strides are the original's.
static Slice addLaneAxis(const Slice &slice, Batcher &batcher) {
  Builder &b = batcher.getBuilder();
  return {prepend(b.getIndexAttr(0), lookupShared(slice.offsets, batcher)),
          prepend(batcher.getLaneCount(), slice.sizes),
          prepend(b.getIndexAttr(1), lookupShared(slice.strides, batcher))};
}

/// Writes each lane of `parts` into that lane of `batch`. `slice` is as for
/// `addLaneAxis`, but its offsets and strides may vary.
static Value insertSlices(Value parts, Type partType, Value batch,
                          const Slice &slice, Batcher &batcher) {
  ImplicitLocOpBuilder &b = batcher.getBuilder();
  const Variations &variations = batcher.getVariations();
  if (!variations.anyVaries(getValues(slice.offsets)) &&
      !variations.anyVaries(getValues(slice.strides)))
    return insertSlice(b, parts, batch, addLaneAxis(slice, batcher));

  OpFoldResult one = b.getIndexAttr(1);
  auto insert = [&](Value lane, ValueRange carried) -> Values {
    auto inLane = [&](OpFoldResult first, ArrayRef<OpFoldResult> originals) {
      Sizes entries = prepend(first, lookupShared(originals, batcher));
      for (OpFoldResult &entry : entries)
        if (auto value = dyn_cast<Value>(entry);
            value && !isScalar(value.getType()))
          entry = readRow(b, value, lane, b.getIndexType());
      return entries;
    };
    Value part = readRow(b, parts, lane, partType);
    Sizes at = inLane(lane, slice.offsets);
    if (!isa<TensorType>(partType))
      return {writeElement(b, part, carried[0], asValues(b, at))};
    return {insertSlice(
        b, part, carried[0],
        {at, prepend(one, slice.sizes), inLane(one, slice.strides)})};
  };
  return createFor(b, batcher.getLaneCount(), batch, insert).front();
}

static Value insertElements(Value original, Value batch,
                            ArrayRef<OpFoldResult> indices, Batcher &batcher) {
  Sizes ones(indices.size(), batcher.getBuilder().getIndexAttr(1));
  return insertSlices(batcher.lookupBatched(original), original.getType(),
                      batch, {Sizes(indices), ones, ones}, batcher);
}

static Value batchOp(tensor::InsertOp op, Batcher &batcher) {
  Sizes indices(op.getIndices().begin(), op.getIndices().end());
  return insertElements(op.getScalar(), batcher.lookupBatched(op.getDest()),
                        indices, batcher);
}

static Value batchOp(tensor::FromElementsOp op, Batcher &batcher) {
  Value batch = createRows(batcher.getBuilder(), batcher.getLaneCount(),
                           op.getType(), lookupResultSizes(op, {}, batcher));
  SmallVector<int64_t> strides = computeStrides(op.getType().getShape());
  for (auto [position, element] : llvm::enumerate(op.getElements()))
    batch = insertElements(
        element, batch,
        getAsIndexOpFoldResult(op.getContext(), delinearize(position, strides)),
        batcher);
  return batch;
}

static Value batchOp(tensor::InsertSliceOp op, Batcher &batcher) {
  // The source has these sizes, even where the operands for them seem to vary.
  Sizes sourceSizes = lookupSizes(op.getSource(), batcher);
  Values dynamicSizes = getValues(sourceSizes);
  Value parts = batcher.lookupBatched(op.getSource());
  return insertSlices(
      parts, op.getSourceType(), batcher.lookupBatched(op.getDest()),
      {op.getMixedOffsets(),
       getMixedValues(op.getStaticSizes(), dynamicSizes, op.getContext()),
       op.getMixedStrides()},
      batcher);
}

static Values getSizeOperands(tensor::ExtractSliceOp op) {
  return op.getSizes();
}

/// Reads a slice that lies elsewhere in each lane, element by element.
static Value gatherSlices(tensor::ExtractSliceOp op, Batcher &batcher) {
  LaneGeneric generic(batcher, op.getType().getRank());
  generic.addNewOutput(op, lookupResultSizes(op, op.getSizes(), batcher));
  ImplicitLocOpBuilder &body = generic.getBuilder();
  auto inLane = [&](OpFoldResult entry) {
    auto value = dyn_cast<Value>(entry);
    return value ? generic.lookup(value) : asValue(body, entry);
  };

  llvm::SmallBitVector dropped = op.getDroppedDims();
  Values indices;
  unsigned loop = 0;
  for (auto [dim, offset, stride] :
       llvm::enumerate(op.getMixedOffsets(), op.getMixedStrides())) {
    Value index = inLane(offset);
    if (!dropped[dim]) {
      Value position = generic.getIndex(loop++);
      Value distance =
          body.createOrFold<arith::MulIOp>(position, inLane(stride));
      index = body.createOrFold<arith::AddIOp>(index, distance);
    }
    indices.push_back(index);
  }
  Value element =
      tensor::ExtractOp::create(body, generic.lookup(op.getSource()), indices);
  return generic.finish(element).front();
}

static Value batchOp(tensor::ExtractSliceOp op, Batcher &batcher) {
  if (batcher.getVariations().anyVaries(op->getOperands().drop_front()))
    return gatherSlices(op, batcher);
  Slice slice(op);
  slice.sizes = lookupShared(slice.sizes, batcher);
  return extractSlice(batcher.getBuilder(), batcher.lookup(op.getSource()),
                      addLaneAxis(slice, batcher),
                      getBatchedResultType(op, batcher).getShape());
}

//===----------------------------------------------------------------------===//
// Padding and concatenation
//===----------------------------------------------------------------------===//

/// Where the result's size is static, a lane's padding may shift freely.
static Values getSizeOperands(tensor::PadOp op) {
  Sizes amounts;
  for (auto [size, low, high] : llvm::zip_equal(
           op.getType().getShape(), op.getMixedLowPad(), op.getMixedHighPad()))
    if (ShapedType::isDynamic(size))
      amounts.append({low, high});
  return getValues(amounts);
}

/// Generates the padding everywhere, and inserts the source.
static Value padEachLane(tensor::PadOp op, Batcher &batcher) {
  ImplicitLocOpBuilder &b = batcher.getBuilder();
  Sizes sourceSizes = lookupSizes(op.getSource(), batcher), sizes;
  for (auto [known, size, low, high] :
       llvm::zip_equal(op.getType().getShape(), sourceSizes,
                       op.getMixedLowPad(), op.getMixedHighPad())) {
    if (ShapedType::isStatic(known)) {
      sizes.push_back(b.getIndexAttr(known));
      continue;
    }
    Value total = asValue(b, size);
    for (OpFoldResult amount : lookupShared({low, high}, batcher))
      total = b.createOrFold<arith::AddIOp>(total, asValue(b, amount));
    sizes.push_back(total);
  }
  Value padding = generate(op, sizes, op.getRegion().front(), batcher);
  Slice interior(b, sourceSizes);
  interior.offsets = op.getMixedLowPad();
  return insertSlices(batcher.lookupBatched(op.getSource()), op.getSourceType(),
                      padding, interior, batcher);
}

static Value batchOp(tensor::PadOp op, Batcher &batcher) {
  SetVector<Value> captured;
  getUsedValuesDefinedAbove(op.getRegion(), captured);
  const Variations &variations = batcher.getVariations();
  if (variations.anyVaries(captured.getArrayRef()) ||
      variations.anyVaries(op->getOperands().drop_front()))
    return padEachLane(op, batcher);

  ImplicitLocOpBuilder &b = batcher.getBuilder();
  // `getMixedLowPad` would fold constants, which the type may not reflect.
  auto amounts = [&](ArrayRef<int64_t> known, ValueRange dynamic) {
    return prepend(b.getIndexAttr(0),
                   lookupShared(getMixedValues(known, dynamic, b), batcher));
  };
  auto batched = tensor::PadOp::create(
      b, getBatchedResultType(op, batcher), batcher.lookup(op.getSource()),
      amounts(op.getStaticLow(), op.getLow()),
      amounts(op.getStaticHigh(), op.getHigh()), op.getNofold());
  IRMapping copies;
  for (Value value : captured)
    copies.map(value, batcher.lookup(value));
  op.getRegion().cloneInto(&batched.getRegion(), copies);
  batched.getRegion().front().insertArgument(0U, b.getIndexType(), b.getLoc());
  return batched;
}

static Value batchOp(tensor::ConcatOp op, Batcher &batcher) {
  auto batched = cast<tensor::ConcatOp>(cloneBatched(op, batcher));
  batched.setDim(op.getDim() + 1);
  return batched;
}

//===----------------------------------------------------------------------===//
// Casts and reshapes
//===----------------------------------------------------------------------===//

static Value batchOp(CastOpInterface op, Batcher &batcher) {
  return cloneBatched(op, batcher)->getResult(0);
}

/// The groups of a reshape between batches. A lane of rank 0 has no group for
/// the unit dimensions of the other side, so they join the lane dimension.
static SmallVector<ReassociationIndices>
addLaneGroup(SmallVector<ReassociationIndices> groups, int64_t expandedRank) {
  if (groups.empty())
    return {llvm::to_vector<2>(llvm::seq(expandedRank + 1))};
  for (ReassociationIndices &group : groups)
    for (int64_t &dim : group)
      ++dim;
  groups.insert(groups.begin(), ReassociationIndices{0});
  return groups;
}

static Value batchOp(tensor::CollapseShapeOp op, Batcher &batcher) {
  return tensor::CollapseShapeOp::create(
      batcher.getBuilder(), getBatchedResultType(op, batcher),
      batcher.lookup(op.getSrc()),
      addLaneGroup(op.getReassociationIndices(), op.getSrcType().getRank()));
}

static Values getSizeOperands(tensor::ExpandShapeOp op) {
  return op.getOutputShape();
}

static Value batchOp(tensor::ExpandShapeOp op, Batcher &batcher) {
  return tensor::ExpandShapeOp::create(
      batcher.getBuilder(), getBatchedResultType(op, batcher),
      batcher.lookup(op.getSrc()),
      addLaneGroup(op.getReassociationIndices(), op.getType().getRank()),
      prepend(batcher.getLaneCount(),
              lookupShared(op.getMixedOutputShape(), batcher)));
}

static Values getSizeOperands(tensor::ReshapeOp op) {
  return op.getType().hasStaticShape() ? Values() : Values{op.getShape()};
}

static Value batchOp(tensor::ReshapeOp op, Batcher &batcher) {
  ImplicitLocOpBuilder &b = batcher.getBuilder();
  Values shape = {asValue(b, batcher.getLaneCount())};
  for (auto [dim, size] : llvm::enumerate(op.getType().getShape())) {
    if (ShapedType::isStatic(size)) {
      shape.push_back(createIndex(b, size));
      continue;
    }
    Value entry = b.createOrFold<tensor::ExtractOp>(
        batcher.lookup(op.getShape()), createIndex(b, dim));
    shape.push_back(getValueOrCreateCastToIndexLike(b, b.getLoc(),
                                                    b.getIndexType(), entry));
  }
  Value source = batcher.lookupBatched(op.getSource());
  return tensor::ReshapeOp::create(b, getBatchedResultType(op, batcher), source,
                                   tensor::FromElementsOp::create(b, shape));
}

namespace {

template <typename OpT>
struct TensorRule : BatchableOpInterface::ExternalModel<TensorRule<OpT>, OpT> {
  void inferVariation(Operation *op, Variations &variations) const {
    variations.inferFromInputs(op, getSizeOperands(cast<OpT>(op)));
  }

  LogicalResult batch(Operation *op, Batcher &batcher) const {
    auto isUnranked = llvm::IsaPred<UnrankedTensorType>;
    if (batcher.getVariations().anyVaries(getSizeOperands(cast<OpT>(op))) ||
        llvm::any_of(op->getOperandTypes(), isUnranked))
      return failure();
    batcher.map(op->getResults(), batchOp(cast<OpT>(op), batcher));
    return success();
  }
};

/// With shared indices, the lanes' elements form a slice of the batch.
struct ExtractRule
    : BatchableOpInterface::ExternalModel<ExtractRule, tensor::ExtractOp> {
  bool isLanewise(Operation *op, const Variations &variations) const {
    return variations.anyVaries(cast<tensor::ExtractOp>(op).getIndices());
  }

  LogicalResult batch(Operation *op, Batcher &batcher) const {
    auto extract = cast<tensor::ExtractOp>(op);
    ImplicitLocOpBuilder &b = batcher.getBuilder();
    Sizes indices(extract.getIndices().begin(), extract.getIndices().end());
    Sizes ones(indices.size(), b.getIndexAttr(1));
    Value elements = batcher.lookup(extract.getTensor());
    if (!indices.empty())
      elements =
          extractSlice(b, elements, addLaneAxis({indices, ones, ones}, batcher),
                       getBatchedResultType(op, batcher).getShape());
    batcher.map(op->getResults(), elements);
    return success();
  }
};

/// The lanes of a batch have one shape, so its sizes and rank are shared.
template <typename OpT>
struct ShapeQueryRule
    : BatchableOpInterface::ExternalModel<ShapeQueryRule<OpT>, OpT> {
  void inferVariation(Operation *op, Variations &variations) const {
    if (isLanewise(op, variations))
      variations.inferFromInputs(op, {});
  }

  bool isLanewise(Operation *op, const Variations &variations) const {
    return variations.anyVaries(op->getOperands().drop_front());
  }

  LogicalResult batch(Operation *op, Batcher &batcher) const {
    ImplicitLocOpBuilder &b = batcher.getBuilder();
    Value source = op->getOperand(0), result;
    if (auto dim = dyn_cast<tensor::DimOp>(op))
      result = b.createOrFold<tensor::DimOp>(
          batcher.lookup(source),
          b.createOrFold<arith::AddIOp>(batcher.lookup(dim.getIndex()),
                                        createIndex(b, 1)));
    else
      result = createIndex(b, cast<TensorType>(source.getType()).getRank());
    batcher.map(op->getResults(), result);
    return success();
  }
};

} // namespace

template <template <typename> class Rule, typename... Ops>
static void attach(MLIRContext *context) {
  (Ops::template attachInterface<Rule<Ops>>(*context), ...);
}

void registerTensorRules(DialectRegistry &registry) {
  registry.addExtension(+[](MLIRContext *context, tensor::TensorDialect *) {
    using namespace tensor;
    attach<TensorRule, BitcastOp, CastOp, CollapseShapeOp, ConcatOp, EmptyOp,
           ExpandShapeOp, ExtractSliceOp, FromElementsOp, GenerateOp, InsertOp,
           InsertSliceOp, PadOp, ReshapeOp, SplatOp>(context);
    attach<ShapeQueryRule, DimOp, RankOp>(context);
    ExtractOp::attachInterface<ExtractRule>(*context);
  });
  registry.addExtension(
      +[](MLIRContext *context, bufferization::BufferizationDialect *) {
        attach<TensorRule, bufferization::AllocTensorOp>(context);
      });
}

} // namespace pipeline_run::batch
