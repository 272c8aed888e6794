#ifndef PIPELINE_RUN_CORE_IR_NESTING_H
#define PIPELINE_RUN_CORE_IR_NESTING_H

#include "core/support/LLVM.h"

#include "mlir/IR/BuiltinOps.h"

// MLIR parses, verifies, prints and frees IR by recursion, so IR that nests too
// deeply overflows the stack. These refuse it first, with an error in the
// context.

namespace pipeline_run {

/// How many levels IR may nest: one for each 4 KiB of the stack's limit.
size_t nestingLimit();

/// Checks MLIR text before it is parsed. Regions, types, attributes, locations
/// and affine expressions all count, and an alias as deep as what it names.
LogicalResult checkNesting(StringRef text, StringRef name,
                           mlir::MLIRContext &context);

/// Checks the regions of IR that has come from bytecode, which is read without
/// recursion. After a failure `module` is good only for being freed.
LogicalResult checkNesting(mlir::ModuleOp module);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_IR_NESTING_H
