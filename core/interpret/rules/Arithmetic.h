#ifndef PIPELINE_RUN_CORE_INTERPRET_RULES_ARITHMETIC_H
#define PIPELINE_RUN_CORE_INTERPRET_RULES_ARITHMETIC_H

// The arithmetic that several dialects have in common.

#include "core/interpret/Rules.h"

#include "mlir/Dialect/Arith/IR/Arith.h"

namespace pipeline_run::interpret {

/// The operand that divides, which must not be zero.
APInt getDivisor(const Lane &x);
APInt divideSigned(const Lane &x, APInt::Rounding rounding);
APInt divideUnsigned(const Lane &x, APInt::Rounding rounding);

/// Poison if the amount is the width or more.
std::optional<APInt> shift(const Lane &x, APInt (APInt::*how)(unsigned) const);

/// Of three floats, rounded once.
APFloat multiplyAndAdd(const Lane &x);

bool compare(mlir::arith::CmpIPredicate predicate, const APInt &a,
             const APInt &b);

/// One step of a reduction.
Scalar combine(mlir::arith::AtomicRMWKind kind, const Element &element,
               Scalar a, Scalar b);
/// What a reduction of nothing gives.
Scalar getIdentity(mlir::arith::AtomicRMWKind kind, const Element &element);

/// The value of a constant's or a global's attribute.
Datum readAttribute(const Evaluation &e, mlir::Attribute attribute,
                    const Element &element);

} // namespace pipeline_run::interpret

#endif // PIPELINE_RUN_CORE_INTERPRET_RULES_ARITHMETIC_H
