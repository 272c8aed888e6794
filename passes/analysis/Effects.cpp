#include "passes/analysis/Effects.h"

#include "passes/analysis/Calls.h"
#include "passes/analysis/ControlFlow.h"
#include "passes/analysis/Views.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/SCCIterator.h"

using namespace mlir;

/// The calls among incomplete summaries. A complete one is a leaf, so that no
/// query visits a function again that an earlier query has finished.
template <>
struct llvm::GraphTraits<pipeline_run::EffectAnalysis::Summary *> {
  using NodeRef = pipeline_run::EffectAnalysis::Summary *;
  using ChildIteratorType = NodeRef *;

  // NOLINTBEGIN(readability-identifier-naming): LLVM fixes these names.
  static NodeRef getEntryNode(NodeRef node) { return node; }
  static NodeRef *child_begin(NodeRef node) {
    return node->isComplete ? node->callees.end() : node->callees.begin();
  }
  static NodeRef *child_end(NodeRef node) { return node->callees.end(); }
  // NOLINTEND(readability-identifier-naming)
};

namespace pipeline_run {

static bool hasReference(TypeRange types) {
  return llvm::any_of(types, [](Type type) { return isReference(type); });
}

bool declaresEffects(Operation *op) {
  return isa<MemoryEffectOpInterface>(op) ||
         op->hasTrait<OpTrait::HasRecursiveMemoryEffects>();
}

SmallVector<MemoryEffects::EffectInstance> getEffectInstances(Operation *op) {
  SmallVector<MemoryEffects::EffectInstance> instances;
  if (auto interface = dyn_cast<MemoryEffectOpInterface>(op))
    interface.getEffects(instances);
  return instances;
}

EffectSet getOwnEffects(Operation *op) {
  if (!declaresEffects(op))
    return EffectSet::unknown();
  EffectSet effects;
  SmallVector<MemoryEffects::EffectInstance> instances = getEffectInstances(op);
  for (const MemoryEffects::EffectInstance &instance : instances) {
    MemoryEffects::Effect *kind = instance.getEffect();
    effects.add({.reads = isa<MemoryEffects::Read>(kind),
                 .writes = isa<MemoryEffects::Write>(kind),
                 .allocates = isa<MemoryEffects::Allocate>(kind),
                 .frees = isa<MemoryEffects::Free>(kind),
                 .isGlobal = !instance.getValue()});
  }
  // A pure op that makes a reference out of nothing names a global.
  effects.isGlobal |= instances.empty() && op->getNumRegions() == 0 &&
                      hasReference(op->getResultTypes()) &&
                      !hasReference(op->getOperandTypes());
  return effects;
}

EffectSet getNestedEffects(Operation *op) {
  EffectSet effects;
  op->walk([&](Operation *nested) { effects.add(getOwnEffects(nested)); });
  return effects;
}

bool isStoredInMemory(OpOperand &reference) {
  auto instances = getEffectInstances(reference.getOwner());
  bool isAccessed = llvm::any_of(instances, [&](auto &instance) {
    return instance.getValue() == reference.get();
  });
  return llvm::any_of(instances, [&](auto &instance) {
    if (!isa<MemoryEffects::Write>(instance.getEffect()))
      return false;
    Value target = instance.getValue();
    if (target && isBuffer(target))
      return cast<BaseMemRefType>(target.getType()).getElementType() ==
             reference.get().getType();
    // A pointer or a symbol doesn't tell what it holds.
    return !isAccessed && (target || instance.getSymbolRef());
  });
}

SymbolRefAttr EffectAnalysis::findCalleeName(Operation *op) {
  return getCalleeName(op);
}

EffectSet EffectAnalysis::findOwnEffects(Operation *op) {
  return getCalleeName(op) ? EffectSet() : getOwnEffects(op);
}

FunctionOpInterface EffectAnalysis::findCallee(Operation *op) {
  SymbolRefAttr name = findCalleeName(op);
  return dyn_cast_if_present<FunctionOpInterface>(
      name ? lookupSymbol(op, name, symbols) : nullptr);
}

bool EffectAnalysis::isMutableGlobal(Operation *op) {
  auto get = dyn_cast<memref::GetGlobalOp>(op);
  if (!get)
    return false;
  auto global = dyn_cast_if_present<memref::GlobalOp>(
      lookupSymbol(op, get.getNameAttr(), symbols));
  return !global || !global.getConstant();
}

/// Starts a summary, from its body alone, for `function` and for each function
/// that it reaches and that has none.
void EffectAnalysis::scanReachable(Operation *function) {
  SmallVector<Operation *> worklist;
  auto reach = [&](Operation *callee) {
    auto [entry, isNew] = summaries.try_emplace(callee);
    if (isNew)
      worklist.push_back(callee);
    return &entry->second;
  };
  reach(function);
  while (!worklist.empty()) {
    auto next = cast<FunctionOpInterface>(worklist.pop_back_val());
    Summary &summary = summaries.at(next);
    if (next.isExternal())
      summary.effects = EffectSet::unknown();
    next.getFunctionBody().walk([&](Operation *op) {
      summary.effects.add(findOwnEffects(op));
      summary.usesMutableGlobals |= isMutableGlobal(op);
      if (FunctionOpInterface callee = findCallee(op))
        summary.callees.push_back(reach(callee));
      else if (findCalleeName(op))
        summary.effects = EffectSet::unknown();
    });
  }
}

const EffectAnalysis::Summary &EffectAnalysis::summarize(Operation *function) {
  scanReachable(function);
  Summary *root = &summaries.at(function);
  if (root->isComplete)
    return *root;

  // Callees come first, and the members of a cycle all get the same summary.
  for (auto cycle = llvm::scc_begin(root); !cycle.isAtEnd(); ++cycle) {
    if (cycle->front()->isComplete)
      continue;
    Summary total{.isRecursive = cycle.hasCycle(), .isComplete = true};
    auto include = [&](const Summary *part) {
      total.effects.add(part->effects);
      total.usesMutableGlobals |= part->usesMutableGlobals;
    };
    for (Summary *member : *cycle) {
      include(member);
      llvm::for_each(member->callees, include);
    }
    for (Summary *member : *cycle)
      *member = total;
  }
  return *root;
}

EffectSet EffectAnalysis::getEffectsOf(Operation *root) {
  EffectSet effects;
  root->walk([&](Operation *op) {
    effects.add(findOwnEffects(op));
    if (!findCalleeName(op))
      return;
    FunctionOpInterface callee = findCallee(op);
    EffectSet within = callee ? getEffectsWithin(callee) : EffectSet::unknown();
    if (within.isGlobal || hasReference(op->getOperandTypes()) ||
        hasReference(op->getResultTypes()))
      effects.add(within);
  });
  return effects;
}

/// The function that `operand` is passed to, and which argument it becomes. The
/// function is null if `operand` is no argument of a call by name.
std::pair<FunctionOpInterface, unsigned>
EffectAnalysis::findParameter(OpOperand &operand) {
  auto call = dyn_cast<CallOpInterface>(operand.getOwner());
  FunctionOpInterface callee = call ? findCallee(call) : nullptr;
  if (!callee)
    return {};
  ptrdiff_t index = &operand - call.getArgOperands().getBase();
  if (index < 0 || index >= callee.getNumArguments())
    return {};
  return {callee, index};
}

bool EffectAnalysis::mayWrite(OpOperand &operand) {
  if (!isReference(operand.get()))
    return false;
  if (auto [callee, index] = findParameter(operand); callee) {
    if (!callee.isExternal())
      return mayWriteThrough(callee.getArgument(index));
    auto access =
        callee.getArgAttrOfType<StringAttr>(index, "bufferization.access");
    return !access || (access != "read" && access != "none");
  }
  Operation *op = operand.getOwner();
  if (!declaresEffects(op))
    return !op->hasTrait<OpTrait::IsTerminator>();
  return llvm::any_of(getEffectInstances(op), [&](auto &instance) {
    return isa<MemoryEffects::Write, MemoryEffects::Free>(
               instance.getEffect()) &&
           (!instance.getValue() || instance.getValue() == operand.get());
  });
}

/// Whether `use`, which no edge forwards, may hand its reference to code that
/// can't be found from the op's results.
static bool escapes(OpOperand &use) {
  Operation *op = use.getOwner();
  return isStoredInMemory(use) || isa<RegionBranchOpInterface>(op) ||
         (op->hasTrait<OpTrait::IsTerminator>() && !isReturn(op));
}

bool EffectAnalysis::mayWriteThrough(Value reference) {
  if (auto known = written.find(reference); known != written.end())
    return known->second;
  SetVector<Value> aliases;
  aliases.insert(reference);
  for (size_t next = 0; next < aliases.size(); ++next)
    for (OpOperand &use : aliases[next].getUses()) {
      if (auto inputs = getForwardedInputs(use); !inputs.empty()) {
        aliases.insert_range(inputs);
        continue;
      }
      auto [callee, index] = findParameter(use);
      if (callee && !callee.isExternal())
        aliases.insert(callee.getArgument(index));
      else if (escapes(use) || mayWrite(use))
        return written[reference] = true;
      for (Value result : use.getOwner()->getResults())
        if (isReference(result))
          aliases.insert(result);
    }
  return written[reference] = false;
}

void EffectAnalysis::invalidate() {
  summaries.clear();
  written.clear();
}

} // namespace pipeline_run
