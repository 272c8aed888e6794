// A derivative in several directions is the derivative in one, run in lanes
// that share the primal arguments.

#include "passes/batch/Batching.h"
#include "passes/differentiate/Buffers.h"
#include "passes/differentiate/Derivative.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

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

/// One lane of `wide`, as a value of `type`.
static Value laneOf(Emitter &b, Value wide, Value lane, Type type) {
  return isa<TensorType>(type) ? readRow(b, wide, lane)
                               : readElement(b, wide, lane);
}

/// Batching needs an argument that differs by lane, can't share buffers, and
/// has to see that no dynamic size of a result differs, which control flow
/// hides.
static bool canBatch(func::FuncOp narrow, const PrimalPositions &primal) {
  auto isDynamic = [](Type type) {
    auto shaped = dyn_cast<ShapedType>(type);
    return shaped && !shaped.hasStaticShape();
  };
  bool hidesSizes =
      llvm::any_of(narrow.getResultTypes(), isDynamic) &&
      llvm::any_of(narrow.front(),
                   llvm::IsaPred<RegionBranchOpInterface, func::CallOp>);
  return !primal.arguments.all() && !hidesSizes &&
         llvm::none_of(narrow.getArguments(),
                       [](Value value) { return isReference(value); });
}

static FailureOr<SmallVector<Value>>
callBatched(Emitter &b, func::FuncOp narrow, ValueRange arguments,
            const PrimalPositions &primal, int64_t width, Program &program) {
  FailureOr<func::FuncOp> batched = batch::createBatchedFunction(
      narrow, {width}, primal.arguments, program.symbols);
  if (failed(batched))
    return failure();
  SmallVector<Value> results =
      func::CallOp::create(b, *batched, arguments).getResults();
  for (unsigned index : primal.results.set_bits())
    results[index] = laneOf(b, results[index], indexConstant(b, 0),
                            narrow.getResultTypes()[index]);
  return results;
}

static Value isSameBuffer(Emitter &b, Value lhs, Value rhs) {
  Value left = memref::ExtractAlignedPointerAsIndexOp::create(b, lhs);
  Value right = memref::ExtractAlignedPointerAsIndexOp::create(b, rhs);
  return arith::CmpIOp::create(b, arith::CmpIPredicate::eq, left, right);
}

/// Calls `narrow` for one lane. Its shadows are copied to `staging` and back,
/// as they must have the layout of their buffers.
static SmallVector<Value> callLane(Emitter &b, func::FuncOp narrow,
                                   ValueRange arguments,
                                   const PrimalPositions &primal,
                                   ArrayRef<Value> staging, Value lane) {
  SmallVector<Value> operands(arguments);
  for (auto [index, operand] : llvm::enumerate(operands)) {
    if (staging[index]) {
      copyInto(b, readRow(b, operand, lane), staging[index]);
      operand = staging[index];
    } else if (!primal.arguments[index]) {
      operand = laneOf(b, operand, lane, narrow.getArgumentTypes()[index]);
    }
  }
  SmallVector<Value> results =
      func::CallOp::create(b, narrow, operands).getResults();
  for (auto [wide, staged] : llvm::zip(arguments, staging))
    if (staged)
      copyInto(b, staged, readRow(b, wide, lane));
  return results;
}

static Value setLane(Emitter &b, Value wide, Value lane, Value value) {
  if (isa<TensorType>(value.getType()))
    return writeRow(b, value, wide, lane);
  return tensor::InsertOp::create(b, value, wide, lane);
}

/// Runs the lanes in turn, each from the buffers' original contents.
static SmallVector<Value> callInTurn(Emitter &b, func::FuncOp narrow,
                                     ValueRange arguments,
                                     const PrimalPositions &primal,
                                     int64_t width, Program &program) {
  SmallVector<Value> staging(arguments.size()), allocations;
  SmallVector<std::pair<Value, Value>> originals;
  for (auto [index, argument] : llvm::enumerate(arguments)) {
    if (!isa<MemRefType>(argument.getType()))
      continue;
    if (primal.arguments[index]) {
      if (program.mayWriteThrough(narrow.getArgument(index)))
        originals.emplace_back(
            allocations.emplace_back(copyToBuffer(b, argument)), argument);
      continue;
    }
    ZeroBuffer staged = zeroBufferLike(b, arguments[index - 1]);
    allocations.push_back(staged.allocation);
    // A shadow that is passed twice stays one shadow.
    for (auto [other, earlier] : llvm::zip(arguments, staging))
      if (earlier && earlier.getType() == staged.view.getType())
        staged.view = arith::SelectOp::create(
            b, isSameBuffer(b, other, argument), earlier, staged.view);
    staging[index] = staged.view;
  }

  // The first lane gives the primal results, and the shapes of the others.
  Value zero = indexConstant(b, 0), one = indexConstant(b, 1);
  SmallVector<Value> results =
      callLane(b, narrow, arguments, primal, staging, zero);
  auto wideResults =
      llvm::filter_to_vector(llvm::seq(results.size()),
                             [&](size_t at) { return !primal.results[at]; });
  SmallVector<Value> inits;
  for (unsigned index : wideResults) {
    Value first = results[index];
    Sizes sizes = sizesOf(b, first);
    sizes.insert(sizes.begin(), b.getIndexAttr(width));
    Type element = isa<TensorType>(first.getType())
                       ? getElementTypeOrSelf(first)
                       : first.getType();
    inits.push_back(
        setLane(b, newArray(b, Storage::Tensor, sizes, element), zero, first));
  }
  auto loop = scf::ForOp::create(
      b, one, indexConstant(b, width), one, inits,
      [&](OpBuilder &builder, Location loc, Value lane, ValueRange carried) {
        Emitter body(loc, builder);
        for (auto [copy, buffer] : originals)
          copyInto(body, copy, buffer);
        SmallVector<Value> ofLane =
            callLane(body, narrow, arguments, primal, staging, lane);
        SmallVector<Value> next;
        for (auto [index, wide] : llvm::zip(wideResults, carried))
          next.push_back(setLane(body, wide, lane, ofLane[index]));
        scf::YieldOp::create(body, next);
      });
  for (auto [index, wide] : llvm::zip(wideResults, loop.getResults()))
    results[index] = wide;
  for (Value allocation : allocations)
    release(b, allocation);
  return results;
}

FailureOr<func::FuncOp> createDerivative(const Request &request,
                                         const Twine &name, Program &program) {
  if (request.width == 1)
    return Differentiator(request, program).run(name);

  func::FuncOp function = request.function;
  auto isBuffer = [](Type type) { return isReference(type); };
  if (llvm::any_of(function.getResultTypes(), isBuffer))
    return emitError(request.origin.value_or(function.getLoc()))
           << "cannot differentiate '" << function.getName()
           << "' with a width above 1, as it returns a buffer";
  auto narrow = Differentiator(request, program).run(name + "_lane");
  if (failed(narrow))
    return failure();

  PrimalPositions primal(request);
  auto wide = func::FuncOp::create(
      function.getLoc(), "", FunctionType::get(function.getContext(), {}, {}));
  Block &body = *wide.addEntryBlock();
  program.insert(wide, *narrow, name);
  for (auto [index, type] : llvm::enumerate(narrow->getArgumentTypes()))
    body.addArgument(primal.arguments[index]
                         ? type
                         : enzyme::getShadowType(type, request.width),
                     wide.getLoc());

  auto b = Emitter::atBlockEnd(wide.getLoc(), &body);
  FailureOr<SmallVector<Value>> results =
      canBatch(*narrow, primal) ? callBatched(b, *narrow, body.getArguments(),
                                              primal, request.width, program)
                                : callInTurn(b, *narrow, body.getArguments(),
                                             primal, request.width, program);
  if (failed(results)) {
    program.erase(wide);
    return failure();
  }
  func::ReturnOp::create(b, *results);
  protectManualAllocations(body);
  wide.setType(
      b.getFunctionType(body.getArgumentTypes(), ValueRange(*results)));
  if (SymbolTable::symbolKnownUseEmpty(*narrow, wide->getParentOp()))
    program.erase(*narrow);
  return wide;
}

} // namespace pipeline_run::differentiate
