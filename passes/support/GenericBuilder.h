#ifndef PIPELINE_RUN_PASSES_SUPPORT_GENERICBUILDER_H
#define PIPELINE_RUN_PASSES_SUPPORT_GENERICBUILDER_H

#include "passes/support/Arrays.h"

#include "mlir/Dialect/Linalg/IR/LinalgInterfaces.h"

namespace pipeline_run {

/// Builds a `linalg.generic` body first, on tensors or on buffers. Its operands
/// are whatever the body turns out to read and write, and its iterator types
/// follow from the maps. This sums the rows of a matrix:
///
///   GenericBuilder generic(b);
///   generic.addTo(sums, /*(i, j) -> (i)*/ rows, generic.read(matrix, all));
///   sums = generic.finish().front();
class GenericBuilder {
public:
  explicit GenericBuilder(mlir::ImplicitLocOpBuilder &outside);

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
  Values finish(llvm::ArrayRef<mlir::OpFoldResult> extents = {});

  /// Emits into the body.
  mlir::ImplicitLocOpBuilder body;

private:
  struct Operand {
    mlir::Value array;
    mlir::AffineMap map;
    mlir::Value element;
    /// What an output receives.
    mlir::Value stored;
  };

  mlir::Value addElement(mlir::Value array);
  void simplifyBody();
  mlir::Value foldToFillOrInput();

  mlir::ImplicitLocOpBuilder &outside;
  mlir::Region region;
  llvm::SmallVector<Operand> inputs, outputs;
};

/// Whether `loop` is by itself one of the subscripts in `map`.
bool spansLoop(mlir::AffineMap map, unsigned loop);

/// Whether `op` writes every element of `init` and reads none, so that `init`
/// gives only a shape.
bool overwritesInit(mlir::linalg::LinalgOp op, mlir::OpOperand &init);

/// The map that visits each element of `array` in order.
mlir::AffineMap getIdentityMap(mlir::Value array);

/// Overwrites each element of `array` with what `compute` builds from its
/// indices.
mlir::Value
tabulate(mlir::ImplicitLocOpBuilder &b, mlir::Value array,
         llvm::function_ref<mlir::Value(mlir::ImplicitLocOpBuilder &, Values)>
             compute);

/// The tensor whose elements `compute` builds from those of `operands`. The
/// last operand is a tensor, and gives the shape; the others may be scalars.
mlir::Value mapElements(
    mlir::ImplicitLocOpBuilder &b, mlir::ValueRange operands,
    llvm::function_ref<mlir::Value(mlir::ImplicitLocOpBuilder &, Values)>
        compute);

} // namespace pipeline_run

#endif // PIPELINE_RUN_PASSES_SUPPORT_GENERICBUILDER_H
