// Lowers each `out += a * b` on buffers to a batch of matrix products. A loop's
// role follows from the operands that it moves through:
//
//   depth     not the result
//   rows      the result and the left operand
//   columns   the result and the right operand
//   batch     the result, and both operands or neither
//
// So the convolution
//
//   %out[n, y, x, f] += %in[n, y + i, x + j, c] * %w[i, j, c, f]
//
// has the rows n, y, x, the columns f and the depth i, j, c. Each product
// becomes a call of the kernel in ContractionKernel.cpp, or the loop in
// NarrowProduct.cpp.

#include "passes/cpu/contractions/ContractionKernel.h"
#include "passes/cpu/contractions/NarrowProduct.h"
#include "passes/fusion/Legality.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

using namespace mlir;
using linalg::LinalgOp;

namespace pipeline_run::cpu {

constexpr StringLiteral passName = "cpu-tile-contractions";
/// With fewer multiplications than this, setting up the kernel takes longer
/// than plain vector loops.
constexpr double leastTiledWork = 4096;
constexpr int64_t leastTiledSide = 4;

namespace {
/// A batch of matrix products.
struct Contraction {
  Loops batch;
  MatrixProduct product;
};
} // namespace

/// Whether the body is `out + a * b` in a type that the kernel handles.
static bool sumsProducts(LinalgOp op) {
  if (fusion::getFactors(op).empty() || !llvm::hasNItems(*op.getBlock(), 3))
    return false;
  Type element = getElementTypeOrSelf(op.getDpsInits()[0]);
  return element.isF32() || element.isF64() || element.isInteger(32) ||
         element.isInteger(64);
}

static void sortInMemoryOrder(Loops &loops, Side side) {
  std::ranges::sort(loops, std::greater(), [&](const Loop &loop) {
    return loop.steps[side].distance;
  });
  coalesce(loops);
}

/// Groups the loops by the operands that they move through.
static Contraction classify(const LoopNest &nest) {
  Contraction contraction;
  MatrixProduct &product = contraction.product;
  for (Side side : {Left, Right, Result})
    product.buffers[side] = nest.streams[side].buffer;
  product.start = nest.start;
  for (const Loop &loop : nest.loops) {
    auto moves = [&](Side side) { return !loop.steps[side].stride.is(0); };
    if (!moves(Result))
      product.depth.push_back(loop);
    else if (moves(Left) == moves(Right))
      contraction.batch.push_back(loop);
    else
      (moves(Left) ? product.rows : product.columns).push_back(loop);
  }
  sortInMemoryOrder(product.rows, Result);
  sortInMemoryOrder(product.columns, Result);
  sortInMemoryOrder(product.depth, Left);
  return contraction;
}

/// Swaps the operands if that makes the columns, along which the kernel's
/// vectors lie, the result's innermost axis.
static void orient(LoopNest &nest) {
  const Loop *innermost = nullptr;
  for (const Loop &loop : nest.loops)
    if (loop.steps[Left].stride.is(0) != loop.steps[Right].stride.is(0) &&
        !loop.steps[Result].stride.is(0) &&
        (!innermost ||
         loop.steps[Result].distance < innermost->steps[Result].distance))
      innermost = &loop;
  if (!innermost || innermost->steps[Left].stride.is(0))
    return;
  std::swap(nest.streams[Left], nest.streams[Right]);
  std::swap(nest.start[Left], nest.start[Right]);
  for (Loop &loop : nest.loops)
    std::swap(loop.steps[Left], loop.steps[Right]);
}

static std::optional<StringRef> findObstacle(const MatrixProduct &product) {
  if (std::max({product.rows.size(), product.columns.size(),
                product.depth.size()}) > maxLoopsPerGroup)
    return "it has too many loops";
  double rows = estimateTrips(product.rows);
  double columns = estimateTrips(product.columns);
  double depth = estimateTrips(product.depth);
  if (std::min({rows, columns, depth}) < leastTiledSide)
    return "it is too narrow to fill a register tile";
  if (rows * columns * depth < leastTiledWork)
    return "it is too small to repay packing";
  return std::nullopt;
}

/// The fill with zeros that directly precedes `op`, if `op` can do without it
/// by writing its first sums instead of adding them.
static linalg::FillOp findNeedlessFill(LinalgOp op,
                                       const MatrixProduct &product) {
  OpOperand *init = op.getDpsInitOperand(0);
  auto isNeverEmpty = [](const Loop &loop) {
    return loop.extent.getConstant().value_or(0) > 0;
  };
  if (!op.getMatchingIndexingMap(init).isProjectedPermutation() ||
      !llvm::all_of(product.depth, isNeverEmpty))
    return nullptr;
  Operation *previous = op->getPrevNode();
  while (previous && isMemoryEffectFree(previous))
    previous = previous->getPrevNode();
  auto fill = dyn_cast_if_present<linalg::FillOp>(previous);
  if (!fill || fill.getOutputs()[0] != init->get())
    return nullptr;
  Value value = fill.getInputs()[0];
  bool isZero =
      matchPattern(value, m_AnyZeroFloat()) || matchPattern(value, m_Zero());
  return isZero ? fill : nullptr;
}

/// Whether the trips of `loop` write different elements of the result.
static bool isDisjoint(const Loop &loop) {
  return loop.steps[Result].isDisjoint;
}

/// The size of the pieces in which threads can take `loops` without two of them
/// writing the same element.
static Index getGrain(const Loops &loops, int64_t tileSide) {
  ArrayRef<Loop> overlapping = ArrayRef(loops).drop_while(isDisjoint);
  return overlapping.empty() ? tileSide : max(countTrips(overlapping), 1);
}

/// One of `parts` about equal spans of `size`, each made of whole grains.
static Span getShare(Index size, Index grain, Index part, int64_t parts) {
  Index pieces = ceilDiv(size, grain);
  auto getStart = [&](Index which) {
    return min(pieces * which / parts * grain, size);
  };
  return {getStart(part), getStart(part + 1)};
}

/// Calls `emit` for each product of the batch. Threads take whole products
/// if those divide evenly, and otherwise a share of the rows or columns of
/// each.
static void emitProducts(Emitter &emitter, const Machine &machine,
                         const Contraction &contraction,
                         function_ref<void(const MatrixProduct &)> emit) {
  const MatrixProduct &whole = contraction.product;
  RegisterTile tile(machine, getElementTypeOrSelf(whole.buffers[Result]));
  Index products = countTrips(contraction.batch);
  Index rows = countTrips(whole.rows);
  Index columns = countTrips(whole.columns);
  Index work = products * rows * columns * countTrips(whole.depth);

  // Threads that share the columns don't pack the same panels.
  bool sharesColumns =
      isDisjoint(whole.columns.front()) &&
      (!isDisjoint(whole.rows.front()) ||
       estimateTrips(whole.columns) > estimateTrips(whole.rows));
  int64_t threads =
      llvm::all_of(contraction.batch, isDisjoint) ? machine.threads : 1;
  std::optional<int64_t> batchSize = products.getConstant();
  int64_t parts = batchSize && *batchSize % threads == 0 ? 1 : threads;

  emitter.parallelLoop({0, products * parts}, threads, work, [&](Index task) {
    MatrixProduct product = whole;
    Index rest = task / parts;
    for (const Loop &loop : llvm::reverse(contraction.batch)) {
      product.start = loop.advance(product.start, rest % loop.extent);
      rest = rest / loop.extent;
    }
    product.rowSpan = {0, rows};
    product.columnSpan = {0, columns};
    if (parts > 1 && sharesColumns)
      product.columnSpan = getShare(
          columns, getGrain(whole.columns, tile.columns), task % parts, parts);
    else if (parts > 1)
      product.rowSpan =
          getShare(rows, getGrain(whole.rows, tile.rows), task % parts, parts);
    emit(product);
  });
}

void tileContractions(ModuleOp module, const Machine &machine) {
  SymbolTableCollection symbols;
  DenseMap<std::pair<Operation *, Type>, func::FuncOp> kernels;
  auto getKernel = [&](LinalgOp op) {
    Operation *table = SymbolTable::getNearestSymbolTable(op);
    Type element = getElementTypeOrSelf(op.getDpsInits()[0]);
    func::FuncOp &kernel = kernels[{table, element}];
    if (!kernel) {
      kernel = buildContractionKernel(table->getLoc(), machine, element);
      symbols.getSymbolTable(table).insert(kernel);
    }
    return kernel;
  };

  SmallVector<LinalgOp> candidates;
  module.walk([&](LinalgOp op) {
    if (sumsProducts(op) && SymbolTable::getNearestSymbolTable(op))
      candidates.push_back(op);
  });
  for (LinalgOp op : candidates)
    lowerAsLoopNest(op, passName, [&](Emitter &emitter, LoopNest &nest) {
      orient(nest);
      Contraction contraction = classify(nest);
      if (std::optional<StringRef> why = findObstacle(contraction.product))
        return Outcome::declined(*why);
      linalg::FillOp fill = findNeedlessFill(op, contraction.product);
      contraction.product.overwrite =
          arith::ConstantOp::create(emitter, emitter.getBoolAttr(bool(fill)));
      if (fill)
        fill.erase();
      bool narrow = isNarrow(contraction.product, machine);
      emitProducts(emitter, machine, contraction,
                   [&](const MatrixProduct &product) {
                     if (narrow)
                       emitNarrowProduct(emitter, machine, product);
                     else
                       callContractionKernel(emitter, getKernel(op), product);
                   });
      return Outcome::lowered(narrow ? "an unrolled loop over its rows"
                                     : "a tiled kernel");
    });
}

} // namespace pipeline_run::cpu
