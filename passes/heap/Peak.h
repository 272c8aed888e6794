#ifndef PIPELINE_RUN_PASSES_HEAP_PEAK_H
#define PIPELINE_RUN_PASSES_HEAP_PEAK_H

#include "mlir/Dialect/Func/IR/FuncOps.h"

namespace pipeline_run::heap {

/// The moment at which a call holds the most heap memory. That counts its
/// results, and not its arguments.
struct Peak {
  /// Memory that is alive then, and the op that allocated it.
  struct Holder {
    mlir::Location loc;
    int64_t bytes;
  };

  /// The op that reaches the peak, or that leaves it without a bound.
  mlir::Location loc;
  int64_t bytes = 0;
  /// Largest first.
  llvm::SmallVector<Holder> holders;
  /// If not empty, why no bound is known before the program runs.
  llvm::StringRef whyUnbounded;

  bool fits(int64_t limit) const {
    return whyUnbounded.empty() && bytes <= limit;
  }
};

/// The peak of a function on buffers that has all its frees.
Peak findPeak(mlir::func::FuncOp function);

/// The bytes of `count` elements of `type`, as they lie in a buffer.
int64_t getByteSize(mlir::Type type, int64_t count);

} // namespace pipeline_run::heap

#endif // PIPELINE_RUN_PASSES_HEAP_PEAK_H
