#ifndef PIPELINE_RUN_PASSES_DEALLOCATE_ANALYSIS_FLOWGRAPH_H
#define PIPELINE_RUN_PASSES_DEALLOCATE_ANALYSIS_FLOWGRAPH_H

#include "passes/deallocate/effects/BufferEffects.h"

#include "mlir/IR/Builders.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

#include <deque>

// A function as one flat control-flow graph of the ops that touch buffers, so
// that no analysis has to tell branches from structured control flow.

namespace pipeline_run::deallocate {

/// A place to insert ops. Those inserted later come after those inserted first.
struct Point {
  mlir::Block *block = nullptr;
  /// Null at the end of the block.
  mlir::Operation *next = nullptr;

  static Point before(mlir::Operation *op) { return {op->getBlock(), op}; }
  static Point after(mlir::Operation *op) {
    return {op->getBlock(), op->getNextNode()};
  }
  static Point startOf(mlir::Block *block) {
    return {block, block->empty() ? nullptr : &block->front()};
  }
  mlir::OpBuilder builder() const {
    return {block, next ? next->getIterator() : block->end()};
  }
};

struct Node;

/// One op. The step of an op with regions comes after them.
struct Step {
  Node *node;
  /// Null for a step that only marks the start or the end of a block.
  mlir::Operation *op;
  /// Where to put what follows the step; for a terminator, before it.
  Point next;
  /// Empty when the graph's edges say all that the op does.
  Effects effects;
  /// The position among all the steps of the graph.
  unsigned index = 0;
};

struct Edge {
  Node *from, *to;
  /// The op whose operands are passed along.
  mlir::Operation *branch;
  /// One for each input of `to`.
  llvm::SmallVector<mlir::Value, 2> operands;
};

/// A stretch of straight-line code.
struct Node {
  unsigned index;
  /// The op that this node continues after, or null at the start of a block.
  mlir::Operation *resumes = nullptr;
  /// Whether the edges into the node can be made to carry more values.
  bool extensible = true;
  /// The buffers that edges define: block arguments or results.
  llvm::SmallVector<mlir::Value, 2> inputs;
  /// The block arguments that are buffers and come from no edge.
  llvm::SmallVector<mlir::Value, 0> unexplained;
  llvm::SmallVector<Edge *, 2> predecessors, successors;
  /// Never empty. The first step is at the start of the node.
  llvm::SmallVector<Step *> steps;
  /// The op that leaves the function, if the node ends in one.
  mlir::Operation *exit = nullptr;

  Point start() const { return steps.front()->next; }
};

class FlowGraph {
public:
  using Describe = llvm::function_ref<Effects(mlir::Operation *)>;

  /// `function` must be under a `Scaffolding`.
  FlowGraph(mlir::FunctionOpInterface function,
            const Declarations &declarations, Describe describe);
  FlowGraph(const FlowGraph &) = delete;

  /// The step of `op`, or null if it touches no buffer.
  Step *stepOf(mlir::Operation *op) const { return opSteps.lookup(op); }
  Step *lastStepOf(mlir::Block *block) const { return ends.lookup(block); }

  mlir::FunctionOpInterface function;
  /// In an order where only the edges that close a loop lead backwards.
  std::deque<Node> nodes;

  /// The operands of the ops by which an earlier run has settled a web.
  llvm::SmallVector<mlir::Value> settled;

private:
  friend class GraphBuilder;
  std::deque<Step> steps;
  std::deque<Edge> edges;
  llvm::DenseMap<mlir::Operation *, Step *> opSteps;
  llvm::DenseMap<mlir::Block *, Step *> ends;
};

/// Whether exactly one region of `op` runs, once, so that a buffer from outside
/// may be freed in it.
bool isChoice(mlir::Operation *op);

/// Whether `op` is a loop whose iterations run one after another.
bool isSequentialLoop(mlir::Operation *op);

/// Whether the terminator `op` returns its operands from a function.
bool isReturn(mlir::Operation *op);

} // namespace pipeline_run::deallocate

#endif // PIPELINE_RUN_PASSES_DEALLOCATE_ANALYSIS_FLOWGRAPH_H
