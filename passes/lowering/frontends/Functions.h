#ifndef PIPELINE_RUN_PASSES_LOWERING_FRONTENDS_FUNCTIONS_H
#define PIPELINE_RUN_PASSES_LOWERING_FRONTENDS_FUNCTIONS_H

#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/IR/PatternMatch.h"

namespace pipeline_run {

/// Replaces a function of another dialect with a `func.func`. Its terminators
/// are left to the caller.
inline void replaceWithFuncOp(mlir::FunctionOpInterface function,
                              mlir::RewriterBase &rewriter) {
  auto replacement = mlir::func::FuncOp::create(
      rewriter, function.getLoc(), function.getName(),
      llvm::cast<mlir::FunctionType>(function.getFunctionType()));
  replacement->setAttrs(function->getAttrDictionary());
  replacement.getBody().takeBody(function.getFunctionBody());
  rewriter.eraseOp(function);
}

} // namespace pipeline_run

#endif // PIPELINE_RUN_PASSES_LOWERING_FRONTENDS_FUNCTIONS_H
