#ifndef PIPELINE_RUN_CORE_TOOL_TOOL_H
#define PIPELINE_RUN_CORE_TOOL_TOOL_H

#include "core/tool/Help.h"
#include "core/tool/Process.h"

#include <mutex>

namespace pipeline_run {

/// A tool as the command line gives it.
struct ToolCommand {
  /// What `tool:` steps call it. Empty for the tool of the whole recipe.
  std::string name;
  /// A path, or a name to look for in `PATH`.
  std::string program;
  std::vector<std::string> arguments;
};

/// Another compiler's `mlir-opt`-like driver. What it answers about itself is
/// kept in the user's cache folder, until the program or a file among its
/// arguments changes. Several threads may use it at once.
class Tool {
public:
  /// Finds the program and reads its help.
  explicit Tool(ToolCommand command);

  StringRef name() const { return command.name; }
  StringRef program() const { return command.program; }
  /// Why it cannot be used, as a predicate: "is not in PATH". Empty if it can.
  StringRef problem() const { return defect; }

  const ToolHelp &help() const { return catalog; }
  /// Whether it has the same major version of MLIR as this program.
  bool hasOurVersion() const;
  /// The program, and the files that its arguments name.
  ArrayRef<std::string> files() const { return paths; }
  /// Text that changes with the arguments, those files or a shared library.
  std::string identity() const;

  /// What must stand between the anchor `op` and `pass` in pipeline text:
  /// nothing, the one op that the pass runs on, or "any" if it goes by an
  /// interface that `op` lacks.
  StringRef nestingOf(StringRef pass, StringRef op);
  /// Finds that out for many passes, with fewer starts of the tool.
  void findNestings(ArrayRef<std::string> passes, StringRef op);

  /// Whether the user has asked it for `--mlir-print-ir-*` dumps.
  bool printsIR() const;
  /// The user's arguments that shape only the final output.
  ArrayRef<std::string> outputFlags() const { return printing; }
  /// Starts it with the user's other arguments, and then these.
  ProcessResult run(ArrayRef<std::string> arguments,
                    const ProcessOptions &options) const;

private:
  LogicalResult locate();
  void ask();
  void probe(std::vector<std::string> passes, StringRef op);
  std::string memoPath() const;
  bool recall();
  void remember() const;

  ToolCommand command;
  std::vector<std::string> printing, paths;
  std::string defect, helpText, versionText;
  ToolHelp catalog;
  std::mutex mutex;
  /// By "OP PASS".
  std::map<std::string, std::string> nestings;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_TOOL_TOOL_H
