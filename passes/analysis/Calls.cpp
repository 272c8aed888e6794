#include "passes/analysis/Calls.h"

#include "mlir/Analysis/CallGraph.h"
#include "mlir/Interfaces/CallInterfaces.h"
#include "llvm/ADT/SCCIterator.h"

using namespace mlir;

namespace pipeline_run {

Operation *lookupSymbol(Operation *user, SymbolRefAttr name,
                        SymbolTableCollection &symbols) {
  // MLIR gives up at an unregistered op, which might be a symbol table.
  Operation *table = user->hasTrait<OpTrait::SymbolTable>()
                         ? user
                         : user->getParentWithTrait<OpTrait::SymbolTable>();
  return table ? symbols.lookupSymbolIn(table, name) : nullptr;
}

SymbolRefAttr getCalleeName(Operation *op) {
  auto call = dyn_cast<CallOpInterface>(op);
  return call ? dyn_cast_if_present<SymbolRefAttr>(call.getCallableForCallee())
              : nullptr;
}

CallAnalysis::CallAnalysis(Operation *root) {
  SymbolTableCollection symbols;
  root->walk([&](Operation *op) {
    if (!isa<CallOpInterface>(op)) {
      op->getAttrDictionary().walk([&](SymbolRefAttr name) {
        if (Operation *symbol = lookupSymbol(op, name, symbols))
          addressTaken.insert(symbol);
      });
      return;
    }
    SymbolRefAttr name = getCalleeName(op);
    auto callee = dyn_cast_if_present<FunctionOpInterface>(
        name ? lookupSymbol(op, name, symbols) : nullptr);
    if (!callee)
      return;
    callees[op] = callee;
    callSites[callee].push_back(op);
  });

  const CallGraph graph(root);
  for (auto component = llvm::scc_begin(&graph); !component.isAtEnd();
       ++component)
    for (const CallGraphNode *node : *component) {
      auto function = node->isExternal()
                          ? nullptr
                          : dyn_cast<FunctionOpInterface>(
                                node->getCallableRegion()->getParentOp());
      if (!function || function.isExternal())
        continue;
      order.push_back(function);
      if (component.hasCycle())
        recursive.insert(function);
    }
}

ArrayRef<Operation *> CallAnalysis::getCallSites(Operation *function) const {
  auto found = callSites.find(function);
  return found == callSites.end() ? ArrayRef<Operation *>() : found->second;
}

} // namespace pipeline_run
