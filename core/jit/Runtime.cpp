#include "core/jit/Runtime.h"

#include "core/jit/Heap.h"
#include "core/values/Array.h"

#include "llvm/Support/DynamicLibrary.h"

#include <cerrno>
#include <cstring>

#include <dlfcn.h>

using namespace llvm;
using llvm::sys::DynamicLibrary;

namespace pipeline_run {
namespace {

template <typename Function>
RuntimeSymbol symbol(StringRef name, Function *function) {
  return {name, reinterpret_cast<void *>(function)};
}

struct UnrankedMemRef {
  ArrayRef<int64_t> getShape() const { return {words + 3, rank}; }
  StridedView getView(int64_t elementSize) const {
    return {reinterpret_cast<char *>(words[1]) + words[2] * elementSize,
            {words + 3 + rank, rank}};
  }

  size_t rank;
  /// The allocated and aligned pointers, the offset, the sizes, the strides.
  const int64_t *words;
};

void copyMemRef(int64_t elementSize, const UnrankedMemRef *from,
                const UnrankedMemRef *to) {
  copyStrided(from->getShape(), elementSize, from->getView(elementSize),
              to->getView(elementSize));
}

CheckedHeap *checkedHeap = nullptr;

void *checkedMalloc(size_t size) { return checkedHeap->allocate(size, 1); }

void *checkedAlignedAlloc(size_t alignment, size_t size) {
  return checkedHeap->allocate(size, alignment);
}

int checkedPosixMemalign(void **result, size_t alignment, size_t size) {
  *result = checkedHeap->allocate(size, alignment);
  return *result ? 0 : ENOMEM;
}

void *checkedCalloc(size_t count, size_t size) {
  size_t total = SaturatingMultiply(count, size);
  void *pointer = checkedMalloc(total);
  return pointer ? std::memset(pointer, 0, total) : nullptr;
}

void *checkedRealloc(void *pointer, size_t size) {
  return checkedHeap->reallocate(pointer, size);
}

void checkedFree(void *pointer) { checkedHeap->free(pointer); }

} // namespace

ArrayRef<RuntimeSymbol> getSupportSymbols() {
  static const RuntimeSymbol symbols[] = {symbol("memrefCopy", copyMemRef)};
  return symbols;
}

void *findPlainAllocator(StringRef name, bool sharesBlocks) {
  static void *libc = dlopen("libc.so.6", RTLD_LAZY | RTLD_NOLOAD);
  name.consume_front("_mlir_memref_to_llvm_");
  return dlsym(libc && !sharesBlocks ? libc : RTLD_DEFAULT,
               name == "alloc" ? "malloc" : name.str().c_str());
}

ArrayRef<RuntimeSymbol> getCheckedHeapSymbols() {
  static const RuntimeSymbol symbols[] = {
      symbol("malloc", checkedMalloc),
      symbol("aligned_alloc", checkedAlignedAlloc),
      symbol("posix_memalign", checkedPosixMemalign),
      symbol("calloc", checkedCalloc),
      symbol("realloc", checkedRealloc),
      symbol("free", checkedFree),
      symbol("_mlir_memref_to_llvm_alloc", checkedMalloc),
      symbol("_mlir_memref_to_llvm_aligned_alloc", checkedAlignedAlloc),
      symbol("_mlir_memref_to_llvm_free", checkedFree)};
  return symbols;
}

void useCheckedHeap(CheckedHeap *heap) { checkedHeap = heap; }

void loadSystemLibraries() {
  for (const char *library : {"libm.so.6", "libgcc_s.so.1"})
    DynamicLibrary::LoadLibraryPermanently(library);
  DynamicLibrary::LoadLibraryPermanently(nullptr);
}

bool findInProcess(StringRef name) {
  auto isPresent = [&] {
    return DynamicLibrary::SearchForAddressOfSymbol(name.str()) != nullptr;
  };
  auto isIn = [&](const char *library) {
    return !DynamicLibrary::LoadLibraryPermanently(library) && isPresent();
  };
  if (isPresent())
    return true;
  if (name.starts_with("__kmpc_") || name.starts_with("omp_"))
    return isIn("libomp.so.5") || isIn("libomp.so");
  return name.starts_with("_ZGV") && isIn("libmvec.so.1");
}

} // namespace pipeline_run
