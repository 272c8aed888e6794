#ifndef PIPELINE_RUN_PASSES_REMATERIALIZE_GRAPH_H
#define PIPELINE_RUN_PASSES_REMATERIALIZE_GRAPH_H

#include "passes/analysis/Effects.h"

#include "mlir/IR/Block.h"

namespace pipeline_run::rematerialize {

/// The order in which to run the ops of a block, by their positions in it. An
/// op that occurs again is recomputed.
using Schedule = llvm::SmallVector<unsigned>;

/// The ops of a block, and the tensors that they allocate and read. A view has
/// no memory of its own: whoever reads it reads its source.
struct Graph {
  struct Tensor {
    int64_t bytes;
    unsigned producer;
    /// In ascending order.
    llvm::SmallVector<unsigned> consumers;
  };
  struct Node {
    llvm::SmallVector<unsigned, 2> inputs, results;
    /// The inputs whose buffer can take a result, if they are needed no more.
    llvm::SmallVector<unsigned, 1> destinations;
    /// The time that it takes; infinite if it can't run a second time.
    double cost;
  };

  llvm::SmallVector<Node, 0> nodes;
  llvm::SmallVector<Tensor, 0> tensors;
};

class GraphBuilder {
public:
  Graph build(mlir::Block &block);

private:
  bool isRepeatable(mlir::Operation *op);
  double estimateTime(mlir::Operation *op);

  mlir::SymbolTableCollection symbols;
  EffectAnalysis effects{symbols};
  llvm::DenseMap<mlir::Operation *, double> timeOfCallee;
};

/// Adds the recomputations of `schedule` to `block`, and has each op read the
/// latest copy of its inputs. Numbers from `marks` keep the copies distinct.
void applySchedule(const Schedule &schedule, mlir::Block &block,
                   int64_t &marks);

/// On a copy, a number that no other op has, so that CSE leaves it alone.
constexpr llvm::StringLiteral recomputedMark = "pipeline_run.recomputed";

} // namespace pipeline_run::rematerialize

#endif // PIPELINE_RUN_PASSES_REMATERIALIZE_GRAPH_H
