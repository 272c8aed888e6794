// Takes a copy of a function through the phases that Passes.cpp lists.
//
// In reverse mode, the function that is asked for runs its adjoint right after
// its primal. A callee can't, as its caller has yet to finish. So it is split
// into an augmented primal, which pushes what the adjoint needs, and a reverse
// function, which pops it:
//
//   %y = call @g(%x)     =>     %y = call @taping_g(%x)
//   ...                         ...
//                               %dx = call @unwinding_g(%dy, %dx_so_far)

#include "passes/differentiate/Derivative.h"

#include "passes/dialects/enzyme/EnzymeOps.h"
#include "passes/differentiate/analysis/Legality.h"
#include "passes/differentiate/custom/CustomRules.h"
#include "passes/differentiate/prepare/Prepare.h"
#include "passes/differentiate/sweeps/ReverseSweep.h"
#include "passes/differentiate/tape/Stack.h"
#include "passes/support/Ops.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;

namespace pipeline_run::differentiate {

/// Ends `function` with `results`, and updates its type.
static void finish(func::FuncOp function, ValueRange results) {
  Block &body = function.front();
  if (!body.empty() && isa<func::ReturnOp>(body.back()))
    body.back().erase();
  auto b = ImplicitLocOpBuilder::atBlockEnd(function.getLoc(), &body);
  func::ReturnOp::create(b, results);
  function.setType(b.getFunctionType(body.getArgumentTypes(), results));
}

func::FuncOp Differentiator::copy(func::FuncOp function, const Twine &name) {
  func::FuncOp clone = function.clone();
  clone->setDiscardableAttrs(DictionaryAttr::get(clone.getContext()));
  clone.removeResAttrsAttr();
  functions.insert(clone, function, name);
  return created.emplace_back(clone);
}

bool Differentiator::isPure(func::CallOp call) {
  return !anyType(call, [](Type type) { return isReference(type); }) &&
         !functions.effects.getEffectsOf(call).isGlobal;
}

/// Under a limit on the heap, a pure callee keeps no tape either: the adjoint
/// calls its whole derivative, which runs it again.
LogicalResult Differentiator::findRule(func::CallOp call,
                                       const Signature &needed) {
  func::FuncOp callee = functions.getCallee(call);
  bool isCustom = enzyme::hasCustomRule(callee);
  if (!isCustom &&
      (!settings().plan || request.direction == Direction::Forward ||
       !isPure(call) || functions.effects.isRecursive(callee)))
    return success();
  auto [entry, isNew] = rules.try_emplace({callee, needed});
  CustomRule &rule = entry->second;
  rulesByCall[call] = &rule;
  if (isNew && isCustom) {
    rule = findCustomRule(callee, needed, request.direction, call.getLoc(),
                          functions)
               .value_or(rule);
  } else if (isNew) {
    Request whole{callee, Direction::Reverse, needed,
                  std::vector<bool>(needed.results.size())};
    whole.settings = settings();
    whole.origin = call.getLoc();
    rule = {needed,
            createDerivative(whole, "diffe" + callee.getName(), functions)
                .value_or(func::FuncOp())};
  }
  return success(bool(rule.derivative));
}

/// Rewrites `function` until each of its active ops has a rule.
std::unique_ptr<ActivityAnalysis>
Differentiator::prepare(func::FuncOp function, const Signature &signature) {
  // A rewrite may decline, so the number of rounds is bounded; each goes one
  // level deeper into nested regions.
  constexpr unsigned maxRounds = 64;
  std::unique_ptr<ActivityAnalysis> activity;
  if (succeeded(structureControlFlow(function, functions, inlinedSizes))) {
    unsigned round = 0;
    do {
      eraseDeadOps(function.front());
      activity = std::make_unique<ActivityAnalysis>(
          function, signature, /*hasCallers=*/!callers.empty(), functions);
    } while (++round < maxRounds &&
             expandActiveOps(function, *activity, request));
    auto findRules = [&](func::CallOp call) -> WalkResult {
      return activity->isActive(call.getOperation())
                 ? findRule(call, activity->getSignature(call))
                 : success();
    };
    if (succeeded(checkDifferentiable(function, signature, *activity, request,
                                      callers, functions)) &&
        !function.walk(findRules).wasInterrupted())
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
                     ForwardSweep::Scope::Everything);
  sweep.run(signature);

  Operation *end = function.front().getTerminator();
  sweep.builder.setInsertionPoint(end);
  Values results;
  for (auto [index, result] : llvm::enumerate(end->getOperands())) {
    if (keptResults[index])
      results.push_back(result);
    if (signature.results[index])
      results.push_back(sweep.getTangent(result));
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
static Values withCotangents(ValueRange values,
                             const std::vector<bool> &active) {
  Values selected;
  for (auto [value, isActive] : llvm::zip(values, active))
    if (isActive && !isReference(value))
      selected.push_back(value);
  return selected;
}

/// Makes `function` run backwards after it has run forwards.
static void appendAdjoint(func::FuncOp function, const Request &request,
                          ForwardSweep &prepared, ArrayRef<Value> inputs) {
  const Signature &signature = request.signature;
  Block &body = function.front();
  // A tape may borrow an escaping shadow from the caller. Were the function
  // inlined, the shadow could be freed before the tape is read.
  for (Value argument : body.getArguments())
    if (prepared.carries(argument))
      function.setNoInline(true);

  // The old return stays until the end, as ops that it uses may be replaced.
  Operation *end = body.getTerminator();
  auto frees = llvm::to_vector(body.getOps<memref::DeallocOp>());
  ReverseSweep sweep(prepared, &body);
  ImplicitLocOpBuilder &b = sweep.builder;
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
    Value seed = createConstant(b, getElementTypeOrSelf(type), 1);
    if (isa<TensorType>(type))
      seed =
          fill(b, createScratch(b, Storage::Tensor, {}, seed.getType()), seed);
    sweep.accumulate(output, seed);
  }
  sweep.sweep({body.begin(), end->getIterator()});

  Values results;
  for (auto [result, kept] : llvm::zip(end->getOperands(), request.keptResults))
    if (kept)
      results.push_back(result);
  for (Value input : inputs)
    results.push_back(
        createFloatCast(b, sweep.takeOrZero(input), input.getType()));
  for (Value shadow : prepared.shadows.scratch)
    release(b, shadow);
  // The adjoint may read the primal's buffers again.
  for (memref::DeallocOp free : frees)
    free->moveBefore(&body, body.end());
  end->erase();
  finish(function, results);
}

/// Makes `function` fill a tape, and puts its adjoint into `reverse`.
static void splitAdjoint(func::FuncOp function, func::FuncOp reverse,
                         const Signature &signature, ForwardSweep &prepared,
                         ArrayRef<Value> inputs) {
  Block &body = function.front(), &adjoint = reverse.front();
  Values outputs = withCotangents(body.back().getOperands(), signature.results);
  Values results;
  for (auto [result, active] :
       llvm::zip(body.back().getOperands(), signature.results)) {
    results.push_back(result);
    if (active && isReference(result))
      results.push_back(prepared.getTangent(result));
  }
  finish(function, results);

  ReverseSweep sweep(prepared, /*sharedBlock=*/nullptr);
  sweep.builder.setInsertionPointToEnd(&adjoint);
  ValueRange seeds = adjoint.getArguments().take_front(outputs.size());
  ValueRange sums = adjoint.getArguments().drop_front(outputs.size());
  for (auto [input, sum] : llvm::zip(inputs, sums))
    sweep.accumulate(input, sum);
  for (auto [output, seed] : llvm::zip(outputs, seeds))
    sweep.accumulate(output, seed);
  sweep.sweep(body);

  Values updated;
  for (auto [input, sum] : llvm::zip(inputs, sums))
    updated.push_back(sweep.carries(input) ? sweep.take(input) : sum);
  for (Value shadow : prepared.shadows.scratch)
    release(sweep.builder, shadow);
  finish(reverse, updated);
  sweep.tape.connectByStack(body, adjoint);
}

void Differentiator::buildReverse(func::FuncOp function,
                                  const Signature &signature) {
  auto activity = prepare(function, signature);
  if (!activity)
    return;
  Values inputs = withCotangents(function.getArguments(), signature.arguments);
  ForwardSweep prepared(function, *activity, *this,
                        ForwardSweep::Scope::EscapingShadows);
  prepared.run(signature);
  if (hasFailed)
    return;
  if (func::FuncOp reverse = getReverseFunction(function.getSymNameAttr()))
    splitAdjoint(function, reverse, signature, prepared, inputs);
  else
    appendAdjoint(function, request, prepared, inputs);
}

/// This comes ahead of building either body, as a recursive call refers to it.
void Differentiator::declareReverseFunction(func::FuncOp augmented,
                                            func::CallOp call,
                                            const Signature &signature) {
  Values sums = withCotangents(call.getOperands(), signature.arguments);
  Values parameters = withCotangents(call.getResults(), signature.results);
  llvm::append_range(parameters, sums);
  auto reverse = func::FuncOp::create(
      augmented.getLoc(), "",
      FunctionType::get(call.getContext(), getCotangentTypes(parameters),
                        getCotangentTypes(sums)));
  reverse.addEntryBlock();
  functions.insert(reverse, augmented, "unwinding_" + call.getCallee());
  reverseFunctions[augmented.getSymNameAttr()] = reverse;
  created.push_back(reverse);
}

StringAttr Differentiator::getDerivedCallee(func::CallOp call,
                                            const Signature &signature) {
  func::FuncOp callee = functions.getCallee(call);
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
    declareReverseFunction(derived, call, signature);
    buildReverse(derived, signature);
  }
  callers.pop_back();
  return name;
}

FailureOr<func::FuncOp> Differentiator::run(const Twine &name) {
  func::FuncOp derivative = copy(request.function, name);
  // Rules apply at calls.
  if (enzyme::hasCustomRule(request.function)) {
    derivative.eraseBody();
    auto b = ImplicitLocOpBuilder::atBlockEnd(derivative.getLoc(),
                                              derivative.addEntryBlock());
    finish(derivative,
           func::CallOp::create(b, request.function, derivative.getArguments())
               .getResults());
  }
  if (request.direction == Direction::Forward)
    buildForward(derivative, request.signature, request.keptResults);
  else
    buildReverse(derivative, request.signature);

  if (hasFailed) {
    for (func::FuncOp function : created)
      functions.erase(function);
    return failure();
  }
  provideStacks(derivative, ArrayRef(created).drop_front());
  for (func::FuncOp function : created) {
    eraseDeadOps(function.front());
    protectManualAllocations(function.front());
    shortenAliasChains(function.front());
  }
  return derivative;
}

} // namespace pipeline_run::differentiate
