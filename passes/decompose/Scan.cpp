// Brings the scanned dimension to the front, and combines one row at a time:
//
//   %sums, %last = vector.scan <add>, %v, %start {inclusive = true}
//   =>
//   %sums = [%v[0], %v[0] + %v[1], ...]

#include "passes/decompose/Scan.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"

using namespace mlir;

void pipeline_run::decompose(vector::ScanOp op, RewriterBase &rewriter) {
  VectorType type = op.getDestType();
  ImplicitLocOpBuilder b(op.getLoc(), rewriter);
  SmallVector<int64_t> order = computePermutationVector(
      type.getRank(), {int64_t(op.getReductionDim())}, {0});
  Value rows = vector::TransposeOp::create(b, op.getSource(), order),
        result = rows;
  Value total = op.getInitialValue();
  if (type.getRank() == 1)
    total = vector::ExtractOp::create(b, total, ArrayRef<int64_t>());

  for (int64_t row : llvm::seq(type.getDimSize(op.getReductionDim()))) {
    if (row > 0)
      total = vector::makeArithReduction(
          b, op.getLoc(), op.getKind(), total,
          vector::ExtractOp::create(b, rows,
                                    op.getInclusive() ? row : row - 1));
    else if (op.getInclusive())
      total = vector::ExtractOp::create(b, rows, row);
    result = vector::InsertOp::create(b, total, result, row);
  }
  result =
      vector::TransposeOp::create(b, result, invertPermutationVector(order));
  total = vector::BroadcastOp::create(b, op.getInitialValueType(), total);
  rewriter.replaceOp(op, {result, total});
}
