// Arranges linalg ops on tensors so that they pass over memory fewer times.
//
// 1. The slow idioms of front ends are rewritten; see decompose/Idioms.h.
//    Slices are taken from where their elements come from; see
//    SliceSources.cpp.
// 2. A contraction reads through the transposes, broadcasts and conversions
//    that feed it, and writes through a transpose that follows it.
// 3. Ops that run over the same elements merge into one with several results.
// 4. Chains of ops run in blocks that fit in the cache; see RowLoop.cpp.
// 5. Each op gets a destination that needs no copy; see Destinations.cpp.

#include "passes/cpu/Transforms.h"
#include "passes/cpu/contractions/Arithmetic.h"
#include "passes/cpu/contractions/Epilogue.h"
#include "passes/cpu/vectorize/VectorBody.h"
#include "passes/decompose/Idioms.h"
#include "passes/fusion/FusedOp.h"
#include "passes/fusion/Legality.h"
#include "passes/support/GenericBuilder.h"
#include "passes/support/Remarks.h"

#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using linalg::LinalgOp;
using pipeline_run::fusion::FusedOp;

namespace pipeline_run::cpu {

constexpr StringLiteral fusePassName = "cpu-fuse";
/// How many ops back to look for one to merge with, and how many candidates to
/// try. A trial follows dependences and drafts the merged op, which is costly.
constexpr unsigned searchDistance = 256;
constexpr unsigned mostTrials = 8;
/// How many ops a merge may move out of its way.
constexpr unsigned mostDependents = 16;
/// Beyond these, a merged loop would run out of registers.
constexpr unsigned mostMergedOps = 96;
constexpr unsigned mostMergedOperands = 16;

/// Front ends pass a number as a tensor full of it. In the body, LLVM sees it.
static void inlineSplats(LinalgOp op) {
  if (!isa<linalg::GenericOp>(op))
    return;
  for (OpOperand *input : op.getDpsInputOperands()) {
    SplatElementsAttr splat;
    Value element = op.getMatchingBlockArgument(input);
    if (element.use_empty() || !element.getType().isSignlessIntOrFloat() ||
        !matchPattern(input->get(), m_Constant(&splat)))
      continue;
    OpBuilder builder(op);
    element.replaceAllUsesWith(arith::ConstantOp::create(
        builder, op.getLoc(), splat.getSplatValue<TypedAttr>()));
  }
}

/// A constant destination would be copied from a global, whereas a fill is
/// often not needed at all.
static void fillSplatDestinations(LinalgOp op) {
  for (OpOperand &init : op.getDpsInitsMutable()) {
    SplatElementsAttr splat;
    if (!matchPattern(init.get(), m_Constant(&splat)) ||
        fusion::findObstacle(op) ||
        !splat.getElementType().isSignlessIntOrFloat())
      continue;
    ImplicitLocOpBuilder b(op.getLoc(), op);
    Value blank =
        tensor::EmptyOp::create(b, init.get().getType(), ValueRange());
    init.set(overwritesInit(op, init)
                 ? blank
                 : fill(b, blank,
                        arith::ConstantOp::create(
                            b, splat.getSplatValue<TypedAttr>())));
  }
}

/// Whether `user` is a matrix product that reads each element of `tensor` only
/// to pack it. A convolution would pack it once for each place in its window.
static bool packsOnce(Operation *user, Value tensor) {
  auto op = dyn_cast<LinalgOp>(user);
  if (!op || user->getBlock() != tensor.getParentBlock())
    return false;
  SmallVector<fusion::Factor, 2> factors = fusion::getFactors(op);
  return !factors.empty() && !llvm::is_contained(op.getDpsInits(), tensor) &&
         llvm::all_of(factors, [&](const fusion::Factor &factor) {
           AffineMap map = op.getMatchingIndexingMap(factor.input);
           return map.isProjectedPermutation() && !map.isPermutation();
         });
}

/// Whether `op` converts, scales or clamps one tensor for matrix products
/// alone, whose packing can do that instead.
static bool isPrologue(LinalgOp op) {
  constexpr double costliestPrologue = 4;
  if (op->getNumResults() != 1 || fusion::findProducerObstacle(op) ||
      fusion::estimateBodyCost(*op.getBlock()) > costliestPrologue)
    return false;
  std::optional<fusion::Factor> factor =
      fusion::Factor::match(op, op.getBlock()->getTerminator()->getOperand(0));
  auto isHeld = [](Operation *step) {
    return fitsInVectors(step->getResultTypes()[0]);
  };
  Type stored = factor ? getElementTypeOrSelf(factor->input->get()) : Type();
  if (stored == getElementTypeOrSelf(op->getResult(0)) &&
      fusion::countBytes(op->getResult(0)) < leastBytesWorthAKernel)
    return false;
  return factor && op.getMatchingIndexingMap(factor->input).isPermutation() &&
         Arithmetic::canStore(stored) && llvm::all_of(factor->steps, isHeld) &&
         llvm::all_of(op->getUsers(), [&](Operation *user) {
           return packsOnce(user, op->getResult(0));
         });
}

/// The contraction kernel takes any layout and converts as it packs, so it
/// needs no copy of an operand:
///
///   %t[i, k]  = f(%a[k, i])
///   %c[i, j] += %t[i, k] * %b[k, j]  =>  %c[i, j] += f(%a[k, i]) * %b[k, j]
static void fuseIntoPacking(RewriterBase &rewriter, LinalgOp op) {
  if (!fusion::isContraction(op) || fusion::findObstacle(op))
    return;
  for (Value input : op.getDpsInputs()) {
    auto producer = input.getDefiningOp<LinalgOp>();
    if (!producer ||
        !(fusion::isRearrangement(producer) || isPrologue(producer)) ||
        llvm::is_contained(op.getDpsInits(), input) ||
        !fusion::keepsLoopBounds(producer, op) ||
        !fusion::canPostpone(producer, op))
      continue;
    remarkApplied(producer.getLoc(), fusePassName,
                  "folded " + producer->getName().getStringRef() + " into " +
                      op->getName().getStringRef());
    rewriter.setInsertionPoint(op);
    LinalgOp fused = FusedOp::recompute(producer, op).commit(rewriter);
    if (producer->use_empty())
      rewriter.eraseOp(producer);
    return fuseIntoPacking(rewriter, fused);
  }
}

/// If `op` transposes what only it uses of a contraction, has the contraction
/// write its result that way. The contraction must start from a fill, which
/// looks the same in either layout.
///
///   %c[i, j] += %a[i, k] * %b[k, j]
///   %t[j, i]  = %c[i, j]              =>   %t[j, i] += %a[i, k] * %b[k, j]
static void absorbTranspose(RewriterBase &rewriter, LinalgOp op) {
  if (!fusion::isRearrangement(op))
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

/// For each op that the search has passed, how far before its start it stands.
/// Asking MLIR for the order would renumber the whole block after each merge.
using Distances = DenseMap<Operation *, unsigned>;

/// The ops between the two that depend on `first`, and so must follow a merged
/// op. Fails if they can't move, or if `second` needs one of them.
static std::optional<SmallVector<Operation *>>
findDependents(LinalgOp first, LinalgOp second, const Distances &between) {
  SetVector<Operation *> dependents;
  dependents.insert(first);
  for (size_t visited = 0; visited < dependents.size(); ++visited)
    for (Operation *user : dependents[visited]->getUsers()) {
      Operation *ancestor = first->getBlock()->findAncestorOpInBlock(*user);
      if (ancestor == second && (visited > 0 || user != second))
        return std::nullopt;
      if (between.contains(ancestor) && dependents.insert(ancestor) &&
          dependents.size() > mostDependents)
        return std::nullopt;
    }
  SmallVector<Operation *> sorted(llvm::drop_begin(dependents));
  if (!llvm::all_of(sorted, [&](Operation *op) {
        return isMemoryEffectFree(op) && fusion::canPostpone(op, second);
      }))
    return std::nullopt;
  std::ranges::sort(sorted, std::greater(),
                    [&](Operation *op) { return between.at(op); });
  return sorted;
}

/// Returns the merged op, or null if the two must stay apart.
static LinalgOp tryMerge(RewriterBase &rewriter, LinalgOp first,
                         LinalgOp second, const Distances &between) {
  std::optional<SmallVector<Operation *>> dependents =
      findDependents(first, second, between);
  if (!dependents || !isMergeable(first) || !fusion::canPostpone(first, second))
    return nullptr;
  FusedOp merged = FusedOp::merge(first, second);
  if (merged.size() > mostMergedOps ||
      merged.getInputs().size() + merged.getOutputs().size() >
          mostMergedOperands)
    return nullptr;

  remarkApplied(first.getLoc(), fusePassName,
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
    Distances between;
    unsigned trials = 0;
    for (Operation *earlier = second->getPrevNode();
         earlier && between.size() < searchDistance && trials < mostTrials;
         earlier = earlier->getPrevNode()) {
      auto first = dyn_cast<LinalgOp>(earlier);
      if (first && runOverSameData(first, second) &&
          agreeOnOutermostLoop(first, second)) {
        ++trials;
        if (LinalgOp merged = tryMerge(rewriter, first, second, between))
          return merged;
      }
      between.try_emplace(earlier, between.size());
    }
    return nullptr;
  };
  for (Operation *op = block.empty() ? nullptr : &block.front(); op;
       op = op->getNextNode())
    if (auto second = dyn_cast<LinalgOp>(op); second && isMergeable(second))
      while ((second = mergeWithEarlier(second)))
        op = second;
}

void fuse(func::FuncOp function, const Machine &machine) {
  rewriteScansAsLoops(function, fusePassName);
  rewriteConcatenationsAsSlices(function, fusePassName);
  simplifySlices(function);
  function.walk(inlineSplats);
  function.walk(fillSplatDestinations);
  IRRewriter rewriter(function.getContext());
  function.walk([&](LinalgOp op) { fuseIntoPacking(rewriter, op); });
  function.walk([&](LinalgOp op) { absorbTranspose(rewriter, op); });
  function.walk([&](Block *block) { mergeSiblings(rewriter, *block); });
  runInBlocksOfRows(function, machine);
  chooseDestinations(function);
}

} // namespace pipeline_run::cpu
