#ifndef PIPELINE_RUN_PASSES_DIFFERENTIATE_KERNEL_H
#define PIPELINE_RUN_PASSES_DIFFERENTIATE_KERNEL_H

#include "passes/differentiate/Buffers.h"

#include "mlir/IR/AffineMap.h"

namespace pipeline_run::differentiate {

/// Builds a `linalg.generic` body first: the operands are whatever the body
/// turns out to read and write. It works on tensors and on buffers alike.
class Kernel {
public:
  explicit Kernel(Emitter &outside);

  /// The element of `array` at `map`. A scalar stands for itself.
  mlir::Value read(mlir::Value array, mlir::AffineMap map);

  /// Stores `value` to `array` at `map`, which visits each element once.
  void assign(mlir::Value array, mlir::AffineMap map, mlir::Value value);

  /// Replaces the element of `array` at `map` with `combine` of it.
  void update(mlir::Value array, mlir::AffineMap map,
              llvm::function_ref<mlir::Value(mlir::Value)> combine);
  void addTo(mlir::Value array, mlir::AffineMap map, mlir::Value value);

  /// Emits the op, or something simpler that does the same, and returns the
  /// arrays that hold the outputs. `extents` gives the length of the loops that
  /// no operand spans.
  llvm::SmallVector<mlir::Value>
  finish(llvm::ArrayRef<mlir::OpFoldResult> extents = {});

private:
  struct Operand {
    mlir::Value array;
    mlir::AffineMap map;
    mlir::Value element;
    /// What an output receives.
    mlir::Value stored;
  };

  mlir::Value newElement(mlir::Value array);
  void simplifyBody();
  mlir::Value withoutLoops();

  Emitter &outside;
  mlir::Region region;
  llvm::SmallVector<Operand> inputs, outputs;

public:
  /// Emits into the body.
  Emitter body;
};

/// Whether `loop` is by itself one of the subscripts in `map`.
bool spansLoop(mlir::AffineMap map, unsigned loop);

} // namespace pipeline_run::differentiate

#endif // PIPELINE_RUN_PASSES_DIFFERENTIATE_KERNEL_H
