// Finds the peak of the heap without running the program. An abstract
// interpreter follows allocations and frees, and the integers that steer them:
//
//   %tape = memref.alloc(%n)       %n is at most 20: 20 rows
//   scf.for %i = 0 to 100 {
//     %a = memref.alloc()
//     scf.if %owned { dealloc }    false on the first trip, and then true
//   }                              what a trip adds, the other 98 add too
//
// Where data decides a branch, both sides count towards the peak, and the walk
// goes on from the side that keeps more.

#include "passes/heap/Peak.h"

#include "passes/analysis/ControlFlow.h"
#include "passes/analysis/Views.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Interfaces/InferIntRangeInterface.h"
#include "llvm/ADT/MapVector.h"

#include <deque>
#include <map>

using namespace mlir;

namespace pipeline_run::heap {

/// More bytes or trips than this count as unknown.
constexpr int64_t unbounded = int64_t(1) << 48;

static int64_t boundedProduct(int64_t a, int64_t b) {
  return static_cast<int64_t>(std::clamp<double>(
      static_cast<double>(a) * static_cast<double>(b), -unbounded, unbounded));
}

int64_t getByteSize(Type type, int64_t count) {
  // The descriptor of a memref has two pointers, an offset, sizes and strides.
  if (auto buffer = dyn_cast<MemRefType>(type))
    return boundedProduct(8 * (3 + 2 * buffer.getRank()), count);
  if (!isNumeric(type))
    return boundedProduct(16, count);
  uint64_t size = DataLayout().getTypeSize(type).getKnownMinValue();
  return boundedProduct(static_cast<int64_t>(llvm::PowerOf2Ceil(size)), count);
}

namespace {
/// What is known of a value.
struct Fact {
  /// Of an integer.
  std::optional<ConstantIntRanges> range;
  /// Whether `range` holds only on the path that the walk has chosen.
  bool isAssumed = false;

  /// Of a buffer: its allocation, which has an address of its own.
  Operation *site = nullptr;
  int64_t bytes = 0, address = 0;

  std::optional<APInt> constant() const {
    return range ? range->getConstantValue() : std::nullopt;
  }
};
using Facts = SmallVector<Fact>;

/// An allocation or a free, and all those before it.
struct Event {
  const Event *previous;
  Operation *site;
  int64_t change, live;
};

struct CallSummary {
  int64_t peak = 0, kept = 0;
  Facts results;
  bool isComplete = false, isRecursive = false;
};

class HeapWalk {
public:
  Peak run(func::FuncOp function);

private:
  Facts walk(Block &block, ArrayRef<Fact> arguments);
  Facts walkFunction(func::FuncOp function);
  void visit(Operation *op);
  void visitAllocation(Operation *op, ValueRange dynamicSizes);
  void visitBranches(Operation *op);
  void visitFor(scf::ForOp loop);
  void visitCall(func::CallOp call);
  void inferRanges(Operation *op);
  Facts repeat(Operation *loop, int64_t trips, Facts state,
               function_ref<Facts(Facts)> runTrip);

  ConstantIntRanges rangeOf(Value value) const;
  Facts factsOf(ValueRange values) const {
    return llvm::map_to_vector(values,
                               [&](Value v) { return facts.lookup(v); });
  }
  void assign(ValueRange values, ArrayRef<Fact> known) {
    for (auto [value, fact] : llvm::zip(values, known))
      facts[value] = fact;
  }
  void record(Operation *site, int64_t change);
  void giveUp(Operation *op, StringRef why) {
    if (!obstacle.first)
      obstacle = {op, why};
  }

  DenseMap<Value, Fact> facts;
  std::deque<Event> events{Event{}};
  const Event *now = &events.front(), *highest = now;
  int64_t addresses = 0;
  std::pair<Operation *, StringRef> obstacle;
  std::map<Operation *, CallSummary> callees;
  SymbolTableCollection symbols;
};
} // namespace

static bool touchesHeap(Operation *root) {
  return root
      ->walk([](Operation *op) {
        return isa<memref::AllocOp, memref::DeallocOp, memref::ReallocOp,
                   bufferization::CloneOp, func::CallOp>(op)
                   ? WalkResult::interrupt()
                   : WalkResult::advance();
      })
      .wasInterrupted();
}

static bool isFlag(const Fact &fact) {
  return fact.range && fact.range->umin().getBitWidth() == 1;
}

void HeapWalk::record(Operation *site, int64_t change) {
  int64_t live = std::clamp<int64_t>(now->live + change, -unbounded, unbounded);
  now = &events.emplace_back(Event{now, site, change, live});
  if (now->live > highest->live)
    highest = now;
}

ConstantIntRanges HeapWalk::rangeOf(Value value) const {
  return facts.lookup(value).range.value_or(ConstantIntRanges::maxRange(
      ConstantIntRanges::getStorageBitwidth(value.getType())));
}

void HeapWalk::inferRanges(Operation *op) {
  auto isInteger = [](Type type) { return type.isIntOrIndex(); };
  auto inference = dyn_cast<InferIntRangeInterface>(op);
  if (!inference || !llvm::all_of(op->getOperandTypes(), isInteger) ||
      !llvm::all_of(op->getResultTypes(), isInteger))
    return;
  bool isAssumed =
      llvm::any_of(factsOf(op->getOperands()),
                   [](const Fact &fact) { return fact.isAssumed; });
  inference.inferResultRanges(
      llvm::map_to_vector(op->getOperands(),
                          [&](Value value) { return rangeOf(value); }),
      [&](Value result, const ConstantIntRanges &range) {
        facts[result] = {range, isAssumed};
      });
}

void HeapWalk::visitAllocation(Operation *op, ValueRange dynamicSizes) {
  auto type = dyn_cast<MemRefType>(op->getResult(0).getType());
  int64_t count = unbounded;
  if (type && type.getNumDynamicDims() == dynamicSizes.size()) {
    count = 1;
    for (int64_t size : type.getShape())
      count = boundedProduct(count, ShapedType::isDynamic(size) ? 1 : size);
    for (Value size : dynamicSizes)
      count = boundedProduct(
          count, std::max<int64_t>(rangeOf(size).smax().getSExtValue(), 0));
  }
  if (count == unbounded)
    return giveUp(op, "the size of this buffer is dynamic");
  // `aligned_alloc` takes a multiple of the alignment.
  auto alignment = op->getAttrOfType<IntegerAttr>("alignment");
  auto bytes = static_cast<int64_t>(
      llvm::alignTo(getByteSize(type.getElementType(), count),
                    alignment ? alignment.getInt() : 16));
  facts[op->getResult(0)] = {
      .site = op, .bytes = bytes, .address = ++addresses};
  record(op, bytes);
}

void HeapWalk::visitBranches(Operation *op) {
  auto walkRegion = [&](Region &region) {
    return region.empty() ? Facts() : walk(region.front(), {});
  };
  Fact condition = facts.lookup(op->getOperand(0));
  std::optional<unsigned> expected;
  if (std::optional<APInt> known = condition.constant();
      known && isa<scf::IfOp>(op))
    expected = known->isZero();
  if (expected && !condition.isAssumed)
    return assign(op->getResults(), walkRegion(op->getRegion(*expected)));

  const Event *before = now;
  SmallVector<const Event *> ends;
  SmallVector<Facts> yields;
  unsigned chosen = 0;
  for (Region &region : op->getRegions()) {
    now = before;
    yields.push_back(walkRegion(region));
    ends.push_back(now);
    if (now->live > ends[chosen]->live)
      chosen = region.getRegionNumber();
  }
  // A free that goes with an earlier choice does take place.
  if (expected && ends[chosen]->live <= before->live)
    chosen = *expected;
  now = ends[chosen];
  if (isa<scf::IfOp>(op) && !expected)
    facts[op->getOperand(0)] = {
        ConstantIntRanges::constant(APInt(1, chosen == 0)), true};

  for (auto [index, fact] : llvm::enumerate(yields[chosen])) {
    fact.isAssumed = true;
    for (const Facts &other : yields)
      if (fact.range && !isFlag(fact))
        fact.range =
            other[index].range
                ? std::optional(fact.range->rangeUnion(*other[index].range))
                : std::nullopt;
  }
  assign(op->getResults(), yields[chosen]);
}

/// Walks trips until they become alike, and multiplies for the rest.
Facts HeapWalk::repeat(Operation *loop, int64_t trips, Facts state,
                       function_ref<Facts(Facts)> runTrip) {
  constexpr int64_t mostWalked = 4;
  auto forgetCounters = [](Facts known) {
    for (Fact &fact : known)
      if (!isFlag(fact))
        fact.range.reset();
    return known;
  };
  auto isAlike = [](const Fact &a, const Fact &b) {
    return a.range == b.range && a.bytes == b.bytes;
  };
  state = forgetCounters(state);
  for (int64_t done = 1; done <= trips; ++done) {
    int64_t before = now->live;
    Facts next = forgetCounters(runTrip(state));
    bool isSteady = done == mostWalked || llvm::equal(state, next, isAlike);
    int64_t growth = now->live - before;
    state = next;
    if (!isSteady || done == trips)
      continue;
    if (growth > 0 && trips == unbounded)
      giveUp(loop, "this loop keeps memory from each trip, and its number of "
                   "trips is dynamic");
    if (growth == 0 || trips == unbounded)
      break;
    record(loop, boundedProduct(growth, trips - done - 1));
    return forgetCounters(runTrip(state));
  }
  return state;
}

void HeapWalk::visitFor(scf::ForOp loop) {
  APInt lower = rangeOf(loop.getLowerBound()).smin();
  APInt upper = rangeOf(loop.getUpperBound()).smax();
  double span = upper.signedRoundToDouble() - lower.signedRoundToDouble();
  double step =
      std::max(1.0, rangeOf(loop.getStep()).smin().signedRoundToDouble());
  auto trips = static_cast<int64_t>(
      std::clamp<double>(std::ceil(span / step), 0, unbounded));
  Fact counter;
  if (loop.getUnsignedCmp() &&
      (lower.isNegative() || rangeOf(loop.getUpperBound()).smin().isNegative()))
    trips = unbounded;
  else if (trips > 0)
    counter.range = ConstantIntRanges::fromSigned(lower, upper - 1);
  assign(loop.getResults(),
         repeat(loop, trips, factsOf(loop.getInitArgs()), [&](Facts state) {
           state.insert(state.begin(), counter);
           return walk(*loop.getBody(), state);
         }));
}

void HeapWalk::visitCall(func::CallOp call) {
  auto callee =
      symbols.lookupNearestSymbolFrom<func::FuncOp>(call, call.getCalleeAttr());
  if (!callee || callee.isDeclaration())
    return;
  auto [entry, isNew] = callees.try_emplace(callee);
  CallSummary &summary = entry->second;
  if (isNew) {
    const Event *before = now, *highestBefore = std::exchange(highest, now);
    summary.results = walkFunction(callee);
    summary.peak = highest->live - before->live;
    summary.kept = now->live - before->live;
    summary.isComplete = true;
    if (summary.isRecursive && summary.peak > 0)
      giveUp(call, "this call is recursive, and allocates");
    if (highest->live <= highestBefore->live)
      highest = highestBefore;
    return assign(call.getResults(), summary.results);
  }
  summary.isRecursive |= !summary.isComplete;
  record(call, summary.peak);
  record(call, summary.kept - summary.peak);
  for (auto [result, fact] : llvm::zip(call.getResults(), summary.results)) {
    Fact &known = facts[result] = fact;
    if (known.site) {
      known.site = call;
      known.address = ++addresses;
    }
  }
}

void HeapWalk::visit(Operation *op) {
  for (Value result : op->getResults()) {
    OpOperand *viewed = isBuffer(result) ? getViewedOperand(result) : nullptr;
    facts[result] = viewed ? facts.lookup(viewed->get()) : Fact();
  }
  if (auto alloc = dyn_cast<memref::AllocOp>(op))
    return visitAllocation(op, alloc.getDynamicSizes());
  if (isa<memref::ReallocOp, bufferization::CloneOp>(op))
    visitAllocation(op, op->getOperands().drop_front());
  if (isa<memref::DeallocOp, memref::ReallocOp>(op)) {
    Fact buffer = facts.lookup(op->getOperand(0));
    auto type = cast<BaseMemRefType>(op->getOperand(0).getType());
    if (!buffer.site && type.hasStaticShape())
      buffer.bytes = getByteSize(type.getElementType(), type.getNumElements());
    return record(buffer.site, -buffer.bytes);
  }
  if (auto call = dyn_cast<func::CallOp>(op))
    return visitCall(call);
  if (isa<scf::IfOp, scf::IndexSwitchOp>(op))
    return visitBranches(op);
  if (auto loop = dyn_cast<scf::ForOp>(op))
    return visitFor(loop);
  if (auto loop = dyn_cast<scf::WhileOp>(op)) {
    auto test = [&](const Facts &state) {
      return Facts(ArrayRef(walk(*loop.getBeforeBody(), state)).drop_front());
    };
    Facts last = repeat(op, unbounded, factsOf(loop.getInits()),
                        [&](const Facts &state) {
                          return walk(*loop.getAfterBody(), test(state));
                        });
    return assign(op->getResults(), test(last));
  }

  // Two buffers are compared by their pointers.
  if (isa<memref::ExtractAlignedPointerAsIndexOp>(op))
    if (int64_t address = facts.lookup(op->getOperand(0)).address)
      facts[op->getResult(0)] = {
          ConstantIntRanges::constant(APInt(64, address)), true};
  if (auto select = dyn_cast<arith::SelectOp>(op); select && isBuffer(select)) {
    std::optional<APInt> known = facts.lookup(select.getCondition()).constant();
    facts[select] =
        facts.lookup(op->getOperand(known && known->isZero() ? 2 : 1));
  }
  // `differentiate` hides sizes from canonicalization in this way.
  auto load = dyn_cast<memref::LoadOp>(op);
  auto store = dyn_cast_if_present<memref::StoreOp>(op->getPrevNode());
  if (load && store && load.getIndices().empty() &&
      load.getMemRef() == store.getMemRef())
    facts[load] = facts.lookup(store.getValue());
  inferRanges(op);

  for (Region &region : op->getRegions()) {
    if (region.empty() || !touchesHeap(op))
      continue;
    int64_t before = now->live;
    walk(region.front(), {});
    if (!region.hasOneBlock() || (now->live > before && !runsOneRegionOnce(op)))
      giveUp(op, "the allocations in this op can't be counted");
  }
}

Facts HeapWalk::walk(Block &block, ArrayRef<Fact> arguments) {
  assign(block.getArguments(), arguments);
  for (Operation &op : block)
    visit(&op);
  return block.empty() ? Facts() : factsOf(block.back().getOperands());
}

Facts HeapWalk::walkFunction(func::FuncOp function) {
  if (!function.getBody().hasOneBlock()) {
    if (touchesHeap(function))
      giveUp(function, "this function allocates, and has several blocks; use "
                       "'scf' for its control flow");
    return {};
  }
  Facts arguments(function.getNumArguments());
  for (Fact &argument : arguments)
    argument.address = ++addresses;
  return walk(function.front(), arguments);
}

Peak HeapWalk::run(func::FuncOp function) {
  walkFunction(function);
  if (auto [op, why] = obstacle; op)
    return {op->getLoc(), 0, {}, why};

  Peak peak{highest->site ? highest->site->getLoc() : function.getLoc(),
            highest->live};
  llvm::MapVector<Location, int64_t> held;
  for (const Event *event = highest; event; event = event->previous)
    if (event->site)
      held[event->site->getLoc()] += event->change;
  for (auto [loc, bytes] : held)
    if (bytes > 0)
      peak.holders.push_back({loc, bytes});
  llvm::sort(peak.holders, [](auto &a, auto &b) { return a.bytes > b.bytes; });
  return peak;
}

Peak findPeak(func::FuncOp function) { return HeapWalk().run(function); }

} // namespace pipeline_run::heap
