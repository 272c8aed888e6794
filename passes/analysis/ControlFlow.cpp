#include "passes/analysis/ControlFlow.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

using namespace mlir;

namespace pipeline_run {

// The next two list their ops, because no interface tells a sequential region
// from one that runs in parallel or later.

bool runsOneRegionOnce(Operation *op) {
  return isa<scf::IfOp, scf::IndexSwitchOp, scf::ExecuteRegionOp,
             affine::AffineIfOp, memref::AllocaScopeOp>(op);
}

bool isSequentialLoop(Operation *op) {
  return isa<scf::ForOp, scf::WhileOp, affine::AffineForOp>(op);
}

bool isReturn(Operation *op) {
  auto function = dyn_cast_if_present<FunctionOpInterface>(op->getParentOp());
  return function && op->hasTrait<OpTrait::IsTerminator>() &&
         op->getNumSuccessors() == 0 &&
         (op->hasTrait<OpTrait::ReturnLike>() || op->getNumOperands() != 0) &&
         llvm::equal(op->getOperandTypes(), function.getResultTypes());
}

static SmallVector<ControlFlowEdge, 2> getBlockEdges(BranchOpInterface branch) {
  SmallVector<ControlFlowEdge, 2> edges;
  for (auto [index, target] : llvm::enumerate(branch->getSuccessors())) {
    SuccessorOperands operands = branch.getSuccessorOperands(index);
    edges.push_back({target, operands.getForwardedOperands(),
                     target->getArguments().drop_front(
                         operands.getProducedOperandCount())});
  }
  return edges;
}

static SmallVector<ControlFlowEdge, 2>
getRegionEdges(RegionBranchOpInterface op, RegionBranchPoint from) {
  SmallVector<RegionSuccessor, 2> successors;
  if (isa<scf::ForOp, affine::AffineForOp>(op)) {
    // The interface drops edges by a constant trip count, whose computation can
    // overflow.
    Region &body = op->getRegion(0);
    successors = {{&body, body.getArguments().drop_front()},
                  {op.getOperation(), op->getResults()}};
  } else {
    op.getSuccessorRegions(from, successors);
  }

  SmallVector<ControlFlowEdge, 2> edges;
  for (RegionSuccessor successor : successors) {
    Region *region = successor.getSuccessor();
    if (region && region->empty())
      continue;
    OperandRange operands = op.getSuccessorOperands(from, successor);
    ValueRange inputs = successor.getSuccessorInputs();
    // A parallel loop's results are combined from its iterations, not passed.
    size_t count = operands.size() == inputs.size() ? inputs.size() : 0;
    edges.push_back({region ? &region->front() : nullptr,
                     operands.take_front(count), inputs.take_front(count)});
  }
  return edges;
}

SmallVector<ControlFlowEdge, 2> getEdgesFrom(Operation *op) {
  if (auto branch = dyn_cast<BranchOpInterface>(op))
    return getBlockEdges(branch);
  if (auto regionOp = dyn_cast<RegionBranchOpInterface>(op))
    return getRegionEdges(regionOp, RegionBranchPoint::parent());
  auto terminator = dyn_cast<RegionBranchTerminatorOpInterface>(op);
  auto parent = dyn_cast_if_present<RegionBranchOpInterface>(op->getParentOp());
  if (terminator && parent)
    return getRegionEdges(parent, terminator);
  return {};
}

SmallVector<Value, 2> getForwardedInputs(OpOperand &operand) {
  SmallVector<Value, 2> inputs;
  for (const ControlFlowEdge &edge : getEdgesFrom(operand.getOwner())) {
    ptrdiff_t index = &operand - edge.operands.getBase();
    if (index >= 0 && index < std::ssize(edge.inputs))
      inputs.push_back(edge.inputs[index]);
  }
  return inputs;
}

SmallVector<OpOperand *, 2> getIncomingOperands(Value input) {
  SetVector<Operation *> branches;
  auto argument = dyn_cast<BlockArgument>(input);
  if (argument && !argument.getOwner()->isEntryBlock()) {
    for (Block *predecessor : argument.getOwner()->getPredecessors())
      branches.insert(&predecessor->back());
  } else if (auto op = dyn_cast_if_present<RegionBranchOpInterface>(
                 argument ? argument.getOwner()->getParentOp()
                          : input.getDefiningOp())) {
    for (RegionBranchPoint point : op.getAllRegionBranchPoints())
      branches.insert(point.isParent()
                          ? op.getOperation()
                          : point.getTerminatorPredecessorOrNull());
  }

  SmallVector<OpOperand *, 2> operands;
  for (Operation *branch : branches)
    for (const ControlFlowEdge &edge : getEdgesFrom(branch))
      for (auto [index, candidate] : llvm::enumerate(edge.inputs))
        if (candidate == input)
          operands.push_back(edge.operands.getBase() + index);
  return operands;
}

} // namespace pipeline_run
