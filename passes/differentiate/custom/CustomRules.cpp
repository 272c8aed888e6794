// A function may name its own derivative, in place of that of its body:
//
//   func @f(%x) attributes {pipeline_run.jvp = @push, pipeline_run.vjp = @pull}
//
// One mode is enough. `@push(%x, %dx)` is linear in `%dx`, so its reverse
// derivative by `%dx`, at any point, is its transpose: the reverse rule. In the
// same way, a reverse rule gives the forward one.
//
// The rule of a batched function is the batched rule of its original.

#include "passes/differentiate/custom/CustomRules.h"

#include "passes/batch/Batching.h"
#include "passes/dialects/enzyme/EnzymeOps.h"
#include "passes/differentiate/Buffers.h"
#include "passes/differentiate/analysis/Legality.h"

#include "llvm/ADT/ScopeExit.h"

using namespace mlir;

namespace pipeline_run::differentiate {

/// The entries of `list` for which `active` is set.
template <typename Range>
static auto pickActive(const Range &list, const std::vector<bool> &active) {
  SmallVector<llvm::ValueTypeFromRangeType<Range>> picked;
  for (auto [entry, isActive] : llvm::zip(list, active))
    if (isActive)
      picked.push_back(entry);
  return picked;
}

/// For each entry of a list with tangents, the position of its primal in the
/// list without, and whether it is the tangent.
static SmallVector<std::pair<unsigned, bool>>
interleaveTangents(const std::vector<bool> &active) {
  SmallVector<std::pair<unsigned, bool>> entries;
  for (unsigned position : llvm::seq(active.size())) {
    entries.emplace_back(position, false);
    if (active[position])
      entries.emplace_back(position, true);
  }
  return entries;
}

static SmallVector<Type> withTangentTypes(TypeRange types,
                                          const std::vector<bool> &active) {
  return llvm::map_to_vector(interleaveTangents(active),
                             [&](auto entry) { return types[entry.first]; });
}

static Value createZerosLike(ImplicitLocOpBuilder &b, Value value) {
  return createZeros(b, value.getType(), getSizes(b, value));
}

namespace {
class RuleFinder {
public:
  RuleFinder(func::FuncOp function, const Signature &needed, Location call,
             FunctionTable &functions)
      : function(function), needed(needed), call(call), functions(functions) {}

  FailureOr<CustomRule> find(Direction direction);

private:
  FailureOr<CustomRule> readForward();
  FailureOr<CustomRule> readReverse();
  FailureOr<CustomRule> chooseAmong(ArrayAttr rules);
  FailureOr<CustomRule> forwardFromReverse(CustomRule rule);
  FailureOr<CustomRule> reverseFromForward(const CustomRule &rule);
  FailureOr<CustomRule> batchRuleOf(DictionaryAttr origin, Direction direction);
  FailureOr<func::FuncOp> transpose(func::FuncOp linear, Signature variables);

  Signature getFloats();
  FailureOr<func::FuncOp> lookup(Attribute name);
  LogicalResult checkType(func::FuncOp rule, TypeRange inputs,
                          TypeRange results);
  func::FuncOp
  define(const Twine &prefix, TypeRange inputs,
         function_ref<Values(ImplicitLocOpBuilder &, Values)> body);
  InFlightDiagnostic emitError() {
    return mlir::emitError(call)
           << "cannot use the custom rule of '" << function.getName() << "': ";
  }

  func::FuncOp function;
  const Signature &needed;
  Location call;
  FunctionTable &functions;
};
} // namespace

Signature RuleFinder::getFloats() {
  Signature floats;
  for (Type type : function.getArgumentTypes())
    floats.arguments.push_back(holdsFloats(type));
  for (Type type : function.getResultTypes())
    floats.results.push_back(holdsFloats(type));
  return floats;
}

FailureOr<func::FuncOp> RuleFinder::lookup(Attribute name) {
  if (auto symbol = dyn_cast_if_present<FlatSymbolRefAttr>(name))
    if (func::FuncOp found = functions.lookup(function, symbol))
      return found;
  return emitError() << name << " is not the name of a 'func.func'";
}

LogicalResult RuleFinder::checkType(func::FuncOp rule, TypeRange inputs,
                                    TypeRange results) {
  auto wanted = FunctionType::get(rule.getContext(), inputs, results);
  if (rule.getFunctionType() == wanted)
    return success();
  InFlightDiagnostic error = emitError();
  error << "'" << rule.getName() << "' must have the type " << wanted;
  error.attachNote(rule.getLoc()) << "it has " << rule.getFunctionType();
  return error;
}

func::FuncOp
RuleFinder::define(const Twine &prefix, TypeRange inputs,
                   function_ref<Values(ImplicitLocOpBuilder &, Values)> body) {
  ImplicitLocOpBuilder b(function.getLoc(), function.getContext());
  auto defined =
      func::FuncOp::create(b.getLoc(), "", b.getFunctionType(inputs, {}));
  b.setInsertionPointToEnd(defined.addEntryBlock());
  Values results = body(b, Values(defined.getArguments()));
  func::ReturnOp::create(b, results);
  defined.setType(b.getFunctionType(inputs, ValueRange(results)));
  functions.insert(defined, function, prefix + function.getName());
  return defined;
}

FailureOr<CustomRule> RuleFinder::readForward() {
  Signature floats = getFloats();
  FailureOr<func::FuncOp> jvp = lookup(function->getAttr(enzyme::jvpMark));
  if (failed(jvp) ||
      failed(checkType(
          *jvp, withTangentTypes(function.getArgumentTypes(), floats.arguments),
          withTangentTypes(function.getResultTypes(), floats.results))))
    return failure();
  return CustomRule{floats, *jvp};
}

FailureOr<CustomRule> RuleFinder::readReverse() {
  if (auto rules = function->getAttrOfType<ArrayAttr>(enzyme::reverseRulesMark))
    return chooseAmong(rules);
  Signature floats = getFloats();
  FailureOr<func::FuncOp> vjp = lookup(function->getAttr(enzyme::vjpMark));
  if (failed(vjp))
    return failure();
  SmallVector<Type> inputs(function.getArgumentTypes());
  SmallVector<Type> results = pickActive(inputs, floats.arguments);
  llvm::append_range(inputs,
                     pickActive(function.getResultTypes(), floats.results));
  // As the pass's own `vjp_f` does, it may return the function's results first.
  if (vjp->getNumResults() > results.size())
    results.insert(results.begin(), function.getResultTypes().begin(),
                   function.getResultTypes().end());
  if (failed(checkType(*vjp, inputs, results)))
    return failure();
  return CustomRule{floats, *vjp};
}

/// As in Enzyme, the rule with the fewest derivatives that has all those
/// needed.
FailureOr<CustomRule> RuleFinder::chooseAmong(ArrayAttr rules) {
  CustomRule rule;
  DictionaryAttr best;
  size_t fewest = SIZE_MAX;
  for (Attribute entry : rules) {
    auto fields = dyn_cast<DictionaryAttr>(entry);
    auto active = fields ? fields.getAs<DenseBoolArrayAttr>("active") : nullptr;
    if (!active || static_cast<size_t>(active.size()) !=
                       needed.arguments.size() + needed.results.size())
      continue;
    ArrayRef<bool> flags = active;
    const bool *split = flags.begin() + needed.arguments.size();
    Signature has{std::vector<bool>(flags.begin(), split),
                  std::vector<bool>(split, flags.end())};
    size_t count = llvm::count(flags, true);
    if (count < fewest &&
        llvm::equal(has.arguments, needed.arguments, std::greater_equal()) &&
        llvm::equal(has.results, needed.results, std::greater_equal()))
      std::tie(rule.signature, best, fewest) = std::tuple(has, fields, count);
  }
  if (!best)
    return emitError() << "no rule has the activities that this call needs";
  auto augmented = lookup(best.get("primal")),
       reverse = lookup(best.get("reverse"));
  if (failed(augmented) || failed(reverse))
    return failure();
  rule.augmented = *augmented;
  rule.derivative = *reverse;

  SmallVector<Type> outputs(function.getResultTypes());
  SmallVector<Type> inputs(augmented->getResultTypes().drop_front(
      std::min(augmented->getNumResults(), function.getNumResults())));
  llvm::append_range(outputs, inputs);
  llvm::append_range(
      inputs, pickActive(function.getResultTypes(), rule.signature.results));
  if (failed(checkType(*augmented, function.getArgumentTypes(), outputs)) ||
      failed(checkType(
          *reverse, inputs,
          pickActive(function.getArgumentTypes(), rule.signature.arguments))))
    return failure();
  return rule;
}

/// The reverse derivative of `linear`, with none of its own results.
FailureOr<func::FuncOp> RuleFinder::transpose(func::FuncOp linear,
                                              Signature variables) {
  if (linear.isDeclaration() ||
      !functions.beingTransposed.insert(linear).second)
    return emitError() << "the other mode can't be derived from '"
                       << linear.getName() << "', which "
                       << (linear.isDeclaration()
                               ? "has no body"
                               : "applies the function itself to a derivative")
                       << "; give both '" << enzyme::jvpMark << "' and '"
                       << enzyme::vjpMark << "'";
  llvm::scope_exit done([&] { functions.beingTransposed.erase(linear); });
  Request request{linear, Direction::Reverse, std::move(variables),
                  std::vector<bool>(linear.getNumResults())};
  request.origin = call;
  return createDerivative(request, "transposed_" + linear.getName(), functions);
}

FailureOr<CustomRule> RuleFinder::forwardFromReverse(CustomRule rule) {
  const auto &[arguments, results] = rule.signature;
  func::FuncOp pullback = rule.derivative;
  Signature variables{std::vector<bool>(pullback.getNumArguments()),
                      std::vector<bool>(pullback.getNumResults())};
  std::fill_n(variables.arguments.rbegin(), llvm::count(results, true), true);
  std::fill_n(variables.results.rbegin(), llvm::count(arguments, true), true);
  FailureOr<func::FuncOp> transposed = transpose(pullback, variables);
  if (failed(transposed))
    return failure();

  auto body = [&](ImplicitLocOpBuilder &b, const Values &inputs) {
    Values primals, tangents, returned;
    for (auto [input, entry] : llvm::zip(inputs, interleaveTangents(arguments)))
      (entry.second ? tangents : primals).push_back(input);
    Values outputs = func::CallOp::create(
                         b, rule.augmented ? rule.augmented : function, primals)
                         .getResults();
    Values operands = rule.augmented
                          ? Values(ArrayRef(outputs).drop_front(results.size()))
                          : primals;
    for (Value output : pickActive(outputs, results))
      operands.push_back(createZerosLike(b, output));
    llvm::append_range(operands, tangents);
    auto next = func::CallOp::create(b, *transposed, operands).result_begin();
    for (auto [position, isTangent] : interleaveTangents(results))
      returned.push_back(isTangent ? Value(*next++) : outputs[position]);
    return returned;
  };
  return CustomRule{
      rule.signature,
      define("custom_jvp_",
             withTangentTypes(function.getArgumentTypes(), arguments), body)};
}

FailureOr<CustomRule> RuleFinder::reverseFromForward(const CustomRule &rule) {
  const auto &[arguments, results] = rule.signature;
  Signature variables;
  for (auto [position, isTangent] : interleaveTangents(arguments))
    variables.arguments.push_back(isTangent);
  for (auto [position, isTangent] : interleaveTangents(results))
    variables.results.push_back(isTangent);
  FailureOr<func::FuncOp> transposed = transpose(rule.derivative, variables);
  if (failed(transposed))
    return failure();

  SmallVector<Type> types(function.getArgumentTypes());
  llvm::append_range(types, pickActive(function.getResultTypes(), results));
  auto body = [&](ImplicitLocOpBuilder &b, const Values &inputs) -> Values {
    Values operands;
    for (auto [at, isTangent] : interleaveTangents(arguments))
      operands.push_back(isTangent ? createZerosLike(b, inputs[at])
                                   : inputs[at]);
    llvm::append_range(operands, ArrayRef(inputs).drop_front(arguments.size()));
    return func::CallOp::create(b, *transposed, operands).getResults();
  };
  return CustomRule{rule.signature, define("custom_vjp_", types, body)};
}

FailureOr<CustomRule> RuleFinder::batchRuleOf(DictionaryAttr origin,
                                              Direction direction) {
  FailureOr<func::FuncOp> original = lookup(origin.get("function"));
  if (failed(original))
    return failure();
  auto sizes = origin.getAs<DenseI64ArrayAttr>("sizes");
  llvm::SmallBitVector shared;
  for (auto [own, type] :
       llvm::zip(function.getArgumentTypes(), original->getArgumentTypes()))
    shared.push_back(own == type);
  if (!sizes || shared.size() != original->getNumArguments() ||
      function.getFunctionType() !=
          enzyme::getBatchType(original->getFunctionType(), sizes, shared,
                               llvm::SmallBitVector(original->getNumResults())))
    return emitError() << "each of its results must have the batch axes";
  auto rule = RuleFinder(*original, needed, call, functions).find(direction);
  if (failed(rule))
    return failure();

  auto batch = [&](func::FuncOp &single, llvm::SmallBitVector isShared) {
    isShared.resize(single.getNumArguments());
    auto batched = batch::createBatchedFunction(single, sizes, isShared,
                                                functions.symbols);
    single = batched.value_or(single);
    return succeeded(batched);
  };
  if (direction == Direction::Forward) {
    llvm::SmallBitVector withTangents;
    for (auto entry : interleaveTangents(rule->signature.arguments))
      withTangents.push_back(shared[entry.first]);
    if (!batch(rule->derivative, withTangents))
      return failure();
    return rule;
  }
  if ((rule->augmented && !batch(rule->augmented, shared)) ||
      !batch(rule->derivative,
             rule->augmented ? llvm::SmallBitVector() : shared))
    return failure();

  // The gradient of a shared argument is the sum of those in the lanes.
  func::FuncOp pullback = rule->derivative;
  auto types =
      pickActive(function.getArgumentTypes(), rule->signature.arguments);
  auto body = [&](ImplicitLocOpBuilder &b, const Values &inputs) {
    Values gradients(func::CallOp::create(b, pullback, inputs)
                         .getResults()
                         .take_back(types.size()));
    for (auto [gradient, type] : llvm::zip(gradients, types))
      if (gradient.getType() != type)
        gradient = sumLeadingAxes(b, gradient, type);
    return gradients;
  };
  rule->derivative = define("custom_vjp_", pullback.getArgumentTypes(), body);
  return rule;
}

FailureOr<CustomRule> RuleFinder::find(Direction direction) {
  if (std::string reason = explainOverride(function); !reason.empty())
    return mlir::emitError(call, reason);
  auto isUnsupported = [](Type type) {
    return isReference(type) || isUnranked(type);
  };
  if (llvm::any_of(function.getArgumentTypes(), isUnsupported) ||
      llvm::any_of(function.getResultTypes(), isUnsupported))
    return emitError() << "it may take and return only numbers, vectors and "
                          "ranked tensors; differentiate before bufferizing";
  if (auto origin =
          function->getAttrOfType<DictionaryAttr>(enzyme::batchOfMark))
    return batchRuleOf(origin, direction);

  bool isForward = direction == Direction::Forward;
  bool hasReverse = function->hasAttr(enzyme::vjpMark) ||
                    function->hasAttr(enzyme::reverseRulesMark);
  bool readsForward =
      isForward ? function->hasAttr(enzyme::jvpMark) : !hasReverse;
  FailureOr<CustomRule> rule = readsForward ? readForward() : readReverse();
  if (failed(rule) || readsForward == isForward)
    return rule;
  return isForward ? forwardFromReverse(*rule) : reverseFromForward(*rule);
}

FailureOr<CustomRule> findCustomRule(func::FuncOp function,
                                     const Signature &needed,
                                     Direction direction, Location call,
                                     FunctionTable &functions) {
  return RuleFinder(function, needed, call, functions).find(direction);
}

} // namespace pipeline_run::differentiate
