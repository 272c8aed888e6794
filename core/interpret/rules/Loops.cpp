#include "core/interpret/rules/Loops.h"

using namespace mlir;

namespace pipeline_run::interpret {

void forEachPoint(const Evaluation &e, ArrayRef<int64_t> lower,
                  ArrayRef<int64_t> upper, ArrayRef<int64_t> steps,
                  function_ref<void(Data &)> body) {
  Indices counts;
  for (auto [first, end, step] : llvm::zip(lower, upper, steps)) {
    if (first < end && step <= 0)
      e.undefined("a step is not positive");
    counts.push_back(first < end
                         ? static_cast<int64_t>(llvm::divideCeil(
                               static_cast<uint64_t>(end) - first, step))
                         : 0);
  }
  Data counters;
  forEachIndex(counts, [&](ArrayRef<int64_t> trips) {
    counters.clear();
    for (auto [trip, first, step] : llvm::zip(trips, lower, steps))
      counters.push_back(Scalar{first + static_cast<uint64_t>(trip) * step});
    body(counters);
  });
}

int64_t evaluate(const Evaluation &e, AffineExpr expression, unsigned numDims,
                 ArrayRef<int64_t> inputs) {
  using enum AffineExprKind;
  AffineExprKind kind = expression.getKind();
  if (kind == DimId)
    return inputs[cast<AffineDimExpr>(expression).getPosition()];
  if (kind == SymbolId)
    return inputs[numDims + cast<AffineSymbolExpr>(expression).getPosition()];
  if (kind == Constant)
    return cast<AffineConstantExpr>(expression).getValue();

  auto binary = cast<AffineBinaryOpExpr>(expression);
  int64_t a = evaluate(e, binary.getLHS(), numDims, inputs);
  int64_t b = evaluate(e, binary.getRHS(), numDims, inputs);
  if (kind == Add || kind == Mul) {
    auto wrapping = static_cast<uint64_t>(a);
    return static_cast<int64_t>(kind == Add ? wrapping + b : wrapping * b);
  }
  if (b <= 0)
    e.undefined(b == 0 ? "division by zero"
                       : "an affine expression has a negative divisor");
  return kind == Mod        ? llvm::mod(a, b)
         : kind == FloorDiv ? llvm::divideFloorSigned(a, b)
                            : llvm::divideCeilSigned(a, b);
}

Indices evaluate(const Evaluation &e, AffineMap map, ArrayRef<int64_t> inputs) {
  Indices results;
  for (AffineExpr expression : map.getResults())
    results.push_back(evaluate(e, expression, map.getNumDims(), inputs));
  return results;
}

} // namespace pipeline_run::interpret
