// Each `expand` gives the results of an op in terms of ops that have a rule:
//
//   tensor.splat %x       =>   linalg.fill ins(%x)
//   math.sin on tensors   =>   linalg.generic { math.sin }

#include "passes/decompose/Rearrangements.h"
#include "passes/dialects/enzyme/EnzymeOps.h"
#include "passes/differentiate/IgnoreDerivatives.h"
#include "passes/differentiate/analysis/ParallelReads.h"
#include "passes/differentiate/prepare/Prepare.h"
#include "passes/differentiate/rules/Gather.h"
#include "passes/differentiate/rules/Rules.h"
#include "passes/differentiate/rules/Structured.h"
#include "passes/support/Remarks.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace pipeline_run::differentiate {

static Values expand(ImplicitLocOpBuilder &b, tensor::GenerateOp op) {
  Value blank =
      tensor::EmptyOp::create(b, op.getType(), op.getDynamicExtents());
  Block &body = op.getBody().front();
  return {
      tabulate(b, blank, [&](ImplicitLocOpBuilder &inner, const Values &at) {
        IRMapping values;
        values.map(body.getArguments(), at);
        for (Operation &step : body.without_terminator())
          inner.clone(step, values);
        return values.lookupOrDefault(body.back().getOperand(0));
      })};
}

static Values expand(ImplicitLocOpBuilder &b, tensor::SplatOp op) {
  return {fill(b,
               tensor::EmptyOp::create(b, op.getType(), op.getDynamicSizes()),
               op.getInput())};
}

/// `exp(x - max) / sum(exp(x - max))`, along one axis.
static Values expand(ImplicitLocOpBuilder &b, linalg::SoftmaxOp op) {
  Value input = op.getInput();
  Storage storage = getStorage(input);
  Type element = getElementTypeOrSelf(input);
  Sizes sizes = getSizes(b, input), rowSizes = sizes;
  rowSizes.erase(rowSizes.begin() + op.getDimension());
  AffineMap all = b.getMultiDimIdentityMap(sizes.size());
  AffineMap row = all.dropResult(op.getDimension());
  auto perRow = [&](double start) {
    Value array = createScratch(b, storage, rowSizes, element);
    return fill(b, array, createConstant(b, element, start));
  };

  // The shift cancels out, so its derivative is not worth computing.
  GenericBuilder maximum(b);
  maximum.update(perRow(-HUGE_VAL), row, [&](Value best) {
    auto larger =
        arith::MaximumFOp::create(maximum.body, maximum.read(input, all), best);
    larger->setAttr(ignoreDerivativesMark, b.getUnitAttr());
    return larger;
  });
  Value maxima = maximum.finish(sizes).front();

  GenericBuilder exponential(b);
  ImplicitLocOpBuilder &body = exponential.body;
  Value x = exponential.read(input, all);
  Value shifted = arith::SubFOp::create(body, x, exponential.read(maxima, row));
  exponential.assign(createScratch(b, storage, sizes, element), all,
                     math::ExpOp::create(body, shifted));
  Value weights = exponential.finish().front();

  GenericBuilder sum(b);
  sum.addTo(perRow(0), row, sum.read(weights, all));
  Value sums = sum.finish(sizes).front();

  GenericBuilder quotient(b);
  Value weight = quotient.read(weights, all);
  quotient.assign(
      op.getOutput(), all,
      arith::DivFOp::create(quotient.body, weight, quotient.read(sums, row)));
  Values result = quotient.finish();
  for (Value array : {maxima, weights, sums})
    release(b, array);
  return storage == Storage::Tensor ? result : Values();
}

static Values expand(ImplicitLocOpBuilder &b, math::SincosOp op) {
  return {math::SinOp::create(b, op.getOperand()),
          math::CosOp::create(b, op.getOperand())};
}

static Values expand(ImplicitLocOpBuilder &b, memref::CopyOp op) {
  copyInto(b, op.getSource(), op.getTarget());
  return {};
}

/// Whether a plain allocation can be cast to `type`.
static bool fitsAllocation(Type type) {
  auto wanted = dyn_cast<MemRefType>(type);
  if (!wanted)
    return false;
  Type plain = MemRefType(MemRefType::Builder(wanted).setLayout({}));
  return memref::CastOp::areCastCompatible(plain, type);
}

/// A copy of `array` that is freed like any of the program's own buffers.
static Value duplicate(ImplicitLocOpBuilder &b, Value array, Type type) {
  auto wanted = cast<MemRefType>(type);
  MemRefType plain = MemRefType::Builder(wanted).setLayout({});
  Value copy = memref::AllocOp::create(
      b, plain, getDynamicSizes(b, plain, getSizes(b, array)));
  copyInto(b, array, copy);
  return plain == wanted ? copy : memref::CastOp::create(b, wanted, copy);
}

static Values expand(ImplicitLocOpBuilder &b, bufferization::CloneOp op) {
  return {duplicate(b, op.getInput(), op.getType())};
}

static Values expand(ImplicitLocOpBuilder &b, bufferization::ToBufferOp op) {
  return {duplicate(b, op.getTensor(), op.getType())};
}

static Values expand(ImplicitLocOpBuilder &b, memref::ReallocOp op) {
  Value resized = memref::AllocOp::create(
      b, op.getType(), op->getOperands().drop_front(), op.getAlignmentAttr());
  Value kept =
      b.createOrFold<arith::MinUIOp>(asValue(b, getSizes(b, op.getSource())[0]),
                                     asValue(b, getSizes(b, resized)[0]));
  auto prefixOf = [&](Value buffer) -> Value {
    return memref::SubViewOp::create(b, buffer, Sizes{b.getIndexAttr(0)},
                                     Sizes{kept}, Sizes{b.getIndexAttr(1)});
  };
  Value from = prefixOf(op.getSource());
  copyInto(b, from, prefixOf(resized));
  memref::DeallocOp::create(b, op.getSource());
  return {resized};
}

/// The adjoint of an active scope needs its values afterwards, so the scope
/// goes. Its buffers move to the heap, or a loop around it would exhaust the
/// stack.
static Values expand(ImplicitLocOpBuilder &, memref::AllocaScopeOp op) {
  op.walk([&](memref::AllocaOp alloca) {
    ImplicitLocOpBuilder inside(alloca.getLoc(), alloca);
    Value buffer = memref::AllocOp::create(
        inside, alloca.getType(), alloca.getDynamicSizes(),
        alloca.getSymbolOperands(), alloca.getAlignmentAttr());
    // One that a branch may yield is left to `deallocate`.
    if (alloca->getParentOp()->hasTrait<OpTrait::AutomaticAllocationScope>()) {
      inside.setInsertionPoint(alloca->getBlock()->getTerminator());
      memref::DeallocOp::create(inside, buffer);
    }
    alloca.replaceAllUsesWith(buffer);
    alloca.erase();
  });
  return spliceBefore(op, op.getBodyRegion().front(), {});
}

/// It need not be atomic, as it has the parallel loops around it serialized.
static Values expand(ImplicitLocOpBuilder &b, memref::AtomicRMWOp op) {
  Value old = readElement(b, op.getMemref(), op.getIndices());
  Value updated = op.getKind() == arith::AtomicRMWKind::assign
                      ? op.getValue()
                      : arith::getReductionOp(op.getKind(), b, b.getLoc(), old,
                                              op.getValue());
  memref::StoreOp::create(b, updated, op.getMemref(), op.getIndices());
  return {old};
}

/// Moves a scalar op that is applied to whole tensors into a generic op.
static Values expandElementwise(ImplicitLocOpBuilder &b, Operation *op) {
  auto type = cast<RankedTensorType>(op->getResult(0).getType());
  Value result =
      mapElements(b, op->getOperands(), [&](auto &body, ValueRange elements) {
        return clone(body, op, type.getElementType(), elements)->getResult(0);
      });
  return {castTensor(b, result, type)};
}

/// A tensor that views a buffer must not change before the adjoint reads it.
static Values expand(ImplicitLocOpBuilder &b, bufferization::ToTensorOp op) {
  return {castTensor(b, copyToTensor(b, op.getBuffer()), op.getType())};
}

static bool isCopiedAtOnce(bufferization::ToTensorOp op) {
  return llvm::all_of(op->getUsers(),
                      llvm::IsaPred<bufferization::AllocTensorOp>);
}

/// Whether `loop` would gain from the undo log that only `scf.for` can have.
static bool updatesSlices(scf::WhileOp loop) {
  return llvm::any_of(loop.getYieldOp().getOperands(), [](Value next) {
    return next.getDefiningOp<tensor::InsertSliceOp>();
  });
}

template <typename Op>
static Expansion replacing(Op op, Values (*emit)(ImplicitLocOpBuilder &, Op)) {
  return [=] {
    ImplicitLocOpBuilder b(op->getLoc(), op);
    op->replaceAllUsesWith(emit(b, op));
    op->erase();
  };
}

/// How an active op is rewritten, if at all.
static Expansion getExpansion(Operation *op, const ActivityAnalysis &activity,
                              const Request &request) {
  // These are left for `checkDifferentiable` to report.
  if (anyType(op, isUnranked) || !enzyme::getDerivativeOverrides(op).empty() ||
      hasPluginRule(op))
    return {};
  if (op->getName().getDialectNamespace() == "vector")
    return anyType(op, isScalable) ? Expansion()
                                   : getVectorExpansion(op, activity);
  auto toLoops = [op](StringRef why) -> Expansion {
    remarkDeclined(op->getLoc(), passName,
                   "differentiated as sequential loops: " + why);
    return [op] { expandToLoops(op); };
  };
  return llvm::TypeSwitch<Operation *, Expansion>(op)
      .Case<bufferization::CloneOp, bufferization::ToBufferOp>([](auto copy) {
        return fitsAllocation(copy.getType()) ? replacing(copy, expand)
                                              : Expansion();
      })
      .Case<linalg::SoftmaxOp, math::SincosOp, memref::AllocaScopeOp,
            memref::AtomicRMWOp, memref::CopyOp, memref::ReallocOp,
            tensor::GenerateOp, tensor::SplatOp>(
          [](auto typed) { return replacing(typed, expand); })
      .Case<tensor::ConcatOp, tensor::GatherOp, tensor::PadOp,
            tensor::ScatterOp>([](auto composite) {
        return [composite] {
          IRRewriter rewriter(composite);
          decompose(composite, rewriter);
        };
      })
      .Case([](linalg::PackOp pack) {
        return [pack] {
          IRRewriter rewriter(pack);
          // Upstream declines tiles of dynamic size.
          if (failed(linalg::lowerPack(rewriter, pack)))
            decompose(pack, rewriter);
        };
      })
      .Case([](linalg::UnPackOp unpack) {
        return [unpack] {
          IRRewriter rewriter(unpack);
          (void)linalg::lowerUnPack(rewriter, unpack);
        };
      })
      .Case<scf::ParallelOp, scf::ForallOp>([&](auto loop) {
        StringRef why =
            findObstacleToParallel(loop, activity, request.direction);
        return why.empty() ? Expansion() : toLoops(why);
      })
      .Case([&](scf::WhileOp loop) -> Expansion {
        if (request.direction == Direction::Forward)
          return {};
        bool wantsCheckpoints =
            request.settings.checkpoints.kind != Checkpoints::None;
        if ((wantsCheckpoints || updatesSlices(loop)) &&
            isMemoryEffectFree(loop))
          return [loop] { countAhead(loop); };
        if (wantsCheckpoints)
          remarkDeclined(op->getLoc(), passName,
                         "no checkpoints: a 'while' loop with effects can't be "
                         "run ahead to count its trips");
        return {};
      })
      .Case([&](linalg::LinalgOp structured) -> Expansion {
        if (request.direction == Direction::Forward ||
            Gather::match(structured) || classifyOutputs(structured, activity))
          return {};
        return toLoops("the op computes with what it gathers, or the order of "
                       "its points matters");
      })
      .Default([&](Operation *) -> Expansion {
        auto select = dyn_cast<arith::SelectOp>(op);
        if (!OpTrait::hasElementwiseMappableTraits(op) ||
            op->getNumResults() != 1 ||
            !isa<TensorType>(op->getResult(0).getType()) ||
            (select && select.getCondition().getType().isInteger()))
          return {};
        return replacing(op, expandElementwise);
      });
}

bool expandActiveOps(func::FuncOp function, const ActivityAnalysis &activity,
                     const Request &request) {
  SmallVector<Expansion> expansions;
  function.getBody().walk<WalkOrder::PreOrder>([&](Operation *op) {
    Expansion expansion;
    auto view = dyn_cast<bufferization::ToTensorOp>(op);
    if (view && request.direction == Direction::Reverse &&
        !isCopiedAtOnce(view) && !isUnranked(view.getType()) &&
        !activity.canReread(view.getBuffer(), op))
      expansion = replacing(view, expand);
    else if (activity.isActive(op))
      expansion = getExpansion(op, activity, request);
    if (!expansion)
      return WalkResult::advance();
    expansions.push_back(expansion);
    return WalkResult::skip();
  });
  for (const Expansion &expansion : expansions)
    expansion();
  return !expansions.empty();
}

} // namespace pipeline_run::differentiate
