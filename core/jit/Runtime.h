#ifndef PIPELINE_RUN_CORE_JIT_RUNTIME_H
#define PIPELINE_RUN_CORE_JIT_RUNTIME_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace pipeline_run {

class CheckedHeap;

/// A function that this program lends to compiled code.
struct RuntimeSymbol {
  llvm::StringRef name;
  void *address;
};

/// What lowered code calls without the user asking, and no system library has.
llvm::ArrayRef<RuntimeSymbol> getSupportSymbols();

/// The allocation function `name` that unchecked code calls. That is the C
/// library's, as it would be in the user's own program, even if this one has a
/// faster one. Only code that `sharesBlocks` with other libraries gets theirs.
void *findPlainAllocator(llvm::StringRef name, bool sharesBlocks);

/// Stand-ins for the allocation functions, under the names they stand in for.
/// They use the heap that was last given to `useCheckedHeap`.
llvm::ArrayRef<RuntimeSymbol> getCheckedHeapSymbols();
void useCheckedHeap(CheckedHeap *heap);

/// Loads what a back end may call whatever the IR declares: the math library
/// and the compiler's run time, which has the arithmetic of 128-bit floats.
void loadSystemLibraries();

/// Whether the process has the symbol `name`, after loading the OpenMP or
/// vector math library if it looks like one of theirs.
bool findInProcess(llvm::StringRef name);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_JIT_RUNTIME_H
