#ifndef PIPELINE_RUN_PASSES_CPU_LOOPS_EMITTER_H
#define PIPELINE_RUN_PASSES_CPU_LOOPS_EMITTER_H

#include "mlir/IR/Builders.h"
#include "mlir/IR/BuiltinTypes.h"

#include <optional>

namespace pipeline_run::cpu {

class Emitter;
using Values = llvm::SmallVector<mlir::Value>;

/// An `index` of the generated code. Arithmetic on constants is done at once;
/// any other is emitted where the operands' emitter stands.
class Index {
public:
  Index(int64_t constant = 0) : constant(constant) {}
  Index(Emitter &emitter, mlir::OpFoldResult value);

  std::optional<int64_t> getConstant() const {
    return value ? std::nullopt : std::optional(constant);
  }
  /// Whether it is known to be `number`.
  bool is(int64_t number) const { return getConstant() == number; }

  friend Index operator+(Index a, Index b);
  friend Index operator-(Index a, Index b);
  friend Index operator*(Index a, Index b);
  /// Neither operand may be negative.
  friend Index operator/(Index a, Index b);
  friend Index operator%(Index a, Index b);
  friend Index min(Index a, Index b);
  friend Index max(Index a, Index b);

private:
  friend class Emitter;
  template <typename Op, typename Fold>
  static Index apply(Index a, Index b, Fold fold);

  Emitter *emitter = nullptr;
  mlir::Value value;
  int64_t constant = 0;
};

inline Index ceilDiv(Index a, Index b) { return (a + (b - 1)) / b; }

/// The indices from `begin` up to, but without, `end`.
struct Span {
  Index begin;
  Index end;
  Index step = 1;
};

/// Builds structured control flow, and accesses to one-dimensional buffers.
class Emitter : public mlir::ImplicitLocOpBuilder {
public:
  using ImplicitLocOpBuilder::ImplicitLocOpBuilder;

  Index wrap(mlir::OpFoldResult value) { return {*this, value}; }
  mlir::Value materialize(Index index);
  mlir::Value isLess(Index a, Index b);

  /// A loop that carries values from trip to trip. LLVM is told to leave the
  /// loops built here as they are, which saves most of its time.
  Values loop(Span span, mlir::ValueRange initial,
              llvm::function_ref<Values(Index, mlir::ValueRange)> body);
  void loop(Span span, llvm::function_ref<void(Index)> body);
  /// A loop whose trips are shared among `threads` OpenMP threads, if there are
  /// several and `work`, in the units of rematerialize/Cost.h, repays it.
  void parallelLoop(Span span, int64_t threads, Index work,
                    llvm::function_ref<void(Index)> body);
  void when(mlir::Value condition, llvm::function_ref<void()> then,
            llvm::function_ref<void()> otherwise = nullptr);

  mlir::Value load(mlir::Value buffer, Index at);
  /// Loads `lanes` elements that lie `stride` apart.
  mlir::Value loadVector(mlir::Value buffer, Index at, int64_t lanes,
                         Index stride = 1);
  /// Stores a scalar, or a vector's elements `stride` apart.
  void store(mlir::Value value, mlir::Value buffer, Index at, Index stride = 1);

  /// Adds a scalar or a vector to what is there, unless the `i1` says to
  /// overwrite it.
  void accumulate(mlir::Value value, mlir::Value buffer, Index at,
                  mlir::Value overwrite);

  /// On floats or integers. `a * b + sum` is rounded once if `fuses`.
  mlir::Value add(mlir::Value a, mlir::Value b);
  mlir::Value multiplyAdd(mlir::Value a, mlir::Value b, mlir::Value sum,
                          bool fuses);

  mlir::Value splat(mlir::Value scalar, int64_t lanes);
  mlir::Value splat(mlir::TypedAttr scalar, int64_t lanes);
  /// The vector `first`, `first + stride`, and so on.
  mlir::Value ramp(Index first, Index stride, int64_t lanes);
};

} // namespace pipeline_run::cpu

#endif // PIPELINE_RUN_PASSES_CPU_LOOPS_EMITTER_H
