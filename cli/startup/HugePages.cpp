// Gives mimalloc its first 128 MiB in transparent huge pages. That spares a
// short run half of its page faults, and a walk over large IR many TLB misses.
// mimalloc's own option for this would also take reserved huge pages, whose
// copies can run out after a fork.

#include "llvm/Support/Alignment.h"

#include <mimalloc.h>
#include <sys/mman.h>

/// Runs before LLVM's and MLIR's initializers, which allocate. If it fails,
/// mimalloc finds its memory as usual.
[[gnu::constructor(101)]] static void offerHugePages() {
  constexpr size_t size = size_t{128} << 20, segmentSize = size_t{32} << 20;
  void *mapped = mmap(nullptr, size + segmentSize, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapped == MAP_FAILED)
    return;
  char *start = static_cast<char *>(mapped) +
                llvm::offsetToAlignedAddr(mapped, llvm::Align(segmentSize));
  madvise(start, size, MADV_HUGEPAGE);
  mi_manage_os_memory(start, size, /*is_committed=*/true, /*is_large=*/false,
                      /*is_zero=*/true, /*numa_node=*/-1);
}
