#include "core/interpret/rules/Arithmetic.h"
#include "core/interpret/rules/Loops.h"
#include "core/interpret/rules/Transfers.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/IR/IntegerSet.h"

using namespace mlir;
using namespace mlir::affine;

namespace pipeline_run::interpret {
namespace {

Indices apply(const Evaluation &e, AffineMap map, OperandRange operands) {
  return evaluate(e, map, e.indices(operands));
}

template <typename Op>
Indices getAddress(Op op, const Evaluation &e) {
  return apply(e, op.getAffineMap(), op.getMapOperands());
}

/// Pure arithmetic hands a taint on to its results.
bool propagateTaint(const Evaluation &e) {
  for (unsigned i : llvm::seq(e.getOp()->getNumOperands())) {
    if (!e.operand(i).scalar.taint)
      continue;
    for (unsigned result : llvm::seq(e.getOp()->getNumResults()))
      e.set(e.operand(i), result);
    return true;
  }
  return false;
}

void runFor(AffineForOp op, const Evaluation &e) {
  Data carried = e.take(op.getInits());
  forEachPoint(e,
               *llvm::max_element(
                   apply(e, op.getLowerBoundMap(), op.getLowerBoundOperands())),
               *llvm::min_element(
                   apply(e, op.getUpperBoundMap(), op.getUpperBoundOperands())),
               op.getStepAsInt(), [&](Data &counter) {
                 carried.insert(carried.begin(), counter.front());
                 e.run(0, carried);
               });
  e.setAll(carried);
}

void runParallel(AffineParallelOp op, const Evaluation &e) {
  Indices lower, upper;
  for (unsigned i : llvm::seq(op.getNumDims())) {
    lower.push_back(*llvm::max_element(
        apply(e, op.getLowerBoundMap(i), op.getLowerBoundsOperands())));
    upper.push_back(*llvm::min_element(
        apply(e, op.getUpperBoundMap(i), op.getUpperBoundsOperands())));
  }
  SmallVector<arith::AtomicRMWKind> kinds;
  Data totals;
  for (auto [i, kind] : llvm::enumerate(op.getReductions())) {
    if (isa<ShapedType>(op.getResult(i).getType()))
      e.giveUp("has no rule for 'affine.parallel' that reduces vectors");
    kinds.push_back(
        static_cast<arith::AtomicRMWKind>(cast<IntegerAttr>(kind).getInt()));
    totals.push_back(getIdentity(kinds.back(), e.getResultElement(i)));
  }
  forEachPoint(e, lower, upper, op.getSteps(), [&](Data &data) {
    e.run(0, data);
    for (auto [i, total] : llvm::enumerate(totals))
      total = combine(kinds[i], e.getResultElement(i), total.scalar,
                      data[i].scalar);
  });
  e.setAll(totals);
}

bool holds(AffineIfOp op, const Evaluation &e) {
  IntegerSet set = op.getIntegerSet();
  Indices inputs = e.indices(op->getOperands());
  for (auto [constraint, isEquality] :
       llvm::zip(set.getConstraints(), set.getEqFlags())) {
    int64_t value = evaluate(e, constraint, set.getNumDims(), inputs);
    if (isEquality ? value != 0 : value < 0)
      return false;
  }
  return true;
}

/// The sizes of all but the outermost of `rank` dimensions.
template <typename Op>
Indices getInnerBasis(Op op, const Evaluation &e, size_t rank) {
  Indices basis = e.indices(op.getStaticBasis(), op.getDynamicBasis());
  return Indices(ArrayRef(basis).take_back(rank - 1));
}

void delinearize(AffineDelinearizeIndexOp op, const Evaluation &e) {
  int64_t rest = e.index(op.getLinearIndex());
  Indices basis = getInnerBasis(op, e, op.getNumResults());
  for (size_t i = basis.size(); i-- > 0;) {
    if (basis[i] <= 0)
      e.undefined("the basis " + formatIndices(basis) + " is not positive");
    e.set(Datum::ofIndex(llvm::mod(rest, basis[i])), i + 1);
    rest = llvm::divideFloorSigned(rest, basis[i]);
  }
  e.set(Datum::ofIndex(rest));
}

void linearize(AffineLinearizeIndexOp op, const Evaluation &e) {
  Indices indices = e.indices(op.getMultiIndex());
  uint64_t linear = indices.front();
  for (auto [index, size] : llvm::zip(llvm::drop_begin(indices),
                                      getInnerBasis(op, e, indices.size()))) {
    if (op.getDisjoint() && (index < 0 || index >= size))
      return e.set(e.poison());
    linear = linear * size + index;
  }
  e.set(Scalar{linear});
}

} // namespace

void addAffineRules(Rules &rules) {
  rules.addInert<AffineYieldOp, AffinePrefetchOp, AffineDmaWaitOp>();
  rules.add<AffineApplyOp, AffineMinOp, AffineMaxOp>([](auto op, Evaluation e) {
    if (propagateTaint(e))
      return;
    Indices values = apply(e, op.getMap(), op->getOperands());
    e.set(Datum::ofIndex(isa<AffineMaxOp>(*op) ? *llvm::max_element(values)
                                               : *llvm::min_element(values)));
  });
  rules.add<AffineDelinearizeIndexOp>([](auto op, Evaluation e) {
    if (!propagateTaint(e))
      delinearize(op, e);
  });
  rules.add<AffineLinearizeIndexOp>([](auto op, Evaluation e) {
    if (!propagateTaint(e))
      linearize(op, e);
  });

  rules.add<AffineForOp>([](auto op, Evaluation e) { runFor(op, e); });
  rules.add<AffineParallelOp>(
      [](auto op, Evaluation e) { runParallel(op, e); });
  rules.add<AffineIfOp>(
      [](auto op, Evaluation e) { e.forward(holds(op, e) ? 0 : 1); });

  rules.add<AffineLoadOp>([](auto op, Evaluation e) {
    e.set(e.load(e.view(op.getMemRef()), getAddress(op, e)));
  });
  rules.add<AffineStoreOp>([](auto op, Evaluation e) {
    e.store(e.view(op.getMemRef()), getAddress(op, e), e.operand(0));
  });
  rules.add<AffineVectorLoadOp>([](auto op, Evaluation e) {
    loadVector(e, e.view(op.getMemRef()), getAddress(op, e));
  });
  rules.add<AffineVectorStoreOp>([](auto op, Evaluation e) {
    storeVector(e, e.view(op.getMemRef()), getAddress(op, e), e.operand(0));
  });
  rules.add<AffineDmaStartOp>([](AffineDmaStartOp op, Evaluation e) {
    runDMA(
        e,
        {e.view(op.getSrcMemRef()),
         apply(e, op.getSrcMap(), op.getSrcIndices()), op.getSrcMemorySpace()},
        {e.view(op.getDstMemRef()),
         apply(e, op.getDstMap(), op.getDstIndices()), op.getDstMemorySpace()},
        op.getNumElements(), op.getStride(), op.getNumElementsPerStride());
  });
}

} // namespace pipeline_run::interpret
