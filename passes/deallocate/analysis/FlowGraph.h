// A function as one flat control-flow graph of the ops that touch buffers, so
// that no analysis has to tell branches from structured control flow.
//
//   %a = memref.alloc()                 node 0: alloc     to 1 or 2, with %a
//   %r = scf.for iter_args(%x = %a) {   node 1, input %x:
//     %y = memref.alloc()                       alloc
//     scf.yield %y                              yield     to 1 or 2, with %y
//   }                                   node 2, input %r:
//   return %r                                   return

#ifndef PIPELINE_RUN_PASSES_DEALLOCATE_ANALYSIS_FLOWGRAPH_H
#define PIPELINE_RUN_PASSES_DEALLOCATE_ANALYSIS_FLOWGRAPH_H

#include "passes/analysis/ControlFlow.h"
#include "passes/deallocate/effects/BufferEffects.h"

#include "mlir/IR/Builders.h"
#include "mlir/Interfaces/FunctionInterfaces.h"

#include <deque>

namespace pipeline_run::deallocate {

/// A place to insert ops. Those inserted later come after those inserted first.
struct InsertionPoint {
  mlir::Block *block = nullptr;
  /// The op to insert before; null at the end of the block.
  mlir::Operation *next = nullptr;

  static InsertionPoint before(mlir::Operation *op) {
    return {op->getBlock(), op};
  }
  static InsertionPoint after(mlir::Operation *op) {
    return {op->getBlock(), op->getNextNode()};
  }
  mlir::OpBuilder builder() const {
    return {block, next ? next->getIterator() : block->end()};
  }
};

struct Node;

/// One op within a node. An op with regions has its statement after the nodes
/// of those regions, where its results appear.
struct Statement {
  /// The position in `FlowGraph::statements`.
  unsigned index;
  Node *node;
  /// Null for a statement that only marks the start or the end of a block.
  mlir::Operation *op;
  /// Where to put what follows the statement; for a terminator, before it.
  InsertionPoint next;
  /// Empty when the graph's edges say all that the op does.
  BufferEffects effects;

  /// Calls `visit` with each buffer operand and the effect on it.
  void forEachOperand(
      llvm::function_ref<void(mlir::OpOperand &, const OperandEffect &)> visit)
      const;
  /// Calls `visit` with each buffer result and its effect.
  void forEachResult(
      llvm::function_ref<void(mlir::Value, const ResultEffect &)> visit) const;
};

struct Edge {
  Node *from, *to;
  /// The op whose operands are passed along.
  mlir::Operation *branch;
  /// One for each input of `to`.
  llvm::SmallVector<mlir::Value, 2> operands;
};

/// A stretch of straight-line code: a block, or the part of one that lies
/// between ops with regions.
struct Node {
  /// The position in `FlowGraph::nodes`.
  unsigned index;
  /// The op with regions that precedes the node; null at the start of a block.
  mlir::Operation *continuesAfter = nullptr;
  /// Whether the edges into the node can be made to carry more values.
  bool canGainInputs = true;
  /// The buffers that edges define: block arguments or results.
  llvm::SmallVector<mlir::Value, 2> inputs;
  /// The block arguments that are buffers and come from no edge: those of the
  /// function, and those of a region whose control flow is unknown.
  llvm::SmallVector<mlir::Value, 2> opaqueArguments;
  llvm::SmallVector<Edge *, 2> predecessors, successors;
  /// Never empty. The first is at the start of the node.
  llvm::SmallVector<const Statement *> statements;
  /// The op that returns from the function, if the node ends in one.
  mlir::Operation *exit = nullptr;

  InsertionPoint start() const { return statements.front()->next; }
  bool isEntry() const { return index == 0; }
};

class FlowGraph {
public:
  /// Gives the effects of an op, which for a call depend on other functions.
  using Describe = llvm::function_ref<BufferEffects(mlir::Operation *)>;

  /// `function` must be under a `ScopedEdgeSplitting`.
  FlowGraph(mlir::FunctionOpInterface function,
            const Declarations &declarations, Describe describe);
  FlowGraph(const FlowGraph &) = delete;

  /// The statement of `op`, or null if it touches no buffer.
  const Statement *statementOf(mlir::Operation *op) const {
    return byOp.lookup(op);
  }
  const Statement *lastStatementOf(mlir::Block *block) const {
    return blockEnds.lookup(block);
  }

  mlir::FunctionOpInterface function;
  /// In an order where only the edges that close a loop lead backwards.
  std::deque<Node> nodes;
  /// Those of all nodes, in the same order.
  std::deque<Statement> statements;
  /// The buffers that an earlier run has dealt with; see `settledMark`.
  llvm::SmallVector<mlir::Value> settled;

private:
  friend class GraphBuilder;
  std::deque<Edge> edges;
  llvm::DenseMap<mlir::Operation *, const Statement *> byOp;
  llvm::DenseMap<mlir::Block *, const Statement *> blockEnds;
};

} // namespace pipeline_run::deallocate

#endif // PIPELINE_RUN_PASSES_DEALLOCATE_ANALYSIS_FLOWGRAPH_H
