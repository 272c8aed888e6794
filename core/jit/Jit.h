#ifndef PIPELINE_RUN_CORE_JIT_JIT_H
#define PIPELINE_RUN_CORE_JIT_JIT_H

#include "core/codegen/Target.h"
#include "core/jit/Frame.h"

#include "mlir/IR/BuiltinOps.h"

namespace llvm::orc {
class LLJIT;
} // namespace llvm::orc

namespace pipeline_run {

class Cache;

/// A function of a module that is in the LLVM dialect.
struct LoweredFunction {
  mlir::ModuleOp module;
  std::string name;
  /// The type that it last had as a `func.func`.
  mlir::FunctionType signature;
};

struct JitOptions {
  /// Must be one that this machine can run.
  Target target;
  std::vector<std::string> sharedLibraries;
  /// Keeps the machine code, if there is one.
  Cache *cache = nullptr;

  /// Whether a library may free what the code allocates, or the reverse.
  bool sharesBlocks() const { return !sharedLibraries.empty(); }
};

/// Machine code for one function and all that it reaches.
class JitFunction {
public:
  /// Checked code calls the checked heap for every allocation in the IR; LLVM
  /// can't remove or merge any. Plain code is what an object file would hold.
  enum class Heap { Checked, Plain };

  /// Reports failures as MLIR diagnostics.
  static mlir::FailureOr<JitFunction> compile(const LoweredFunction &function,
                                              const JitOptions &options,
                                              Heap heap);

  JitFunction(JitFunction &&) noexcept;
  ~JitFunction();

  /// Runs the module's global constructors, and returns the code to call.
  Frame::Function start() const;

private:
  JitFunction();

  std::unique_ptr<llvm::orc::LLJIT> jit;
  llvm::SmallVector<void (*)(), 0> libraryShutdowns;
  void (*construct)() = nullptr;
  Frame::Function address = nullptr;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_JIT_JIT_H
