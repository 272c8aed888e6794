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
#include "passes/cpu/contractions/Epilogue.h"
#include "passes/cpu/contractions/NarrowProduct.h"
#include "passes/cpu/contractions/Packing.h"
#include "passes/fusion/Legality.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/Matchers.h"

#include <cmath>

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

/// The kernels that one symbol table has so far.
using Kernels = SmallVector<std::pair<KernelKind, func::FuncOp>, 0>;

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
    product.buffers.push_back(nest.streams[side].buffer);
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

static void swapOperands(LoopNest &nest) {
  std::swap(nest.streams[Left], nest.streams[Right]);
  std::swap(nest.start[Left], nest.start[Right]);
  for (Loop &loop : nest.loops)
    std::swap(loop.steps[Left], loop.steps[Right]);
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
  if (innermost && !innermost->steps[Left].stride.is(0))
    swapOperands(nest);
}

/// The register tiles that suit `machine`. Each row of a tile takes a
/// general-purpose register too, so none has more than eight. And LLVM may
/// broadcast all rows at once, which must leave room for the sums.
static SmallVector<RegisterTile, 3> getTiles(const Machine &machine,
                                             int64_t lanes) {
  if (machine.vectorRegisters > 16)
    return {{6, 4, lanes}, {8, 2, lanes}, {8, 1, lanes}};
  return {{6, 2, lanes}, {6, 1, lanes}};
}

/// Roughly the kernel's time in cycles, which counts the idle part of a tile,
/// and how the right operand is packed and the result stored.
static double estimateCycles(const MatrixProduct &product, RegisterTile tile) {
  double rows = estimateTrips(product.rows);
  double columns = estimateTrips(product.columns);
  double depth = estimateTrips(product.depth);
  auto isDense = [](const Loops &loops, Side side, int64_t run) {
    return loops.back().steps[side].distance == 1 &&
           loops.back().estimateExtent() >= run;
  };
  double products = tile.rows * tile.vectors, loads = tile.rows + tile.vectors;
  double perStep = std::max(products, loads + 3) / 2 + loads / 8;
  double steps = std::ceil(rows / tile.rows) *
                 std::ceil(columns / tile.getColumns()) * depth;
  double perPacked = 2;
  if (isDense(product.columns, Right, widestGroup))
    perPacked = 3.0 / tile.lanes;
  else if (isDense(product.depth, Right, widestGroup))
    perPacked = 0.6;
  double perStored =
      isDense(product.columns, Result, tile.lanes) ? 2.0 / tile.lanes : 3;
  return steps * perStep + columns * depth * perPacked +
         rows * columns * std::ceil(depth / blockDepth) * perStored;
}

/// How often the loops around `op` run it.
static double estimateRuns(Operation *op) {
  constexpr double assumedTrips = 16;
  auto loop = op->getParentOfType<scf::ForOp>();
  if (!loop)
    return 1;
  std::optional<APInt> trips = loop.getStaticTripCount();
  return estimateRuns(loop) *
         (trips ? std::max(trips->roundToDouble(), 1.0) : assumedTrips);
}

/// Chooses the fastest kernel. It swaps the operands if the transposed product
/// is faster still, as it is when few rows meet a large transposed matrix.
static KernelKind chooseKernel(LinalgOp op, LoopNest &nest,
                               const Machine &machine, const Kernels &built) {
  auto findBest = [&] {
    Contraction contraction = classify(nest);
    Arithmetic arithmetic = *Arithmetic::match(op, nest);
    auto getCycles = [&](RegisterTile tile) {
      double cycles = estimateTrips(contraction.batch) *
                      estimateCycles(contraction.product, tile);
      // One more kernel takes long to compile, so it must gain enough.
      bool isBuilt = llvm::is_contained(llvm::make_first_range(built),
                                        KernelKind{arithmetic, tile});
      return isBuilt ? cycles : 1.1 * cycles + 50'000 / estimateRuns(op);
    };
    RegisterTile best = std::ranges::min(
        getTiles(machine, machine.getLanes(arithmetic.summed)), {}, getCycles);
    return std::pair(KernelKind{arithmetic, best}, getCycles(best));
  };
  auto [kind, cycles] = findBest();
  swapOperands(nest);
  auto [swappedKind, swappedCycles] = findBest();
  if (swappedCycles < cycles)
    return swappedKind;
  swapOperands(nest);
  return kind;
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
  linalg::FillOp fill = findPrecedingFill(op);
  if (!fill)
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
                         const Contraction &contraction, RegisterTile tile,
                         function_ref<void(const MatrixProduct &)> emit) {
  const MatrixProduct &whole = contraction.product;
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
    product.start = advance(contraction.batch, whole.start, task / parts);
    product.rowSpan = {0, rows};
    product.columnSpan = {0, columns};
    if (parts > 1 && sharesColumns)
      product.columnSpan =
          getShare(columns, getGrain(whole.columns, tile.getColumns()),
                   task % parts, parts);
    else if (parts > 1)
      product.rowSpan =
          getShare(rows, getGrain(whole.rows, tile.rows), task % parts, parts);
    emit(product);
  });
}

static func::FuncOp getKernel(const KernelKind &kind, const Machine &machine,
                              Kernels &built, SymbolTable &symbols) {
  for (auto &[known, kernel] : built)
    if (known == kind)
      return kernel;
  func::FuncOp kernel =
      buildContractionKernel(symbols.getOp()->getLoc(), machine, kind);
  symbols.insert(kernel);
  return built.emplace_back(kind, kernel).second;
}

/// Has the kernel apply `epilogue`, unless it would have to gather the bias.
static bool absorb(Epilogue &epilogue, const LoopNest &nest,
                   MatrixProduct &product, KernelKind &kind) {
  if (epilogue.bias) {
    if (!product.columns.back().steps[Bias].stride.is(1))
      return false;
    product.buffers.push_back(nest.streams[Bias].buffer);
    kind.bias = getElementTypeOrSelf(product.buffers.back());
  }
  kind.epilogue = epilogue.code;
  epilogue.op.erase();
  return true;
}

static Outcome lowerContraction(Emitter &emitter, LinalgOp op, LoopNest &nest,
                                std::optional<Epilogue> epilogue,
                                const Machine &machine, Kernels &built,
                                SymbolTable &symbols) {
  std::optional<Arithmetic> arithmetic = Arithmetic::match(op, nest);
  if (!arithmetic)
    return Outcome::declined("the kernel can't hold its types");
  if (epilogue && epilogue->bias)
    nest = LoopNest(emitter, op, epilogue->bias);
  orient(nest);
  MatrixProduct plain = classify(nest).product;
  if (std::optional<StringRef> why = findObstacle(plain))
    return Outcome::declined(*why);
  int64_t lanes = machine.getLanes(arithmetic->summed);
  bool narrow = isNarrow(plain, lanes);
  KernelKind kind =
      narrow ? KernelKind{*Arithmetic::match(op, nest), {1, 1, lanes}}
             : chooseKernel(op, nest, machine, built);
  RegisterTile tile = kind.tile;

  Contraction contraction = classify(nest);
  linalg::FillOp fill = findNeedlessFill(op, contraction.product);
  contraction.product.overwrite = emitter.getBool(bool(fill));
  if (fill)
    fill.erase();
  bool finishes =
      epilogue && !narrow && absorb(*epilogue, nest, contraction.product, kind);
  emitProducts(
      emitter, machine, contraction, tile, [&](const MatrixProduct &product) {
        if (narrow)
          emitNarrowProduct(emitter, machine, kind.arithmetic, product);
        else
          callContractionKernel(
              emitter, getKernel(kind, machine, built, symbols), product);
      });
  if (narrow)
    return Outcome::lowered("an unrolled loop over its rows");
  return Outcome::lowered("a tiled kernel of " + Twine(tile.rows) + " by " +
                          Twine(tile.getColumns()) +
                          (finishes ? ", with the op after it" : ""));
}

void tileContractions(ModuleOp module, const Machine &machine) {
  SmallVector<LinalgOp> candidates;
  module.walk([&](LinalgOp op) {
    if (!fusion::getFactors(op).empty() &&
        SymbolTable::getNearestSymbolTable(op))
      candidates.push_back(op);
  });

  SymbolTableCollection symbols;
  DenseMap<Operation *, Kernels> kernels;
  for (LinalgOp op : candidates) {
    Operation *table = SymbolTable::getNearestSymbolTable(op);
    std::optional<Epilogue> epilogue = Epilogue::find(op);
    lowerAsLoopNest(op, passName, [&](Emitter &emitter, LoopNest &nest) {
      return lowerContraction(emitter, op, nest, epilogue, machine,
                              kernels[table], symbols.getSymbolTable(table));
    });
  }
}

} // namespace pipeline_run::cpu
