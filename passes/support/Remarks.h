#ifndef PIPELINE_RUN_PASSES_SUPPORT_REMARKS_H
#define PIPELINE_RUN_PASSES_SUPPORT_REMARKS_H

#include "mlir/IR/Remarks.h"

// What a pass says about its decisions. These are MLIR optimization remarks:
// `pipeline-run -v` and `mlir-opt --remarks-filter=PASS` show them.

namespace pipeline_run {

/// Says what `pass` did at `loc`.
inline void remarkApplied(mlir::Location loc, llvm::StringRef pass,
                          const llvm::Twine &what) {
  auto options = mlir::remark::RemarkOpts::name("applied").category(pass);
  if (auto remark = mlir::remark::passed(loc, options))
    remark << what.str();
}

/// Says why `pass` left the op at `loc` alone, or handled it the slow way.
inline void remarkDeclined(mlir::Location loc, llvm::StringRef pass,
                           const llvm::Twine &why) {
  auto options = mlir::remark::RemarkOpts::name("declined").category(pass);
  if (auto remark = mlir::remark::missed(loc, options))
    remark << why.str();
}

} // namespace pipeline_run

#endif // PIPELINE_RUN_PASSES_SUPPORT_REMARKS_H
