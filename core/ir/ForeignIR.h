#ifndef PIPELINE_RUN_CORE_IR_FOREIGNIR_H
#define PIPELINE_RUN_CORE_IR_FOREIGNIR_H

#include "core/support/LLVM.h"

#include "llvm/Support/MemoryBuffer.h"

#include <optional>

namespace pipeline_run {

class Tool;
struct ProcessResult;

/// IR on its way to or from a tool, whose syntax may not be ours.
struct ForeignIR {
  enum class Syntax {
    /// As the user or this program wrote it.
    Given,
    /// The generic form with locations, which loses nothing, and which can be
    /// parsed without its dialects.
    Generic,
    /// The two forms of a run's output.
    Custom,
    Bytecode
  };

  Syntax syntax = Syntax::Given;
  /// The tool that has printed it, or is to read it. It may be unknown for
  /// given IR.
  Tool *tool = nullptr;
  StringRef bytes;
  /// Keeps `bytes` alive.
  std::shared_ptr<const void> owner;
  /// The name of the input, if the bytes are that.
  std::string inputName;
  /// The names of its ops, if the tool has listed them.
  std::optional<std::vector<std::string>> opNames;

  /// Starts `reader` with `arguments` on this IR, to print it in `wanted`.
  ProcessResult feed(const Tool &reader, Syntax wanted,
                     std::vector<std::string> arguments = {}) const;
  /// The IR in the `output` of such a start, which `outputOwner` keeps alive.
  ForeignIR successor(Tool &reader, Syntax wanted, StringRef output,
                      std::shared_ptr<const void> outputOwner) const;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_IR_FOREIGNIR_H
