#ifndef PIPELINE_RUN_CORE_TESTING_TUNE_SPACE_H
#define PIPELINE_RUN_CORE_TESTING_TUNE_SPACE_H

#include "core/recipe/Recipe.h"

namespace pipeline_run::tune {

/// A parameter that is varied.
struct Knob {
  std::string name;
  Place place;
  std::vector<Node> values;
  /// The value to start from: the parameter's default, if that is among them.
  unsigned start = 0;

  /// Whether the values are numbers, so that neighbours are likely alike.
  bool isOrdered() const;
};

/// A configuration: for each knob, the position of one of its values.
using Point = std::vector<unsigned>;

/// Every combination of the knobs' values.
struct Space {
  std::vector<Knob> knobs;

  /// Reads each `NAME[=LIST]` of `--vary`. Nothing after an error.
  static std::optional<Space> parse(ArrayRef<std::string> flags,
                                    const Recipe &recipe,
                                    ArrayRef<Node::Entry> settings,
                                    Diagnostics &diagnostics);

  /// Stops at the largest value.
  uint64_t size() const;
  Point start() const;
  /// Counts like an odometer, so that `size()` steps visit every point.
  Point successor(Point point) const;
  /// For each knob, `point` with that one at its next value.
  std::vector<Point> turnEachKnob(const Point &point) const;

  /// `settings`, followed by those of `point`.
  std::vector<Node::Entry> apply(const Point &point,
                                 ArrayRef<Node::Entry> settings) const;
  /// "strategy=arena batch=32".
  std::string describe(const Point &point) const;
};

/// The finite number that `node` is, if it is one.
std::optional<double> asNumber(const Node &node);

} // namespace pipeline_run::tune

#endif // PIPELINE_RUN_CORE_TESTING_TUNE_SPACE_H
