#include "core/testing/tune/Race.h"

#include "llvm/ADT/SetVector.h"

#include <cmath>

namespace pipeline_run::tune {
namespace {

/// The same code differs by this factor with its place in memory.
constexpr double noticeableRatio = 1.02;
/// A loss by this factor in every round needs no more than the fewest rounds.
constexpr double plainRatio = 1.3;
constexpr double significance = 0.01;

/// The entrant's time over the leader's, for each round that had both.
SmallVector<double> findRatios(const Entrant &entrant, const Entrant &leader) {
  SmallVector<double> ratios;
  for (auto [round, ms] : entrant.series->byRound())
    if (auto other = leader.series->byRound().find(round);
        other != leader.series->byRound().end())
      ratios.push_back(ms / entrant.divisor / (other->second / leader.divisor));
  return ratios;
}

/// The sign test: how likely an equal would lose at least that many rounds.
double findChanceOfLosing(size_t losses, size_t rounds) {
  double chance = 0, ways = 1;
  for (size_t wins = 0; wins <= rounds - losses; ++wins) {
    chance += ways;
    ways *= static_cast<double>(rounds - wins) / static_cast<double>(wins + 1);
  }
  return std::ldexp(chance, -static_cast<int>(rounds));
}

} // namespace

void Series::add(double ms, std::optional<unsigned> round) {
  least = std::min(ms, least.value_or(ms));
  ++count;
  if (round)
    rounds[*round] = ms;
}

bool isToldApart(const Entrant &entrant, const Entrant &leader) {
  if (entrant.series == leader.series)
    return entrant.divisor < leader.divisor;
  SmallVector<double> ratios = findRatios(entrant, leader);
  // The race was cut short.
  if (ratios.size() < fewestRounds)
    return entrant.cost() > plainRatio * leader.cost();
  size_t losses = llvm::count_if(
      ratios, [](double ratio) { return ratio > noticeableRatio; });
  return *llvm::min_element(ratios) > plainRatio ||
         findChanceOfLosing(losses, ratios.size()) < significance;
}

SmallVector<Series *> chooseNextRound(ArrayRef<Entrant> entrants,
                                      unsigned roundsDone) {
  if (entrants.empty() || roundsDone >= mostRounds)
    return {};
  const Entrant &leader =
      *std::ranges::min_element(entrants, {}, &Entrant::cost);
  llvm::SmallSetVector<Series *, 8> running;
  running.insert(leader.series);
  for (const Entrant &entrant : entrants)
    if (roundsDone < fewestRounds || !isToldApart(entrant, leader))
      running.insert(entrant.series);
  if (running.size() == 1 && roundsDone >= fewestRounds)
    return {};
  return SmallVector<Series *>(running.getArrayRef());
}

} // namespace pipeline_run::tune
