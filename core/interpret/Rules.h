#ifndef PIPELINE_RUN_CORE_INTERPRET_RULES_H
#define PIPELINE_RUN_CORE_INTERPRET_RULES_H

// A rule gives an op its documented meaning. None calls a pass, a pattern or a
// fold, so none shares their faults.

#include "core/interpret/Evaluation.h"

#include "llvm/ADT/StringMap.h"

namespace pipeline_run::interpret {

/// The operands of an elementwise op at one position. None is tainted.
struct Lane {
  const Element &getElement(unsigned i) const {
    return e.instruction.elements[i];
  }
  APInt integer(unsigned i) const { return getElement(i).toInteger(in[i]); }
  double real(unsigned i) const { return getElement(i).toReal(in[i].low); }
  APFloat exact(unsigned i) const { return getElement(i).toFloat(in[i].low); }
  Complex complex(unsigned i) const { return getElement(i).toComplex(in[i]); }
  unsigned getResultWidth() const { return e.getResultElement().width; }

  /// Takes what a rule returns, rounding floats. An empty optional is poison.
  void set(Scalar value, unsigned i = 0) { out[i] = value; }
  void set(bool value, unsigned i = 0) { out[i] = {value}; }
  template <typename T>
  void set(const std::optional<T> &value) {
    value ? set(*value) : set(e.poison());
  }
  template <typename T, typename U>
  void set(const std::pair<T, U> &values) {
    set(values.first, 0);
    set(values.second, 1);
  }
  template <typename T>
  void set(const T &value, unsigned i = 0) {
    out[i] = e.getResultElement(i).from(value);
  }

  const Evaluation &e;
  Scalar in[3], out[2];
};

/// Applies `kernel` to scalars, or at each position of tensors or vectors.
/// Where an operand is tainted, so are the results.
void mapLanes(const Evaluation &e, void (*kernel)(Lane &));

class Rules {
public:
  /// The rules of every dialect.
  Rules();
  Rule find(mlir::OperationName name) const;

  /// Adds a function of `(Op, Evaluation)` for each of `Ops`.
  template <typename... Ops, typename Function>
  void add(Function) {
    ((byName[Ops::getOperationName()] =
          [](Evaluation e) { Function()(llvm::cast<Ops>(e.getOp()), e); }),
     ...);
  }

  /// Adds a function of `(Lane &)` or `(Op, Lane &)` that returns one lane's
  /// result.
  template <typename... Ops, typename Function>
  void addElementwise(Function) {
    ((byName[Ops::getOperationName()] =
          [](Evaluation e) { mapLanes(e, kernel<Ops, Function>); }),
     ...);
  }

  /// For ops that change nothing, and terminators that only hand on operands.
  template <typename... Ops>
  void addInert() {
    add<Ops...>([](mlir::Operation *, const Evaluation &) {});
  }

  /// For ops whose results are their first operands.
  template <typename... Ops>
  void addIdentity() {
    add<Ops...>([](mlir::Operation *op, const Evaluation &e) {
      for (unsigned i : llvm::seq(op->getNumResults()))
        e.set(e.take(i), i);
    });
  }

  /// For every structured op, which has no entry of its own.
  Rule (*findByInterface)(mlir::OperationName) = nullptr;

private:
  template <typename Op, typename Function>
  static void kernel(Lane &lane) {
    if constexpr (std::is_invocable_v<Function, Lane &>)
      lane.set(Function()(lane));
    else
      lane.set(Function()(llvm::cast<Op>(lane.e.getOp()), lane));
  }

  llvm::StringMap<Rule> byName;
};

void addAffineRules(Rules &rules);
void addArithRules(Rules &rules);
void addBufferizationRules(Rules &rules);
void addComplexRules(Rules &rules);
void addControlFlowRules(Rules &rules);
void addFuncRules(Rules &rules);
void addIndexRules(Rules &rules);
void addLinalgRules(Rules &rules);
void addMathRules(Rules &rules);
void addMemRefRules(Rules &rules);
void addSCFRules(Rules &rules);
void addTensorRules(Rules &rules);
void addUBRules(Rules &rules);
void addVectorRules(Rules &rules);
void addVectorMemoryRules(Rules &rules);
void addVectorReductionRules(Rules &rules);

} // namespace pipeline_run::interpret

#endif // PIPELINE_RUN_CORE_INTERPRET_RULES_H
