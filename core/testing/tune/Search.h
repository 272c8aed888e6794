#ifndef PIPELINE_RUN_CORE_TESTING_TUNE_SEARCH_H
#define PIPELINE_RUN_CORE_TESTING_TUNE_SEARCH_H

#include "core/testing/tune/Space.h"

#include <random>

namespace pipeline_run::tune {

/// A configuration that has been tried. Only the order of costs matters.
struct Observation {
  Point point;
  /// By class, and then by value: any that works is cheaper than any that
  /// fails.
  std::pair<int, double> cost;
};

/// Chooses which configuration to try next, when not all can be.
class Search {
public:
  Search(const Space &space, uint64_t seed);

  /// One that is not among `tried`, which must be fewer than all. The same seed
  /// and observations give the same answer.
  Point propose(ArrayRef<Observation> tried);

private:
  class Model;

  Point draw();
  double correlate(const Point &a, const Point &b) const;

  const Space &space;
  std::mt19937_64 generator;
  /// For each knob, how alike each two of its values are taken to be.
  std::vector<std::vector<std::vector<double>>> likeness;
};

} // namespace pipeline_run::tune

#endif // PIPELINE_RUN_CORE_TESTING_TUNE_SEARCH_H
