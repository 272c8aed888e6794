#include "passes/differentiate/Derivative.h"

#include "passes/differentiate/Expand.h"
#include "passes/differentiate/ReverseSweep.h"
#include "passes/differentiate/Rules.h"
#include "passes/differentiate/Stack.h"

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

/// The place of the op itself, without the calls through which it was inlined.
static Location innermost(Location loc) {
  auto inlined = dyn_cast<CallSiteLoc>(loc);
  return inlined ? innermost(inlined.getCallee()) : loc;
}

static void noteCalls(InFlightDiagnostic &error, Location loc, bool isCall) {
  if (auto inlined = dyn_cast<CallSiteLoc>(loc)) {
    noteCalls(error, inlined.getCallee(), isCall);
    noteCalls(error, inlined.getCaller(), /*isCall=*/true);
  } else if (isCall) {
    error.attachNote(loc) << "called from here";
  }
}

/// Why the active op `op` can't be differentiated, or nothing.
static std::string objectionTo(Operation *op, const ActivityAnalysis &activity,
                               Program &program) {
  auto call = dyn_cast<func::CallOp>(op);
  if (call && program.calleeOf(call).isDeclaration())
    return ("cannot differentiate a call to '" + call.getCallee() +
            "', which has no body")
        .str();
  if (program.isMutableGlobal(op))
    return "cannot differentiate through a mutable global, which has no "
           "shadow; pass the buffer as an argument";
  if (!RuleTable::find(op))
    return ("no derivative rule for '" + op->getName().getStringRef() + "'")
        .str();
  auto isUnsupported = [&](Value value) {
    auto tensor = dyn_cast<TensorType>(value.getType());
    return tensor && activity.isActive(value) &&
           (!tensor.hasRank() || cast<RankedTensorType>(tensor).getEncoding());
  };
  if (llvm::any_of(op->getOperands(), isUnsupported) ||
      llvm::any_of(op->getResults(), isUnsupported))
    return "cannot differentiate a tensor that is unranked or has an encoding";
  return {};
}

LogicalResult Differentiator::checkRules(func::FuncOp function,
                                         const ActivityAnalysis &activity) {
  SmallVector<std::pair<Operation *, std::string>> objections;
  function.getBody().walk<WalkOrder::PreOrder>([&](Operation *op) {
    std::string objection =
        activity.isActive(op) ? objectionTo(op, activity, program) : "";
    if (objection.empty())
      return WalkResult::advance();
    objections.emplace_back(op, objection);
    return WalkResult::skip();
  });
  for (auto &[op, objection] : objections) {
    InFlightDiagnostic error = emitError(innermost(op->getLoc()), objection);
    noteCalls(error, op->getLoc(), /*isCall=*/false);
    for (Location call : llvm::reverse(callers))
      noteCalls(error, call, /*isCall=*/true);
    func::FuncOp root = request.function;
    error.attachNote(request.origin.value_or(root.getLoc()))
        << "while differentiating '" << root.getName()
        << "'; to treat a value as constant, pass it through "
           "'enzyme.ignore_derivatives'";
  }
  return success(objections.empty());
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
    if (succeeded(checkRules(function, *activity)))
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

/// Builds one function that runs forwards and then backwards.
void Differentiator::buildCombined(func::FuncOp function) {
  const Signature &signature = request.signature;
  auto activity = prepare(function, signature);
  if (!activity)
    return;
  Block &body = function.front();
  SmallVector<Value> inputs =
      withCotangents(body.getArguments(), signature.arguments);
  // A tape may borrow such a shadow, which only the call keeps alive.
  for (Value argument : body.getArguments())
    if (activity->isActive(argument) && activity->escapes(argument))
      function.setNoInline(true);
  ForwardSweep shadowing(function, *activity, *this,
                         ForwardSweep::Extent::EscapingShadows);
  shadowing.run(signature);
  if (hasFailed)
    return;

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

/// Turns `function` into one that tapes, and adds the one that unwinds.
void Differentiator::buildSplit(func::FuncOp function, const Twine &name,
                                const Signature &signature) {
  auto activity = prepare(function, signature);
  if (!activity)
    return;
  Block &body = function.front();
  SmallVector<Value> inputs =
      withCotangents(body.getArguments(), signature.arguments);
  SmallVector<Type> parameters(
      ValueRange(withCotangents(body.back().getOperands(), signature.results))
          .getTypes());
  llvm::append_range(parameters, ValueRange(inputs).getTypes());
  auto unwinder =
      func::FuncOp::create(function.getLoc(), "",
                           FunctionType::get(function.getContext(), parameters,
                                             ValueRange(inputs).getTypes()));
  Block &twin = *unwinder.addEntryBlock();
  program.insert(unwinder, function, name);
  unwinders[function.getSymNameAttr()] = unwinder;
  created.push_back(unwinder);

  ForwardSweep shadowing(function, *activity, *this,
                         ForwardSweep::Extent::EscapingShadows);
  shadowing.run(signature);
  if (hasFailed)
    return;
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
  if (isForward)
    buildForward(derived, signature,
                 std::vector<bool>(signature.results.size(), true));
  else
    buildSplit(derived, "unwinding_" + callee.getName(), signature);
  callers.pop_back();
  return name;
}

FailureOr<func::FuncOp> Differentiator::run(const Twine &name) {
  func::FuncOp derivative = copy(request.function, name);
  if (request.direction == Direction::Forward)
    buildForward(derivative, request.signature, request.keptResults);
  else
    buildCombined(derivative);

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
