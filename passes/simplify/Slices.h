// A slice may drop dimensions of size 1, but doesn't say which. Upstream
// guesses them from the types, in several ways that disagree if the slice also
// keeps such a dimension.

#ifndef PIPELINE_RUN_PASSES_SIMPLIFY_SLICES_H
#define PIPELINE_RUN_PASSES_SIMPLIFY_SLICES_H

#include "mlir/Interfaces/ViewLikeInterface.h"

namespace pipeline_run {

// Each `slice` here is a `memref.subview`, or extracts or inserts a tensor.

/// The type of the part that `slice` takes or replaces.
mlir::ShapedType getSliceType(mlir::OffsetSizeAndStrideOpInterface slice);

/// For each dimension of that part, the dimension of the whole that it runs
/// along. The choice among dimensions of size 1 doesn't affect the elements.
llvm::SmallVector<unsigned>
getKeptDimensions(mlir::OffsetSizeAndStrideOpInterface slice);

/// Whether `slice` drops one dimension of size 1 and keeps another.
bool isAmbiguousSlice(mlir::OffsetSizeAndStrideOpInterface slice);

/// Rewrites each ambiguous slice of a tensor in `root` as one that drops all
/// its dimensions of size 1, and a reshape:
///
///   extract_slice %t[...] [1, %n, 1] to tensor<1x?xf32>
///   =>
///   %s = extract_slice %t[...] [1, %n, 1] to tensor<?xf32>
///   expand_shape %s [[0, 1]] into tensor<1x?xf32>
void disambiguateSlices(mlir::Operation *root);

} // namespace pipeline_run

#endif // PIPELINE_RUN_PASSES_SIMPLIFY_SLICES_H
