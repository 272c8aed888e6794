#include "core/ir/Chunks.h"

#include "core/support/Files.h"

#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/Support/ToolUtilities.h"

using namespace pipeline_run;
using llvm::MemoryBuffer;

/// `chunk` after a blank line for each earlier line of `whole`, so that line
/// numbers hold.
static std::unique_ptr<MemoryBuffer> padChunk(const MemoryBuffer &chunk,
                                              llvm::MemoryBufferRef whole) {
  StringRef earlier = whole.getBuffer().take_front(chunk.getBufferStart() -
                                                   whole.getBufferStart());
  std::string padded(earlier.count('\n'), '\n');
  padded += chunk.getBuffer();
  return MemoryBuffer::getMemBufferCopy(padded, whole.getBufferIdentifier());
}

std::vector<std::unique_ptr<MemoryBuffer>>
pipeline_run::splitInput(std::unique_ptr<MemoryBuffer> input, StringRef marker,
                         Diagnostics &diagnostics) {
  std::vector<std::unique_ptr<MemoryBuffer>> chunks;
  if (marker.empty() || mlir::isBytecode(*input)) {
    chunks.push_back(std::move(input));
    return chunks;
  }
  std::optional<std::string> text = decodeText(*input, diagnostics);
  if (!text)
    return chunks;
  auto keep = [&](std::unique_ptr<MemoryBuffer> chunk,
                  const llvm::MemoryBufferRef &whole, raw_ostream &) {
    chunks.push_back(padChunk(*chunk, whole));
    return success();
  };
  (void)mlir::splitAndProcessBuffer(
      MemoryBuffer::getMemBufferCopy(*text, input->getBufferIdentifier()), keep,
      llvm::nulls(), marker);
  return chunks;
}
