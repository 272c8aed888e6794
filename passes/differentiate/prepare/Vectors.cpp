// Rewrites the `vector` ops that have no rule into those that have one:
//
//   vector.contract            =>   broadcasts, a product and a sum
//   vector.reduction <mul>     =>   a chain of arith.mulf
//   vector.mask %m { sum }     =>   the sum of (arith.select %m, ..., 0)
//   vector.gather              =>   a loop that loads one lane at a time

#include "passes/differentiate/rules/Vectors.h"
#include "passes/decompose/Scan.h"
#include "passes/differentiate/prepare/Prepare.h"
#include "passes/support/Arrays.h"
#include "passes/support/Index.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "llvm/ADT/TypeSwitch.h"

using namespace mlir;
using vector::CombiningKind;

namespace pipeline_run::differentiate {

static double getNeutralElement(CombiningKind kind) {
  switch (kind) {
  case CombiningKind::ADD:
    return -0.0;
  case CombiningKind::MUL:
    return 1;
  case CombiningKind::MAXIMUMF:
    return -HUGE_VAL;
  case CombiningKind::MINIMUMF:
    return HUGE_VAL;
  default:
    return NAN;
  }
}

/// Combines `start` with the `lanes` that `mask` selects, along `axes`. Both
/// `start` and `mask` may be null.
static Value reduceLanes(ImplicitLocOpBuilder &b, CombiningKind kind,
                         Value lanes, ArrayRef<int64_t> axes, Value start,
                         Value mask) {
  auto type = cast<VectorType>(lanes.getType());
  if (mask)
    lanes = arith::SelectOp::create(
        b, mask, lanes, createConstant(b, type, getNeutralElement(kind)));
  if (kind == CombiningKind::ADD && !axes.empty())
    return vector::MultiDimReductionOp::create(
        b, kind, lanes,
        start ? start : createConstant(b, type.getElementType(), -0.0), axes);

  // One row for each position along the axes.
  SmallVector<int64_t> order(axes), shape{1};
  for (auto [axis, size] : llvm::enumerate(type.getShape())) {
    if (llvm::is_contained(axes, axis)) {
      shape.front() *= size;
    } else {
      order.push_back(static_cast<int64_t>(axis));
      shape.push_back(size);
    }
  }
  if (!isIdentityPermutation(order))
    lanes = vector::TransposeOp::create(b, lanes, order);
  lanes = reshapeLanes(b, lanes, VectorType::get(shape, type.getElementType()));
  for (int64_t position : llvm::seq(shape.front())) {
    Value row = vector::ExtractOp::create(b, lanes, position);
    start = start ? vector::makeArithReduction(b, b.getLoc(), kind, start, row)
                  : row;
  }
  return start;
}

/// The products fill a vector whose first axes are those of the result.
static Value expandContraction(ImplicitLocOpBuilder &b,
                               vector::ContractionOp op, Value mask) {
  SmallVector<int64_t> bounds;
  op.getIterationBounds(bounds);
  auto getLoops = [&](unsigned operand) {
    AffineMap map = op.getIndexingMapsArray()[operand];
    return llvm::map_to_vector(
        llvm::seq(map.getNumResults()), [&](unsigned at) {
          return static_cast<int64_t>(map.getDimPosition(at));
        });
  };
  SetVector<int64_t> order(llvm::from_range, getLoops(2));
  auto summed =
      llvm::to_vector(llvm::seq<int64_t>(order.size(), bounds.size()));
  order.insert_range(llvm::seq<int64_t>(bounds.size()));
  SmallVector<int64_t> shape = applyPermutation(bounds, order.getArrayRef());
  SmallVector<int64_t> axisOfLoop =
      invertPermutationVector(order.getArrayRef());

  Values factors;
  for (unsigned operand : {0, 1}) {
    Value factor = op->getOperand(operand);
    Type wide = cast<VectorType>(factor.getType())
                    .clone(getElementTypeOrSelf(op.getAcc()));
    auto axes = llvm::map_to_vector(
        getLoops(operand), [&](int64_t loop) { return axisOfLoop[loop]; });
    factors.push_back(
        spreadLanes(b, createFloatCast(b, factor, wide), shape, axes));
  }
  return reduceLanes(
      b, op.getKind(), arith::MulFOp::create(b, factors[0], factors[1]), summed,
      op.getAcc(), mask ? spreadLanes(b, mask, shape, axisOfLoop) : mask);
}

static Value expandOuterProduct(ImplicitLocOpBuilder &b,
                                vector::OuterProductOp op, Value mask) {
  ArrayRef<int64_t> shape = op.getResultVectorType().getShape();
  Value column = spreadLanes(b, op.getLhs(), shape, {0});
  Value row = spreadLanes(b, op.getRhs(), shape,
                          SmallVector<int64_t>(shape.size() - 1, 1));
  Value product = arith::MulFOp::create(b, column, row);
  if (!op.getAcc())
    return product;
  return vector::makeArithReduction(b, b.getLoc(), op.getKind(), product,
                                    op.getAcc(), nullptr, mask);
}

/// The lane of `lanes` at `position` in row-major order.
static Value getLane(ImplicitLocOpBuilder &b, Value lanes, Value position) {
  auto type = cast<VectorType>(lanes.getType());
  Value flat = reshapeLanes(
      b, lanes,
      VectorType::get({type.getNumElements()}, type.getElementType()));
  return vector::ExtractOp::create(b, flat, OpFoldResult(position));
}

namespace {
/// The element that one lane of a load or a store touches.
struct LaneAddress {
  Values at;
  Value isEnabled;
};
} // namespace

/// Sets the address of a lane of a transfer, whose mask follows the order of
/// the array's axes.
static void locateInTransfer(ImplicitLocOpBuilder &b,
                             VectorTransferOpInterface op, Value lane,
                             LaneAddress &address) {
  ArrayRef<int64_t> shape = op.getVectorType().getShape();
  SmallVector<int64_t> strides = computeStrides(shape);
  Sizes sizes = getSizes(b, op.getBase());
  Index inMask;
  for (auto [axis, at] : llvm::enumerate(address.at)) {
    auto dim =
        op.getPermutationMap().getResultPosition(b.getAffineDimExpr(axis));
    if (!dim)
      continue;
    Index offset = Index(b, lane) / strides[*dim] % shape[*dim];
    inMask = inMask * shape[*dim] + offset;
    at = (Index(b, at) + offset).materialize(b);
    address.isEnabled = arith::AndIOp::create(
        b, address.isEnabled,
        arith::CmpIOp::create(b, arith::CmpIPredicate::ult, at,
                              asValue(b, sizes[axis])));
  }
  if (op.getMask())
    address.isEnabled = arith::AndIOp::create(
        b, address.isEnabled, getLane(b, op.getMask(), inMask.materialize(b)));
}

/// `enabledSoFar` counts the lanes before `lane` that the mask selects.
template <typename Op>
static LaneAddress locate(ImplicitLocOpBuilder &b, Op op, Value lane,
                          Value enabledSoFar) {
  constexpr bool isIndexed =
      llvm::is_one_of<Op, vector::GatherOp, vector::ScatterOp>::value;
  LaneAddress address{{}, arith::ConstantIntOp::create(b, 1, /*width=*/1)};
  if constexpr (isIndexed)
    address.at = op.getOffsets();
  else
    address.at = op.getIndices();
  if (auto transfer = dyn_cast<VectorTransferOpInterface>(*op)) {
    locateInTransfer(b, transfer, lane, address);
    return address;
  }

  if constexpr (requires { op.getMask(); })
    address.isEnabled = getLane(b, op.getMask(), lane);
  Values offsets;
  if constexpr (isIndexed) {
    offsets = {getValueOrCreateCastToIndexLike(
        b, b.getLoc(), b.getIndexType(), getLane(b, op.getIndices(), lane))};
  } else if (isa<vector::ExpandLoadOp, vector::CompressStoreOp>(*op)) {
    offsets = {enabledSoFar};
  } else {
    ArrayRef<int64_t> shape = op.getVectorType().getShape();
    for (auto [size, stride] : llvm::zip(shape, computeStrides(shape)))
      offsets.push_back((Index(b, lane) / stride % size).materialize(b));
  }
  for (auto [at, offset] :
       llvm::zip(llvm::reverse(address.at), llvm::reverse(offsets)))
    at = arith::AddIOp::create(b, at, offset);
  return address;
}

/// Runs `touch` on the lanes that are enabled. It maps the lane, its address
/// and `state`, a vector or an array, to the next state.
template <typename Op>
static Value forEachLane(ImplicitLocOpBuilder &b, Op op, Value state,
                         function_ref<Value(Value, ValueRange, Value)> touch) {
  Values inits{createIndex(b, 0)};
  if (!isReference(state))
    inits.push_back(state);
  OpFoldResult count = b.getIndexAttr(op.getVectorType().getNumElements());
  Values ends = createFor(b, count, inits, [&](Value lane, ValueRange carried) {
    LaneAddress address = locate(b, op, lane, carried[0]);
    return createIf(b, address.isEnabled, carried, [&] {
      Values next{
          (Index(b, carried[0]) + 1).materialize(b),
          touch(lane, address.at, isReference(state) ? state : carried[1])};
      next.truncate(carried.size());
      return next;
    });
  });
  return isReference(state) ? Value() : ends[1];
}

/// What a load gives in the lanes that it doesn't touch, or null.
template <typename Op>
static Value getFallback(Op op) {
  if constexpr (requires { op.getPadding(); })
    return op.getPadding();
  if constexpr (requires { op.getPassThru(); })
    return op.getPassThru();
  return {};
}

template <typename Op>
static Value accessByLanes(ImplicitLocOpBuilder &b, Op op) {
  if constexpr (requires { op.getValueToStore(); }) {
    return forEachLane(
        b, op, op.getBase(), [&](Value lane, ValueRange at, Value array) {
          return writeElement(b, getLane(b, op.getValueToStore(), lane), array,
                              at);
        });
  } else {
    VectorType type = op.getVectorType();
    VectorType flat =
        VectorType::get({type.getNumElements()}, type.getElementType());
    Value fallback = getFallback(op);
    Value loaded = forEachLane(
        b, op,
        fallback ? reshapeLanes(b, fallback, flat) : createConstant(b, flat, 0),
        [&](Value lane, ValueRange at, Value lanes) {
          return vector::InsertOp::create(b, readElement(b, op.getBase(), at),
                                          lanes, OpFoldResult(lane));
        });
    return reshapeLanes(b, loaded, type);
  }
}

/// Whether the rule for whole vectors would be wrong or imprecise for `op`.
template <typename Op>
static bool needsLanes(Op op, const ActivityAnalysis &activity) {
  Type element = getElementTypeOrSelf(op.getBase());
  bool isNarrowBuffer =
      isReference(op.getBase()) && element != getCotangentType(element);
  auto read = dyn_cast<vector::TransferReadOp>(*op);
  bool masksOneElement =
      read && read.getMask() && read.getPermutationMap().isConstant();
  return isNarrowBuffer || masksOneElement || isDiscrete(element) ||
         activity.isActive(getFallback(op));
}

/// Emits the result of an op, if it has one, under a mask that may be null.
using MaskedExpansion = std::function<Value(ImplicitLocOpBuilder &, Value)>;

static MaskedExpansion findVectorExpansion(Operation *op, bool isMasked,
                                           const ActivityAnalysis &activity) {
  using Builder = ImplicitLocOpBuilder;
  auto byLanes = [](auto access) -> MaskedExpansion {
    return [=](Builder &b, Value) { return accessByLanes(b, access); };
  };
  return llvm::TypeSwitch<Operation *, MaskedExpansion>(op)
      .Case([](vector::ContractionOp op) {
        return [=](Builder &b, Value mask) {
          return expandContraction(b, op, mask);
        };
      })
      .Case([](vector::OuterProductOp op) {
        return [=](Builder &b, Value mask) {
          return expandOuterProduct(b, op, mask);
        };
      })
      .Case<vector::ReductionOp, vector::MultiDimReductionOp>(
          [&](auto op) -> MaskedExpansion {
            if (op.getKind() == CombiningKind::ADD && !isMasked)
              return {};
            SmallVector<int64_t> axes(op.getSourceVectorType().getRank());
            if constexpr (requires { op.getReductionDims(); })
              axes.assign(op.getReductionDims());
            llvm::sort(axes);
            return [=](Builder &b, Value mask) mutable {
              return reduceLanes(b, op.getKind(), op->getOperand(0), axes,
                                 op.getAcc(), mask);
            };
          })
      .Case<vector::GatherOp, vector::ScatterOp, vector::ExpandLoadOp,
            vector::CompressStoreOp>(byLanes)
      .Case<vector::LoadOp, vector::StoreOp, vector::MaskedLoadOp,
            vector::MaskedStoreOp, vector::TransferReadOp,
            vector::TransferWriteOp>([&](auto access) {
        return needsLanes(access, activity) && !holdsVectors(access.getBase())
                   ? byLanes(access)
                   : MaskedExpansion();
      })
      .Default(MaskedExpansion());
}

/// Makes the mask around a transfer or a gather one of its operands.
static Value moveMaskIntoAccess(ImplicitLocOpBuilder &b,
                                vector::MaskOp masked) {
  Operation *access = b.clone(*masked.getMaskableOp());
  if (auto read = dyn_cast<vector::TransferReadOp>(access))
    read.getMaskMutable().assign(masked.getMask());
  if (auto write = dyn_cast<vector::TransferWriteOp>(access))
    write.getMaskMutable().assign(masked.getMask());
  if (auto gather = dyn_cast<vector::GatherOp>(access))
    gather.getMaskMutable().assign(masked.getMask());
  return access->getNumResults() ? access->getResult(0) : Value();
}

Expansion getVectorExpansion(Operation *op, const ActivityAnalysis &activity) {
  if (auto scan = dyn_cast<vector::ScanOp>(op))
    return [scan] {
      IRRewriter rewriter(scan);
      decompose(scan, rewriter);
    };

  auto masked = dyn_cast<vector::MaskOp>(op);
  Operation *inner = masked ? masked.getMaskableOp() : op;
  MaskedExpansion expansion;
  if (!inner && masked->getNumResults() == 1)
    expansion = [op](auto &, Value) {
      return op->getRegion(0).front().back().getOperand(0);
    };
  else if (masked &&
           isa_and_present<VectorTransferOpInterface, vector::GatherOp>(inner))
    expansion = [masked](auto &b, Value) {
      return moveMaskIntoAccess(b, masked);
    };
  else if (inner)
    expansion = findVectorExpansion(inner, bool(masked), activity);
  if (!expansion)
    return {};
  return [=]() mutable {
    ImplicitLocOpBuilder b(op->getLoc(), op);
    Value result = expansion(b, masked ? masked.getMask() : Value());
    if (masked && masked.getPassthru())
      result = arith::SelectOp::create(b, masked.getMask(), result,
                                       masked.getPassthru());
    if (result)
      op->getResult(0).replaceAllUsesWith(result);
    op->erase();
  };
}

} // namespace pipeline_run::differentiate
