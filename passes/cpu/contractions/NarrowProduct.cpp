// A product with a small right operand needs neither packing nor tiles:
//
//   %r0, %r1, ... = the right operand's rows, as vectors
//   for each row i:
//     %result[i, :] += %left[i, 0] * %r0 + %left[i, 1] * %r1 + ...

#include "passes/cpu/contractions/NarrowProduct.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

namespace pipeline_run::cpu {

/// The vectors that find no register are read from the stack, at little cost.
/// The limit is for the size of the code.
constexpr int64_t mostRightVectors = 48;

bool isNarrow(const MatrixProduct &product, int64_t lanes) {
  if (product.rows.size() != 1 || product.columns.size() != 1 ||
      product.depth.size() != 1)
    return false;
  const Loop &columns = product.columns.front();
  int64_t width = columns.extent.getConstant().value_or(0);
  int64_t depth = product.depth.front().extent.getConstant().value_or(0);
  int64_t vectors = depth * llvm::divideCeil(width, lanes);
  const Loop &rows = product.rows.front();
  // With that many rows, and disjoint ones, threads divide the rows among them.
  // So each product spans all columns, as `emitNarrowProduct` requires.
  return rows.steps[Result].isDisjoint && columns.steps[Result].stride.is(1) &&
         vectors > 0 && vectors <= mostRightVectors && width <= 4 * lanes &&
         rows.estimateExtent() >= depth * width;
}

/// The first `lanes` elements of `vector`, padded with its last if need be.
static Value resize(Emitter &emitter, Value vector, int64_t lanes) {
  int64_t last = cast<VectorType>(vector.getType()).getNumElements() - 1;
  return emitter.createOrFold<vector::ShuffleOp>(
      vector, vector, llvm::map_to_vector(llvm::seq(lanes), [&](int64_t lane) {
        return std::min(lane, last);
      }));
}

void emitNarrowProduct(Emitter &emitter, const Machine &machine,
                       const Arithmetic &arithmetic,
                       const MatrixProduct &product) {
  const Loop &rows = product.rows.front(), &columns = product.columns.front(),
             &depth = product.depth.front();
  Value left = product.buffers[Left], right = product.buffers[Right],
        result = product.buffers[Result];
  Type element = arithmetic.summed;
  int64_t width = *columns.extent.getConstant();
  int64_t padded = llvm::alignTo(width, machine.getLanes(element));

  Values rightRows;
  for (int64_t k : llvm::seq(*depth.extent.getConstant())) {
    Value row =
        emitter.loadVector(right, depth.advance(product.start, k)[Right], width,
                           columns.steps[Right].stride);
    rightRows.push_back(
        arithmetic.prepare(emitter, Right, resize(emitter, row, padded)));
  }

  emitter.loop(product.rowSpan, [&](Index row) {
    Positions at = rows.advance(product.start, row);
    Value sums = emitter.splat(emitter.getZeroAttr(element), padded);
    for (auto [k, rightRow] : llvm::enumerate(rightRows)) {
      Value factor = arithmetic.prepare(
          emitter, Left,
          emitter.load(left, depth.advance(at, int64_t(k))[Left]));
      sums = emitter.multiplyAdd(emitter.splat(factor, padded), rightRow, sums,
                                 machine.hasFma);
    }
    arithmetic.addToResult(emitter, resize(emitter, sums, width), result,
                           at[Result], product.overwrite);
  });
}

} // namespace pipeline_run::cpu
