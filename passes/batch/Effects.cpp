#include "passes/batch/Effects.h"

#include "passes/dialects/enzyme/EnzymeOps.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"

using namespace mlir;

namespace pipeline_run::batch {

static constexpr Effects unknownEffects = {true, true, true};

StringAttr getCalleeName(Operation *op) {
  if (auto call = dyn_cast<func::CallOp>(op))
    return call.getCalleeAttr().getAttr();
  if (isa<enzyme::AutoDiffOp, enzyme::BatchOp, enzyme::ForwardDiffOp>(op))
    return op->getAttrOfType<FlatSymbolRefAttr>("fn").getAttr();
  return {};
}

static bool mayReferToMemory(TypeRange types) {
  return !llvm::all_of(types,
                       llvm::IsaPred<IntegerType, IndexType, FloatType,
                                     ComplexType, VectorType, TensorType>);
}

/// The effects of `op` itself, apart from its regions and its callee.
static Effects getOwnEffects(Operation *op) {
  // The buffer that stands for a tensor is in effect a new one.
  if (auto toBuffer = dyn_cast<bufferization::ToBufferOp>(op))
    return {.writes = !toBuffer.getReadOnly()};
  if (isa<cf::AssertOp, func::CallOp, enzyme::BatchOp,
          bufferization::AllocTensorOp>(op))
    return {};
  // A derivative writes to shadows even if its callee only reads.
  if (isa<enzyme::AutoDiffOp, enzyme::ForwardDiffOp>(op))
    return {.writes = mayReferToMemory(op->getOperandTypes())};

  auto interface = dyn_cast<MemoryEffectOpInterface>(op);
  if (!interface)
    return op->hasTrait<OpTrait::HasRecursiveMemoryEffects>() ? Effects()
                                                              : unknownEffects;
  SmallVector<MemoryEffects::EffectInstance> instances;
  interface.getEffects(instances);
  Effects effects;
  for (const MemoryEffects::EffectInstance &instance : instances) {
    bool isRead = isa<MemoryEffects::Read>(instance.getEffect());
    effects.add({isRead, !isRead, !instance.getValue()});
  }
  // Such as `memref.get_global`.
  if (instances.empty() && mayReferToMemory(op->getResultTypes()) &&
      !mayReferToMemory(op->getOperandTypes()))
    effects.isGlobal = true;
  return effects;
}

func::FuncOp EffectAnalysis::findCallee(Operation *op) {
  return symbols.lookupNearestSymbolFrom<func::FuncOp>(op, getCalleeName(op));
}

const EffectAnalysis::Body &EffectAnalysis::getBody(func::FuncOp function) {
  auto [entry, isNew] = bodies.try_emplace(function);
  Body &body = entry->second;
  if (!isNew)
    return body;
  if (function.isDeclaration())
    body.effects = unknownEffects;
  function.getBody().walk([&](Operation *op) {
    body.effects.add(getOwnEffects(op));
    if (!getCalleeName(op))
      return;
    if (func::FuncOp callee = findCallee(op))
      body.callees.push_back(callee);
    else
      body.effects = unknownEffects;
  });
  return body;
}

Effects EffectAnalysis::getEffectsWithin(func::FuncOp function) {
  Effects effects;
  SetVector<func::FuncOp> reached;
  reached.insert(function);
  for (size_t next = 0; next < reached.size(); ++next) {
    if (auto known = totals.find(reached[next]); known != totals.end()) {
      effects.add(known->second);
      continue;
    }
    const Body &body = getBody(reached[next]);
    effects.add(body.effects);
    reached.insert_range(body.callees);
  }
  return totals[function] = effects;
}

Effects EffectAnalysis::getEffectsOf(Operation *root) {
  Effects effects;
  root->walk([&](Operation *op) {
    effects.add(getOwnEffects(op));
    if (!getCalleeName(op))
      return;
    func::FuncOp callee = findCallee(op);
    Effects within = callee ? getEffectsWithin(callee) : unknownEffects;
    if (within.isGlobal || mayReferToMemory(op->getOperandTypes()) ||
        mayReferToMemory(op->getResultTypes()))
      effects.add(within);
  });
  return effects;
}

} // namespace pipeline_run::batch
