#include "core/testing/tune/Race.h"
#include "core/testing/tune/Search.h"
#include "tests/support/Catch.h"

#include <set>

using namespace pipeline_run;
using namespace pipeline_run::tune;

/// Races entrants with these true times on a machine whose speed swings by a
/// factor of three from round to round, and by a little from turn to turn.
static std::vector<Series> simulateRace(ArrayRef<double> times) {
  // NOLINTNEXTLINE(bugprone-random-generator-seed): the test must repeat.
  std::mt19937 generator(1);
  std::vector<Series> series(times.size());
  std::vector<Entrant> entrants;
  for (size_t i = 0; i < times.size(); ++i) {
    series[i].add(3 * times[i]);
    entrants.push_back({&series[i]});
  }
  for (unsigned round = 0;; ++round) {
    SmallVector<Series *> turns = chooseNextRound(entrants, round);
    if (turns.empty())
      return series;
    double load = 1 + generator() % 200 / 100.0;
    for (Series *own : turns)
      own->add(times[own - series.data()] * load *
                   (1 + generator() % 100 / 2000.0),
               round);
  }
}

TEST_CASE("a race spends its rounds on the close entrants, and admits a tie") {
  std::vector<Series> series = simulateRace({1, 1, 1.1, 2});
  CHECK(series[0].byRound().size() == mostRounds);
  CHECK(series[2].byRound().size() < 10);
  CHECK(series[3].byRound().size() == fewestRounds);
  CHECK_FALSE(isToldApart({&series[1]}, {&series[0]}));
  CHECK_FALSE(isToldApart({&series[0]}, {&series[1]}));
  CHECK(isToldApart({&series[2]}, {&series[0]}));
  CHECK_FALSE(isToldApart({&series[3], /*divisor=*/4}, {&series[0]}));
}

static Space makeGrid(unsigned knobs, unsigned values) {
  Space space;
  space.knobs.resize(knobs);
  for (Knob &knob : space.knobs)
    for (unsigned value = 0; value < values; ++value)
      knob.values.push_back(Node::scalar(Twine(1U << value)));
  return space;
}

/// A bowl around (4, 1, 3, 5), beside which a sixth of the grid fails.
static std::vector<Observation> searchBowl(const Space &space, uint64_t seed,
                                           size_t trials) {
  Search search(space, seed);
  std::vector<Observation> tried;
  while (tried.size() < trials) {
    Point point = search.propose(tried);
    double cost = 0;
    for (auto [value, centre] : llvm::zip(point, ArrayRef<double>{4, 1, 3, 5}))
      cost += (value - centre) * (value - centre);
    tried.push_back({point, {point[0] == 5, cost}});
  }
  return tried;
}

TEST_CASE("the search is seeded, and finds in 30 of 1,296 trials what chance "
          "rarely would") {
  Space space = makeGrid(4, 6);
  // Seven points are that close, so chance has one among 30 in 15% of runs.
  unsigned successes = 0;
  for (uint64_t seed = 0; seed < 10; ++seed)
    successes +=
        llvm::any_of(searchBowl(space, seed, 30), [](const Observation &seen) {
          return seen.cost <= std::pair(0, 1.0);
        });
  CHECK(successes >= 9);
  CHECK(searchBowl(space, 3, 12).back().point ==
        searchBowl(space, 3, 12).back().point);
  CHECK(searchBowl(space, 3, 2).back().point !=
        searchBowl(space, 4, 2).back().point);
}

TEST_CASE("the search and the odometer each visit every point once") {
  Space space = makeGrid(3, 3);
  space.knobs[1].start = 2;
  std::set<Point> searched, counted;
  Point point = space.start();
  for (const Observation &seen : searchBowl(space, 0, space.size())) {
    searched.insert(seen.point);
    counted.insert(point = space.successor(point));
  }
  CHECK(searched.size() == 27);
  CHECK(counted.size() == 27);
}
