// Gives mimalloc its first segment in transparent huge pages, which spares a
// short run half of its page faults. More segments would only cost memory.
// mimalloc's own option for this would also take reserved huge pages, whose
// copies can run out after a fork.

#include "llvm/Support/Alignment.h"

#include <mimalloc.h>
#include <sys/mman.h>

/// Runs before LLVM's and MLIR's initializers, which allocate. If it fails,
/// mimalloc finds its memory as usual.
[[gnu::constructor(101)]] static void offerHugePages() {
  constexpr size_t size = size_t{32} << 20;
  void *mapped = mmap(nullptr, 2 * size, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapped == MAP_FAILED)
    return;
  char *segment = static_cast<char *>(mapped) +
                  llvm::offsetToAlignedAddr(mapped, llvm::Align(size));
  madvise(segment, size, MADV_HUGEPAGE);
  mi_manage_os_memory(segment, size, /*is_committed=*/true, /*is_large=*/false,
                      /*is_zero=*/true, /*numa_node=*/-1);
}
