#ifndef PIPELINE_RUN_CORE_CODEGEN_PACKEDCALL_H
#define PIPELINE_RUN_CORE_CODEGEN_PACKEDCALL_H

// One way to call any function, for callers that learn its type at run time:
//
//   void packed(const int64_t *arguments, int64_t *results)
//
// Each scalar or pointer of MLIR's default calling convention has a 64-bit word
// to itself, and starts at the word's first byte.

#include "core/support/LLVM.h"

namespace llvm {
class Function;
class Type;
} // namespace llvm

namespace pipeline_run {

/// Adds the function `name`, which calls `callee` in that way.
void addPackedCall(llvm::Function &callee, const Twine &name);

/// Calls `visit` with each scalar or pointer in `type`, and its position there.
void forEachLeaf(llvm::Type *type,
                 function_ref<void(llvm::Type *, ArrayRef<unsigned>)> visit,
                 SmallVector<unsigned> position = {});

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_CODEGEN_PACKEDCALL_H
