// Threads new values, such as ownership flags, along branches, through
// structured control flow and out of functions.
//
//   %r = scf.if %c {               %r, %owned = scf.if %c {
//     scf.yield %a                   scf.yield %a, %true
//   } else {                  =>   } else {
//     scf.yield %arg                 scf.yield %arg, %false
//   }                              }
//
// An op cannot gain a result without being replaced, which would invalidate the
// placement's pointers to it. So placeholders stand for new results and
// operands until `finish`. That also lets a loop's value depend on itself.

#ifndef PIPELINE_RUN_PASSES_DEALLOCATE_REWRITE_VALUETHREADER_H
#define PIPELINE_RUN_PASSES_DEALLOCATE_REWRITE_VALUETHREADER_H

#include "passes/deallocate/placement/ModulePlacement.h"

#include "llvm/ADT/MapVector.h"

#include <map>

namespace pipeline_run::deallocate {

class ValueThreader {
public:
  /// Makes the value to send from the `index`th edge or exit.
  using Sender = std::function<mlir::Value(unsigned index, mlir::OpBuilder &)>;
  /// Identifies what is sent. A request with a known key adds no second value.
  using Key = std::vector<const void *>;

  /// A new input of `node`, which each edge into it sends.
  mlir::Value addInput(const Node &node, mlir::Type type, const Key &key,
                       const Sender &send);

  /// A new result of `call`, which each exit of its callee sends. All other
  /// calls of that function gain the result too.
  mlir::Value addCallResult(const ModulePlacement &module,
                            mlir::Operation *call, mlir::Type type,
                            const Key &key, const Sender &send);

  /// Runs the senders, which may thread more values, and rebuilds the ops that
  /// have gained results.
  void finish();

private:
  void addOperand(mlir::Operation *op, unsigned index, mlir::Type type,
                  const Sender &send);
  mlir::Value addResult(mlir::Operation *op, mlir::Type type);

  /// An operand that is still a placeholder, and the sender that replaces it.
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
