#include "passes/deallocate/effects/BufferEffects.h"

#include "passes/analysis/Effects.h"
#include "passes/deallocate/effects/Declarations.h"
#include "passes/support/Buffers.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/UB/IR/UBOps.h"

using namespace mlir;

namespace pipeline_run::deallocate {

bool touchesBuffers(Operation *op) {
  if (llvm::any_of(op->getOperands(), isBuffer) ||
      llvm::any_of(op->getResults(), isBuffer))
    return true;
  return llvm::any_of(op->getRegions(), [](Region &region) {
    return llvm::any_of(region, [](Block &block) {
      return llvm::any_of(block.getArguments(), isBuffer);
    });
  });
}

bool holdsBuffers(Region &region) {
  return region
      .walk([](Operation *op) {
        return touchesBuffers(op) ? WalkResult::interrupt()
                                  : WalkResult::advance();
      })
      .wasInterrupted();
}

bool isMarkedManual(Operation *op) {
  return op->getDiscardableAttr(
             bufferization::BufferizationDialect::kManualDeallocation) !=
         nullptr;
}

static void unite(SmallVectorImpl<unsigned> &set, ArrayRef<unsigned> more) {
  for (unsigned element : more)
    if (!llvm::is_contained(set, element))
      set.push_back(element);
}

void BufferEffects::join(const BufferEffects &other) {
  for (auto [mine, theirs] : llvm::zip_equal(operands, other.operands)) {
    if (mayHold(theirs.freed))
      mine.manual = theirs.manual && (mine.manual || !mayHold(mine.freed));
    mine.freed = deallocate::join(mine.freed, theirs.freed);
    mine.captured |= theirs.captured;
    mine.pinned |= theirs.pinned;
    unite(mine.borrowers, theirs.borrowers);
  }
  for (auto [mine, theirs] : llvm::zip_equal(results, other.results)) {
    if (theirs.fresh == Truth::Unreached)
      continue;
    mine.isView =
        theirs.isView && (mine.fresh == Truth::Unreached ||
                          (mine.isView && mine.operands == theirs.operands));
    mine.provenance |= theirs.provenance;
    mine.fresh = deallocate::join(mine.fresh, theirs.fresh);
    unite(mine.operands, theirs.operands);
    unite(mine.siblings, theirs.siblings);
  }
}

static ResultEffect allocated(bool manual) {
  return {.provenance = manual ? Manual : Managed,
          .fresh = manual ? Truth::False : Truth::True};
}

static ResultEffect notOwned(Provenance provenance) {
  return {.provenance = provenance, .fresh = Truth::False};
}

static ResultEffect viewOf(unsigned operand, Provenance provenance) {
  return {.provenance = provenance,
          .fresh = Truth::False,
          .operands = {operand},
          .isView = true};
}

BufferEffects conventionalCall(unsigned numOperands, unsigned numResults) {
  BufferEffects effects;
  effects.operands.resize(numOperands);
  effects.results.assign(numResults, allocated(/*manual=*/false));
  return effects;
}

/// A buffer result of unknown origin is never freed. It may point into any
/// operand, so it borrows them all.
static void lendToOtherResults(Operation *op, BufferEffects &effects) {
  for (OpResult result : op->getResults()) {
    ResultEffect &effect = effects.results[result.getResultNumber()];
    if (!isBuffer(result) || effect.fresh != Truth::Unreached)
      continue;
    effect = notOwned(Foreign);
    for (OperandEffect &operand : effects.operands)
      operand.borrowers.push_back(result.getResultNumber());
    effects.enclosed.borrowers.push_back(result.getResultNumber());
  }
}

/// Takes the effects from the user's `effects` option.
static void describeDeclared(Operation *op, const Declaration &declaration,
                             BufferEffects &effects) {
  bool manual = declaration.has(DeclaredEffect::Manual) || isMarkedManual(op);
  SmallVector<unsigned> viewed;
  for (auto [index, effect] : llvm::enumerate(effects.operands)) {
    if (!isBuffer(op->getOperand(index)))
      continue;
    if (declaration.has(DeclaredEffect::Free, index))
      effect = {.freed = Truth::True, .manual = manual};
    effect.captured = declaration.has(DeclaredEffect::Capture, index);
    if (declaration.has(DeclaredEffect::View, index))
      viewed.push_back(index);
  }
  effects.enclosed.captured = declaration.has(DeclaredEffect::Capture);
  for (auto [index, effect] : llvm::enumerate(effects.results)) {
    if (declaration.has(DeclaredEffect::Alloc, index))
      effect = allocated(manual);
    else if (viewed.size() == 1)
      effect = viewOf(viewed.front(), Viewed | Shifted);
  }
}

static bool isCastBetweenBuffers(Operation *op) {
  return isa<UnrealizedConversionCastOp>(op) && op->getNumOperands() == 1 &&
         op->getNumResults() == 1 && isBuffer(op->getOperand(0)) &&
         isBuffer(op->getResult(0));
}

/// Describes the upstream ops whose interfaces leave out what matters here.
/// Returns whether `op` is one.
static bool describeByName(Operation *op, BufferEffects &effects) {
  if (isa<arith::SelectOp>(op)) {
    effects.results[0] = {.fresh = Truth::False, .operands = {1, 2}};
  } else if (isa<memref::CastOp>(op)) {
    effects.results[0] = viewOf(0, 0);
  } else if (isa<memref::ViewOp>(op) || isCastBetweenBuffers(op)) {
    effects.results[0] = viewOf(0, Viewed | Shifted);
  } else if (isa<ub::PoisonOp>(op)) {
    // It has no pointer that could be compared.
    effects.results[0] = notOwned(Foreign | Shifted);
  } else if (isa<memref::ExtractAlignedPointerAsIndexOp,
                 bufferization::ToTensorOp>(op)) {
    effects.operands[0] = {.pinned = true, .borrowers = {0}};
  } else if (isa<memref::DmaStartOp, affine::AffineDmaStartOp>(op)) {
    // The transfer goes on after the op.
    for (OperandEffect &operand : effects.operands)
      operand.pinned = true;
  } else {
    // These declare no effects, and have none that matter.
    return isa<memref::DmaWaitOp, affine::AffineDmaWaitOp, memref::PrefetchOp,
               affine::AffinePrefetchOp, bufferization::DeallocOp>(op);
  }
  return true;
}

/// Takes the effects from MLIR's interfaces for memory effects and for views.
static void describeByInterfaces(Operation *op, BufferEffects &effects) {
  SmallVector<MemoryEffects::EffectInstance> instances = getEffectInstances(op);
  auto find = [&]<typename Kind>(Kind *, Value value) {
    auto *found = llvm::find_if(instances, [&](auto &effect) {
      return isa<Kind>(effect.getEffect()) && effect.getValue() == value;
    });
    return found == instances.end() ? nullptr : found;
  };
  // Device memory is not for `memref.dealloc`.
  bool manual =
      isMarkedManual(op) || op->getName().getDialectNamespace() == "gpu";

  for (auto [index, effect] : llvm::enumerate(effects.operands)) {
    Value operand = op->getOperand(index);
    if (!isBuffer(operand))
      continue;
    if (find(MemoryEffects::Free::get(), operand))
      effect = {.freed = Truth::True, .manual = isMarkedManual(op)};
    if (isStoredInMemory(op->getOpOperand(index)))
      (op->getDiscardableAttr(borrowedMark) ? effect.pinned : effect.captured) =
          true;
  }

  for (auto [index, effect] : llvm::enumerate(effects.results)) {
    Value result = op->getResult(index);
    if (!isBuffer(result)) {
      // A pure op that makes a pointer or a descriptor of a buffer.
      if (instances.empty() && op->getNumRegions() == 0 &&
          !isNumeric(result.getType()))
        for (OperandEffect &operand : effects.operands) {
          operand.pinned = true;
          operand.borrowers.push_back(index);
        }
    } else if (auto *allocation =
                   find(MemoryEffects::Allocate::get(), result)) {
      effect = isa<SideEffects::AutomaticAllocationScopeResource>(
                   allocation->getResource())
                   ? notOwned(Foreign)
                   : allocated(manual);
    } else if (OpOperand *viewed = getViewedOperand(result)) {
      // Another dialect's view may move the aligned pointer.
      bool upstream = llvm::is_contained({"memref", "vector"},
                                         op->getName().getDialectNamespace());
      effect = viewOf(viewed->getOperandNumber(),
                      upstream ? Viewed : Viewed | Shifted);
    } else if (isa<memref::LoadOp, affine::AffineLoadOp>(op)) {
      effect = notOwned(Foreign);
    }
  }
}

/// Whether a later op of the same block waits for the asynchronous `op`, either
/// on one of its tokens or on that of work which depends on it.
static bool isAwaited(Operation *op) {
  SetVector<Operation *> dependents;
  dependents.insert(op);
  for (unsigned next = 0; next < dependents.size(); ++next)
    for (Operation *user : dependents[next]->getUsers()) {
      if (user->getBlock() != op->getBlock())
        continue;
      StringRef name = user->getName().getStringRef();
      if (name == "async.await" ||
          (name == "gpu.wait" && user->getNumResults() == 0))
        return true;
      if (name == "async.execute" || name.starts_with("gpu."))
        dependents.insert(user);
    }
  return false;
}

/// Asynchronous work uses its buffers after `op` has returned. They must live
/// to the end of the block if that waits for the work, and otherwise for ever.
static void describeAsynchrony(Operation *op, BufferEffects &effects) {
  StringRef name = op->getName().getStringRef();
  bool deferred =
      name == "async.execute" || name == "omp.task" ||
      (name.starts_with("gpu.") && op->getNumResults() != 0 &&
       op->getResults().back().getType().getDialect().getNamespace() == "gpu");
  if (!deferred)
    return;
  bool awaited = isAwaited(op);
  effects.enclosed = {.captured = !awaited, .pinned = true};
  for (OperandEffect &operand : effects.operands)
    if (operand.freed == Truth::False)
      operand = effects.enclosed;
}

BufferEffects getBufferEffects(Operation *op,
                               const Declarations &declarations) {
  BufferEffects effects;
  effects.operands.resize(op->getNumOperands());
  effects.results.resize(op->getNumResults());
  if (const Declaration *declaration = declarations.find(op)) {
    describeDeclared(op, *declaration, effects);
  } else if (!describeByName(op, effects)) {
    effects.assumed = !declaresEffects(op) && !isa<ViewLikeOpInterface>(op);
    if (!effects.assumed)
      describeByInterfaces(op, effects);
    describeAsynchrony(op, effects);
  }
  lendToOtherResults(op, effects);
  return effects;
}

} // namespace pipeline_run::deallocate
