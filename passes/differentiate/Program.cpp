#include "passes/differentiate/Program.h"

#include "passes/dialects/enzyme/EnzymeOps.h"
#include "passes/differentiate/Buffers.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "llvm/ADT/SetVector.h"

using namespace mlir;

namespace pipeline_run::differentiate {

/// Bounds the growth of a ladder of functions that each call the next twice.
constexpr size_t maxInlinedOps = 4000;

bool isBarrier(Operation *op) {
  return isa<enzyme::IgnoreDerivativesOp>(op) ||
         op->hasAttrOfType<UnitAttr>(barrierMark);
}

func::FuncOp Program::lookup(Operation *user, SymbolRefAttr name) {
  return symbols.lookupNearestSymbolFrom<func::FuncOp>(user, name);
}

bool Program::isMutableGlobal(Operation *op) {
  auto get = dyn_cast<memref::GetGlobalOp>(op);
  return get &&
         !symbols
              .lookupNearestSymbolFrom<memref::GlobalOp>(op, get.getNameAttr())
              .getConstant();
}

static bool isMarkedReadOnly(func::FuncOp function, unsigned argument) {
  auto access =
      function.getArgAttrOfType<StringAttr>(argument, "bufferization.access");
  return access && (access == "read" || access == "none");
}

bool Program::mayWrite(OpOperand &operand) {
  Operation *op = operand.getOwner();
  if (!isReference(operand.get()))
    return false;
  if (auto call = dyn_cast<func::CallOp>(op)) {
    func::FuncOp callee = calleeOf(call);
    return callee.isDeclaration()
               ? !isMarkedReadOnly(callee, operand.getOperandNumber())
               : mayWriteThrough(
                     callee.getArgument(operand.getOperandNumber()));
  }
  auto withEffects = dyn_cast<MemoryEffectOpInterface>(op);
  if (!withEffects)
    return !op->hasTrait<OpTrait::HasRecursiveMemoryEffects>() &&
           !op->hasTrait<OpTrait::IsTerminator>();
  SmallVector<MemoryEffects::EffectInstance> effects;
  withEffects.getEffects(effects);
  return llvm::any_of(effects, [&](auto &effect) {
    return isa<MemoryEffects::Write, MemoryEffects::Free>(effect.getEffect()) &&
           (!effect.getValue() || effect.getValue() == operand.get());
  });
}

bool Program::mayWriteThrough(Value reference) {
  if (auto known = written.find(reference); known != written.end())
    return known->second;
  SetVector<Value> aliases;
  aliases.insert(reference);
  for (size_t next = 0; next < aliases.size(); ++next)
    for (OpOperand &use : aliases[next].getUses()) {
      Operation *op = use.getOwner();
      auto call = dyn_cast<func::CallOp>(op);
      // Through control flow or memory, it isn't followed any further.
      bool isLost =
          isa<RegionBranchOpInterface, memref::StoreOp>(op) ||
          (op->hasTrait<OpTrait::IsTerminator>() && !isa<func::ReturnOp>(op));
      if (call && !calleeOf(call).isDeclaration())
        aliases.insert(calleeOf(call).getArgument(use.getOperandNumber()));
      else if (isLost || mayWrite(use))
        return written[reference] = true;
      for (Value result : op->getResults())
        if (isReference(result))
          aliases.insert(result);
    }
  return written[reference] = false;
}

CallSummary Program::summarize(func::FuncOp function) {
  if (auto known = summaries.find(function); known != summaries.end())
    return known->second;

  CallSummary summary;
  SetVector<Operation *> reached;
  reached.insert(function);
  for (size_t next = 0; next < reached.size(); ++next)
    reached[next]->walk([&](Operation *op) {
      auto call = dyn_cast<func::CallOp>(op);
      if (call && !calleeOf(call).isDeclaration()) {
        summary.isRecursive |= calleeOf(call) == function;
        reached.insert(calleeOf(call));
        return;
      }
      summary.usesMutableGlobals |= isMutableGlobal(op);
    });
  return summaries[function] = summary;
}

size_t Program::inlinedSize(func::FuncOp function) {
  if (auto known = inlinedSizes.find(function); known != inlinedSizes.end())
    return known->second;
  size_t size = 0;
  function.walk([&](Operation *op) {
    auto call = dyn_cast<func::CallOp>(op);
    if (call && shouldInline(calleeOf(call)))
      size += inlinedSize(calleeOf(call));
    // Inlined into a loop, it would grow the stack on every trip.
    else if (isa<memref::AllocaOp>(op))
      size += maxInlinedOps;
    else
      ++size;
  });
  return inlinedSizes[function] = size;
}

bool Program::shouldInline(func::FuncOp function) {
  return !function.isDeclaration() && !function.getNoInline() &&
         !summarize(function).isRecursive &&
         inlinedSize(function) <= maxInlinedOps;
}

void Program::insert(func::FuncOp function, func::FuncOp neighbour,
                     const Twine &name) {
  function.setName(name.str());
  function.setPrivate();
  symbols.getSymbolTable(neighbour->getParentOp())
      .insert(function, std::next(neighbour->getIterator()));
}

void Program::erase(func::FuncOp function) {
  forgetSummaries();
  symbols.getSymbolTable(function->getParentOp()).erase(function);
}

void Program::forgetSummaries() {
  summaries.clear();
  inlinedSizes.clear();
  written.clear();
}

} // namespace pipeline_run::differentiate
