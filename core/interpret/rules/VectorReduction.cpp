// The ops that combine lanes. They go in row-major order, from the accumulator.

#include "core/interpret/rules/Arithmetic.h"
#include "core/interpret/rules/Loops.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::vector;

namespace pipeline_run::interpret {
namespace {

using At = ArrayRef<int64_t>;
using Kind = arith::AtomicRMWKind;

Kind translate(CombiningKind kind, const Element &element) {
  bool isFloat = element.kind == Element::Kind::Float;
  switch (kind) {
  case CombiningKind::ADD:
    return isFloat ? Kind::addf : Kind::addi;
  case CombiningKind::MUL:
    return isFloat ? Kind::mulf : Kind::muli;
  case CombiningKind::MINUI:
    return Kind::minu;
  case CombiningKind::MINSI:
    return Kind::mins;
  case CombiningKind::MINNUMF:
    return Kind::minnumf;
  case CombiningKind::MINIMUMF:
    return Kind::minimumf;
  case CombiningKind::MAXUI:
    return Kind::maxu;
  case CombiningKind::MAXSI:
    return Kind::maxs;
  case CombiningKind::MAXNUMF:
    return Kind::maxnumf;
  case CombiningKind::MAXIMUMF:
    return Kind::maximumf;
  case CombiningKind::AND:
    return Kind::andi;
  case CombiningKind::OR:
    return Kind::ori;
  case CombiningKind::XOR:
    return Kind::xori;
  }
  llvm_unreachable("unknown combining kind");
}

/// Accumulates into the op's result, which may be a scalar or a vector.
class Accumulator {
public:
  /// Without `initial`, the result starts as the identity.
  Accumulator(const Evaluation &e, CombiningKind combining, Value initial)
      : e(e), element(e.getResultElement()),
        kind(translate(combining, element)),
        isVector(isa<VectorType>(e.getOp()->getResult(0).getType())) {
    // Only a negative zero leaves every sum as it is.
    Datum start = initial              ? e[initial]
                  : kind == Kind::addf ? element.from(-0.0)
                                       : getIdentity(kind, element);
    totals =
        e.clone(start.view ? *start.view
                           : e.splat(start, element,
                                     isVector ? e.getResultShape() : At()));
  }

  /// At each point of `space` that the enclosing mask allows, combines a term
  /// into the lane that `target` gives.
  void run(At space, function_ref<Indices(At)> target,
           function_ref<Scalar(At)> term) {
    forEachIndex(space, [&](At point) {
      Scalar bit =
          e.machine.mask ? e.load(*e.machine.mask, point).scalar : Scalar{1};
      if (!bit.taint && !(bit.low & 1))
        return;
      Indices at = target(point);
      e.store(totals, at,
              combine(kind, element, e.load(totals, at).scalar,
                      bit.taint ? bit : term(point)));
    });
    e.machine.charge(llvm::product_of(space), e.getOp());
    e.set(isVector ? totals : e.load(totals, {}));
  }

  /// The product of two operands' lanes, each promoted to the result's type.
  Scalar multiply(At left, At right) const {
    return combine(translate(CombiningKind::MUL, element), element,
                   promote(0, left), promote(1, right));
  }

private:
  Scalar promote(unsigned operand, At at) const {
    const Datum &datum = e.operand(operand);
    Scalar scalar = datum.view ? e.load(*datum.view, at).scalar : datum.scalar;
    const Element &given = e.instruction.elements[operand];
    if (scalar.taint || given.type == element.type)
      return scalar;
    if (given.kind == Element::Kind::Float)
      return element.from(given.toReal(scalar.low));
    APInt value = given.toInteger(scalar);
    return element.kind == Element::Kind::Float
               ? element.from(value.signedRoundToDouble())
               : Element::from(value.sextOrTrunc(element.width));
  }

  const Evaluation &e;
  const Element &element;
  Kind kind;
  bool isVector;
  View totals;
};

void contract(ContractionOp op, const Evaluation &e) {
  SmallVector<AffineMap, 4> maps = op.getIndexingMapsArray();
  Indices space(maps.front().getNumDims());
  for (unsigned operand : {0, 1})
    for (auto [i, size] : llvm::enumerate(e.view(e.operand(operand)).sizes))
      space[maps[operand].getDimPosition(i)] = size;
  Accumulator total(e, op.getKind(), op.getAcc());
  total.run(
      space, [&](At point) { return evaluate(e, maps[2], point); },
      [&](At point) {
        return total.multiply(evaluate(e, maps[0], point),
                              evaluate(e, maps[1], point));
      });
}

void reduce(const Evaluation &e, CombiningKind kind, Value initial,
            At reduced) {
  const View &source = e.view(e.operand(0));
  auto dropReduced = [&](At point) {
    Indices kept;
    for (int64_t i : llvm::seq(source.getRank()))
      if (!llvm::is_contained(reduced, i))
        kept.push_back(point[i]);
    return kept;
  };
  Accumulator(e, kind, initial).run(source.sizes, dropReduced, [&](At point) {
    return e.load(source, point).scalar;
  });
}

/// The initial value takes part only in an exclusive scan.
void scan(ScanOp op, const Evaluation &e) {
  const View &source = e.view(op.getSource());
  Kind kind = translate(op.getKind(), source.element);
  View last = e.clone(e.view(op.getInitialValue()));
  uint64_t dimension = op.getReductionDim();
  e.generate(source.sizes, [&](At at) {
    Indices row(at), from(at);
    row.erase(row.begin() + dimension);
    from[dimension] -= !op.getInclusive();
    Scalar total = e.load(last, row).scalar;
    if (at[dimension] > 0)
      total = combine(kind, source.element, total, e.load(source, from).scalar);
    else if (op.getInclusive())
      total = e.load(source, at).scalar;
    e.store(last, row, total);
    return total;
  });
  e.set(std::move(last), 1);
}

} // namespace

void addVectorReductionRules(Rules &rules) {
  rules.addElementwise<FMAOp>([](Lane &x) { return multiplyAndAdd(x); });
  rules.add<ContractionOp>([](auto op, Evaluation e) { contract(op, e); });
  rules.add<OuterProductOp>([](OuterProductOp op, Evaluation e) {
    Accumulator total(e, op.getKind(), op.getAcc());
    total.run(
        e.getResultShape(), [](At point) { return Indices(point); },
        [&](At point) { return total.multiply(point.front(), point.back()); });
  });
  rules.add<ReductionOp>([](ReductionOp op, Evaluation e) {
    reduce(e, op.getKind(), op.getAcc(), {0});
  });
  rules.add<MultiDimReductionOp>([](MultiDimReductionOp op, Evaluation e) {
    reduce(e, op.getKind(), op.getAcc(), op.getReductionDims());
  });
  rules.add<ScanOp>([](auto op, Evaluation e) { scan(op, e); });
}

} // namespace pipeline_run::interpret
