#ifndef PIPELINE_RUN_CORE_AUTHORING_IMPORT_MAKEVARIABLES_H
#define PIPELINE_RUN_CORE_AUTHORING_IMPORT_MAKEVARIABLES_H

#include "core/support/LLVM.h"

#include "llvm/ADT/StringMap.h"

#include <optional>

namespace pipeline_run {

/// The variables of a Makefile, and the functions that work on text alone.
class MakeScope {
public:
  /// `sign` is `=`, `:=`, `?=` or `+=`.
  void assign(StringRef name, StringRef sign, StringRef value);
  /// Makes the variable's value unknown.
  void forget(StringRef name);

  /// `text` with each reference filled in whose value is known.
  std::string expand(StringRef text) { return expand(text, false); }
  /// The same, but a reference to a plain value stays, so that it can still
  /// become a parameter.
  std::string expandFlags(StringRef text) { return expand(text, true); }
  std::optional<std::string> valueOf(StringRef name);

  /// Whether `ifeq` or one of its kin holds, if that is known. The environment
  /// is taken to set nothing.
  std::optional<bool> holds(StringRef keyword, StringRef condition);

private:
  struct Definition {
    std::string text;
    /// Whether `:=` has expanded it.
    bool isSimple = false;
  };

  std::string expand(StringRef text, bool keepsPlain);
  std::optional<std::string> evaluate(StringRef inside, bool keepsPlain);
  std::optional<std::string> callFunction(StringRef name, StringRef arguments,
                                          bool keepsPlain);

  /// Nothing stands for a variable that is set, but not known to what.
  llvm::StringMap<std::optional<Definition>> definitions;
  bool takesUnsetAsEmpty = false;
  unsigned depth = 0;
  size_t work = 0;
};

/// The first of `characters` in `text` that is outside all brackets, or npos.
size_t findOutsideReferences(StringRef text, StringRef characters);

/// What the `%` of `pattern` stands for in `word`, if they match.
std::optional<StringRef> matchStem(StringRef pattern, StringRef word);
std::string fillStem(StringRef pattern, StringRef stem);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_AUTHORING_IMPORT_MAKEVARIABLES_H
