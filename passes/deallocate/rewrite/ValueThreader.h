#ifndef PIPELINE_RUN_PASSES_DEALLOCATE_REWRITE_VALUETHREADER_H
#define PIPELINE_RUN_PASSES_DEALLOCATE_REWRITE_VALUETHREADER_H

#include "passes/deallocate/placement/ModulePlacement.h"

#include "llvm/ADT/MapVector.h"

#include <map>

// Passes extra values along branches, through structured control flow and out
// of functions. An op cannot gain a result, so placeholders stand in for new
// results until `finish`; until then, every op and value of the plans is valid.

namespace pipeline_run::deallocate {

class Channels {
public:
  /// Makes the value to send from the `index`th edge or exit.
  using Sender = std::function<mlir::Value(unsigned index, mlir::OpBuilder &)>;
  /// Channels with equal keys carry the same values, and are made only once.
  using Key = std::vector<const void *>;

  /// A value at the start of `node` that each of its edges sends.
  mlir::Value into(const Node &node, mlir::Type type, const Key &key,
                   const Sender &send);

  /// A new result of `call` that each exit of `callee` sends.
  mlir::Value outOf(mlir::Operation *call, Function &callee, mlir::Type type,
                    const Key &key, const Sender &send);

  /// Runs the senders, which may open more channels, and rebuilds the ops that
  /// have gained results.
  void finish();

private:
  void addOperand(mlir::Operation *op, unsigned index, mlir::Type type,
                  const Sender &send);
  mlir::Value addResult(mlir::Operation *op, mlir::Type type);

  struct Pending {
    mlir::Operation *op;
    unsigned operand, index;
    Sender send;
  };
  std::deque<Pending> pending;
  /// Holds the placeholders, as its arguments.
  mlir::Block placeholders;
  llvm::MapVector<mlir::Operation *, llvm::SmallVector<mlir::Value>> newResults;
  /// By the receiving node or call, and the key.
  std::map<std::pair<const void *, Key>, mlir::Value> received;
};

} // namespace pipeline_run::deallocate

#endif // PIPELINE_RUN_PASSES_DEALLOCATE_REWRITE_VALUETHREADER_H
