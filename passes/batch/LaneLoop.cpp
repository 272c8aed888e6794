#include "passes/batch/LaneLoop.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;

namespace pipeline_run::batch {

void assertEqualSizes(ImplicitLocOpBuilder &b, ArrayRef<OpFoldResult> sizes,
                      ArrayRef<OpFoldResult> expected, const Twine &message) {
  for (auto [size, other] : llvm::zip_equal(sizes, expected)) {
    if (isa<Attribute>(size))
      continue;
    Value isEqual = arith::CmpIOp::create(b, arith::CmpIPredicate::eq,
                                          cast<Value>(size), asValue(b, other));
    cf::AssertOp::create(b, isEqual, message.str());
  }
}

static bool acceptsAnyLayout(Operation *user) {
  return isa<affine::AffineLoadOp, affine::AffineStoreOp, linalg::LinalgOp,
             memref::CopyOp, memref::DimOp, memref::LoadOp, memref::StoreOp>(
      user);
}

/// The argument of the callee that `use` reaches, if the callee has a body.
static Value findCalleeArgument(OpOperand &use) {
  auto call = dyn_cast<func::CallOp>(use.getOwner());
  if (!call)
    return {};
  auto callee = SymbolTable::lookupNearestSymbolFrom<func::FuncOp>(
      call, call.getCalleeAttr());
  if (callee.isDeclaration())
    return {};
  return callee.getArgument(use.getOperandNumber());
}

/// Whether anything may write to `buffer`, through views and calls too.
static bool mayBeWritten(Value buffer) {
  SetVector<Value> aliases;
  aliases.insert(buffer);
  for (size_t next = 0; next < aliases.size(); ++next) {
    Value alias = aliases[next];
    for (OpOperand &use : alias.getUses()) {
      Operation *user = use.getOwner();
      if (Value argument = findCalleeArgument(use))
        aliases.insert(argument);
      else if (!isa<MemoryEffectOpInterface>(user) ||
               user->hasTrait<OpTrait::IsTerminator>() ||
               hasEffect<MemoryEffects::Write>(user, alias))
        return true;
      for (Value result : user->getResults())
        if (!isScalar(result.getType()) && !isa<TensorType>(result.getType()))
          aliases.insert(result);
    }
  }
  return false;
}

/// Gives the users of `standIn` the lane that it stands for. The lane lies at
/// an offset that their type may not allow, and then they work on a copy. The
/// builder stands at the end of the lane's work.
static void provideBuffer(ImplicitLocOpBuilder &b,
                          UnrealizedConversionCastOp standIn) {
  Value view = standIn.getOperand(0), buffer = standIn.getResult(0);
  auto type = cast<MemRefType>(buffer.getType());
  ImplicitLocOpBuilder atStart(b.getLoc(), standIn);
  if (llvm::all_of(buffer.getUsers(), acceptsAnyLayout)) {
    buffer.replaceAllUsesWith(view);
  } else if (!type.getLayout().isIdentity() &&
             ShapedType::isDynamic(type.getStridesAndOffset().second)) {
    buffer.replaceAllUsesWith(memref::CastOp::create(atStart, type, view));
  } else {
    Value copy =
        memref::AllocOp::create(atStart, getSizes(atStart, view),
                                type.getElementType(), type.getMemorySpace());
    memref::CopyOp::create(atStart, view, copy);
    // A buffer that is only read may lie in read-only memory.
    if (mayBeWritten(buffer))
      memref::CopyOp::create(b, copy, view);
    memref::DeallocOp::create(b, copy);
    buffer.replaceAllUsesWith(atStart.createOrFold<memref::CastOp>(type, copy));
  }
  standIn.erase();
}

/// Puts `value` into `stack`, which takes its dynamic sizes from lane 0.
static Value storeOutput(ImplicitLocOpBuilder &b, const LaneOutput &output,
                         Value value, Value stack, Value lane) {
  Sizes sizes = getSizes(b, value);
  Value isFirst = arith::CmpIOp::create(b, arith::CmpIPredicate::eq, lane,
                                        createIndex(b, 0));
  stack = sizeStack(b, stack, isFirst, output.laneType, sizes);
  if (output.checkShape)
    assertEqualSizes(b, sizes, getLaneSizes(b, stack),
                     "batch: the shape of a result differs by lane");
  return insertLane(b, value, stack, lane);
}

Values createLaneLoop(ImplicitLocOpBuilder &b, OpFoldResult count,
                      ArrayRef<LaneInput> inputs, ArrayRef<LaneOutput> outputs,
                      function_ref<Values(ValueRange)> body) {
  Values stacks = llvm::map_to_vector(outputs, [&](const LaneOutput &output) {
    return createUnsizedStack(b, count, output.laneType);
  });
  SmallVector<UnrealizedConversionCastOp> standIns;
  Values results =
      createLoop(b, count, stacks, [&](Value lane, ValueRange sofar) {
        Values arguments;
        for (auto [value, type] : inputs) {
          Value argument = value.getType() == type
                               ? value
                               : extractLane(b, value, lane, type);
          if (argument.getType() != type) {
            standIns.push_back(
                UnrealizedConversionCastOp::create(b, type, argument));
            argument = standIns.back().getResult(0);
          }
          arguments.push_back(argument);
        }
        Values values = body(arguments), updated;
        for (auto [output, value, stack] :
             llvm::zip_equal(outputs, values, sofar))
          updated.push_back(storeOutput(b, output, value, stack, lane));
        return updated;
      });

  // Only now is the loop in the function, where its callees can be looked up.
  for (UnrealizedConversionCastOp standIn : standIns) {
    ImplicitLocOpBuilder atEnd(b.getLoc(),
                               standIn->getBlock()->getTerminator());
    provideBuffer(atEnd, standIn);
  }
  return results;
}

} // namespace pipeline_run::batch
