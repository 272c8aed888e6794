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
  if (name.empty())
    return "";
  // Of two that are as near, neither is the answer.
  std::vector<std::string> names{"'" + name + "'"};
  unsigned distance = typo.edit_distance_insensitive(name);
  for (const std::string &other : candidates)
    if (distance <= 2 && names.size() < 3 &&
        typo.edit_distance_insensitive(other) == distance &&
        !llvm::is_contained(names, "'" + other + "'"))
      names.push_back("'" + other + "'");
  return "did you mean " + listInWords(names, "or") + "?";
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

std::string pipeline_run::describeInvisible(StringRef line) {
  static constexpr std::pair<StringRef, StringRef> characters[] = {
      {"\u00A0", "a non-breaking space (U+00A0)"},
      {"\u00AD", "an invisible soft hyphen (U+00AD)"},
      {"\u2002", "an en space (U+2002)"},
      {"\u2003", "an em space (U+2003)"},
      {"\u2007", "a non-breaking figure space (U+2007)"},
      {"\u2009", "a thin space (U+2009)"},
      {"\u200B", "an invisible zero-width space (U+200B)"},
      {"\u200C", "an invisible zero-width non-joiner (U+200C)"},
      {"\u200D", "an invisible zero-width joiner (U+200D)"},
      {"\u200E", "an invisible left-to-right mark (U+200E)"},
      {"\u2011", "a non-breaking hyphen (U+2011)"},
      {"\u202F", "a narrow non-breaking space (U+202F)"},
      {"\u2060", "an invisible word joiner (U+2060)"},
      {"\u3000", "an ideographic space (U+3000)"},
      {"\uFEFF", "an invisible byte-order mark (U+FEFF)"}};
  for (auto [character, description] : characters)
    if (line.contains(character))
      return description.str();
  return "";
}

std::string pipeline_run::validUTF8(StringRef text) {
  return llvm::json::isUTF8(text) ? text.str() : llvm::json::fixUTF8(text);
}
