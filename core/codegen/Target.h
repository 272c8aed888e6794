#ifndef PIPELINE_RUN_CORE_CODEGEN_TARGET_H
#define PIPELINE_RUN_CORE_CODEGEN_TARGET_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <memory>
#include <string>

namespace llvm {
class TargetMachine;
} // namespace llvm

namespace pipeline_run {

/// The machine that code is made for.
struct Target {
  std::string triple;
  std::string cpu;
  /// Sorted and comma-separated, such as "+avx2,-avx512f". For this machine it
  /// is what the processor reports; otherwise it is what `cpu` implies.
  std::string features;
  unsigned optLevel = 3;
};

/// Checks and completes a user's choice. Empty or "native" means this machine;
/// an empty CPU with a foreign triple means that architecture's baseline.
/// Choosing this machine initializes no LLVM back end.
llvm::Expected<Target> resolveTarget(llvm::StringRef triple,
                                     llvm::StringRef cpu, unsigned optLevel);

/// Whether this machine has `target`'s architecture and operating system.
bool isHostCompatible(const Target &target);

/// Where code goes: a position-independent file, or this process's memory.
enum class CodeUse { File, Jit };

/// A code generator for a resolved target.
llvm::Expected<std::unique_ptr<llvm::TargetMachine>>
createTargetMachine(const Target &target, CodeUse use);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_CODEGEN_TARGET_H
