#ifndef PIPELINE_RUN_CORE_AUTHORING_IMPORT_SHELLWORDS_H
#define PIPELINE_RUN_CORE_AUTHORING_IMPORT_SHELLWORDS_H

#include "core/authoring/import/Script.h"

#include "llvm/ADT/StringMap.h"

namespace pipeline_run {

/// Reads the words of a script as a shell does: it removes quotes, fills in
/// variables, and splits their values at blanks.
class ShellWordReader {
public:
  ShellWordReader(SourcePtr source, ShellScript &script,
                  MakeVariables makeVariables)
      : source(std::move(source)), rest(this->source->text()), script(script),
        makeVariables(makeVariables) {}

protected:
  struct Variable {
    std::vector<ShellWord> words;
    /// The elements of an array are words already, and are never split.
    bool isArray = false;
  };

  Place here() const {
    return {source, size_t(rest.data() - source->text().data())};
  }
  /// Also skips a comment, but no line break.
  void skipBlanks();
  bool isAtEndOfCommand() const;

  /// Reads one word as it is written, of which variables may make several.
  std::vector<ShellWord> readWord(bool splitsValues = true);

  SourcePtr source;
  StringRef rest;
  ShellScript &script;
  llvm::StringMap<Variable> variables;

private:
  StringRef takeReference();
  Variable expand(StringRef reference, bool isOfMake);
  void append(std::vector<ShellWord> &words, const Variable &value,
              bool splits);

  MakeVariables makeVariables;
  size_t expandedBytes = 0;
};

bool isShellNameCharacter(char c);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_AUTHORING_IMPORT_SHELLWORDS_H
