#include "passes/differentiate/Program.h"

#include "passes/differentiate/Emit.h"
#include "passes/enzyme/EnzymeOps.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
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
               : summarize(callee).writesMemory;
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
      for (OpOperand &operand : op->getOpOperands())
        summary.writesMemory |= mayWrite(operand);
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
}

} // namespace pipeline_run::differentiate
