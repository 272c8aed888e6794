#include "passes/differentiate/tape/Tape.h"

#include "passes/differentiate/Junction.h"
#include "passes/differentiate/tape/Residuals.h"
#include "passes/differentiate/tape/Stack.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Interfaces/DestinationStyleOpInterface.h"

using namespace mlir;

namespace pipeline_run::differentiate {

/// Converts a count, which is never negative, to or from `index`.
static Value castCount(Emitter &b, Value count, Type type) {
  if (count.getType() == type)
    return count;
  return b.createOrFold<arith::IndexCastUIOp>(type, count);
}

Trips::Trips(scf::ForOp loop) : loop(loop) {
  Value lower = loop.getLowerBound(), upper = loop.getUpperBound();
  Emitter b(loop.getLoc(), loop);
  // A step that isn't constant may be zero where the loop is never reached.
  auto isKnownBefore = [&](scf::ForOp outer) {
    return loop.getConstantStep() &&
           llvm::all_of(ValueRange{lower, upper, loop.getStep()},
                        [&](Value bound) {
                          return bound.getParentRegion()->isProperAncestor(
                              &outer.getRegion());
                        });
  };
  for (auto outer = dyn_cast<scf::ForOp>(loop->getParentOp());
       outer && isKnownBefore(outer);
       outer = dyn_cast<scf::ForOp>(outer->getParentOp()))
    b.setInsertionPoint(outer);

  // The distance between the bounds always fits if it is read as unsigned.
  Value end = loop.getUnsignedCmp()
                  ? b.createOrFold<arith::MaxUIOp>(lower, upper)
                  : b.createOrFold<arith::MaxSIOp>(lower, upper);
  Value distance = b.createOrFold<arith::SubIOp>(end, lower);
  count =
      castCount(b, b.createOrFold<arith::CeilDivUIOp>(distance, loop.getStep()),
                b.getIndexType());
}

Value Trips::current(Emitter &b) const {
  scf::ForOp op = loop;
  Value distance =
      b.createOrFold<arith::SubIOp>(op.getInductionVar(), op.getLowerBound());
  return castCount(b, b.createOrFold<arith::DivUIOp>(distance, op.getStep()),
                   b.getIndexType());
}

Value Trips::inductionVar(Emitter &b, Value number) const {
  scf::ForOp op = loop;
  Value distance = b.createOrFold<arith::MulIOp>(
      castCount(b, number, op.getStep().getType()), op.getStep());
  return b.createOrFold<arith::AddIOp>(distance, op.getLowerBound());
}

Value Trips::undoneBy(Emitter &b, scf::ForOp twin) const {
  Value last = b.createOrFold<arith::SubIOp>(count, indexConstant(b, 1));
  return arith::SubIOp::create(b, last, twin.getInductionVar());
}

/// Follows a size of `tensor` back through ops that keep it, up to a tensor
/// whose origin doesn't tell, or up to the index that it was created with.
static Value originOfSize(Value tensor, unsigned axis) {
  auto result = dyn_cast<OpResult>(tensor);
  Operation *op = tensor.getDefiningOp();
  if (auto destination = dyn_cast_if_present<DestinationStyleOpInterface>(op))
    return originOfSize(destination.getTiedOpOperand(result)->get(), axis);
  if (!isa_and_present<tensor::EmptyOp, tensor::ExtractSliceOp>(op))
    return tensor;

  auto slice = dyn_cast<tensor::ExtractSliceOp>(op);
  ValueRange dynamicSizes = slice ? slice.getSizes() : op->getOperands();
  auto type = cast<RankedTensorType>(tensor.getType());
  Value size = dynamicSizes[type.getDynamicDimIndex(axis)];
  auto query = size.getDefiningOp<tensor::DimOp>();
  if (query && query.getConstantIndex() == axis &&
      query.getSource().getType().hasRank() &&
      query.getSource().getType().isDynamicDim(axis))
    return originOfSize(query.getSource(), axis);
  return size;
}

/// The sizes of `tensor`, emitted at `b`, if all trips of `loop` agree on them.
static std::optional<Sizes> invariantSizes(Emitter &b, Value tensor,
                                           scf::ForOp loop) {
  Sizes sizes;
  auto type = cast<RankedTensorType>(tensor.getType());
  for (auto [axis, size] : llvm::enumerate(type.getShape())) {
    if (ShapedType::isStatic(size)) {
      sizes.push_back(b.getIndexAttr(size));
      continue;
    }
    Value origin = originOfSize(tensor, axis);
    if (auto carried = dyn_cast<BlockArgument>(origin))
      if (OpOperand *next = loop.getTiedLoopYieldedValue(carried))
        if (isa<TensorType>(origin.getType()) &&
            originOfSize(next->get(), axis) == origin)
          origin = loop.getTiedLoopInit(carried)->get();
    if (!loop.isDefinedOutsideOfLoop(origin))
      return std::nullopt;
    sizes.push_back(origin.getType().isIndex() ? OpFoldResult(origin)
                                               : sizesOf(b, origin)[axis]);
  }
  return sizes;
}

/// Keeps `value` by means of `keep`, which takes anything that fits into a
/// memref's element. A tensor travels as a buffer of its own.
static Value keepBoxed(Value value, Emitter &restore,
                       function_ref<Value(Value)> keep) {
  if (!isa<TensorType>(value.getType()))
    return keep(value);
  Emitter save(value.getLoc(), value.getContext());
  save.setInsertionPointAfterValue(value);
  Value box = keep(copyToBuffer(save, value));
  Value tensor = copyToTensor(restore, box);
  release(restore, box);
  return tensor;
}

/// Pushes `values` at the end of `block`, and pops them at `restore`.
static void keepOnStack(ArrayRef<Value> values, Block &block, Emitter &restore,
                        IRMapping &restored) {
  SmallVector<Value> popped;
  for (Value value : values)
    restored.map(value, keepBoxed(value, restore, [&](Value element) {
                   popped.push_back(element);
                   return pop(restore, element.getType());
                 }));
  auto save = Emitter::atBlockTerminator(restore.getLoc(), &block);
  for (Value element : llvm::reverse(popped))
    push(save, element);
}

/// The innermost loops whose trip counts are all known ahead of the outermost
/// of them, so that they can share one array.
ArrayRef<Tape::Loop> Tape::rectangularNest() const {
  ArrayRef<Loop> nest = ArrayRef(loops).take_back();
  while (nest.size() < loops.size()) {
    ArrayRef<Loop> wider = ArrayRef(loops).take_back(nest.size() + 1);
    scf::ForOp outer = wider.front().trips.loop;
    if (nest.front().trips.loop->getParentOp() != outer ||
        !llvm::all_of(nest, [&](const Loop &inner) {
          return outer.isDefinedOutsideOfLoop(inner.trips.count);
        }))
      break;
    nest = wider;
  }
  return nest;
}

Value Tape::keepInBuffer(Value value, Emitter &save, Emitter &restore) {
  ArrayRef<Loop> nest = rectangularNest();
  Sizes counts;
  SmallVector<Value> savedAt, restoredAt;
  for (const Loop &loop : nest) {
    counts.push_back(getAsOpFoldResult(loop.trips.count));
    savedAt.push_back(loop.trips.current(save));
    restoredAt.push_back(loop.trips.undoneBy(restore, loop.twin));
  }
  Emitter outside(save.getLoc(), nest.front().trips.loop);
  Value buffer = newArray(outside, Storage::Buffer, counts, value.getType());
  outside.setInsertionPointAfter(nest.front().twin);
  release(outside, buffer);
  record(save, value, buffer, savedAt);
  return readElement(restore, buffer, restoredAt);
}

scf::ForOp Tape::leaveLoop() {
  auto [trips, twin] = loops.back();
  scf::ForOp loop = trips.loop;
  Location loc = loop.getLoc();
  Block &body = *loop.getBody();
  Residuals residuals(body, *twin.getBody(), activity, lastingBlock,
                      loop.getInductionVar());

  Emitter outside(loc, loop);
  auto save = Emitter::atBlockTerminator(loc, &body);
  auto restore = Emitter::atBlockBegin(loc, twin.getBody());
  IRMapping restored;
  Value undone = trips.undoneBy(restore, twin);
  restored.map(loop.getInductionVar(), trips.inductionVar(restore, undone));

  // Tensors of one shape become the rows of a tensor that the loop carries.
  SmallVector<Value> tensors, emptyTapes, filledTapes;
  for (Value value : residuals.stored) {
    std::optional<Sizes> sizes;
    if (isa<TensorType>(value.getType()))
      sizes = invariantSizes(outside, value, loop);
    if (!sizes) {
      restored.map(value, keepBoxed(value, restore, [&](Value element) {
                     return keepInBuffer(element, save, restore);
                   }));
      continue;
    }
    sizes->insert(sizes->begin(), getAsOpFoldResult(trips.count));
    tensors.push_back(value);
    emptyTapes.push_back(newArray(outside, Storage::Tensor, *sizes,
                                  getElementTypeOrSelf(value)));
  }
  for (auto [tensor, tape] : llvm::zip(tensors, emptyTapes)) {
    // Copy it at once, so that later ops may update it in place.
    Emitter early(loc, loop.getContext());
    early.setInsertionPointAfterValue(tensor);
    Value carried = body.addArgument(tape.getType(), loc);
    filledTapes.push_back(
        writeRow(early, tensor, carried, trips.current(early)));
  }
  appendOperands(loop, emptyTapes);
  appendOperands(body.getTerminator(), filledTapes);
  Operation *wider = activity.appendResults(loop, ValueRange(emptyTapes));
  for (auto [tensor, tape] :
       llvm::zip(tensors, wider->getResults().take_back(tensors.size())))
    restored.map(tensor, readRow(restore, tape, undone));

  residuals.rewire(restore, restored);
  loops.pop_back();
  return cast<scf::ForOp>(wider);
}

void Tape::connectBranches(Operation *op, Operation *twin) {
  for (unsigned index : llvm::seq(op->getNumRegions())) {
    if (op->getRegion(index).empty())
      continue;
    Block &branch = op->getRegion(index).front();
    Block &undo = twin->getRegion(index).front();
    Residuals residuals(branch, undo, activity, lastingBlock);
    // The other branches have no buffer to offer in the place of one.
    SmallVector<Value> references, values;
    for (Value value : residuals.stored)
      (isReference(value) ? references : values).push_back(value);

    for (Region &other : op->getRegions()) {
      if (other.empty()) {
        OpBuilder b(op);
        scf::IfOp::ensureTerminator(other, b, op->getLoc());
      }
      auto b = Emitter::atBlockTerminator(op->getLoc(), &other.front());
      for (Value value : values)
        appendOperands(other.front().getTerminator(),
                       &other.front() == &branch
                           ? value
                           : placeholder(b, value.getType()));
    }
    op = activity.appendResults(op, ValueRange(values));

    IRMapping restored;
    restored.map(values, op->getResults().take_back(values.size()));
    auto restore = Emitter::atBlockBegin(op->getLoc(), &undo);
    keepOnStack(references, branch, restore, restored);
    residuals.rewire(restore, restored);
  }
}

void Tape::connectByStack(Block &block, Block &twin) {
  Residuals residuals(block, twin, activity, lastingBlock);
  auto restore = Emitter::atBlockBegin(block.getParent()->getLoc(), &twin);
  IRMapping restored;
  keepOnStack(residuals.stored, block, restore, restored);
  residuals.rewire(restore, restored);
}

} // namespace pipeline_run::differentiate
