// A forward dataflow analysis on the lattice `Variation`, once for each
// function and way in which its arguments vary. The transfer functions are the
// rules' `inferVariation`.

#include "passes/batch/analysis/VariationAnalysis.h"

#include "passes/analysis/Views.h"
#include "passes/dialects/enzyme/EnzymeOps.h"
#include "passes/support/Ops.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"

using namespace mlir;

#include "passes/batch/BatchableOpInterface.cpp.inc"

namespace pipeline_run::batch {

SymbolRefAttr LaneEffects::findCalleeName(Operation *op) {
  return enzyme::getInvokedFunction(op);
}

EffectSet LaneEffects::findOwnEffects(Operation *op) {
  // The buffer that stands for a tensor is in effect a new one.
  if (auto toBuffer = dyn_cast<bufferization::ToBufferOp>(op))
    return {.writes = !toBuffer.getReadOnly()};
  if (isa<cf::AssertOp, enzyme::BatchOp, bufferization::AllocTensorOp>(op))
    return {};
  // A derivative writes to shadows even if its callee only reads.
  if (isa<enzyme::AutoDiffOp, enzyme::ForwardDiffOp>(op))
    return {.writes = llvm::any_of(op->getOperands(),
                                   [](Value v) { return isReference(v); })};
  return EffectAnalysis::findOwnEffects(op);
}

FunctionVariations::FunctionVariations(VariationAnalysis &analysis,
                                       func::FuncOp function)
    : analysis(analysis), function(function),
      writesMemory(!analysis.effects.getEffectsWithin(function).onlyReads()),
      results(function.getNumResults(), Variation::Shared) {}

Variation FunctionVariations::of(Value value) const {
  return variations.lookup_or(value, Variation::Shared);
}

bool FunctionVariations::isLaneLocal(Value value) const {
  if (of(value) != Variation::Batched)
    return varies(value);
  auto tensor = dyn_cast<RankedTensorType>(value.getType());
  return tensor ? bool(tensor.getEncoding()) : !isScalar(value.getType());
}

bool FunctionVariations::isOrdered(Operation *op) const {
  if (!writesMemory)
    return false;
  EffectSet effects = analysis.effects.getEffectsOf(op);
  return effects.reads || !effects.onlyReads();
}

bool FunctionVariations::needsLaneLoop(Operation *op) const {
  auto anyIsLocal = [&](ValueRange values) {
    return llvm::any_of(values, [&](Value v) { return isLaneLocal(v); });
  };
  if (isOrdered(op) || anyIsLocal(op->getResults()) ||
      anyIsLocal(getInputs(op).getArrayRef()))
    return true;
  for (Region &region : op->getRegions())
    for (Block &block : region)
      if (anyIsLocal(block.getArguments()) ||
          (block.mightHaveTerminator() &&
           anyIsLocal(block.getTerminator()->getOperands())))
        return true;
  return false;
}

/// Whether each size of `value` traces back to something that all lanes share.
bool FunctionVariations::hasSharedShape(Value value) {
  auto type = dyn_cast<ShapedType>(value.getType());
  if (!type || !type.hasRank())
    return !type;
  return llvm::all_of(llvm::seq(type.getRank()), [&](int64_t dim) {
    Extent extent = extents.trace(value, dim);
    Value root = extent.getValue();
    if (!root)
      return true;
    return extent.dim ? root != value && of(root) <= Variation::Batched
                      : !varies(root);
  });
}

void FunctionVariations::raise(Value value, Variation variation) {
  if (variation > Variation::Batched && hasSharedShape(value))
    variation = Variation::Batched;
  if (variation <= of(value))
    return;
  variations[value] = variation;
  isStale = true;
}

void FunctionVariations::inferFromInputs(Operation *op, ValueRange sizes) {
  Variation variation = Variation::Batched;
  for (Value operand : op->getOperands())
    variation = std::max(variation, of(operand));
  for (Value size : sizes) {
    if (!varies(size))
      continue;
    // A size that is read off another value varies as that value's shape does.
    Extent extent = extents.trace(size);
    variation =
        std::max({variation, Variation::UnknownShape,
                  extent.dim ? of(extent.getValue()) : Variation::Ragged});
  }
  for (Value result : op->getResults())
    raise(result, variation);
}

void FunctionVariations::inferOp(Operation *op) {
  bool ordered = isOrdered(op);
  if (!ordered && !anyVaries(getInputs(op).getArrayRef()))
    return;

  auto rule = dyn_cast<BatchableOpInterface>(op);
  if (rule)
    rule.inferVariation(*this);
  if (!rule || ordered)
    for (Value result : op->getResults())
      raise(result, Variation::UnknownShape);
  else if (needsLaneLoop(op))
    for (Value result : op->getResults())
      raise(result, Variation::Batched);
}

void FunctionVariations::inferBlock(Block &block) {
  for (Operation &op : block.without_terminator())
    inferOp(&op);
}

SmallVector<Variation>
FunctionVariations::inferCall(func::FuncOp callee,
                              ArrayRef<Variation> arguments) {
  if (!isStructured(callee))
    return SmallVector<Variation>(callee.getNumResults(),
                                  Variation::UnknownShape);
  FunctionVariations &inner = analysis.analyze(callee, arguments);
  inner.callers.insert(this);
  return inner.results;
}

func::FuncOp FunctionVariations::findCallee(Operation *user,
                                            StringAttr name) const {
  return analysis.symbols.lookupNearestSymbolFrom<func::FuncOp>(user, name);
}

void FunctionVariations::solve() {
  isStale = true;
  // In a recursion, the call further up the stack goes round once more.
  if (std::exchange(isSolving, true))
    return;
  Block &body = function.front();
  while (std::exchange(isStale, false)) {
    inferBlock(body);
    SmallVector<Variation> returned = llvm::map_to_vector(
        body.getTerminator()->getOperands(), [&](Value v) { return of(v); });
    if (returned == results)
      continue;
    results = std::move(returned);
    // Solving a caller can add callers.
    for (FunctionVariations *caller : llvm::to_vector(callers))
      caller->solve();
  }
  isSolving = false;
}

FunctionVariations &VariationAnalysis::analyze(func::FuncOp function,
                                               ArrayRef<Variation> arguments) {
  auto [entry, isNew] =
      functions.try_emplace({function, arguments.vec()}, *this, function);
  FunctionVariations &variations = entry->second;
  if (isNew) {
    for (auto [argument, variation] :
         llvm::zip_equal(function.getArguments(), arguments))
      variations.raise(argument, variation);
    variations.solve();
  }
  return variations;
}

} // namespace pipeline_run::batch
