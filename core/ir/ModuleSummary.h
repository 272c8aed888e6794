#ifndef PIPELINE_RUN_CORE_IR_MODULESUMMARY_H
#define PIPELINE_RUN_CORE_IR_MODULESUMMARY_H

#include "core/support/LLVM.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/IR/Threading.h"

#include <mutex>
#include <unordered_map>

namespace pipeline_run {

/// Keeps a `Summary` of a module, which is made from a `Summary::Piece` for
/// each of its children.
///
/// Walking a large module takes several times as long once it has left the
/// cache. So a thread that has just run a pass on a child can `prepare` its
/// piece for the next summary.
template <typename Summary>
class ModuleSummary {
  using Piece = typename Summary::Piece;

public:
  const Summary &get(mlir::ModuleOp module) {
    if (summary)
      return *summary;
    SmallVector<mlir::Operation *> children(
        llvm::make_pointer_range(module.getOps()));
    std::vector<Piece> pieces(children.size());
    mlir::parallelFor(module.getContext(), 0, pieces.size(), [&](size_t i) {
      auto found = prepared.find(children[i]);
      pieces[i] = found == prepared.end() ? Piece::of(children[i])
                                          : std::move(found->second);
    });
    return summary.emplace(Summary::join(module, pieces));
  }

  /// Whether the present summary was asked for, as the next then likely is.
  bool isInDemand() const { return summary.has_value(); }

  /// Thread-safe. `child` must stay as it is until after `noteChange`.
  void prepare(mlir::Operation *child) {
    Piece piece = Piece::of(child);
    std::scoped_lock lock(mutex);
    upcoming[child] = std::move(piece);
  }

  void noteChange() {
    summary.reset();
    prepared = std::exchange(upcoming, {});
  }

private:
  std::optional<Summary> summary;
  std::mutex mutex;
  std::unordered_map<mlir::Operation *, Piece> prepared, upcoming;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_IR_MODULESUMMARY_H
