#ifndef PIPELINE_RUN_PASSES_REMATERIALIZE_SCHEDULER_H
#define PIPELINE_RUN_PASSES_REMATERIALIZE_SCHEDULER_H

#include "passes/rematerialize/Graph.h"

namespace pipeline_run::rematerialize {

/// Chooses what one block recomputes.
class Scheduler {
public:
  explicit Scheduler(Graph graph) : graph(std::move(graph)) {}

  /// The cheapest schedule found whose tensors fit into `budget` bytes. If
  /// there is none, the one that comes nearest.
  Schedule schedule(int64_t budget);

  /// A budget that needs no recomputation.
  int64_t getAmpleBudget() const;

private:
  std::optional<Schedule> trySchedule(int64_t budget) const;

  Graph graph;
  /// The least budget that could be met, once some budget could not.
  int64_t leastBudget = 0;
  std::optional<Schedule> leanest;
};

} // namespace pipeline_run::rematerialize

#endif // PIPELINE_RUN_PASSES_REMATERIALIZE_SCHEDULER_H
