#ifndef PIPELINE_RUN_PASSES_DIFFERENTIATE_ANALYSIS_ACTIVITY_H
#define PIPELINE_RUN_PASSES_DIFFERENTIATE_ANALYSIS_ACTIVITY_H

#include "passes/differentiate/analysis/AliasClasses.h"

namespace pipeline_run::differentiate {

/// Which arguments and results of a function carry derivatives.
struct Signature {
  std::vector<bool> arguments, results;

  auto operator<=>(const Signature &) const = default;
};

/// Finds the values that need a derivative: those that depend on an active
/// argument and also reach an active result. A reference is active if the
/// contents of its alias class are, at any time.
///
///   %a = arith.mulf %x, %x        active
///   %b = math.exp %constant       not: it doesn't depend on %x
///   %c = math.sin %a              not: it reaches only a comparison
///   %r = arith.select (%c < %b), %a, %b
class ActivityAnalysis {
public:
  /// `hasCallers` says that other differentiated code runs before and after
  /// `function`, and may read or overwrite its memory.
  ActivityAnalysis(mlir::func::FuncOp function, const Signature &signature,
                   bool hasCallers, FunctionTable &functions);

  bool isActive(mlir::Value value) const { return values.contains(value); }

  /// Whether `op`, or an op inside it, yields an active value or writes active
  /// memory.
  bool isActive(mlir::Operation *op) const { return ops.contains(op); }

  /// Whether the shadow of `reference` has to be tracked as the program runs.
  bool escapes(mlir::Value reference) const {
    return buffers.escapes(reference);
  }

  bool isWritten(mlir::Value reference) const {
    return buffers.isWritten(reference);
  }

  /// Whether the adjoint of `reader` finds `buffer` as `reader` did.
  bool canReread(mlir::Value buffer, mlir::Operation *reader) const {
    return rereadable.contains({buffer, reader});
  }

  /// Declares that it does, as the adjoint undoes later writes.
  void allowReread(mlir::Value buffer, mlir::Operation *reader) {
    rereadable.insert({buffer, reader});
  }

  bool mayChangeAfter(mlir::Value buffer, mlir::Operation *op) const {
    return buffers.mayChangeAfter(buffer, op);
  }

  /// Which operands and results of `call` are active.
  Signature getSignature(mlir::Operation *call) const;

  /// Gives `op`, a loop or a conditional, an adjoint even if nothing in it is
  /// active.
  void activate(mlir::Operation *op) { ops.insert(op); }

  bool inSameClass(mlir::Value lhs, mlir::Value rhs) const {
    return buffers.leader(lhs) == buffers.leader(rhs);
  }

  /// Replaces `op` by `replacement`, whose `newResults` stand for the
  /// old ones and inherit what is known of them.
  void replace(mlir::Operation *op, mlir::Operation *replacement,
               mlir::ValueRange newResults);

  /// Replaces `op` by the same op with more results.
  mlir::Operation *appendResults(mlir::Operation *op, mlir::TypeRange types);

  /// Drops all that is known about `op` and its contents, so it may be erased.
  void forget(mlir::Operation *op);

  const bool hasCallers;

private:
  AliasClasses buffers;
  llvm::DenseSet<mlir::Value> values;
  llvm::DenseSet<mlir::Operation *> ops;
  llvm::DenseSet<std::pair<mlir::Value, mlir::Operation *>> rereadable;
  /// Keeps replaced ops, so that no new op gets an address that is still a key.
  mlir::Block replaced;
};

} // namespace pipeline_run::differentiate

#endif // PIPELINE_RUN_PASSES_DIFFERENTIATE_ANALYSIS_ACTIVITY_H
