// A derivative in several directions is the derivative in one, run in lanes
// that share the primal arguments:
//
//   @jvp_f(%x: f64, %dx: tensor<2xf64>)   calls   @batched_jvp_f_lane(%x, %dx)
//
// Where batching can't be used, a loop calls `@jvp_f_lane` for each direction.

#include "passes/batch/Batching.h"
#include "passes/differentiate/Buffers.h"
#include "passes/differentiate/Derivative.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;

namespace pipeline_run::differentiate {

namespace {
/// Which arguments and results of the derivative are values of the function
/// itself, and so the same in all directions.
struct PrimalPositions {
  explicit PrimalPositions(const Request &request) {
    func::FuncOp function = request.function;
    bool isForward = request.direction == Direction::Forward;
    unsigned gradients = 0, seeds = 0;
    for (auto [type, active] :
         llvm::zip(function.getArgumentTypes(), request.signature.arguments)) {
      arguments.push_back(true);
      if (active && (isForward || isReference(type)))
        arguments.push_back(false);
      else if (active)
        ++gradients;
    }
    for (auto [kept, active] :
         llvm::zip(request.keptResults, request.signature.results)) {
      if (kept)
        results.push_back(true);
      if (active && isForward)
        results.push_back(false);
      else if (active)
        ++seeds;
    }
    arguments.resize(arguments.size() + seeds);
    results.resize(results.size() + gradients);
  }

  llvm::SmallBitVector arguments, results;
};
} // namespace

/// Batching needs an argument that differs by lane, can't share buffers, and
/// has to see that no dynamic size of a result differs, which control flow
/// hides.
static bool canBatch(func::FuncOp single, const PrimalPositions &primal) {
  auto isDynamic = [](Type type) {
    auto shaped = dyn_cast<ShapedType>(type);
    return shaped && !shaped.hasStaticShape();
  };
  bool hidesSizes =
      llvm::any_of(single.getResultTypes(), isDynamic) &&
      llvm::any_of(single.front(),
                   llvm::IsaPred<RegionBranchOpInterface, func::CallOp>);
  return !primal.arguments.all() && !hidesSizes &&
         llvm::none_of(single.getArguments(),
                       [](Value value) { return isReference(value); });
}

static FailureOr<Values> callBatched(ImplicitLocOpBuilder &b,
                                     func::FuncOp single, ValueRange arguments,
                                     const PrimalPositions &primal,
                                     int64_t width, FunctionTable &functions) {
  FailureOr<func::FuncOp> batched = batch::createBatchedFunction(
      single, {width}, primal.arguments, functions.symbols);
  if (failed(batched))
    return failure();
  Values results = func::CallOp::create(b, *batched, arguments).getResults();
  for (unsigned index : primal.results.set_bits())
    results[index] = readRow(b, results[index], createIndex(b, 0),
                             single.getResultTypes()[index]);
  return results;
}

static Value isSameBuffer(ImplicitLocOpBuilder &b, Value lhs, Value rhs) {
  Value left = memref::ExtractAlignedPointerAsIndexOp::create(b, lhs);
  Value right = memref::ExtractAlignedPointerAsIndexOp::create(b, rhs);
  return arith::CmpIOp::create(b, arith::CmpIPredicate::eq, left, right);
}

/// Calls `single` for one lane. Its shadows are copied to `staging` and back,
/// as they must have the layout of their buffers.
static Values callLane(ImplicitLocOpBuilder &b, func::FuncOp single,
                       ValueRange arguments, const PrimalPositions &primal,
                       ArrayRef<Value> staging, Value lane) {
  Values operands(arguments);
  for (auto [index, operand] : llvm::enumerate(operands)) {
    if (staging[index]) {
      copyInto(b, readRow(b, operand, lane, staging[index].getType()),
               staging[index]);
      operand = staging[index];
    } else if (!primal.arguments[index]) {
      operand = readRow(b, operand, lane, single.getArgumentTypes()[index]);
    }
  }
  Values results = func::CallOp::create(b, single, operands).getResults();
  for (auto [wide, staged] : llvm::zip(arguments, staging))
    if (staged)
      copyInto(b, staged, readRow(b, wide, lane, staged.getType()));
  return results;
}

/// Runs the lanes in turn, each from the buffers' original contents.
static Values callInTurn(ImplicitLocOpBuilder &b, func::FuncOp single,
                         ValueRange arguments, const PrimalPositions &primal,
                         int64_t width, FunctionTable &functions) {
  Values staging(arguments.size()), allocations;
  SmallVector<std::pair<Value, Value>> originals;
  for (auto [index, argument] : llvm::enumerate(arguments)) {
    if (!isa<MemRefType>(argument.getType()))
      continue;
    if (primal.arguments[index]) {
      if (functions.effects.mayWriteThrough(single.getArgument(index)))
        originals.emplace_back(
            allocations.emplace_back(copyToBuffer(b, argument)), argument);
      continue;
    }
    ZeroBuffer staged = createZeroBufferLike(b, arguments[index - 1]);
    allocations.push_back(staged.allocation);
    // A shadow that is passed twice stays one shadow.
    for (auto [other, earlier] : llvm::zip(arguments, staging))
      if (earlier && earlier.getType() == staged.view.getType())
        staged.view = arith::SelectOp::create(
            b, isSameBuffer(b, other, argument), earlier, staged.view);
    staging[index] = staged.view;
  }

  // The first lane gives the primal results, and the shapes of the others.
  Value zero = createIndex(b, 0), one = createIndex(b, 1);
  Values results = callLane(b, single, arguments, primal, staging, zero);
  auto wideResults =
      llvm::filter_to_vector(llvm::seq(results.size()),
                             [&](size_t at) { return !primal.results[at]; });
  Values inits;
  for (unsigned index : wideResults) {
    Value first = results[index];
    Value rows = createRows(b, b.getIndexAttr(width), first.getType(),
                            getSizes(b, first));
    inits.push_back(writeRow(b, first, rows, zero));
  }
  auto runLane = [&](Value lane, ValueRange carried) {
    for (auto [copy, buffer] : originals)
      copyInto(b, copy, buffer);
    Values ofLane = callLane(b, single, arguments, primal, staging, lane);
    Values next;
    for (auto [index, wide] : llvm::zip(wideResults, carried))
      next.push_back(writeRow(b, ofLane[index], wide, lane));
    return next;
  };
  auto loop = createFor(b, one, createIndex(b, width), one, inits, runLane);
  for (auto [index, wide] : llvm::zip(wideResults, loop.getResults()))
    results[index] = wide;
  for (Value allocation : allocations)
    release(b, allocation);
  return results;
}

FailureOr<func::FuncOp> createDerivative(const Request &request,
                                         const Twine &name,
                                         FunctionTable &functions) {
  if (request.width == 1)
    return Differentiator(request, functions).run(name);

  func::FuncOp function = request.function;
  auto isBuffer = [](Type type) { return isReference(type); };
  if (llvm::any_of(function.getResultTypes(), isBuffer))
    return emitError(request.origin.value_or(function.getLoc()))
           << "cannot differentiate '" << function.getName()
           << "' with a width above 1, as it returns a buffer";
  auto single = Differentiator(request, functions).run(name + "_lane");
  if (failed(single))
    return failure();

  PrimalPositions primal(request);
  auto wide = func::FuncOp::create(
      function.getLoc(), "", FunctionType::get(function.getContext(), {}, {}));
  Block &body = *wide.addEntryBlock();
  functions.insert(wide, *single, name);
  for (auto [index, type] : llvm::enumerate(single->getArgumentTypes()))
    body.addArgument(primal.arguments[index]
                         ? type
                         : enzyme::getShadowType(type, request.width),
                     wide.getLoc());

  auto b = ImplicitLocOpBuilder::atBlockEnd(wide.getLoc(), &body);
  FailureOr<Values> results =
      canBatch(*single, primal) ? callBatched(b, *single, body.getArguments(),
                                              primal, request.width, functions)
                                : callInTurn(b, *single, body.getArguments(),
                                             primal, request.width, functions);
  if (failed(results)) {
    functions.erase(wide);
    return failure();
  }
  func::ReturnOp::create(b, *results);
  protectManualAllocations(body);
  wide.setType(
      b.getFunctionType(body.getArgumentTypes(), ValueRange(*results)));
  if (SymbolTable::symbolKnownUseEmpty(*single, wide->getParentOp()))
    functions.erase(*single);
  return wide;
}

} // namespace pipeline_run::differentiate
