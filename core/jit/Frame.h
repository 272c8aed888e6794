#ifndef PIPELINE_RUN_CORE_JIT_FRAME_H
#define PIPELINE_RUN_CORE_JIT_FRAME_H

#include "core/values/Array.h"

#include "llvm/Support/Error.h"

namespace pipeline_run {

/// Arguments and results cross into compiled code as rows of 64-bit words: one
/// for each scalar or pointer in MLIR's default calling convention.
enum class WordKind {
  Number,
  Pointer,
  /// A number that shows how wide the indices in memory are. They must be 64
  /// bits wide.
  FullIndex,
};

/// The words that values of `types` take.
llvm::SmallVector<WordKind> getWordKinds(llvm::ArrayRef<mlir::Type> types);

/// Refuses types that cannot cross.
llvm::Error checkCallable(mlir::FunctionType signature);

/// The memory of a call: copies of the arguments, and room for the results.
class Frame {
public:
  using Function = void (*)(const int64_t *arguments, int64_t *results);

  /// `arguments` must fit `signature`, and outlive the frame.
  Frame(mlir::FunctionType signature, llvm::ArrayRef<Array> arguments);

  void call(Function function) {
    function(argumentWords.data(), resultWords.data());
  }

  /// Null for a scalar.
  void *getArgumentBuffer(unsigned position) const;
  /// What the argument holds now.
  Array readArgument(unsigned position) const;
  void restoreArgument(unsigned position);

  /// The allocations behind a result: its data, and the descriptor of an
  /// unranked one.
  llvm::SmallVector<void *, 2> getResultBuffers(unsigned position) const;
  llvm::Expected<Array> readResult(unsigned position) const;

private:
  struct Buffer {
    std::vector<char> storage;
    /// The allocated and aligned pointers, the offset, the sizes, the strides.
    std::vector<int64_t> descriptor;
  };

  void addBuffer(mlir::ShapedType type, unsigned position);
  llvm::ArrayRef<int64_t> getResultWords(unsigned position) const;

  mlir::FunctionType signature;
  llvm::ArrayRef<Array> arguments;
  std::vector<Buffer> buffers;
  std::vector<int64_t> argumentWords;
  std::vector<int64_t> resultWords;
  std::vector<size_t> resultOffsets;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_JIT_FRAME_H
