#ifndef PIPELINE_RUN_PASSES_DIFFERENTIATE_RULES_FORMULA_H
#define PIPELINE_RUN_PASSES_DIFFERENTIATE_RULES_FORMULA_H

#include "passes/differentiate/Buffers.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Complex/IR/Complex.h"

// Lets derivative rules be written as formulas, once for real and complex
// numbers. Evaluating a formula emits its ops.

namespace pipeline_run::differentiate {

struct Term {
  mlir::ImplicitLocOpBuilder *b = nullptr;
  mlir::Value value;

  operator mlir::Value() const { return value; }
  mlir::Type type() const { return value.getType(); }
  bool isComplex() const { return llvm::isa<mlir::ComplexType>(type()); }

  /// A constant of the same type.
  Term like(double number) const {
    return {b, createConstant(*b, type(), number)};
  }
};

/// Emits `Real`, or `Complex` if `first` is complex.
template <typename Real, typename Complex = Real, typename... Rest>
Term emit(Term first, Rest... rest) {
  Values operands{first, rest...};
  if (first.isComplex())
    return {first.b, Complex::create(*first.b, first.type(), operands)};
  return {first.b, Real::create(*first.b, first.type(), operands)};
}

inline Term operator-(Term x) {
  return emit<mlir::arith::NegFOp, mlir::complex::NegOp>(x);
}
inline Term operator+(Term x, Term y) {
  return emit<mlir::arith::AddFOp, mlir::complex::AddOp>(x, y);
}
inline Term operator-(Term x, Term y) {
  return emit<mlir::arith::SubFOp, mlir::complex::SubOp>(x, y);
}
inline Term operator*(Term x, Term y) {
  return emit<mlir::arith::MulFOp, mlir::complex::MulOp>(x, y);
}
inline Term operator/(Term x, Term y) {
  return emit<mlir::arith::DivFOp, mlir::complex::DivOp>(x, y);
}
inline Term operator+(double x, Term y) { return y.like(x) + y; }
inline Term operator-(double x, Term y) { return y.like(x) - y; }
inline Term operator-(Term x, double y) { return x - x.like(y); }
inline Term operator*(double x, Term y) { return y.like(x) * y; }

inline Term compare(mlir::arith::CmpFPredicate predicate, Term x, Term y) {
  return {x.b, mlir::arith::CmpFOp::create(*x.b, predicate, x, y)};
}

inline Term isZero(Term x) {
  using namespace mlir;
  Term zero = x.like(0);
  if (x.isComplex())
    return {x.b, complex::EqualOp::create(*x.b, x.value, zero.value)};
  if (holdsFloats(x.type()))
    return compare(arith::CmpFPredicate::OEQ, x, zero);
  return {x.b, arith::CmpIOp::create(*x.b, arith::CmpIPredicate::eq, x, zero)};
}

inline Term select(Term condition, Term x, Term y) {
  return {x.b, mlir::arith::SelectOp::create(*x.b, condition, x, y)};
}

/// `x` where `condition` is `wanted`, and zero elsewhere.
inline Term where(Term condition, bool wanted, Term x) {
  Term zero = x.like(0);
  return wanted ? select(condition, x, zero) : select(condition, zero, x);
}

inline Term re(Term z) {
  return {z.b, mlir::complex::ReOp::create(*z.b, z.value)};
}
inline Term im(Term z) {
  return {z.b, mlir::complex::ImOp::create(*z.b, z.value)};
}
inline Term conj(Term z) {
  return z.isComplex() ? emit<mlir::complex::ConjOp>(z) : z;
}
inline Term cartesian(Term real, Term imaginary) {
  return {real.b,
          mlir::complex::CreateOp::create(
              *real.b, mlir::ComplexType::get(real.type()), real, imaginary)};
}

} // namespace pipeline_run::differentiate

#endif // PIPELINE_RUN_PASSES_DIFFERENTIATE_RULES_FORMULA_H
