#include "core/report/Diff.h"

#include "core/support/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

using namespace pipeline_run;
using Kind = Diff::Line::Kind;

/// Calls `visit` with each value name in `line`, such as "%0", outside strings.
template <typename Visit>
static void forEachValue(StringRef line, Visit visit) {
  auto isInName = [](char c) {
    return llvm::isAlnum(c) || StringRef("_$.-").contains(c);
  };
  bool inString = false;
  for (size_t i = 0; i < line.size(); ++i) {
    if (inString && line[i] == '\\')
      ++i;
    else if (line[i] == '"')
      inString = !inString;
    else if (line[i] == '%' && !inString)
      visit(line.slice(i, line.find_if_not(isInName, i + 1)));
  }
}

namespace {
/// One side of a comparison.
struct Side {
  SmallVector<StringRef, 0> lines;
  /// Of each line, a hash that ignores the names of values.
  std::vector<uint64_t> shapes;
  /// For each value's name, what its latest definition was given by `read`.
  llvm::DenseMap<StringRef, size_t> definitions;

  explicit Side(StringRef text) {
    text.split(lines, '\n', /*MaxSplit=*/-1, /*KeepEmpty=*/false);
    std::string shape;
    for (StringRef line : lines) {
      shape.clear();
      const char *rest = line.begin();
      forEachValue(line, [&](StringRef name) {
        shape.append(rest, name.begin() + 1);
        rest = name.end();
      });
      shape.append(rest, line.end());
      // DenseMap reserves the largest keys.
      shapes.push_back(llvm::xxh3_64bits(shape) >> 1);
    }
  }

  /// Numbers the values that a line defines from `first`, or all as 0 if that
  /// is 0. Returns the numbers of the values that it uses.
  SmallVector<size_t> read(size_t index, size_t first) {
    StringRef line = lines[index].ltrim();
    size_t resultsEnd = line.starts_with("%") ? line.find(" = ") : 0;
    SmallVector<size_t> uses;
    forEachValue(line, [&](StringRef name) {
      size_t end = name.end() - line.begin();
      StringRef rest = line.drop_front(end);
      if (end <= resultsEnd || rest.starts_with(":") || rest.starts_with(" = "))
        definitions[name] = first ? first++ : 0;
      else
        uses.push_back(definitions.lookup(name));
    });
    return uses;
  }
};

/// A line's index on each side.
struct Position {
  size_t before, after;
};
} // namespace

/// The longest ordered run of lines that occur once on each side, such as the
/// heads of functions. This is the first half of a patience diff.
static std::vector<Position> findAnchors(const Side &before,
                                         const Side &after) {
  constexpr size_t none = SIZE_MAX;
  auto indexUnique = [](const Side &side) {
    llvm::DenseMap<uint64_t, size_t> indices;
    for (auto [index, shape] : llvm::enumerate(side.shapes))
      if (auto [entry, isNew] = indices.try_emplace(shape, index); !isNew)
        entry->second = none;
    return indices;
  };
  auto inBefore = indexUnique(before), inAfter = indexUnique(after);

  std::vector<Position> candidates;
  std::vector<size_t> previous, runEnds;
  for (uint64_t shape : before.shapes) {
    Position candidate{inBefore.lookup(shape), inAfter.lookup_or(shape, none)};
    if (candidate.before == none || candidate.after == none)
      continue;
    auto longer = llvm::partition_point(runEnds, [&](size_t end) {
      return candidates[end].after < candidate.after;
    });
    previous.push_back(longer == runEnds.begin() ? none : longer[-1]);
    if (longer == runEnds.end())
      runEnds.push_back(candidates.size());
    else
      *longer = candidates.size();
    candidates.push_back(candidate);
  }

  std::vector<Position> anchors(runEnds.size());
  size_t link = runEnds.empty() ? none : runEnds.back();
  for (Position &anchor : llvm::reverse(anchors)) {
    anchor = candidates[link];
    link = previous[link];
  }
  return anchors;
}

/// Matches lines from `start` towards `end` by Myers' algorithm, but stops at a
/// fixed number of edits. Returns the furthest position that it reached.
static Position matchWindow(const Side &before, const Side &after,
                            Position start, Position end,
                            std::vector<Position> &matches) {
  constexpr size_t maxEdits = 256;
  struct Path {
    Position tip;
    size_t matched;
    bool endsInAddition;
  };
  auto extend = [&](Position from, bool endsInAddition) {
    Path path{from, 0, endsInAddition};
    for (auto &[i, j] = path.tip;
         i < end.before && j < end.after && before.shapes[i] == after.shapes[j];
         ++i, ++j)
      ++path.matched;
    return path;
  };
  auto isDone = [&](const Path &path) {
    return path.tip.before >= end.before && path.tip.after >= end.after;
  };
  auto progress = [&](const Path &path) {
    return std::min(path.tip.before, end.before) +
           std::min(path.tip.after, end.after);
  };

  // paths[e][r] is the furthest path with `e` edits, of which `r` are removals.
  std::vector<std::vector<Path>> paths{{extend(start, false)}};
  while (paths.size() <= maxEdits && llvm::none_of(paths.back(), isDone)) {
    const std::vector<Path> &last = paths.back();
    std::vector<Path> next;
    for (size_t r = 0; r <= last.size(); ++r) {
      bool adds = r == 0 || (r < last.size() &&
                             last[r - 1].tip.before < last[r].tip.before);
      Position from = last[adds ? r : r - 1].tip;
      ++(adds ? from.after : from.before);
      next.push_back(extend(from, adds));
    }
    paths.push_back(std::move(next));
  }

  auto best =
      llvm::max_element(paths.back(), [&](const Path &a, const Path &b) {
        return progress(a) < progress(b);
      });
  size_t removals = best - paths.back().begin(), known = matches.size();
  for (const std::vector<Path> &round : llvm::reverse(paths)) {
    const Path &path = round[removals];
    for (size_t back = 1; back <= path.matched; ++back)
      matches.push_back({path.tip.before - back, path.tip.after - back});
    removals -= path.endsInAddition ? 0 : 1;
  }
  std::reverse(matches.begin() + known, matches.end());
  return best->tip;
}

/// The pairs of lines that have one shape, in order, and then the two ends.
static std::vector<Position> matchShapes(const Side &before,
                                         const Side &after) {
  std::vector<Position> anchors = findAnchors(before, after), matches;
  anchors.push_back({before.lines.size(), after.lines.size()});
  Position next{0, 0};
  for (Position anchor : anchors) {
    while (next.before < anchor.before && next.after < anchor.after)
      next = matchWindow(before, after, next, anchor, matches);
    matches.push_back(anchor);
    next = {anchor.before + 1, anchor.after + 1};
  }
  return matches;
}

/// Drops the matches whose two lines use different values.
static void dropRewired(Side &before, Side &after,
                        std::vector<Position> &matches) {
  std::vector<Position> kept;
  Position next{0, 0};
  size_t number = 1;
  for (Position match : ArrayRef(matches).drop_back()) {
    while (next.before < match.before)
      before.read(next.before++, 0);
    while (next.after < match.after)
      after.read(next.after++, 0);
    if (before.read(next.before++, number) == after.read(next.after++, number))
      kept.push_back(match);
    number += before.lines[match.before].count('%');
  }
  kept.push_back(matches.back());
  matches = std::move(kept);
}

Diff pipeline_run::diffIR(StringRef beforeText, StringRef afterText,
                          size_t maxLines) {
  constexpr size_t context = 3;
  Side before(beforeText), after(afterText);
  std::vector<Position> matches = matchShapes(before, after);
  dropRewired(before, after, matches);

  Diff diff;
  // A long run is cut, so that what replaced it is shown too.
  auto show = [&](Kind kind, const Side &side, size_t from, size_t to) {
    size_t shown = std::min(to - from, std::max(maxLines / 4, 2 * context));
    for (StringRef line : ArrayRef(side.lines).slice(from, shown))
      diff.lines.push_back({kind, shortenLine(line)});
    if (size_t cut = to - from - shown)
      diff.lines.push_back(
          {Kind::Note, countOf(cut, "more line") + " not shown"});
  };
  Position next{0, 0};
  size_t shownTo = 0, notShown = 0;
  auto showContextAfterChange = [&] {
    if (diff.lines.empty() || notShown)
      return;
    size_t end = std::min(shownTo + context, next.after);
    show(Kind::Context, after, std::exchange(shownTo, end), end);
  };
  for (Position match : matches) {
    size_t removed = match.before - next.before,
           added = match.after - next.after;
    diff.removed += removed;
    diff.added += added;
    if (removed + added > 0)
      showContextAfterChange();
    if (diff.lines.size() >= maxLines) {
      notShown += removed + added;
    } else if (removed + added > 0) {
      if (next.after > shownTo + context) {
        shownTo = next.after - context;
        diff.lines.push_back(
            {Kind::Note, "line " + std::to_string(shownTo + 1)});
      }
      show(Kind::Context, after, shownTo, next.after);
      show(Kind::Removed, before, next.before, match.before);
      show(Kind::Added, after, next.after, match.after);
      shownTo = match.after;
    }
    next = {match.before + 1, std::min(match.after + 1, after.lines.size())};
  }
  showContextAfterChange();
  if (notShown)
    diff.lines.push_back(
        {Kind::Note, countOf(notShown, "more changed line") + " not shown"});
  return diff;
}

std::string pipeline_run::shortenLine(StringRef line) {
  constexpr size_t maxBytes = 400;
  if (line.size() <= maxBytes)
    return line.str();
  return line.take_front(maxBytes).str() + "… (" +
         countOf(line.size() - maxBytes, "more byte") + ")";
}
