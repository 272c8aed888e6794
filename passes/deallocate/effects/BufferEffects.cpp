#include "passes/deallocate/effects/BufferEffects.h"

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

void Effects::join(const Effects &other) {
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
    mine.traits |= theirs.traits;
    mine.fresh = deallocate::join(mine.fresh, theirs.fresh);
    unite(mine.operands, theirs.operands);
    unite(mine.siblings, theirs.siblings);
  }
}

static ResultEffect allocated(bool manual) {
  return {.traits = manual ? Manual : Managed,
          .fresh = manual ? Truth::False : Truth::True};
}

static ResultEffect notOwned(Traits traits) {
  return {.traits = traits, .fresh = Truth::False};
}

static ResultEffect viewOf(unsigned operand, Traits traits) {
  return {.traits = traits,
          .fresh = Truth::False,
          .operands = {operand},
          .isView = true};
}

Effects conventionalCall(unsigned numOperands, unsigned numResults) {
  Effects effects;
  effects.operands.resize(numOperands);
  effects.results.assign(numResults, allocated(/*manual=*/false));
  return effects;
}

/// Makes the buffer results that nothing has explained borrow every operand.
static void lendToOtherResults(Operation *op, Effects &effects) {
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

static void describeDeclared(Operation *op, const Declaration &declaration,
                             Effects &effects) {
  bool manual = declaration.has(Effect::Manual) || isMarkedManual(op);
  SmallVector<unsigned> viewed;
  for (auto [index, effect] : llvm::enumerate(effects.operands)) {
    if (!isBuffer(op->getOperand(index)))
      continue;
    if (declaration.has(Effect::Free, index))
      effect = {.freed = Truth::True, .manual = manual};
    effect.captured = declaration.has(Effect::Capture, index);
    if (declaration.has(Effect::View, index))
      viewed.push_back(index);
  }
  effects.enclosed.captured = declaration.has(Effect::Capture);
  for (auto [index, effect] : llvm::enumerate(effects.results)) {
    if (declaration.has(Effect::Alloc, index))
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
static bool describeByName(Operation *op, Effects &effects) {
  if (isa<arith::SelectOp>(op)) {
    effects.results[0] = {.fresh = Truth::False, .operands = {1, 2}};
  } else if (isa<memref::CastOp>(op)) {
    effects.results[0] = viewOf(0, 0);
  } else if (isa<memref::ViewOp>(op) || isCastBetweenBuffers(op)) {
    effects.results[0] = viewOf(0, Viewed | Shifted);
  } else if (isa<memref::TransposeOp, memref::DistinctObjectsOp>(op)) {
    for (auto [index, effect] : llvm::enumerate(effects.results))
      effect = viewOf(index, Viewed);
  } else if (isa<ub::PoisonOp>(op)) {
    effects.results[0] = notOwned(Foreign | Shifted);
  } else if (isa<memref::ExtractAlignedPointerAsIndexOp,
                 bufferization::ToTensorOp>(op)) {
    effects.operands[0] = {.pinned = true, .borrowers = {0}};
  } else if (isa<memref::DmaStartOp, affine::AffineDmaStartOp>(op)) {
    for (OperandEffect &operand : effects.operands)
      operand.pinned = true;
  } else {
    return isa<memref::DmaWaitOp, affine::AffineDmaWaitOp, memref::PrefetchOp,
               affine::AffinePrefetchOp, bufferization::DeallocOp>(op);
  }
  return true;
}

/// Whether `op` saves the buffer `operand` itself, rather than its contents.
static bool stores(Value operand,
                   ArrayRef<MemoryEffects::EffectInstance> instances) {
  bool accessed = llvm::any_of(
      instances, [&](auto &effect) { return effect.getValue() == operand; });
  return llvm::any_of(instances, [&](auto &effect) {
    if (!isa<MemoryEffects::Write>(effect.getEffect()))
      return false;
    Value target = effect.getValue();
    if (target && isBuffer(target))
      return cast<BaseMemRefType>(target.getType()).getElementType() ==
             operand.getType();
    return !accessed && (target || effect.getSymbolRef());
  });
}

static void describeByInterfaces(Operation *op, Effects &effects) {
  SmallVector<MemoryEffects::EffectInstance> instances;
  if (auto interface = dyn_cast<MemoryEffectOpInterface>(op))
    interface.getEffects(instances);
  auto find = [&]<typename Kind>(Kind *, Value value) {
    auto *found = llvm::find_if(instances, [&](auto &effect) {
      return isa<Kind>(effect.getEffect()) && effect.getValue() == value;
    });
    return found == instances.end() ? nullptr : found;
  };
  // Device memory is not for `memref.dealloc`.
  bool manual =
      isMarkedManual(op) || op->getName().getDialectNamespace() == "gpu";
  auto view = dyn_cast<ViewLikeOpInterface>(op);
  std::optional<unsigned> viewed;

  for (auto [index, effect] : llvm::enumerate(effects.operands)) {
    Value operand = op->getOperand(index);
    if (!isBuffer(operand))
      continue;
    if (find(MemoryEffects::Free::get(), operand))
      effect = {.freed = Truth::True, .manual = isMarkedManual(op)};
    if (stores(operand, instances))
      (op->getDiscardableAttr(borrowedMark) ? effect.pinned : effect.captured) =
          true;
    if (view && view.getViewSource() == operand)
      viewed = index;
  }

  for (auto [index, effect] : llvm::enumerate(effects.results)) {
    Value result = op->getResult(index);
    if (!isBuffer(result)) {
      // A pure op that makes a pointer or a descriptor of a buffer.
      if (instances.empty() && op->getNumRegions() == 0 &&
          !isPlainData(result.getType()))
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
    } else if (viewed) {
      bool upstream = llvm::is_contained({"memref", "vector"},
                                         op->getName().getDialectNamespace());
      effect = viewOf(*viewed, upstream ? Viewed : Viewed | Shifted);
    } else if (isa<memref::LoadOp, affine::AffineLoadOp>(op)) {
      effect = notOwned(Foreign);
    }
  }
}

/// Whether the block of `op` goes on to wait for the work behind its tokens.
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

/// Keeps the buffers of work that may still run when `op` has returned.
static void describeAsynchrony(Operation *op, Effects &effects) {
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

Effects effectsOf(Operation *op, const Declarations &declarations) {
  Effects effects;
  effects.operands.resize(op->getNumOperands());
  effects.results.resize(op->getNumResults());
  if (const Declaration *declaration = declarations.find(op)) {
    describeDeclared(op, *declaration, effects);
  } else if (!describeByName(op, effects)) {
    effects.assumed = !isa<MemoryEffectOpInterface, ViewLikeOpInterface>(op) &&
                      !op->hasTrait<OpTrait::HasRecursiveMemoryEffects>();
    if (!effects.assumed)
      describeByInterfaces(op, effects);
    describeAsynchrony(op, effects);
  }
  lendToOtherResults(op, effects);
  return effects;
}

} // namespace pipeline_run::deallocate
