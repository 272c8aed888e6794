// Packs the static buffers of a function into one allocation. Buffers that are
// never live together share their bytes.
//
//   %a = memref.alloc()          %arena = memref.alloc() : memref<128xi8>
//   %b = memref.alloc()          %a = memref.view %arena[0]
//   memref.dealloc %a       =>   %b = memref.view %arena[64]
//   %c = memref.alloc()          %c = memref.view %arena[0]
//
// This is linear-scan allocation: a buffer's life is an interval of statements,
// and each buffer in turn takes the lowest offset that is vacant.

#include "passes/deallocate/rewrite/Rewrites.h"
#include "passes/support/Remarks.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Interfaces/DataLayoutInterfaces.h"
#include "llvm/ADT/MapVector.h"

#include <map>

using namespace mlir;

namespace pipeline_run::deallocate {
namespace {
/// A buffer's place in the arena.
struct Slot {
  memref::AllocOp allocation;
  uint64_t size, alignment;
  /// The first and last statement at which it is live.
  unsigned first, last;
  uint64_t offset = 0;
};
} // namespace

/// A cache line, so that no slot is less aligned than `malloc` would have it.
static constexpr uint64_t leastAlignment = 64;

/// Why the buffer of `root`, a `memref.alloc`, needs its own allocation.
static StringRef reasonToStayApart(const Root &root, Operation *function) {
  auto type = cast<MemRefType>(root.value.getType());
  Type element = type.getElementType();
  auto vector = dyn_cast<VectorType>(element);
  if (!type.hasStaticShape() || (vector && vector.isScalable()))
    return "its size is not static";
  if (!type.getLayout().isIdentity() || type.getMemorySpace())
    return "it has a layout or a memory space";
  if (!isNumeric(element))
    return "its elements are not numbers";
  if (root.provenance != Managed)
    return "it is under manual deallocation";
  if (root.aliasClass->roots.size() > 1 || root.aliasClass->settled ||
      root.aliasClass->untrackedAt)
    return "control flow or a call merges it with another buffer";
  for (Operation *op = root.statement->op->getParentOp(); op != function;
       op = op->getParentOp())
    if (!runsOneRegionOnce(op) && !isSequentialLoop(op))
      return "its region may run in parallel";
  return {};
}

/// The roots whose buffer leaves the function, or is freed by anything but a
/// `memref.dealloc`.
static DenseSet<const Root *> findEscaping(const FunctionInfo &function) {
  const Roots &roots = function.analysis->roots;
  DenseSet<const Root *> escaping;
  for (const Placement::Leak &leak : function.placement->leaks)
    escaping.insert(leak.escape.root);
  for (const Placement::Exit &exit : function.placement->exits)
    for (Value result : exit.op->getOperands())
      escaping.insert(roots.of(result));
  for (const Statement &statement : function.analysis->graph.statements)
    statement.forEachOperand([&](OpOperand &use, const OperandEffect &effect) {
      if (mayHold(effect.freed) && !isa<memref::DeallocOp>(statement.op))
        escaping.insert(roots.of(use.get()));
    });
  return escaping;
}

static Slot measure(memref::AllocOp allocation, unsigned statement,
                    const DataLayout &layout) {
  MemRefType type = allocation.getType();
  // No target pads an element beyond the next power of two.
  uint64_t element =
      llvm::PowerOf2Ceil(layout.getTypeSize(type.getElementType()));
  uint64_t alignment = std::max(
      {leastAlignment, element, allocation.getAlignment().value_or(0)});
  uint64_t size = std::max<uint64_t>(element * type.getNumElements(), 1);
  return {allocation, size, alignment, statement, statement};
}

/// The slots of a function, in the order of their allocation.
static llvm::MapVector<const Root *, Slot>
findSlots(const FunctionInfo &function) {
  const BufferAnalysis &analysis = *function.analysis;
  DenseSet<const Root *> escaping = findEscaping(function);
  DataLayout layout = DataLayout::closest(function.op);
  llvm::MapVector<const Root *, Slot> slots;
  for (const Root &root : analysis.roots.all) {
    auto allocation = root.value.getDefiningOp<memref::AllocOp>();
    if (!allocation)
      continue;
    StringRef reason = escaping.contains(&root)
                           ? "it escapes"
                           : reasonToStayApart(root, function.op);
    if (reason.empty())
      slots.insert({&root, measure(allocation, root.statement->index, layout)});
    else
      remarkDeclined(allocation.getLoc(), "deallocate",
                     "not in the arena: " + reason);
  }

  // An interval reaches every death, and the end of each node that the buffer
  // is live out of. The latter makes it cover a whole loop.
  auto extend = [&](const Root *root, const Statement *statement) {
    if (auto *found = slots.find(root); found != slots.end())
      found->second.last = std::max(found->second.last, statement->index);
  };
  RootSet liveLater;
  for (const Node &node : llvm::reverse(analysis.graph.nodes)) {
    for (const Statement *statement : node.statements)
      for (Root *root : analysis.lifetimes.dyingAt(*statement))
        extend(root, statement);
    for (Edge *edge : node.successors) {
      const RootSet &live = analysis.lifetimes.liveInto(*edge->to);
      for (unsigned index : live - liveLater)
        extend(analysis.roots.at(index), node.statements.back());
      liveLater |= live;
    }
  }
  return slots;
}

/// Gives each slot the lowest offset that is vacant for all of its life, and
/// returns the size of the arena.
static uint64_t assignOffsets(MutableArrayRef<Slot> slots) {
  std::map<uint64_t, const Slot *> occupied;
  uint64_t size = 0;
  for (Slot &slot : slots) {
    for (auto next = occupied.begin(); next != occupied.end();) {
      const Slot &other = *next->second;
      if (other.last < slot.first) {
        next = occupied.erase(next);
        continue;
      }
      if (slot.offset + slot.size <= other.offset)
        break;
      slot.offset = llvm::alignTo(other.offset + other.size, slot.alignment);
      ++next;
    }
    occupied[slot.offset] = &slot;
    size = std::max(size, slot.offset + slot.size);
  }
  return size;
}

/// Whether some back edge spans `node`.
static bool isInLoop(const Node &node, const FlowGraph &graph) {
  return llvm::any_of(graph.nodes, [&](const Node &latch) {
    return latch.index >= node.index &&
           llvm::any_of(latch.successors, [&](Edge *edge) {
             return edge->to->index <= node.index;
           });
  });
}

static bool pack(FunctionInfo &function) {
  const BufferAnalysis &analysis = *function.analysis;
  llvm::MapVector<const Root *, Slot> found = findSlots(function);
  // A lone buffer gains from an arena only if that takes it out of a loop.
  if (found.empty() ||
      (found.size() == 1 &&
       !isInLoop(*found.front().first->statement->node, analysis.graph)))
    return false;
  SmallVector<Slot> slots = llvm::to_vector(llvm::make_second_range(found));
  int64_t size = assignOffsets(slots);
  uint64_t alignment = 0;
  for (const Slot &slot : slots)
    alignment = std::max(alignment, slot.alignment);

  Block &entry = function.op.front();
  Operation *first = entry.findAncestorOpInBlock(*slots.front().allocation);
  IRRewriter rewriter(first ? first : entry.getTerminator());
  Location loc = function.op.getLoc();
  Value arena = memref::AllocOp::create(
      rewriter, loc, MemRefType::get(size, rewriter.getI8Type()),
      rewriter.getI64IntegerAttr(alignment));
  remarkApplied(loc, "deallocate",
                Twine(slots.size()) + " buffers share an arena of " +
                    Twine(size) + " bytes");

  SmallVector<Operation *> frees;
  for (const Statement &statement : analysis.graph.statements)
    if (auto free = dyn_cast_if_present<memref::DeallocOp>(statement.op))
      if (found.contains(analysis.roots.of(free.getMemref())))
        frees.push_back(free);
  for (Operation *free : frees)
    rewriter.eraseOp(free);
  for (Slot &slot : slots) {
    rewriter.setInsertionPoint(slot.allocation);
    Value offset = arith::ConstantIndexOp::create(
        rewriter, slot.allocation.getLoc(), slot.offset);
    rewriter.replaceOpWithNewOp<memref::ViewOp>(slot.allocation,
                                                slot.allocation.getType(),
                                                arena, offset, ValueRange());
  }
  return true;
}

bool packIntoArenas(ModulePlacement &module) {
  bool packed = false;
  for (FunctionInfo &function : module.functions)
    packed |= pack(function);
  return packed;
}

} // namespace pipeline_run::deallocate
