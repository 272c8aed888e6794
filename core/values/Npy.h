#ifndef PIPELINE_RUN_CORE_VALUES_NPY_H
#define PIPELINE_RUN_CORE_VALUES_NPY_H

#include "core/values/Array.h"

#include "llvm/Support/Error.h"

namespace pipeline_run {

/// Reads the contents of a NumPy file, in either element order and byte order.
///
/// The file's dtype must be `elementType`'s. A signless integer takes either
/// signedness, and floats that NumPy lacks, such as bf16, travel as float32.
llvm::Expected<Array> readNpy(llvm::StringRef contents, mlir::Type elementType);

void writeNpy(const Array &array, llvm::raw_ostream &os);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_VALUES_NPY_H
