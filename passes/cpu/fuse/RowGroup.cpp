// Finds the ops of a group, and the size of block that keeps them in the cache.

#include "passes/cpu/fuse/RowGroup.h"

#include "passes/cpu/vectorize/VectorBody.h"
#include "passes/fusion/Legality.h"
#include "passes/support/Ops.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Transforms/RegionUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using linalg::LinalgOp;

namespace pipeline_run::cpu {

using Member = RowGroup::Member;
using RowAxis = RowGroup::RowAxis;

/// This bounds the search, so that it is linear in the length of a block.
constexpr unsigned longestGap = 48;

bool isBlank(Value tensor) {
  return isa_and_present<tensor::EmptyOp, linalg::FillOp>(
      tensor.getDefiningOp());
}

/// How `op` runs by rows if `loop` counts them. Each operand must have that
/// loop as the whole subscript of one axis, or not at all.
static std::optional<Member> joinAlong(LinalgOp op, unsigned loop) {
  Member member{op, loop};
  AffineExpr index = getAffineDimExpr(loop, op.getContext());
  for (OpOperand &operand : op->getOpOperands()) {
    AffineMap map = op.getMatchingIndexingMap(&operand);
    RowAxis axis = map.getResultPosition(index);
    if ((axis ? map.dropResult(*axis) : map).isFunctionOfDim(loop))
      return std::nullopt;
    member.operands.push_back(axis);
    if (!op.isDpsInit(&operand))
      continue;
    // Blocks change the order in which the rows reach a result without rows.
    if (!axis && !Accumulation::match(
                     {.element = op.getMatchingBlockArgument(&operand),
                      .yielded = op.getMatchingYieldValue(&operand)->get()}))
      return std::nullopt;
    member.results.push_back(axis);
  }
  return member;
}

/// The rows must be an axis of their own on both sides of a reshape.
static std::optional<Member> joinReshape(Operation *op,
                                         ArrayRef<ReassociationIndices> groups,
                                         unsigned axis) {
  bool expands = isa<tensor::ExpandShapeOp>(op);
  for (auto [joined, group] : llvm::enumerate(groups))
    if (group.size() == 1 && axis == (expands ? joined : group.front())) {
      Member member{op};
      member.operands.resize(op->getNumOperands());
      member.operands.front() = axis;
      member.results = {expands ? group.front() : joined};
      return member;
    }
  return std::nullopt;
}

/// A slice must be static, keep its rank, and take all rows.
static std::optional<Member> joinSlice(OffsetSizeAndStrideOpInterface op,
                                       unsigned axis, int64_t rows) {
  auto fits = [&](Type operand) {
    auto type = dyn_cast<RankedTensorType>(operand);
    return type && type.hasStaticShape() &&
           size_t(type.getRank()) == op.getStaticSizes().size() &&
           type.getDimSize(axis) == rows;
  };
  if (!llvm::all_of(op->getOperandTypes(), fits) ||
      !fits(op->getResultTypes()[0]) || op.getStaticStride(axis) != 1)
    return std::nullopt;
  Member member{op};
  member.operands.assign(op->getNumOperands(), axis);
  member.results = {axis};
  return member;
}

static bool hasWeights(const Member &member) {
  auto op = dyn_cast<LinalgOp>(member.op);
  return op && fusion::isContraction(op) &&
         llvm::is_contained(member.operands, std::nullopt);
}

/// How `op` runs by rows if those of `operand` lie along `axis`.
static std::optional<Member> join(OpOperand &operand, unsigned axis,
                                  int64_t rows) {
  return llvm::TypeSwitch<Operation *, std::optional<Member>>(
             operand.getOwner())
      .Case([&](LinalgOp op) -> std::optional<Member> {
        auto loop = dyn_cast<AffineDimExpr>(
            op.getMatchingIndexingMap(&operand).getResult(axis));
        if (!loop || isa<linalg::FillOp>(op) || fusion::findObstacle(op))
          return std::nullopt;
        return joinAlong(op, loop.getPosition());
      })
      .Case<tensor::CollapseShapeOp, tensor::ExpandShapeOp>([&](auto op) {
        return joinReshape(op, op.getReassociationIndices(), axis);
      })
      .Case<tensor::ExtractSliceOp, tensor::InsertSliceOp>(
          [&](auto op) { return joinSlice(op, axis, rows); })
      .Default([](Operation *) { return std::nullopt; });
}

namespace {
/// Goes forward through a block, and sorts each op into the members, the ops
/// that must follow them, or the ops that can stay before them.
class GroupGrower {
public:
  GroupGrower(int64_t rows, bool takesWeights) : takesWeights(takesWeights) {
    group.rows = rows;
  }

  bool tryToAdd(OpOperand &operand, unsigned axis);
  /// Returns whether `op` became a member.
  bool visit(Operation *op);
  RowGroup finish() &&;

  RowGroup group;

private:
  bool takesWeights;
  /// The tensors from outside that members read by rows.
  DenseMap<Value, unsigned> inputs;
  /// The values that exist only once the loop has ended.
  DenseSet<Value> late;
  size_t numDeferred = 0;
};
} // namespace

bool GroupGrower::tryToAdd(OpOperand &operand, unsigned axis) {
  std::optional<Member> member = join(operand, axis, group.rows);
  if (!member || (!takesWeights && hasWeights(*member)))
    return false;
  Operation *op = member->op;
  SetVector<Value> captured;
  getUsedValuesDefinedAbove(op->getRegions(), captured);
  if (llvm::any_of(captured, [&](Value v) { return group.axes.contains(v); }))
    return false;
  for (auto [value, along] :
       llvm::zip_equal(op->getOperands(), member->operands))
    if ((group.axes.contains(value) && along != group.axes.at(value)) ||
        (along &&
         cast<ShapedType>(value.getType()).getDimSize(*along) != group.rows))
      return false;

  for (auto [value, along] :
       llvm::zip_equal(op->getOperands(), member->operands))
    if (along && !group.axes.contains(value) && !isBlank(value))
      inputs.try_emplace(value, *along);
  for (auto [result, along] :
       llvm::zip_equal(op->getResults(), member->results))
    if (along)
      group.axes[result] = *along;
    else
      late.insert(result);
  group.members.push_back(*member);
  numDeferred = group.deferred.size();
  return true;
}

bool GroupGrower::visit(Operation *op) {
  SetVector<Value> used = getInputs(op);
  bool isLate = llvm::any_of(used, [&](Value v) { return late.contains(v); });
  if (!isLate)
    for (OpOperand &operand : op->getOpOperands())
      for (const auto *known : {&group.axes, &inputs})
        if (known->contains(operand.get()) &&
            tryToAdd(operand, known->at(operand.get())))
          return true;
  if (isLate ||
      llvm::any_of(used, [&](Value v) { return group.axes.contains(v); })) {
    group.deferred.push_back(op);
    late.insert_range(op->getResults());
  }
  return false;
}

/// A view that other ops need is taken again after the loop, so what escapes is
/// its source.
RowGroup GroupGrower::finish() && {
  group.deferred.truncate(numDeferred);
  DenseSet<Operation *> gone;
  for (const Member &member : llvm::reverse(group.members)) {
    bool isView = !isa<DestinationStyleOpInterface>(member.op);
    bool stays = false;
    for (Value result : member.op->getResults()) {
      if (llvm::all_of(result.getUsers(),
                       [&](Operation *user) { return gone.contains(user); }))
        continue;
      stays = isView;
      if (!isView)
        group.escaping.insert(result);
    }
    if (!stays)
      gone.insert(member.op);
  }
  return std::move(group);
}

std::optional<RowGroup> RowGroup::grow(LinalgOp first, bool takesWeights,
                                       size_t mostMembers) {
  if (!first.hasPureTensorSemantics() || first->getNumResults() == 0)
    return std::nullopt;
  OpOperand &init = *first.getDpsInitOperand(0);
  ArrayRef<int64_t> shape = first.getShape(&init);
  const int64_t *rows = llvm::find_if(shape, [](int64_t n) { return n != 1; });
  if (rows == shape.end())
    return std::nullopt;
  GroupGrower grower(*rows, takesWeights);
  if (!grower.tryToAdd(init, rows - shape.begin()))
    return std::nullopt;
  unsigned gap = 0;
  for (Operation *op = first->getNextNode();
       op && op->getNumResults() != 0 && isMemoryEffectFree(op) &&
       gap < longestGap && grower.group.members.size() < mostMembers;
       op = op->getNextNode())
    gap = grower.visit(op) ? 0 : gap + 1;
  return std::move(grower).finish();
}

/// The cycles that `group` spends on other things than arithmetic, if it runs
/// in that many `trips`. It follows the tensors through a cache that drops the
/// least recently used.
static double estimateOverhead(const RowGroup &group, double trips,
                               const Machine &machine) {
  constexpr double cyclesPerMissedByte = 0.15;
  constexpr double cyclesPerPackedByte = 0.08;
  constexpr double cyclesPerOp = 150, cyclesPerContraction = 3000;
  // Threads wait for each other after each op, and don't share a short one.
  constexpr double cyclesPerMeeting = 20'000;
  // Not all of a cache can be had, since it is not fully associative.
  double capacity = 0.6 * machine.cacheBytes * machine.threads;

  // A view or an update is in the memory of the tensor that it stems from.
  DenseMap<Value, Value> homes;
  auto getHome = [&](Value tensor) { return homes.lookup_or(tensor, tensor); };
  struct Touch {
    Value home;
    double bytes;
    bool hasRows;
  };
  SmallVector<Touch> touches;
  DenseSet<Value> temporaries;
  double cycles = 0;
  for (const Member &member : group.members) {
    auto op = dyn_cast<DestinationStyleOpInterface>(member.op);
    if (!op) {
      homes[member.op->getResult(0)] = getHome(member.op->getOperand(0));
      continue;
    }
    auto structured = dyn_cast<LinalgOp>(member.op);
    bool packs = structured && fusion::isContraction(structured);
    cycles += (packs ? cyclesPerContraction : cyclesPerOp) * machine.threads;
    if (machine.threads > 1)
      cycles += cyclesPerMeeting * machine.threads;
    for (auto [operand, axis] :
         llvm::zip_equal(op->getOpOperands(), member.operands)) {
      Value home = getHome(operand.get());
      if (op.isDpsInit(&operand)) {
        Value result = op.getTiedOpResult(&operand);
        if (isBlank(home))
          temporaries.insert(home = result);
        if (group.escaping.contains(result))
          temporaries.erase(home);
        homes[result] = home;
      }
      double bytes = fusion::countBytes(operand.get()) / (axis ? trips : 1);
      touches.push_back({home, bytes, axis.has_value()});
      if (packs && !axis)
        cycles += cyclesPerPackedByte * bytes;
    }
  }

  DenseMap<Value, Touch *> lastTouches;
  for (Touch &touch : touches)
    lastTouches[touch.home] = &touch;
  // From the most recent on. The first trip only warms the cache.
  SmallVector<Touch> recent;
  for (bool counts : {false, true})
    for (Touch &touch : touches) {
      Touch *found = llvm::find_if(
          recent, [&](const Touch &old) { return old.home == touch.home; });
      bool isNew = found == recent.end();
      bool isTemporary = temporaries.contains(touch.home);
      // A new temporary takes the place of one that has died.
      double distance = isNew ? 2 * touch.bytes : touch.bytes;
      for (const Touch &since :
           llvm::make_range(recent.begin(), isNew ? recent.begin() : found))
        distance += since.bytes;
      if (counts && ((isNew && !isTemporary) || distance > capacity))
        cycles += cyclesPerMissedByte * touch.bytes;
      if (!isNew)
        recent.erase(found);
      if (lastTouches.at(touch.home) != &touch || !touch.hasRows)
        recent.insert(recent.begin(), touch);
    }
  return cycles * trips;
}

std::optional<int64_t> RowGroup::chooseBlock(const Machine &machine) const {
  // With fewer trips, the blocks of the temporaries would add to the peak heap.
  constexpr int64_t leastTrips = 4;
  // The halves of this number fill the tiles of a contraction.
  constexpr int64_t assumedRows = 1536;
  bool isDynamic = ShapedType::isDynamic(rows);
  // Where there may be any number of rows, blocks also bound the heap.
  double leastGain = isDynamic ? 1 : 1.25;
  int64_t count = isDynamic ? assumedRows : rows;
  // For as many rows as the tensors' bytes are counted with.
  auto estimate = [&](int64_t block) {
    return estimateOverhead(
        *this, double(isDynamic ? fusion::assumedExtent : rows) / block,
        machine);
  };

  // A tile of the contraction kernel, and a vector, need several rows.
  int64_t leastBlock = 1;
  for (const Member &member : members)
    for (auto [operand, axis] :
         llvm::zip_equal(member.op->getOperands(), member.operands)) {
      if (!axis)
        continue;
      ArrayRef<int64_t> shape = cast<ShapedType>(operand.getType()).getShape();
      if ((shape.size() > 1 && *axis + 1 == shape.size()) ||
          (shape.size() <= 2 && hasWeights(member)))
        leastBlock = 32;
    }

  std::optional<int64_t> best;
  double bestCycles = estimate(std::max<int64_t>(count, 1)) / leastGain;
  for (int64_t most = count / leastTrips; most >= leastBlock; most /= 2) {
    // Blocks of one size have static shapes.
    int64_t block = most;
    while (count % block != 0 && block > std::max(most / 2, most - 1024))
      --block;
    if (count % block != 0 || block < leastBlock)
      block = most;
    double cycles = estimate(block);
    if (cycles < bestCycles)
      std::tie(best, bestCycles) = std::pair(block, cycles);
  }
  return best;
}

} // namespace pipeline_run::cpu
