// The adjoint of a gather scatters. Places may repeat, so it is a sequential
// loop, but each trip adds a whole row:
//
//   %y[i, j] = %table[%at[i], j]    =>    for i:
//                                           %dtable[%at[i], :] += %dy[i, :]

#include "passes/differentiate/rules/Gather.h"

#include "mlir/IR/IRMapping.h"

using namespace mlir;
using linalg::LinalgOp;

namespace pipeline_run::differentiate {

std::optional<Gather> Gather::match(LinalgOp op) {
  if (!op.hasPureTensorSemantics() || op->getNumResults() != 1 ||
      !op.getIndexingMapsArray().back().isIdentity() ||
      op.payloadUsesValueFromOperand(op.getDpsInitOperand(0)) ||
      !llvm::all_of(op.getIndexingMapsArray(), [](AffineMap map) {
        return map.isProjectedPermutation(/*allowZeroInResults=*/true);
      }))
    return std::nullopt;
  Gather gather;
  gather.op = op;
  Block &body = *op.getBlock();
  gather.lookUp = body.back().getOperand(0).getDefiningOp<tensor::ExtractOp>();
  if (!gather.lookUp || gather.lookUp->getBlock() != &body ||
      !gather.lookUp->hasOneUse() ||
      gather.lookUp.getTensor().getParentBlock() == &body ||
      llvm::any_of(body, [](Operation &step) {
        return step.getNumRegions() || !isMemoryEffectFree(&step);
      }))
    return std::nullopt;

  for (auto [axis, subscript] : llvm::enumerate(gather.lookUp.getIndices())) {
    auto index = subscript.getDefiningOp<linalg::IndexOp>();
    if (index && index->getBlock() == &body &&
        (gather.row.empty() || gather.row.back().first < index.getDim()) &&
        gather.runsAlongRow(index.getDim(), axis))
      gather.row.emplace_back(index.getDim(), axis);
  }
  return gather;
}

/// Whether `loop` is the subscript of `axis`, and has no part in any other.
bool Gather::runsAlongRow(unsigned loop, unsigned axis) {
  for (auto index : op.getBlock()->getOps<linalg::IndexOp>())
    for (OpOperand &use : index->getUses())
      if (index.getDim() == loop && &use != &lookUp.getIndicesMutable()[axis])
        return false;
  return op.getStaticLoopRanges()[loop] != 1 &&
         llvm::none_of(op.getDpsInputOperands(), [&](OpOperand *input) {
           return op.payloadUsesValueFromOperand(input) &&
                  op.getMatchingIndexingMap(input).isFunctionOfDim(loop);
         });
}

/// Where in the table the body looks at `point`.
Values Gather::computeSubscripts(ImplicitLocOpBuilder &b, const Values &point) {
  IRMapping values;
  for (OpOperand *input : op.getDpsInputOperands()) {
    if (!op.payloadUsesValueFromOperand(input))
      continue;
    Values at;
    for (AffineExpr subscript : op.getMatchingIndexingMap(input).getResults()) {
      auto loop = dyn_cast<AffineDimExpr>(subscript);
      at.push_back(loop ? point[loop.getPosition()] : createIndex(b, 0));
    }
    values.map(op.getMatchingBlockArgument(input),
               op.isScalar(input) ? input->get()
                                  : readElement(b, input->get(), at));
  }
  for (Operation &step : op.getBlock()->without_terminator())
    if (auto index = dyn_cast<linalg::IndexOp>(step))
      values.map(index.getResult(), point[index.getDim()]);
    else if (&step != lookUp)
      b.clone(step, values);
  return llvm::map_to_vector(lookUp.getIndices(), [&](Value subscript) {
    return values.lookupOrDefault(subscript);
  });
}

void Gather::reverse(ReverseSweep &sweep) {
  ImplicitLocOpBuilder &b = sweep.builder;
  Value table = lookUp.getTensor(), d = sweep.take(op->getResult(0));
  if (!d || !sweep.carries(table))
    return;
  Sizes extents = sweep.getPrimalSizes(op.getDpsInits()[0]);

  auto addRow = [&](Values point, Value sum) {
    for (auto [loop, axis] : row)
      point.insert(point.begin() + loop, createIndex(b, 0));
    Values at = computeSubscripts(b, point);
    if (row.empty())
      return writeElement(
          b, createAdd(b, readElement(b, sum, at), readElement(b, d, point)),
          sum, at);
    Slice from(b, Sizes(point.size(), b.getIndexAttr(1)));
    Slice to(b, Sizes(at.size(), b.getIndexAttr(1)));
    from.offsets = getAsOpFoldResult(point);
    to.offsets = getAsOpFoldResult(at);
    SmallVector<int64_t> shape;
    for (auto [loop, axis] : row) {
      from.sizes[loop] = to.sizes[axis] = extents[loop];
      shape.push_back(cast<ShapedType>(d.getType()).getDimSize(loop));
    }
    Value old = extractSlice(b, sum, to, shape);
    return insertSlice(b, createAdd(b, old, extractSlice(b, d, from, shape)),
                       sum, to);
  };
  Sizes counts = extents;
  for (auto [loop, axis] : llvm::reverse(row))
    counts.erase(counts.begin() + loop);
  sweep.accumulate(table,
                   createLoopNest(b, counts, sweep.takeOrZero(table), addRow));
}

} // namespace pipeline_run::differentiate
