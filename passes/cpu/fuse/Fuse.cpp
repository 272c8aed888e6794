// Arranges linalg ops on tensors so that they pass over memory fewer times.
//
// 1. A contraction reads through the transposes and broadcasts that feed it.
// 2. It writes through a transpose that follows it.
// 3. Ops that run over the same elements merge into one with several results.
// 4. Each op gets a destination that needs no copy; see Destinations.cpp.

#include "passes/cpu/Transforms.h"
#include "passes/cpu/vectorize/VectorBody.h"
#include "passes/fusion/FusedOp.h"
#include "passes/fusion/Legality.h"
#include "passes/support/Remarks.h"

#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;
using linalg::LinalgOp;
using pipeline_run::fusion::FusedOp;

namespace pipeline_run::cpu {

constexpr StringLiteral passName = "cpu-fuse";
/// How many ops back to look for one to merge with, and how many candidates to
/// try. A trial follows dependences and drafts the merged op, which is costly.
constexpr unsigned searchDistance = 256;
constexpr unsigned mostTrials = 8;
/// Beyond these, a merged loop would run out of registers.
constexpr unsigned mostMergedOps = 96;
constexpr unsigned mostMergedOperands = 16;

/// Whether `op` only moves the elements of one tensor.
static bool isRearrangement(LinalgOp op) {
  return !fusion::findProducerObstacle(op) && op.getNumDpsInputs() == 1 &&
         op.getNumDpsInits() == 1 && !op.isScalar(op.getDpsInputOperand(0)) &&
         op.getBlock()->front().getOperands() ==
             ValueRange(op.getBlock()->getArgument(0)) &&
         llvm::hasSingleElement(*op.getBlock());
}

/// The contraction kernel takes any layout, so it needs no rearranged copy:
///
///   %t[i, k]  = %a[k, i]
///   %c[i, j] += %t[i, k] * %b[k, j]   =>   %c[i, j] += %a[k, i] * %b[k, j]
static void readThroughRearrangements(RewriterBase &rewriter, LinalgOp op) {
  if (!fusion::isContraction(op) || fusion::findObstacle(op))
    return;
  for (Value input : op.getDpsInputs()) {
    auto producer = input.getDefiningOp<LinalgOp>();
    if (!producer || !isRearrangement(producer) ||
        llvm::is_contained(op.getDpsInits(), input) ||
        !fusion::keepsLoopBounds(producer, op) ||
        !fusion::canPostpone(producer, op))
      continue;
    remarkApplied(producer.getLoc(), passName,
                  "folded " + producer->getName().getStringRef() + " into " +
                      op->getName().getStringRef());
    rewriter.setInsertionPoint(op);
    LinalgOp fused = FusedOp::recompute(producer, op).commit(rewriter);
    if (producer->use_empty())
      rewriter.eraseOp(producer);
    return readThroughRearrangements(rewriter, fused);
  }
}

/// If `op` transposes what only it uses of a contraction, has the contraction
/// write its result that way. The contraction must start from a fill, which
/// looks the same in either layout.
///
///   %c[i, j] += %a[i, k] * %b[k, j]
///   %t[j, i]  = %c[i, j]              =>   %t[j, i] += %a[i, k] * %b[k, j]
static void absorbTranspose(RewriterBase &rewriter, LinalgOp op) {
  if (!isRearrangement(op))
    return;
  OpOperand *input = op.getDpsInputOperand(0);
  AffineMap read = op.getMatchingIndexingMap(input);
  auto producer = input->get().getDefiningOp<LinalgOp>();
  if (!read.isPermutation() || !producer || !producer->hasOneUse() ||
      producer->getBlock() != op->getBlock() ||
      !fusion::isContraction(producer) || fusion::findObstacle(producer) ||
      !fusion::canPostpone(producer, op))
    return;
  auto fill = producer.getDpsInits()[0].getDefiningOp<linalg::FillOp>();
  if (!fill)
    return;
  rewriter.setInsertionPoint(producer);
  auto generic = dyn_cast<linalg::GenericOp>(*producer);
  if (!generic)
    generic = *linalg::generalizeNamedOp(rewriter, producer);

  OpOperand *output = op.getDpsInitOperand(0);
  SmallVector<AffineMap> maps = generic.getIndexingMapsArray();
  maps.back() = op.getMatchingIndexingMap(output)
                    .compose(inversePermutation(read))
                    .compose(maps.back());
  rewriter.moveOpBefore(generic, op);
  rewriter.setInsertionPoint(generic);
  auto start = linalg::FillOp::create(rewriter, fill.getLoc(), fill.getInputs(),
                                      output->get());
  generic.getOutputsMutable().assign(start.getResult(0));
  generic.setIndexingMapsAttr(rewriter.getAffineMapArrayAttr(maps));
  generic.getResult(0).setType(output->get().getType());
  rewriter.replaceOp(op, generic);
  if (fill->use_empty())
    rewriter.eraseOp(fill);
}

/// Whether `op` vectorizes along any loop, and so can share another op's.
static bool isMergeable(LinalgOp op) {
  if (fusion::findObstacle(op) || fusion::isContraction(op))
    return false;
  return llvm::all_of(op.getDpsInitsMutable(), [&](OpOperand &init) {
    return op.getMatchingIndexingMap(&init).isPermutation() ||
           Accumulation::match(
               {.element = op.getMatchingBlockArgument(&init),
                .yielded = op.getMatchingYieldValue(&init)->get()});
  });
}

/// Whether every loop of both ops indexes some tensor that both touch alike.
/// Then the loops are the same, and one pass over that data can serve both.
static bool runOverSameData(LinalgOp first, LinalgOp second) {
  unsigned numLoops = second.getNumLoops();
  if (numLoops == 0 || first.getNumLoops() != numLoops)
    return false;
  llvm::SmallBitVector covered(numLoops);
  for (OpOperand &operand : second->getOpOperands()) {
    Value value = operand.get();
    AffineMap map = second.getMatchingIndexingMap(&operand);
    bool isShared;
    if (value.getDefiningOp() == first.getOperation()) {
      isShared =
          second.isDpsInput(&operand) && map.isPermutation() &&
          map == first.getIndexingMapMatchingResult(cast<OpResult>(value));
      if (!isShared)
        return false;
    } else {
      isShared = second.isDpsInput(&operand) &&
                 llvm::any_of(first.getDpsInputOperands(), [&](OpOperand *in) {
                   return in->get() == value &&
                          first.getMatchingIndexingMap(in) == map;
                 });
    }
    for (AffineExpr subscript : map.getResults())
      if (auto loop = dyn_cast<AffineDimExpr>(subscript); loop && isShared)
        covered.set(loop.getPosition());
  }
  return covered.all();
}

/// Merging mustn't take the outermost loop away from the threads.
static bool agreeOnOutermostLoop(LinalgOp first, LinalgOp second) {
  return first.getIteratorTypesArray().front() ==
         second.getIteratorTypesArray().front();
}

/// The ops between the two that depend on `first`, and so must follow a merged
/// op. Fails if they can't move, or if `second` needs one of them.
static std::optional<SmallVector<Operation *>> findDependents(LinalgOp first,
                                                              LinalgOp second) {
  SetVector<Operation *> dependents;
  Block *block = first->getBlock();
  auto addUsers = [&](Operation *op) {
    for (Operation *user : op->getUsers()) {
      Operation *ancestor = block->findAncestorOpInBlock(*user);
      if (!ancestor || second->isBeforeInBlock(ancestor) ||
          (op == first && user == second))
        continue;
      if (ancestor == second || !isMemoryEffectFree(ancestor) ||
          !fusion::canPostpone(ancestor, second))
        return false;
      dependents.insert(ancestor);
    }
    return true;
  };
  if (!addUsers(first))
    return std::nullopt;
  size_t visited = 0;
  while (visited < dependents.size())
    if (!addUsers(dependents[visited++]))
      return std::nullopt;
  SmallVector<Operation *> sorted(dependents.takeVector());
  llvm::sort(sorted,
             [](Operation *a, Operation *b) { return a->isBeforeInBlock(b); });
  return sorted;
}

/// Returns the merged op, or null if the two must stay apart.
static LinalgOp tryMerge(RewriterBase &rewriter, LinalgOp first,
                         LinalgOp second) {
  if (!isMergeable(first) || !fusion::canPostpone(first, second))
    return nullptr;
  std::optional<SmallVector<Operation *>> dependents =
      findDependents(first, second);
  if (!dependents)
    return nullptr;
  FusedOp merged = FusedOp::merge(first, second);
  if (merged.size() > mostMergedOps ||
      merged.getInputs().size() + merged.getOutputs().size() >
          mostMergedOperands)
    return nullptr;

  remarkApplied(first.getLoc(), passName,
                "merged " + first->getName().getStringRef() + " with " +
                    second->getName().getStringRef());
  for (Operation *dependent : llvm::reverse(*dependents))
    rewriter.moveOpAfter(dependent, second);
  rewriter.setInsertionPoint(second);
  return std::move(merged).commit(rewriter);
}

/// Merges each op with earlier ones, nearest first, for as long as it can.
/// Unlike `rematerialize`, this keeps the results of both, and repeats no work:
///
///   %e[i, j] = exp(%x[i, j])        for i, j:
///   %s[i]   += %e[i, j]        =>     %e[i, j] = exp(%x[i, j])
///                                     %s[i]   += that value
static void mergeSiblings(RewriterBase &rewriter, Block &block) {
  auto mergeWithEarlier = [&](LinalgOp second) -> LinalgOp {
    unsigned distance = 0, trials = 0;
    for (Operation *earlier = second->getPrevNode();
         earlier && distance < searchDistance && trials < mostTrials;
         earlier = earlier->getPrevNode(), ++distance) {
      auto first = dyn_cast<LinalgOp>(earlier);
      if (!first || !runOverSameData(first, second) ||
          !agreeOnOutermostLoop(first, second))
        continue;
      ++trials;
      if (LinalgOp merged = tryMerge(rewriter, first, second))
        return merged;
    }
    return nullptr;
  };
  for (Operation *op = block.empty() ? nullptr : &block.front(); op;
       op = op->getNextNode())
    if (auto second = dyn_cast<LinalgOp>(op); second && isMergeable(second))
      while ((second = mergeWithEarlier(second)))
        op = second;
}

void fuse(func::FuncOp function) {
  IRRewriter rewriter(function.getContext());
  function.walk([&](LinalgOp op) { readThroughRearrangements(rewriter, op); });
  function.walk([&](LinalgOp op) { absorbTranspose(rewriter, op); });
  function.walk([&](Block *block) { mergeSiblings(rewriter, *block); });
  chooseDestinations(function);
}

} // namespace pipeline_run::cpu
