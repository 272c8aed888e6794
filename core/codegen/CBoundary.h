#ifndef PIPELINE_RUN_CORE_CODEGEN_CBOUNDARY_H
#define PIPELINE_RUN_CORE_CODEGEN_CBOUNDARY_H

// Where compiled code meets C. LLVM IR leaves parts of the C ABI to the front
// end, and MLIR supplies none of them. docs/calling.md states the convention.

#include "mlir/IR/BuiltinOps.h"

namespace llvm {
class Module;
} // namespace llvm

namespace pipeline_run {

/// The type that `function` had before it was lowered, if `record-signatures`
/// has noted it.
mlir::FunctionType getRecordedSignature(mlir::Operation *function);

/// Has narrow integers extended where C expects that of this side: in results
/// that go to C, and in arguments of calls to C. Nothing is assumed of the
/// integers that come in. `translated` is the translation of `module`.
void extendNarrowIntegers(mlir::ModuleOp module, llvm::Module &translated);

/// Makes each C wrapper honour the offset in a descriptor, and stop on strides
/// that the function's type rules out. Warns of complex numbers that don't
/// cross as C's own would.
void guardWrappers(mlir::ModuleOp module, llvm::Module &translated);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_CODEGEN_CBOUNDARY_H
