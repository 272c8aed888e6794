#include "core/check/Triggers.h"

#include "mlir/Dialect/Affine/Analysis/AffineAnalysis.h"
#include "mlir/Dialect/Affine/Analysis/LoopAnalysis.h"
#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Affine/IR/AffineValueMap.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/IR/Matchers.h"
#include "mlir/Transforms/RegionUtils.h"

using namespace pipeline_run;
using namespace mlir;
using affine::AffineForOp;
using affine::AffineReadOpInterface;
using affine::AffineWriteOpInterface;

/// Whether `value` is the same on every trip of `loop`.
static bool isInvariantIn(Value value, Operation *loop, unsigned depth = 0) {
  if (!loop->isAncestor(value.getParentBlock()->getParentOp()))
    return true;
  constexpr unsigned maxDepth = 6;
  Operation *source = value.getDefiningOp();
  return source && depth < maxDepth && source->getNumRegions() == 0 &&
         isPure(source) &&
         llvm::all_of(
             source->getOperands(),
             [&](Value in) { return isInvariantIn(in, loop, depth + 1); });
}

static bool hasInvariantOperands(Operation *op) {
  return llvm::all_of(op->getOperands(), [&](Value operand) {
    return isInvariantIn(operand, op->getParentOp());
  });
}

static bool mayRunNoTrip(Operation *op) {
  if (auto loop = dyn_cast<AffineForOp>(op))
    return affine::getConstantTripCount(loop).value_or(0) == 0;
  auto loop = dyn_cast<LoopLikeOpInterface>(op);
  if (!loop)
    return false;
  std::optional<APInt> trips = loop.getStaticTripCount();
  return !trips || trips->isZero();
}

static Operation *outermostAffineLoop(Operation *op) {
  Operation *outermost = nullptr;
  while ((op = op->getParentOfType<AffineForOp>()))
    outermost = op;
  return outermost;
}

/// The affine loads of the buffer that `store` writes.
static SmallVector<Operation *> loadsOfTarget(AffineWriteOpInterface store) {
  return llvm::filter_to_vector(store.getMemRef().getUsers(),
                                llvm::IsaPred<AffineReadOpInterface>);
}

static affine::AffineValueMap subscriptsOf(Operation *access) {
  affine::AffineValueMap map;
  affine::MemRefAccess(access).getAccessMap(&map);
  return map;
}

//   affine.for %i { affine.store %v, %m[1]; memref.store %v, %m[%c1] }
static bool isMixedAccess(Operation *op) {
  auto store = dyn_cast<AffineWriteOpInterface>(op);
  Operation *nest = store ? outermostAffineLoop(op) : nullptr;
  return nest && llvm::any_of(store.getMemRef().getUsers(), [&](auto *user) {
           return isa<memref::LoadOp, memref::StoreOp>(user) &&
                  nest->isAncestor(user);
         });
}

//   affine.for %i { affine.store %v, %m[2 * %i] }
static bool isStridedStore(Operation *op) {
  if (!isa<AffineWriteOpInterface>(op) || !outermostAffineLoop(op))
    return false;
  affine::AffineValueMap subscripts = subscriptsOf(op);
  return llvm::any_of(subscripts.getAffineMap().getResults(), [](AffineExpr e) {
    while (e.getKind() == AffineExprKind::Add &&
           isa<AffineConstantExpr>(cast<AffineBinaryOpExpr>(e).getRHS()))
      e = cast<AffineBinaryOpExpr>(e).getLHS();
    if (e.getKind() != AffineExprKind::Mul)
      return false;
    auto factor =
        dyn_cast<AffineConstantExpr>(cast<AffineBinaryOpExpr>(e).getRHS());
    return factor && std::abs(factor.getValue()) > 1;
  });
}

//   %a = memref.get_global @g    a loop writes through one,
//   %b = memref.get_global @g    and the other is used too
static bool isSecondHandle(Operation *op) {
  auto handle = dyn_cast<memref::GetGlobalOp>(op);
  if (!handle || llvm::none_of(op->getUsers(), [](Operation *user) {
        return isa<AffineWriteOpInterface>(user) && outermostAffineLoop(user);
      }))
    return false;
  return llvm::any_of(op->getParentRegion()->getOps<memref::GetGlobalOp>(),
                      [&](memref::GetGlobalOp other) {
                        return other != handle && !other->use_empty() &&
                               other.getName() == handle.getName();
                      });
}

//   affine.for %i { affine.load %m[0]; affine.store %tmp[%i] }
//   affine.for %i { affine.load %tmp[%i]; affine.store %m[%i] }
static bool overwritesEarlierRead(Operation *op) {
  auto store = dyn_cast<AffineWriteOpInterface>(op);
  Operation *consumer = store ? outermostAffineLoop(op) : nullptr;
  if (!consumer)
    return false;
  auto feedsConsumer = [&](AffineWriteOpInterface produced) {
    return llvm::any_of(loadsOfTarget(produced),
                        [&](auto *load) { return consumer->isAncestor(load); })
               ? WalkResult::interrupt()
               : WalkResult::advance();
  };
  return llvm::any_of(loadsOfTarget(store), [&](Operation *load) {
    Operation *producer = outermostAffineLoop(load);
    return producer && producer->getBlock() == consumer->getBlock() &&
           producer->isBeforeInBlock(consumer) &&
           subscriptsOf(load).getAffineMap() !=
               subscriptsOf(op).getAffineMap() &&
           producer->walk(feedsConsumer).wasInterrupted();
  });
}

//   affine.for %i { %v = affine.load ...; scf.if %outside { use(%v) } }
static bool capturesLoopValue(Operation *op) {
  Operation *loop = op->getParentOp();
  if (op->getNumRegions() == 0 || !isa_and_present<AffineForOp>(loop) ||
      isa_and_present<affine::AffineDialect>(op->getDialect()) ||
      !isMemoryEffectFree(op) || !hasInvariantOperands(op))
    return false;
  SetVector<Value> captured;
  getUsedValuesDefinedAbove(op->getRegions(), captured);
  return llvm::any_of(captured,
                      [&](Value value) { return !isInvariantIn(value, loop); });
}

//   affine.for %i = 0 to %n { affine.store %outside, %m[0] }
static bool isInvariantStore(Operation *op) {
  return isa<AffineWriteOpInterface>(op) &&
         isa<AffineForOp>(op->getParentOp()) &&
         mayRunNoTrip(op->getParentOp()) && hasInvariantOperands(op);
}

//   affine.load %m[%i - 1, %j + 1]; affine.store %m[%i, %j]
static bool hasDiagonalDependence(Operation *op) {
  auto store = dyn_cast<AffineWriteOpInterface>(op);
  Operation *nest = store ? outermostAffineLoop(op) : nullptr;
  return nest && llvm::any_of(loadsOfTarget(store), [&](Operation *load) {
           if (!nest->isAncestor(load))
             return false;
           affine::AffineValueMap distance;
           affine::AffineValueMap::difference(subscriptsOf(load),
                                              subscriptsOf(op), &distance);
           bool forwards = false, backwards = false;
           for (AffineExpr component : distance.getAffineMap().getResults()) {
             auto known = dyn_cast<AffineConstantExpr>(component);
             forwards |= known && known.getValue() > 0;
             backwards |= known && known.getValue() < 0;
           }
           return forwards && backwards;
         });
}

/// A loop from 0 to a size has no reversed bounds, unless that is a difference.
static bool mayHaveReversedBounds(scf::ForOp loop) {
  std::optional<int64_t> low = getConstantIntValue(loop.getLowerBound()),
                         high = getConstantIntValue(loop.getUpperBound());
  if (low && high)
    return *low > *high;
  return low != 0 || loop.getUpperBound().getDefiningOp<arith::SubIOp>();
}

//   scf.for %i = %a to %b { scf.for %j = %c to %d { ... } }
static bool isReversibleNest(Operation *op) {
  auto inner = dyn_cast<scf::ForOp>(op);
  auto outer = dyn_cast_if_present<scf::ForOp>(op->getParentOp());
  return inner && outer && mayHaveReversedBounds(inner) &&
         mayHaveReversedBounds(outer) &&
         outer.isDefinedOutsideOfLoop(inner.getLowerBound()) &&
         outer.isDefinedOutsideOfLoop(inner.getUpperBound());
}

//   scf.for iter_args(%a = ...) { scf.for iter_args(%b = %a) { use(%a) } }
static bool readsOuterIterArg(Operation *op) {
  auto inner = dyn_cast<scf::ForOp>(op);
  auto outer = dyn_cast_if_present<scf::ForOp>(op->getParentOp());
  return inner && outer &&
         llvm::any_of(outer.getRegionIterArgs(), [&](Value carried) {
           return llvm::is_contained(inner.getInitArgs(), carried) &&
                  llvm::any_of(carried.getUsers(), [&](Operation *user) {
                    return op->isProperAncestor(user);
                  });
         });
}

//   scf.for %i = 0 to %n { arith.remui %outside, %n }
static bool isInvariantRemainder(Operation *op) {
  return isa<arith::RemUIOp, arith::RemSIOp>(op) &&
         !matchPattern(op->getOperand(1), m_NonZero()) &&
         mayRunNoTrip(op->getParentOp()) && hasInvariantOperands(op);
}

//   scf.parallel (%i) = (%minus_two) to (%n)
static bool mayStartBelowZero(Operation *op) {
  auto loop = dyn_cast<scf::ParallelOp>(op);
  return loop && llvm::any_of(loop.getLowerBound(), [](Value low) {
           return getConstantIntValue(low).value_or(-1) < 0;
         });
}

//   scf.for %i { arith.muli %i, %outside }, with no other use of %i
static bool scalesInductionVariable(Operation *op) {
  auto loop = dyn_cast<scf::ForOp>(op);
  if (!loop)
    return false;
  for (Value value = loop.getInductionVar(); value.hasOneUse();) {
    OpOperand &use = *value.use_begin();
    Operation *user = use.getOwner();
    if (!isa<arith::AddIOp, arith::MulIOp>(user))
      break;
    Value other = user->getOperand(1 - use.getOperandNumber());
    if (!loop.isDefinedOutsideOfLoop(other))
      break;
    if (isa<arith::MulIOp>(user) && getConstantIntValue(other).value_or(0) <= 0)
      return true;
    value = user->getResult(0);
  }
  return false;
}

static bool isPadding(Operation *op) {
  return op->getName().getStringRef() == "tensor.pad";
}

static constexpr std::pair<StringRef, bool (*)(Operation *)> triggers[] = {
    {"captured-loop-value", capturesLoopValue},
    {"diagonal-dependence", hasDiagonalDependence},
    {"invariant-remainder", isInvariantRemainder},
    {"invariant-store", isInvariantStore},
    {"mixed-access", isMixedAccess},
    {"negative-start", mayStartBelowZero},
    {"outer-iter-arg", readsOuterIterArg},
    {"padding", isPadding},
    {"reversible-nest", isReversibleNest},
    {"scaled-induction-variable", scalesInductionVariable},
    {"second-handle", isSecondHandle},
    {"strided-store", isStridedStore},
    {"write-after-read", overwritesEarlierRead}};

std::vector<std::string> pipeline_run::triggerNames() {
  std::vector<std::string> names;
  for (StringRef name : llvm::make_first_range(triggers))
    names.push_back(name.str());
  return names;
}

Operation *pipeline_run::findTrigger(StringRef name, Operation *root) {
  auto *shows = llvm::find_if(triggers, [&](const auto &trigger) {
                  return trigger.first == name;
                })->second;
  Operation *found = nullptr;
  root->walk<WalkOrder::PreOrder>([&](Operation *op) {
    if (op == root || !shows(op))
      return WalkResult::advance();
    found = op;
    return WalkResult::interrupt();
  });
  return found;
}
