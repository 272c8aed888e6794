// What kind of computation a structured op is, and its forward derivative.

#include "passes/differentiate/rules/Gather.h"
#include "passes/differentiate/rules/Rules.h"
#include "passes/differentiate/rules/Structured.h"

#include "mlir/Dialect/Complex/IR/Complex.h"
#include "mlir/Dialect/Math/IR/Math.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using linalg::LinalgOp;

namespace pipeline_run::differentiate {

static bool isActiveOutput(LinalgOp op, OpOperand &init,
                           const ActivityAnalysis &activity) {
  return activity.isActive(
      isReference(init.get()) ? init.get() : Value(op.getTiedOpResult(&init)));
}

/// The uses in the body on which an active output depends.
static DenseSet<OpOperand *> relevantUses(LinalgOp op,
                                          const ActivityAnalysis &activity) {
  DenseSet<OpOperand *> uses;
  for (OpOperand &init : op.getDpsInitsMutable())
    if (isActiveOutput(op, init, activity))
      uses.insert(op.getMatchingYieldValue(&init));
  for (Operation &step : llvm::reverse(op.getBlock()->without_terminator()))
    if (llvm::any_of(step.getUses(),
                     [&](OpOperand &use) { return uses.contains(&use); }))
      step.walk([&](Operation *nested) {
        for (OpOperand &operand : nested->getOpOperands())
          uses.insert(&operand);
      });
  return uses;
}

static bool isAddend(OpOperand &use) {
  Operation *op = use.getOwner();
  return isa<arith::AddFOp, complex::AddOp>(op) ||
         (isa<arith::SubFOp, complex::SubOp>(op) &&
          use.getOperandNumber() == 0) ||
         (isa<math::FmaOp>(op) && use.getOperandNumber() == 2);
}

static std::optional<OutputKind>
classifyOutput(LinalgOp op, OpOperand &init, const ActivityAnalysis &activity,
               const DenseSet<OpOperand *> &relevant) {
  auto usesOf = [&](Value value) {
    SmallVector<OpOperand *> uses;
    for (OpOperand &use : value.getUses())
      if (relevant.contains(&use))
        uses.push_back(&use);
    return uses;
  };
  AffineMap map = op.getMatchingIndexingMap(&init);
  SmallVector<OpOperand *> uses = usesOf(op.getMatchingBlockArgument(&init));
  // Recomputing the body at one point can't give a value that other points
  // have built up.
  if (!isActiveOutput(op, init, activity))
    return map.isPermutation() || uses.empty()
               ? std::optional(OutputKind::Inactive)
               : std::nullopt;
  if (map.isPermutation())
    return OutputKind::Pointwise;

  // The running value must go straight from its argument to its yield.
  SmallVector<OpOperand *> chain;
  while (uses.size() == 1 && uses[0] != op.getMatchingYieldValue(&init) &&
         uses[0]->getOwner()->getNumResults() == 1) {
    chain.push_back(uses[0]);
    uses = usesOf(uses[0]->getOwner()->getResult(0));
  }
  if (uses.size() != 1 || uses[0] != op.getMatchingYieldValue(&init))
    return std::nullopt;
  if (llvm::all_of(chain, [](OpOperand *use) { return isAddend(*use); }))
    return OutputKind::Sum;
  if (chain.size() == 1 && map.isProjectedPermutation(true) &&
      isa<arith::MaximumFOp, arith::MaxNumFOp, arith::MinimumFOp,
          arith::MinNumFOp>(chain[0]->getOwner()))
    return OutputKind::Extremum;
  return std::nullopt;
}

/// Whether the two are views of one buffer that are sure not to meet, as a
/// column of a matrix and the block to its left are.
static bool areDisjointViews(Value lhs, Value rhs) {
  auto left = lhs.getDefiningOp<memref::SubViewOp>();
  auto right = rhs.getDefiningOp<memref::SubViewOp>();
  return left && right && left.getSource() == right.getSource() &&
         Slice(left).isDisjointFrom(Slice(right));
}

/// Whether a point may read what another has written.
static bool readsItsOutput(LinalgOp op, const ActivityAnalysis &activity) {
  for (OpOperand &init : op.getDpsInitsMutable())
    for (OpOperand &other : op->getOpOperands()) {
      if (&other == &init || !isReference(init.get()) ||
          !activity.inSameClass(init.get(), other.get()) ||
          areDisjointViews(init.get(), other.get()))
        continue;
      AffineMap map = op.getMatchingIndexingMap(&init);
      if (op.isDpsInit(&other) || other.get() != init.get() ||
          !map.isPermutation() || op.getMatchingIndexingMap(&other) != map)
        return true;
    }
  return false;
}

std::optional<SmallVector<OutputKind>>
classifyOutputs(LinalgOp op, const ActivityAnalysis &activity) {
  // The adjoint of a gather scatters, to places that may repeat.
  for (Operation &step : *op.getBlock()) {
    bool isScalarCode =
        !step.getNumRegions() &&
        llvm::none_of(step.getOperandTypes(),
                      llvm::IsaPred<TensorType, BaseMemRefType>);
    if (!isMemoryEffectFree(&step) ||
        (activity.isActive(&step) && !isScalarCode))
      return std::nullopt;
  }
  if (readsItsOutput(op, activity))
    return std::nullopt;

  DenseSet<OpOperand *> relevant = relevantUses(op, activity);
  SmallVector<OutputKind> kinds;
  for (OpOperand &init : op.getDpsInitsMutable()) {
    auto kind = classifyOutput(op, init, activity, relevant);
    if (!kind)
      return std::nullopt;
    kinds.push_back(*kind);
  }
  return kinds;
}

/// The input that `value` is an element of, or null.
static OpOperand *getInputOf(LinalgOp op, Value value) {
  auto element = dyn_cast<BlockArgument>(value);
  if (!element || element.getOwner() != op.getBlock() ||
      element.getArgNumber() >= op.getNumDpsInputs())
    return nullptr;
  return op.getMatchingOpOperand(element);
}

/// The inputs that `op` multiplies, if all it does is add that product to its
/// only output. A plain sum has one factor.
static SmallVector<OpOperand *> getFactors(LinalgOp op) {
  Operation *sum = op.getBlock()->back().getOperand(0).getDefiningOp();
  Value running = op.getBlock()->getArguments().back();
  if (op.getNumDpsInits() != 1 || !isa_and_present<arith::AddFOp>(sum) ||
      !llvm::is_contained(sum->getOperands(), running))
    return {};
  Value term = sum->getOperand(sum->getOperand(0) == running ? 1 : 0);
  if (OpOperand *input = getInputOf(op, term))
    return {input};
  auto product = term.getDefiningOp<arith::MulFOp>();
  if (!product)
    return {};
  OpOperand *lhs = getInputOf(op, product.getLhs());
  OpOperand *rhs = getInputOf(op, product.getRhs());
  if (!lhs || !rhs || lhs == rhs)
    return {};
  return {lhs, rhs};
}

/// What the tangent of an output starts from.
static Value initialTangent(ForwardSweep &sweep, LinalgOp op, OpOperand &init) {
  if (isReference(init.get()) || !overwritesInit(op, init))
    return sweep.getTangent(init.get());
  return createScratch(sweep.builder, Storage::Tensor,
                       getSizes(sweep.builder, init.get()),
                       getElementTypeOrSelf(init.get()));
}

/// If `op` is linear in each input, as a copy or a contraction is, applies it
/// to the tangent of one input at a time. That keeps named ops named:
///
///   %c = matmul %a, %b, %init
///     =>   %dc = matmul %a, %db, (matmul %da, %b, %dinit)
static bool repeatIfMultilinear(ForwardSweep &sweep, LinalgOp op) {
  if (!op.hasPureTensorSemantics() || op.getNumDpsInits() != 1 ||
      !isMemoryEffectFree(op))
    return false;
  SmallVector<OpOperand *> factors = getFactors(op);
  OpOperand *copied = getInputOf(op, op.getBlock()->back().getOperand(0));
  if (copied && sweep.carries(copied->get()))
    factors = {copied};
  if (factors.empty() ||
      (factors.size() > 1 && sweep.differentiator.settings().strongZero))
    return false;

  OpOperand &init = *op.getDpsInitOperand(0);
  Value tangent = initialTangent(sweep, op, init);
  for (OpOperand *factor : factors) {
    if (!sweep.carries(factor->get()))
      continue;
    Operation *term = sweep.builder.clone(*op);
    term->setOperand(factor->getOperandNumber(),
                     sweep.getTangent(factor->get()));
    term->setOperand(init.getOperandNumber(), tangent);
    tangent = term->getResult(0);
  }
  sweep.setTangent(op->getResult(0), tangent);
  return true;
}

/// Replaces `op` by a generic op that computes tangents in step with values.
static void fuseTangents(ForwardSweep &sweep, LinalgOp op) {
  ImplicitLocOpBuilder &b = sweep.builder;
  Block &body = *op.getBlock();
  Values elements(body.getArguments());
  Values inputs = op.getDpsInputs(), inits = op.getDpsInits();
  SmallVector<AffineMap> maps = op.getIndexingMapsArray();
  auto addOperand = [&](OpOperand &primal, Value tangent, bool isInput) {
    unsigned position = inputs.size() + (isInput ? 0 : inits.size());
    (isInput ? inputs : inits).push_back(tangent);
    maps.insert(maps.begin() + position, op.getMatchingIndexingMap(&primal));
    Value element = elements[primal.getOperandNumber()];
    sweep.setTangent(element, body.insertArgument(position, element.getType(),
                                                  element.getLoc()));
  };

  SmallVector<unsigned> outputs;
  Values initialTangents;
  for (auto [index, init] : llvm::enumerate(op.getDpsInitsMutable())) {
    if (!isActiveOutput(op, init, sweep.activity) &&
        !sweep.carries(elements[init.getOperandNumber()]))
      continue;
    outputs.push_back(index);
    initialTangents.push_back(initialTangent(sweep, op, init));
  }
  SmallVector<utils::IteratorType> iterators = op.getIteratorTypesArray();
  for (OpOperand *input : op.getDpsInputOperands())
    if (sweep.carries(elements[input->getOperandNumber()]))
      addOperand(*input, sweep.getTangent(input->get()), /*isInput=*/true);
  for (auto [index, tangent] : llvm::zip(outputs, initialTangents))
    addOperand(*op.getDpsInitOperand(index), tangent, /*isInput=*/false);

  bool onTensors = op->getNumResults() > 0;
  auto fused = linalg::GenericOp::create(
      b, onTensors ? TypeRange(ValueRange(inits)) : TypeRange(), inputs, inits,
      maps, iterators);
  fused.getRegion().takeBody(op->getRegion(0));
  sweep.sweep(body);
  Operation *yield = body.getTerminator();
  b.setInsertionPoint(yield);
  for (unsigned index : outputs)
    yield->insertOperands(yield->getNumOperands(),
                          sweep.getTangent(yield->getOperand(index)));

  ValueRange primals = fused.getResults().take_front(op->getNumResults());
  for (auto [index, tangent] :
       llvm::zip(outputs, fused.getResults().drop_front(primals.size())))
    sweep.setTangent(primals[index], tangent);
  sweep.activity.replace(op, fused, primals);
}

void addStructuredRules(RuleTable &table) {
  table.structured.forward = [](ForwardSweep &sweep, Operation *op) {
    if (!repeatIfMultilinear(sweep, cast<LinalgOp>(op)))
      fuseTangents(sweep, cast<LinalgOp>(op));
  };
  table.structured.reverse = [](ReverseSweep &sweep, Operation *op) {
    if (std::optional<Gather> gather = Gather::match(cast<LinalgOp>(op)))
      gather->reverse(sweep);
    else
      reverseStructured(sweep, cast<LinalgOp>(op));
  };
}

} // namespace pipeline_run::differentiate
