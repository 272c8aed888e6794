#ifndef PIPELINE_RUN_CORE_CODEGEN_COMPILERRUNTIME_H
#define PIPELINE_RUN_CORE_CODEGEN_COMPILERRUNTIME_H

namespace llvm {
class Module;
} // namespace llvm

namespace pipeline_run {

/// Where a processor lacks an instruction, LLVM's back end calls libgcc or
/// compiler-rt, and not every version of those has every function. This keeps
/// the optimized `module` from needing them for 16-bit floats, integer powers
/// and 128-bit integers.
void avoidCompilerRuntime(llvm::Module &module);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_CODEGEN_COMPILERRUNTIME_H
