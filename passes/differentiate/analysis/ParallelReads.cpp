// A counter *pins* a read if iterations that differ in it read disjoint parts:
//
//   scf.forall (%i, %j) {
//     extract_slice %a[4 * %i, 0] [4, 64]      pinned by %i alone
//     memref.load %m[%i, %j]                   by both: it is the iteration's
//     own memref.load %m[%indices[%i]]             by neither
//   }

#include "passes/differentiate/analysis/ParallelReads.h"

#include "passes/support/Extents.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace pipeline_run::differentiate {

Slice getReadSlice(Operation *read) {
  if (auto slice = dyn_cast<OffsetSizeAndStrideOpInterface>(read))
    return Slice(slice);
  Builder b(read);
  Slice element(b, Sizes(read->getNumOperands() - 1, b.getIndexAttr(1)));
  llvm::copy(read->getOperands().drop_front(), element.offsets.begin());
  return element;
}

namespace {
/// An axis along which the offset of a read is `scale * counter + shift`.
struct Pin {
  unsigned axis;
  int64_t scale = 1;
  /// The offset itself, if there is a shift.
  Value shifted;

  bool operator==(const Pin &) const = default;
};
/// By counter.
using Pins = SmallVector<std::optional<Pin>>;

/// The active reads of one buffer.
struct BufferReads {
  SmallVector<Operation *> ops;
  /// What they all have, if all counters pin them alike.
  std::optional<Pins> pins;
};
} // namespace

static bool isInvariant(OpFoldResult index, LoopLikeOpInterface loop) {
  return getConstantIntValue(index) ||
         loop.isDefinedOutsideOfLoop(cast<Value>(index));
}

/// The counter that `offset` is made of, or null. It fills in the rest of
/// `pin`.
static Value matchOffset(Value offset, LoopLikeOpInterface loop, Pin &pin) {
  Operation *op = offset.getDefiningOp();
  if (!op)
    return offset;
  if (!isa<arith::AddIOp, arith::SubIOp, arith::MulIOp>(op))
    return {};
  for (unsigned side : {0, 1}) {
    Value other = op->getOperand(1 - side);
    if (!isInvariant(other, loop) || (side == 1 && isa<arith::SubIOp>(op)))
      continue;
    if (isa<arith::MulIOp>(op))
      pin.scale *= getConstantIntValue(other).value_or(0);
    else if (!pin.shifted)
      pin.shifted = offset;
    return pin.scale > 0 ? matchOffset(op->getOperand(side), loop, pin)
                         : Value();
  }
  return {};
}

/// Whether `size` is at most `scale * step`. The last tile of an axis is cut
/// short by a minimum.
static bool fitsIntoStep(OpFoldResult size, int64_t scale, OpFoldResult step) {
  if (std::optional<int64_t> known = getConstantIntValue(size))
    return *known <= scale * getConstantIntValue(step).value_or(1);
  Operation *op = cast<Value>(size).getDefiningOp();
  if (isa_and_present<arith::MinSIOp, arith::MinUIOp>(op))
    return fitsIntoStep(op->getOperand(0), scale, step) ||
           fitsIntoStep(op->getOperand(1), scale, step);
  return size == step;
}

static Pins findPins(Operation *read, LoopLikeOpInterface loop) {
  Values counters = *loop.getLoopInductionVars();
  Sizes steps = *loop.getLoopSteps();
  Pins pins(counters.size());
  Slice slice = getReadSlice(read);
  for (auto [axis, offset, size, stride] :
       llvm::enumerate(slice.offsets, slice.sizes, slice.strides)) {
    if (isInvariant(offset, loop) || !isOneInteger(stride))
      continue;
    Pin pin{static_cast<unsigned>(axis)};
    Value counter = matchOffset(cast<Value>(offset), loop, pin);
    for (auto [candidate, step, found] : llvm::zip(counters, steps, pins))
      if (candidate == counter && fitsIntoStep(size, pin.scale, step))
        found = pin;
  }
  return pins;
}

static bool pinsAll(const Pins &pins) {
  return !llvm::is_contained(pins, std::nullopt);
}

/// Iterations that read the same part each get a tensor of their own for its
/// cotangent. That is only worth it if, between them, the parts fill it.
static bool tilesTensor(Operation *read, const Pins &pins) {
  ExtentTracer extents;
  Slice slice = getReadSlice(read);
  return llvm::all_of(llvm::seq<unsigned>(slice.sizes.size()), [&](auto axis) {
    return extents.trace(slice.sizes[axis]) ==
               extents.trace(read->getOperand(0), axis) ||
           llvm::any_of(pins,
                        [&](auto &pin) { return pin && pin->axis == axis; });
  });
}

/// Whether the reads of one buffer may meet those of another.
static bool mayCollide(const std::pair<Value, BufferReads> &a,
                       const std::pair<Value, BufferReads> &b,
                       const ActivityAnalysis &activity) {
  auto isLocal = [](Value buffer) {
    return isa_and_present<memref::AllocOp, memref::AllocaOp>(
        getUnderlyingBuffer(buffer).getDefiningOp());
  };
  auto isArgument = [&](Value buffer) {
    return !activity.hasCallers && isa<BlockArgument>(buffer) &&
           isa<func::FuncOp>(buffer.getParentBlock()->getParentOp());
  };
  if (a.first == b.first || ((isLocal(a.first) || isLocal(b.first)) &&
                             !activity.inSameClass(a.first, b.first)))
    return false;
  // The arguments of a derivative are identical or disjoint.
  if (isArgument(a.first) && isArgument(b.first))
    return cast<ShapedType>(a.first.getType()).getRank() ==
               cast<ShapedType>(b.first.getType()).getRank() &&
           a.second.pins != b.second.pins;
  return true;
}

ParallelReads::ParallelReads(LoopLikeOpInterface loop,
                             const ActivityAnalysis &activity) {
  Block &body = loop->getRegion(0).front();
  llvm::MapVector<Value, BufferReads> buffers;
  auto visitBuffer = [&](Operation *op, Value buffer) {
    Type element = getElementTypeOrSelf(buffer);
    if (isReference(element) || element != getCotangentType(element))
      obstacle = "it uses a buffer of narrow floats or of buffers";
    if (isa<memref::StoreOp>(op))
      return;
    if (!isa<memref::LoadOp, memref::SubViewOp>(op)) {
      obstacle = "its iterations use one whole buffer";
      return;
    }
    BufferReads &reads = buffers[buffer];
    Pins pins = findPins(op, loop);
    bool isOwn = pinsAll(pins) && (reads.ops.empty() || reads.pins == pins);
    reads.pins = isOwn ? std::optional(pins) : std::nullopt;
    reads.ops.push_back(op);
  };
  auto visitTensor = [&](Operation *op) {
    if (isa<linalg::LinalgOp, tensor::ParallelInsertSliceOp>(op))
      return;
    if (isa<tensor::ExtractOp, tensor::ExtractSliceOp>(op) &&
        op->getBlock() == &body)
      if (Pins pins = findPins(op, loop);
          pinsAll(pins) || tilesTensor(op, pins)) {
        for (const std::optional<Pin> &pin : pins)
          tensorParts[op].push_back(pin.has_value());
        return;
      }
    obstacle = "its iterations may read overlapping parts of a tensor";
  };

  body.walk([&](Operation *op) {
    if (!activity.isActive(op) && !op->hasTrait<OpTrait::IsTerminator>())
      return;
    for (Value operand : op->getOperands()) {
      if (!activity.isActive(operand) ||
          !(loop.isDefinedOutsideOfLoop(operand) ||
            llvm::is_contained(body.getArguments(), operand)))
        continue;
      if (isReference(operand))
        visitBuffer(op, operand);
      else if (isa<TensorType>(operand.getType()))
        visitTensor(op);
    }
  });

  for (const auto &entry : buffers) {
    if (entry.second.pins && llvm::none_of(buffers, [&](const auto &other) {
          return mayCollide(entry, other, activity);
        }))
      continue;
    llvm::append_range(contendedLoads, entry.second.ops);
    if (!isa<Float32Type, Float64Type>(getElementTypeOrSelf(entry.first)) ||
        !llvm::all_of(entry.second.ops, llvm::IsaPred<memref::LoadOp>))
      obstacle = "its iterations may read overlapping parts of a buffer";
  }
}

static bool isPlainSum(Region &combiner) {
  Block &block = combiner.front();
  Operation *sum = block.back().getOperand(0).getDefiningOp();
  return isa_and_present<arith::AddFOp, complex::AddOp>(sum) &&
         llvm::is_contained(sum->getOperands(), block.getArgument(0)) &&
         llvm::is_contained(sum->getOperands(), block.getArgument(1));
}

/// Whether the adjoint of `op`, which is in `loop`, takes anything from the
/// derivative's stacks. Those serve one thread.
static bool usesStack(Operation *op, Operation *loop) {
  if (isa<scf::WhileOp, func::CallOp>(op))
    return true;
  // A branch passes the buffers that its adjoint needs in this way.
  Operation *parent = op->getParentOp();
  return parent != loop && runsOneRegionOnce(parent) &&
         ((op->getNumRegions() && !runsOneRegionOnce(op)) ||
          (!isRepeatableView(op) && llvm::any_of(op->getResults(), [](Value v) {
            return isReference(v);
          })));
}

StringRef findObstacleToParallel(LoopLikeOpInterface loop,
                                 const ActivityAnalysis &activity,
                                 Direction direction) {
  Block &body = loop->getRegion(0).front();
  if (auto reduce = dyn_cast<scf::ReduceOp>(body.back()))
    for (auto [result, combiner] :
         llvm::zip(loop->getResults(), reduce.getReductions()))
      if (activity.isActive(result) && !isPlainSum(combiner))
        return "it has a reduction that is no sum";

  StringRef obstacle;
  body.walk([&](Operation *op) {
    if (activity.isActive(op) && isa<memref::AtomicRMWOp>(op))
      obstacle = "it updates a buffer atomically";
    if (direction == Direction::Reverse && usesStack(op, loop) &&
        activity.isActive(op->getNumRegions() || isa<func::CallOp>(op)
                              ? op
                              : op->getParentOp()))
      obstacle = "its tape would have to grow while it runs";
  });
  if (!obstacle.empty() || direction == Direction::Forward)
    return obstacle;
  return ParallelReads(loop, activity).obstacle;
}

} // namespace pipeline_run::differentiate
