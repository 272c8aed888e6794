// Takes each slice of a tensor from where its elements come from. The ops in
// between then often die, or can work in place. Adjoints gain most: they clear
// each slice that the primal has overwritten, and sum into slices of zeros.

#include "passes/cpu/Transforms.h"
#include "passes/fusion/Legality.h"
#include "passes/simplify/Slices.h"
#include "passes/support/Arrays.h"
#include "passes/support/Ops.h"

#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/IR/Iterators.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;

namespace pipeline_run::cpu {

/// An insertion with more uses stays, so that a long chain takes linear time.
constexpr unsigned mostRedirectedReads = 16;

/// Replaces `slice` with a constant, if `tensor` holds one number throughout.
static bool replaceIfUniform(tensor::ExtractSliceOp slice, Value tensor) {
  Attribute number;
  if (SplatElementsAttr splat; matchPattern(tensor, m_Constant(&splat)))
    number = splat.getSplatValue<Attribute>();
  else if (Value filled = getFillValue(tensor))
    matchPattern(filled, m_Constant(&number));
  if (!isa_and_present<IntegerAttr, FloatAttr>(number) ||
      cast<TypedAttr>(number).getType() != slice.getType().getElementType() ||
      !slice.getType().hasStaticShape())
    return false;
  ImplicitLocOpBuilder b(slice.getLoc(), slice);
  Value splat = arith::ConstantOp::create(
      b, DenseElementsAttr::get(slice.getType(), number));
  slice.getResult().replaceUsesWithIf(splat, [](OpOperand &use) {
    auto user = dyn_cast<linalg::GenericOp>(use.getOwner());
    return user && user.isDpsInput(&use);
  });
  Value scalar = arith::ConstantOp::create(b, cast<TypedAttr>(number));
  slice.replaceAllUsesWith(fill(
      b, tensor::EmptyOp::create(b, slice.getType(), ValueRange()), scalar));
  slice.erase();
  return true;
}

/// Drops an insertion of which only other parts are read:
///
///   %u = insert_slice %zeros into %t[0] [8]
///   %s = extract_slice %u[8] [8]          =>    %s = extract_slice %t[8] [8]
static void dropIfUnread(tensor::InsertSliceOp insertion) {
  auto readsElsewhere = [&](Operation *user) {
    auto read = dyn_cast<tensor::ExtractSliceOp>(user);
    return read && Slice(read).isDisjointFrom(Slice(insertion)) &&
           fusion::canPostpone(insertion, read);
  };
  if (!llvm::hasNItemsOrLess(insertion->getUses(), mostRedirectedReads) ||
      !llvm::all_of(insertion->getUsers(), readsElsewhere))
    return;
  insertion.replaceAllUsesWith(insertion.getDest());
  insertion.erase();
}

/// A slice that drops each axis of a broadcast is a slice of its input:
///
///   %b[i, j, k] = %x[i, k]
///   %s = %b[%i, %j, :]          =>    %s = %x[%i, :]
static void skipBroadcast(tensor::ExtractSliceOp slice) {
  auto op = slice.getSource().getDefiningOp<linalg::LinalgOp>();
  if (!op || !fusion::isRearrangement(op) || isAmbiguousSlice(slice) ||
      !fusion::canPostpone(op, slice))
    return;
  AffineMap read = op.getIndexingMapsArray().front().compose(
      inversePermutation(op.getIndexingMapsArray().back()));
  if (!read.isProjectedPermutation() || read.isPermutation())
    return;
  SmallVector<unsigned> kept = getKeptDimensions(slice), passed;
  for (unsigned axis : llvm::seq(read.getNumResults()))
    if (llvm::is_contained(kept, read.getDimPosition(axis)))
      passed.push_back(read.getDimPosition(axis));
  if (passed != kept)
    return;
  Slice part(slice);
  for (Sizes *sizes : {&part.offsets, &part.sizes, &part.strides})
    *sizes = applyPermutationMap<OpFoldResult>(read, *sizes);
  ImplicitLocOpBuilder b(slice.getLoc(), slice);
  slice.replaceAllUsesWith(castTensor(
      b,
      extractSlice(b, op.getDpsInputs()[0], part, slice.getType().getShape()),
      slice.getType()));
  slice.erase();
}

/// Whether `index` has another value on each trip of `loop`.
static bool differsOnEachTrip(Value index, scf::ForOp loop) {
  Operation *op = index.getDefiningOp();
  if (!isa_and_present<arith::AddIOp, arith::SubIOp>(op))
    return index == loop.getInductionVar();
  Value lhs = op->getOperand(0), rhs = op->getOperand(1);
  return loop.isDefinedOutsideOfLoop(lhs)
             ? differsOnEachTrip(rhs, loop)
             : loop.isDefinedOutsideOfLoop(rhs) && differsOnEachTrip(lhs, loop);
}

namespace {
/// A tensor that a loop carries, and of which each trip reads and replaces a
/// row of its own. So each trip reads what the loop has started from.
struct RowUpdate {
  static std::optional<RowUpdate> match(scf::ForOp loop, BlockArgument tensor);

  /// Whether no row stays as it was.
  bool replacesAll(scf::ForOp loop);

  tensor::InsertSliceOp write;
  SmallVector<tensor::ExtractSliceOp, 1> reads;
  unsigned axis = 0;
};
} // namespace

std::optional<RowUpdate> RowUpdate::match(scf::ForOp loop,
                                          BlockArgument tensor) {
  RowUpdate update{loop.getTiedLoopYieldedValue(tensor)
                       ->get()
                       .getDefiningOp<tensor::InsertSliceOp>()};
  tensor::InsertSliceOp write = update.write;
  if (!write || write.getDest() != tensor || write.getSource() == tensor ||
      !write->hasOneUse() || write.getType().getEncoding())
    return std::nullopt;
  for (Operation *user : tensor.getUsers()) {
    auto read = dyn_cast<tensor::ExtractSliceOp>(user);
    if (read && write.isSameAs(read, std::equal_to<OpFoldResult>()))
      update.reads.push_back(read);
    else if (user != write)
      return std::nullopt;
  }
  for (; update.axis < write.getStaticSizes().size(); ++update.axis)
    if (write.getStaticSizes()[update.axis] == 1 &&
        write.isDynamicOffset(update.axis) &&
        differsOnEachTrip(write.getDynamicOffset(update.axis), loop))
      return update;
  return std::nullopt;
}

bool RowUpdate::replacesAll(scf::ForOp loop) {
  std::optional<int64_t> trips = getConstantIntValue(loop.getUpperBound());
  if (!trips || !isZeroInteger(loop.getLowerBound()) ||
      !isOneInteger(loop.getStep()) || !write.hasUnitStride())
    return false;
  SmallVector<int64_t> covered(write.getStaticSizes());
  covered[axis] = *trips;
  return write.getType().hasStaticShape() &&
         write.getType().getShape() == ArrayRef(covered);
}

/// Spares a loop the rows that nothing will read, and the zeros that it would:
///
///   for %i iter_args(%d, %s = %zeros)           for %i iter_args(%s = %empty)
///     %s[%i] += %d[%i]                    =>      %s[%i] = 0 + %d[%i]
///     %d[%i] = 0
static void simplifyRowUpdates(scf::ForOp loop) {
  // Rows are read later than they were, which a view of a buffer may notice.
  if (!fusion::canPostpone(loop, loop))
    return;
  for (BlockArgument tensor : loop.getRegionIterArgs()) {
    std::optional<RowUpdate> update = RowUpdate::match(loop, tensor);
    if (!update)
      continue;
    OpOperand &start = *loop.getTiedLoopInit(tensor);
    if (loop.getTiedLoopResult(tensor).use_empty()) {
      for (tensor::ExtractSliceOp read : update->reads)
        read.getSourceMutable().set(start.get());
      update->write.replaceAllUsesWith(tensor);
      update->write.erase();
      // Bufferization would copy it to keep the reads safe from the loop.
      ImplicitLocOpBuilder b(loop.getLoc(), loop);
      start.set(
          castTensor(b,
                     createScratch(b, Storage::Tensor, getSizes(b, start.get()),
                                   getElementTypeOrSelf(tensor)),
                     tensor.getType()));
    } else if (update->replacesAll(loop) &&
               llvm::all_of(update->reads, [&](tensor::ExtractSliceOp read) {
                 return replaceIfUniform(read, start.get());
               })) {
      OpBuilder builder(loop);
      start.set(tensor::EmptyOp::create(builder, loop.getLoc(),
                                        tensor.getType(), ValueRange()));
    }
  }
}

void simplifySlices(func::FuncOp function) {
  function.walk(simplifyRowUpdates);
  function.walk<WalkOrder::PostOrder, ReverseIterator>(dropIfUnread);
  function.walk(skipBroadcast);
  for (Block &block : llvm::reverse(function.getBody()))
    eraseDeadOps(block);
}

} // namespace pipeline_run::cpu
