// Allocates a loop's temporary buffers once for all its trips. Buffers of one
// type whose lives don't overlap become one.
//
//   scf.for {                      %a = memref.alloc()
//     %a = memref.alloc()          scf.for {
//     use(%a)                        use(%a)
//     memref.dealloc %a       =>     use(%a)
//     %b = memref.alloc()          }
//     use(%b)                      memref.dealloc %a
//     memref.dealloc %b
//   }

#include "passes/cpu/Transforms.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace pipeline_run::cpu {

/// Whether `alloc` makes a buffer of one size on each trip of `loop`, which the
/// same trip frees for certain.
static bool isTemporary(memref::AllocOp alloc, LoopLikeOpInterface loop) {
  return llvm::all_of(
             alloc->getOperands(),
             [&](Value size) { return loop.isDefinedOutsideOfLoop(size); }) &&
         llvm::any_of(alloc->getUsers(), [&](Operation *user) {
           return isa<memref::DeallocOp>(user) &&
                  user->getBlock() == alloc->getBlock();
         });
}

static void hoistTemporaries(LoopLikeOpInterface loop, Block &body) {
  DenseSet<Value> hoisted;
  // Hoisted buffers that are free at this point of the trip.
  SmallVector<memref::AllocOp> idle;
  for (Operation &op : llvm::make_early_inc_range(body)) {
    if (auto dealloc = dyn_cast<memref::DeallocOp>(op);
        dealloc && hoisted.contains(dealloc.getMemref())) {
      idle.push_back(dealloc.getMemref().getDefiningOp<memref::AllocOp>());
      dealloc.erase();
      continue;
    }
    auto alloc = dyn_cast<memref::AllocOp>(op);
    if (!alloc || !isTemporary(alloc, loop))
      continue;
    auto *match = llvm::find_if(idle, [&](memref::AllocOp other) {
      return OperationEquivalence::isEquivalentTo(
          alloc, other, OperationEquivalence::IgnoreLocations);
    });
    if (match != idle.end()) {
      alloc.replaceAllUsesWith(match->getResult());
      alloc.erase();
      idle.erase(match);
      continue;
    }
    alloc->moveBefore(loop);
    hoisted.insert(alloc);
    OpBuilder builder(loop.getContext());
    builder.setInsertionPointAfter(loop);
    memref::DeallocOp::create(builder, alloc.getLoc(), alloc);
  }
}

void reuseBuffers(func::FuncOp function) {
  // Inner loops come first, so a buffer climbs as far as it can.
  function.walk([](LoopLikeOpInterface loop) {
    if (isa<scf::ForOp, scf::WhileOp>(loop))
      for (Region *region : loop.getLoopRegions())
        hoistTemporaries(loop, region->front());
  });
}

} // namespace pipeline_run::cpu
