// Bufferization puts each result in the buffer of its destination operand, and
// copies where that would destroy a value. So destinations decide how much
// memory a program touches.

#include "passes/cpu/Transforms.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"
#include "mlir/Dialect/Vector/Interfaces/MaskingOpInterface.h"
#include "mlir/IR/IRMapping.h"

using namespace mlir;
using linalg::LinalgOp;

namespace pipeline_run::cpu {

/// Whether nothing needs `tensor` once `op` has read it as `input`, not even
/// under another name.
static bool diesAt(Value tensor, OpOperand &input) {
  Operation *op = input.getOwner();
  auto onlyReads = [&](OpOperand &use) {
    if (auto user = dyn_cast<LinalgOp>(use.getOwner()))
      return user.isDpsInput(&use);
    // A result may be computed right where it is inserted. An argument is
    // copied.
    return isa<BlockArgument>(tensor) && use.getOperandNumber() == 0 &&
           isa<tensor::InsertSliceOp>(use.getOwner());
  };
  return tensor.getParentBlock() == op->getBlock() &&
         llvm::all_of(tensor.getUses(), [&](OpOperand &use) {
           Operation *user = use.getOwner();
           return &use == &input ||
                  (user->getBlock() == op->getBlock() &&
                   user->isBeforeInBlock(op) && onlyReads(use));
         });
}

/// Whether `result` replaces `input` in the tensor that it is a slice of.
static bool updatesSlice(Value result, OpOperand &input) {
  auto slice = input.get().getDefiningOp<tensor::ExtractSliceOp>();
  if (!slice || !result.hasOneUse())
    return false;
  auto update = dyn_cast<tensor::InsertSliceOp>(*result.user_begin());
  return update && update.getDest() == slice.getSource() &&
         update.isSameAs(slice, std::equal_to<OpFoldResult>()) &&
         llvm::hasNItems(slice.getSource().getUses(), 2);
}

/// The tensor that `tensor` is with some slices replaced.
static Value getUpdated(Value tensor) {
  while (auto update = tensor.getDefiningOp<tensor::InsertSliceOp>())
    tensor = update.getDest();
  return tensor;
}

/// Whether `result` is what `input` will be on the next trip of a loop, but for
/// slices that are replaced before or after.
static bool updatesCarriedValue(Value result, OpOperand &input) {
  auto loop = dyn_cast<scf::ForOp>(input.getOwner()->getParentOp());
  auto carried = dyn_cast<BlockArgument>(getUpdated(input.get()));
  OpOperand *yielded =
      loop && carried ? loop.getTiedLoopYieldedValue(carried) : nullptr;
  return yielded && getUpdated(yielded->get()) == result;
}

/// Whether `result` is yielded or inserted into another tensor. Bufferization
/// can then compute it right where it goes, unless it is tied to an input's
/// buffer.
static bool isHandedOn(Value result) {
  return llvm::any_of(result.getUsers(),
                      llvm::IsaPred<scf::YieldOp, tensor::InsertSliceOp>);
}

/// Has `op` work in place on an input that dies here, if that is read at the
/// very element that is written:
///
///   generic ins(%a, %b) outs(%empty)   =>   generic ins(%a, %b) outs(%a)
///
/// The input stays an operand, but the body reads it through the output. It
/// must be a temporary, a slice that the result updates, or the value that a
/// loop carries.
static void overwriteDyingInput(linalg::GenericOp op, OpOperand &init) {
  AffineMap map = op.getMatchingIndexingMap(&init);
  if (!map.isPermutation() || op.payloadUsesValueFromOperand(&init) ||
      !init.get().getDefiningOp<tensor::EmptyOp>())
    return;
  Value result = op.getTiedOpResult(&init);
  for (OpOperand *input : op.getDpsInputOperands()) {
    Value tensor = input->get();
    if (tensor.getType() != result.getType() ||
        op.getMatchingIndexingMap(input) != map)
      continue;
    if ((updatesSlice(result, *input) || updatesCarriedValue(result, *input) ||
         (tensor.getDefiningOp<LinalgOp>() && !isHandedOn(result))) &&
        diesAt(tensor, *input)) {
      op.getMatchingBlockArgument(input).replaceAllUsesWith(
          op.getMatchingBlockArgument(&init));
      init.set(tensor);
      return;
    }
  }
}

/// Whether nothing else sees `tensor`, or what it is with fewer insertions.
static bool isOnlyUpdated(Value tensor) {
  constexpr int mostInsertions = 16;
  for (int count = 0; count < mostInsertions && tensor.hasOneUse(); ++count) {
    auto update = tensor.getDefiningOp<tensor::InsertSliceOp>();
    if (!update)
      return isa<BlockArgument>(tensor) ||
             tensor.getDefiningOp<tensor::EmptyOp>();
    tensor = update.getDest();
  }
  return false;
}

/// Computes a result that is only inserted right where it goes:
///
///   %r = generic outs(%empty)          %r = generic outs(%t[%i, :])
///   insert_slice %r into %t[%i, :]     insert_slice %r into %t[%i, :]
static void computeInSlice(linalg::GenericOp op, OpOperand &init) {
  Value result = op.getTiedOpResult(&init);
  if (!result.hasOneUse() || !init.get().getDefiningOp<tensor::EmptyOp>())
    return;
  auto update = dyn_cast<tensor::InsertSliceOp>(*result.user_begin());
  auto precedes = [&](Value operand) {
    Operation *source = operand.getDefiningOp();
    return !source || source->getBlock() != op->getBlock() ||
           source->isBeforeInBlock(op);
  };
  if (!update || update->getBlock() != op->getBlock() ||
      update.getDest().getParentBlock() != op->getBlock() ||
      !llvm::all_of(update->getOperands().drop_front(), precedes) ||
      !update.hasUnitStride() || update.getStaticSizes().empty() ||
      update.getStaticSizes().back() == 1 || !isOnlyUpdated(update.getDest()))
    return;
  OpBuilder builder(op);
  init.set(tensor::ExtractSliceOp::create(
      builder, update.getLoc(), update.getSourceType(), update.getDest(),
      update.getMixedOffsets(), update.getMixedSizes(),
      update.getMixedStrides()));
}

/// Gives an op its own copy, right before it, of a destination that is only
/// filled or empty. A shared one would have to be copied, and one that is
/// filled early would have left the cache.
static void privatize(OpOperand &init) {
  auto fill = init.get().getDefiningOp<linalg::FillOp>();
  Value blank = fill ? fill.getOutputs()[0] : init.get();
  auto empty = blank.getDefiningOp<tensor::EmptyOp>();
  if (!empty)
    return;
  // The region of a `vector.mask` holds nothing but the masked op.
  Operation *user = init.getOwner(), *parent = user->getParentOp();
  OpBuilder builder(isa<vector::MaskingOpInterface>(parent) ? parent : user);
  IRMapping copies;
  builder.clone(*empty, copies);
  if (fill)
    builder.clone(*fill, copies);
  init.set(copies.lookup(init.get()));
  if (fill && fill->use_empty())
    fill.erase();
  if (empty->use_empty())
    empty.erase();
}

void chooseDestinations(func::FuncOp function) {
  function.walk([](linalg::GenericOp op) {
    for (OpOperand &init : op.getDpsInitsMutable())
      overwriteDyingInput(op, init);
  });
  function.walk([](linalg::GenericOp op) {
    for (OpOperand &init : op.getDpsInitsMutable())
      if (op.hasPureTensorSemantics())
        computeInSlice(op, init);
  });
  function.walk([](DestinationStyleOpInterface op) {
    for (OpOperand &init : op.getDpsInitsMutable())
      privatize(init);
  });
}

} // namespace pipeline_run::cpu
