#ifndef PIPELINE_RUN_CORE_CODEGEN_SHAREDLIBRARY_H
#define PIPELINE_RUN_CORE_CODEGEN_SHAREDLIBRARY_H

#include "core/codegen/Exports.h"
#include "core/codegen/Target.h"

namespace pipeline_run {

/// Writes the fully lowered `module` as a shared library that describes its
/// `exports`. The system's C compiler links it. Failures are reported as MLIR
/// diagnostics.
LogicalResult emitSharedLibrary(mlir::ModuleOp module, ArrayRef<Export> exports,
                                const Target &target, raw_ostream &os);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_CODEGEN_SHAREDLIBRARY_H
