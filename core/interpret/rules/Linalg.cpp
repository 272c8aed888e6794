// One rule runs every structured op, from its indexing maps and its body.

#include "core/interpret/rules/Loops.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace mlir;
using namespace mlir::linalg;

namespace pipeline_run::interpret {
namespace {

/// How a structured op reaches one of its operands.
struct Access {
  int64_t getPosition(const Evaluation &e, ArrayRef<int64_t> point) const {
    if (!map)
      return view.getPosition(point);
    Indices indices = evaluate(e, map, point);
    e.checkBounds(view, indices);
    return view.getPosition(indices);
  }

  /// Without a buffer, the operand is `scalar` at every point.
  View view;
  Datum scalar;
  /// Null if the view has been given one stride for each loop.
  AffineMap map;
};

/// Each loop is as long as the dimensions that it indexes directly.
Indices getTripCounts(const Evaluation &e, ArrayRef<Access> accesses) {
  Indices counts(accesses.front().map.getNumDims(), -1);
  for (const Access &access : accesses) {
    for (auto [index, size] :
         llvm::zip(access.map.getResults(), access.view.sizes)) {
      auto loop = dyn_cast<AffineDimExpr>(index);
      if (!loop)
        continue;
      int64_t &count = counts[loop.getPosition()];
      if (count >= 0 && count != size)
        e.undefined("the operands disagree on the length of loop " +
                    Twine(loop.getPosition()) + ": " + Twine(count) + " and " +
                    Twine(size));
      count = size;
    }
  }
  return counts;
}

/// A map that only picks loops stays in bounds, and folds into the strides.
void foldMapIntoStrides(Access &access) {
  if (!llvm::all_of(access.map.getResults(), llvm::IsaPred<AffineDimExpr>))
    return;
  Indices strides(access.map.getNumDims());
  for (auto [i, stride] : llvm::enumerate(access.view.strides))
    strides[access.map.getDimPosition(i)] += stride;
  access.view.strides = strides;
  access.map = {};
}

void runStructured(Evaluation e) {
  auto op = cast<LinalgOp>(e.getOp());
  SmallVector<Access, 4> accesses;
  Data results;
  for (auto [operand, map] :
       llvm::zip(op->getOpOperands(), op.getIndexingMapsArray())) {
    Access &access = accesses.emplace_back(Access{{}, {}, map});
    Type type = operand.get().getType();
    if (isa<TensorType>(type) && op.isDpsInit(&operand))
      results.push_back(access.view = e.takeWritable(operand.get()));
    else if (isa<TensorType, MemRefType>(type))
      access.view = e.view(operand.get());
    else
      access.scalar = e[operand.get()];
  }
  Indices counts = getTripCounts(e, accesses), point(counts.size());
  llvm::for_each(accesses, foldMapIntoStrides);
  uint64_t work = e.instruction.regions[0][0].instructions.size();
  for (int64_t count : counts)
    work = llvm::SaturatingMultiply<uint64_t>(work, count);
  e.machine.foresee(work, op);

  ArrayRef<Access> read =
      ArrayRef(accesses).take_front(op.getBlock()->getNumArguments());
  ArrayRef<Access> written = ArrayRef(accesses).take_back(op.getNumDpsInits());
  llvm::SaveAndRestore<ArrayRef<int64_t>> inside(e.machine.iteration, point);
  Data data;
  for (bool more = !llvm::is_contained(counts, 0); more;
       more = advance(point, counts)) {
    data.clear();
    for (const Access &access : read)
      data.push_back(access.view.buffer
                         ? e.loadAt(access.view, access.getPosition(e, point))
                         : access.scalar);
    e.run(0, data);
    for (size_t i = 0; i < written.size(); ++i)
      e.storeAt(written[i].view, written[i].getPosition(e, point), data[i]);
  }
  e.setAll(results);
}

/// Has `fill` write the init of an op that has one.
void writeInit(const Evaluation &e, Value init,
               function_ref<void(const View &)> fill) {
  if (!isa<TensorType>(init.getType()))
    return fill(e.view(init));
  View result = e.takeWritable(init);
  fill(result);
  e.set(std::move(result));
}

void softmax(SoftmaxOp op, const Evaluation &e, const View &output) {
  const View &input = e.view(op.getInput());
  e.copy(input, output);
  Indices order = llvm::to_vector<6>(llvm::seq(input.getRank()));
  std::swap(order[op.getDimension()], order.back());
  View rows = output.permute(order);
  forEachIndex(ArrayRef(rows.sizes).drop_back(), [&](ArrayRef<int64_t> at) {
    View row = rows.at(at);
    SmallVector<double> values;
    Taint taint = 0;
    double largest = -HUGE_VAL, sum = 0;
    for (int64_t i : llvm::seq(row.sizes.front())) {
      Scalar scalar = e.load(row, i).scalar;
      taint = std::max(taint, scalar.taint);
      largest = std::max(largest,
                         values.emplace_back(row.element.toReal(scalar.low)));
    }
    for (double &value : values)
      sum += value = std::exp(value - largest);
    for (int64_t i : llvm::seq(row.sizes.front()))
      e.store(row, i, Scalar{row.element.from(values[i] / sum).low, 0, taint});
  });
}

/// Calls `visit` with the indices of each element of `packed`, and those of the
/// same element in `plain`, which are none for padding.
template <typename Op>
void forEachPacked(
    Op op, const Evaluation &e, const View &packed, const View &plain,
    function_ref<void(ArrayRef<int64_t>, const Indices *)> visit) {
  Indices tiles = e.indices(op.getStaticInnerTiles(), op.getInnerTiles());
  size_t rank = plain.getRank();
  if (ArrayRef(packed.sizes).drop_front(rank) != ArrayRef(tiles))
    e.undefined("the shape " + formatIndices(packed.sizes) +
                " does not end in the tile " + formatIndices(tiles));
  ArrayRef<int64_t> order = op.getOuterDimsPerm();
  forEachIndex(packed.sizes, [&](ArrayRef<int64_t> at) {
    Indices indices(rank);
    for (size_t i : llvm::seq(rank))
      indices[order.empty() ? i : order[i]] = at[i];
    for (auto [dimension, tile, inner] :
         llvm::zip(op.getInnerDimsPos(), tiles, at.drop_front(rank)))
      indices[dimension] = indices[dimension] * tile + inner;
    visit(at, llvm::all_of_zip(indices, plain.sizes, std::less()) ? &indices
                                                                  : nullptr);
  });
}

void pack(PackOp op, const Evaluation &e, const View &packed) {
  const View &plain = e.view(op.getSource());
  forEachPacked(
      op, e, packed, plain, [&](ArrayRef<int64_t> at, const Indices *from) {
        if (!from && !op.getPaddingValue())
          e.undefined("a tile is incomplete, and there is no padding value");
        e.store(packed, at,
                from ? e.load(plain, *from) : e[op.getPaddingValue()]);
      });
}

void unpack(UnPackOp op, const Evaluation &e, const View &plain) {
  const View &packed = e.view(op.getSource());
  forEachPacked(op, e, packed, plain,
                [&](ArrayRef<int64_t> at, const Indices *to) {
                  if (to)
                    e.store(plain, *to, e.load(packed, at));
                });
}

} // namespace

void addLinalgRules(Rules &rules) {
  rules.findByInterface = [](OperationName name) -> Rule {
    return name.hasInterface<LinalgOp>() ? runStructured : nullptr;
  };
  rules.addInert<linalg::YieldOp>();
  rules.add<IndexOp>([](IndexOp op, Evaluation e) {
    e.set(Datum::ofIndex(e.machine.iteration[op.getDim()]));
  });
  rules.add<SoftmaxOp>([](SoftmaxOp op, Evaluation e) {
    writeInit(e, op.getOutput(), [&](const View &to) { softmax(op, e, to); });
  });
  rules.add<PackOp>([](PackOp op, Evaluation e) {
    writeInit(e, op.getDest(), [&](const View &to) { pack(op, e, to); });
  });
  rules.add<UnPackOp>([](UnPackOp op, Evaluation e) {
    writeInit(e, op.getDest(), [&](const View &to) { unpack(op, e, to); });
  });
}

} // namespace pipeline_run::interpret
