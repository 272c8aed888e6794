#ifndef PIPELINE_RUN_PASSES_DEALLOCATE_ANALYSIS_BUFFERANALYSIS_H
#define PIPELINE_RUN_PASSES_DEALLOCATE_ANALYSIS_BUFFERANALYSIS_H

#include "passes/deallocate/analysis/Lifetimes.h"

namespace pipeline_run::deallocate {

/// All that is known about the buffers of one function. Each member is computed
/// from those before it.
struct BufferAnalysis {
  BufferAnalysis(mlir::FunctionOpInterface function, bool copiesResults,
                 const Declarations &declarations, FlowGraph::Describe describe)
      : graph(function, declarations, describe), roots(graph),
        uses(findUses(graph, roots, dominance, copiesResults)),
        lifetimes(graph, roots, uses) {}

  mlir::DominanceInfo dominance;
  FlowGraph graph;
  Roots roots;
  /// By `Statement::index`.
  std::vector<StatementUses> uses;
  Lifetimes lifetimes;
};

} // namespace pipeline_run::deallocate

#endif // PIPELINE_RUN_PASSES_DEALLOCATE_ANALYSIS_BUFFERANALYSIS_H
