#ifndef PIPELINE_RUN_CORE_CODEGEN_EMIT_H
#define PIPELINE_RUN_CORE_CODEGEN_EMIT_H

#include "core/codegen/Target.h"

#include "mlir/IR/BuiltinOps.h"

namespace llvm {
class LLVMContext;
class Module;
class raw_pwrite_stream;
} // namespace llvm

namespace pipeline_run {

/// Writes `module`, which must be fully lowered, as optimized LLVM IR.
/// Failures here and below are reported as MLIR diagnostics.
mlir::LogicalResult emitLLVMIR(mlir::ModuleOp module, const Target &target,
                               llvm::raw_ostream &os);

/// Writes `module` as an optimized, position-independent object file. `amend`
/// may change the translation before it is optimized.
mlir::LogicalResult
emitObject(mlir::ModuleOp module, const Target &target,
           llvm::raw_pwrite_stream &os,
           llvm::function_ref<void(llvm::Module &)> amend = nullptr);

/// Translates `module` for `machine` without optimizing. Null on failure.
std::unique_ptr<llvm::Module> translateToLLVM(mlir::ModuleOp module,
                                              llvm::TargetMachine &machine,
                                              llvm::LLVMContext &context);

/// Lets passes such as `gpu-module-to-binary` translate device code.
void registerGPUTranslations(mlir::DialectRegistry &dialects);

/// Runs LLVM's standard pipeline at `machine`'s optimization level, and adds
/// what the code would need of the compiler's run time.
void optimize(llvm::Module &module, llvm::TargetMachine &machine);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_CODEGEN_EMIT_H
