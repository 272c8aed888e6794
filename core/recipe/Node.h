#ifndef PIPELINE_RUN_CORE_RECIPE_NODE_H
#define PIPELINE_RUN_CORE_RECIPE_NODE_H

#include "core/support/Diagnostics.h"

#include <optional>

namespace pipeline_run {

/// The limits on what a recipe may ask for.
constexpr size_t maxFileBytes = size_t{4} << 20;
constexpr unsigned maxNesting = 64;
constexpr size_t maxNodes = 100'000;

/// A YAML value with its place. Aliases and merge keys are already resolved,
/// and no map repeats a key.
struct Node {
  enum class Kind { Null, Scalar, List, Map };
  struct Entry;

  Kind kind = Kind::Null;
  Place place;
  std::string text;
  /// Whether a scalar was quoted, and so is text whatever it looks like.
  bool quoted = false;
  /// Whether a scalar comes from pipeline text, where only the option that
  /// receives it decides if commas make a list. `items` has that reading.
  bool alsoList = false;
  std::vector<Node> items;
  std::vector<Entry> entries;

  static Node scalar(const Twine &text, const Place &place = {});

  bool isNull() const { return kind == Kind::Null; }
  bool isScalar() const { return kind == Kind::Scalar; }
  bool isList() const { return kind == Kind::List; }
  bool isMap() const { return kind == Kind::Map; }

  /// The value under `key` in a map, or null.
  const Node *find(StringRef key) const;
  /// A list's items; nothing for null; any other value as a list of one.
  ArrayRef<Node> asList() const;
  /// Reads `true`, `yes`, `on` and their opposites, in any case.
  std::optional<bool> asBool() const;
  std::optional<int64_t> asInteger() const;

  /// The value in YAML's one-line style.
  std::string str() const;
};

struct Node::Entry {
  std::string key;
  Place keyPlace;
  Node value;
};

/// `text` as a YAML scalar that reads back the same, in block or flow style.
std::string quoteYaml(StringRef text);

// Each of these reports an error unless the node has the shape that `what`, a
// name for the user such as "'steps'", must have.
LogicalResult expectScalar(const Node &node, const Twine &what,
                           Diagnostics &diagnostics);
LogicalResult expectMap(const Node &node, const Twine &what,
                        Diagnostics &diagnostics);
std::optional<bool> expectBool(const Node &node, const Twine &what,
                               Diagnostics &diagnostics);

/// Reports each key of `map` that is not among `known`, with the nearest one.
LogicalResult expectKeys(const Node &map, ArrayRef<std::string> known,
                         const Twine &what, Diagnostics &diagnostics);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_RECIPE_NODE_H
