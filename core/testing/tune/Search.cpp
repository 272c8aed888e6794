// Bayesian optimization on a grid.
//
// 1. A few random configurations come first.
// 2. A Gaussian process is fitted to the ranks of the costs so far. Ranks make
//    a failure, or a time a thousand times the others, no more than the worst.
//    Half of the kernel is a sum over the knobs, which learns what each does
//    alone from very few trials; the other half is a product, for their
//    interactions.
// 3. The next trial is the one with the greatest expected improvement, among
//    the neighbours of the best and a random sample of the rest.

#include "core/testing/tune/Search.h"

#include "llvm/ADT/Sequence.h"

#include <cmath>
#include <numbers>
#include <numeric>
#include <set>

namespace pipeline_run::tune {
namespace {

/// The correlation of two values of a knob that have no order.
constexpr double unorderedLikeness = 0.4;
/// The share of a cost's variance that is put down to measurement.
constexpr double noiseVariance = 0.02;
constexpr size_t maxFitted = 256, sampleSize = 300, leadersExplored = 3;

double dot(ArrayRef<double> a, ArrayRef<double> b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

/// Numbers are the more alike, the fewer others lie between them.
std::vector<std::vector<double>> rateLikeness(const Knob &knob) {
  size_t count = knob.values.size();
  std::vector<std::vector<double>> likeness(
      count, std::vector<double>(count, unorderedLikeness));
  std::vector<double> ranks;
  if (count > 2 && knob.isOrdered())
    for (const Node &value : knob.values)
      ranks.push_back(llvm::count_if(knob.values, [&](const Node &other) {
        return *asNumber(other) < *asNumber(value);
      }));
  for (size_t i : llvm::seq(count)) {
    for (size_t j : llvm::seq(ranks.size()))
      likeness[i][j] = std::exp(-1.5 * std::abs(ranks[i] - ranks[j]) /
                                static_cast<double>(count - 1));
    likeness[i][i] = 1;
  }
  return likeness;
}

/// The rank of `cost`, spread roughly as a standard normal variable is.
double scoreByRank(std::pair<int, double> cost, ArrayRef<Observation> all) {
  double rank = 0;
  for (const Observation &other : all)
    rank += other.cost < cost ? 1 : other.cost == cost ? 0.5 : 0;
  double quantile = rank / static_cast<double>(all.size());
  return 0.6 * std::log(quantile / (1 - quantile));
}

} // namespace

class Search::Model {
public:
  /// Builds the Cholesky factor of the covariance, a row at a time.
  Model(const Search &search, ArrayRef<Observation> observations)
      : search(search) {
    for (const Observation &observation : observations) {
      double score = scoreByRank(observation.cost, observations);
      bestScore = std::min(bestScore, score);
      std::vector<double> row = project(observation.point);
      double diagonal = std::sqrt(1 + noiseVariance - dot(row, row));
      whitenedScores.push_back((score - dot(row, whitenedScores)) / diagonal);
      row.push_back(diagonal);
      factor.push_back(std::move(row));
      points.push_back(observation.point);
    }
  }

  double expectImprovement(const Point &point) const {
    std::vector<double> row = project(point);
    double gain = bestScore - dot(row, whitenedScores);
    double deviation = std::sqrt(std::max(1 - dot(row, row), 1e-9));
    double z = gain / deviation;
    return gain * std::erfc(-z / std::numbers::sqrt2) / 2 +
           deviation * std::exp(-z * z / 2) / std::sqrt(2 * std::numbers::pi);
  }

private:
  /// Solves `factor * row = covariances of point`.
  std::vector<double> project(const Point &point) const {
    std::vector<double> row;
    for (auto [known, line] : llvm::zip_equal(points, factor))
      row.push_back((search.correlate(point, known) - dot(row, line)) /
                    line.back());
    return row;
  }

  const Search &search;
  std::vector<Point> points;
  std::vector<std::vector<double>> factor;
  std::vector<double> whitenedScores;
  double bestScore = HUGE_VAL;
};

Search::Search(const Space &space, uint64_t seed)
    : space(space), generator(seed) {
  for (const Knob &knob : space.knobs)
    likeness.push_back(rateLikeness(knob));
}

Point Search::draw() {
  Point point;
  for (const Knob &knob : space.knobs)
    point.push_back(generator() % knob.values.size());
  return point;
}

double Search::correlate(const Point &a, const Point &b) const {
  double sum = 0, product = 1;
  for (auto [table, i, j] : llvm::zip_equal(likeness, a, b)) {
    sum += table[i][j];
    product *= table[i][j];
  }
  return (sum / static_cast<double>(likeness.size()) + product) / 2;
}

Point Search::propose(ArrayRef<Observation> tried) {
  if (tried.empty())
    return space.start();
  std::set<Point> known;
  for (const Observation &observation : tried)
    known.insert(observation.point);
  Point fresh = draw();
  while (known.contains(fresh))
    fresh = draw();
  if (tried.size() <= space.knobs.size())
    return fresh;

  std::vector<Observation> fitted = tried.vec();
  std::ranges::sort(fitted, {}, [](const Observation &observation) {
    return std::tie(observation.cost, observation.point);
  });
  // A fit takes cubic time, so a long search forgets some of its worse trials.
  while (fitted.size() > maxFitted)
    fitted.erase(fitted.end() - 1 -
                 generator() % (fitted.size() - maxFitted / 2));
  Model model(*this, fitted);

  double greatest = model.expectImprovement(fresh);
  auto consider = [&](const Point &point) {
    if (!known.insert(point).second)
      return;
    if (double gain = model.expectImprovement(point); gain > greatest)
      std::tie(greatest, fresh) = std::pair(gain, point);
  };
  for (size_t i = 0; i < sampleSize; ++i)
    consider(draw());
  for (const Observation &leader : ArrayRef(fitted).take_front(leadersExplored))
    for (size_t i : llvm::seq(space.knobs.size())) {
      Point neighbour = leader.point;
      for (neighbour[i] = 0; neighbour[i] < likeness[i].size(); ++neighbour[i])
        consider(neighbour);
    }
  return fresh;
}

} // namespace pipeline_run::tune
