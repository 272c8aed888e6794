#ifndef PIPELINE_RUN_PASSES_CPU_CONTRACTIONS_ARITHMETIC_H
#define PIPELINE_RUN_PASSES_CPU_CONTRACTIONS_ARITHMETIC_H

#include "passes/cpu/contractions/ScalarCode.h"
#include "passes/cpu/loops/LoopNest.h"

#include <array>

namespace pipeline_run::cpu {

/// The streams of `result[row, column] += left[row, k] * right[k, column]`, and
/// that of the epilogue's bias, if there is one.
enum Side : unsigned { Left, Right, Result, Bias };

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
    return prologues[side].steps.empty() && stored[side] == summed;
  }
  /// Adds a scalar or vector of sums to the result, unless the `i1` says to
  /// overwrite it. What is stored goes through `finish`, if that is given.
  void addToResult(
      Emitter &emitter, mlir::Value sums, mlir::Value buffer, Index at,
      mlir::Value overwrite,
      llvm::function_ref<mlir::Value(mlir::Value)> finish = nullptr) const;

  bool operator==(const Arithmetic &) const = default;

  /// The element types of the buffers.
  std::array<mlir::Type, 3> stored;
  mlir::Type summed;

private:
  double getLargestFactor(Side side) const;

  /// `f` and `g`.
  std::array<ScalarCode, 2> prologues;
};

} // namespace pipeline_run::cpu

#endif // PIPELINE_RUN_PASSES_CPU_CONTRACTIONS_ARITHMETIC_H
