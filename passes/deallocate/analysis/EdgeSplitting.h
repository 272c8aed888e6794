#ifndef PIPELINE_RUN_PASSES_DEALLOCATE_ANALYSIS_EDGESPLITTING_H
#define PIPELINE_RUN_PASSES_DEALLOCATE_ANALYSIS_EDGESPLITTING_H

#include "mlir/Interfaces/FunctionInterfaces.h"

namespace pipeline_run::deallocate {

/// Splits the critical edges of a function for as long as it exists, so that a
/// buffer which dies on just one path has a block to be freed in.
///
///   cf.cond_br %c, ^use, ^join     =>     cf.cond_br %c, ^use, ^split
///                                       ^split:
///                                         cf.br ^join
///
/// Likewise each `if` gets an `else`. Unreachable blocks are erased for good.
class ScopedEdgeSplitting {
public:
  explicit ScopedEdgeSplitting(mlir::FunctionOpInterface function);
  ScopedEdgeSplitting(const ScopedEdgeSplitting &) = delete;
  /// Removes the new blocks that have stayed empty.
  ~ScopedEdgeSplitting();

private:
  llvm::SmallVector<mlir::Block *> elseBlocks, edgeBlocks;
};

} // namespace pipeline_run::deallocate

#endif // PIPELINE_RUN_PASSES_DEALLOCATE_ANALYSIS_EDGESPLITTING_H
