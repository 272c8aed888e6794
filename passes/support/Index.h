#ifndef PIPELINE_RUN_PASSES_SUPPORT_INDEX_H
#define PIPELINE_RUN_PASSES_SUPPORT_INDEX_H

#include "passes/support/Builders.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

namespace pipeline_run {

/// An `index` of the generated code, with C++'s operators. Arithmetic on
/// constants is done at once; any other is emitted where the builder stands.
class Index {
public:
  Index(int64_t constant = 0) : constant(constant) {}
  Index(mlir::ImplicitLocOpBuilder &b, mlir::OpFoldResult index) : builder(&b) {
    if (std::optional<int64_t> known = mlir::getConstantIntValue(index))
      constant = *known;
    else
      value = llvm::cast<mlir::Value>(index);
  }

  std::optional<int64_t> getConstant() const {
    return value ? std::nullopt : std::optional(constant);
  }
  /// Whether it is known to be `number`.
  bool is(int64_t number) const { return getConstant() == number; }

  mlir::Value materialize(mlir::ImplicitLocOpBuilder &b) const {
    return value ? value : createIndex(b, constant);
  }

  friend Index operator+(Index a, Index b) {
    return apply<mlir::arith::AddIOp>(a, b, std::plus());
  }
  friend Index operator-(Index a, Index b) {
    return apply<mlir::arith::SubIOp>(a, b, std::minus());
  }
  friend Index operator*(Index a, Index b) {
    if (a.is(0) || b.is(0))
      return 0;
    return apply<mlir::arith::MulIOp>(a, b, std::multiplies());
  }
  /// For a quotient or remainder, neither operand may be negative.
  friend Index operator/(Index a, Index b) {
    return apply<mlir::arith::DivUIOp>(a, b, std::divides());
  }
  friend Index operator%(Index a, Index b) {
    return apply<mlir::arith::RemUIOp>(a, b, std::modulus());
  }
  friend Index ceilDiv(Index a, Index b) { return (a + (b - 1)) / b; }
  friend Index min(Index a, Index b) {
    return apply<mlir::arith::MinSIOp>(a, b, std::ranges::min);
  }
  friend Index max(Index a, Index b) {
    return apply<mlir::arith::MaxSIOp>(a, b, std::ranges::max);
  }

private:
  template <typename Op, typename Fold>
  static Index apply(Index a, Index b, Fold fold) {
    if (!a.value && !b.value)
      return fold(a.constant, b.constant);
    mlir::ImplicitLocOpBuilder &at = *(a.value ? a : b).builder;
    mlir::Value left = a.materialize(at), right = b.materialize(at);
    return {at, at.createOrFold<Op>(left, right)};
  }

  mlir::ImplicitLocOpBuilder *builder = nullptr;
  mlir::Value value;
  int64_t constant = 0;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_PASSES_SUPPORT_INDEX_H
