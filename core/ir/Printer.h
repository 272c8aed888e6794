#ifndef PIPELINE_RUN_CORE_IR_PRINTER_H
#define PIPELINE_RUN_CORE_IR_PRINTER_H

#include "core/support/LLVM.h"

#include "mlir/IR/AsmState.h"
#include "mlir/IR/BuiltinOps.h"

namespace pipeline_run {

/// Prints the verified top-level `module` exactly as MLIR does, using the
/// context's threads if it is large.
void printModule(mlir::ModuleOp module, mlir::FallbackAsmResourceMap &resources,
                 raw_ostream &os);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_IR_PRINTER_H
