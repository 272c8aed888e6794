#include "passes/deallocate/analysis/Uses.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "llvm/ADT/DepthFirstIterator.h"

using namespace mlir;

namespace pipeline_run::deallocate {

bool isDefinedBefore(const Root &root, const Step &later,
                     DominanceInfo &dominance) {
  return root.step->index < later.index &&
         dominance.dominates(root.block(), later.next.block);
}

/// The block arguments and results that control flow copies `use` to.
static SmallVector<Value> destinationsOf(OpOperand &use) {
  Operation *op = use.getOwner();
  SmallVector<Value> destinations;
  // The values passed along are the last operands, arguments and results.
  unsigned fromEnd = op->getNumOperands() - use.getOperandNumber();
  auto passTo = [&](ValueRange values, size_t count) {
    if (fromEnd <= count)
      destinations.push_back(values[values.size() - fromEnd]);
  };
  auto enterLoop = [&](Operation *loop) {
    ValueRange arguments = loop->getRegion(0).getArguments();
    if (isa<scf::WhileOp>(loop))
      return passTo(arguments, arguments.size());
    passTo(arguments, loop->getNumResults());
    passTo(loop->getResults(), loop->getNumResults());
  };

  Operation *parent = op->getParentOp();
  if (auto branch = dyn_cast<BranchOpInterface>(op)) {
    if (auto argument =
            branch.getSuccessorBlockArgument(use.getOperandNumber()))
      destinations.push_back(*argument);
  } else if (isSequentialLoop(op)) {
    enterLoop(op);
  } else if (isa<scf::ConditionOp>(op)) {
    passTo(parent->getRegion(1).getArguments(), parent->getNumResults());
    passTo(parent->getResults(), parent->getNumResults());
  } else if (op->hasTrait<OpTrait::IsTerminator>()) {
    if (isSequentialLoop(parent))
      enterLoop(parent);
    else
      passTo(parent->getResults(), parent->getNumResults());
  }
  return destinations;
}

/// Whether `result` of `op` may hold the address that `operand` holds.
static bool mayCarryAddress(Operation *op, Value operand, Value result) {
  Type type = result.getType();
  if (!isPlainData(type))
    return true;
  bool wideEnough = type.isIndex() ||
                    (type.isInteger() && type.getIntOrFloatBitWidth() >= 32);
  return wideEnough && !isa<TensorType>(operand.getType()) &&
         !isa<arith::RemUIOp, arith::RemSIOp>(op) && isMemoryEffectFree(op);
}

namespace {
class UseFinder {
public:
  UseFinder(const FlowGraph &graph, const Roots &roots,
            DominanceInfo &dominance, bool copiesResults)
      : graph(graph), roots(roots), dominance(dominance),
        copiesResults(copiesResults),
        uses(graph.nodes.back().steps.back()->index + 1) {}

  std::vector<StepUses> run() {
    for (const Node &node : graph.nodes) {
      // An input that is no root stands for one that has to live this long.
      for (Value input : node.inputs)
        if (!roots.isRoot(input))
          use(roots.of(input), *node.steps.front());
      for (Step *step : node.steps)
        visit(*step);
      for (Edge *edge : node.successors)
        for (Value operand : edge->operands)
          keepAcrossParents(roots.of(operand), *node.steps.back());
    }
    return std::move(uses);
  }

private:
  /// The values that may point into one buffer because of one step.
  struct Borrowers {
    Loan loan;
    const Step &step;
    SetVector<Value> values;
    /// The buffers among them that only hold its address.
    SmallPtrSet<Root *, 2> containers;
  };

  void visit(const Step &step) {
    forEachOperand(step, [&](OpOperand &operand, const OperandEffect &effect) {
      Root *root = roots.of(operand.get());
      use(root, step);
      apply(effect, root, step);
    });
  }

  void apply(const OperandEffect &effect, Root *root, const Step &step) {
    if (mayHold(effect.freed))
      uses[step.index].released.push_back(root);
    if (effect.captured)
      escape(root, step, step.op, "may keep it");
    Borrowers borrowers{{root, effect.pinned}, step};
    addBorrowers(effect, step.op, borrowers);
    if (effect.pinned || !borrowers.values.empty())
      lend(borrowers);
  }

  static void addBorrowers(const OperandEffect &effect, Operation *op,
                           Borrowers &borrowers) {
    for (unsigned index : effect.borrowers)
      borrowers.values.insert(op->getResult(index));
    for (Region &region : op->getRegions())
      for (Value argument : region.getArguments())
        if (isBuffer(argument))
          borrowers.values.insert(argument);
  }

  void use(Root *root, const Step &step) {
    uses[step.index].roots.push_back(root);
    keepAcrossParents(root, step);
  }

  /// Keeps `root` to the end of each op around `step` that may run it again.
  void keepAcrossParents(Root *root, const Step &step) {
    Region *scope = root->value.getParentRegion();
    for (Region *region = step.next.block->getParent(); region != scope;
         region = region->getParentRegion()) {
      Operation *parent = region->getParentOp();
      if (isChoice(parent))
        continue;
      const Step &end = *graph.stepOf(parent);
      if (!enclosures.insert({root, &end}).second)
        return;
      uses[end.index].roots.push_back(root);
      bool keptByOuterOp = parent->getParentRegion() != scope &&
                           parent->hasTrait<OpTrait::IsTerminator>();
      if (!isSequentialLoop(parent) && !keptByOuterOp)
        apply(end.effects.enclosed, root, end);
    }
  }

  void escape(Root *root, const Step &step, Operation *op, StringRef reason) {
    uses[step.index].released.push_back(root);
    uses[step.index].escapes.push_back({root, op, reason});
  }

  void lend(Borrowers &borrowers) {
    for (unsigned next = 0; next < borrowers.values.size(); ++next) {
      Value value = borrowers.values[next];
      borrowers.loan.pinned |= !isBuffer(value);
      for (OpOperand &operand : value.getUses())
        if (StringRef reason = follow(operand, borrowers); !reason.empty())
          return escape(borrowers.loan.root, borrowers.step, operand.getOwner(),
                        reason);
    }
    if (borrowers.loan.pinned)
      pin(borrowers.loan.root);
    StepUses &lender = uses[borrowers.step.index];
    lender.loans.push_back(borrowers.loan);
    if (!borrowers.loan.returnedAs.empty())
      lender.released.push_back(borrowers.loan.root);
  }

  /// Follows a use of a borrower. Returns why the buffer escapes, if it does.
  StringRef follow(OpOperand &operand, Borrowers &borrowers) {
    Operation *op = operand.getOwner();
    Root *root = borrowers.loan.root;
    const Step *step = graph.stepOf(op);
    bool buffer = isBuffer(operand.get());
    if (buffer && step)
      use(root, *step);
    if (isReturn(op)) {
      if (!buffer || !copiesResults)
        borrowers.loan.returnedAs.push_back(operand.getOperandNumber());
      return {};
    }

    SmallVector<Value> destinations = destinationsOf(operand);
    for (Value destination : destinations) {
      if (!outlives(*root, destination))
        return "passes a reference to it out of its scope";
      borrowers.values.insert(destination);
    }
    if (!destinations.empty() || isChoice(op) || isSequentialLoop(op))
      return {};
    if (!buffer)
      return followAddress(operand, borrowers);
    if (!step || step->effects.operands.empty())
      return step ? "passes a reference to it out of its scope" : StringRef();

    const OperandEffect &effect =
        step->effects.operands[operand.getOperandNumber()];
    if (effect.captured)
      return "may keep a reference to it";
    bool container = borrowers.containers.contains(roots.of(operand.get()));
    if (mayHold(effect.freed) && (!container || op->getNumResults() != 0))
      return "frees what may be an alias of it";
    if (container && isa<memref::LoadOp, affine::AffineLoadOp>(op))
      borrowers.values.insert(op->getResult(0));
    borrowers.loan.pinned |= effect.pinned;
    addBorrowers(effect, op, borrowers);
    forEachResult(*step, [&](Value result, const ResultEffect &source) {
      if (llvm::is_contained(source.operands, operand.getOperandNumber()))
        borrowers.values.insert(result);
    });
    return {};
  }

  /// The same for a borrower that is no memref.
  StringRef followAddress(OpOperand &operand, Borrowers &borrowers) {
    Operation *op = operand.getOwner();
    SmallVector<MemoryEffects::EffectInstance> instances;
    if (auto interface = dyn_cast<MemoryEffectOpInterface>(op))
      interface.getEffects(instances);
    bool dereferenced = llvm::any_of(instances, [&](auto &effect) {
      return effect.getValue() == operand.get();
    });
    if (dereferenced || isa<TensorType>(operand.get().getType()))
      instances.clear();
    for (MemoryEffects::EffectInstance &effect : instances) {
      if (!isa<MemoryEffects::Write>(effect.getEffect()) || !effect.getValue())
        continue;
      Value container = localAllocation(effect.getValue());
      if (!container || !outlives(*borrowers.loan.root, container))
        return "stores its address";
      borrowers.values.insert(container);
      if (isBuffer(container))
        borrowers.containers.insert(roots.of(container));
    }
    for (Value result : op->getResults())
      if (mayCarryAddress(op, operand.get(), result))
        borrowers.values.insert(result);
    return {};
  }

  /// The allocation that `pointer` points into, if it is in this function.
  static Value localAllocation(Value pointer) {
    while (auto view = pointer.getDefiningOp<ViewLikeOpInterface>())
      pointer = view.getViewSource();
    Operation *op = pointer.getDefiningOp();
    return op && hasEffect<MemoryEffects::Allocate>(op, pointer) ? pointer
                                                                 : Value();
  }

  /// Whether `value` is visible only where the same trip's `root` is, or could
  /// be if it were defined later in the same block.
  bool outlives(const Root &root, Value value) {
    Block *home = root.block();
    if (value.getParentBlock() != home)
      return dominance.dominates(home, value.getParentBlock());
    Operation *op = value.getDefiningOp();
    return op && (op->getNumRegions() == 0 || !root.step->op ||
                  root.step->op->isBeforeInBlock(op));
  }

  /// Keeps `root` as long as it is in scope.
  void pin(Root *root) {
    if (!pinned.insert(root).second)
      return;
    Block *home = root->block();
    if (home->getParent()->hasOneBlock())
      return use(root, *graph.lastStepOf(home));
    for (auto *dominated : llvm::depth_first(dominance.getNode(home)))
      use(root, *graph.lastStepOf(dominated->getBlock()));
  }

  const FlowGraph &graph;
  const Roots &roots;
  DominanceInfo &dominance;
  bool copiesResults;
  std::vector<StepUses> uses;
  DenseSet<std::pair<Root *, const Step *>> enclosures;
  DenseSet<Root *> pinned;
};
} // namespace

std::vector<StepUses> findUses(const FlowGraph &graph, const Roots &roots,
                               DominanceInfo &dominance, bool copiesResults) {
  return UseFinder(graph, roots, dominance, copiesResults).run();
}

} // namespace pipeline_run::deallocate
