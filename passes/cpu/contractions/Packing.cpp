#include "passes/cpu/contractions/Packing.h"

#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

namespace pipeline_run::cpu {

/// Fills the tables of `axis` with the offset of each position in `block`. To
/// find a position's trip in each of `loops` takes divisions, so that is done
/// only once for each run of the innermost loop.
static void tabulate(Emitter &emitter, const Axis &axis, const Loops &loops,
                     Span block, const Positions &start) {
  const Loop &last = loops.back();
  Span runs = {block.begin / last.extent, ceilDiv(block.end, last.extent)};
  emitter.loop(runs, [&](Index run) {
    Positions runStart = advance(ArrayRef(loops).drop_back(), start, run);
    Index first = run * last.extent;
    Span entries = {max(first, block.begin),
                    min(first + last.extent, block.end)};
    emitter.loop(entries, [&](Index entry) {
      Positions at = last.advance(runStart, entry - first);
      for (auto [table, offset] : llvm::zip(axis.offsets, at))
        if (table) {
          Value value = emitter.materialize(offset);
          emitter.store(value, table, entry - block.begin);
        }
    });
  });
}

void Axis::forEachBlock(Emitter &emitter, const Loops &loops, Span span,
                        const Positions &start,
                        function_ref<void(Index)> body) {
  emitter.loop(span, [&](Index first) {
    Index end = min(first + span.step, span.end);
    size = end - first;
    tabulate(emitter, *this, loops, {first, end}, start);
    body(first);
  });
}

Index Axis::getOffset(Emitter &emitter, Side side, Index at) const {
  return emitter.wrap(emitter.load(offsets[side], at));
}

Value Axis::isContiguous(Emitter &emitter, Side side, Index first,
                         int64_t count) const {
  Value fits = emitter.isLess(first + (count - 1), size);
  Value actual = emitter.loadVector(offsets[side], first, count);
  Value expected = emitter.ramp(getOffset(emitter, side, first), 1, count);
  Value allMatch = vector::ReductionOp::create(
      emitter, vector::CombiningKind::AND,
      arith::CmpIOp::create(emitter, arith::CmpIPredicate::eq, actual,
                            expected));
  // Entries past the end are undefined, and a select keeps them out.
  return arith::SelectOp::create(emitter, fits, allMatch, fits);
}

void Packing::emitContiguous(Emitter &emitter, Index first, Value packed,
                             Index at) const {
  bool isOneVector = step == width && groupStride == width;
  Index start = across.getOffset(emitter, side, first);
  emitter.loop({0, depth.size}, [&](Index k) {
    Index from = start + depth.getOffset(emitter, side, k);
    for (int64_t group : llvm::seq(isOneVector ? 1 : groups)) {
      Value elements = emitter.loadVector(source, from + group * step,
                                          isOneVector ? getReach() : width);
      emitter.store(arithmetic.prepare(emitter, side, elements), packed,
                    at + k * depthStride + group * groupStride);
    }
  });
}

/// Each group is copied if it is contiguous, transposed in registers where the
/// depth is, and else gathered element by element.
void Packing::emit(Emitter &emitter, Index first, Value packed,
                   Index at) const {
  auto getDepth = [&](Index k) { return depth.getOffset(emitter, side, k); };
  auto write = [&](Value factors, Index group, Index k) {
    emitter.store(factors, packed, at + group * groupStride + k * depthStride);
  };
  auto copy = [&](Index group) {
    Packing one = *this;
    one.groups = 1;
    one.emitContiguous(emitter, first + group * step, packed,
                       at + group * groupStride);
  };
  auto transpose = [&](Index group, const Positions &starts, Index k) {
    Index offset = getDepth(k);
    Values square = llvm::map_to_vector(starts, [&](Index start) {
      return arithmetic.prepare(
          emitter, side, emitter.loadVector(source, start + offset, width));
    });
    for (auto [next, factors] : llvm::enumerate(emitter.transpose(square)))
      write(factors, group, k + int64_t(next));
  };
  auto gather = [&](Index group, const Positions &starts, Index firstDepth) {
    auto type = VectorType::get(width, arithmetic.stored[side]);
    emitter.loop(
        {firstDepth, min(firstDepth + width, depth.size)}, [&](Index k) {
          Index offset = getDepth(k);
          Values elements = llvm::map_to_vector(starts, [&](Index start) {
            return emitter.load(source, start + offset);
          });
          Value joined =
              vector::FromElementsOp::create(emitter, type, elements);
          write(arithmetic.prepare(emitter, side, joined), group, k);
        });
  };

  auto moveScattered = [&](Index group) {
    Positions starts;
    for (int64_t lane : llvm::seq(width))
      starts.push_back(
          across.getNearestOffset(emitter, side, first + group * step + lane));
    emitter.loop({0, depth.size, width}, [&](Index k) {
      createIf(
          emitter, depth.isContiguous(emitter, side, k, width),
          [&] { transpose(group, starts, k); },
          [&] { gather(group, starts, k); });
    });
  };
  auto moveEachGroup = [&] {
    emitter.loop({0, groups}, [&](Index group) {
      createIf(
          emitter,
          across.isContiguous(emitter, side, first + group * step, width),
          [&] { copy(group); }, [&] { moveScattered(group); });
    });
  };
  createIf(
      emitter, across.isContiguous(emitter, side, first, getReach()),
      [&] { emitContiguous(emitter, first, packed, at); }, moveEachGroup);
}

} // namespace pipeline_run::cpu
