#include "core/support/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

using namespace pipeline_run;

std::string pipeline_run::nearestName(StringRef typo,
                                      ArrayRef<std::string> candidates) {
  StringRef best;
  unsigned bound = std::max<size_t>(2, typo.size() / 3) + 1;
  for (StringRef candidate : candidates) {
    unsigned distance = typo.edit_distance_insensitive(
        candidate, /*AllowReplacements=*/true, bound);
    if (distance < bound &&
        distance < std::max(typo.size(), candidate.size())) {
      best = candidate;
      bound = distance;
    }
  }
  if (!best.empty() || typo.size() < 4)
    return best.str();

  // People also drop whole words: `scf-to-cf` for `convert-scf-to-cf`.
  for (StringRef candidate : candidates)
    if (candidate.contains_insensitive(typo) &&
        (best.empty() || candidate.size() < best.size()))
      best = candidate;
  return best.str();
}

std::string pipeline_run::didYouMean(StringRef typo,
                                     ArrayRef<std::string> candidates) {
  std::string name = nearestName(typo, candidates);
  return name.empty() ? "" : "did you mean '" + name + "'?";
}

std::string pipeline_run::listInWords(ArrayRef<std::string> items,
                                      StringRef conjunction) {
  if (items.size() < 2)
    return llvm::join(items, "");
  return llvm::join(items.drop_back(), ", ") + " " + conjunction.str() + " " +
         items.back();
}

std::string pipeline_run::countOf(size_t count, StringRef noun) {
  return (Twine(count) + " " + noun + (count == 1 ? "" : "s")).str();
}

std::string pipeline_run::shellQuote(StringRef word) {
  auto isPlain = [](char c) {
    return llvm::isAlnum(c) || StringRef("_-+=/.,:@%").contains(c);
  };
  if (!word.empty() && llvm::all_of(word, isPlain))
    return word.str();
  return "'" + llvm::join(llvm::split(word, '\''), "'\\''") + "'";
}

std::string pipeline_run::validUTF8(StringRef text) {
  return llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text);
}
