// Calls, and the `enzyme` ops that stand for calls.

#include "passes/batch/rules/Rules.h"
#include "passes/dialects/enzyme/EnzymeOps.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;

namespace pipeline_run::batch {

static llvm::SmallBitVector findShared(ArrayRef<Variation> variations) {
  llvm::SmallBitVector shared(variations.size());
  for (auto [index, variation] : llvm::enumerate(variations))
    shared[index] = variation == Variation::Shared;
  return shared;
}

/// Exchanges the first two dimensions of `tensor`.
static Value swapAxes(ImplicitLocOpBuilder &b, Value tensor) {
  Sizes sizes = getSizes(b, tensor);
  auto permutation = llvm::to_vector(llvm::seq<int64_t>(sizes.size()));
  std::swap(sizes[0], sizes[1]);
  std::swap(permutation[0], permutation[1]);
  Value init = tensor::EmptyOp::create(b, sizes, getElementTypeOrSelf(tensor));
  return linalg::TransposeOp::create(b, tensor, init, permutation)
      ->getResult(0);
}

namespace {

struct CallRule : BatchableOpInterface::ExternalModel<CallRule, func::CallOp> {
  static func::FuncOp findCallee(Operation *op, const Variations &variations) {
    return variations.findCallee(
        op, cast<func::CallOp>(op).getCalleeAttr().getAttr());
  }

  static SmallVector<Variation> getArguments(Operation *op,
                                             const Variations &variations) {
    return llvm::map_to_vector(op->getOperands(),
                               [&](Value v) { return variations.of(v); });
  }

  void inferVariation(Operation *op, Variations &variations) const {
    func::FuncOp callee = findCallee(op, variations);
    SmallVector<Variation> results =
        variations.inferCall(callee, getArguments(op, variations));
    // A custom derivative may vary even where the value doesn't.
    Variation least =
        enzyme::hasCustomRule(callee) ? Variation::Batched : Variation::Shared;
    for (auto [result, variation] : llvm::zip_equal(op->getResults(), results))
      variations.raise(result, std::max(variation, least));
  }

  LogicalResult batch(Operation *op, Batcher &batcher) const {
    const Variations &variations = batcher.getVariations();
    func::FuncOp original = findCallee(op, variations);
    func::FuncOp callee = batcher.getBatchedCallee(
        original, findShared(getArguments(op, variations)),
        /*keepSharedResults=*/!enzyme::hasCustomRule(original));
    if (!callee)
      return failure();
    Values operands = llvm::map_to_vector(
        op->getOperands(), [&](Value v) { return batcher.lookup(v); });
    auto call = func::CallOp::create(batcher.getBuilder(), callee, operands);
    // Such as the mark that stops a later derivative at this call.
    call->setDiscardableAttrs(op->getDiscardableAttrDictionary());
    batcher.map(op->getResults(), call.getResults());
    return success();
  }
};

/// Lanes are independent, so a batch of derivatives is the derivative of the
/// batch, provided that each lane has its own copy of each active argument:
///
///   enzyme.autodiff @f(%x, %seed) => enzyme.autodiff @batched_f(%xs, %seeds)
template <typename OpT, auto getType>
struct DerivativeRule
    : BatchableOpInterface::ExternalModel<DerivativeRule<OpT, getType>, OpT> {
  /// How the callee's arguments vary. Shadows and seeds are always batched.
  static SmallVector<Variation> getArguments(OpT op,
                                             const Variations &variations) {
    SmallVector<Variation> arguments;
    unsigned position = 0;
    for (enzyme::Activity activity : op.getArgumentActivities()) {
      Variation variation = variations.of(op.getInputs()[position]);
      arguments.push_back(activity == enzyme::Activity::Const
                              ? variation
                              : std::max(variation, Variation::Batched));
      position += enzyme::isDuplicated(activity) ? 2 : 1;
    }
    return arguments;
  }

  void inferVariation(Operation *op, Variations &variations) const {
    auto derivative = cast<OpT>(op);
    Variation variation = Variation::UnknownShape;
    if (func::FuncOp callee =
            variations.findCallee(op, derivative.getFnAttr().getAttr()))
      if (llvm::all_of(
              variations.inferCall(callee,
                                   getArguments(derivative, variations)),
              [](Variation result) { return result <= Variation::Batched; }))
        variation = Variation::Batched;
    variations.inferFromInputs(op, {});
    for (Value result : op->getResults())
      variations.raise(result, variation);
  }

  LogicalResult batch(Operation *op, Batcher &batcher) const {
    auto derivative = cast<OpT>(op);
    const Variations &variations = batcher.getVariations();
    func::FuncOp original =
        variations.findCallee(op, derivative.getFnAttr().getAttr());
    func::FuncOp callee = batcher.getBatchedCallee(
        original, findShared(getArguments(derivative, variations)),
        /*keepSharedResults=*/false);
    if (!callee)
      return failure();

    auto getTypeFor = [&](func::FuncOp function, int64_t width) {
      return getType(function.getFunctionType(),
                     derivative.getArgumentActivities(),
                     derivative.getResultActivities(), width);
    };
    FunctionType type = getTypeFor(callee, derivative.getWidth());
    // At a width above 1, a value whose type differs from that at width 1 has
    // an axis of directions. The op wants that first, and the batch has it
    // second.
    FunctionType narrow = getTypeFor(original, 1);

    ImplicitLocOpBuilder &b = batcher.getBuilder();
    Values operands;
    for (auto [operand, wanted, narrowType] : llvm::zip_equal(
             op->getOperands(), type.getInputs(), narrow.getInputs())) {
      Value value = wanted == narrowType ? batcher.lookup(operand)
                                         : batcher.lookupBatched(operand);
      operands.push_back(operand.getType() == narrowType ? value
                                                         : swapAxes(b, value));
    }
    auto batched = cast<OpT>(clone(b, op, type.getResults(), operands));
    batched.setFn(callee.getName());
    for (auto [result, value, narrowType] : llvm::zip_equal(
             op->getResults(), batched->getResults(), narrow.getResults()))
      batcher.map(result, result.getType() == narrowType ? Value(value)
                                                         : swapAxes(b, value));
    return success();
  }
};

struct IgnoreDerivativesRule
    : BatchableOpInterface::ExternalModel<IgnoreDerivativesRule,
                                          enzyme::IgnoreDerivativesOp> {
  LogicalResult batch(Operation *op, Batcher &batcher) const {
    cloneBatched(op, batcher);
    return success();
  }
};

} // namespace

void registerCallRules(DialectRegistry &registry) {
  using namespace enzyme;
  registry.addExtension(+[](MLIRContext *context, func::FuncDialect *) {
    func::CallOp::attachInterface<CallRule>(*context);
  });
  registry.addExtension(+[](MLIRContext *context, EnzymeDialect *) {
    // Extensions go by name, so this may be Enzyme's own dialect.
    if (!RegisteredOperationName::lookup(TypeID::get<AutoDiffOp>(), context))
      return;
    AutoDiffOp::attachInterface<DerivativeRule<AutoDiffOp, getAutoDiffType>>(
        *context);
    ForwardDiffOp::attachInterface<
        DerivativeRule<ForwardDiffOp, getForwardDiffType>>(*context);
    IgnoreDerivativesOp::attachInterface<IgnoreDerivativesRule>(*context);
  });
}

} // namespace pipeline_run::batch
