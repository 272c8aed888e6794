#include "passes/deallocate/effects/Declarations.h"
#include "passes/deallocate/ownership/Ownership.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;

namespace pipeline_run::deallocate {

bool needsStandIn(Operation *op, const Declarations &declarations) {
  if (declarations.find(op))
    return true;
  if (isa<CallOpInterface, FunctionOpInterface>(op))
    return false;
  bool knownEffects = isa<MemoryEffectOpInterface>(op) ||
                      op->hasTrait<OpTrait::HasRecursiveMemoryEffects>();
  bool knownRegions = isa<RegionBranchOpInterface>(op) ||
                      op->getNumRegions() == 0 ||
                      (op->getNumRegions() == 1 && op->getNumResults() == 0);
  return !knownEffects || !knownRegions;
}

namespace {
class FitnessCheck {
public:
  FitnessCheck(const Program &program, const Declarations &declarations)
      : program(program), declarations(declarations) {}

  LogicalResult run() {
    for (const Function &function : program.functions)
      check(*function.plan);
    return success(refused.empty());
  }

private:
  void check(const Plan &plan) {
    for (const auto &[escape, when] : plan.decisions.leaks)
      if (mayHold(when->truth))
        refuse(escape.op, "would free a buffer that escapes here");
    for (const Root &root : plan.roots.all) {
      auto type = dyn_cast<MemRefType>(root.value.getType());
      if (root.traits & Managed && type && !type.isStrided())
        refuse(root.block()->getParentOp(), root.value.getLoc(),
               "cannot free a buffer whose layout is not strided");
      if (root.traits & Managed && root.traits & Shifted)
        refuse(root.block()->getParentOp(), root.value.getLoc(),
               "loses track of a buffer when a view that moves its pointer is "
               "merged with another buffer");
    }
    for (const Node &node : plan.graph.nodes) {
      for (Edge *edge : node.successors)
        if (edge->branch && edge->branch->getNumSuccessors() != 0)
          check(*edge);
      if (isa_and_present<affine::AffineForOp>(node.resumes) &&
          !node.inputs.empty())
        refuse(node.resumes,
               "makes invalid IR of an 'affine.for' that carries a buffer");
      if (node.resumes && llvm::any_of(node.inputs, isUsedInAnotherBlock))
        refuse(
            node.resumes,
            "crashes on a buffer from this op that is used in another block");
      for (Step *step : node.steps)
        if (step->op)
          check(plan, *step);
    }
  }

  void check(const Edge &edge) {
    if (edge.to->index <= edge.from->index)
      refuse(edge.branch, "cannot handle a loop made of branches");
    if (edge.branch->getNumSuccessors() > 1 &&
        !isa<cf::CondBranchOp>(edge.branch))
      refuse(edge.branch, "cannot handle a branch with several successors, "
                          "other than 'cf.cond_br'");
  }

  static bool isUsedInAnotherBlock(Value value) {
    return llvm::any_of(value.getUsers(), [&](Operation *user) {
      return !value.getParentBlock()->findAncestorOpInBlock(*user);
    });
  }

  void check(const Plan &plan, const Step &step) {
    Operation *op = step.op;
    forEachOperand(step, [&](OpOperand &, const OperandEffect &effect) {
      if (mayHold(effect.freed) && !effect.manual &&
          !isa<memref::ReallocOp>(op))
        refuse(op, "cannot handle a free that is already in the input");
    });
    if (isa<memref::ReallocOp>(op) &&
        plan.roots.traitsOf(op->getResult(0)) & Manual)
      refuse(op, "cannot resize a buffer under manual deallocation");
    for (const Loan &loan : plan.uses[step.index].loans)
      if (loan.root->traits & Managed && !staysInItsBlock(*loan.root, step))
        refuse(op, "may free a buffer while a reference made here is in use");
    if (program.calleeOf(op))
      forEachResult(step, [&](Value, const ResultEffect &effect) {
        if (wouldNoticeCopy(plan, step, effect))
          refuse(op, "would return a copy from this call, in place of a buffer "
                     "that is also known by another name");
      });
    if (step.node->resumes == op && needsStandIn(op, declarations) &&
        !hasPlainRegions(op))
      refuse(op, "cannot follow buffers through the regions of this op");
  }

  /// Upstream frees at the end of a block, or where a block has the last use.
  static bool staysInItsBlock(const Root &root, const Step &step) {
    Block *block = root.block()->getParent()->findAncestorBlockInRegion(
        *step.op->getBlock());
    return block->hasNoSuccessors();
  }

  /// Whether the caller can tell a result from a copy of it.
  static bool wouldNoticeCopy(const Plan &plan, const Step &step,
                              const ResultEffect &effect) {
    if (effect.traits & Foreign || !effect.siblings.empty() ||
        (effect.traits & Manual))
      return true;
    return llvm::any_of(effect.operands, [&](unsigned index) {
      Root *root = plan.roots.of(step.op->getOperand(index));
      if (root->traits == Constant)
        return false;
      // The buffer must be the function's own, and have no other later use.
      return (root->traits & AnyOrigin) != Managed ||
             llvm::any_of(root->web->roots, [&](Root *other) {
               return other->step->index < step.index &&
                      isUsedAfter(other->value, step.op);
             });
    });
  }

  /// Whether `buffer`, or a view of it made before `call`, may be used later.
  static bool isUsedAfter(Value buffer, Operation *call) {
    return llvm::any_of(buffer.getUsers(), [&](Operation *user) {
      if (user == call)
        return buffer.getParentBlock() != call->getBlock();
      Operation *peer = call->getBlock()->findAncestorOpInBlock(*user);
      if (!peer)
        return buffer.getParentBlock() != call->getBlock();
      return call->isBeforeInBlock(peer) ||
             (isa<ViewLikeOpInterface>(user) && isBuffer(user->getResult(0)) &&
              isUsedAfter(user->getResult(0), call));
    });
  }

  /// Whether no buffer enters or leaves the regions of `op` but by capture.
  static bool hasPlainRegions(Operation *op) {
    return llvm::all_of(op->getRegions(), [](Region &region) {
      return region.empty() ||
             (region.hasOneBlock() &&
              llvm::none_of(region.getArguments(), isBuffer) &&
              (!region.front().mightHaveTerminator() ||
               !touchesBuffers(&region.front().back())));
    });
  }

  void refuse(Operation *op, StringRef why) { refuse(op, op->getLoc(), why); }

  void refuse(Operation *op, Location loc, StringRef why) {
    if (refused.insert(op).second)
      (emitError(loc) << "the 'ownership' strategy " << why).attachNote()
          << "use 'strategy: liveness'";
  }

  const Program &program;
  const Declarations &declarations;
  DenseSet<Operation *> refused;
};
} // namespace

LogicalResult checkFitForOwnership(const Program &program,
                                   const Declarations &declarations) {
  return FitnessCheck(program, declarations).run();
}

} // namespace pipeline_run::deallocate
