#include "passes/batch/rewrite/LaneGeneric.h"

#include "passes/batch/analysis/VariationAnalysis.h"
#include "passes/support/Ops.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;

namespace pipeline_run::batch {

LaneGeneric::LaneGeneric(Batcher &batcher,
                         ArrayRef<utils::IteratorType> laneIterators)
    : batcher(batcher),
      body(batcher.getBuilder().getLoc(), batcher.getBuilder().getContext()),
      iterators{utils::IteratorType::parallel} {
  llvm::append_range(iterators, laneIterators);
  body.setInsertionPointToEnd(block.get());
  lane = linalg::IndexOp::create(body, 0);
}

LaneGeneric::LaneGeneric(Batcher &batcher, unsigned rank)
    : LaneGeneric(batcher, SmallVector<utils::IteratorType>(
                               rank, utils::IteratorType::parallel)) {}

/// `map` under the lane loop, which a batch has as its first dimension.
static AffineMap addLaneLoop(AffineMap map, bool isBatch) {
  map = map.shiftDims(1);
  return isBatch ? map.insertResult(getAffineDimExpr(0, map.getContext()), 0)
                 : map;
}

static Type getElementType(Value value) {
  auto tensor = dyn_cast<TensorType>(value.getType());
  return tensor ? tensor.getElementType() : value.getType();
}

Value LaneGeneric::addInput(Value original, AffineMap map) {
  Value input = batcher.lookup(original);
  inputs.push_back(input);
  inputMaps.push_back(addLaneLoop(map, input.getType() != original.getType()));
  return block->insertArgument(inputs.size() - 1, getElementType(input),
                               original.getLoc());
}

Value LaneGeneric::addOutput(Value batch, AffineMap map) {
  outputs.push_back(batch);
  outputMaps.push_back(addLaneLoop(map, /*isBatch=*/true));
  return block->addArgument(getElementType(batch), body.getLoc());
}

void LaneGeneric::addNewOutput(Value original, ArrayRef<OpFoldResult> sizes) {
  addOutput(createRows(batcher.getBuilder(), batcher.getLaneCount(),
                       original.getType(), sizes),
            body.getMultiDimIdentityMap(sizes.size()));
}

Value LaneGeneric::getIndex(unsigned loop) {
  return linalg::IndexOp::create(body, loop + 1);
}

void LaneGeneric::map(Value original, Value value) {
  mapping.map(original, value);
}

Value LaneGeneric::lookup(Value original) {
  if (Value known = mapping.lookupOrNull(original))
    return known;
  Value value = batcher.lookup(original);
  if (value.getType() != original.getType()) {
    if (isScalar(original.getType()))
      value = addInput(
          original, AffineMap::get(iterators.size() - 1, 0, body.getContext()));
    else
      value =
          slices.emplace_back(readRow(body, value, lane, original.getType()));
  }
  mapping.map(original, value);
  return value;
}

void LaneGeneric::clone(Operation &op) {
  for (Value input : getInputs(&op))
    lookup(input);
  if (auto index = dyn_cast<linalg::IndexOp>(body.clone(op, mapping)))
    index.setDim(index.getDim() + 1);
}

Values LaneGeneric::cloneBlock(Block &original) {
  for (Operation &op : original.without_terminator())
    clone(op);
  return llvm::map_to_vector(original.getTerminator()->getOperands(),
                             [&](Value yielded) { return lookup(yielded); });
}

/// Has `tensor.extract` and `tensor.dim` bypass the slices, which leaves most
/// bodies with nothing but scalars:
///
///   %row = tensor.extract_slice %batch[%lane, 0]
///   tensor.extract %row[%i]          =>   tensor.extract %batch[%lane, %i]
void LaneGeneric::readBatchesDirectly() {
  for (Value slice : slices) {
    Value batch = slice.getDefiningOp<tensor::ExtractSliceOp>().getSource();
    for (OpOperand &use : llvm::make_early_inc_range(slice.getUses())) {
      if (auto dim = dyn_cast<tensor::DimOp>(use.getOwner())) {
        ImplicitLocOpBuilder b(dim.getLoc(), dim);
        dim.getIndexMutable().set(
            b.createOrFold<arith::AddIOp>(dim.getIndex(), createIndex(b, 1)));
        use.set(batch);
      } else if (auto extract = dyn_cast<tensor::ExtractOp>(use.getOwner())) {
        use.set(batch);
        extract->insertOperands(1, lane);
      }
    }
  }
}

Values LaneGeneric::finish(ValueRange elements) {
  linalg::YieldOp::create(body, elements);
  readBatchesDirectly();
  llvm::append_range(inputMaps, outputMaps);
  auto generic = linalg::GenericOp::create(
      batcher.getBuilder(), ValueRange(outputs).getTypes(), inputs, outputs,
      inputMaps, iterators);
  generic.getRegion().push_back(block.release());
  return generic.getResults();
}

} // namespace pipeline_run::batch
