#ifndef PIPELINE_RUN_CORE_AUTHORING_SHELL_H
#define PIPELINE_RUN_CORE_AUTHORING_SHELL_H

#include "core/support/Source.h"

// Reads the commands in a shell script, a Makefile or the RUN lines of a lit
// test, as far as that is possible without running anything. What it cannot
// know it marks, so that the caller can say what it leaves out.

namespace pipeline_run {

struct ShellWord {
  /// Without its quotes, and with the variables that the script sets filled in.
  std::string text;
  Place place;
  /// The first variable or substitution in it whose value is unknown, as it is
  /// written, which is also how it stands in `text`.
  std::string unknown;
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

  std::string str() const;
};

struct ShellScript {
  std::vector<ShellCommand> commands;
  /// Where a quote opens that nothing closes, if one does.
  Place unclosedQuote;
};

/// Whether `text` is a lit test, whose only commands are its RUN lines.
bool hasRunLines(StringRef text);

ShellScript parseShellScript(StringRef text, StringRef name);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_AUTHORING_SHELL_H
