#ifndef PIPELINE_RUN_CORE_RUN_SEPARATION_H
#define PIPELINE_RUN_CORE_RUN_SEPARATION_H

// A module pass runs on one thread. If its contract says that it is separable,
// it can instead run in parallel on parts of the module that don't refer to
// each other, with the same result. If declarations suffice for it, the module
// can be cut anywhere, and each part borrows those that it refers to:
//
//   func @f() {...}             part 1: func @f() {...}
//   func @g() { call @f }  =>   part 2: func @g() { call @f }
//                                       func private @f()

#include "core/ir/Program.h"
#include "core/plan/Plan.h"

namespace pipeline_run {

struct Cut {
  /// How many children each part has.
  SmallVector<size_t> sizes;
  /// For each part, the children of other parts that it refers to.
  std::vector<SmallVector<mlir::Operation *, 0>> borrowed;
};

/// Nothing if `step` is to see the whole module. This does not depend on the
/// number of threads.
std::optional<Cut> chooseParts(const Step &step, Program &program);

/// Calls `run` while the module's children are its parts, and then joins those.
LogicalResult runOnParts(const Step &step, mlir::ModuleOp module,
                         const Cut &cut, function_ref<LogicalResult()> run);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_RUN_SEPARATION_H
