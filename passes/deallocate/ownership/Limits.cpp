// The programs that upstream's pipeline refuses, crashes on or compiles
// wrongly. The analysis of the `liveness` strategy recognizes them beforehand.

#include "passes/analysis/Effects.h"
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

  bool knownRegions = isa<RegionBranchOpInterface>(op) ||
                      op->getNumRegions() == 0 ||
                      (op->getNumRegions() == 1 && op->getNumResults() == 0);
  return !declaresEffects(op) || !knownRegions;
}

namespace {
class LimitCheck {
public:
  LimitCheck(const ModulePlacement &module, const Declarations &declarations)
      : module(module), declarations(declarations) {}

  LogicalResult run() {
    for (const FunctionInfo &function : module.functions)
      check(*function.analysis, *function.placement);
    return success(refused.empty());
  }

private:
  void check(const BufferAnalysis &analysis, const Placement &placement) {
    for (const auto &[escape, when] : placement.leaks)
      if (mayHold(when->truth))
        refuse(escape.op, "would free a buffer that escapes here");
    for (const Root &root : analysis.roots.all) {
      auto type = dyn_cast<MemRefType>(root.value.getType());
      if (root.provenance & Managed && type && !type.isStrided())
        refuse(root.block()->getParentOp(), root.value.getLoc(),
               "cannot free a buffer whose layout is not strided");
      if (root.provenance & Managed && root.provenance & Shifted)
        refuse(root.block()->getParentOp(), root.value.getLoc(),
               "loses track of a buffer when a view that moves its pointer is "
               "merged with another buffer");
    }
    for (const Node &node : analysis.graph.nodes) {
      for (Edge *edge : node.successors)
        if (edge->branch && edge->branch->getNumSuccessors() != 0)
          check(*edge);
      if (isa_and_present<affine::AffineForOp>(node.continuesAfter) &&
          !node.inputs.empty())
        refuse(node.continuesAfter,
               "makes invalid IR of an 'affine.for' that carries a buffer");
      if (node.continuesAfter &&
          llvm::any_of(node.inputs, isUsedInAnotherBlock))
        refuse(
            node.continuesAfter,
            "crashes on a buffer from this op that is used in another block");
      for (const Statement *statement : node.statements)
        if (statement->op)
          check(analysis, *statement);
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

  void check(const BufferAnalysis &analysis, const Statement &statement) {
    Operation *op = statement.op;
    statement.forEachOperand([&](OpOperand &, const OperandEffect &effect) {
      if (mayHold(effect.freed) && !effect.manual &&
          !isa<memref::ReallocOp>(op))
        refuse(op, "cannot handle a free that is already in the input");
    });
    if (isa<memref::ReallocOp>(op) &&
        analysis.roots.provenanceOf(op->getResult(0)) & Manual)
      refuse(op, "cannot resize a buffer under manual deallocation");
    for (const Borrow &borrow : analysis.uses[statement.index].borrows)
      if (borrow.root->provenance & Managed &&
          !staysInItsBlock(*borrow.root, statement))
        refuse(op, "may free a buffer while a reference made here is in use");
    if (module.calleeOf(op))
      statement.forEachResult([&](Value, const ResultEffect &effect) {
        if (wouldNoticeCopy(analysis, statement, effect))
          refuse(op, "would return a copy from this call, in place of a buffer "
                     "that is also known by another name");
      });
    if (statement.node->continuesAfter == op &&
        needsStandIn(op, declarations) && !hasPlainRegions(op))
      refuse(op, "cannot follow buffers through the regions of this op");
  }

  /// Upstream doesn't see borrowers. It frees a buffer at the end of the block
  /// with its last direct use, which is late enough if no block follows.
  static bool staysInItsBlock(const Root &root, const Statement &statement) {
    Block *block = root.block()->getParent()->findAncestorBlockInRegion(
        *statement.op->getBlock());
    return block->hasNoSuccessors();
  }

  /// Upstream makes every function return copies of what it doesn't own. Tells
  /// whether the caller could notice that, by a write through either name.
  static bool wouldNoticeCopy(const BufferAnalysis &analysis,
                              const Statement &statement,
                              const ResultEffect &effect) {
    if (effect.provenance & Foreign || !effect.siblings.empty() ||
        (effect.provenance & Manual))
      return true;
    return llvm::any_of(effect.operands, [&](unsigned index) {
      Root *root = analysis.roots.of(statement.op->getOperand(index));
      if (root->provenance == ConstantGlobal)
        return false;
      // The buffer must be the function's own, and have no other later use.
      return (root->provenance & AnyOrigin) != Managed ||
             llvm::any_of(root->aliasClass->roots, [&](Root *other) {
               return other->statement->index < statement.index &&
                      isUsedAfter(other->value, statement.op);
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
             llvm::any_of(user->getResults(), [&](Value view) {
               return getViewedOperand(view) && isUsedAfter(view, call);
             });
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

  const ModulePlacement &module;
  const Declarations &declarations;
  DenseSet<Operation *> refused;
};
} // namespace

LogicalResult checkOwnershipLimits(const ModulePlacement &module,
                                   const Declarations &declarations) {
  return LimitCheck(module, declarations).run();
}

} // namespace pipeline_run::deallocate
