#include "passes/cpu/vectorize/LoopSchedule.h"

#include "passes/cpu/vectorize/VectorBody.h"
#include "passes/fusion/Cost.h"

#include <numeric>

using namespace mlir;
using linalg::LinalgOp;

namespace pipeline_run::cpu {

/// Reductions no longer than this run inside the vectorized loop. Longer ones
/// would walk across more cache lines than the L1 cache keeps.
constexpr double longestInsideReduction = 64;

namespace {
class Scheduler {
public:
  Scheduler(LinalgOp op, const LoopNest &nest, const Machine &machine)
      : body(*op.getBlock()), nest(nest), machine(machine),
        bodyCost(fusion::estimateBodyCost(body)),
        registerLanes(countRegisterLanes()) {}

  std::optional<LoopSchedule> choose() const;

private:
  /// Whether the trips of `loop` write different elements of every output.
  bool isParallel(const Loop &loop) const {
    return llvm::all_of(nest.outputs, [&](unsigned output) {
      return loop.steps[output].isDisjoint;
    });
  }
  /// The outputs of which all trips of `loop` write the same element.
  SmallVector<unsigned> getReduced(const Loop &loop) const {
    return llvm::filter_to_vector(nest.outputs, [&](unsigned output) {
      return loop.steps[output].stride.is(0);
    });
  }
  bool reducesAll(const Loop &loop) const {
    return getReduced(loop).size() == nest.outputs.size();
  }

  int64_t countRegisterLanes() const;
  bool mayReorder() const;
  void sortInMemoryOrder(Loops &loops) const;
  double estimateCostPerElement(const Loop &vectorized) const;
  bool goesLaneByLane(const Loop &vectorized) const;
  int64_t chooseLanes(const Loop &vectorized) const;
  void joinShortRows(LoopSchedule &schedule) const;
  void keepOutputsInRegisters(LoopSchedule &schedule) const;
  void exposeParallelLoop(LoopSchedule &schedule) const;

  Block &body;
  const LoopNest &nest;
  const Machine &machine;
  double bodyCost;
  int64_t registerLanes;
};
} // namespace

/// How many of the widest elements in memory fill a register.
int64_t Scheduler::countRegisterLanes() const {
  int64_t lanes = machine.getLanes(Float32Type::get(body.front().getContext()));
  for (const Stream &stream : nest.streams)
    if (stream.buffer)
      lanes = std::min(lanes,
                       machine.getLanes(getElementTypeOrSelf(stream.buffer)));
  return lanes;
}

/// Whether the trips may run in any order: each output is either accumulated,
/// or has an element of its own for each trip.
bool Scheduler::mayReorder() const {
  return llvm::all_of(nest.outputs, [&](unsigned output) {
    return Accumulation::match(nest.streams[output]) ||
           llvm::all_of(nest.loops, [&](const Loop &loop) {
             return loop.steps[output].isDisjoint;
           });
  });
}

/// Puts the loops that jump farthest outermost.
void Scheduler::sortInMemoryOrder(Loops &loops) const {
  auto getReach = [](const Loop &loop) {
    double reach = 0;
    for (const StreamStep &step : loop.steps)
      reach += step.distance;
    return reach;
  };
  std::ranges::sort(loops, std::greater(), getReach);
}

/// A stream of stride 1 costs one access for each vector, one of stride 0 one
/// for the whole loop, and any other one for each element.
double Scheduler::estimateCostPerElement(const Loop &vectorized) const {
  constexpr double costOfReducingLanes = 8;
  double perVector = bodyCost + 1;
  double perElement = 0;
  double perLoop = 1;
  for (auto [stream, step] : llvm::zip_equal(nest.streams, vectorized.steps)) {
    if (step.stride.is(0))
      perLoop += stream.yielded ? costOfReducingLanes : 1;
    else if (step.stride.is(1) || !stream.buffer)
      perVector += 1;
    else
      perElement += stream.yielded ? 3 : 2;
  }
  int64_t extent = std::max<int64_t>(vectorized.estimateExtent(), 1);
  return perElement +
         (perVector * llvm::divideCeil(extent, registerLanes) + perLoop) /
             extent;
}

/// Whether any op or access has to be repeated for each lane.
bool Scheduler::goesLaneByLane(const Loop &vectorized) const {
  Variation variation(body, nest, vectorized);
  auto isRepeated = [&](Operation &op) {
    return variation.repeatsForEachLane(&op);
  };
  auto isGathered = [](const StreamStep &step) {
    return !step.stride.is(0) && !step.stride.is(1);
  };
  return llvm::any_of(body.without_terminator(), isRepeated) ||
         llvm::any_of(vectorized.steps, isGathered);
}

/// Several registers at once hide the latency of a body's chain of ops, and of
/// the chain of updates in a reduction.
int64_t Scheduler::chooseLanes(const Loop &vectorized) const {
  constexpr double shortBody = 12;
  constexpr double longBody = 120;
  // More registers make more code, which only many trips repay.
  constexpr double manyTrips = 1 << 13;
  std::optional<int64_t> extent = vectorized.extent.getConstant();
  bool isLarge = estimateTrips(nest.loops) >= manyTrips;
  int64_t registers = 2;
  if (goesLaneByLane(vectorized))
    registers = 1;
  else if (bodyCost > longBody)
    registers = isLarge ? 2 : 1;
  else if (extent && (bodyCost <= shortBody || isLarge))
    registers = 4;
  int64_t lanes = registers * registerLanes;
  return std::min<int64_t>(
      lanes, llvm::PowerOf2Ceil(std::max<int64_t>(extent.value_or(lanes), 1)));
}

/// Short rows would leave lanes idle, as in `tanh(x[i, j] + bias[j])` for a few
/// `j`. Lets a vector span several rows, and repeats inputs such as `bias`.
void Scheduler::joinShortRows(LoopSchedule &schedule) const {
  constexpr double leastCostWorthJoining = 16;
  constexpr int64_t mostRegisters = 11;
  Loop row = schedule.vectorized;
  int64_t width = row.extent.getConstant().value_or(0);
  int64_t lanes = std::lcm(width, registerLanes);
  if (schedule.outer.empty() || width % registerLanes == 0 ||
      lanes > mostRegisters * registerLanes ||
      bodyCost < leastCostWorthJoining || goesLaneByLane(row))
    return;
  const Loop &rows = schedule.outer.back();
  for (auto [stream, far, near] :
       llvm::zip_equal(nest.streams, rows.steps, row.steps)) {
    if (continues(far, near, width))
      continue;
    if (!far.stride.is(0) || !stream.buffer || stream.yielded)
      return;
    near.period = width;
  }
  row.extent = schedule.outer.pop_back_val().extent * width;
  schedule.vectorized = row;
  schedule.lanes =
      std::clamp(row.extent.getConstant().value_or(lanes), width, lanes);
  schedule.leastLanes = width;
}

/// Moves loops from `outer` to `around` or `inside`, so that a reduction loads
/// and stores its output once instead of on every trip.
void Scheduler::keepOutputsInRegisters(LoopSchedule &schedule) const {
  Loops &outer = schedule.outer;
  SmallVector<unsigned> reduced = getReduced(schedule.vectorized);
  if (!reduced.empty()) {
    while (!outer.empty() &&
           std::ranges::includes(getReduced(outer.back()), reduced))
      schedule.around.insert(schedule.around.begin(), outer.pop_back_val());
    return;
  }

  Loops parallel, reductions;
  for (const Loop &loop : outer) {
    if (!isParallel(loop) && !reducesAll(loop))
      return;
    (isParallel(loop) ? parallel : reductions).push_back(loop);
  }
  // Moving a reduction inside of a parallel loop would change the order in
  // which memory is read, which only short reductions can afford.
  bool isInnermost = llvm::all_of(ArrayRef(outer).take_back(reductions.size()),
                                  [&](const Loop &l) { return reducesAll(l); });
  if (estimateTrips(reductions) <= longestInsideReduction ||
      (isInnermost && schedule.vectorized.estimateExtent() <= schedule.lanes)) {
    outer = parallel;
    schedule.inside = reductions;
  }
}

/// Makes outermost a loop that has enough independent trips for the threads.
void Scheduler::exposeParallelLoop(LoopSchedule &schedule) const {
  Loops &outer = schedule.outer;
  if (outer.empty()) {
    schedule.isParallel = isParallel(schedule.vectorized);
    return;
  }
  Loop *found = llvm::find_if(outer, [&](const Loop &loop) {
    return isParallel(loop) && loop.estimateExtent() >= machine.threads;
  });
  schedule.isParallel = found != outer.end();
  if (schedule.isParallel)
    std::rotate(outer.begin(), found, found + 1);
}

std::optional<LoopSchedule> Scheduler::choose() const {
  Loops loops = nest.loops;
  bool reorders = mayReorder();
  if (reorders)
    sortInMemoryOrder(loops);
  coalesce(loops);

  // Tries each loop as the vectorized one. If the order matters, only a
  // parallel loop may move innermost. The inner loop wins a tie.
  std::optional<LoopSchedule> best;
  for (auto [position, loop] : llvm::enumerate(loops)) {
    if (!reorders && !isParallel(loop))
      continue;
    LoopSchedule candidate{.outer = loops, .vectorized = loop};
    candidate.outer.erase(candidate.outer.begin() + position);
    candidate.lanes = chooseLanes(loop);
    if (reorders)
      joinShortRows(candidate);
    if (!best || estimateCostPerElement(candidate.vectorized) <=
                     estimateCostPerElement(best->vectorized))
      best = candidate;
  }
  if (!best)
    return std::nullopt;
  best->mayReorder = reorders;
  best->tripCost = bodyCost + 4 * nest.streams.size();
  keepOutputsInRegisters(*best);
  if (machine.threads > 1)
    exposeParallelLoop(*best);
  return best;
}

std::optional<LoopSchedule> LoopSchedule::choose(LinalgOp op,
                                                 const LoopNest &nest,
                                                 const Machine &machine) {
  return Scheduler(op, nest, machine).choose();
}

} // namespace pipeline_run::cpu
