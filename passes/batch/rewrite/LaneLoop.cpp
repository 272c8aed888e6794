// The fallback for what no rule can batch: the lanes run one after another.
//
//                          %ys = scf.for %lane ... iter_args(%rows = %empty) {
//                            %x = tensor.extract %xs[%lane]
//   %y = call @f(%x)  =>     %y = call @f(%x)
//                            scf.yield (tensor.insert %y into %rows[%lane])
//                          }

#include "passes/batch/rewrite/LaneLoop.h"

#include "passes/analysis/Effects.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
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

/// Replaces `rowCast`, from a row of a buffer to the type that one lane
/// expects. The row lies at an offset that this type may not allow, and then
/// the users work on a copy. `b` stands at the end of the lane's work.
static void resolveCast(ImplicitLocOpBuilder &b,
                        UnrealizedConversionCastOp rowCast,
                        SymbolTableCollection &symbols) {
  Value view = rowCast.getOperand(0), buffer = rowCast.getResult(0);
  auto type = cast<MemRefType>(buffer.getType());
  ImplicitLocOpBuilder atStart(b.getLoc(), rowCast);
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
    if (EffectAnalysis(symbols).mayWriteThrough(buffer))
      memref::CopyOp::create(b, copy, view);
    memref::DeallocOp::create(b, copy);
    buffer.replaceAllUsesWith(atStart.createOrFold<memref::CastOp>(type, copy));
  }
  rowCast.erase();
}

namespace {
class LaneLoopBuilder {
public:
  LaneLoopBuilder(ImplicitLocOpBuilder &b, ArrayRef<LaneInput> inputs,
                  ArrayRef<LaneOutput> outputs,
                  function_ref<Values(ValueRange)> body)
      : b(b), inputs(inputs), outputs(outputs), body(body) {}

  Values build(OpFoldResult count, SymbolTableCollection &symbols) {
    Values batches =
        llvm::map_to_vector(outputs, [&](const LaneOutput &output) {
          return createUnsizedBatch(b, count, output.laneType);
        });
    bool areSized = llvm::all_of(outputs, [](const LaneOutput &output) {
      auto type = dyn_cast<ShapedType>(output.laneType);
      return !type || type.hasStaticShape();
    });
    if (areSized) {
      batches =
          createFor(b, count, batches, [&](Value lane, ValueRange carried) {
            return runLane(lane, carried);
          });
    } else {
      Value hasLanes = b.createOrFold<arith::CmpIOp>(
          arith::CmpIPredicate::ne, asValue(b, count), createIndex(b, 0));
      batches =
          createIf(b, hasLanes, batches, [&] { return buildPeeled(count); });
    }
    // Only now is the loop in the function, where its callees can be looked up.
    for (auto [rowCast, last] : rowCasts) {
      ImplicitLocOpBuilder atEnd(b.getLoc(), last);
      resolveCast(atEnd, rowCast, symbols);
    }
    return batches;
  }

private:
  /// Runs lane 0 ahead of the loop, to learn the dynamic sizes. Resizing within
  /// the loop would not survive `canonicalize`, which takes the shape that a
  /// loop starts with to be the shape that it keeps.
  Values buildPeeled(OpFoldResult count) {
    Value one = createIndex(b, 1);
    Values batches = runLane(createIndex(b, 0), {}, count);
    Value rest = b.createOrFold<arith::SubIOp>(asValue(b, count), one);
    return createFor(b, rest, batches, [&](Value index, ValueRange carried) {
      return runLane(arith::AddIOp::create(b, index, one), carried);
    });
  }

  /// Puts the outputs of `lane` into `batches`, or given `count`, into new
  /// ones.
  Values runLane(Value lane, ValueRange batches, OpFoldResult count = {}) {
    size_t firstCast = rowCasts.size();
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
      Value batch =
          count ? createRows(b, count, output.laneType, sizes) : batches[index];
      if (output.checkShape && !count)
        assertEqualSizes(b, sizes, getRowSizes(b, batch),
                         "batch: the shape of a result differs by lane");
      updated.push_back(writeRow(b, value, batch, lane));
    }
    // A constant marks the end, as the lane's last op may be such a cast.
    for (auto &[rowCast, last] : llvm::drop_begin(rowCasts, firstCast))
      last = createIndex(b, 0).getDefiningOp();
    return updated;
  }

  Value getArgument(const LaneInput &input, Value lane) {
    if (input.value.getType() == input.laneType)
      return input.value;
    Value argument = readRow(b, input.value, lane, input.laneType);
    if (argument.getType() == input.laneType)
      return argument;
    auto rowCast =
        UnrealizedConversionCastOp::create(b, input.laneType, argument);
    rowCasts.emplace_back(rowCast, nullptr);
    return rowCast.getResult(0);
  }

  ImplicitLocOpBuilder &b;
  ArrayRef<LaneInput> inputs;
  ArrayRef<LaneOutput> outputs;
  function_ref<Values(ValueRange)> body;
  /// The casts that `resolveCast` has yet to replace, each with the last op of
  /// its lane.
  SmallVector<std::pair<UnrealizedConversionCastOp, Operation *>> rowCasts;
};
} // namespace

Values createLaneLoop(ImplicitLocOpBuilder &b, OpFoldResult count,
                      ArrayRef<LaneInput> inputs, ArrayRef<LaneOutput> outputs,
                      SymbolTableCollection &symbols,
                      function_ref<Values(ValueRange)> body) {
  return LaneLoopBuilder(b, inputs, outputs, body).build(count, symbols);
}

} // namespace pipeline_run::batch
