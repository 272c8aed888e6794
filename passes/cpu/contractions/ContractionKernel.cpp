// One kernel serves every contraction of a kind, so LLVM compiles it once. It
// finds elements through tables of offsets; see Packing.h.
//
// A block of the right operand is packed into panels as wide as the register
// tile, and stays in the L2 cache. The left operand is mostly read in place, a
// few rows at a time, which meet every panel before the next rows do.
//
//   for each block of columns
//     for each block of depth
//       pack that block of the right operand into panels
//       for each block of rows
//         for each strip of a few tiles' rows (packed, if need be)
//           for each tile's rows in the strip
//             for each panel
//               sum the tile over the depth, in registers
//               add it to the result, and after the last block of depth
//               apply the epilogue

#include "passes/cpu/contractions/ContractionKernel.h"

#include "passes/cpu/contractions/Packing.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;

namespace pipeline_run::cpu {

constexpr int64_t tilesPerStrip = 4;
/// Each is a multiple of every tile's side.
constexpr int64_t blockRows = 1056;
constexpr int64_t mostBlockColumns = 1024;
/// The packed block lives on the stack.
constexpr int64_t mostPackedBytes = int64_t{256} * 1024;

/// Calls `visit` on each index that the kernel takes, in order, so that the
/// kernel and its calls agree. Each group is first padded with loops of one
/// trip.
static void forEachIndex(MatrixProduct &product,
                         function_ref<void(Index &)> visit) {
  size_t sides = product.buffers.size();
  auto visitGroup = [&](Loops &loops, ArrayRef<Side> moved) {
    loops.insert(loops.begin(), maxLoopsPerGroup - loops.size(),
                 Loop{1, SmallVector<StreamStep>(sides)});
    for (Loop &loop : loops) {
      visit(loop.extent);
      for (Side side : moved)
        if (side < sides)
          visit(loop.steps[side].stride);
    }
  };
  product.start.resize(sides);
  llvm::for_each(product.start, visit);
  visitGroup(product.rows, {Left, Result, Bias});
  visitGroup(product.columns, {Right, Result, Bias});
  visitGroup(product.depth, {Left, Right});
  for (Span *span : {&product.rowSpan, &product.columnSpan}) {
    visit(span->begin);
    visit(span->end);
  }
}

namespace {

/// Where a strip of the left operand's rows is read from.
struct Strip {
  Index firstRow;
  Value isPacked;
  Value buffer;
  Value depthOffsets;
};

/// Two `i1`s that tell what becomes of the sums over one block of depth.
struct Update {
  /// Whether the result is taken as zero.
  Value overwrites;
  /// Whether the epilogue follows.
  Value finishes;
};

class KernelEmitter {
public:
  KernelEmitter(Emitter &emitter, const Machine &machine,
                const KernelKind &kind, const MatrixProduct &product)
      : emitter(emitter), machine(machine), arithmetic(kind.arithmetic),
        epilogue(kind.epilogue), tile(kind.tile), product(product) {}

  void emit();

private:
  void allocateTables();
  void multiplyBlocks(const Positions &rowStart, Update update);
  Strip prepareStrip(Index row);
  void multiplyRows(const Strip &strip, Index row, Update update);
  Values multiplyTile(const Strip &strip, ValueRange leftRows, Value ahead,
                      Index column);
  Positions getResultColumns(Index column);
  Value isDense(Index column) {
    return emitter.load(isDenseVector, column / tile.lanes);
  }
  bool hasBias() const { return product.buffers.size() > Bias; }
  void store(Value sums, Index row, Index column, Index at, Value overwrites,
             bool finishes);
  void storeWholeTile(ValueRange sums, Index row, Index column, Update update);
  void storeRaggedTile(ValueRange sums, Index row, Index column, Update update);

  Emitter &emitter;
  const Machine &machine;
  const Arithmetic &arithmetic;
  const ScalarCode &epilogue;
  RegisterTile tile;
  const MatrixProduct &product;
  Axis rows, columns, depth;
  /// Panel after panel, each `depth.size` by the tile's columns.
  Value packed;
  /// Tile after tile, each `blockDepth` by `widestGroup`, and the offsets along
  /// their depth.
  Value packedStrip, packedStripOffsets;
  /// For each vector of columns, whether they are neighbours in the result.
  Value isDenseVector;
  /// Holds a tile that can't be stored straight from its registers.
  Value spilledTile;
};

} // namespace

void KernelEmitter::allocateTables() {
  Type index = emitter.getIndexType();
  // The last group of a strip reaches past its rows.
  for (Side side : {Left, Result})
    rows.offsets[side] = emitter.allocate(blockRows + widestGroup, index);
  for (Side side : {Right, Result})
    columns.offsets[side] = emitter.allocate(mostBlockColumns, index);
  if (hasBias()) {
    rows.offsets[Bias] = emitter.allocate(blockRows, index);
    columns.offsets[Bias] = emitter.allocate(mostBlockColumns, index);
  }
  for (Side side : {Left, Right})
    depth.offsets[side] = emitter.allocate(blockDepth, index);
  isDenseVector =
      emitter.allocate(mostBlockColumns / tile.lanes, emitter.getI1Type());
  packedStripOffsets = emitter.allocate(blockDepth, index);
  emitter.loop({0, blockDepth}, [&](Index k) {
    emitter.store(emitter.materialize(k * widestGroup), packedStripOffsets, k);
  });
}

void KernelEmitter::emit() {
  // The packed block leaves most of the cache to the other two matrices.
  int64_t packedSize = std::min(machine.cacheBytes / 4, mostPackedBytes) * 8 /
                       arithmetic.summed.getIntOrFloatBitWidth();
  packed = emitter.allocate(packedSize, arithmetic.summed);
  packedStrip = emitter.allocate(tilesPerStrip * blockDepth * widestGroup,
                                 arithmetic.summed);
  spilledTile =
      emitter.allocate(tile.rows * tile.getColumns(), arithmetic.summed);
  allocateTables();

  // The left operand's depth offsets serve as indices, so none may be negative.
  Index lowest = 0;
  for (const Loop &loop : product.depth)
    lowest = lowest + min(loop.steps[Left].stride * (loop.extent - 1), 0);
  Positions origin(product.start.size());
  Positions rowStart = product.start, depthStart = origin;
  rowStart[Left] = rowStart[Left] + lowest;
  depthStart[Left] = 0 - lowest;
  std::swap(rowStart[Right], depthStart[Right]);

  // The depth is divided evenly, and a shallow block is all the wider.
  Index wholeDepth = countTrips(product.depth), some = max(wholeDepth, 1);
  Span depthBlocks = {0, wholeDepth, ceilDiv(some, ceilDiv(some, blockDepth))};
  Index panels = Index(packedSize / tile.getColumns()) / depthBlocks.step;
  Span columnBlocks = {product.columnSpan.begin, product.columnSpan.end,
                       min(panels * tile.getColumns(), mostBlockColumns)};

  auto multiplyColumns = [&](Index) {
    Index padded = ceilDiv(columns.size, tile.getColumns()) * tile.getColumns();
    emitter.loop({0, padded, tile.lanes}, [&](Index column) {
      Value holds = columns.isContiguous(emitter, Result, column, tile.lanes);
      if (hasBias())
        holds = arith::AndIOp::create(
            emitter, holds,
            columns.isContiguous(emitter, Bias, column, tile.lanes));
      emitter.store(holds, isDenseVector, column / tile.lanes);
    });
    depth.forEachBlock(
        emitter, product.depth, depthBlocks, depthStart, [&](Index first) {
          Value overwrites = arith::AndIOp::create(emitter, product.overwrite,
                                                   emitter.isLess(first, 1));
          multiplyBlocks(
              rowStart, {overwrites, epilogue.steps.empty()
                                         ? emitter.getBool(false)
                                         : emitter.isLess(wholeDepth - 1,
                                                          first + depth.size)});
        });
  };
  columns.forEachBlock(emitter, product.columns, columnBlocks, origin,
                       multiplyColumns);
}

/// Multiplies all rows by the current block of the right operand.
void KernelEmitter::multiplyBlocks(const Positions &rowStart, Update update) {
  int64_t width = std::min(widestGroup, tile.getColumns());
  Packing panel{.arithmetic = arithmetic,
                .side = Right,
                .source = product.buffers[Right],
                .across = columns,
                .depth = depth,
                .groups = tile.getColumns() / width,
                .width = width,
                .step = width,
                .groupStride = width,
                .depthStride = tile.getColumns()};
  emitter.loop({0, columns.size, tile.getColumns()}, [&](Index column) {
    panel.emit(emitter, column, packed, column * depth.size);
  });

  int64_t stripRows = tilesPerStrip * tile.rows;
  Span rowBlocks = {product.rowSpan.begin, product.rowSpan.end, blockRows};
  rows.forEachBlock(emitter, product.rows, rowBlocks, rowStart, [&](Index) {
    emitter.loop({0, rows.size, stripRows}, [&](Index first) {
      Strip strip = prepareStrip(first);
      emitter.loop({first, min(first + stripRows, rows.size), tile.rows},
                   [&](Index row) { multiplyRows(strip, row, update); });
    });
  });
}

/// Packs the strip if its elements are not yet factors, or if the left operand
/// is transposed, so that a tile would use little of each cache line.
Strip KernelEmitter::prepareStrip(Index row) {
  Value left = product.buffers[Left];
  Packing strip{.arithmetic = arithmetic,
                .side = Left,
                .source = left,
                .across = rows,
                .depth = depth,
                .groups = tilesPerStrip,
                .width = widestGroup,
                .step = tile.rows,
                .groupStride = blockDepth * widestGroup,
                .depthStride = widestGroup};
  Value copy = memref::CastOp::create(
      emitter, MemRefType::get(ShapedType::kDynamic, arithmetic.summed),
      packedStrip);
  if (!arithmetic.isReady(Left)) {
    strip.emit(emitter, row, packedStrip, 0);
    return {row, emitter.getBool(true), copy, packedStripOffsets};
  }
  Value isPacked = rows.isContiguous(emitter, Left, row, strip.getReach());
  // With one panel, each element is read only once.
  isPacked = arith::AndIOp::create(
      emitter, isPacked, emitter.isLess(tile.getColumns(), columns.size));
  createIf(emitter, isPacked,
           [&] { strip.emitContiguous(emitter, row, packedStrip, 0); });
  return {row, isPacked, arith::SelectOp::create(emitter, isPacked, copy, left),
          arith::SelectOp::create(emitter, isPacked, packedStripOffsets,
                                  depth.offsets[Left])};
}

/// Multiplies a tile's worth of rows by every panel. A tile that overhangs the
/// block repeats the last row.
void KernelEmitter::multiplyRows(const Strip &strip, Index row, Update update) {
  Index size =
      emitter.wrap(emitter.createOrFold<memref::DimOp>(strip.buffer, 0));
  Index inStrip =
      (row - strip.firstRow) / tile.rows * (blockDepth * widestGroup);
  auto getRow = [&](Index next, Index packedAt) -> Value {
    Value inPlace =
        emitter.materialize(rows.getNearestOffset(emitter, Left, row + next));
    Index offset = emitter.wrap(emitter.createOrFold<arith::SelectOp>(
        strip.isPacked, emitter.materialize(packedAt), inPlace));
    return memref::SubViewOp::create(
        emitter, strip.buffer,
        ArrayRef<OpFoldResult>{emitter.materialize(offset)},
        ArrayRef<OpFoldResult>{emitter.materialize(size - offset)},
        ArrayRef<OpFoldResult>{emitter.getIndexAttr(1)});
  };
  Values leftRows;
  for (int64_t next : llvm::seq(tile.rows))
    leftRows.push_back(getRow(next, inStrip + next));

  Value isWhole = emitter.isLess(row + (tile.rows - 1), rows.size);
  emitter.loop({0, columns.size, tile.getColumns()}, [&](Index column) {
    Value isRegular = isWhole;
    for (int64_t part : llvm::seq(tile.vectors))
      isRegular = arith::AndIOp::create(emitter, isRegular,
                                        isDense(column + part * tile.lanes));
    // The result's part of the tile arrives while the sums are computed.
    createIf(emitter, isRegular, [&] {
      Positions starts = getResultColumns(column);
      emitter.loop({row, row + tile.rows}, [&](Index next) {
        Index offset = rows.getOffset(emitter, Result, next);
        for (Index start : starts)
          emitter.prefetch(product.buffers[Result], start + offset);
      });
    });
    // With each panel, one of the next tile's rows arrives.
    Value ahead = getRow(column / tile.getColumns() % tile.rows + tile.rows, 0);
    Values sums = multiplyTile(strip, leftRows, ahead, column);
    createIf(
        emitter, isRegular, [&] { storeWholeTile(sums, row, column, update); },
        [&] { storeRaggedTile(sums, row, column, update); });
  });
}

/// The innermost loop. Returns the tile's vectors, row by row.
Values KernelEmitter::multiplyTile(const Strip &strip, ValueRange leftRows,
                                   Value ahead, Index column) {
  Index panel = column * depth.size;
  Values zeros(
      tile.rows * tile.vectors,
      emitter.splat(emitter.getZeroAttr(arithmetic.summed), tile.lanes));
  return emitter.loop({0, depth.size}, zeros, [&](Index k, ValueRange sums) {
    Values rights;
    for (int64_t part : llvm::seq(tile.vectors)) {
      Index at = panel + k * tile.getColumns() + part * tile.lanes;
      rights.push_back(emitter.loadVector(packed, at, tile.lanes));
    }
    Index offset = emitter.wrap(emitter.load(strip.depthOffsets, k));
    emitter.prefetch(ahead, offset);
    Values next;
    for (Value leftRow : leftRows) {
      Value left = emitter.splat(emitter.load(leftRow, offset), tile.lanes);
      for (Value right : rights)
        next.push_back(emitter.multiplyAdd(left, right, sums[next.size()],
                                           machine.hasFma));
    }
    return next;
  });
}

/// The offset in the result of each of a tile's vectors of columns.
Positions KernelEmitter::getResultColumns(Index column) {
  return llvm::map_to_vector(llvm::seq(tile.vectors), [&](int64_t part) {
    return columns.getOffset(emitter, Result, column + part * tile.lanes);
  });
}

/// Stores a scalar or a vector of one row, which lies `at` an offset in the
/// result.
void KernelEmitter::store(Value sums, Index row, Index column, Index at,
                          Value overwrites, bool finishes) {
  auto finish = [&](Value total) {
    if (!finishes)
      return total;
    if (!hasBias())
      return epilogue.emit(emitter, {total});
    Index from = rows.getOffset(emitter, Bias, row) +
                 columns.getOffset(emitter, Bias, column);
    return epilogue.emit(
        emitter, {emitter.loadLike(total, product.buffers[Bias], from), total});
  };
  arithmetic.addToResult(emitter, sums, product.buffers[Result], at, overwrites,
                         finish);
}

/// Emits `body` once for each value that the `i1` may have.
static void specialize(Emitter &emitter, Value flag,
                       function_ref<void(bool)> body) {
  createIf(emitter, flag, [&] { body(true); }, [&] { body(false); });
}

/// Adds a tile to the result. It finishes one update before it begins the next,
/// so different rows and columns may be the same element of the result, as they
/// are in the adjoint of a convolution.
void KernelEmitter::storeWholeTile(ValueRange sums, Index row, Index column,
                                   Update update) {
  Positions starts = getResultColumns(column);
  specialize(emitter, update.finishes, [&](bool finishes) {
    specialize(emitter, update.overwrites, [&](bool overwrites) {
      Value flag = emitter.getBool(overwrites);
      for (int64_t next : llvm::seq(tile.rows)) {
        Index offset = rows.getOffset(emitter, Result, row + next);
        for (int64_t part : llvm::seq(tile.vectors))
          store(sums[next * tile.vectors + part], row + next,
                column + part * tile.lanes, starts[part] + offset, flag,
                finishes);
      }
    });
  });
}

/// The same for a tile that overhangs the block, or whose columns lie apart.
void KernelEmitter::storeRaggedTile(ValueRange sums, Index row, Index column,
                                    Update update) {
  for (auto [number, sum] : llvm::enumerate(sums))
    emitter.store(sum, spilledTile, int64_t(number) * tile.lanes);
  Index height = min(rows.size - row, tile.rows);
  Index end = min(column + tile.getColumns(), columns.size);
  auto storeColumns = [&](Index first, int64_t lanes) {
    Index start = columns.getOffset(emitter, Result, first);
    emitter.loop({0, height}, [&](Index next) {
      Index from = next * tile.getColumns() + (first - column);
      Value part = lanes == 1 ? emitter.load(spilledTile, from)
                              : emitter.loadVector(spilledTile, from, lanes);
      Index at = start + rows.getOffset(emitter, Result, row + next);
      specialize(emitter, update.finishes, [&](bool finishes) {
        store(part, row + next, first, at, update.overwrites, finishes);
      });
    });
  };
  emitter.loop({column, end, tile.lanes}, [&](Index first) {
    createIf(
        emitter, isDense(first), [&] { storeColumns(first, tile.lanes); },
        [&] {
          emitter.loop({first, min(first + tile.lanes, end)},
                       [&](Index one) { storeColumns(one, 1); });
        });
  });
}

func::FuncOp buildContractionKernel(Location loc, const Machine &machine,
                                    const KernelKind &kind) {
  std::string name;
  llvm::raw_string_ostream(name) << "contract_" << kind.arithmetic.stored[Left];
  func::FuncOp kernel = createKernelFunction(loc, name);
  Block *body = &kernel.front();
  Emitter emitter(loc, loc.getContext());
  emitter.setInsertionPointToStart(body);

  MatrixProduct product;
  for (Type element :
       llvm::concat<const Type>(kind.arithmetic.stored, ArrayRef(kind.bias)))
    if (element)
      product.buffers.push_back(body->addArgument(
          MemRefType::get(ShapedType::kDynamic, element), loc));
  product.overwrite = body->addArgument(emitter.getI1Type(), loc);
  forEachIndex(product, [&](Index &index) {
    index = emitter.wrap(body->addArgument(emitter.getIndexType(), loc));
  });
  kernel.setType(emitter.getFunctionType(body->getArgumentTypes(), {}));

  KernelEmitter(emitter, machine, kind, product).emit();
  func::ReturnOp::create(emitter);
  return kernel;
}

void callContractionKernel(Emitter &emitter, func::FuncOp kernel,
                           MatrixProduct product) {
  Values arguments = product.buffers;
  arguments.push_back(product.overwrite);
  forEachIndex(product, [&](Index &index) {
    arguments.push_back(emitter.materialize(index));
  });
  func::CallOp::create(emitter, kernel, arguments);
}

} // namespace pipeline_run::cpu
