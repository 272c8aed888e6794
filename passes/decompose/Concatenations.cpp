// StableHLO's converter decides for each element of a concatenation which part
// it comes from. Such a body neither vectorizes nor has a structured adjoint:
//
//   %r[i, j] = if j < 8 then %a[i, j]          %t = insert_slice %a into [0, 0]
//              else %b[i, j - 8]         =>    %r = insert_slice %b into [0, 8]

#include "passes/decompose/Idioms.h"
#include "passes/support/GenericBuilder.h"
#include "passes/support/Remarks.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;

namespace pipeline_run {

namespace {
/// An index in a body: a constant, plus perhaps the index of a loop.
struct Subscript {
  static std::optional<Subscript> match(Value index);

  std::optional<unsigned> loop;
  int64_t offset;
};

/// The iterations from `begin` up to `end` along each loop.
struct Box {
  SmallVector<int64_t> begin, end;
};

/// A tensor, and the iterations that copy the whole of it.
struct ConcatenatedPart {
  Value tensor;
  Box box;
};
} // namespace

std::optional<Subscript> Subscript::match(Value index) {
  if (std::optional<int64_t> constant = getConstantIntValue(index))
    return Subscript{std::nullopt, *constant};
  Operation *op = index.getDefiningOp();
  if (auto loop = dyn_cast_if_present<linalg::IndexOp>(op))
    return Subscript{loop.getDim(), 0};
  if (auto size = dyn_cast_if_present<tensor::DimOp>(op)) {
    auto type = dyn_cast<RankedTensorType>(size.getSource().getType());
    int64_t axis = size.getConstantIndex().value_or(-1);
    if (type && axis >= 0 && axis < type.getRank() && !type.isDynamicDim(axis))
      return Subscript{std::nullopt, type.getDimSize(axis)};
  }
  if (!isa_and_present<arith::AddIOp, arith::SubIOp>(op))
    return std::nullopt;
  std::optional<Subscript> amount = match(op->getOperand(1));
  if (!amount || amount->loop)
    return std::nullopt;
  std::optional<Subscript> sum = match(op->getOperand(0));
  if (sum)
    sum->offset += isa<arith::AddIOp>(op) ? amount->offset : -amount->offset;
  return sum;
}

/// Appends the tensors whose elements `value` is, over the iterations of `box`.
static LogicalResult findParts(linalg::GenericOp op, Value value, Box box,
                               SmallVectorImpl<ConcatenatedPart> &parts) {
  if (!op->isAncestor(value.getParentBlock()->getParentOp()))
    return failure();
  if (auto read = value.getDefiningOp<tensor::ExtractOp>()) {
    RankedTensorType type = read.getTensor().getType();
    if (!read.getTensor().getParentRegion()->isProperAncestor(
            &op.getRegion()) ||
        size_t(type.getRank()) != box.begin.size())
      return failure();
    for (auto [axis, index] : llvm::enumerate(read.getIndices())) {
      std::optional<Subscript> at = Subscript::match(index);
      if (!at || at->loop != axis || at->offset != -box.begin[axis] ||
          type.getDimSize(axis) != box.end[axis] - box.begin[axis])
        return failure();
    }
    parts.push_back({read.getTensor(), box});
    return success();
  }

  auto branch = value.getDefiningOp<scf::IfOp>();
  auto test =
      branch ? branch.getCondition().getDefiningOp<arith::CmpIOp>() : nullptr;
  if (!test || branch.getNumResults() != 1 ||
      (test.getPredicate() != arith::CmpIPredicate::ult &&
       test.getPredicate() != arith::CmpIPredicate::slt))
    return failure();
  std::optional<Subscript> index = Subscript::match(test.getLhs());
  std::optional<Subscript> bound = Subscript::match(test.getRhs());
  if (!index || !index->loop || index->offset != 0 || !bound || bound->loop ||
      bound->offset < box.begin[*index->loop] ||
      bound->offset > box.end[*index->loop])
    return failure();
  Box rest = box;
  box.end[*index->loop] = rest.begin[*index->loop] = bound->offset;
  return success(
      succeeded(findParts(op, branch.thenYield().getOperand(0), box, parts)) &&
      succeeded(findParts(op, branch.elseYield().getOperand(0), rest, parts)));
}

void rewriteConcatenationsAsSlices(Operation *root, StringRef pass) {
  root->walk([&](linalg::GenericOp op) {
    if (op->getNumOperands() != 1 || op.getNumResults() != 1 ||
        op->getParentOfType<linalg::LinalgOp>())
      return;
    Value result = op.getOutputs()[0];
    auto type = cast<RankedTensorType>(result.getType());
    Box all = {SmallVector<int64_t>(type.getRank()),
               llvm::to_vector(type.getShape())};
    SmallVector<ConcatenatedPart, 2> parts;
    if (!type.hasStaticShape() || !op.getIndexingMapsArray()[0].isIdentity() ||
        failed(findParts(op, op.getBody()->getTerminator()->getOperand(0), all,
                         parts)) ||
        parts.size() < 2 || !isMemoryEffectFree(op))
      return;
    remarkApplied(op.getLoc(), pass,
                  "rewrote linalg.generic as a concatenation");
    ImplicitLocOpBuilder b(op.getLoc(), op);
    for (auto &[tensor, box] : parts) {
      Slice slice(b, getSizes(b, tensor));
      slice.offsets = getAsIndexOpFoldResult(b.getContext(), box.begin);
      result = insertSlice(b, tensor, result, slice);
    }
    op.getResult(0).replaceAllUsesWith(result);
    op.erase();
  });
}

} // namespace pipeline_run
