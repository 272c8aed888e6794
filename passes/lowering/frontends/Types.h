#ifndef PIPELINE_RUN_PASSES_LOWERING_FRONTENDS_TYPES_H
#define PIPELINE_RUN_PASSES_LOWERING_FRONTENDS_TYPES_H

#include "mlir/IR/Operation.h"

namespace pipeline_run {

/// Replaces each type in `root` for which `convert` gives another, also within
/// other types and in attributes.
inline void replaceTypes(mlir::Operation *root,
                         llvm::function_ref<mlir::Type(mlir::Type)> convert) {
  mlir::AttrTypeReplacer replacer;
  replacer.addReplacement([&](mlir::Type type) { return convert(type); });
  replacer.recursivelyReplaceElementsIn(root, /*replaceAttrs=*/true,
                                        /*replaceLocs=*/false,
                                        /*replaceTypes=*/true);
}

} // namespace pipeline_run

#endif // PIPELINE_RUN_PASSES_LOWERING_FRONTENDS_TYPES_H
