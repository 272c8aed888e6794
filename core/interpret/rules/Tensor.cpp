#include "core/interpret/rules/Views.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using namespace mlir::tensor;

namespace pipeline_run::interpret {
namespace {

void concat(ConcatOp op, const Evaluation &e) {
  uint64_t dimension = op.getDim();
  Indices shape = e.view(e.operand(0)).sizes, offsets(shape.size());
  shape[dimension] = 0;
  for (unsigned i : llvm::seq(op->getNumOperands()))
    shape[dimension] += e.view(e.operand(i)).sizes[dimension];
  View result = e.create(e.getResultElement(), shape);
  for (unsigned i : llvm::seq(op->getNumOperands())) {
    const View &part = e.view(e.operand(i));
    shape[dimension] = part.sizes[dimension];
    e.copy(part, e.slice(result, offsets, shape));
    offsets[dimension] += shape[dimension];
  }
  e.set(std::move(result));
}

void pad(PadOp op, const Evaluation &e) {
  const View &source = e.view(op.getSource());
  Indices low = e.indices(op.getStaticLow(), op.getLow());
  Indices shape = e.indices(op.getStaticHigh(), op.getHigh());
  for (auto [size, before, inner] : llvm::zip(shape, low, source.sizes))
    size += before + inner;
  e.generate(shape, [&](ArrayRef<int64_t> at) {
    Indices inside(at);
    for (auto [index, before, size] : llvm::zip(inside, low, source.sizes)) {
      index -= before;
      if (index < 0 || index >= size)
        return e.runAt(at);
    }
    return e.load(source, inside);
  });
}

/// Calls `visit` with each slice of `whole` that `coordinates` selects, and
/// with the same slice in `packed`, which may lack the unit dimensions.
void forEachSelected(const Evaluation &e, const View &whole, const View &packed,
                     const View &coordinates, ArrayRef<int64_t> dimensions,
                     function_ref<void(const View &, const View &)> visit) {
  Indices offsets(whole.getRank()), sizes = whole.sizes;
  for (int64_t dimension : dimensions)
    sizes[dimension] = 1;
  forEachIndex(ArrayRef(coordinates.sizes).drop_back(), [&](ArrayRef<int64_t>
                                                                at) {
    e.checkBounds(packed, at);
    for (auto [i, dimension] : llvm::enumerate(dimensions))
      offsets[dimension] =
          coordinates.element
              .toInteger(e.defined(
                  e.load(coordinates.at(at), static_cast<int64_t>(i)).scalar,
                  "an address"))
              .getSExtValue();
    visit(e.slice(whole, offsets, sizes), packed.at(at).reshape(sizes));
  });
}

void gather(GatherOp op, const Evaluation &e) {
  const View &source = e.view(op.getSource()), &at = e.view(op.getIndices());
  Indices shape(ArrayRef(at.sizes).drop_back());
  bool keepsUnits =
      op.getResultType().getRank() == std::ssize(shape) + source.getRank();
  for (auto [dimension, size] : llvm::enumerate(source.sizes))
    if (!llvm::is_contained(op.getGatherDims(),
                            static_cast<int64_t>(dimension)))
      shape.push_back(size);
    else if (keepsUnits)
      shape.push_back(1);
  View result = e.create(source.element, shape);
  forEachSelected(e, source, result, at, op.getGatherDims(),
                  [&](const View &part, const View &to) { e.copy(part, to); });
  e.set(std::move(result));
}

void scatter(ScatterOp op, const Evaluation &e) {
  View result = e.takeWritable(op.getDest());
  forEachSelected(
      e, result, e.toRowMajor(e.view(op.getSource())), e.view(op.getIndices()),
      op.getScatterDims(),
      [&](const View &part, const View &from) { e.copy(from, part); });
  e.set(std::move(result));
}

} // namespace

void addTensorRules(Rules &rules) {
  rules.addInert<YieldOp>();
  rules.addIdentity<CastOp>();
  rules.addElementwise<BitcastOp>([](Lane &x) { return x.in[0]; });
  rules.add<DimOp>([](DimOp, Evaluation e) { e.set(getDimension(e)); });
  rules.add<RankOp>([](RankOp op, Evaluation e) {
    e.set(Datum::ofIndex(e.view(op.getTensor()).getRank()));
  });

  rules.add<EmptyOp>([](EmptyOp op, Evaluation e) {
    e.set(e.create(e.getResultElement(), getShape(e, op.getDynamicSizes())));
  });
  rules.add<SplatOp>([](SplatOp op, Evaluation e) {
    e.set(e.splat(e.operand(0), e.getResultElement(),
                  getShape(e, op.getDynamicSizes())));
  });
  rules.add<FromElementsOp>([](FromElementsOp, Evaluation e) {
    unsigned next = 0;
    e.generate(e.getResultShape(),
               [&](ArrayRef<int64_t>) { return e.operand(next++); });
  });
  rules.add<GenerateOp>([](GenerateOp op, Evaluation e) {
    e.generate(getShape(e, op.getDynamicExtents()),
               [&](ArrayRef<int64_t> at) { return e.runAt(at); });
  });

  rules.add<ExtractOp>([](ExtractOp op, Evaluation e) {
    e.set(e.load(e.view(op.getTensor()), e.indices(op.getIndices())));
  });
  rules.add<InsertOp>([](InsertOp op, Evaluation e) {
    View result = e.takeWritable(op.getDest());
    e.store(result, e.indices(op.getIndices()), e.operand(0));
    e.set(std::move(result));
  });
  rules.add<ExtractSliceOp>([](ExtractSliceOp op, Evaluation e) {
    e.set(selectSlice(e, e.view(op.getSource()), op.getType()));
  });
  rules.add<InsertSliceOp>([](InsertSliceOp op, Evaluation e) {
    // A source that is a slice of the destination makes that shared.
    View result = e.takeWritable(op.getDest());
    e.copy(e.view(op.getSource()), selectSlice(e, result, op.getSourceType()));
    e.set(std::move(result));
  });

  rules.add<ExpandShapeOp>([](ExpandShapeOp op, Evaluation e) {
    e.set(
        expandShape(e, e.view(op.getSrc()), op.getReassociationIndices(),
                    e.indices(op.getStaticOutputShape(), op.getOutputShape())));
  });
  rules.add<CollapseShapeOp>([](CollapseShapeOp op, Evaluation e) {
    e.set(collapseShape(e, e.toRowMajor(e.view(op.getSrc())),
                        op.getReassociationIndices()));
  });
  rules.add<ReshapeOp>([](ReshapeOp op, Evaluation e) {
    e.set(reshape(e, e.toRowMajor(e.view(op.getSource())),
                  e.view(op.getShape())));
  });
  rules.add<ConcatOp>([](ConcatOp op, Evaluation e) { concat(op, e); });
  rules.add<PadOp>([](PadOp op, Evaluation e) { pad(op, e); });
  rules.add<GatherOp>([](GatherOp op, Evaluation e) { gather(op, e); });
  rules.add<ScatterOp>([](ScatterOp op, Evaluation e) { scatter(op, e); });
}

} // namespace pipeline_run::interpret
