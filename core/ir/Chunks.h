#ifndef PIPELINE_RUN_CORE_IR_CHUNKS_H
#define PIPELINE_RUN_CORE_IR_CHUNKS_H

#include "core/support/Diagnostics.h"

#include "llvm/Support/MemoryBuffer.h"

namespace pipeline_run {

/// The chunks of `input` between lines that hold `marker`, as for `mlir-opt
/// --split-input-file`. Blank lines before each keep its line numbers. With an
/// empty marker, or for bytecode, the one chunk is `input`. There is none after
/// an error.
std::vector<std::unique_ptr<llvm::MemoryBuffer>>
splitInput(std::unique_ptr<llvm::MemoryBuffer> input, StringRef marker,
           Diagnostics &diagnostics);

/// What stands between the outputs of two chunks.
constexpr StringRef chunkSeparator = "// -----\n";

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_IR_CHUNKS_H
