#include "passes/deallocate/placement/ModulePlacement.h"

#include "passes/analysis/Effects.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;

namespace pipeline_run::deallocate {

static bool hasBufferInSignature(FunctionOpInterface function) {
  return llvm::any_of(llvm::concat<const Type>(function.getArgumentTypes(),
                                               function.getResultTypes()),
                      llvm::IsaPred<BaseMemRefType>);
}

ModulePlacement::ModulePlacement(Operation *root,
                                 const Declarations &declarations)
    : declarations(declarations) {
  root->walk([&](FunctionOpInterface op) {
    if (op.isExternal() ||
        !(hasBufferInSignature(op) || holdsBuffers(op.getFunctionBody())))
      return;
    byOp[op] = &functions.emplace_back(op);
    functions.back().splitting.emplace(op);
  });
  // Only now, because splitting erases unreachable calls.
  calls.emplace(root);

  for (FunctionInfo &function : functions) {
    function.linkage = findLinkage(function.op);
    function.summary = conventionalCall(function.op.getNumArguments(),
                                        function.op.getNumResults());
    if (function.linkage == Linkage::Internal)
      llvm::fill(function.summary.results, ResultEffect());
    if (function.linkage == Linkage::AddressTaken)
      addressTaken.push_back(&function);
  }
  SmallVector<FunctionInfo *> order;
  for (FunctionOpInterface op : calls->getCalleesFirst())
    if (FunctionInfo *function = byOp.lookup(op))
      order.push_back(function);
  solve(order);

  // A function that never returns still has callers, whose code must be valid.
  SetVector<FunctionInfo *> stale;
  for (FunctionInfo &function : functions)
    for (ResultEffect &result : function.summary.results)
      if (result.fresh == Truth::Unreached) {
        result.fresh = Truth::False;
        stale.insert_range(function.dependents);
      }
  solve(stale.getArrayRef());
}

Linkage ModulePlacement::findLinkage(FunctionOpInterface function) const {
  if (calls->isAddressTaken(function) ||
      !llvm::all_of(calls->getCallSites(function), llvm::IsaPred<func::CallOp>))
    return Linkage::AddressTaken;
  bool isInternal = isa<func::FuncOp>(function) && function.isPrivate() &&
                    !function->hasAttr("llvm.emit_c_interface");
  return isInternal ? Linkage::Internal : Linkage::Exported;
}

FunctionInfo *ModulePlacement::calleeOf(Operation *call) const {
  return isa<func::CallOp>(call) ? byOp.lookup(calls->getCallee(call))
                                 : nullptr;
}

BufferEffects ModulePlacement::describe(Operation *op, FunctionInfo &within) {
  if (isa<CallOpInterface>(op) && !declarations.find(op))
    return describeCall(op, within);
  BufferEffects effects = getBufferEffects(op, declarations);
  if (isa<memref::GetGlobalOp>(op) &&
      !EffectAnalysis(symbols).isMutableGlobal(op))
    effects.results[0].provenance = ConstantGlobal;
  return effects;
}

BufferEffects ModulePlacement::describeCall(Operation *op,
                                            FunctionInfo &within) {
  if (FunctionInfo *callee = calleeOf(op)) {
    callee->dependents.insert(&within);
    return callee->summary;
  }

  BufferEffects effects =
      conventionalCall(op->getNumOperands(), op->getNumResults());
  OperandRange arguments = cast<CallOpInterface>(op).getArgOperands();
  if (isa<func::CallOp>(op) || arguments.empty())
    return effects;
  // It may reach any function of its type whose address is taken. If one of
  // those frees or keeps an argument, the caller must never free it.
  for (FunctionInfo *callee : addressTaken) {
    if (!llvm::equal(callee->op.getArgumentTypes(), arguments.getTypes()))
      continue;
    callee->dependents.insert(&within);
    for (auto [index, effect] : llvm::enumerate(callee->summary.operands)) {
      OperandEffect &operand =
          effects.operands[arguments.getBeginOperandIndex() + index];
      operand.pinned |= effect.pinned;
      operand.captured |=
          effect.captured || mayHold(effect.freed) || !effect.borrowers.empty();
    }
  }
  return effects;
}

/// Restricts `summary` to what a function with a fixed signature can promise.
/// It has no way to tell its callers anything at run time.
static void fitToSignature(BufferEffects &summary, Linkage linkage) {
  for (OperandEffect &argument : summary.operands)
    if (argument.freed == Truth::Dynamic) {
      argument.captured = true;
      argument.freed = Truth::False;
    }
  for (ResultEffect &result : summary.results) {
    bool manual = linkage == Linkage::Exported &&
                  (result.provenance & AnyOrigin) == Manual &&
                  result.operands.empty() && result.siblings.empty();
    result = {.provenance = manual ? Manual : Managed,
              .fresh = manual ? Truth::False : Truth::True};
  }
}

/// Places the frees of `function` anew. Returns whether its summary has
/// changed.
bool ModulePlacement::place(FunctionInfo &function) {
  bool isFirst = !function.placement;
  bool isInternal = function.linkage == Linkage::Internal;
  function.analysis = std::make_unique<BufferAnalysis>(
      function.op, /*copiesResults=*/!isInternal, declarations,
      [&](Operation *op) { return describe(op, function); });
  function.placement = placeFrees(*function.analysis);

  // A summary only ever grows, so that recursion reaches a fixed point.
  const BufferEffects &found = function.placement->summary;
  BufferEffects summary = isFirst ? found : function.summary;
  summary.join(found);
  if (!isInternal)
    fitToSignature(summary, function.linkage);
  return std::exchange(function.summary, summary) != summary;
}

/// Places the `initial` functions in order, and then all that they make stale.
void ModulePlacement::solve(ArrayRef<FunctionInfo *> initial) {
  SetVector<FunctionInfo *> worklist(initial.rbegin(), initial.rend());
  while (!worklist.empty()) {
    FunctionInfo *function = worklist.pop_back_val();
    if (place(*function))
      worklist.insert_range(function->dependents);
  }
}

} // namespace pipeline_run::deallocate
