#ifndef PIPELINE_RUN_PASSES_DIFFERENTIATE_FUNCTIONTABLE_H
#define PIPELINE_RUN_PASSES_DIFFERENTIATE_FUNCTIONTABLE_H

#include "passes/analysis/Calls.h"
#include "passes/analysis/Effects.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace pipeline_run::differentiate {

/// The functions of a module and their effects, kept current as derivatives are
/// added.
struct FunctionTable {
  /// The function that `user` names, or null if that is no `func.func`.
  mlir::func::FuncOp lookup(mlir::Operation *user, mlir::SymbolRefAttr name) {
    return llvm::dyn_cast_if_present<mlir::func::FuncOp>(
        lookupSymbol(user, name, symbols));
  }
  mlir::func::FuncOp getCallee(mlir::func::CallOp call) {
    return lookup(call, call.getCalleeAttr());
  }

  /// Inserts `function` after `neighbour` as a private one, under `name` or a
  /// unique variant of it.
  void insert(mlir::func::FuncOp function, mlir::Operation *neighbour,
              const llvm::Twine &name) {
    function.setName(name.str());
    function.setPrivate();
    symbols.getSymbolTable(neighbour->getParentOp())
        .insert(function, std::next(neighbour->getIterator()));
  }

  void erase(mlir::func::FuncOp function) {
    effects.invalidate();
    symbols.getSymbolTable(function->getParentOp()).erase(function);
  }

  mlir::SymbolTableCollection symbols;
  EffectAnalysis effects{symbols};
  /// The custom rules whose other mode is being derived.
  llvm::DenseSet<mlir::Operation *> beingTransposed;
};

} // namespace pipeline_run::differentiate

#endif // PIPELINE_RUN_PASSES_DIFFERENTIATE_FUNCTIONTABLE_H
