#ifndef PIPELINE_RUN_CORE_CODEGEN_EXPORTS_H
#define PIPELINE_RUN_CORE_CODEGEN_EXPORTS_H

#include "core/support/LLVM.h"

#include "mlir/IR/BuiltinOps.h"
#include "llvm/ADT/MapVector.h"

namespace pipeline_run {

/// A public function, as a caller in another language has to see it.
struct Export {
  /// What the function may do to the buffer of an argument.
  enum class Access {
    Read,
    /// It was written as a memref, so its changes are results.
    Write,
    /// It was written as a tensor, and bufferization was free to reuse it.
    Clobber,
  };

  StringRef name;
  mlir::LocationAttr location;
  /// Its last type as a `func.func`, with memrefs for any tensors.
  mlir::FunctionType signature;
  /// One for each argument.
  SmallVector<Access> access;

  /// The bits of an `index`. Zero if the lowered function does not follow
  /// MLIR's default calling convention.
  unsigned indexWidth = 0;
  bool hasWrapper = false;
};

/// Follows the public functions of a module through a run, since lowering
/// forgets their types.
class ExportTracker {
public:
  /// Call it between steps.
  void track(mlir::ModuleOp module);
  /// Those that the lowered `module` defines.
  std::vector<Export> finish(mlir::ModuleOp module) const;

private:
  llvm::MapVector<mlir::StringAttr, Export> seen;
};

/// Asks for a C wrapper of each public function. Returns whether any lacked it.
bool requestWrappers(mlir::ModuleOp module);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_CODEGEN_EXPORTS_H
