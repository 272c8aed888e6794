#ifndef PIPELINE_RUN_CORE_AUTHORING_IMPORT_OPTCALL_H
#define PIPELINE_RUN_CORE_AUTHORING_IMPORT_OPTCALL_H

#include "core/authoring/import/Script.h"
#include "core/session/Invocation.h"

namespace pipeline_run {

/// A flag with its value, whether that follows `=` or is the next word.
struct CommandFlag {
  /// Without its dashes.
  std::string name;
  /// As `--NAME=VALUE`.
  ShellWord word;

  StringRef value() const { return StringRef(word.text).split('=').second; }
  bool isPipeline() const { return name == "pass-pipeline" || name == "p"; }
};

/// The arguments of a program that reads them as LLVM's tools do.
struct CommandArguments {
  std::vector<CommandFlag> flags;
  std::vector<ShellWord> operands;

  static CommandArguments read(ArrayRef<ShellWord> words,
                               function_ref<bool(StringRef name)> needsValue);
  /// The last flag of that name, or null.
  const CommandFlag *find(StringRef name) const;
};

/// One call of `mlir-opt`, or of a tool like it. Its `flags` name no passes.
struct OptCall : CommandArguments {
  ShellCommand command;
  /// The flags that name a pass or hold pipeline text, in order.
  std::vector<CommandFlag> passes;
  /// The file that it writes; empty for standard output.
  std::string output;

  const Place &place() const { return command.words.front().place; }
};

/// Nothing unless `command` calls such a tool.
std::optional<OptCall> readOptCall(const ShellCommand &command,
                                   Invocation &invocation);

/// Whether `word` is a flag, and so neither a program nor a file.
bool isFlag(StringRef word);
/// Whether some part of `text` is the flag of a pass.
bool mentionsPasses(StringRef text, Registry &registry);
bool mentionsPasses(const ShellCommand &command, Registry &registry);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_AUTHORING_IMPORT_OPTCALL_H
