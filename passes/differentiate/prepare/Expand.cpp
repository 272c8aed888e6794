#include "passes/differentiate/prepare/Prepare.h"
#include "passes/differentiate/rules/Structured.h"
#include "passes/lowering/Decompose.h"
#include "passes/support/Remarks.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/Transforms/Transforms.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;

namespace pipeline_run::differentiate {

/// What replaces the results of an op.
using Replacement = SmallVector<Value>;

static Value emptyResult(Emitter &b, Operation *op) {
  ReifiedRankedShapedTypeDims shapes;
  (void)reifyResultShapes(b, op, shapes);
  auto type = cast<RankedTensorType>(op->getResult(0).getType());
  SmallVector<Value> dynamicSizes;
  for (auto [size, reified] : llvm::zip(type.getShape(), shapes.front()))
    if (ShapedType::isDynamic(size))
      dynamicSizes.push_back(asValue(b, reified));
  return tensor::EmptyOp::create(b, type, dynamicSizes);
}

/// The result of `tensor.generate`, or of `tensor.pad` with nothing to pad.
static Value tabulateRegion(Emitter &b, Operation *op) {
  Value tensor = emptyResult(b, op);
  Block &body = op->getRegion(0).front();
  Kernel kernel(b);
  IRMapping values;
  for (BlockArgument index : body.getArguments())
    values.map(
        index,
        linalg::IndexOp::create(kernel.body, index.getArgNumber()).getResult());
  for (Operation &step : body.without_terminator())
    kernel.body.clone(step, values);
  kernel.assign(tensor, b.getMultiDimIdentityMap(body.getNumArguments()),
                values.lookupOrDefault(body.back().getOperand(0)));
  return kernel.finish().front();
}

static Replacement expand(Emitter &b, tensor::GenerateOp op) {
  return {tabulateRegion(b, op)};
}

static Replacement expand(Emitter &b, tensor::PadOp op) {
  Value padding = tabulateRegion(b, op);
  Sizes sizes = sizesOf(b, op.getSource());
  Sizes strides(sizes.size(), b.getIndexAttr(1));
  return {tensor::InsertSliceOp::create(b, op.getSource(), padding,
                                        op.getMixedLowPad(), sizes, strides)};
}

static Replacement expand(Emitter &b, tensor::SplatOp op) {
  return {fill(b, emptyResult(b, op), op.getInput())};
}

static Replacement expand(Emitter &b, tensor::ConcatOp op) {
  return *op.decomposeOperation(b);
}

static Replacement expand(Emitter &b, linalg::SoftmaxOp op) {
  Value input = op.getInput();
  Storage storage = storageOf(input);
  Type element = getElementTypeOrSelf(input);
  Sizes sizes = sizesOf(b, input), rowSizes = sizes;
  rowSizes.erase(rowSizes.begin() + op.getDimension());
  AffineMap all = b.getMultiDimIdentityMap(sizes.size());
  AffineMap row = all.dropResult(op.getDimension());
  auto perRow = [&](double start) {
    Value array = newArray(b, storage, rowSizes, element);
    return fill(b, array, constant(b, element, start));
  };

  // The shift cancels out, so its derivative is not worth computing.
  Kernel maximum(b);
  maximum.update(perRow(-HUGE_VAL), row, [&](Value best) {
    auto larger =
        arith::MaximumFOp::create(maximum.body, maximum.read(input, all), best);
    larger->setAttr(barrierMark, b.getUnitAttr());
    return larger;
  });
  Value maxima = maximum.finish(sizes).front();

  Kernel exponential(b);
  Emitter &body = exponential.body;
  Value x = exponential.read(input, all);
  Value shifted = arith::SubFOp::create(body, x, exponential.read(maxima, row));
  exponential.assign(newArray(b, storage, sizes, element), all,
                     math::ExpOp::create(body, shifted));
  Value weights = exponential.finish().front();

  Kernel sum(b);
  sum.addTo(perRow(0), row, sum.read(weights, all));
  Value sums = sum.finish(sizes).front();

  Kernel quotient(b);
  Value weight = quotient.read(weights, all);
  quotient.assign(
      op.getOutput(), all,
      arith::DivFOp::create(quotient.body, weight, quotient.read(sums, row)));
  Replacement result = quotient.finish();
  for (Value array : {maxima, weights, sums})
    release(b, array);
  return storage == Storage::Tensor ? result : Replacement();
}

static Replacement expand(Emitter &b, math::SincosOp op) {
  return {math::SinOp::create(b, op.getOperand()),
          math::CosOp::create(b, op.getOperand())};
}

static Replacement expand(Emitter &b, memref::CopyOp op) {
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
static Value duplicate(Emitter &b, Value array, Type type) {
  auto wanted = cast<MemRefType>(type);
  MemRefType plain = MemRefType::Builder(wanted).setLayout({});
  SmallVector<Value> dynamicSizes;
  for (auto [size, actual] : llvm::zip(plain.getShape(), sizesOf(b, array)))
    if (ShapedType::isDynamic(size))
      dynamicSizes.push_back(asValue(b, actual));
  Value copy = memref::AllocOp::create(b, plain, dynamicSizes);
  copyInto(b, array, copy);
  return plain == wanted ? copy : memref::CastOp::create(b, wanted, copy);
}

static Replacement expand(Emitter &b, bufferization::CloneOp op) {
  return {duplicate(b, op.getInput(), op.getType())};
}

static Replacement expand(Emitter &b, bufferization::ToBufferOp op) {
  return {duplicate(b, op.getTensor(), op.getType())};
}

static Replacement expand(Emitter &b, memref::ReallocOp op) {
  Value resized = memref::AllocOp::create(
      b, op.getType(), op->getOperands().drop_front(), op.getAlignmentAttr());
  Value kept =
      b.createOrFold<arith::MinUIOp>(asValue(b, sizesOf(b, op.getSource())[0]),
                                     asValue(b, sizesOf(b, resized)[0]));
  auto prefixOf = [&](Value buffer) -> Value {
    return memref::SubViewOp::create(b, buffer, Sizes{b.getIndexAttr(0)},
                                     Sizes{kept}, Sizes{b.getIndexAttr(1)});
  };
  Value from = prefixOf(op.getSource());
  copyInto(b, from, prefixOf(resized));
  memref::DeallocOp::create(b, op.getSource());
  return {resized};
}

/// The parallel loops around it have become sequential.
static Replacement expand(Emitter &b, memref::AtomicRMWOp op) {
  Value old = readElement(b, op.getMemref(), op.getIndices());
  Value updated = op.getKind() == arith::AtomicRMWKind::assign
                      ? op.getValue()
                      : arith::getReductionOp(op.getKind(), b, b.getLoc(), old,
                                              op.getValue());
  memref::StoreOp::create(b, updated, op.getMemref(), op.getIndices());
  return {old};
}

/// Moves a scalar op that is applied to whole tensors into a generic op.
static Replacement expandElementwise(Emitter &b, Operation *op) {
  auto type = cast<RankedTensorType>(op->getResult(0).getType());
  AffineMap identity = b.getMultiDimIdentityMap(type.getRank());
  Kernel kernel(b);
  IRMapping elements;
  for (Value operand : op->getOperands())
    elements.map(operand, kernel.read(operand, identity));
  Value element = kernel.body.clone(*op, elements)->getResult(0);
  element.setType(type.getElementType());
  Sizes sizes = sizesOf(b, op->getOperands().back());
  kernel.assign(newArray(b, Storage::Tensor, sizes, element.getType()),
                identity, element);
  return {castTensor(b, kernel.finish().front(), type)};
}

/// A tensor that views a buffer must not change before the adjoint reads it.
static Replacement expand(Emitter &b, bufferization::ToTensorOp op) {
  return {castTensor(b, copyToTensor(b, op.getBuffer()), op.getType())};
}

static bool isCopiedAtOnce(bufferization::ToTensorOp op) {
  return llvm::all_of(op->getUsers(),
                      llvm::IsaPred<bufferization::AllocTensorOp>);
}

static bool isRanked(Type type) {
  return !isa<UnrankedTensorType, UnrankedMemRefType>(type);
}

using Expansion = std::function<void()>;

template <typename Op>
static Expansion replacing(Op op, Replacement (*emit)(Emitter &, Op)) {
  return [=] {
    Emitter b(op->getLoc(), op);
    op->replaceAllUsesWith(emit(b, op));
    op->erase();
  };
}

/// How an active op is rewritten, if at all.
static Expansion expansionOf(Operation *op, const ActivityAnalysis &activity,
                             const Request &request) {
  if (!llvm::all_of(op->getOperandTypes(), isRanked) ||
      !llvm::all_of(op->getResultTypes(), isRanked))
    return {};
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
      .Case<linalg::SoftmaxOp, math::SincosOp, memref::AtomicRMWOp,
            memref::CopyOp, memref::ReallocOp, tensor::ConcatOp,
            tensor::GenerateOp, tensor::PadOp, tensor::SplatOp>(
          [](auto typed) { return replacing(typed, expand); })
      .Case<tensor::GatherOp, tensor::ScatterOp>([](auto indexed) {
        return [indexed] {
          IRRewriter rewriter(indexed);
          decompose(indexed, rewriter);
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
      .Case<scf::ParallelOp, scf::ForallOp>([&](auto) {
        return toLoops("derivatives of parallel loops don't run in parallel");
      })
      .Case([&](scf::WhileOp loop) -> Expansion {
        if (request.direction == Direction::Forward ||
            request.settings.checkpoints.kind == Checkpoints::None)
          return {};
        if (isMemoryEffectFree(loop))
          return [loop] { countAhead(loop); };
        remarkDeclined(op->getLoc(), passName,
                       "no checkpoints: a 'while' loop with effects can't be "
                       "run ahead to count its trips");
        return {};
      })
      .Case([&](linalg::LinalgOp structured) -> Expansion {
        if (request.direction == Direction::Forward ||
            classifyOutputs(structured, activity))
          return {};
        return toLoops("the op gathers, or the order of its points matters");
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
        !isCopiedAtOnce(view) && isRanked(view.getType()) &&
        !activity.canReread(view.getBuffer(), op))
      expansion = replacing(view, expand);
    else if (activity.isActive(op))
      expansion = expansionOf(op, activity, request);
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
