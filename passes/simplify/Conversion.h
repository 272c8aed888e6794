#ifndef PIPELINE_RUN_PASSES_SIMPLIFY_CONVERSION_H
#define PIPELINE_RUN_PASSES_SIMPLIFY_CONVERSION_H

#include "mlir/Transforms/DialectConversion.h"

namespace pipeline_run {

/// Applies `patterns` to each op in `root` for which `mustGo` holds, and fails
/// if one is left. MLIR's conversions would first try to fold each such op, and
/// each op that their target doesn't mention.
inline mlir::LogicalResult
convertWithoutFolding(mlir::Operation *root, mlir::RewritePatternSet &&patterns,
                      llvm::function_ref<bool(mlir::Operation *)> mustGo,
                      mlir::RewriterBase::Listener *listener = nullptr) {
  mlir::ConversionTarget target(*root->getContext());
  target.markUnknownOpDynamicallyLegal(
      [&](mlir::Operation *op) { return !mustGo(op); });
  mlir::ConversionConfig config;
  config.listener = listener;
  config.foldingMode = mlir::DialectConversionFoldingMode::Never;
  return mlir::applyPartialConversion(root, target, std::move(patterns),
                                      config);
}

} // namespace pipeline_run

#endif // PIPELINE_RUN_PASSES_SIMPLIFY_CONVERSION_H
