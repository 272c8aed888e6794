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

Value Emitter::getBool(bool value) {
  return arith::ConstantOp::create(*this, getBoolAttr(value));
}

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

bool isLaidOutAsArray(Type type) {
  return type.isIndex() || (type.getIntOrFloatBitWidth() >= 8 &&
                            llvm::isPowerOf2_32(type.getIntOrFloatBitWidth()));
}

/// A buffer of `i1` has a byte for each. No op of `memref` changes the element
/// type, but the two types are lowered alike, so this cast disappears.
static Value viewAsBytes(Emitter &emitter, Value mask) {
  Type bytes = cast<MemRefType>(mask.getType()).clone(emitter.getI8Type());
  return UnrealizedConversionCastOp::create(emitter, bytes, mask).getResult(0);
}

Value Emitter::allocate(int64_t size, Type element) {
  constexpr int64_t cacheLineBytes = 64;
  return memref::AllocaOp::create(*this, MemRefType::get(size, element),
                                  getI64IntegerAttr(cacheLineBytes));
}

Value Emitter::load(Value buffer, Index at) {
  return memref::LoadOp::create(*this, buffer, materialize(at));
}

Value Emitter::loadVector(Value buffer, Index at, int64_t lanes, Index stride) {
  auto type = VectorType::get(lanes, getElementTypeOrSelf(buffer));
  if (stride.is(1) && isLaidOutAsArray(type.getElementType()))
    return vector::LoadOp::create(*this, type, buffer, materialize(at));
  if (stride.is(1) && type.getElementType().isInteger(1))
    return arith::TruncIOp::create(
        *this, type, loadVector(viewAsBytes(*this, buffer), at, lanes));
  Values elements;
  for (int64_t lane : llvm::seq(lanes))
    elements.push_back(load(buffer, at + stride * lane));
  return vector::FromElementsOp::create(*this, type, elements);
}

Value Emitter::loadLike(Value model, Value buffer, Index at) {
  auto type = dyn_cast<VectorType>(model.getType());
  return type ? loadVector(buffer, at, type.getNumElements())
              : load(buffer, at);
}

void Emitter::store(Value value, Value buffer, Index at, Index stride) {
  auto type = dyn_cast<VectorType>(value.getType());
  if (!type)
    memref::StoreOp::create(*this, value, buffer, materialize(at));
  else if (stride.is(1) && isLaidOutAsArray(type.getElementType()))
    vector::StoreOp::create(*this, value, buffer, materialize(at));
  else if (stride.is(1) && type.getElementType().isInteger(1))
    store(arith::ExtUIOp::create(*this, type.clone(getI8Type()), value),
          viewAsBytes(*this, buffer), at);
  else
    for (int64_t lane : llvm::seq(type.getNumElements())) {
      Value element = vector::ExtractOp::create(*this, value, lane);
      store(element, buffer, at + stride * lane);
    }
}

void Emitter::prefetch(Value buffer, Index at) {
  memref::PrefetchOp::create(*this, buffer, materialize(at), /*isWrite=*/false,
                             /*localityHint=*/3, /*isDataCache=*/true);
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

/// Swaps the two off-diagonal quarters, then those of each quarter, down to
/// blocks of four by four. Those are transposed by interleaving their rows
/// twice. Each of these shuffles is one instruction on common processors.
Values Emitter::transpose(Values square) {
  int64_t side = square.size(), block = std::min<int64_t>(side, 4);
  for (int64_t half = side / 2; half >= block; half /= 2) {
    SmallVector<int64_t> upper, lower;
    for (int64_t lane : llvm::seq(side)) {
      upper.push_back(lane & half ? side + lane - half : lane);
      lower.push_back(upper.back() + half);
    }
    for (int64_t row : llvm::seq(side)) {
      if (row & half)
        continue;
      Value a = square[row], b = square[row + half];
      square[row] = vector::ShuffleOp::create(*this, a, b, upper);
      square[row + half] = vector::ShuffleOp::create(*this, a, b, lower);
    }
  }
  for (int64_t round = 1; round < block; round *= 2)
    square = llvm::map_to_vector(llvm::seq(side), [&](int64_t row) -> Value {
      auto mask = llvm::map_to_vector(llvm::seq(side), [&](int64_t lane) {
        return lane % 2 * side + lane / block * block +
               (row % 2 * block + lane % block) / 2;
      });
      int64_t first = row / block * block + row % block / 2;
      return vector::ShuffleOp::create(*this, square[first],
                                       square[first + block / 2], mask);
    });
  return square;
}

bool fitsInVectors(Type type) {
  return type.isIndex() || type.isF16() || type.isBF16() || type.isF32() ||
         type.isF64() ||
         (type.isSignlessInteger() && type.getIntOrFloatBitWidth() <= 64);
}

bool hasVectorForm(Operation *op) {
  return isa_and_present<arith::ArithDialect, math::MathDialect>(
             op->getDialect()) &&
         OpTrait::hasElementwiseMappableTraits(op);
}

func::FuncOp createKernelFunction(Location loc, StringRef name) {
  MLIRContext *context = loc.getContext();
  auto kernel =
      func::FuncOp::create(loc, name, FunctionType::get(context, {}, {}));
  kernel.setPrivate();
  kernel.setNoInline(true);
  kernel->setAttr("llvm.linkage",
                  LLVM::LinkageAttr::get(context, LLVM::Linkage::Internal));
  kernel.addEntryBlock();
  return kernel;
}

} // namespace pipeline_run::cpu
