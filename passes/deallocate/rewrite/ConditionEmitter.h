#ifndef PIPELINE_RUN_PASSES_DEALLOCATE_REWRITE_CONDITIONEMITTER_H
#define PIPELINE_RUN_PASSES_DEALLOCATE_REWRITE_CONDITIONEMITTER_H

#include "passes/deallocate/rewrite/ValueThreader.h"

namespace pipeline_run::deallocate {

/// Turns solved conditions into i1 values of the program, each at most once.
/// A phi becomes a block argument or a result. What only a callee knows becomes
/// a new result of that function.
class ConditionEmitter {
public:
  explicit ConditionEmitter(const ModulePlacement &module) : module(module) {}

  /// The value of `condition` for a use at `user`. Both are in the function
  /// that has `roots`.
  mlir::Value emit(const Roots &roots, Condition *condition,
                   mlir::OpBuilder &user);

  /// The IR is invalid until this is called, and the placement is afterwards.
  void finish() { threader.finish(); }

  static mlir::Value negate(mlir::OpBuilder &builder, mlir::Value value);

private:
  using ExitFlags = llvm::SmallVector<Condition *> Placement::Exit::*;

  mlir::Value compute(const Roots &roots, Condition &condition);
  mlir::Value threadPhi(const Roots &roots, Condition &phi, mlir::Type type);
  mlir::Value returnFlag(mlir::Operation *call, ExitFlags flags,
                         unsigned index);
  mlir::Value addressOf(const Roots &roots, mlir::Value buffer);
  mlir::Value computeAddress(const Roots &roots, Root &root);
  mlir::Value returnAddress(mlir::OpResult result);

  const ModulePlacement &module;
  ValueThreader threader;
  llvm::DenseMap<Condition *, mlir::Value> emitted;
  llvm::DenseMap<Root *, mlir::Value> addresses;
};

} // namespace pipeline_run::deallocate

#endif // PIPELINE_RUN_PASSES_DEALLOCATE_REWRITE_CONDITIONEMITTER_H
