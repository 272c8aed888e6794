#ifndef PIPELINE_RUN_PASSES_DIFFERENTIATE_JUNCTION_H
#define PIPELINE_RUN_PASSES_DIFFERENTIATE_JUNCTION_H

#include "mlir/Dialect/SCF/IR/SCF.h"

namespace pipeline_run::differentiate {

/// A place in structured control flow where a list of values is handed over:
/// from the last operands of each sender, to the last arguments of a block, to
/// the results, or to both. Each position in the list is a slot.
struct Junction {
  llvm::SmallVector<mlir::Operation *> senders;
  mlir::Block *block = nullptr;
  /// The op whose results receive the values, if any.
  mlir::Operation *exit = nullptr;
  unsigned size = 0;

  mlir::Value sent(mlir::Operation *sender, unsigned slot) const {
    return sender->getOperands().take_back(size)[slot];
  }

  llvm::SmallVector<mlir::Value> receivers(unsigned slot) const {
    llvm::SmallVector<mlir::Value> values;
    if (block)
      values.push_back(block->getArguments().take_back(size)[slot]);
    if (exit)
      values.push_back(exit->getResult(slot));
    return values;
  }

  /// The slots that have a receiver for which `wanted` holds.
  llvm::SmallVector<unsigned>
  slotsWhere(llvm::function_ref<bool(mlir::Value)> wanted) const {
    return llvm::filter_to_vector(llvm::seq(size), [&](unsigned slot) {
      return llvm::any_of(receivers(slot), wanted);
    });
  }
};

/// The junctions of `scf.for`, `scf.while`, `scf.if` or `scf.index_switch`, the
/// one that leads to the results last. Other ops have none.
inline llvm::SmallVector<Junction, 2> junctionsOf(mlir::Operation *op) {
  using namespace mlir;
  unsigned results = op->getNumResults();
  if (auto loop = dyn_cast<scf::ForOp>(op))
    return {
        {{op, loop.getBody()->getTerminator()}, loop.getBody(), op, results}};
  if (auto loop = dyn_cast<scf::WhileOp>(op))
    return {{{op, loop.getYieldOp()},
             loop.getBeforeBody(),
             nullptr,
             op->getNumOperands()},
            {{loop.getConditionOp()}, loop.getAfterBody(), op, results}};
  if (!isa<scf::IfOp, scf::IndexSwitchOp>(op))
    return {};
  Junction join{{}, nullptr, op, results};
  for (Region &branch : op->getRegions())
    if (!branch.empty())
      join.senders.push_back(branch.front().getTerminator());
  return {join};
}

inline void appendOperands(mlir::Operation *op, mlir::ValueRange operands) {
  op->insertOperands(op->getNumOperands(), operands);
}

} // namespace pipeline_run::differentiate

#endif // PIPELINE_RUN_PASSES_DIFFERENTIATE_JUNCTION_H
