#ifndef PIPELINE_RUN_PASSES_CPU_CONTRACTIONS_SCALARCODE_H
#define PIPELINE_RUN_PASSES_CPU_CONTRACTIONS_SCALARCODE_H

#include "passes/cpu/loops/Emitter.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"

namespace pipeline_run::cpu {

/// A few elementwise ops from a structured op's body, in a form that outlives
/// the op and can be compared.
struct ScalarCode {
  /// Each operand of `ops` must be a constant, one of `arguments`, or the
  /// result of an earlier one.
  static ScalarCode record(mlir::linalg::LinalgOp owner, Values arguments,
                           llvm::ArrayRef<mlir::Operation *> ops);

  /// Applies it to scalars, or to vectors of one length. Returns the last
  /// result, or the last argument if there are no steps.
  mlir::Value emit(Emitter &emitter, Values arguments) const;

  bool operator==(const ScalarCode &) const = default;

  struct Operand {
    bool operator==(const Operand &) const = default;

    mlir::TypedAttr constant;
    /// Without a constant, a position among the arguments and the results.
    size_t value = 0;
  };
  struct Step {
    bool operator==(const Step &) const = default;

    mlir::OperationName name;
    mlir::DictionaryAttr attributes;
    mlir::Type type;
    llvm::SmallVector<Operand, 2> operands;
  };
  llvm::SmallVector<Step, 1> steps;
};

} // namespace pipeline_run::cpu

#endif // PIPELINE_RUN_PASSES_CPU_CONTRACTIONS_SCALARCODE_H
