#include "passes/deallocate/analysis/Uses.h"

#include "passes/analysis/Effects.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/DepthFirstIterator.h"

using namespace mlir;

namespace pipeline_run::deallocate {

/// The block arguments and results that control flow may copy `use` to.
static SmallVector<Value, 2> destinationsOf(OpOperand &use) {
  Operation *op = use.getOwner(), *parent = op->getParentOp();
  bool isTerminator = op->hasTrait<OpTrait::IsTerminator>();
  if (isa<BranchOpInterface>(op) ||
      isSequentialLoop(isTerminator ? parent : op))
    return getForwardedInputs(use);
  // Any other terminator is taken to yield its last operands as the results.
  unsigned fromEnd = op->getNumOperands() - use.getOperandNumber();
  if (!isTerminator || fromEnd > parent->getNumResults())
    return {};
  return {parent->getResult(parent->getNumResults() - fromEnd)};
}

/// Whether `result` of `op` may hold the address that `operand` holds. Integer
/// arithmetic passes an address on, but a remainder only tests its alignment.
static bool mayCarryAddress(Operation *op, Value operand, Value result) {
  Type type = result.getType();
  if (!isNumeric(type))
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
        copiesResults(copiesResults), uses(graph.statements.size()) {}

  std::vector<StatementUses> run() {
    for (const Node &node : graph.nodes) {
      // An input that shares an earlier root keeps that root alive up to here.
      for (Value input : node.inputs)
        if (!roots.isRoot(input))
          use(roots.of(input), *node.statements.front());
      for (const Statement *statement : node.statements)
        visit(*statement);
      for (Edge *edge : node.successors)
        for (Value operand : edge->operands)
          keepAcrossParents(roots.of(operand), *node.statements.back());
    }
    return std::move(uses);
  }

private:
  /// The values that may point into one buffer because of one statement. They
  /// are a worklist too: following the uses of one finds more.
  struct Borrowers {
    Borrow borrow;
    const Statement &statement;
    SetVector<Value> values;
    /// The buffers among them in which its address has been stored.
    SmallPtrSet<Root *, 2> containers;
  };

  void visit(const Statement &statement) {
    statement.forEachOperand(
        [&](OpOperand &operand, const OperandEffect &effect) {
          Root *root = roots.of(operand.get());
          use(root, statement);
          apply(effect, root, statement);
        });
  }

  /// Records what `statement` does to the buffer of `root`, beyond using it.
  void apply(const OperandEffect &effect, Root *root,
             const Statement &statement) {
    if (mayHold(effect.freed))
      uses[statement.index].released.push_back(root);
    if (effect.captured)
      escape(root, statement, statement.op, "may keep it");
    Borrowers borrowers{{root, effect.pinned}, statement};
    addBorrowers(effect, statement.op, borrowers);
    if (effect.pinned || !borrowers.values.empty())
      followBorrowers(borrowers);
  }

  /// Adds the results that `effect` names, and the buffers that `op` hands to
  /// its regions.
  static void addBorrowers(const OperandEffect &effect, Operation *op,
                           Borrowers &borrowers) {
    for (unsigned index : effect.borrowers)
      borrowers.values.insert(op->getResult(index));
    for (Region &region : op->getRegions())
      for (Value argument : region.getArguments())
        if (isBuffer(argument))
          borrowers.values.insert(argument);
  }

  void use(Root *root, const Statement &statement) {
    uses[statement.index].roots.push_back(root);
    keepAcrossParents(root, statement);
  }

  /// A loop or an opaque op may run `statement` again. Keeps `root`, if it
  /// comes from outside such an op, alive until that op has ended.
  void keepAcrossParents(Root *root, const Statement &statement) {
    Region *scope = root->value.getParentRegion();
    for (Region *region = statement.next.block->getParent(); region != scope;
         region = region->getParentRegion()) {
      Operation *parent = region->getParentOp();
      if (runsOneRegionOnce(parent))
        continue;
      const Statement &end = *graph.statementOf(parent);
      if (!enclosures.insert({root, &end}).second)
        return;
      uses[end.index].roots.push_back(root);
      // A terminator with regions, such as `scf.reduce`, counts as capturing
      // what they use. That is needless for a buffer which outlives the op
      // around it.
      bool keptByOuterOp = parent->getParentRegion() != scope &&
                           parent->hasTrait<OpTrait::IsTerminator>();
      if (!isSequentialLoop(parent) && !keptByOuterOp)
        apply(end.effects.enclosed, root, end);
    }
  }

  void escape(Root *root, const Statement &statement, Operation *op,
              StringRef reason) {
    uses[statement.index].released.push_back(root);
    uses[statement.index].escapes.push_back({root, op, reason});
  }

  /// Makes each use of a borrower a use of the buffer. If one of them can't be
  /// followed, the buffer escapes at the statement that lent it.
  void followBorrowers(Borrowers &borrowers) {
    for (unsigned next = 0; next < borrowers.values.size(); ++next) {
      Value value = borrowers.values[next];
      // The graph has no statements for the ops on a pointer or a tensor.
      borrowers.borrow.pinned |= !isBuffer(value);
      for (OpOperand &operand : value.getUses())
        if (StringRef reason = follow(operand, borrowers); !reason.empty())
          return escape(borrowers.borrow.root, borrowers.statement,
                        operand.getOwner(), reason);
    }
    if (borrowers.borrow.pinned)
      pin(borrowers.borrow.root);
    StatementUses &lender = uses[borrowers.statement.index];
    lender.borrows.push_back(borrowers.borrow);
    if (!borrowers.borrow.returnedAs.empty())
      lender.released.push_back(borrowers.borrow.root);
  }

  /// Follows a use of a borrower. Returns why the buffer escapes, if it does.
  StringRef follow(OpOperand &operand, Borrowers &borrowers) {
    Operation *op = operand.getOwner();
    Root *root = borrowers.borrow.root;
    const Statement *statement = graph.statementOf(op);
    bool buffer = isBuffer(operand.get());
    if (buffer && statement)
      use(root, *statement);
    if (isReturn(op)) {
      if (!buffer || !copiesResults)
        borrowers.borrow.returnedAs.push_back(operand.getOperandNumber());
      return {};
    }

    SmallVector<Value, 2> destinations = destinationsOf(operand);
    for (Value destination : destinations) {
      if (!outlives(*root, destination))
        return "passes a reference to it out of its scope";
      borrowers.values.insert(destination);
    }
    if (!destinations.empty() || runsOneRegionOnce(op) || isSequentialLoop(op))
      return {};
    if (!buffer)
      return followAddress(operand, borrowers);
    if (!statement || statement->effects.operands.empty())
      return statement ? "passes a reference to it out of its scope"
                       : StringRef();

    const OperandEffect &effect =
        statement->effects.operands[operand.getOperandNumber()];
    if (effect.captured)
      return "may keep a reference to it";
    bool container = borrowers.containers.contains(roots.of(operand.get()));
    if (mayHold(effect.freed) && (!container || op->getNumResults() != 0))
      return "frees what may be an alias of it";
    if (container && isa<memref::LoadOp, affine::AffineLoadOp>(op))
      borrowers.values.insert(op->getResult(0));
    borrowers.borrow.pinned |= effect.pinned;
    addBorrowers(effect, op, borrowers);
    statement->forEachResult([&](Value result, const ResultEffect &source) {
      if (llvm::is_contained(source.operands, operand.getOperandNumber()))
        borrowers.values.insert(result);
    });
    return {};
  }

  /// The same for a borrower that is no memref. An op that writes memory
  /// without dereferencing the borrower may store it. That can be followed only
  /// into an allocation of this function, which then becomes a borrower itself.
  StringRef followAddress(OpOperand &operand, Borrowers &borrowers) {
    Operation *op = operand.getOwner();
    SmallVector<MemoryEffects::EffectInstance> instances =
        getEffectInstances(op);
    bool dereferenced = llvm::any_of(instances, [&](auto &effect) {
      return effect.getValue() == operand.get();
    });
    if (dereferenced || isa<TensorType>(operand.get().getType()))
      instances.clear();
    for (MemoryEffects::EffectInstance &effect : instances) {
      if (!isa<MemoryEffects::Write>(effect.getEffect()) || !effect.getValue())
        continue;
      Value container = localAllocation(effect.getValue());
      if (!container || !outlives(*borrowers.borrow.root, container))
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
    pointer = getUnderlyingBuffer(pointer);
    Operation *op = pointer.getDefiningOp();
    return op && hasEffect<MemoryEffects::Allocate>(op, pointer) ? pointer
                                                                 : Value();
  }

  /// Whether keeping `root` to the end of its scope covers all uses of `value`.
  /// It doesn't if `value` leaves that scope, or goes to a loop's next
  /// iteration.
  bool outlives(const Root &root, Value value) {
    Block *home = root.block();
    if (value.getParentBlock() != home)
      return dominance.dominates(home, value.getParentBlock());
    Operation *op = value.getDefiningOp();
    return op && (op->getNumRegions() == 0 || !root.statement->op ||
                  root.statement->op->isBeforeInBlock(op));
  }

  /// Keeps `root` to the end of its scope: of each block that its own
  /// dominates.
  void pin(Root *root) {
    if (!pinned.insert(root).second)
      return;
    Block *home = root->block();
    if (home->getParent()->hasOneBlock())
      return use(root, *graph.lastStatementOf(home));
    for (auto *dominated : llvm::depth_first(dominance.getNode(home)))
      use(root, *graph.lastStatementOf(dominated->getBlock()));
  }

  const FlowGraph &graph;
  const Roots &roots;
  DominanceInfo &dominance;
  bool copiesResults;
  std::vector<StatementUses> uses;
  /// The pairs that `keepAcrossParents` has handled.
  DenseSet<std::pair<Root *, const Statement *>> enclosures;
  DenseSet<Root *> pinned;
};
} // namespace

std::vector<StatementUses> findUses(const FlowGraph &graph, const Roots &roots,
                                    DominanceInfo &dominance,
                                    bool copiesResults) {
  return UseFinder(graph, roots, dominance, copiesResults).run();
}

} // namespace pipeline_run::deallocate
