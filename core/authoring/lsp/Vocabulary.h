#ifndef PIPELINE_RUN_CORE_AUTHORING_LSP_VOCABULARY_H
#define PIPELINE_RUN_CORE_AUTHORING_LSP_VOCABULARY_H

#include "core/authoring/Draft.h"

namespace pipeline_run {

/// A word that may stand at some position of a recipe.
struct Term {
  enum class Kind { Pass, Key, Option, Value, Parameter, Recipe, File };

  Kind kind;
  std::string name;
  /// Its type or the like, and a sentence on it.
  std::string detail, summary;
  /// Where it is declared or what it names, if that is in a file.
  Place definition;
  /// What is typed after it: ": " for a key.
  std::string suffix;
  /// For a pass.
  const PassEntry *pass = nullptr;
};

/// The word around a position, and all that may stand in its place. Completion
/// offers these; hover and go-to-definition look the word up among them.
struct Vocabulary {
  /// `parameters` are those of the draft, which may be too broken to tell.
  Vocabulary(const Draft &draft, size_t offset, ArrayRef<Parameter> parameters,
             const DraftContext &context);

  size_t begin, end;
  std::vector<Term> terms;
  /// The term that is written there, or null.
  const Term *current = nullptr;
};

/// What hovering over `term` shows, as Markdown.
std::string describeTerm(const Term &term, const Draft &draft,
                         const DraftContext &context);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_AUTHORING_LSP_VOCABULARY_H
