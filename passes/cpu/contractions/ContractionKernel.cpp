// One kernel serves every contraction of an element type, so LLVM compiles it
// once. It finds elements through tables of offsets: an operand's address is
// the sum of one entry for each of its two axes, whatever the layout.
//
// A block of the right operand is packed into panels as wide as the register
// tile, and stays in the L2 cache. The left operand is mostly read in place, a
// few rows at a time, which stay in the L1 cache while they meet every panel.
//
//   for each block of columns
//     for each block of depth
//       pack that block of the right operand into panels
//       for each block of rows
//         for each strip of a few tiles' rows (packed, if its stride is bad)
//           for each tile's rows in the strip
//             for each panel
//               sum the tile over the depth, in registers
//               add it to the result

#include "passes/cpu/contractions/ContractionKernel.h"

#include "mlir/Dialect/LLVMIR/LLVMAttrs.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

namespace pipeline_run::cpu {

constexpr int64_t vectorsPerTileRow = 2;
constexpr int64_t tilesPerStrip = 4;
constexpr int64_t blockRows = 1056;
constexpr int64_t blockDepth = 256;
/// The packed block lives on the stack.
constexpr int64_t packedBytes = int64_t{128} * 1024;
constexpr int64_t cacheLineBytes = 64;
/// Elements a multiple of this apart compete for a few sets of the L1 cache.
constexpr int64_t conflictBytes = 512;

RegisterTile::RegisterTile(const Machine &machine, Type element)
    : rows(machine.vectorRegisters > 16 ? 8 : 6),
      lanes(machine.getLanes(element)), columns(vectorsPerTileRow * lanes) {}

/// Calls `visit` on each index that the kernel takes, in order, so that the
/// kernel and its calls agree. Each group is first padded with loops of one
/// trip.
static void forEachIndex(MatrixProduct &product,
                         function_ref<void(Index &)> visit) {
  auto visitGroup = [&](Loops &loops, Side first, Side second) {
    loops.insert(loops.begin(), maxLoopsPerGroup - loops.size(),
                 Loop{1, SmallVector<StreamStep>(3)});
    for (Loop &loop : loops) {
      visit(loop.extent);
      visit(loop.steps[first].stride);
      visit(loop.steps[second].stride);
    }
  };
  product.start.resize(3);
  llvm::for_each(product.start, visit);
  visitGroup(product.rows, Left, Result);
  visitGroup(product.columns, Right, Result);
  visitGroup(product.depth, Left, Right);
  for (Span *span : {&product.rowSpan, &product.columnSpan}) {
    visit(span->begin);
    visit(span->end);
  }
}

namespace {

/// A block of the rows, the columns or the depth.
struct Axis {
  /// For each of the two operands that have the axis, a table of offsets.
  std::array<Value, 3> offsets;
  Index size;
};

/// Where a strip of the left operand's rows is read from.
struct Strip {
  Value isPacked;
  Value buffer;
  Value depthOffsets;
};

class KernelEmitter {
public:
  KernelEmitter(Emitter &emitter, const Machine &machine,
                const MatrixProduct &product)
      : emitter(emitter), machine(machine), product(product),
        element(getElementTypeOrSelf(product.buffers[Result])),
        elementBytes(element.getIntOrFloatBitWidth() / 8),
        tile(machine, element), stripRows(tilesPerStrip * tile.rows) {}

  void emit();

private:
  Value allocate(int64_t size, Type type);
  void forEachBlock(Axis &axis, const Loops &loops, Span span,
                    const Positions &start, function_ref<void(Index)> body);
  void tabulate(Axis &axis, const Loops &loops, Span block,
                const Positions &start);
  Index getOffset(const Axis &axis, Side side, Index at);
  Value isContiguous(const Axis &axis, Side side, Index first, int64_t count);
  void packPanel(Index column);
  Strip prepareStrip(Index row);
  void multiplyRows(const Strip &strip, Index row, Value overwrite);
  Values multiplyTile(const Strip &strip, ValueRange leftRows, Index column);
  void storeTile(ValueRange sums, Index row, Index column, Value overwrite);

  Emitter &emitter;
  const Machine &machine;
  const MatrixProduct &product;
  Type element;
  int64_t elementBytes;
  RegisterTile tile;
  int64_t stripRows;
  Axis rows, columns, depth;
  /// Panel after panel, each `depth.size` by `tile.columns`.
  Value packed;
  /// `depth.size` by `stripRows`, and the offsets along its depth.
  Value packedStrip, packedStripOffsets;
  /// For each panel, whether its columns are neighbours in the result.
  Value isDensePanel;
  /// Holds a tile that has to be stored element by element.
  Value spilledTile;
};

} // namespace

Value KernelEmitter::allocate(int64_t size, Type type) {
  return memref::AllocaOp::create(emitter, MemRefType::get(size, type),
                                  emitter.getI64IntegerAttr(cacheLineBytes));
}

void KernelEmitter::emit() {
  int64_t blockColumns = packedBytes / elementBytes / blockDepth;
  packed = allocate(blockDepth * blockColumns, element);
  isDensePanel = allocate(blockColumns / tile.columns, emitter.getI1Type());
  spilledTile = allocate(tile.rows * tile.columns, element);
  Type index = emitter.getIndexType();
  for (Side side : {Left, Result})
    rows.offsets[side] = allocate(blockRows, index);
  for (Side side : {Right, Result})
    columns.offsets[side] = allocate(blockColumns, index);
  for (Side side : {Left, Right})
    depth.offsets[side] = allocate(blockDepth, index);
  packedStrip = allocate(blockDepth * stripRows, element);
  packedStripOffsets = allocate(blockDepth, index);

  // The left operand's depth offsets serve as indices, so none may be negative.
  Index lowest = 0;
  for (const Loop &loop : product.depth)
    lowest = lowest + min(loop.steps[Left].stride * (loop.extent - 1), 0);
  Positions rowStart = {product.start[Left] + lowest, 0, product.start[Result]};
  Positions depthStart = {0 - lowest, product.start[Right], 0};
  Span rowBlocks = {product.rowSpan.begin, product.rowSpan.end, blockRows};
  Span columnBlocks = {product.columnSpan.begin, product.columnSpan.end,
                       blockColumns};
  Span depthBlocks = {0, countTrips(product.depth), blockDepth};

  auto multiplyBlocks = [&](Index firstDepth) {
    Value overwrite = arith::AndIOp::create(emitter, product.overwrite,
                                            emitter.isLess(firstDepth, 1));
    emitter.loop({0, columns.size, tile.columns},
                 [&](Index column) { packPanel(column); });
    forEachBlock(rows, product.rows, rowBlocks, rowStart, [&](Index) {
      emitter.loop({0, rows.size, stripRows}, [&](Index first) {
        Strip strip = prepareStrip(first);
        emitter.loop({first, min(first + stripRows, rows.size), tile.rows},
                     [&](Index row) { multiplyRows(strip, row, overwrite); });
      });
    });
  };
  forEachBlock(columns, product.columns, columnBlocks, {0, 0, 0}, [&](Index) {
    emitter.loop({0, columns.size, tile.columns}, [&](Index column) {
      Value isDense = isContiguous(columns, Result, column, tile.columns);
      emitter.store(isDense, isDensePanel, column / tile.columns);
    });
    forEachBlock(depth, product.depth, depthBlocks, depthStart, multiplyBlocks);
  });
}

void KernelEmitter::forEachBlock(Axis &axis, const Loops &loops, Span span,
                                 const Positions &start,
                                 function_ref<void(Index)> body) {
  emitter.loop(span, [&](Index first) {
    Index end = min(first + span.step, span.end);
    axis.size = end - first;
    tabulate(axis, loops, {first, end}, start);
    body(first);
  });
}

/// Fills the tables of `axis` with the offset of each position in `block`. To
/// find a position's trip in each of `loops` takes divisions, so that is done
/// only once for each run of the innermost loop.
void KernelEmitter::tabulate(Axis &axis, const Loops &loops, Span block,
                             const Positions &start) {
  const Loop &last = loops.back();
  Span runs = {block.begin / last.extent, ceilDiv(block.end, last.extent)};
  emitter.loop(runs, [&](Index run) {
    Positions runStart = start;
    Index rest = run;
    for (const Loop &loop : llvm::reverse(ArrayRef(loops).drop_back())) {
      runStart = loop.advance(runStart, rest % loop.extent);
      rest = rest / loop.extent;
    }
    Index first = run * last.extent;
    Span entries = {max(first, block.begin),
                    min(first + last.extent, block.end)};
    emitter.loop(entries, [&](Index entry) {
      Positions at = last.advance(runStart, entry - first);
      for (auto [table, offset] : llvm::zip_equal(axis.offsets, at))
        if (table) {
          Value value = emitter.materialize(offset);
          emitter.store(value, table, entry - block.begin);
        }
    });
  });
}

Index KernelEmitter::getOffset(const Axis &axis, Side side, Index at) {
  return emitter.wrap(emitter.load(axis.offsets[side], at));
}

/// Whether the block has `count` entries from `first` on, and they are
/// neighbours in memory.
Value KernelEmitter::isContiguous(const Axis &axis, Side side, Index first,
                                  int64_t count) {
  Value fits = emitter.isLess(first + (count - 1), axis.size);
  Value offsets = emitter.loadVector(axis.offsets[side], first, count);
  Value expected = emitter.ramp(getOffset(axis, side, first), 1, count);
  Value allMatch = vector::ReductionOp::create(
      emitter, vector::CombiningKind::AND,
      arith::CmpIOp::create(emitter, arith::CmpIPredicate::eq, offsets,
                            expected));
  // Entries past the end are undefined, and a select keeps them out.
  return arith::SelectOp::create(emitter, fits, allMatch, fits);
}

/// Copies a tile's worth of the right operand's columns, so that they lie side
/// by side at each depth. A panel that overhangs the block repeats the last
/// column.
void KernelEmitter::packPanel(Index column) {
  Value right = product.buffers[Right];
  Index panel = column * depth.size;
  auto copyRows = [&] {
    Index first = getOffset(columns, Right, column);
    emitter.loop({0, depth.size}, [&](Index k) {
      Value row = emitter.loadVector(right, first + getOffset(depth, Right, k),
                                     tile.columns);
      emitter.store(row, packed, panel + k * tile.columns);
    });
  };
  auto gatherRows = [&] {
    constexpr int64_t width = 4;
    emitter.loop({0, tile.columns, width}, [&](Index lane) {
      Positions sources;
      for (int64_t next : llvm::seq(width))
        sources.push_back(getOffset(
            columns, Right, min(column + lane + next, columns.size - 1)));
      emitter.loop({0, depth.size}, [&](Index k) {
        Index offset = getOffset(depth, Right, k);
        Values elements = llvm::map_to_vector(sources, [&](Index source) {
          return emitter.load(right, source + offset);
        });
        Value part = vector::FromElementsOp::create(
            emitter, VectorType::get(width, element), elements);
        emitter.store(part, packed, panel + lane + k * tile.columns);
      });
    });
  };
  createIf(emitter, isContiguous(columns, Right, column, tile.columns),
           copyRows, gatherRows);
}

/// Packs the strip if the left operand is transposed, with a stride that would
/// drive its rows out of the cache.
Strip KernelEmitter::prepareStrip(Index row) {
  Value left = product.buffers[Left];
  Index stride = product.depth.back().steps[Left].stride;
  Value isPacked = emitter.isLess(stride % (conflictBytes / elementBytes), 1);
  isPacked = arith::AndIOp::create(emitter, isPacked,
                                   isContiguous(rows, Left, row, stripRows));
  createIf(emitter, isPacked, [&] {
    Index first = getOffset(rows, Left, row);
    emitter.loop({0, depth.size}, [&](Index k) {
      Index to = k * stripRows;
      emitter.store(emitter.loadVector(left, first + getOffset(depth, Left, k),
                                       stripRows),
                    packedStrip, to);
      emitter.store(emitter.materialize(to), packedStripOffsets, k);
    });
  });
  Value asLeft = memref::CastOp::create(emitter, left.getType(), packedStrip);
  return {isPacked, arith::SelectOp::create(emitter, isPacked, asLeft, left),
          arith::SelectOp::create(emitter, isPacked, packedStripOffsets,
                                  depth.offsets[Left])};
}

/// Multiplies a tile's worth of rows by every panel. A tile that overhangs the
/// block repeats the last row.
void KernelEmitter::multiplyRows(const Strip &strip, Index row,
                                 Value overwrite) {
  Value left = strip.buffer;
  Index size = emitter.wrap(emitter.createOrFold<memref::DimOp>(left, 0));
  Values leftRows;
  for (int64_t next : llvm::seq(tile.rows)) {
    Index inPlace = getOffset(rows, Left, min(row + next, rows.size - 1));
    Value inStrip = emitter.materialize(row % stripRows + next);
    Index offset = emitter.wrap(emitter.createOrFold<arith::SelectOp>(
        strip.isPacked, inStrip, emitter.materialize(inPlace)));
    leftRows.push_back(memref::SubViewOp::create(
        emitter, left, ArrayRef<OpFoldResult>{emitter.materialize(offset)},
        ArrayRef<OpFoldResult>{emitter.materialize(size - offset)},
        ArrayRef<OpFoldResult>{emitter.getIndexAttr(1)}));
  }
  emitter.loop({0, columns.size, tile.columns}, [&](Index column) {
    storeTile(multiplyTile(strip, leftRows, column), row, column, overwrite);
  });
}

/// The innermost loop. Returns the tile's vectors, row by row.
Values KernelEmitter::multiplyTile(const Strip &strip, ValueRange leftRows,
                                   Index column) {
  Index panel = column * depth.size;
  Values zeros(tile.rows * vectorsPerTileRow,
               emitter.splat(emitter.getZeroAttr(element), tile.lanes));
  return emitter.loop({0, depth.size}, zeros, [&](Index k, ValueRange sums) {
    Values rights;
    for (int64_t lane = 0; lane < tile.columns; lane += tile.lanes)
      rights.push_back(emitter.loadVector(
          packed, panel + lane + k * tile.columns, tile.lanes));
    Index offset = emitter.wrap(emitter.load(strip.depthOffsets, k));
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

/// Adds a tile to the result. It finishes one update before it begins the next,
/// so different rows and columns may be the same element of the result, as they
/// are in the adjoint of a convolution.
void KernelEmitter::storeTile(ValueRange sums, Index row, Index column,
                              Value overwrite) {
  Value result = product.buffers[Result];
  Index height = min(rows.size - row, tile.rows);
  auto storeVectors = [&] {
    Index first = getOffset(columns, Result, column);
    for (int64_t next : llvm::seq(tile.rows))
      createIf(emitter, emitter.isLess(next, height), [&] {
        Index at = first + getOffset(rows, Result, row + next);
        for (int64_t part : llvm::seq(vectorsPerTileRow))
          emitter.accumulate(sums[next * vectorsPerTileRow + part], result,
                             at + part * tile.lanes, overwrite);
      });
  };
  auto storeScalars = [&] {
    for (auto [number, sum] : llvm::enumerate(sums))
      emitter.store(sum, spilledTile, int64_t(number) * tile.lanes);
    Index width = min(columns.size - column, tile.columns);
    emitter.loop({0, height}, [&](Index next) {
      Index first = getOffset(rows, Result, row + next);
      emitter.loop({0, width}, [&](Index lane) {
        Value sum = emitter.load(spilledTile, next * tile.columns + lane);
        emitter.accumulate(sum, result,
                           first + getOffset(columns, Result, column + lane),
                           overwrite);
      });
    });
  };
  createIf(emitter, emitter.load(isDensePanel, column / tile.columns),
           storeVectors, storeScalars);
}

func::FuncOp buildContractionKernel(Location loc, const Machine &machine,
                                    Type element) {
  Emitter emitter(loc, loc.getContext());
  std::string name;
  llvm::raw_string_ostream(name) << "contract_" << element;
  auto kernel =
      func::FuncOp::create(loc, name, emitter.getFunctionType({}, {}));
  kernel.setPrivate();
  kernel->setAttr(
      "llvm.linkage",
      LLVM::LinkageAttr::get(loc.getContext(), LLVM::Linkage::Internal));
  Block *body = kernel.addEntryBlock();
  emitter.setInsertionPointToStart(body);

  MatrixProduct product;
  for (Value &buffer : product.buffers)
    buffer =
        body->addArgument(MemRefType::get(ShapedType::kDynamic, element), loc);
  product.overwrite = body->addArgument(emitter.getI1Type(), loc);
  forEachIndex(product, [&](Index &index) {
    index = emitter.wrap(body->addArgument(emitter.getIndexType(), loc));
  });
  kernel.setType(emitter.getFunctionType(body->getArgumentTypes(), {}));

  KernelEmitter(emitter, machine, product).emit();
  func::ReturnOp::create(emitter);
  return kernel;
}

void callContractionKernel(Emitter &emitter, func::FuncOp kernel,
                           MatrixProduct product) {
  Values arguments(product.buffers.begin(), product.buffers.end());
  arguments.push_back(product.overwrite);
  forEachIndex(product, [&](Index &index) {
    arguments.push_back(emitter.materialize(index));
  });
  func::CallOp::create(emitter, kernel, arguments);
}

} // namespace pipeline_run::cpu
