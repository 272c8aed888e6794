// Where the stored values of a block wait for its adjoint:
//
//   scf.for      a scalar:  in a buffer with an element per trip
//                a tensor:  in a row of a tensor that the loop carries
//   scf.forall   in a buffer with an element per iteration, as for scf.parallel
//   scf.if       as a further result; the other branch yields a placeholder
//   scf.while    on a stack, as in a callee
//
// A tensor that fits none of these is *boxed*: copied to a buffer of its own,
// whose descriptor is then stored like a scalar.

#include "passes/differentiate/tape/Tape.h"

#include "passes/differentiate/tape/Residuals.h"
#include "passes/differentiate/tape/Stack.h"
#include "passes/support/Extents.h"
#include "passes/support/Index.h"
#include "passes/support/Ops.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

using namespace mlir;

namespace pipeline_run::differentiate {

Value Tape::Loop::getVisitedTrip(ImplicitLocOpBuilder &b) {
  Index count(b, primal.getUpperBound());
  return (count - 1 - Index(b, adjoint.getInductionVar())).materialize(b);
}

/// The sizes of `tensor`, emitted at `b`, if all trips of `loop` agree on them.
static std::optional<Sizes> getInvariantSizes(ImplicitLocOpBuilder &b,
                                              Value tensor, scf::ForOp loop,
                                              ExtentTracer &tracer) {
  Sizes sizes;
  auto type = cast<RankedTensorType>(tensor.getType());
  for (int64_t axis : llvm::seq(type.getRank())) {
    Extent extent = tracer.trace(tensor, axis);
    // The loop's result has the initial size only if each trip keeps it.
    auto carried = dyn_cast_if_present<BlockArgument>(extent.getValue());
    if (OpResult result = carried && extent.dim
                              ? loop.getTiedLoopResult(carried)
                              : OpResult()) {
      extent = tracer.trace(result, *extent.dim);
      if (extent.getValue() == result)
        return std::nullopt;
    }
    if (extent.getValue() && !loop.isDefinedOutsideOfLoop(extent.getValue()))
      return std::nullopt;
    if (extent.dim && !isArray(extent.getValue().getType()))
      return std::nullopt;
    OpFoldResult size =
        extent.dim ? getSizes(b, extent.getValue())[*extent.dim] : extent.root;
    sizes.push_back(type.isDynamicDim(axis) ? asValue(b, size) : size);
  }
  return sizes;
}

/// Keeps `value` by means of `keep`, which takes anything that fits into a
/// memref's element. A tensor travels as a buffer of its own.
static Value keepBoxed(Value value, ImplicitLocOpBuilder &restore,
                       function_ref<Value(Value)> keep) {
  if (!isa<TensorType>(value.getType()))
    return keep(value);
  ImplicitLocOpBuilder save(value.getLoc(), value.getContext());
  save.setInsertionPointAfterValue(value);
  Value box = keep(copyToBuffer(save, value));
  Value tensor = copyToTensor(restore, box);
  release(restore, box);
  return tensor;
}

/// Pushes `values` at the end of `block`, and pops them at `restore`.
static void keepOnStack(ArrayRef<Value> values, Block &block,
                        ImplicitLocOpBuilder &restore, IRMapping &restored) {
  Values popped;
  for (Value value : values)
    restored.map(value, keepBoxed(value, restore, [&](Value element) {
                   popped.push_back(element);
                   return pop(restore, element.getType());
                 }));
  auto save = ImplicitLocOpBuilder::atBlockTerminator(restore.getLoc(), &block);
  for (Value element : llvm::reverse(popped))
    push(save, element);
}

/// The innermost loops whose trip counts are all known ahead of the outermost
/// of them, so that they can share one array.
MutableArrayRef<Tape::Loop> Tape::getRectangularNest() {
  MutableArrayRef<Loop> nest = MutableArrayRef(loops).take_back();
  while (nest.size() < loops.size()) {
    auto wider = MutableArrayRef(loops).take_back(nest.size() + 1);
    scf::ForOp outer = wider.front().primal;
    if (nest.front().primal->getParentOp() != outer ||
        !llvm::all_of(nest, [&](Loop inner) {
          return outer.isDefinedOutsideOfLoop(inner.primal.getUpperBound());
        }))
      break;
    nest = wider;
  }
  return nest;
}

Value Tape::keepInBuffer(Value value, ImplicitLocOpBuilder &save,
                         ImplicitLocOpBuilder &restore) {
  MutableArrayRef<Loop> nest = getRectangularNest();
  Sizes counts;
  Values savedAt, restoredAt;
  for (Loop loop : nest) {
    counts.push_back(getAsOpFoldResult(loop.primal.getUpperBound()));
    savedAt.push_back(loop.primal.getInductionVar());
    restoredAt.push_back(loop.getVisitedTrip(restore));
  }
  ImplicitLocOpBuilder outside(save.getLoc(), nest.front().primal);
  Value buffer =
      createScratch(outside, Storage::Buffer, counts, value.getType());
  outside.setInsertionPointAfter(nest.front().adjoint);
  release(outside, buffer);
  record(save, value, buffer, savedAt);
  return readElement(restore, buffer, restoredAt);
}

scf::ForOp Tape::createReversedLoop(ImplicitLocOpBuilder &b, scf::ForOp primal,
                                    ValueRange inits) {
  Value zero = createIndex(b, 0), one = createIndex(b, 1);
  auto adjoint =
      scf::ForOp::create(b, zero, primal.getUpperBound(), one, inits,
                         [](OpBuilder &, Location, Value, ValueRange) {});
  loops.push_back({primal, adjoint});
  return adjoint;
}

std::pair<scf::ForOp, scf::ForOp> Tape::leaveLoop() {
  Values given{loops.back().primal.getInductionVar()};
  SmallVector<unsigned> rewound = chooseUndoLogs(given);
  connectLoops(given);
  for (unsigned index : rewound)
    rewindTensor(index);
  // Now for what the undoing uses.
  if (!rewound.empty())
    connectLoops({});
  auto [loop, adjoint] = loops.pop_back_val();
  return {loop, adjoint};
}

/// The init of the loop that fills `tensor`, if that starts from an empty one.
/// The tape of an inner loop can then be filled in its row of the outer tape.
static OpOperand *findBlankInit(Value tensor) {
  auto inner = tensor.getDefiningOp<scf::ForOp>();
  OpOperand *init =
      inner ? inner.getTiedLoopInit(cast<OpResult>(tensor)) : nullptr;
  if (!init || !init->get().getDefiningOp<tensor::EmptyOp>())
    return nullptr;
  // The row has the size of the result, which must be that of the init too.
  Value updated =
      inner.getTiedLoopYieldedValue(inner.getTiedLoopRegionIterArg(init))
          ->get();
  auto update = updated.getDefiningOp<tensor::InsertSliceOp>();
  return update && update.getDest() == inner.getTiedLoopRegionIterArg(init)
             ? init
             : nullptr;
}

void Tape::connectLoops(Values given) {
  auto [loop, adjoint] = loops.back();
  Location loc = loop.getLoc();
  Block &body = *loop.getBody();
  given.push_back(loop.getInductionVar());
  Residuals residuals(body, *adjoint.getBody(), activity, sharedBlock, given);

  ImplicitLocOpBuilder outside(loc, loop);
  auto save = ImplicitLocOpBuilder::atBlockTerminator(loc, &body);
  auto restore = ImplicitLocOpBuilder::atBlockBegin(loc, adjoint.getBody());
  IRMapping restored;
  Value trip = loops.back().getVisitedTrip(restore);
  restored.map(loop.getInductionVar(), trip);

  // Tensors of one shape become the rows of a tensor that the loop carries.
  Values tensors, emptyTapes, filledTapes;
  SmallVector<Sizes, 2> rowSizes;
  ExtentTracer tracer;
  for (Value value : residuals.stored) {
    std::optional<Sizes> sizes;
    if (isa<TensorType>(value.getType()))
      sizes = getInvariantSizes(outside, value, loop, tracer);
    if (!sizes) {
      restored.map(value, keepBoxed(value, restore, [&](Value element) {
                     return keepInBuffer(element, save, restore);
                   }));
      continue;
    }

    tensors.push_back(value);
    rowSizes.push_back(*sizes);
    emptyTapes.push_back(createRows(outside,
                                    getAsOpFoldResult(loop.getUpperBound()),
                                    value.getType(), *sizes));
  }
  for (auto [tensor, sizes, tape] : llvm::zip(tensors, rowSizes, emptyTapes)) {
    // Copy it at once, so that later ops may update it in place.
    ImplicitLocOpBuilder early(loc, loop.getContext());
    early.setInsertionPointAfterValue(tensor);
    Value carried = body.addArgument(tape.getType(), loc);
    Slice row = getRowSlice(early, loop.getInductionVar(), sizes);
    if (OpOperand *blank = findBlankInit(tensor)) {
      ImplicitLocOpBuilder first(loc, blank->getOwner());
      blank->set(extractSlice(first, carried, row,
                              cast<ShapedType>(tensor.getType()).getShape()));
    }
    filledTapes.push_back(insertSlice(early, tensor, carried, row));
  }
  appendOperands(loop, emptyTapes);
  appendOperands(body.getTerminator(), filledTapes);
  Operation *wider = activity.appendResults(loop, ValueRange(emptyTapes));
  for (auto [tensor, tape] :
       llvm::zip(tensors, wider->getResults().take_back(tensors.size())))
    restored.map(tensor, readRow(restore, tape, trip, tensor.getType()));

  residuals.rewire(restore, restored);
  loops.back().primal = cast<scf::ForOp>(wider);
}

Sizes countIterations(ImplicitLocOpBuilder &b, LoopLikeOpInterface loop) {
  Values lower = asValues(b, *loop.getLoopLowerBounds());
  Values upper = asValues(b, *loop.getLoopUpperBounds());
  Values steps = asValues(b, *loop.getLoopSteps());
  Sizes counts;
  for (auto [from, to, step] : llvm::zip(lower, upper, steps))
    counts.push_back(getAsOpFoldResult(
        createTripCount(b, from, to, step, /*isUnsigned=*/false)));
  return counts;
}

Values numberIteration(ImplicitLocOpBuilder &b, LoopLikeOpInterface loop) {
  Values numbers = *loop.getLoopInductionVars();
  Sizes lower = *loop.getLoopLowerBounds(), steps = *loop.getLoopSteps();
  for (auto [number, from, step] : llvm::zip(numbers, lower, steps))
    number =
        ((Index(b, number) - Index(b, from)) / Index(b, step)).materialize(b);
  return numbers;
}

void Tape::connectParallel(LoopLikeOpInterface loop,
                           LoopLikeOpInterface adjoint) {
  Location loc = loop.getLoc();
  Block &body = loop->getRegion(0).front();
  Block &reversed = adjoint->getRegion(0).front();
  Residuals residuals(body, reversed, activity, sharedBlock,
                      body.getArguments());
  IRMapping restored;
  restored.map(*loop.getLoopInductionVars(), *adjoint.getLoopInductionVars());
  // An iteration reads of a shared output only what no other writes.
  if (auto forall = dyn_cast<scf::ForallOp>(*loop))
    restored.map(forall.getRegionOutArgs(), forall.getOutputs());

  ImplicitLocOpBuilder before(loc, loop), after(loc, loop.getContext());
  after.setInsertionPointAfter(adjoint);
  auto save = ImplicitLocOpBuilder::atBlockTerminator(loc, &body);
  auto restore = ImplicitLocOpBuilder::atBlockBegin(loc, &reversed);
  for (Value value : residuals.stored)
    restored.map(value, keepBoxed(value, restore, [&](Value element) {
                   Value buffer = createScratch(before, Storage::Buffer,
                                                countIterations(before, loop),
                                                element.getType());
                   release(after, buffer);
                   record(save, element, buffer, numberIteration(save, loop));
                   return readElement(restore, buffer,
                                      numberIteration(restore, adjoint));
                 }));
  residuals.rewire(restore, restored);
}

Operation *createBranchesLike(ImplicitLocOpBuilder &b, Operation *op,
                              TypeRange types) {
  Operation *like = b.insert(Operation::create(
      op->getLoc(), op->getName(), types, op->getOperands(), NamedAttrList(),
      op->getPropertiesStorage(), {}, op->getNumRegions()));
  for (Region &region : like->getRegions())
    region.emplaceBlock();
  return like;
}

void Tape::connectBranches(Operation *op, Operation *adjoint) {
  for (unsigned index : llvm::seq(op->getNumRegions())) {
    if (op->getRegion(index).empty())
      continue;
    Block &branch = op->getRegion(index).front();
    Block &reversed = adjoint->getRegion(index).front();
    Residuals residuals(branch, reversed, activity, sharedBlock);
    // There is no placeholder for a buffer, so those go on a stack.
    Values references, values;
    for (Value value : residuals.stored)
      (isReference(value) ? references : values).push_back(value);

    for (Region &other : op->getRegions()) {
      if (other.empty()) {
        OpBuilder b(op);
        scf::IfOp::ensureTerminator(other, b, op->getLoc());
      }
      auto b =
          ImplicitLocOpBuilder::atBlockTerminator(op->getLoc(), &other.front());
      for (Value value : values)
        appendOperands(other.front().getTerminator(),
                       &other.front() == &branch
                           ? value
                           : createPlaceholder(b, value.getType()));
    }
    op = activity.appendResults(op, ValueRange(values));

    IRMapping restored;
    restored.map(values, op->getResults().take_back(values.size()));
    auto restore = ImplicitLocOpBuilder::atBlockBegin(op->getLoc(), &reversed);
    keepOnStack(references, branch, restore, restored);
    residuals.rewire(restore, restored);
  }
}

void Tape::connectByStack(Block &block, Block &adjoint) {
  Residuals residuals(block, adjoint, activity, sharedBlock);
  auto restore =
      ImplicitLocOpBuilder::atBlockBegin(block.getParent()->getLoc(), &adjoint);
  IRMapping restored;
  keepOnStack(residuals.stored, block, restore, restored);
  residuals.rewire(restore, restored);
}

} // namespace pipeline_run::differentiate
