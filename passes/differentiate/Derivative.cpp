#include "passes/differentiate/Derivative.h"

#include "passes/differentiate/analysis/Legality.h"
#include "passes/differentiate/prepare/Prepare.h"
#include "passes/differentiate/sweeps/ReverseSweep.h"
#include "passes/differentiate/tape/Stack.h"
#include "passes/support/Ops.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;

namespace pipeline_run::differentiate {

/// Ends `function` with `results`, and gives it the type that it now has.
static void finish(func::FuncOp function, ValueRange results) {
  Block &body = function.front();
  if (!body.empty() && isa<func::ReturnOp>(body.back()))
    body.back().erase();
  auto b = Emitter::atBlockEnd(function.getLoc(), &body);
  func::ReturnOp::create(b, results);
  function.setType(b.getFunctionType(body.getArgumentTypes(), results));
}

func::FuncOp Differentiator::copy(func::FuncOp function, const Twine &name) {
  func::FuncOp twin = function.clone();
  twin->setDiscardableAttrs(DictionaryAttr::get(twin.getContext()));
  twin.removeResAttrsAttr();
  program.insert(twin, function, name);
  created.push_back(twin);
  return twin;
}

/// Rewrites `function` until each of its active ops has a rule.
std::unique_ptr<ActivityAnalysis>
Differentiator::prepare(func::FuncOp function, const Signature &signature) {
  // A rewrite may decline, so the number of rounds is bounded; each goes one
  // level deeper into nested regions.
  constexpr unsigned maxRounds = 64;
  std::unique_ptr<ActivityAnalysis> activity;
  if (succeeded(structureControlFlow(function, program))) {
    unsigned round = 0;
    do {
      eraseDeadOps(function.front());
      activity = std::make_unique<ActivityAnalysis>(
          function, signature, /*hasCallers=*/!callers.empty(), program);
    } while (++round < maxRounds &&
             expandActiveOps(function, *activity, request));
    if (succeeded(checkDifferentiable(function, signature, *activity, request,
                                      callers, program)))
      return activity;
  }
  hasFailed = true;
  return nullptr;
}

void Differentiator::buildForward(func::FuncOp function,
                                  const Signature &signature,
                                  const std::vector<bool> &keptResults) {
  auto activity = prepare(function, signature);
  if (!activity)
    return;
  ForwardSweep sweep(function, *activity, *this,
                     ForwardSweep::Extent::Everything);
  sweep.run(signature);

  Operation *end = function.front().getTerminator();
  sweep.builder.setInsertionPoint(end);
  SmallVector<Value> results;
  for (auto [index, result] : llvm::enumerate(end->getOperands())) {
    if (keptResults[index])
      results.push_back(result);
    if (signature.results[index])
      results.push_back(sweep.tangentOf(result));
  }
  // Scratch shadows may be among the results, so they are freed like the
  // program's own buffers.
  for (Value shadow : sweep.shadows.scratch) {
    if (llvm::any_of(results, [](Value value) { return isReference(value); }))
      shadow.getDefiningOp()->setDiscardableAttrs(
          sweep.builder.getDictionaryAttr({}));
    else
      release(sweep.builder, shadow);
  }
  finish(function, results);
}

/// The entries of `values` that are active and have cotangents, not shadows.
static SmallVector<Value> withCotangents(ValueRange values,
                                         const std::vector<bool> &active) {
  SmallVector<Value> selected;
  for (auto [value, isActive] : llvm::zip(values, active))
    if (isActive && !isReference(value))
      selected.push_back(value);
  return selected;
}

/// Makes `function` run backwards after it has run forwards.
static void appendAdjoint(func::FuncOp function, const Request &request,
                          ForwardSweep &shadowing, ArrayRef<Value> inputs) {
  const Signature &signature = request.signature;
  Block &body = function.front();
  // A tape may borrow such a shadow, which only the call keeps alive.
  for (Value argument : body.getArguments())
    if (shadowing.carries(argument))
      function.setNoInline(true);

  // The old return stays until the end, as ops that it uses may be replaced.
  Operation *end = body.getTerminator();
  auto frees = llvm::to_vector(body.getOps<memref::DeallocOp>());
  ReverseSweep sweep(shadowing, &body);
  Emitter &b = sweep.builder;
  b.setLoc(function.getLoc());
  b.setInsertionPointToEnd(&body);
  for (Value output : withCotangents(end->getOperands(), signature.results)) {
    Type type = output.getType();
    if (!request.unitSeed) {
      (void)function.insertArgument(body.getNumArguments(), type, {},
                                    b.getLoc());
      sweep.accumulate(output, body.getArguments().back());
      continue;
    }
    Value seed = constant(b, getElementTypeOrSelf(type), 1);
    if (isa<TensorType>(type))
      seed = fill(b, newArray(b, Storage::Tensor, {}, seed.getType()), seed);
    sweep.accumulate(output, seed);
  }
  sweep.sweep({body.begin(), end->getIterator()});

  SmallVector<Value> results;
  for (auto [result, kept] : llvm::zip(end->getOperands(), request.keptResults))
    if (kept)
      results.push_back(result);
  for (Value input : inputs)
    results.push_back(sweep.takeOrZero(input));
  for (Value shadow : shadowing.shadows.scratch)
    release(b, shadow);
  for (memref::DeallocOp free : frees)
    free->moveBefore(&body, body.end());
  end->erase();
  finish(function, results);
}

/// Makes `function` fill a tape, and puts its adjoint into `unwinder`.
static void splitAdjoint(func::FuncOp function, func::FuncOp unwinder,
                         const Signature &signature, ForwardSweep &shadowing,
                         ArrayRef<Value> inputs) {
  Block &body = function.front(), &twin = unwinder.front();
  SmallVector<Value> outputs =
      withCotangents(body.back().getOperands(), signature.results);
  SmallVector<Value> results;
  for (auto [result, active] :
       llvm::zip(body.back().getOperands(), signature.results)) {
    results.push_back(result);
    if (active && isReference(result))
      results.push_back(shadowing.tangentOf(result));
  }
  finish(function, results);

  ReverseSweep sweep(shadowing, /*lastingBlock=*/nullptr);
  sweep.builder.setInsertionPointToEnd(&twin);
  ValueRange seeds = twin.getArguments().take_front(outputs.size());
  ValueRange sums = twin.getArguments().drop_front(outputs.size());
  for (auto [input, sum] : llvm::zip(inputs, sums))
    sweep.accumulate(input, sum);
  for (auto [output, seed] : llvm::zip(outputs, seeds))
    sweep.accumulate(output, seed);
  sweep.sweep(body);

  SmallVector<Value> updated;
  for (auto [input, sum] : llvm::zip(inputs, sums))
    updated.push_back(sweep.carries(input) ? sweep.take(input) : sum);
  for (Value shadow : shadowing.shadows.scratch)
    release(sweep.builder, shadow);
  finish(unwinder, updated);
  sweep.tape.connectByStack(body, twin);
}

void Differentiator::buildReverse(func::FuncOp function,
                                  const Signature &signature) {
  auto activity = prepare(function, signature);
  if (!activity)
    return;
  SmallVector<Value> inputs =
      withCotangents(function.getArguments(), signature.arguments);
  ForwardSweep shadowing(function, *activity, *this,
                         ForwardSweep::Extent::EscapingShadows);
  shadowing.run(signature);
  if (hasFailed)
    return;
  if (func::FuncOp unwinder = unwinderOf(function.getSymNameAttr()))
    splitAdjoint(function, unwinder, signature, shadowing, inputs);
  else
    appendAdjoint(function, request, shadowing, inputs);
}

/// It comes ahead of both bodies, as a recursive call needs it.
void Differentiator::declareUnwinder(func::FuncOp taping, func::CallOp call,
                                     const Signature &signature) {
  SmallVector<Value> sums =
      withCotangents(call.getOperands(), signature.arguments);
  SmallVector<Value> parameters =
      withCotangents(call.getResults(), signature.results);
  llvm::append_range(parameters, sums);
  auto unwinder = func::FuncOp::create(
      taping.getLoc(), "",
      FunctionType::get(call.getContext(), ValueRange(parameters).getTypes(),
                        ValueRange(sums).getTypes()));
  unwinder.addEntryBlock();
  program.insert(unwinder, taping, "unwinding_" + call.getCallee());
  unwinders[taping.getSymNameAttr()] = unwinder;
  created.push_back(unwinder);
}

StringAttr Differentiator::derivedCallee(func::CallOp call,
                                         const Signature &signature) {
  func::FuncOp callee = program.calleeOf(call);
  StringAttr &name = callees[{callee, signature}];
  if (name)
    return name;
  bool isForward = request.direction == Direction::Forward;
  func::FuncOp derived =
      copy(callee, (isForward ? "fwddiffe" : "taping_") + callee.getName());
  name = derived.getSymNameAttr();

  callers.push_back(call.getLoc());
  if (isForward) {
    buildForward(derived, signature,
                 std::vector<bool>(signature.results.size(), true));
  } else {
    declareUnwinder(derived, call, signature);
    buildReverse(derived, signature);
  }
  callers.pop_back();
  return name;
}

FailureOr<func::FuncOp> Differentiator::run(const Twine &name) {
  func::FuncOp derivative = copy(request.function, name);
  if (request.direction == Direction::Forward)
    buildForward(derivative, request.signature, request.keptResults);
  else
    buildReverse(derivative, request.signature);

  if (hasFailed) {
    for (func::FuncOp function : created)
      program.erase(function);
    return failure();
  }
  provideStacks(derivative, ArrayRef(created).drop_front());
  for (func::FuncOp function : created) {
    eraseDeadOps(function.front());
    protectManualAllocations(function.front());
  }
  return derivative;
}

} // namespace pipeline_run::differentiate
