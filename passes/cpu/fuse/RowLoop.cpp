// Runs a chain of ops on large tensors a block of rows at a time. Each op then
// finds in the cache what the one before has left, and a temporary is only as
// large as a block:
//
//   %h = matmul %x, %w               scf.for %i = 0 to 4096 step 128
//   %m = max of each row of %h         %h = matmul %x[%i, +128], %w
//   %y = exp(%h - %m)           =>     %m = max of each row of %h
//   %s = sum of all of %y              %y[%i, +128] = exp(%h - %m)
//                                      %s += sum of those rows of %y
//
// This fuses what no single loop nest can hold: a contraction with the ops
// before and after it, and a reduction with the ops that use its result.

#include "passes/cpu/contractions/Epilogue.h"
#include "passes/cpu/fuse/RowGroup.h"
#include "passes/fusion/Cost.h"
#include "passes/support/Arrays.h"
#include "passes/support/Index.h"
#include "passes/support/LoopBounds.h"
#include "passes/support/Ops.h"
#include "passes/support/Remarks.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using linalg::LinalgOp;

namespace pipeline_run::cpu {

namespace {
/// Emits one trip of the loop.
struct TripEmitter {
  TripEmitter(ImplicitLocOpBuilder &b, const RowGroup &group, Value first,
              OpFoldResult count)
      : b(b), group(group), first(first), count(count) {}

  Slice getSlice(Value tensor, unsigned axis);
  Type getBlockType(Value tensor, unsigned axis) const;
  Value takeRows(Value tensor, unsigned axis);
  Value getOperand(OpOperand &operand, RowGroup::RowAxis axis);
  void emit(const RowGroup::Member &member);

  ImplicitLocOpBuilder &b;
  const RowGroup &group;
  Value first;
  OpFoldResult count;
  /// The carried tensor that each of these destinations stands for.
  DenseMap<OpOperand *, Value> carried;
  /// For each member's result, this trip's part of it.
  IRMapping parts;
};
} // namespace

/// Asks a fill's destination instead, so that the fill may die.
static Sizes getSizesBeforeFill(ImplicitLocOpBuilder &b, Value tensor) {
  auto filled = tensor.getDefiningOp<linalg::FillOp>();
  return getSizes(b, filled ? filled.getOutputs()[0] : tensor);
}

Slice TripEmitter::getSlice(Value tensor, unsigned axis) {
  Slice slice(b, getSizesBeforeFill(b, tensor));
  slice.offsets[axis] = first;
  slice.sizes[axis] = count;
  return slice;
}

Type TripEmitter::getBlockType(Value tensor, unsigned axis) const {
  auto type = cast<RankedTensorType>(tensor.getType());
  SmallVector<int64_t> shape(type.getShape());
  shape[axis] = getConstantIntValue(count).value_or(ShapedType::kDynamic);
  return type.clone(shape);
}

Value TripEmitter::takeRows(Value tensor, unsigned axis) {
  Slice slice = getSlice(tensor, axis);
  return tensor::ExtractSliceOp::create(
      b, cast<RankedTensorType>(getBlockType(tensor, axis)), tensor,
      slice.offsets, slice.sizes, slice.strides);
}

Value TripEmitter::getOperand(OpOperand &operand, RowGroup::RowAxis axis) {
  Value tensor = operand.get(), whole = carried.lookup(&operand);
  if (!axis)
    return whole ? whole : tensor;
  if (parts.contains(tensor))
    return parts.lookup(tensor);
  if (!isBlank(tensor))
    return takeRows(whole ? whole : tensor, *axis);
  Value block = whole ? takeRows(whole, *axis)
                      : castTensor(b,
                                   createScratch(b, Storage::Tensor,
                                                 getSlice(tensor, *axis).sizes,
                                                 getElementTypeOrSelf(tensor)),
                                   getBlockType(tensor, *axis));
  auto filled = tensor.getDefiningOp<linalg::FillOp>();
  return filled ? fill(b, block, filled.getInputs()[0]) : block;
}

void TripEmitter::emit(const RowGroup::Member &member) {
  Operation *op = member.op;
  Values operands;
  for (auto [operand, axis] :
       llvm::zip_equal(op->getOpOperands(), member.operands))
    operands.push_back(getOperand(operand, axis));

  RowGroup::RowAxis axis = member.results.front();
  Operation *copy;
  if (auto expand = dyn_cast<tensor::ExpandShapeOp>(op)) {
    Sizes sizes = expand.getMixedOutputShape();
    sizes[*axis] = count;
    copy = tensor::ExpandShapeOp::create(
        b, getBlockType(expand, *axis), operands[0],
        expand.getReassociationIndices(), sizes);
  } else if (auto sliced = dyn_cast<OffsetSizeAndStrideOpInterface>(op)) {
    Slice slice(sliced);
    slice.sizes[*axis] = count;
    if (isa<tensor::InsertSliceOp>(op))
      copy = tensor::InsertSliceOp::create(b, operands[0], operands[1],
                                           slice.offsets, slice.sizes,
                                           slice.strides);
    else
      copy = tensor::ExtractSliceOp::create(b, operands[0], slice.offsets,
                                            slice.sizes, slice.strides);
  } else {
    copy = b.clone(*op);
    copy->setOperands(operands);
    for (auto [result, along] :
         llvm::zip_equal(copy->getResults(), member.results))
      if (along)
        result.setType(getBlockType(result, *along));
  }
  parts.map(op->getResults(), copy->getResults());

  copy->walk([&](linalg::IndexOp index) {
    if (index.getDim() != member.loop ||
        index->getParentOfType<LinalgOp>() != copy)
      return;
    OpBuilder inside(index->getBlock(), std::next(index->getIterator()));
    auto moved = arith::AddIOp::create(inside, index.getLoc(), index, first);
    index.getResult().replaceAllUsesExcept(moved, moved);
  });
}

/// The first destination of the members that update `result` in turn.
static OpOperand &findFirstDestination(const RowGroup &group, Value result) {
  auto op = result.getDefiningOp<DestinationStyleOpInterface>();
  OpOperand &init = *op.getTiedOpOperand(cast<OpResult>(result));
  if (group.axes.contains(init.get()) &&
      init.get().getDefiningOp<DestinationStyleOpInterface>())
    return findFirstDestination(group, init.get());
  return init;
}

/// The sizes of a member's result, from values that precede the loop.
static Sizes getSizesAhead(ImplicitLocOpBuilder &b, const RowGroup &group,
                           Value result) {
  if (!group.axes.contains(result) ||
      cast<ShapedType>(result.getType()).hasStaticShape())
    return getSizesBeforeFill(b, result);
  Operation *op = result.getDefiningOp();
  if (auto expand = dyn_cast<tensor::ExpandShapeOp>(op))
    return expand.getMixedOutputShape();
  auto collapse = dyn_cast<tensor::CollapseShapeOp>(op);
  if (!collapse)
    return getSizesAhead(b, group, findFirstDestination(group, result).get());
  Sizes fine = getSizesAhead(b, group, collapse.getSrc()), coarse;
  for (const ReassociationIndices &axes : collapse.getReassociationIndices()) {
    Index size = 1;
    for (int64_t axis : axes)
      size = size * Index(b, fine[axis]);
    coarse.push_back(getAsOpFoldResult(size.materialize(b)));
  }
  return coarse;
}

void RowGroup::emitLoop(int64_t block) const {
  Operation *last = members.back().op;
  ImplicitLocOpBuilder b(members.front().op->getLoc(), last->getContext());
  b.setInsertionPointAfter(last);

  // Each result that escapes is computed right where the loop collects it.
  SmallVector<OpOperand *> destinations;
  Values starts;
  for (Value result : escaping) {
    OpOperand &init = findFirstDestination(*this, result);
    destinations.push_back(&init);
    if (axes.contains(result) &&
        (isBlank(init.get()) || axes.contains(init.get())))
      starts.push_back(castTensor(
          b,
          createScratch(b, Storage::Tensor, getSizesAhead(b, *this, init.get()),
                        getElementTypeOrSelf(result)),
          result.getType()));
    else
      starts.push_back(init.get());
  }

  auto [bounding, boundingAxis] =
      findLoopBound(cast<LinalgOp>(members.front().op), members.front().loop);
  Index end(b, getSizesBeforeFill(b, bounding)[boundingAxis]);
  auto emitTrip = [&](Value first, ValueRange wholes) {
    TripEmitter trip(b, *this, first, b.getIndexAttr(block));
    if (ShapedType::isDynamic(rows) || rows % block != 0)
      trip.count = min(end - Index(b, first), block).materialize(b);
    for (auto [init, whole] : llvm::zip_equal(destinations, wholes))
      trip.carried.try_emplace(init, whole);
    for (const Member &member : members)
      trip.emit(member);
    Values next;
    for (auto [result, whole] : llvm::zip_equal(escaping, wholes)) {
      Value part = trip.parts.lookup(result);
      next.push_back(axes.contains(result)
                         ? insertSlice(b, part, whole,
                                       trip.getSlice(whole, axes.at(result)))
                         : part);
    }
    return next;
  };
  Values bounds = {createIndex(b, 0), end.materialize(b),
                   createIndex(b, block)};
  scf::ForOp loop =
      createFor(b, bounds[0], bounds[1], bounds[2], starts, emitTrip);

  // What is left of the members, their views, goes first behind the loop.
  for (Operation *op : llvm::reverse(deferred))
    op->moveAfter(loop);
  for (auto [result, whole] : llvm::zip_equal(escaping, loop.getResults()))
    Value(result).replaceAllUsesWith(whole);
  for (const Member &member : llvm::reverse(members))
    if (member.op->use_empty())
      member.op->erase();
    else
      member.op->moveAfter(loop);
}

/// Groups that are not worth a loop are not tried again from their middle.
/// Blocks have `fixedRows` rows if that is given, whatever it costs in time.
static void blockRowsIn(Block &block, const Machine &machine, bool takesWeights,
                        std::optional<int64_t> fixedRows) {
  // Longer chains are no faster. But a whole tensor stands between two chains.
  size_t mostMembers = fixedRows ? 8192 : 192;
  auto isLarge = [&](Value operand) {
    return fusion::countBytes(operand) * 8 >=
           machine.cacheBytes * machine.threads;
  };
  SmallVector<LinalgOp> starts;
  for (LinalgOp op : block.getOps<LinalgOp>())
    if (llvm::any_of(op->getOperands(), isLarge))
      starts.push_back(op);
  // An erased op is in here too, so nothing looks at it again.
  DenseSet<Operation *> seen;
  for (LinalgOp first : starts) {
    if (seen.contains(first))
      continue;
    std::optional<RowGroup> group =
        RowGroup::grow(first, takesWeights, mostMembers);
    if (!group || group->members.size() < 2)
      continue;
    for (const RowGroup::Member &member : group->members)
      seen.insert(member.op);
    if (!fixedRows && group->members.size() == 2 &&
        Epilogue::isLikely(first, group->members.back().op))
      continue;
    std::optional<int64_t> rows = fixedRows && *fixedRows < group->rows
                                      ? fixedRows
                                      : group->chooseBlock(machine);
    if (rows) {
      remarkApplied(first.getLoc(), "cpu-fuse",
                    "runs " + Twine(group->members.size()) +
                        " ops in blocks of " + Twine(*rows) + " rows");
      group->emitLoop(*rows);
    }
  }
}

void runInBlocksOfRows(func::FuncOp function, const Machine &machine) {
  std::optional<int64_t> fixedRows;
  if (auto mark =
          dyn_cast_or_null<IntegerAttr>(function->removeAttr(blockRowsMark)))
    fixedRows = mark.getValue().getSExtValue();
  if (fixedRows && *fixedRows <= 0)
    return;
  // Those of the new loops are small enough already.
  SmallVector<Block *> blocks;
  function.walk([&](Block *block) {
    if (isa<func::FuncOp, scf::ForOp, scf::IfOp, scf::WhileOp>(
            block->getParentOp()))
      blocks.push_back(block);
  });
  // Where the weights make a long chain too costly, its parts may still gain.
  for (bool takesWeights : {true, false})
    for (Block *block : blocks)
      blockRowsIn(*block, machine, takesWeights, fixedRows);
  // Blocks have blanks of their own, and have left the whole ones unused.
  for (Block &block : llvm::reverse(function.getBody()))
    eraseDeadOps(block);
}

} // namespace pipeline_run::cpu
