// Replaces tensors with buffers, from the top of a function down. A tensor that
// has been dealt with is the `to_tensor` of its buffer, so each op finds the
// exact types of its operands at hand.
//
// Ordinary ops rewrite themselves. Functions and control flow only pass tensors
// on, so their types are changed in place:
//
//   %r = scf.for iter_args(%x = %t)        %m = scf.for iter_args(%y = %buffer)
//     ...                             =>     %x = to_tensor %y
//                                            ...
//                                          %r = to_tensor %m

#include "passes/bufferize/rewrite/Rewrite.h"

#include "passes/analysis/ControlFlow.h"
#include "passes/bufferize/Tensors.h"
#include "passes/bufferize/analysis/Accesses.h"
#include "passes/bufferize/rewrite/Identities.h"

#include "mlir/Analysis/TopologicalSortUtils.h"
#include "mlir/Dialect/Bufferization/IR/BufferizableOpInterface.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using namespace mlir::bufferization;

namespace pipeline_run::bufferize {

/// `type` with a row-major buffer for each tensor, in function types too.
static Type getRowMajorType(Type type) {
  if (auto tensor = dyn_cast<TensorType>(type))
    return getMemRefTypeWithStaticIdentityLayout(tensor);
  auto function = dyn_cast<FunctionType>(type);
  if (!function)
    return type;
  return function.clone(
      llvm::map_to_vector(function.getInputs(), getRowMajorType),
      llvm::map_to_vector(function.getResults(), getRowMajorType));
}

void rewriteSignature(FunctionOpInterface function) {
  auto type =
      dyn_cast<FunctionType>(getRowMajorType(function.getFunctionType()));
  if (!type || type == function.getFunctionType())
    return;
  SmallVector<Type> inputs(type.getInputs());
  for (auto [index, input] : llvm::enumerate(inputs)) {
    function.removeArgAttr(index, BufferizationDialect::kWritableAttrName);
    if (auto layout = dyn_cast_if_present<MemRefLayoutAttrInterface>(
            function.removeArgAttr(
                index, BufferizationDialect::kBufferLayoutAttrName)))
      input = MemRefType(
          MemRefType::Builder(cast<MemRefType>(input)).setLayout(layout));
  }
  function.setType(type.clone(inputs, type.getResults()));
}

namespace {
class BodyRewriter : RewriterBase::Listener {
public:
  BodyRewriter(Operation *unit, const CallAnalysis &calls)
      : unit(unit), calls(calls), identities(unit),
        rewriter(unit->getContext(), this) {}

  LogicalResult run();

private:
  LogicalResult rewriteRegions(Operation *op);
  LogicalResult rewrite(Operation *op);
  LogicalResult rewriteOrdinary(Operation *op);
  LogicalResult rewriteCall(CallOpInterface call);
  LogicalResult rewriteControlFlow(Operation *op);
  LogicalResult forwardBuffers(Operation *op);
  LogicalResult removeConversions();

  Type chooseType(Value input, Operation *op);
  Type getTypeOfBuffer(Value tensor);
  void retype(Value value, Type type);
  LogicalResult passBuffer(OpOperand &operand, Type type);

  void notifyOperationInserted(Operation *op,
                               OpBuilder::InsertPoint from) override {
    if (!from.isSet())
      created.push_back(op);
  }
  void notifyOperationErased(Operation *op) override {
    llvm::erase(created, op);
  }

  Operation *unit;
  const CallAnalysis &calls;
  Identities identities;
  BufferizationOptions options;
  BufferizationState state;
  IRRewriter rewriter;
  /// What the rewrite of one op has made, which may be on tensors again.
  SmallVector<Operation *> created;
};
} // namespace

LogicalResult BodyRewriter::run() {
  if (auto function = dyn_cast<FunctionOpInterface>(unit)) {
    for (auto [argument, type] :
         llvm::zip(function.getArguments(), function.getArgumentTypes()))
      retype(argument, type);
    for (Block &block : llvm::drop_begin(function.getFunctionBody()))
      for (BlockArgument argument : block.getArguments())
        retype(argument, getRowMajorType(argument.getType()));
  }
  return success(succeeded(rewriteRegions(unit)) &&
                 succeeded(removeConversions()));
}

Type BodyRewriter::getTypeOfBuffer(Value tensor) {
  return getBufferType(tensor, options, state).value_or(BufferLikeType());
}

/// Gives a block argument or a result its new type, unseen by its users.
void BodyRewriter::retype(Value value, Type type) {
  Type old = value.getType();
  value.setType(type);
  if (!isa<TensorType>(old))
    return;
  OpBuilder builder(value.getContext());
  builder.setInsertionPointAfterValue(value);
  auto tensor = ToTensorOp::create(builder, value.getLoc(), old, value);
  value.replaceAllUsesExcept(tensor, tensor);
}

/// Replaces a tensor operand with its buffer, as a `type`. That takes a copy if
/// the layouts differ, which is as good as the original.
LogicalResult BodyRewriter::passBuffer(OpOperand &operand, Type type) {
  if (!isTensor(operand.get()))
    return success();
  Operation *op = operand.getOwner();
  rewriter.setInsertionPoint(op);
  FailureOr<Value> buffer = getBuffer(rewriter, operand.get(), options, state);
  if (succeeded(buffer) && buffer->getType() != type) {
    if (auto ranked = dyn_cast<MemRefType>(type))
      buffer = castOrReallocMemRefValue(rewriter, *buffer, ranked, options);
    else
      buffer = memref::CastOp::create(rewriter, op->getLoc(), type, *buffer)
                   .getResult();
  }
  if (failed(buffer))
    return emitError(op->getLoc())
           << "cannot bufferize '" << op->getName() << "': operand "
           << operand.getOperandNumber() << " cannot become a " << type;
  operand.set(*buffer);
  return success();
}

LogicalResult BodyRewriter::rewriteRegions(Operation *op) {
  for (Region &region : op->getRegions())
    for (Block *block : getBlocksSortedByDominance(region))
      for (Operation &child : llvm::make_early_inc_range(*block))
        if (!isa<FunctionOpInterface>(child) && failed(rewrite(&child)))
          return failure();
  return success();
}

LogicalResult BodyRewriter::rewrite(Operation *op) {
  for (Value result : op->getResults())
    if (isa<FunctionType>(result.getType()))
      result.setType(getRowMajorType(result.getType()));
  if (auto call = dyn_cast<CallOpInterface>(op))
    return rewriteCall(call);
  // Results are row-major, and so is the buffer whose elements the offsets of a
  // gather count.
  if (isa<vector::GatherOp>(op) ||
      (op->getParentOp() == unit && op->hasTrait<OpTrait::ReturnLike>())) {
    for (OpOperand &operand : op->getOpOperands())
      if (failed(passBuffer(operand, getRowMajorType(operand.get().getType()))))
        return failure();
    return success();
  }
  if (isa<BranchOpInterface>(op))
    return forwardBuffers(op);
  // The op around a terminator decides on the types that it passes.
  if (forwardsTensors(op))
    return success(op->hasTrait<OpTrait::IsTerminator>() ||
                   succeeded(rewriteControlFlow(op)));
  return success(succeeded(rewriteRegions(op)) &&
                 succeeded(rewriteOrdinary(op)));
}

LogicalResult BodyRewriter::rewriteOrdinary(Operation *op) {
  if (!hasTensors(op) || isa<ToTensorOp>(op))
    return success();
  created.clear();
  rewriter.setInsertionPoint(op);
  OperationName name = op->getName();
  Location loc = op->getLoc();
  auto bufferizable = dyn_cast<BufferizableOpInterface>(op);
  if (!bufferizable || failed(bufferizable.bufferize(rewriter, options, state)))
    return emitError(loc) << "cannot bufferize '" << name << "'";
  for (Operation *part : std::exchange(created, {}))
    if (!isa<ToBufferOp>(part) && failed(rewriteOrdinary(part)))
      return failure();
  return success();
}

LogicalResult BodyRewriter::rewriteCall(CallOpInterface call) {
  FunctionOpInterface callee = calls.getCallee(call);
  for (auto [index, argument] : llvm::enumerate(call.getArgOperandsMutable()))
    if (isTensor(argument.get()) &&
        failed(passBuffer(argument,
                          callee ? callee.getArgumentTypes()[index]
                                 : getRowMajorType(argument.get().getType()))))
      return failure();
  for (Value result : call->getResults())
    retype(result, getRowMajorType(result.getType()));
  return success();
}

/// The type for a block argument or a result of `op`.
///
/// A tensor that a loop updates in place keeps the layout of its init, which
/// may be a tile. Any other that it carries is row-major. The result of a
/// branch admits any layout if its alternatives differ.
Type BodyRewriter::chooseType(Value input, Operation *op) {
  if (OpOperand *init = identities.getInvariantInit(input))
    return getTypeOfBuffer(init->get());
  auto tensor = dyn_cast<TensorType>(input.getType());
  if (!tensor || isSequentialLoop(op) || isa<BlockArgument>(input))
    return getRowMajorType(input.getType());
  auto types =
      llvm::map_to_vector(getIncomingOperands(input), [&](OpOperand *yielded) {
        return getTypeOfBuffer(yielded->get());
      });
  if (!types.empty() && llvm::all_equal(types))
    return types.front();
  return getMemRefTypeWithFullyDynamicLayout(tensor);
}

LogicalResult BodyRewriter::forwardBuffers(Operation *op) {
  for (const ControlFlowEdge &edge : getEdgesFrom(op))
    for (auto [index, input] : llvm::enumerate(edge.inputs))
      if (failed(passBuffer(edge.operands.getBase()[index], input.getType())))
        return failure();
  return success();
}

LogicalResult BodyRewriter::rewriteControlFlow(Operation *op) {
  for (Region &region : op->getRegions())
    for (Block &block : region)
      for (BlockArgument argument : block.getArguments())
        retype(argument, chooseType(argument, op));
  if (failed(rewriteRegions(op)))
    return failure();
  for (Value result : op->getResults())
    retype(result, chooseType(result, op));

  for (Region &region : op->getRegions())
    for (Block &block : region)
      if (hasTensors(&block.back()) && failed(forwardBuffers(&block.back())))
        return failure();
  return hasTensors(op) ? forwardBuffers(op) : success();
}

/// By now each `to_buffer` takes a `to_tensor`, which has no other kind of use.
LogicalResult BodyRewriter::removeConversions() {
  SmallVector<Operation *> conversions;
  walkUnit(unit, [&](Operation *op) {
    if (isa<ToBufferOp, ToTensorOp>(op))
      conversions.push_back(op);
  });
  rewriter.setListener(nullptr);
  for (Operation *&op : conversions)
    if (auto conversion = dyn_cast<ToBufferOp>(op)) {
      rewriter.setInsertionPoint(std::exchange(op, nullptr));
      if (failed(foldToBufferToTensorPair(rewriter, conversion, options)))
        return emitError(conversion.getLoc())
               << "cannot bufferize this tensor as a " << conversion.getType();
    }
  for (Operation *op : conversions)
    if (op && op->use_empty())
      op->erase();
  return success();
}

LogicalResult rewriteBody(Operation *unit, const CallAnalysis &calls) {
  return BodyRewriter(unit, calls).run();
}

} // namespace pipeline_run::bufferize
