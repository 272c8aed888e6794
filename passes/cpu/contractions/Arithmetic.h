#ifndef PIPELINE_RUN_PASSES_CPU_CONTRACTIONS_ARITHMETIC_H
#define PIPELINE_RUN_PASSES_CPU_CONTRACTIONS_ARITHMETIC_H

#include "passes/cpu/loops/LoopNest.h"

#include <array>

namespace pipeline_run::cpu {

/// The streams of `result[row, column] += left[row, k] * right[k, column]`.
enum Side : unsigned { Left, Right, Result };

/// The most products that are summed in registers before they are stored.
constexpr int64_t blockDepth = 256;

/// What a contraction does to elements, whatever its loops are:
///
///   result += f(left) * g(right)
///
/// `f` and `g` convert, scale or shift. The products are summed in a type of 32
/// or 64 bits, even if the result is narrower.
class Arithmetic {
public:
  /// Fails unless the body of `op` has that form, in types that vectors hold.
  /// The first two streams of `nest` are the left and the right operand.
  static std::optional<Arithmetic> match(mlir::linalg::LinalgOp op,
                                         const LoopNest &nest);

  /// Whether a buffer of the kernel may hold elements of `type`.
  static bool canStore(mlir::Type type) {
    return fitsInVectors(type) && !type.isIndex() &&
           type.getIntOrFloatBitWidth() >= 8;
  }

  /// Turns a scalar or vector from an operand's buffer into a factor.
  mlir::Value prepare(Emitter &emitter, Side side, mlir::Value elements) const;
  /// Whether an operand's elements are factors as they stand.
  bool isReady(Side side) const {
    return steps[side].empty() && stored[side] == summed;
  }
  /// Adds a scalar or vector of sums to the result, unless the `i1` says to
  /// overwrite it.
  void addToResult(Emitter &emitter, mlir::Value sums, mlir::Value buffer,
                   Index at, mlir::Value overwrite) const;

  bool operator==(const Arithmetic &) const = default;

  /// The element types of the buffers.
  std::array<mlir::Type, 3> stored;
  mlir::Type summed;

private:
  /// One op of `f` or `g`.
  struct Step {
    mlir::OperationName name;
    mlir::DictionaryAttr attributes;
    mlir::Type type;
    /// Each is a constant, or null for the outcome of the step before.
    llvm::SmallVector<mlir::TypedAttr, 2> operands;

    bool operator==(const Step &) const = default;
  };

  double getLargestFactor(Side side) const;

  std::array<llvm::SmallVector<Step, 1>, 2> steps;
};

} // namespace pipeline_run::cpu

#endif // PIPELINE_RUN_PASSES_CPU_CONTRACTIONS_ARITHMETIC_H
