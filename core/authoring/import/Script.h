#ifndef PIPELINE_RUN_CORE_AUTHORING_IMPORT_SCRIPT_H
#define PIPELINE_RUN_CORE_AUTHORING_IMPORT_SCRIPT_H

#include "core/support/Source.h"

#include <optional>

// The commands of a shell script, a Makefile or a lit test, as far as they can
// be known without running anything. What cannot be known is marked, so that
// `import` can say what it leaves out.

namespace pipeline_run {

/// A part of a word that comes from a variable with one plain value, such as
/// `32`, or with an unknown one. It may become a parameter of the recipe.
struct VariableUse {
  /// Empty for a substitution that is no variable, such as `$(cat flags)`.
  std::string name;
  size_t begin = 0, size = 0;
  /// If it is not, the word holds the reference as it is written.
  bool isKnown = false;
};

struct ShellWord {
  /// Without its quotes, and with the variables that the script sets filled in.
  std::string text;
  Place place;
  /// In order, and none inside another.
  std::vector<VariableUse> variables;

  /// The first reference whose value is unknown, as it is written, or nothing.
  StringRef unknown() const;
  /// The part from `begin` to `end`, with the uses that lie inside it.
  ShellWord slice(size_t begin, size_t end = StringRef::npos) const;
  void append(const ShellWord &other);
};

struct ShellCommand {
  /// Never empty. Redirections, keywords and assignments are left out.
  std::vector<ShellWord> words;
  /// The files that `<` and `>` name.
  std::string input, output;
  /// Whether it reads what the command before it writes.
  bool isPiped = false;
  /// Whether a condition or a loop decides how often it runs.
  bool isConditional = false;
  /// Whether it has `2>&1`.
  bool mergesErrors = false;
  /// In a Makefile, the target of its rule.
  std::string rule;

  std::string str() const;
};

struct ShellScript {
  /// In the order in which they run.
  std::vector<ShellCommand> commands;
  /// Text that is not among those, but may run under other circumstances: a
  /// command substitution, or the other branch of a Makefile's condition.
  std::vector<ShellWord> unread;
  /// Where a quote opens that nothing closes, if one does.
  Place unclosedQuote;
};

/// Whether `value` is a number, a name or a list of them, and so could be that
/// of a pass option. Flags and pipeline text are not.
bool isPlainValue(StringRef value);

/// The value of one of Make's variables, if it is known.
using MakeVariables = function_ref<std::optional<std::string>(StringRef name)>;

/// Appends the commands in `source` to `script`. With `makeVariables`, it is a
/// rule's recipe: `$` is Make's even in quotes, and `$$` is the shell's.
void parseShell(const SourcePtr &source, ShellScript &script,
                MakeVariables makeVariables = nullptr);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_AUTHORING_IMPORT_SCRIPT_H
