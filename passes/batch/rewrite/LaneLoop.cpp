#include "passes/batch/rewrite/LaneLoop.h"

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

namespace {
class LaneLoopBuilder {
public:
  LaneLoopBuilder(ImplicitLocOpBuilder &b, ArrayRef<LaneInput> inputs,
                  ArrayRef<LaneOutput> outputs,
                  function_ref<Values(ValueRange)> body)
      : b(b), inputs(inputs), outputs(outputs), body(body) {}

  Values build(OpFoldResult count) {
    Values stacks = llvm::map_to_vector(outputs, [&](const LaneOutput &output) {
      return createUnsizedStack(b, count, output.laneType);
    });
    bool areSized = llvm::all_of(outputs, [](const LaneOutput &output) {
      auto type = dyn_cast<ShapedType>(output.laneType);
      return !type || type.hasStaticShape();
    });
    if (areSized) {
      stacks = createLoop(b, count, stacks, [&](Value lane, ValueRange sofar) {
        return runLane(lane, sofar);
      });
    } else {
      Value hasLanes = b.createOrFold<arith::CmpIOp>(
          arith::CmpIPredicate::ne, asValue(b, count), createIndex(b, 0));
      stacks =
          createIf(b, hasLanes, stacks, [&] { return buildPeeled(count); });
    }
    // Only now is the loop in the function, where its callees can be looked up.
    for (auto [standIn, last] : standIns) {
      ImplicitLocOpBuilder atEnd(b.getLoc(), last);
      provideBuffer(atEnd, standIn);
    }
    return stacks;
  }

private:
  /// Runs lane 0 ahead of the loop, to learn the dynamic sizes. Resizing within
  /// the loop would not survive `canonicalize`, which takes the shape that a
  /// loop starts with to be the shape that it keeps.
  Values buildPeeled(OpFoldResult count) {
    Value one = createIndex(b, 1);
    Values stacks = runLane(createIndex(b, 0), {}, count);
    Value rest = b.createOrFold<arith::SubIOp>(asValue(b, count), one);
    return createLoop(b, rest, stacks, [&](Value index, ValueRange sofar) {
      return runLane(arith::AddIOp::create(b, index, one), sofar);
    });
  }

  /// Puts the outputs of `lane` into `stacks`, or given `count`, into new ones.
  Values runLane(Value lane, ValueRange stacks, OpFoldResult count = {}) {
    size_t firstStandIn = standIns.size();
    Values values =
        body(llvm::map_to_vector(inputs, [&](const LaneInput &input) {
          return getArgument(input, lane);
        }));
    Values updated;
    for (auto [index, output, value] : llvm::enumerate(outputs, values)) {
      // A tensor may view a buffer that the lane goes on to overwrite or free.
      OpBuilder::InsertionGuard guard(b);
      if (isa<TensorType>(value.getType()))
        b.setInsertionPointAfterValue(value);
      Sizes sizes = getSizes(b, value);
      Value stack =
          count ? createStack(b, count, output.laneType, sizes) : stacks[index];
      if (output.checkShape && !count)
        assertEqualSizes(b, sizes, getLaneSizes(b, stack),
                         "batch: the shape of a result differs by lane");
      updated.push_back(insertLane(b, value, stack, lane));
    }
    // A constant marks the end, as the lane's last op may be a stand-in itself.
    for (auto &[standIn, last] : llvm::drop_begin(standIns, firstStandIn))
      last = createIndex(b, 0).getDefiningOp();
    return updated;
  }

  Value getArgument(const LaneInput &input, Value lane) {
    if (input.value.getType() == input.laneType)
      return input.value;
    Value argument = extractLane(b, input.value, lane, input.laneType);
    if (argument.getType() == input.laneType)
      return argument;
    auto standIn =
        UnrealizedConversionCastOp::create(b, input.laneType, argument);
    standIns.emplace_back(standIn, nullptr);
    return standIn.getResult(0);
  }

  ImplicitLocOpBuilder &b;
  ArrayRef<LaneInput> inputs;
  ArrayRef<LaneOutput> outputs;
  function_ref<Values(ValueRange)> body;
  /// The buffers yet to be provided, each with the last op of its lane.
  SmallVector<std::pair<UnrealizedConversionCastOp, Operation *>> standIns;
};
} // namespace

Values createLaneLoop(ImplicitLocOpBuilder &b, OpFoldResult count,
                      ArrayRef<LaneInput> inputs, ArrayRef<LaneOutput> outputs,
                      function_ref<Values(ValueRange)> body) {
  return LaneLoopBuilder(b, inputs, outputs, body).build(count);
}

} // namespace pipeline_run::batch
