// Automatic differentiation by source transformation. Forward mode computes a
// *tangent* beside each value. Reverse mode runs the function, the *primal*,
// and then its *adjoint*, which visits the ops last to first and sums a
// *cotangent* for each value. A buffer keeps either in a second buffer, its
// *shadow*.
//
//   @f(%x)                @jvp_f(%x, %dx)          @vjp_f(%x, %dy)
//     %y = sin %x           %y = sin %x              %y = sin %x
//     return %y       =>    %dy = %dx * cos %x       %dx = %dy * cos %x
//                           return %y, %dy           return %y, %dx
//
// Requests.cpp finds what is asked for. Derivative.cpp then copies the
// function, and takes the copy through these phases:
//
// 1. prepare/ leaves only `scf` for control flow, and rewrites ops that have no
//    rule into ops that have one.
// 2. analysis/ finds the *active* values and ops, which need a derivative, and
//    reports any such op that is still without a rule.
// 3. sweeps/ walks the active ops, forwards or backwards, and has rules/ emit
//    the derivative of each, or call the one that custom/ has found.
// 4. tape/ stores or recomputes the primal values that the adjoint of a loop, a
//    branch or a callee uses.

#include "passes/Registration.h"
#include "passes/batch/Batching.h"
#include "passes/differentiate/CheckpointPlan.h"
#include "passes/differentiate/IgnoreDerivatives.h"
#include "passes/differentiate/Requests.h"
#include "passes/differentiate/custom/CustomRules.h"
#include "passes/heap/Limit.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlow.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/UB/IR/UBOps.h"
#include "mlir/Pass/Pass.h"

using namespace mlir;
using namespace pipeline_run::differentiate;

namespace pipeline_run {
enum class DerivativeMode { Gradient, Reverse, Forward };

#define GEN_PASS_DECL
#define GEN_PASS_DEF_DIFFERENTIATEPASS
#define GEN_PASS_DEF_ENZYMEPASS
#define GEN_PASS_DEF_ENZYMEWRAPPASS
#define GEN_PASS_REGISTRATION
#include "passes/differentiate/Passes.h.inc"

static FailureOr<func::FuncOp> findFunction(ModuleOp module, StringRef name) {
  if (auto function = module.lookupSymbol<func::FuncOp>(name))
    return function;
  InFlightDiagnostic error = emitError(module.getLoc())
                             << "there is no function '" << name
                             << "' to differentiate";
  func::FuncOp nearest;
  for (auto other : module.getOps<func::FuncOp>())
    if (!nearest || other.getName().edit_distance(name) <
                        nearest.getName().edit_distance(name))
      nearest = other;
  if (nearest)
    error.attachNote(nearest.getLoc())
        << "the nearest name is '" << nearest.getName() << "'";
  return error;
}

static LogicalResult checkNameIsFree(ModuleOp module, StringRef name,
                                     StringRef option) {
  Operation *holder = module.lookupSymbol(name);
  if (!holder)
    return success();
  return emitError(holder->getLoc())
         << "the name '" << name << "' is taken; give the derivative another "
         << "with the option '" << option << "'";
}

static bool isRealScalar(Type type) {
  auto tensor = dyn_cast<RankedTensorType>(type);
  return isa<FloatType>(
      tensor && tensor.getRank() == 0 ? tensor.getElementType() : type);
}

namespace {
template <typename Base>
struct DerivativePass : Base {
  using Base::Base;

  void getDependentDialects(DialectRegistry &registry) const override {
    batch::insertDependentDialects(registry);
    registry
        .insert<affine::AffineDialect, arith::ArithDialect,
                bufferization::BufferizationDialect, cf::ControlFlowDialect,
                complex::ComplexDialect, func::FuncDialect,
                linalg::LinalgDialect, math::MathDialect, memref::MemRefDialect,
                scf::SCFDialect, tensor::TensorDialect, ub::UBDialect>();
  }
};

struct DifferentiatePass
    : DerivativePass<impl::DifferentiatePassBase<DifferentiatePass>> {
  using DerivativePass::DerivativePass;

  void getDependentDialects(DialectRegistry &registry) const override {
    DerivativePass::getDependentDialects(registry);
    if (!maxPeakBytes.empty())
      heap::insertDependentDialects(registry);
  }

  void runOnOperation() override {
    FailureOr<Settings> settings = readSettings();
    if (failed(settings))
      return signalPassFailure();
    RequestResolver resolver(getOperation(), *settings);
    if (failed(resolver.replaceDerivativeOps()))
      return signalPassFailure();
    if (!function.empty() && failed(addPublicDerivative(resolver, *settings)))
      return signalPassFailure();
    if (keepIgnored || !function.empty())
      lowerIgnoreDerivatives(getOperation(), resolver.functions);
    else
      eraseIgnoreDerivatives(getOperation(), resolver.functions);
  }

  InFlightDiagnostic optionError() {
    return emitError(getOperation().getLoc());
  }

  FailureOr<Settings> readSettings() {
    Settings settings{strongZero};
    int64_t count = 0;
    if (checkpoint == "sqrt")
      settings.checkpoints = {Checkpoints::SquareRoot};
    else if (llvm::to_integer(checkpoint, count) && count > 0)
      settings.checkpoints = {Checkpoints::Count, count};
    else if (checkpoint != "none")
      return optionError() << "'checkpoint' must be 'none', 'sqrt' or a "
                           << "positive number, not '" << checkpoint << "'";
    if (width < 1)
      return optionError() << "'width' must be at least 1";
    if (function.empty() && (!wrt.empty() || !derivativeName.empty() ||
                             width != 1 || mode != DerivativeMode::Gradient))
      return optionError() << "'mode', 'wrt', 'name' and 'width' describe the "
                              "derivative of 'function', which is not set";
    if (function.empty() && !maxPeakBytes.empty())
      return optionError() << "'max-peak-bytes' is for the derivative of "
                              "'function', which is not set";
    if (loss != 0 && (function.empty() || mode != DerivativeMode::Gradient))
      return optionError() << "'loss' is for the gradient of 'function'";
    return settings;
  }

  FailureOr<std::vector<bool>> readActiveArguments(func::FuncOp primal) {
    std::vector<bool> active;
    for (Type type : primal.getArgumentTypes())
      active.push_back(wrt.empty() && holdsFloats(type));
    for (int64_t position : wrt) {
      if (position < 0 || position >= primal.getNumArguments())
        return emitError(primal.getLoc())
               << "'wrt' names argument " << position << ", but '" << function
               << "' has " << primal.getNumArguments() << ", counted from 0";
      if (active[position])
        return emitError(primal.getLoc())
               << "'wrt' names argument " << position << " twice";
      if (Type type = primal.getArgumentTypes()[position]; !holdsFloats(type))
        return emitError(primal.getLoc())
               << "argument " << position << " of '" << function
               << "' can't have a derivative, as its type " << type
               << " holds no floats";
      active[position] = true;
    }
    if (!llvm::is_contained(active, true))
      return emitError(primal.getLoc())
             << "'" << function << "' has no argument that holds floats";
    return active;
  }

  LogicalResult checkHasGradient(func::FuncOp primal) {
    if (loss < 0 || loss >= primal.getNumResults() ||
        !isRealScalar(primal.getResultTypes()[loss]))
      return emitError(primal.getLoc())
             << "a gradient needs one real scalar result, but '" << function
             << "' returns (" << primal.getResultTypes()
             << "); use mode 'reverse' or 'forward', or set 'loss', which is "
             << loss.getValue() << ", to the position of such a result";
    if (width != 1)
      return emitError(primal.getLoc())
             << "a gradient has one direction; for a 'width' above 1, use mode "
                "'reverse' or 'forward'";
    return success();
  }

  /// Puts the gradients, which come last, in the order of `wrt`.
  void orderGradients(func::FuncOp derivative, func::FuncOp primal) {
    auto positions = llvm::filter_to_vector(*wrt, [&](int64_t position) {
      return !isReference(primal.getArgumentTypes()[position]);
    });
    Operation *end = derivative.front().getTerminator();
    Values ascending(end->getOperands().take_back(positions.size()));
    unsigned next = end->getNumOperands() - positions.size();
    for (int64_t position : positions)
      end->setOperand(next++,
                      ascending[llvm::count_if(positions, [&](int64_t other) {
                        return other < position;
                      })]);
    derivative.setType(FunctionType::get(
        &getContext(), derivative.getArgumentTypes(), end->getOperandTypes()));
  }

  LogicalResult addPublicDerivative(RequestResolver &resolver,
                                    Settings settings) {
    FailureOr<func::FuncOp> primal = findFunction(getOperation(), function);
    if (failed(primal))
      return failure();
    bool isGradient = mode == DerivativeMode::Gradient;
    bool isForward = mode == DerivativeMode::Forward;
    std::string name = derivativeName;
    if (name.empty())
      name = (isGradient ? "grad_" : isForward ? "jvp_" : "vjp_") + function;
    FailureOr<std::vector<bool>> arguments = readActiveArguments(*primal);
    if (failed(arguments) ||
        (isGradient && failed(checkHasGradient(*primal))) ||
        failed(checkNameIsFree(getOperation(), name, "name")))
      return failure();

    Request request{
        *primal,          isForward ? Direction::Forward : Direction::Reverse,
        {*arguments, {}}, std::vector<bool>(primal->getNumResults(), true),
        isGradient,       width,
        settings};
    for (auto [index, type] : llvm::enumerate(primal->getResultTypes()))
      request.signature.results.push_back(
          isGradient ? std::cmp_equal(index, loss.getValue())
                     : holdsFloats(type));
    FailureOr<CheckpointPlan> plan;
    if (!maxPeakBytes.empty()) {
      auto limit = heap::parseLimit(maxPeakBytes, getOperation().getLoc());
      if (succeeded(limit))
        plan = planCheckpoints(getOperation(), request, *limit);
      if (failed(plan))
        return failure();
      request.settings.plan = &*plan;
    }
    FailureOr<func::FuncOp> derivative = resolver.derive(request, name);
    if (failed(derivative))
      return failure();
    derivative->setPublic();
    if (!isForward)
      orderGradients(*derivative, *primal);
    return success();
  }
};

struct EnzymePass : DerivativePass<impl::EnzymePassBase<EnzymePass>> {
  void runOnOperation() override {
    RequestResolver resolver(getOperation(), Settings());
    if (failed(resolver.replaceDerivativeOps()))
      return signalPassFailure();
    eraseIgnoreDerivatives(getOperation(), resolver.functions);
  }
};

struct EnzymeWrapPass
    : DerivativePass<impl::EnzymeWrapPassBase<EnzymeWrapPass>> {
  using DerivativePass::DerivativePass;

  void runOnOperation() override {
    if (failed(wrap()))
      signalPassFailure();
  }

  /// Reads `names`, which has an activity for each of `types`.
  FailureOr<SmallVector<enzyme::Activity>>
  readActivities(func::FuncOp primal, StringRef option,
                 ArrayRef<std::string> names, TypeRange types) {
    if (names.size() != types.size())
      return emitError(primal.getLoc())
             << "'" << option << "' lists " << names.size()
             << " activities, but '" << infn << "' needs " << types.size();
    SmallVector<enzyme::Activity> activities;
    for (auto [name, type] : llvm::zip(names, types)) {
      std::optional<enzyme::Activity> activity =
          enzyme::symbolizeActivity(name);
      if (!activity)
        return emitError(primal.getLoc())
               << "'" << name << "' in '" << option << "' is no activity; use "
               << "'enzyme_active', 'enzyme_dup' or 'enzyme_const'";
      bool needsDup = mode == Direction::Forward || isReference(type);
      if (needsDup ? enzyme::isActive(*activity)
                   : option == "argTys" && enzyme::isDuplicated(*activity))
        return emitError(primal.getLoc())
               << "in this mode, a value of type " << type << " must be '"
               << (needsDup ? "enzyme_dup" : "enzyme_active") << "', not '"
               << name << "'";
      activities.push_back(*activity);
    }
    return activities;
  }

  LogicalResult wrap() {
    ModuleOp module = getOperation();
    FailureOr<func::FuncOp> primal = findFunction(module, infn);
    if (failed(primal))
      return failure();
    auto arguments =
        readActivities(*primal, "argTys", argTys, primal->getArgumentTypes());
    auto results =
        readActivities(*primal, "retTys", retTys, primal->getResultTypes());
    if (failed(arguments) || failed(results) ||
        (!outfn.empty() && failed(checkNameIsFree(module, outfn, "outfn"))))
      return failure();

    Request request =
        requestFromActivities(*primal, mode, *arguments, *results);
    for (auto [index, activity] : llvm::enumerate(*results))
      request.keptResults[index] = activity == enzyme::Activity::Dup;
    RequestResolver resolver(module, Settings());
    if (failed(outlineEnzymeRules(module, resolver.functions)))
      return failure();
    auto derivative = resolver.derive(request, outfn.empty() ? infn : outfn);
    if (failed(derivative))
      return failure();
    derivative->setPublic();
    if (outfn.empty() && failed(replacePrimal(resolver, *primal, *derivative)))
      return failure();
    lowerIgnoreDerivatives(module, resolver.functions);
    return success();
  }

  /// Gives the primal's name to its derivative. If the primal is still called,
  /// it stays as a private function.
  LogicalResult replacePrimal(RequestResolver &resolver, func::FuncOp primal,
                              func::FuncOp derivative) {
    SymbolTable &symbols =
        resolver.functions.symbols.getSymbolTable(getOperation());
    derivative.setVisibility(primal.getVisibility());
    primal.setPrivate();
    if (SymbolTable::symbolKnownUseEmpty(primal, getOperation()))
      resolver.functions.erase(primal);
    else if (failed(symbols.renameToUnique(primal, {&symbols})))
      return failure();
    return symbols.rename(derivative, infn);
  }
};
} // namespace

void registerDifferentiate(DialectRegistry &) {
  registerDifferentiatePass();
  if (!PassInfo::lookup("enzyme"))
    registerEnzymePass();
  if (!PassInfo::lookup("enzyme-wrap"))
    registerEnzymeWrapPass();
}

} // namespace pipeline_run
