#ifndef PIPELINE_RUN_PASSES_DIFFERENTIATE_RULES_RULES_H
#define PIPELINE_RUN_PASSES_DIFFERENTIATE_RULES_RULES_H

#include "mlir/IR/Operation.h"

#include <functional>

namespace pipeline_run::differentiate {

class ForwardSweep;
class ReverseSweep;

/// How one kind of op is differentiated: what JAX calls its JVP and VJP rules.
/// Both run only on active ops.
struct Rule {
  /// Emits the tangents of the results, and mirrors writes on the shadows. The
  /// sweep's builder stands right after the op.
  std::function<void(ForwardSweep &, mlir::Operation *)> forward;
  /// Emits the adjoint. It may use any value that the op could use, and the
  /// op's results: the sweep sees to it that they are kept or recomputed.
  std::function<void(ReverseSweep &, mlir::Operation *)> reverse;
};

class RuleTable {
public:
  /// The rule for `op`, or null.
  static const Rule *find(mlir::Operation *op);

  template <typename... Ops>
  void add(const Rule &rule) {
    (rules.try_emplace(Ops::getOperationName(), rule), ...);
  }

  /// Adds a rule whose parts may take the op as an `Op`.
  template <typename Op, typename Forward, typename Reverse>
  void add(Forward forward, Reverse reverse) {
    add<Op>({[=](ForwardSweep &sweep, mlir::Operation *op) {
               forward(sweep, llvm::cast<Op>(op));
             },
             [=](ReverseSweep &sweep, mlir::Operation *op) {
               reverse(sweep, llvm::cast<Op>(op));
             }});
  }

  /// The one rule for all ops with the `LinalgOp` interface.
  Rule structured;

private:
  llvm::StringMap<Rule> rules;
};

void addCallRules(RuleTable &table);
void addControlFlowRules(RuleTable &table);
void addMemoryRules(RuleTable &table);
void addParallelRules(RuleTable &table);
void addScalarRules(RuleTable &table);
void addStructuredRules(RuleTable &table);
void addTensorRules(RuleTable &table);
void addVectorRules(RuleTable &table);

/// Whether `op` has the `DifferentiableOpInterface`.
bool hasPluginRule(mlir::Operation *op);

/// The forward rule of an op that only moves numbers around: the same op on the
/// tangents.
void repeatOnTangents(ForwardSweep &sweep, mlir::Operation *op);

/// Adds the rule of such an op, whose `adjoint` runs only if its one result has
/// a cotangent.
template <typename Op>
void addLinearRule(RuleTable &table,
                   void (*adjoint)(ReverseSweep &, Op, mlir::Value)) {
  table.add<Op>(repeatOnTangents, [adjoint](auto &sweep, Op op) {
    if (mlir::Value cotangent = sweep.take(op->getResult(0)))
      adjoint(sweep, op, cotangent);
  });
}

} // namespace pipeline_run::differentiate

#endif // PIPELINE_RUN_PASSES_DIFFERENTIATE_RULES_RULES_H
