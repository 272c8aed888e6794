#ifndef PIPELINE_RUN_CORE_AUTHORING_LSP_CURSOR_H
#define PIPELINE_RUN_CORE_AUTHORING_LSP_CURSOR_H

#include "core/support/LLVM.h"

#include <map>
#include <string>
#include <vector>

namespace pipeline_run {

/// Where a position stands in the structure of a YAML text. That is told from
/// the text before it alone, which need not be valid: whoever types has quotes
/// and brackets open, and keys without their colon.
///
///   pipeline:                 map {pipeline}, list, map {canonicalize},
///     - canonicalize: {to|    map {}; typed = "to"
struct Cursor {
  Cursor(StringRef text, size_t offset);

  struct Collection {
    bool isList = false;
    /// For a map: the key whose value holds the position; empty if that is in a
    /// key.
    std::string key;
    /// The keys so far, with their values if those are scalars.
    std::map<std::string, std::string> entries;
    /// Of a block collection; that of a bracketed one is its parent's.
    int indent = -1;
    bool isFlow = false;
    /// Whether it is a map of one entry without braces, as in `[a: b]`.
    bool isPair = false;
  };

  /// Outermost first.
  std::vector<Collection> path;
  /// The scalar up to the position, without its opening quote.
  std::string typed;
  /// Whether that scalar is a value so far, but a colon would make it the first
  /// key of a new map.
  bool mayStartMap = false;
  bool isInComment = false;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_AUTHORING_LSP_CURSOR_H
