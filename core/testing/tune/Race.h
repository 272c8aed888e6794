#ifndef PIPELINE_RUN_CORE_TESTING_TUNE_RACE_H
#define PIPELINE_RUN_CORE_TESTING_TUNE_RACE_H

// Tells which of several timed things is fastest, on a machine whose speed
// drifts. They take turns, and only times from the same round are compared.

#include "core/support/LLVM.h"

#include <map>
#include <optional>

namespace pipeline_run::tune {

constexpr unsigned fewestRounds = 3, mostRounds = 30;

/// The times of one piece of work, at most one from each round.
class Series {
public:
  void add(double ms, std::optional<unsigned> round = std::nullopt);
  /// The least, since a busy machine only ever adds to a time.
  std::optional<double> estimate() const { return least; }
  unsigned size() const { return count; }
  const std::map<unsigned, double> &byRound() const { return rounds; }

private:
  std::map<unsigned, double> rounds;
  std::optional<double> least;
  unsigned count = 0;
};

/// A series that is not empty, and what its times are divided by. Entrants with
/// the same code share one.
struct Entrant {
  Series *series;
  double divisor = 1;

  double cost() const { return *series->estimate() / divisor; }
};

/// Whether the times so far show that `entrant` is slower than `leader`.
bool isToldApart(const Entrant &entrant, const Entrant &leader);

/// Those to time in the next round: the leader, and all that might still beat
/// it. None if the race is over.
SmallVector<Series *> chooseNextRound(ArrayRef<Entrant> entrants,
                                      unsigned roundsDone);

} // namespace pipeline_run::tune

#endif // PIPELINE_RUN_CORE_TESTING_TUNE_RACE_H
