#ifndef PIPELINE_RUN_CORE_AUTHORING_IMPORT_FLOW_H
#define PIPELINE_RUN_CORE_AUTHORING_IMPORT_FLOW_H

#include "core/authoring/import/Omissions.h"
#include "core/authoring/import/OptCall.h"

#include <deque>

namespace pipeline_run {

/// How the IR moves through a script, by pipe or by file. The calls form trees,
/// and a recipe is the path from a root to one of them:
///
///   mlir-opt a.mlir --cse -o b.mlir            --cse -> --sccp -> translated
///   mlir-opt b.mlir --inline                =>      \-> --inline
///   mlir-opt b.mlir --sccp | mlir-translate
struct Flow {
  /// Another program that reads a call's output, after `filters` have.
  struct Reader {
    ShellCommand command;
    std::vector<ShellCommand> filters;
  };

  struct Call : OptCall {
    /// The call whose output it reads, and the programs between the two.
    const Call *parent = nullptr;
    std::vector<ShellCommand> filters;
    /// For a root, the program that pipes into it, if one does.
    std::optional<ShellCommand> feeder;
    std::vector<Reader> readers;

    /// The calls from the root to this one.
    std::vector<const Call *> path() const;
    /// Whether its output is translated to LLVM IR, or run.
    bool goesToLLVM() const;
  };

  Flow(const ShellScript &script, Invocation &invocation);
  Flow(const Flow &) = delete;

  /// The end of the path that a script is about: of the first tree that has
  /// passes, the one that gets to LLVM, or else the longest. Null if no call
  /// names a pass.
  const Call *findMainCall() const;

  /// Says what a recipe lacks that holds only the `imported` calls.
  void reportOmissions(ArrayRef<const Call *> imported,
                       Omissions &omissions) const;

  std::deque<Call> calls;

private:
  void reportOwnOmissions(const Call &call, Omissions &omissions) const;

  Registry &registry;
  /// Commands and other text that name passes, but are no calls.
  std::vector<ShellCommand> strays;
  std::vector<ShellWord> unread;
};

/// Whether `command` calls `mlir-runner`, or a program like it.
bool callsRunner(const ShellCommand &command);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_AUTHORING_IMPORT_FLOW_H
