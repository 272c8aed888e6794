// Lowers linalg ops on buffers to loops, one of which works on vectors.
//
//   %s[i] += %x[i, j]     =>   for i:
//                                %sums = splat(0)
//                                for j in steps of 32:
//                                  %sums += vector.load %x[i, j]
//                                %s[i] += the sum of the lanes of %sums
//
// 1. LoopNest reduces the op to loops and strides.
// 2. LoopSchedule orders the loops, and chooses the one to vectorize.
// 3. Transposes cuts the nest into tiles, if an input lies across that loop.
// 4. This file emits the loops, and VectorBody what one trip of them does.

#include "passes/analysis/Effects.h"
#include "passes/cpu/vectorize/LoopSchedule.h"
#include "passes/cpu/vectorize/Transposes.h"
#include "passes/cpu/vectorize/VectorBody.h"
#include "passes/support/Buffers.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;
using linalg::LinalgOp;

namespace pipeline_run::cpu {

namespace {
/// Emits the loops of a schedule. No access is masked: a static remainder is
/// one shorter vector, and a dynamic one a loop over the shortest vectors.
class NestEmitter {
public:
  NestEmitter(Emitter &emitter, LinalgOp op, const LoopNest &nest,
              const LoopSchedule &schedule, int64_t threads)
      : emitter(emitter), op(op), nest(nest), schedule(schedule),
        vectorized(schedule.vectorized), threads(threads) {}

  void emit();

private:
  /// Emits one trip at the given positions, and updates the carried values.
  using TripFn = function_ref<Values(const Positions &, ValueRange)>;
  /// The same for a number of trips of the vectorized loop.
  using ChunkFn = function_ref<Values(const Positions &, int64_t, ValueRange)>;

  Values emitLoop(Span span, bool isOutermost, ValueRange carried,
                  function_ref<Values(Index, ValueRange)> body);
  Values emitLoops(ArrayRef<Loop> loops, const Positions &at,
                   ValueRange carried, TripFn trip);
  Values emitChunks(const Positions &at, ValueRange carried, ChunkFn chunk);
  void emitWithReductionsAround(const Positions &at);
  void emitWithReductionsInside(const Positions &at, int64_t lanes);
  void storeOutput(unsigned output, Value vector, const Positions &at);

  Emitter &emitter;
  LinalgOp op;
  const LoopNest &nest;
  const LoopSchedule &schedule;
  const Loop &vectorized;
  int64_t threads;
};
} // namespace

void NestEmitter::emit() {
  // What is the same for all lanes is computed before the vectorized loop. It
  // may load or divide, so it must not run if that loop has no trips.
  createIf(emitter, emitter.isLess(0, vectorized.extent), [&] {
    emitLoops(
        schedule.outer, nest.start, {}, [&](const Positions &at, ValueRange) {
          if (schedule.inside.empty()) {
            emitWithReductionsAround(at);
            return Values();
          }
          return emitChunks(
              at, {}, [&](const Positions &first, int64_t lanes, ValueRange) {
                emitWithReductionsInside(first, lanes);
                return Values();
              });
        });
  });
}

/// Only the outermost loop is shared among threads. It then carries no values.
Values NestEmitter::emitLoop(Span span, bool isOutermost, ValueRange carried,
                             function_ref<Values(Index, ValueRange)> body) {
  if (!isOutermost || !schedule.isParallel)
    return emitter.loop(span, carried, body);
  emitter.parallelLoop(span, threads,
                       countTrips(nest.loops) * schedule.tripCost,
                       [&](Index trip) { body(trip, {}); });
  return {};
}

Values NestEmitter::emitLoops(ArrayRef<Loop> loops, const Positions &at,
                              ValueRange carried, TripFn trip) {
  if (loops.empty())
    return trip(at, carried);
  const Loop &loop = loops.front();
  bool isOutermost = !schedule.outer.empty() && &loop == &schedule.outer[0];
  return emitLoop({0, loop.extent}, isOutermost, carried,
                  [&](Index index, ValueRange values) {
                    return emitLoops(loops.drop_front(),
                                     loop.advance(at, index), values, trip);
                  });
}

/// Emits the vectorized loop: first its whole vectors, then the remainder.
Values NestEmitter::emitChunks(const Positions &at, ValueRange carried,
                               ChunkFn chunk) {
  auto emitSpan = [&](Index begin, Index end, int64_t lanes, bool isOutermost,
                      ValueRange initial) {
    return emitLoop({begin, end, lanes}, isOutermost, initial,
                    [&](Index first, ValueRange values) {
                      return chunk(vectorized.advance(at, first), lanes,
                                   values);
                    });
  };
  Index remainder = vectorized.extent % schedule.lanes;
  Index whole = vectorized.extent - remainder;
  Values values =
      emitSpan(0, whole, schedule.lanes, schedule.outer.empty(), carried);
  if (remainder.is(0))
    return values;
  return emitSpan(whole, vectorized.extent,
                  remainder.getConstant().value_or(schedule.leastLanes),
                  /*isOutermost=*/false, values);
}

void NestEmitter::storeOutput(unsigned output, Value vector,
                              const Positions &at) {
  emitter.store(vector, nest.streams[output].buffer, at[output],
                vectorized.steps[output].stride);
}

/// The vectorized loop is innermost. Each output that it reduces has a vector
/// of partial results, whose lanes are combined at the end.
void NestEmitter::emitWithReductionsAround(const Positions &at) {
  SmallVector<unsigned> reduced, stored;
  for (unsigned output : nest.outputs)
    (vectorized.steps[output].stride.is(0) ? reduced : stored)
        .push_back(output);
  SmallVector<Accumulation> accumulations;
  Values wanted, identities;
  for (unsigned output : reduced) {
    accumulations.push_back(*Accumulation::match(nest.streams[output]));
    wanted.push_back(accumulations.back().term);
    identities.push_back(emitter.splat(accumulations.back().identity,
                                       llvm::PowerOf2Ceil(schedule.lanes)));
  }
  for (unsigned output : stored)
    wanted.push_back(nest.streams[output].yielded);

  auto emitRow = [&](const Positions &row, ValueRange rowSums) {
    VectorBody body(emitter, op, nest, vectorized, row);
    return emitChunks(
        row, rowSums,
        [&](const Positions &first, int64_t lanes, ValueRange sums) {
          Values vectors = body.emit(wanted, first, lanes);
          for (auto [output, vector] :
               llvm::zip_equal(stored, llvm::drop_begin(vectors, sums.size())))
            storeOutput(output, vector, first);
          Values next;
          for (auto [accumulation, sum, terms] :
               llvm::zip(accumulations, sums, vectors))
            next.push_back(accumulation.accumulate(emitter, sum, terms));
          return next;
        });
  };
  Values sums = emitLoops(schedule.around, at, identities, emitRow);

  for (auto [output, accumulation, sum] :
       llvm::zip_equal(reduced, accumulations, sums)) {
    Value buffer = nest.streams[output].buffer;
    Value total = accumulation.reduce(emitter, sum);
    total =
        accumulation.combine(emitter, emitter.load(buffer, at[output]), total);
    emitter.store(total, buffer, at[output]);
  }
}

/// Each lane has its own element of every output, and reduces into it in the
/// op's own order.
void NestEmitter::emitWithReductionsInside(const Positions &at, int64_t lanes) {
  Values wanted, initial;
  for (unsigned output : nest.outputs) {
    const Stream &stream = nest.streams[output];
    wanted.push_back(stream.yielded);
    initial.push_back(emitter.loadVector(stream.buffer, at[output], lanes,
                                         vectorized.steps[output].stride));
  }
  Values results = emitLoops(
      schedule.inside, at, initial,
      [&](const Positions &trip, ValueRange current) {
        IRMapping given;
        for (auto [output, vector] : llvm::zip_equal(nest.outputs, current))
          given.map(nest.streams[output].element, vector);
        return VectorBody(emitter, op, nest, vectorized, trip)
            .emit(wanted, trip, lanes, given);
      });
  for (auto [output, vector] : llvm::zip_equal(nest.outputs, results))
    storeOutput(output, vector, at);
}

static Outcome vectorizeNest(Emitter &emitter, LinalgOp op,
                             const LoopNest &nest, const Machine &machine) {
  Block &body = *op.getBlock();
  bool typesFit = llvm::all_of(op->getOperands(), [](Value operand) {
    auto buffer = dyn_cast<MemRefType>(operand.getType());
    return fitsInVectors(buffer ? buffer.getElementType() : operand.getType());
  });
  for (Operation &scalar : body.without_terminator()) {
    if (!getNestedEffects(&scalar).onlyReads())
      return Outcome::declined("its body has side effects");
    typesFit &= llvm::all_of(scalar.getResultTypes(), fitsInVectors);
  }
  if (!typesFit)
    return Outcome::declined("vectors can't hold its types");
  if (nest.loops.empty())
    return Outcome::declined("it works on single elements");
  std::optional<LoopSchedule> schedule =
      LoopSchedule::choose(op, nest, machine);
  if (!schedule)
    return Outcome::declined("each trip depends on the one before");

  if (auto tiles = TransposedTiles::match(nest, *schedule, machine)) {
    Machine oneThread = machine;
    oneThread.threads = 1;
    tiles->emit(emitter, nest, machine.threads, [&](const LoopNest &tile) {
      NestEmitter(emitter, op, tile, *LoopSchedule::choose(op, tile, oneThread),
                  oneThread.threads)
          .emit();
    });
    return Outcome::lowered("loops on vectors, over transposed tiles");
  }
  NestEmitter(emitter, op, nest, *schedule, machine.threads).emit();
  return Outcome::lowered("loops on vectors of " + Twine(schedule->lanes));
}

void vectorize(func::FuncOp function, const Machine &machine) {
  function.walk([](memref::CopyOp copy) {
    if (!isStridedCopy(copy))
      return;
    OpBuilder builder(copy);
    linalg::CopyOp::create(builder, copy.getLoc(), copy.getSource(),
                           copy.getTarget());
    copy.erase();
  });
  function.walk([&](LinalgOp op) {
    lowerAsLoopNest(op, "cpu-vectorize", [&](Emitter &emitter, LoopNest &nest) {
      return vectorizeNest(emitter, op, nest, machine);
    });
  });
}

} // namespace pipeline_run::cpu
