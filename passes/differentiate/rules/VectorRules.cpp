// The linear ops of the `vector` dialect. Forwards, each is repeated on the
// tangents. Its adjoint is its transpose, which is again a vector op:
//
//   vector.broadcast       <=>   vector.multi_reduction <add>
//   vector.extract         <=>   vector.insert
//   vector.transfer_read   <=>   vector.transfer_write
//
// prepare/Vectors.cpp rewrites the other ops into these and into arithmetic.

#include "passes/differentiate/rules/Rules.h"
#include "passes/differentiate/rules/Vectors.h"
#include "passes/differentiate/sweeps/ReverseSweep.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;

namespace pipeline_run::differentiate {

Value reshapeLanes(ImplicitLocOpBuilder &b, Value value, Type like) {
  auto from = dyn_cast<VectorType>(value.getType());
  auto to = dyn_cast<VectorType>(like);
  if (to)
    to = to.clone(getElementTypeOrSelf(value));
  if (from == to)
    return value;
  if (!from)
    return vector::BroadcastOp::create(b, to, value);
  if (!to)
    return vector::ExtractOp::create(b, value,
                                     SmallVector<int64_t>(from.getRank()));
  return vector::ShapeCastOp::create(b, to, value);
}

Value spreadLanes(ImplicitLocOpBuilder &b, Value value, ArrayRef<int64_t> shape,
                  ArrayRef<int64_t> axes) {
  // A broadcast adds its axes in front.
  auto order = llvm::filter_to_vector(
      llvm::seq<int64_t>(shape.size()),
      [&](int64_t axis) { return !llvm::is_contained(axes, axis); });
  llvm::append_range(order, axes);
  auto type = VectorType::get(applyPermutation(shape, order),
                              getElementTypeOrSelf(value));
  if (value.getType() != type)
    value = vector::BroadcastOp::create(b, type, value);
  if (isIdentityPermutation(order))
    return value;
  return vector::TransposeOp::create(b, value, invertPermutationVector(order));
}

/// Sums `lanes` along the axes in `isSummed`, and gives that the shape of
/// `like`.
static Value sumLanes(ImplicitLocOpBuilder &b, Value lanes,
                      ArrayRef<bool> isSummed, Type like) {
  auto type = cast<VectorType>(lanes.getType());
  SmallVector<int64_t> kept;
  for (auto [size, summed] : llvm::zip_equal(type.getShape(), isSummed))
    if (!summed)
      kept.push_back(size);
  if (kept.size() < isSummed.size()) {
    Type sum = kept.empty()
                   ? type.getElementType()
                   : Type(VectorType::get(kept, type.getElementType()));
    lanes = vector::MultiDimReductionOp::create(
        b, lanes, createConstant(b, sum, 0), isSummed,
        vector::CombiningKind::ADD);
  }
  return reshapeLanes(b, lanes, like);
}

/// Adds `term` to the part of the cotangent of `whole` at `position`.
static void addToLanes(ReverseSweep &sweep, Value whole,
                       ArrayRef<OpFoldResult> position, Value term) {
  if (!sweep.carries(whole))
    return;
  ImplicitLocOpBuilder &b = sweep.builder;
  Value sum = sweep.take(whole);
  if (sum)
    term = createAdd(b, vector::ExtractOp::create(b, sum, position), term);
  else
    sum = sweep.takeOrZero(whole);
  sweep.accumulate(whole, vector::InsertOp::create(b, term, sum, position));
}

static Sizes getLanePosition(Builder &b, VectorType type, int64_t lane) {
  return getAsIndexOpFoldResult(
      b.getContext(), delinearize(lane, computeStrides(type.getShape())));
}

static SmallVector<int64_t> asIntegers(ArrayAttr attribute) {
  return extractFromIntegerArrayAttr<int64_t>(attribute);
}

static void reverseBroadcast(ReverseSweep &sweep, vector::BroadcastOp op,
                             Value d) {
  ArrayRef<int64_t> shape = op.getResultVectorType().getShape();
  SmallVector<bool> isSummed(shape.size(), true);
  if (auto source = dyn_cast<VectorType>(op.getSourceType()))
    for (auto [summed, from, to] :
         llvm::zip(llvm::reverse(isSummed), llvm::reverse(source.getShape()),
                   llvm::reverse(shape)))
      summed = from != to;
  sweep.accumulate(op.getSource(),
                   sumLanes(sweep.builder, d, isSummed, op.getSourceType()));
}

static void reverseSum(ReverseSweep &sweep, vector::ReductionOp op, Value d) {
  if (op.getAcc())
    sweep.accumulate(op.getAcc(), d);
  sweep.accumulate(
      op.getVector(),
      spreadLanes(sweep.builder, d, op.getSourceVectorType().getShape(), {}));
}

static void reverseSums(ReverseSweep &sweep, vector::MultiDimReductionOp op,
                        Value d) {
  VectorType type = op.getSourceVectorType();
  auto kept = llvm::filter_to_vector(llvm::seq(type.getRank()), [&](auto axis) {
    return !llvm::is_contained(op.getReductionDims(), axis);
  });
  sweep.accumulate(op.getAcc(), d);
  sweep.accumulate(op.getSource(),
                   spreadLanes(sweep.builder, d, type.getShape(), kept));
}

static void reverseLaneExtract(ReverseSweep &sweep, vector::ExtractOp op,
                               Value d) {
  addToLanes(sweep, op.getSource(), op.getMixedPosition(), d);
}

static void reverseLaneInsert(ReverseSweep &sweep, vector::InsertOp op,
                              Value d) {
  ImplicitLocOpBuilder &b = sweep.builder;
  Value part = vector::ExtractOp::create(b, d, op.getMixedPosition());
  sweep.accumulate(op.getValueToStore(),
                   reshapeLanes(b, part, op.getValueToStoreType()));
  sweep.accumulate(op.getDest(), vector::InsertOp::create(
                                     b, createConstant(b, part.getType(), 0), d,
                                     op.getMixedPosition()));
}

static void reverseStridedExtract(ReverseSweep &sweep,
                                  vector::ExtractStridedSliceOp op, Value d) {
  ImplicitLocOpBuilder &b = sweep.builder;
  VectorType type = op.getSourceVectorType();
  SmallVector<int64_t> offsets = asIntegers(op.getOffsets());
  offsets.resize(type.getRank());
  sweep.accumulate(op.getSource(),
                   vector::InsertStridedSliceOp::create(
                       b, d, createConstant(b, getCotangentType(type), 0),
                       offsets, SmallVector<int64_t>(offsets.size(), 1)));
}

static void reverseStridedInsert(ReverseSweep &sweep,
                                 vector::InsertStridedSliceOp op, Value d) {
  ImplicitLocOpBuilder &b = sweep.builder;
  VectorType type = op.getSourceVectorType();
  SmallVector<int64_t> offsets = asIntegers(op.getOffsets());
  SmallVector<int64_t> ones(offsets.size(), 1), sizes = ones;
  llvm::copy(type.getShape(), sizes.end() - type.getRank());
  Value part =
      vector::ExtractStridedSliceOp::create(b, d, offsets, sizes, ones);
  sweep.accumulate(op.getValueToStore(), reshapeLanes(b, part, type));
  sweep.accumulate(op.getDest(), vector::InsertStridedSliceOp::create(
                                     b, createConstant(b, part.getType(), 0), d,
                                     offsets, ones));
}

static void reverseShuffle(ReverseSweep &sweep, vector::ShuffleOp op, Value d) {
  ImplicitLocOpBuilder &b = sweep.builder;
  bool hasRows = op.getV1VectorType().getRank() > 0;
  int64_t split = hasRows ? op.getV1VectorType().getDimSize(0) : 1;
  for (auto [to, from] : llvm::enumerate(op.getMask())) {
    // A negative entry gives poison.
    if (from < 0)
      continue;
    Sizes position(hasRows, b.getIndexAttr(from < split ? from : from - split));
    addToLanes(sweep, from < split ? op.getV1() : op.getV2(), position,
               vector::ExtractOp::create(b, d, static_cast<int64_t>(to)));
  }
}

static void reverseFromLanes(ReverseSweep &sweep, vector::FromElementsOp op,
                             Value d) {
  ImplicitLocOpBuilder &b = sweep.builder;
  for (auto [lane, element] : llvm::enumerate(op.getElements()))
    sweep.accumulate(element,
                     vector::ExtractOp::create(
                         b, d, getLanePosition(b, op.getType(), lane)));
}

static void reverseToLanes(ReverseSweep &sweep, vector::ToElementsOp op) {
  sweep.accumulate(
      op.getSource(),
      vector::FromElementsOp::create(sweep.builder,
                                     getCotangentType(op.getSource().getType()),
                                     sweep.takeAll(op.getElements())));
}

static void reverseInterleave(ReverseSweep &sweep, vector::InterleaveOp op,
                              Value d) {
  auto halves = vector::DeinterleaveOp::create(sweep.builder, d);
  for (auto [operand, half] : llvm::zip(op->getOperands(), halves.getResults()))
    sweep.accumulate(operand,
                     reshapeLanes(sweep.builder, half, operand.getType()));
}

static void reverseDeinterleave(ReverseSweep &sweep,
                                vector::DeinterleaveOp op) {
  Values halves = sweep.takeAll(op.getResults());
  sweep.accumulate(op.getSource(), vector::InterleaveOp::create(
                                       sweep.builder, halves[0], halves[1]));
}

static void reverseShapeCast(ReverseSweep &sweep, vector::ShapeCastOp op,
                             Value d) {
  sweep.accumulate(op.getSource(),
                   reshapeLanes(sweep.builder, d, op.getSourceVectorType()));
}

static void reverseTranspose(ReverseSweep &sweep, vector::TransposeOp op,
                             Value d) {
  sweep.accumulate(
      op.getVector(),
      vector::TransposeOp::create(
          sweep.builder, d, invertPermutationVector(op.getPermutation())));
}

namespace {
/// The elements that a load or a store touches, each once. An adjoint both
/// reads and writes the same elements of another array.
struct TouchedLanes {
  template <typename Op>
  explicit TouchedLanes(Op op)
      : array(op.getBase()), indices(op.getIndices()),
        type(op.getVectorType()) {
    if constexpr (requires { op.getMask(); })
      mask = op.getMask();
    if constexpr (requires { op.getPermutationMap(); })
      dropBroadcasts(op.getPermutationMap(), op.getInBoundsValues());
  }

  void dropBroadcasts(AffineMap full, ArrayRef<bool> allInBounds) {
    SmallVector<AffineExpr> subscripts;
    SmallVector<int64_t> shape(
        type.getShape().drop_front(full.getNumResults()));
    for (auto [subscript, size, isInside] :
         llvm::zip(full.getResults(), type.getShape(), allInBounds)) {
      if (isRepeated.emplace_back(isa<AffineConstantExpr>(subscript)))
        continue;
      shape.insert(shape.begin() + subscripts.size(), size);
      subscripts.push_back(subscript);
      inBounds.push_back(isInside);
    }
    map = AffineMap::get(full.getNumDims(), 0, subscripts, full.getContext());
    type = VectorType::get(shape, type.getElementType());
  }

  /// Zero where the mask is off, and out of bounds.
  Value read(ImplicitLocOpBuilder &b, Value from) const {
    Type element = getElementTypeOrSelf(from);
    VectorType lanes =
        VectorType::get(type.getShape(), getElementTypeOrSelf(element));
    if (map)
      return vector::TransferReadOp::create(
          b, lanes, from, indices, AffineMapAttr::get(map),
          createConstant(b, element, 0), mask, b.getBoolArrayAttr(inBounds));
    if (mask)
      return vector::MaskedLoadOp::create(b, lanes, from, indices, mask,
                                          createConstant(b, lanes, 0));
    return vector::LoadOp::create(b, lanes, from, indices);
  }

  Value write(ImplicitLocOpBuilder &b, Value lanes, Value to) const {
    if (map) {
      auto transfer = vector::TransferWriteOp::create(
          b, lanes, to, indices, AffineMapAttr::get(map), mask,
          b.getBoolArrayAttr(inBounds));
      return isReference(to) ? to : Value(transfer.getResult());
    }
    if (mask)
      vector::MaskedStoreOp::create(b, to, indices, mask, lanes);
    else
      vector::StoreOp::create(b, lanes, to, indices);
    return to;
  }

  Value array, mask;
  Values indices;
  VectorType type;
  /// Of a transfer.
  AffineMap map;
  SmallVector<bool> inBounds, isRepeated;
};
} // namespace

template <typename Op>
static void reverseLoadLanes(ReverseSweep &sweep, Op op, Value d) {
  ImplicitLocOpBuilder &b = sweep.builder;
  TouchedLanes lanes(op);
  lanes.isRepeated.resize(op.getVectorType().getRank());
  d = sumLanes(b, d, lanes.isRepeated, lanes.type);
  Value sum = isReference(lanes.array) ? sweep.getShadow(lanes.array)
                                       : sweep.takeOrZero(lanes.array);
  Value old = lanes.read(b, sum);
  Value total = createAdd(b, createFloatCast(b, old, d.getType()), d);
  sweep.accumulate(
      lanes.array,
      lanes.write(b, createFloatCast(b, total, old.getType()), sum));
}

template <typename Op>
static void reverseStoreLanes(ReverseSweep &sweep, Op op) {
  ImplicitLocOpBuilder &b = sweep.builder;
  TouchedLanes lanes(op);
  Value d = isReference(lanes.array) ? sweep.getShadow(lanes.array)
                                     : sweep.take(op->getResult(0));
  if (!d)
    return;
  Value part = lanes.read(b, d);
  sweep.accumulate(op.getValueToStore(), part);
  sweep.accumulate(lanes.array,
                   lanes.write(b, createConstant(b, part.getType(), 0), d));
}

void addVectorRules(RuleTable &table) {
  addLinearRule(table, reverseBroadcast);
  addLinearRule(table, reverseFromLanes);
  addLinearRule(table, reverseInterleave);
  addLinearRule(table, reverseLaneExtract);
  addLinearRule(table, reverseLaneInsert);
  addLinearRule(table, reverseShapeCast);
  addLinearRule(table, reverseShuffle);
  addLinearRule(table, reverseStridedExtract);
  addLinearRule(table, reverseStridedInsert);
  addLinearRule(table, reverseSum);
  addLinearRule(table, reverseSums);
  addLinearRule(table, reverseTranspose);
  table.add<vector::DeinterleaveOp>(repeatOnTangents, reverseDeinterleave);
  table.add<vector::ToElementsOp>(repeatOnTangents, reverseToLanes);

  auto addAccesses = [&]<typename Load, typename Store>(Load, Store) {
    addLinearRule(table, reverseLoadLanes<Load>);
    table.add<Store>(repeatOnTangents, reverseStoreLanes<Store>);
  };
  addAccesses(vector::LoadOp(), vector::StoreOp());
  addAccesses(vector::MaskedLoadOp(), vector::MaskedStoreOp());
  addAccesses(vector::TransferReadOp(), vector::TransferWriteOp());
}

} // namespace pipeline_run::differentiate
