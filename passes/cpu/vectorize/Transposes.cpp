// To read a transposed input as vectors would take a load for each element, and
// use one element of each cache line. So it is transposed a tile at a time:
//
//   %y[i, j] = f(%x[j, i])    =>    for each tile of 64 by 64:
//                                     %tile = that part of %x, transposed
//                                     %y[i, j] = f(%tile[i, j])

#include "passes/cpu/vectorize/Transposes.h"

using namespace mlir;

namespace pipeline_run::cpu {

/// A tile of `f32` then takes half of the smallest L1 cache.
constexpr int64_t longestTileSide = 64;
constexpr int64_t widestSquare = 8;

std::optional<TransposedTiles>
TransposedTiles::match(const LoopNest &nest, const LoopSchedule &schedule,
                       const Machine &machine) {
  if (!schedule.mayReorder || schedule.leastLanes != 1)
    return std::nullopt;
  TransposedTiles tiles;
  tiles.columns = schedule.vectorized;
  for (const Loops *loops :
       {&schedule.outer, &schedule.around, &schedule.inside})
    llvm::append_range(tiles.outer, *loops);

  auto isTransposed = [&](unsigned number, const Loop &rows) {
    const Stream &stream = nest.streams[number];
    return stream.buffer && !stream.yielded &&
           isLaidOutAsArray(stream.element.getType()) &&
           rows.steps[number].stride.is(1) &&
           tiles.columns.steps[number].distance >= widestSquare;
  };
  auto findInputs = [&](const Loop &rows) {
    return llvm::filter_to_vector<2>(
        llvm::seq<unsigned>(nest.streams.size()),
        [&](unsigned number) { return isTransposed(number, rows); });
  };
  Loop *rows = llvm::find_if(
      tiles.outer, [&](const Loop &loop) { return !findInputs(loop).empty(); });
  if (rows == tiles.outer.end())
    return std::nullopt;
  tiles.rows = *rows;
  tiles.inputs = findInputs(*rows);
  tiles.outer.erase(rows);

  tiles.side = widestSquare;
  for (unsigned input : tiles.inputs)
    tiles.side = std::min(
        tiles.side, machine.getLanes(nest.streams[input].element.getType()));
  auto fit = [&](const Loop &loop) {
    return std::min(loop.extent.getConstant().value_or(0), longestTileSide) /
           tiles.side * tiles.side;
  };
  tiles.height = fit(tiles.rows);
  tiles.width = fit(tiles.columns);
  // With several tiles there is a loop, which releases the stack after each.
  if (tiles.height == 0 || tiles.width == 0 ||
      (tiles.rows.extent.is(tiles.height) &&
       tiles.columns.extent.is(tiles.width) && estimateTrips(tiles.outer) == 1))
    return std::nullopt;
  return tiles;
}

/// Copies a whole tile, whose columns lie `stride` apart, row after row.
Value TransposedTiles::pack(Emitter &emitter, Value buffer, Index start,
                            Index stride) const {
  Value tile = emitter.allocate(height * width, getElementTypeOrSelf(buffer));
  emitter.loop({0, width, side}, [&](Index column) {
    emitter.loop({0, height, side}, [&](Index row) {
      Values square;
      for (int64_t next : llvm::seq(side))
        square.push_back(emitter.loadVector(
            buffer, start + row + stride * (column + next), side));
      for (auto [next, vector] : llvm::enumerate(emitter.transpose(square)))
        emitter.store(vector, tile, (row + int64_t(next)) * width + column);
    });
  });
  return tile;
}

namespace {
/// Where a tile lies along one loop. The last one may be cut short, and then
/// what is packed reaches back into the one before.
struct TileSpan {
  TileSpan(const Loop &loop, Index number, int64_t size)
      : first(number * size), count(size), firstPacked(first) {
    if ((loop.extent % size).is(0))
      return;
    count = min(loop.extent - first, size);
    firstPacked = first + count - size;
  }

  Index first, count, firstPacked;
};
} // namespace

void TransposedTiles::emit(
    Emitter &emitter, const LoopNest &nest, int64_t threads,
    function_ref<void(const LoopNest &)> emitTile) const {
  auto emitOne = [&](const Positions &origin, TileSpan down, TileSpan across) {
    LoopNest tile = nest;
    tile.loops = {rows, columns};
    tile.loops[0].extent = down.count;
    tile.loops[1].extent = across.count;
    tile.start =
        columns.advance(rows.advance(origin, down.first), across.first);
    for (unsigned input : inputs) {
      Index stride = columns.steps[input].stride;
      Value &buffer = tile.streams[input].buffer;
      buffer =
          pack(emitter, buffer,
               origin[input] + down.firstPacked + stride * across.firstPacked,
               stride);
      tile.start[input] = (down.first - down.firstPacked) * width +
                          (across.first - across.firstPacked);
      tile.loops[0].steps[input] = {.stride = width, .distance = double(width)};
      tile.loops[1].steps[input] = {.stride = 1, .distance = 1};
    }
    emitTile(tile);
  };

  // A strip is a row of tiles.
  Index stripsPerMatrix = ceilDiv(rows.extent, height);
  bool isParallel = llvm::all_of(nest.outputs, [&](unsigned output) {
    auto isDisjoint = [&](const Loop &loop) {
      return loop.steps[output].isDisjoint;
    };
    return isDisjoint(rows) && llvm::all_of(outer, isDisjoint);
  });
  auto emitStrip = [&](Index strip) {
    Positions origin = advance(outer, nest.start, strip / stripsPerMatrix);
    TileSpan down(rows, strip % stripsPerMatrix, height);
    emitter.loop({0, ceilDiv(columns.extent, width)}, [&](Index number) {
      emitOne(origin, down, {columns, number, width});
    });
  };
  emitter.parallelLoop(
      {0, countTrips(outer) * stripsPerMatrix}, isParallel ? threads : 1,
      countTrips(nest.loops) * (4 * nest.streams.size()), emitStrip);
}

} // namespace pipeline_run::cpu
