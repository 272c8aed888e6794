// Makes the batched form of a function, and of each that it calls. Rules see
// one batch axis, so several are joined on entry and split again on return:
//
//   func @batched_f(%x: tensor<4x2xf32>) -> tensor<4x2xf32>
//     %lanes = tensor.collapse_shape %x ... into tensor<8xf32>
//     ...
//     return (tensor.expand_shape %y ... into tensor<4x2xf32>)

#include "passes/batch/rewrite/BatchedFunctions.h"

#include "passes/analysis/Calls.h"
#include "passes/batch/Batching.h"
#include "passes/batch/rewrite/BlockBatcher.h"
#include "passes/batch/rewrite/LaneLoop.h"
#include "passes/decompose/Affine.h"
#include "passes/support/Ops.h"
#include "passes/support/Remarks.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "llvm/Support/CheckedArithmetic.h"

using namespace mlir;

namespace pipeline_run::batch {

//===----------------------------------------------------------------------===//
// Preconditions
//===----------------------------------------------------------------------===//

/// Whether values of `type` can be batched, and a lane be given that type.
static bool hasBatchedForm(Type type) {
  if (auto memref = dyn_cast<MemRefType>(type))
    return memref::CastOp::areCastCompatible(
        Type(MemRefType(MemRefType::Builder(memref).setLayout({}))), type);
  return bool(enzyme::getBatchedType(type, 1));
}

InFlightDiagnostic emitCannotBatch(Location loc, func::FuncOp function) {
  return emitError(loc) << "can't batch @" << function.getName() << ": ";
}

static LogicalResult checkSignature(Location loc, func::FuncOp function,
                                    ArrayRef<int64_t> sizes,
                                    const llvm::SmallBitVector &shared) {
  for (auto [index, type] : llvm::enumerate(function.getArgumentTypes()))
    if (!shared[index] && !hasBatchedForm(type))
      return emitCannotBatch(loc, function)
             << "argument " << index << " has type " << type
             << ", which can't take a batch axis; share it, or change its type";
  for (auto [index, type] : llvm::enumerate(function.getResultTypes()))
    if (!hasBatchedForm(type))
      return emitCannotBatch(loc, function)
             << "result " << index << " has type " << type
             << ", which can't take a batch axis";
  std::optional<int64_t> lanes = 1;
  for (int64_t size : sizes)
    if (lanes && ShapedType::isStatic(size))
      lanes = llvm::checkedMul(*lanes, size);
  if (!lanes)
    return emitCannotBatch(loc, function)
           << "the product of the sizes overflows 64 bits";
  if (shared.all() && ShapedType::isDynamicShape(sizes))
    return emitCannotBatch(loc, function)
           << "a dynamic size is read from a batched argument, and there is "
              "none; give a number, or share fewer arguments";
  return success();
}

/// `variations` is null if nothing is known about the body of `function`.
static LogicalResult checkResults(Location loc, func::FuncOp function,
                                  const FunctionVariations *variations,
                                  const llvm::SmallBitVector &sharedResults) {
  for (unsigned index : sharedResults.set_bits())
    if (!variations ||
        variations->varies(function.front().back().getOperand(index)))
      return emitCannotBatch(loc, function)
             << "result " << index
             << " may differ by lane, so its type needs the batch axes";
  if (!variations)
    return success();
  for (OpOperand &result : function.front().getTerminator()->getOpOperands()) {
    if (variations->of(result.get()) != Variation::Ragged)
      continue;
    InFlightDiagnostic error = emitCannotBatch(loc, function);
    error << "the shape of result " << result.getOperandNumber()
          << " would differ by lane";
    error.attachNote(result.get().getLoc())
        << "share the arguments that decide this shape, or pad it to one size";
    return error;
  }
  return success();
}

//===----------------------------------------------------------------------===//
// Bodies
//===----------------------------------------------------------------------===//

/// Groups the first `axes` of `rank` dimensions, and leaves the others alone.
static SmallVector<ReassociationIndices> groupAxes(int64_t axes, int64_t rank) {
  SmallVector<ReassociationIndices> groups = {
      llvm::to_vector<2>(llvm::seq(axes))};
  for (int64_t dim : llvm::seq(axes, rank))
    groups.push_back({dim});
  return groups;
}

/// Makes a single batch axis of the first `axes` dimensions.
static Value joinAxes(ImplicitLocOpBuilder &b, Value value, int64_t axes) {
  if (axes == 1)
    return value;
  auto groups = groupAxes(axes, cast<ShapedType>(value.getType()).getRank());
  if (isa<MemRefType>(value.getType()))
    return memref::CollapseShapeOp::create(b, value, groups);
  return tensor::CollapseShapeOp::create(b, value, groups);
}

/// The elements of the row-major `batch`, with these `sizes` and this `type`.
static Value reshape(ImplicitLocOpBuilder &b, Value batch,
                     ArrayRef<OpFoldResult> sizes, Type type) {
  Values values = asValues(b, sizes);
  if (isa<TensorType>(type))
    return tensor::ReshapeOp::create(b, type, batch,
                                     tensor::FromElementsOp::create(b, values));
  Values strides = {createIndex(b, 1)};
  for (Value size : llvm::reverse(llvm::drop_begin(values)))
    strides.insert(strides.begin(),
                   b.createOrFold<arith::MulIOp>(strides.front(), size));
  return memref::ReinterpretCastOp::create(b, cast<MemRefType>(type), batch,
                                           b.getIndexAttr(0), sizes,
                                           getAsOpFoldResult(strides));
}

/// The reverse of `joinAxes`: splits the lanes of `batch` into `axes`, to give
/// `type`.
static Value splitAxes(ImplicitLocOpBuilder &b, Value batch, Sizes axes,
                       Type type) {
  auto groups = groupAxes(axes.size(), cast<ShapedType>(type).getRank());
  // `expand-strided-metadata` crashes on a group with two dynamic sizes.
  bool canExpand = llvm::count_if(axes, llvm::IsaPred<Value>) < 2;
  llvm::append_range(axes, getRowSizes(b, batch));
  if (!canExpand)
    return reshape(b, batch, axes, type);
  if (isa<MemRefType>(type))
    return memref::ExpandShapeOp::create(b, type, batch, groups, axes);
  return tensor::ExpandShapeOp::create(b, type, batch, groups, axes);
}

static Values callInEachLane(ImplicitLocOpBuilder &b, func::FuncOp callee,
                             OpFoldResult laneCount, ValueRange arguments,
                             SymbolTableCollection &symbols) {
  StringRef reason = callee.isDeclaration()           ? "it has no body"
                     : isStructured(callee)           ? "it batches itself"
                     : callee.getBody().hasOneBlock() ? "it does not return"
                                                      : "it has several blocks";
  remarkDeclined(callee.getLoc(), "batch",
                 "@" + callee.getName() +
                     " falls back to a loop over the lanes: " + reason);
  SmallVector<LaneInput> inputs;
  for (auto [value, type] :
       llvm::zip_equal(arguments, callee.getArgumentTypes()))
    inputs.push_back({value, type});
  SmallVector<LaneOutput> outputs;
  for (Type type : callee.getResultTypes())
    outputs.push_back({type, /*checkShape=*/true});
  return createLaneLoop(
      b, laneCount, inputs, outputs, symbols, [&](ValueRange values) {
        return Values(func::CallOp::create(b, callee, values).getResults());
      });
}

/// Whether an `affine` op has an index that is not a valid dimension or
/// symbol, because it is read from a batch in a loop over the lanes.
static bool breaksAffineRules(func::FuncOp function) {
  using namespace affine;
  auto isInvalid = [](Value operand) {
    return operand.getType().isIndex() && !isValidDim(operand);
  };
  auto check = [&](Operation *op) {
    bool isChecked = isa<AffineForOp, AffineIfOp, AffineLoadOp,
                         AffineParallelOp, AffinePrefetchOp, AffineStoreOp>(op);
    return isChecked && llvm::any_of(op->getOperands(), isInvalid)
               ? WalkResult::interrupt()
               : WalkResult::advance();
  };
  return function.walk(check).wasInterrupted();
}

LogicalResult BatchedFunctions::define(Clone clone) {
  auto &[original, batched, sizes, variations] = clone;
  auto b = ImplicitLocOpBuilder::atBlockEnd(original.getLoc(),
                                            batched.addEntryBlock());
  Sizes axes = getAsIndexOpFoldResult(b.getContext(), sizes);
  OpFoldResult laneCount;
  Values arguments(batched.getArguments());
  for (auto [argument, type] :
       llvm::zip_equal(arguments, original.getArgumentTypes())) {
    if (argument.getType() == type)
      continue;
    Value batch = joinAxes(b, argument, sizes.size());
    if (!laneCount) {
      axes = getSizes(b, argument);
      axes.truncate(sizes.size());
      laneCount = getSizes(b, batch).front();
    }
    argument = batch;
  }
  if (!laneCount)
    laneCount = b.getIndexAttr(ShapedType::getNumElements(sizes));

  Values results;
  if (variations) {
    BlockBatcher batcher(*this, *variations, b, laneCount);
    batcher.batchBlock(original.front(), arguments);
    for (auto [value, type] :
         llvm::zip_equal(original.front().getTerminator()->getOperands(),
                         batched.getResultTypes()))
      results.push_back(value.getType() == type ? batcher.lookup(value)
                                                : batcher.lookupBatched(value));
  } else {
    results = callInEachLane(b, original, laneCount, arguments, symbols);
  }
  for (auto [result, type] : llvm::zip_equal(results, batched.getResultTypes()))
    if (result.getType() != type)
      result = splitAxes(b, result, axes, type);
  func::ReturnOp::create(b, results);
  // Rules build sizes and small initial values that they may then not need.
  eraseDeadOps(batched.front());
  return breaksAffineRules(batched) ? lowerAffine(batched) : success();
}

//===----------------------------------------------------------------------===//
// Requests
//===----------------------------------------------------------------------===//

func::FuncOp BatchedFunctions::declare(func::FuncOp original, FunctionType type,
                                       ArrayRef<int64_t> sizes,
                                       const FunctionVariations *variations) {
  func::FuncOp &batched =
      clones[{original, type.getAsOpaquePointer(), sizes.vec()}];
  if (batched)
    return batched;
  batched = func::FuncOp::create(original.getLoc(),
                                 ("batched_" + original.getName()).str(), type);
  batched.setPrivate();
  // A later derivative must not overlook a custom rule of the original.
  for (NamedAttribute attribute : enzyme::getDerivativeOverrides(original))
    if (attribute.getName() != enzyme::customRuleMark)
      batched->setAttr(attribute.getName(), attribute.getValue());
  if (Builder b(original); enzyme::hasCustomRule(original))
    batched->setAttr(
        enzyme::batchOfMark,
        b.getDictionaryAttr({{"function", SymbolRefAttr::get(original)},
                             {"sizes", b.getDenseI64ArrayAttr(sizes)}}));
  symbols.getSymbolTable(original->getParentOp()).insert(batched);
  undefined.push_back({original, batched, llvm::to_vector(sizes), variations});
  return batched;
}

const FunctionVariations &
BatchedFunctions::analyze(func::FuncOp original,
                          const llvm::SmallBitVector &shared) {
  SmallVector<Variation> arguments(shared.size(), Variation::Batched);
  for (unsigned index : shared.set_bits())
    arguments[index] = Variation::Shared;
  return analysis.analyze(original, arguments);
}

func::FuncOp BatchedFunctions::getCallee(func::FuncOp original,
                                         int64_t laneCount,
                                         const llvm::SmallBitVector &shared,
                                         bool keepSharedResults) {
  if (!isStructured(original) || shared.all())
    return {};
  const FunctionVariations &variations = analyze(original, shared);
  SmallVector<Type> inputs(original.getArgumentTypes()), outputs;
  for (auto [index, type] : llvm::enumerate(inputs))
    if (!shared[index])
      type = enzyme::getBatchedType(type, laneCount);
  for (Value value : original.front().getTerminator()->getOperands()) {
    if (variations.isLaneLocal(value))
      return {};
    outputs.push_back(keepSharedResults && !variations.varies(value)
                          ? value.getType()
                          : enzyme::getBatchedType(value.getType(), laneCount));
    if (!outputs.back())
      return {};
  }
  return declare(original,
                 FunctionType::get(original.getContext(), inputs, outputs),
                 laneCount, &variations);
}

SmallVector<enzyme::BatchOp>
BatchedFunctions::findReachableOps(func::FuncOp from) {
  SmallVector<enzyme::BatchOp> ops;
  SetVector<Operation *> reached;
  reached.insert(from);
  for (size_t next = 0; next < reached.size(); ++next)
    reached[next]->walk([&](Operation *op) {
      if (auto batchOp = dyn_cast<enzyme::BatchOp>(op))
        ops.push_back(batchOp);
      if (SymbolRefAttr name = enzyme::getInvokedFunction(op))
        if (Operation *callee = lookupSymbol(op, name, symbols))
          reached.insert(callee);
    });
  return ops;
}

/// Replaces the `enzyme.batch` ops that `from` reaches. Returns false, and does
/// nothing, if one of them is being replaced already: `from` batches itself.
FailureOr<bool> BatchedFunctions::replaceReachableOps(func::FuncOp from) {
  SmallVector<enzyme::BatchOp> ops = findReachableOps(from);
  if (llvm::any_of(ops, [&](Operation *op) { return inProgress.contains(op); }))
    return false;
  for (enzyme::BatchOp op : ops)
    if (!replaced.contains(op) && failed(replace(op)))
      return failure();
  return true;
}

FailureOr<func::FuncOp>
BatchedFunctions::request(Location loc, func::FuncOp original,
                          ArrayRef<int64_t> sizes,
                          const llvm::SmallBitVector &shared,
                          const llvm::SmallBitVector &sharedResults) {
  if (failed(checkSignature(loc, original, sizes, shared)))
    return failure();
  // Inner batches go first, and are then batched as the calls they became.
  FailureOr<bool> isSettled = replaceReachableOps(original);
  if (failed(isSettled))
    return failure();
  const FunctionVariations *variations = nullptr;
  if (*isSettled && isStructured(original))
    variations = &analyze(original, shared);
  if (failed(checkResults(loc, original, variations, sharedResults)))
    return failure();

  func::FuncOp batched =
      declare(original,
              enzyme::getBatchType(original.getFunctionType(), sizes, shared,
                                   sharedResults),
              sizes, variations);
  for (; !undefined.empty(); undefined.pop_front())
    if (failed(define(undefined.front())))
      return failure();
  return batched;
}

LogicalResult BatchedFunctions::replace(enzyme::BatchOp op) {
  auto callee =
      symbols.lookupNearestSymbolFrom<func::FuncOp>(op, op.getFnAttr());
  if (!callee)
    return op.emitError() << "can't batch " << op.getFnAttr()
                          << ": it is no func.func";
  inProgress.insert(op);
  FailureOr<func::FuncOp> batched =
      request(op.getLoc(), callee, op.getBatchShape(),
              op.getSharedOperands(callee.getFunctionType()),
              op.getSharedResults(callee.getFunctionType()));
  inProgress.erase(op);
  if (failed(batched))
    return failure();

  replaced.insert(op);
  IRRewriter(op).replaceOpWithNewOp<func::CallOp>(op, *batched, op.getInputs());
  return success();
}

LogicalResult BatchedFunctions::replaceAllIn(Operation *root) {
  SmallVector<enzyme::BatchOp> ops;
  root->walk([&](enzyme::BatchOp op) { ops.push_back(op); });
  for (enzyme::BatchOp op : ops)
    if (!replaced.contains(op) && failed(replace(op)))
      return failure();
  return success();
}

FailureOr<func::FuncOp>
createBatchedFunction(func::FuncOp function, ArrayRef<int64_t> sizes,
                      const llvm::SmallBitVector &shared,
                      SymbolTableCollection &symbols) {
  return BatchedFunctions(symbols).request(
      function.getLoc(), function, sizes, shared,
      llvm::SmallBitVector(function.getNumResults()));
}

LogicalResult replaceBatchOps(Operation *root, SymbolTableCollection &symbols) {
  return BatchedFunctions(symbols).replaceAllIn(root);
}

} // namespace pipeline_run::batch
