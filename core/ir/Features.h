#ifndef PIPELINE_RUN_CORE_IR_FEATURES_H
#define PIPELINE_RUN_CORE_IR_FEATURES_H

// What a pass does may hang on more than the names of ops. A feature is such a
// fact, and is counted and matched as if it were one more kind of op.
//
// Some belong to the IR as a whole, as `cf.<loop>` does. Most belong to an op:
//
//   vector.print %v : vector<4xf32>   counts as   vector.print
//                                         and as   vector.print<of-vector>
//
// The second is matched by `vector.print`, by `vector.<of-vector>` and by its
// own name. So it goes when a pass removes the op, unless the pass's contract
// says that it keeps those.

#include "core/ir/OpPattern.h"

#include "mlir/IR/Operation.h"

namespace pipeline_run {

/// Calls `found` with each feature that `op` shows: `<n-d>` for one of the op
/// itself, and `cf.<loop>` for one of the IR. The names are static.
void forEachFeature(mlir::Operation *op, function_ref<void(StringRef)> found);

/// The kind that stands for `feature` of an op with that name and form.
OpKind featureKind(StringRef feature, StringRef op, Form form);

/// `vector.print` for `vector.print<of-vector>`, and nothing for `cf.<loop>`.
/// A name without a feature is returned as it is.
StringRef withoutFeature(StringRef name);

/// `vector.<of-vector>` for `vector.print<of-vector>`, as in `featureNames`.
std::string withoutOp(StringRef feature);

/// Calls `visit` on the types that `op` takes and gives, or a function's.
void forEachType(mlir::Operation *op, function_ref<void(mlir::Type)> visit);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_IR_FEATURES_H
