#ifndef PIPELINE_RUN_CORE_IR_IMAGE_H
#define PIPELINE_RUN_CORE_IR_IMAGE_H

#include "core/support/LLVM.h"

#include "mlir/IR/BuiltinOps.h"

// An image is a module as pieces of bytecode, from which a context that has
// read the same input gets the very same IR: with its locations, the order of
// its uses and the names of its resources.

namespace pipeline_run {

/// The names and addresses of the context's resources. An image holds only
/// their names, so it can stand for a module only while these are the input's.
std::map<std::string, const void *> listResources(mlir::MLIRContext &context);

/// Empty if `module` would not be read back as it is.
std::vector<std::string> saveImage(mlir::ModuleOp module);

/// Null, with no diagnostic, if it cannot be read. Its dialects must be loaded.
mlir::OwningOpRef<mlir::ModuleOp> loadImage(ArrayRef<StringRef> pieces,
                                            mlir::MLIRContext &context);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_IR_IMAGE_H
