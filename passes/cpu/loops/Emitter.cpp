#include "passes/cpu/loops/Emitter.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/LLVMIR/LLVMAttrs.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/OpenMP/OpenMPDialect.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"

using namespace mlir;

namespace pipeline_run::cpu {

/// About five microseconds: several times the cost of waking the threads.
constexpr int64_t leastParallelWork = 300'000;
/// LLVM may unroll a loop with no more trips than this.
constexpr int64_t mostUnrolledTrips = 4;

Value Emitter::isLess(Index a, Index b) {
  Value left = materialize(a);
  Value right = materialize(b);
  return createOrFold<arith::CmpIOp>(arith::CmpIPredicate::slt, left, right);
}

static std::optional<int64_t> countTrips(Span span) {
  if (!span.begin.getConstant() || !span.end.getConstant() ||
      !span.step.getConstant())
    return std::nullopt;
  return ceilDiv(max(span.end - span.begin, 0), span.step).getConstant();
}

/// Tells LLVM not to unroll, vectorize or otherwise transform a loop.
static Attribute getLeaveAloneAnnotation(Builder &builder) {
  MLIRContext *context = builder.getContext();
  BoolAttr yes = builder.getBoolAttr(true);
  auto noUnrolling = LLVM::LoopUnrollAttr::get(context, /*disable=*/yes, {}, {},
                                               {}, {}, {}, {});
  return LLVM::LoopAnnotationAttr::get(context, /*disableNonforced=*/yes, {},
                                       {}, noUnrolling, {}, {}, {}, {}, {}, {},
                                       {}, /*isVectorized=*/yes, {}, {}, {});
}

Values Emitter::loop(Span span, ValueRange initial,
                     function_ref<Values(Index, ValueRange)> body) {
  std::optional<int64_t> trips = countTrips(span);
  if (trips == 0)
    return initial;
  if (trips == 1)
    return body(span.begin, initial);

  Values bounds = {materialize(span.begin), materialize(span.end),
                   materialize(span.step)};
  scf::ForOp loop = createFor(*this, bounds[0], bounds[1], bounds[2], initial,
                              [&](Value index, ValueRange carried) {
                                return body(wrap(index), carried);
                              });
  if (!trips || *trips > mostUnrolledTrips)
    loop->setAttr("loop_annotation", getLeaveAloneAnnotation(*this));
  return loop.getResults();
}

void Emitter::loop(Span span, function_ref<void(Index)> body) {
  loop(span, {}, [&](Index index, ValueRange) {
    body(index);
    return Values();
  });
}

void Emitter::parallelLoop(Span span, int64_t threads, Index work,
                           function_ref<void(Index)> body) {
  if (threads == 1 || countTrips(span).value_or(2) < 2 ||
      work.getConstant().value_or(leastParallelWork) < leastParallelWork)
    return loop(span, body);

  omp::ParallelOperands team;
  team.numThreads = arith::ConstantIntOp::create(*this, threads, /*width=*/32);
  if (!work.getConstant())
    team.ifExpr = isLess(leastParallelWork, work);
  Index trips = ceilDiv(span.end - span.begin, span.step);

  // Each thread takes one run of trips, as an ordinary loop.
  Values zero = {materialize(0)}, one = {materialize(1)};
  Values parts = {materialize(threads)};
  InsertionGuard guard(*this);
  createBlock(&omp::ParallelOp::create(*this, team).getRegion());
  auto sharing = omp::WsloopOp::create(*this);
  sharing.setNowait(true);
  omp::TerminatorOp::create(*this);
  createBlock(&sharing.getRegion());
  auto nest = omp::LoopNestOp::create(*this, /*collapse_num_loops=*/1, zero,
                                      parts, one, /*loop_inclusive=*/false,
                                      /*tile_sizes=*/nullptr);
  Index part = wrap(createBlock(&nest.getRegion(), {}, getIndexType(), getLoc())
                        ->getArgument(0));
  auto getStart = [&](Index which) {
    return span.begin + trips * which / threads * span.step;
  };
  loop({getStart(part), getStart(part + 1), span.step}, body);
  omp::YieldOp::create(*this);
}

/// Whether a vector of `type` is laid out as an array of it. One of `i1` is
/// not: it packs its bits.
static bool isLaidOutAsArray(Type type) {
  return type.isIndex() || (type.getIntOrFloatBitWidth() >= 8 &&
                            llvm::isPowerOf2_32(type.getIntOrFloatBitWidth()));
}

Value Emitter::load(Value buffer, Index at) {
  return memref::LoadOp::create(*this, buffer, materialize(at));
}

Value Emitter::loadVector(Value buffer, Index at, int64_t lanes, Index stride) {
  auto type = VectorType::get(lanes, getElementTypeOrSelf(buffer));
  if (stride.is(1) && isLaidOutAsArray(type.getElementType()))
    return vector::LoadOp::create(*this, type, buffer, materialize(at));
  Values elements;
  for (int64_t lane : llvm::seq(lanes))
    elements.push_back(load(buffer, at + stride * lane));
  return vector::FromElementsOp::create(*this, type, elements);
}

void Emitter::store(Value value, Value buffer, Index at, Index stride) {
  auto type = dyn_cast<VectorType>(value.getType());
  if (!type)
    memref::StoreOp::create(*this, value, buffer, materialize(at));
  else if (stride.is(1) && isLaidOutAsArray(type.getElementType()))
    vector::StoreOp::create(*this, value, buffer, materialize(at));
  else
    for (int64_t lane : llvm::seq(type.getNumElements())) {
      Value element = vector::ExtractOp::create(*this, value, lane);
      store(element, buffer, at + stride * lane);
    }
}

void Emitter::accumulate(Value value, Value buffer, Index at, Value overwrite) {
  createIf(
      *this, overwrite, [&] { store(value, buffer, at); },
      [&] {
        auto type = dyn_cast<VectorType>(value.getType());
        Value old = type ? loadVector(buffer, at, type.getNumElements())
                         : load(buffer, at);
        store(createAdd(*this, old, value), buffer, at);
      });
}

Value Emitter::multiplyAdd(Value a, Value b, Value sum, bool fuses) {
  if (!isa<FloatType>(getElementTypeOrSelf(a)))
    return createAdd(*this, sum, arith::MulIOp::create(*this, a, b));
  if (fuses)
    return math::FmaOp::create(*this, a, b, sum);
  return createAdd(*this, sum, arith::MulFOp::create(*this, a, b));
}

Value Emitter::splat(Value scalar, int64_t lanes) {
  return createOrFold<vector::BroadcastOp>(
      VectorType::get(lanes, scalar.getType()), scalar);
}

Value Emitter::splat(TypedAttr scalar, int64_t lanes) {
  return arith::ConstantOp::create(
      *this,
      DenseElementsAttr::get(VectorType::get(lanes, scalar.getType()), scalar));
}

Value Emitter::ramp(Index first, Index stride, int64_t lanes) {
  Value steps = arith::ConstantOp::create(
      *this, getIndexVectorAttr(llvm::to_vector(llvm::seq(lanes))));
  Value scaled =
      createOrFold<arith::MulIOp>(steps, splat(materialize(stride), lanes));
  return createOrFold<arith::AddIOp>(splat(materialize(first), lanes), scaled);
}

} // namespace pipeline_run::cpu
