#ifndef PIPELINE_RUN_CORE_RECIPE_PARAMETERS_H
#define PIPELINE_RUN_CORE_RECIPE_PARAMETERS_H

#include "core/recipe/Recipe.h"

#include <map>

namespace pipeline_run {

bool isParameterName(StringRef name);

/// Reads the `NAME=VALUE` of a `--set` flag, whose VALUE is YAML.
std::optional<Node::Entry> parseSetting(StringRef setting,
                                        Diagnostics &diagnostics);

/// The values of one recipe's parameters.
class Parameters {
public:
  /// Values by name. Nothing stands for one whose error has been reported.
  using Values = std::map<std::string, std::optional<Node>, std::less<>>;

  /// Gives the parameters of `recipe` their `arguments`, or else their
  /// defaults. `inherited` values are visible unless a parameter hides them,
  /// but one with an error keeps it. Missing arguments are reported at
  /// `caller`, if that is somewhere.
  Parameters(const Recipe &recipe, ArrayRef<Node::Entry> arguments,
             Values inherited, const Place &caller, Diagnostics &diagnostics);

  /// `node` with its references replaced, or nothing after an error. What is
  /// put in is never searched for further references.
  std::optional<Node> substitute(const Node &node) const;

  const Values &values() const { return bound; }

private:
  void bind(const Parameter &parameter, const Node *argument,
            const Place &caller);
  std::optional<Node> substituteText(const Node &scalar) const;
  const Node *lookup(StringRef name, const Place &place) const;

  Values bound;
  Diagnostics &diagnostics;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_RECIPE_PARAMETERS_H
