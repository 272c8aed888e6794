// Simulates a block with a memory of fixed size, as one would a cache. When a
// result doesn't fit, another tensor is evicted. When an op misses an input,
// the chain that leads to it runs again:
//
//   a = f(x)  b = f(a)  c = f(b)  ...  use(c)  use(b)        a' = f(x)  use(a')
//                       evicts a                             a miss
//
// The victim is the tensor that frees the most bytes for the longest time, at
// the least cost. That cost includes the evicted tensors above and below it, so
// a chain keeps checkpoints at even distances. This is the heuristic of Dynamic
// Tensor Rematerialization (Kirisame et al.), with knowledge of the future.

#include "passes/rematerialize/Scheduler.h"

#include "llvm/ADT/SetVector.h"

#include <cmath>

using namespace mlir;

namespace pipeline_run::rematerialize {

namespace {
class Simulation {
public:
  /// `patience` is the exponent with which the wait for a tensor's next use
  /// counts.
  Simulation(const Graph &graph, int64_t budget, double patience)
      : graph(graph), budget(budget), patience(patience),
        states(graph.tensors.size()), costToRedo(graph.nodes.size()) {}

  /// Returns whether the block ran within the budget.
  bool run();

  Schedule schedule;
  /// The time of all recomputations.
  double cost = 0;

private:
  static constexpr unsigned never = std::numeric_limits<unsigned>::max();
  /// A block that would grow more than this is thrashing.
  static constexpr size_t mostGrowth = 8;

  struct State {
    bool isResident = false;
    /// How many of its consumers have run for the first time.
    unsigned consumed = 0;
    /// The next op that reads it, or that misses a tensor which is made of it.
    unsigned neededAt = never;
    /// The cost of the longest chain of evicted tensors that starts from it.
    double costBelow = 0;
  };

  Schedule findMissing() const;
  bool execute(unsigned position);
  void assess();
  bool evict(const Graph::Node &running);

  const Graph &graph;
  int64_t budget, residentBytes = 0;
  double patience;
  /// The op that is about to run for the first time.
  unsigned now = 0;
  SmallVector<State> states;
  /// By op, its cost with that of the longest chain of inputs that are gone.
  SmallVector<double> costToRedo;
};
} // namespace

bool Simulation::run() {
  for (; now < graph.nodes.size(); ++now) {
    for (unsigned position : findMissing()) {
      cost += graph.nodes[position].cost;
      if (!execute(position))
        return false;
    }
    for (unsigned input : graph.nodes[now].inputs)
      ++states[input].consumed;
    if (!execute(now) || schedule.size() > mostGrowth * graph.nodes.size())
      return false;
  }
  return true;
}

/// The ops that have to run again before the next one can, in their order.
Schedule Simulation::findMissing() const {
  SetVector<unsigned> missing;
  missing.insert(now);
  for (size_t next = 0; next < missing.size(); ++next)
    for (unsigned input : graph.nodes[missing[next]].inputs)
      if (!states[input].isResident)
        missing.insert(graph.tensors[input].producer);
  Schedule sorted(missing.getArrayRef().drop_front());
  llvm::sort(sorted);
  return sorted;
}

bool Simulation::execute(unsigned position) {
  schedule.push_back(position);
  const Graph::Node &node = graph.nodes[position];
  for (unsigned result : node.results)
    if (!std::exchange(states[result].isResident, true))
      residentBytes += graph.tensors[result].bytes;
  while (residentBytes > budget)
    if (!evict(node))
      return false;
  return true;
}

/// Brings the needs and costs up to date, in one pass up and one down.
void Simulation::assess() {
  for (auto [tensor, state] : llvm::zip(graph.tensors, states)) {
    state.neededAt = state.consumed < tensor.consumers.size()
                         ? tensor.consumers[state.consumed]
                         : never;
    state.costBelow = 0;
  }
  for (const Graph::Node &node :
       llvm::reverse(ArrayRef(graph.nodes).take_front(now)))
    for (unsigned result : node.results) {
      const State &gone = states[result];
      if (gone.isResident || gone.neededAt == never)
        continue;
      for (unsigned input : node.inputs) {
        State &source = states[input];
        source.neededAt = std::min(source.neededAt, gone.neededAt);
        source.costBelow =
            std::max(source.costBelow, gone.costBelow + node.cost);
      }
    }
  for (unsigned position = 0; position <= now; ++position) {
    double above = 0;
    for (unsigned input : graph.nodes[position].inputs)
      if (!states[input].isResident)
        above = std::max(above, costToRedo[graph.tensors[input].producer]);
    costToRedo[position] = above + graph.nodes[position].cost;
  }
}

/// Drops all that is dead, or else the best victim. Returns whether it could.
bool Simulation::evict(const Graph::Node &running) {
  assess();
  int64_t before = residentBytes;
  auto drop = [&](unsigned tensor) {
    states[tensor].isResident = false;
    residentBytes -= graph.tensors[tensor].bytes;
  };
  std::optional<unsigned> victim;
  double leastLoss = HUGE_VAL;
  for (auto [number, tensor, state] : llvm::enumerate(graph.tensors, states)) {
    if (!state.isResident || state.neededAt <= now ||
        llvm::is_contained(running.results, number) ||
        (llvm::is_contained(running.inputs, number) &&
         !llvm::is_contained(running.destinations, number)))
      continue;
    if (state.neededAt == never) {
      drop(number);
      continue;
    }
    double loss = (costToRedo[tensor.producer] + state.costBelow) /
                  static_cast<double>(tensor.bytes) /
                  std::pow(state.neededAt - now, patience);
    if (loss < leastLoss) {
      leastLoss = loss;
      victim = number;
    }
  }
  if (residentBytes == before && victim)
    drop(*victim);
  return residentBytes < before;
}

std::optional<Schedule> Scheduler::trySchedule(int64_t budget) const {
  std::optional<Schedule> best;
  double leastCost = HUGE_VAL;
  for (double patience : {0.0, 0.5, 1.0, 2.0}) {
    Simulation simulation(graph, budget, patience);
    if (leastCost > 0 && simulation.run() && simulation.cost < leastCost) {
      leastCost = simulation.cost;
      best = std::move(simulation.schedule);
    }
  }
  return best;
}

int64_t Scheduler::getAmpleBudget() const {
  int64_t bytes = 0;
  for (const Graph::Tensor &tensor : graph.tensors)
    bytes += tensor.bytes;
  return bytes;
}

Schedule Scheduler::schedule(int64_t budget) {
  if (budget > leastBudget)
    if (std::optional<Schedule> found = trySchedule(budget))
      return *found;
  if (leanest)
    return *leanest;

  // Bisects, to within a hundredth.
  leastBudget = getAmpleBudget();
  Schedule best = llvm::to_vector(llvm::seq<unsigned>(graph.nodes.size()));
  while (leastBudget - budget > 1 + leastBudget / 100) {
    int64_t middle = budget + (leastBudget - budget) / 2;
    std::optional<Schedule> found = trySchedule(middle);
    (found ? leastBudget : budget) = middle;
    if (found)
      best = *found;
  }
  return leanest.emplace(best);
}

} // namespace pipeline_run::rematerialize
