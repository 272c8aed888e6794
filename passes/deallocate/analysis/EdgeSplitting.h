#ifndef PIPELINE_RUN_PASSES_DEALLOCATE_ANALYSIS_EDGESPLITTING_H
#define PIPELINE_RUN_PASSES_DEALLOCATE_ANALYSIS_EDGESPLITTING_H

#include "mlir/Interfaces/FunctionInterfaces.h"

namespace pipeline_run::deallocate {

/// While it exists, every path of a function has a block to put frees in: each
/// `if` has an `else`, and only `cf.br` leads to a block with several
/// predecessors. It removes unreachable blocks for good.
class Scaffolding {
public:
  explicit Scaffolding(mlir::FunctionOpInterface function);
  Scaffolding(const Scaffolding &) = delete;
  /// Removes the blocks that have stayed empty.
  ~Scaffolding();

private:
  llvm::SmallVector<mlir::Block *> elseBlocks, edgeBlocks;
};

} // namespace pipeline_run::deallocate

#endif // PIPELINE_RUN_PASSES_DEALLOCATE_ANALYSIS_EDGESPLITTING_H
