#include "passes/deallocate/placement/ModulePlacement.h"

#include "passes/deallocate/effects/Declarations.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;

namespace pipeline_run::deallocate {

static bool hasBufferInSignature(FunctionOpInterface function) {
  return llvm::any_of(llvm::concat<const Type>(function.getArgumentTypes(),
                                               function.getResultTypes()),
                      llvm::IsaPred<BaseMemRefType>);
}

/// Appends `function` to `order` after the functions that it calls.
static void orderCalleesFirst(Function *function, DenseSet<Function *> &seen,
                              SmallVectorImpl<Function *> &order) {
  SmallVector<std::pair<Function *, unsigned>> path;
  if (seen.insert(function).second)
    path.emplace_back(function, 0);
  while (!path.empty()) {
    auto &[caller, next] = path.back();
    if (next == caller->callees.size())
      order.push_back(path.pop_back_val().first);
    else if (Function *callee = caller->callees[next++];
             seen.insert(callee).second)
      path.emplace_back(callee, 0);
  }
}

Program::Program(Operation *root, const Declarations &declarations)
    : declarations(declarations) {
  root->walk([&](FunctionOpInterface op) {
    if (op.isExternal() ||
        !(hasBufferInSignature(op) || holdsBuffers(op.getFunctionBody())))
      return;
    Function &function = functions.emplace_back();
    function.op = op;
    function.scaffolding.emplace(op);
    if (!isa<func::FuncOp>(op) || !op.isPrivate() ||
        op->hasAttr("llvm.emit_c_interface"))
      function.boundary = Boundary::Exported;
    byOp[op] = &function;
  });
  // Otherwise no call passes a buffer, and the walk would be wasted.
  if (llvm::any_of(functions, [](Function &function) {
        return hasBufferInSignature(function.op);
      }))
    findCalls(root);

  SmallVector<Function *> order;
  DenseSet<Function *> seen;
  for (Function &function : functions) {
    function.summary = conventionalCall(function.op.getNumArguments(),
                                        function.op.getNumResults());
    if (function.boundary == Boundary::Internal)
      llvm::fill(function.summary.results, ResultEffect());
    orderCalleesFirst(&function, seen, order);
  }
  solve(order);

  // A function that never returns still has callers, whose code must be valid.
  SetVector<Function *> stale;
  for (Function &function : functions)
    for (ResultEffect &result : function.summary.results)
      if (result.fresh == Truth::Unreached) {
        result.fresh = Truth::False;
        stale.insert_range(function.dependents);
      }
  solve(stale.getArrayRef());
}

void Program::findCalls(Operation *root) {
  root->walk([&](Operation *op) {
    // MLIR does not look for a symbol table beyond an unregistered op.
    auto parent = op->getParentOfType<FunctionOpInterface>();
    auto lookUp = [&](SymbolRefAttr name) {
      return byOp.lookup(symbols.lookupNearestSymbolFrom(
          parent ? parent.getOperation() : op, name));
    };

    auto call = dyn_cast<CallOpInterface>(op);
    if (!call) {
      op->getAttrDictionary().walk([&](SymbolRefAttr name) {
        if (Function *function = lookUp(name))
          function->boundary = Boundary::Indirect;
      });
      return;
    }
    auto name = dyn_cast<SymbolRefAttr>(call.getCallableForCallee());
    Function *callee = name ? lookUp(name) : nullptr;
    if (!callee)
      return;
    callee->calls.push_back(op);
    if (!isa<func::CallOp>(op)) {
      callee->boundary = Boundary::Indirect;
      return;
    }
    callees[op] = callee;
    if (Function *caller = byOp.lookup(parent))
      caller->callees.insert(callee);
  });
  for (Function &function : functions)
    if (function.boundary == Boundary::Indirect)
      addressTaken.push_back(&function);
}

Effects Program::describe(Operation *op, Function &within) {
  if (isa<CallOpInterface>(op) && !declarations.find(op))
    return describeCall(op, within);
  Effects effects = effectsOf(op, declarations);
  if (auto get = dyn_cast<memref::GetGlobalOp>(op)) {
    auto global = symbols.lookupNearestSymbolFrom<memref::GlobalOp>(
        within.op, get.getNameAttr());
    if (global && global.getConstant())
      effects.results[0].traits = Constant;
  }
  return effects;
}

Effects Program::describeCall(Operation *op, Function &within) {
  if (Function *callee = calleeOf(op)) {
    callee->dependents.insert(&within);
    return callee->summary;
  }

  Effects effects = conventionalCall(op->getNumOperands(), op->getNumResults());
  OperandRange arguments = cast<CallOpInterface>(op).getArgOperands();
  if (isa<func::CallOp>(op) || arguments.empty())
    return effects;
  // It may reach any function of its type whose address is taken.
  for (Function *callee : addressTaken) {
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

/// Plans `function` anew, and returns whether its summary has changed.
bool Program::plan(Function &function) {
  bool first = !function.plan;
  function.plan = std::make_unique<Plan>(
      function.op, function.boundary, declarations,
      [&](Operation *op) { return describe(op, function); });

  const Effects &found = function.plan->decisions.summary;
  Effects summary = first ? found : function.summary;
  summary.join(found);
  if (function.boundary != Boundary::Internal) {
    // It can tell its callers nothing at run time.
    for (OperandEffect &argument : summary.operands)
      if (argument.freed == Truth::Dynamic) {
        argument.captured = true;
        argument.freed = Truth::False;
      }
    for (ResultEffect &result : summary.results) {
      bool manual = function.boundary == Boundary::Exported &&
                    (result.traits & AnyOrigin) == Manual &&
                    result.operands.empty() && result.siblings.empty();
      result = {.traits = manual ? Manual : Managed,
                .fresh = manual ? Truth::False : Truth::True};
    }
  }
  return std::exchange(function.summary, summary) != summary;
}

void Program::solve(ArrayRef<Function *> initial) {
  SetVector<Function *> worklist(initial.rbegin(), initial.rend());
  while (!worklist.empty()) {
    Function *function = worklist.pop_back_val();
    if (plan(*function))
      worklist.insert_range(function->dependents);
  }
}

SmallVector<Operation *> Program::undeclaredOps() const {
  SmallVector<Operation *> ops;
  for (const Function &function : functions)
    for (const Node &node : function.plan->graph.nodes)
      for (Step *step : node.steps)
        if (step->effects.assumed)
          ops.push_back(step->op);
  return ops;
}

} // namespace pipeline_run::deallocate
