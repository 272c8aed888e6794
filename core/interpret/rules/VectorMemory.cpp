// The ops that move vectors to and from memrefs and tensors. A lane that is
// masked off touches no memory.

#include "core/interpret/rules/Transfers.h"

#include "core/interpret/Rules.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::vector;

namespace pipeline_run::interpret {
namespace {

using At = ArrayRef<int64_t>;

/// Whether both the op's own mask and the enclosing one let a lane through.
bool isActive(const Evaluation &e, Value ownMask, At at) {
  for (const View *mask :
       {ownMask ? &e.view(ownMask) : nullptr, e.machine.mask})
    if (mask &&
        !(e.defined(e.loadAt(*mask, mask->getPosition(at)).scalar, "a mask")
              .low &
          1))
      return false;
  return true;
}

/// Calls `visit` with each lane of a transfer and its indices in `memory`, or
/// null if it is masked off or beyond the end. Where the memory holds vectors,
/// a lane is one of those.
template <typename Op>
void forEachLane(Op op, const Evaluation &e, const View &memory,
                 function_ref<void(At, const Indices *)> visit) {
  AffineMap map = op.getPermutationMap();
  Indices first = e.indices(op.getIndices());
  // The mask's dimensions are in the memory's order, and none is a broadcast.
  SmallVector<std::pair<unsigned, unsigned>> memoryToVector;
  for (auto [i, result] : llvm::enumerate(map.getResults()))
    if (auto dimension = dyn_cast<AffineDimExpr>(result))
      memoryToVector.emplace_back(dimension.getPosition(), i);
  llvm::sort(memoryToVector);

  At shape = op.getVectorType().getShape().take_front(map.getNumResults());
  forEachIndex(shape, [&](At lane) {
    Indices indices = first, inMask;
    bool isInside = true;
    for (auto [dimension, i] : memoryToVector) {
      indices[dimension] += lane[i];
      inMask.push_back(lane[i]);
      isInside &=
          indices[dimension] < memory.sizes[dimension] || op.isDimInBounds(i);
    }
    visit(lane,
          isInside && isActive(e, op.getMask(), inMask) ? &indices : nullptr);
  });
}

void read(TransferReadOp op, const Evaluation &e) {
  const View &memory = e.view(op.getBase());
  View result = e.create(e.getResultElement(), e.getResultShape());
  forEachLane(op, e, memory, [&](At lane, const Indices *from) {
    Datum value = from ? e.load(memory, *from) : e[op.getPadding()];
    if (value.view)
      e.copy(*value.view, result.at(lane));
    else
      e.store(result, lane, value);
  });
  e.set(std::move(result));
}

/// The memref that an op writes, or a tensor to become its result.
View getDestination(const Evaluation &e, Value base) {
  return e.getOp()->getNumResults() ? e.takeWritable(base) : e.view(base);
}

void write(TransferWriteOp op, const Evaluation &e) {
  View memory = getDestination(e, op.getBase());
  const View &vector = e.view(e.operand(0));
  forEachLane(op, e, memory, [&](At lane, const Indices *to) {
    if (to)
      e.store(memory, *to,
              memory.element.isScalar() ? e.load(vector, lane)
                                        : vector.at(lane));
  });
  if (op->getNumResults())
    e.set(std::move(memory));
}

/// Calls `visit` with each active lane and its position in `memory`. As in
/// `vector.load`, that may lie over the end of a row.
template <typename Op>
void forEachActive(Op op, const Evaluation &e, const View &memory,
                   function_ref<void(At, int64_t)> visit) {
  constexpr bool isIndexed = llvm::is_one_of<Op, GatherOp, ScatterOp>::value;
  constexpr bool isPacked =
      llvm::is_one_of<Op, ExpandLoadOp, CompressStoreOp>::value;
  Indices first;
  if constexpr (isIndexed)
    first = e.indices(op.getOffsets());
  else
    first = e.indices(op.getIndices());
  int64_t count = 0;
  forEachIndex(e.view(op.getMask()).sizes, [&](At lane) {
    if (!isActive(e, op.getMask(), lane))
      return;
    Indices steps(lane);
    if constexpr (isIndexed) {
      const View &offsets = e.view(op.getIndices());
      steps = {
          offsets.element
              .toInteger(e.defined(e.load(offsets, lane).scalar, "an address"))
              .getSExtValue()};
    } else if (isPacked) {
      steps = {count++};
    }
    Indices indices = first;
    for (auto [index, step] :
         llvm::zip(llvm::reverse(indices), llvm::reverse(steps)))
      index += step;
    visit(lane, memory.getPosition(indices));
  });
}

} // namespace

void addVectorMemoryRules(Rules &rules) {
  rules.add<TransferReadOp>([](auto op, Evaluation e) { read(op, e); });
  rules.add<TransferWriteOp>([](auto op, Evaluation e) { write(op, e); });
  rules.add<LoadOp>([](LoadOp op, Evaluation e) {
    loadVector(e, e.view(op.getBase()), e.indices(op.getIndices()));
  });
  rules.add<StoreOp>([](StoreOp op, Evaluation e) {
    storeVector(e, e.view(op.getBase()), e.indices(op.getIndices()),
                e.operand(0));
  });
  rules.add<MaskedLoadOp, ExpandLoadOp, GatherOp>([](auto op, Evaluation e) {
    View memory = e.view(op.getBase());
    if (isa<TensorType>(op.getBase().getType()))
      memory = e.toRowMajor(memory);
    View result = e.clone(e.view(op.getPassThru()));
    forEachActive(op, e, memory, [&](At lane, int64_t position) {
      e.store(result, lane, e.loadAt(memory, position));
    });
    e.set(std::move(result));
  });
  rules.add<MaskedStoreOp, CompressStoreOp, ScatterOp>([](auto op,
                                                          Evaluation e) {
    View memory = getDestination(e, op.getBase());
    forEachActive(op, e, memory, [&](At lane, int64_t position) {
      e.storeAt(memory, position, e.load(e.view(op.getValueToStore()), lane));
    });
    if (op->getNumResults())
      e.set(std::move(memory));
  });
  rules.add<TypeCastOp>([](TypeCastOp op, Evaluation e) {
    const View &source = e.view(op.getMemref());
    e.set(View{source.buffer, e.getResultElement(),
               source.start + source.offset * source.element.size}
              .reshape(e.getResultShape()));
  });
}

} // namespace pipeline_run::interpret
