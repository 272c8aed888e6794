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
/// A buffer that can live in the arena.
struct Tenant {
  memref::AllocOp allocation;
  uint64_t size, alignment;
  /// The first and last step at which it is live.
  unsigned first, last;
  uint64_t offset = 0;
};
} // namespace

/// A cache line, so that no tenant is less aligned than `malloc` would have it.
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
  if (!isPlainData(element))
    return "its elements are not numbers";
  if (root.traits != Managed)
    return "it is under manual deallocation";
  if (root.web->roots.size() > 1 || root.web->settled || root.web->lostAt)
    return "control flow or a call merges it with another buffer";
  for (Operation *op = root.step->op->getParentOp(); op != function;
       op = op->getParentOp())
    if (!isChoice(op) && !isSequentialLoop(op))
      return "its region may run in parallel";
  return {};
}

/// The roots whose buffer leaves the function, or is freed by anything but a
/// `memref.dealloc`.
static DenseSet<const Root *> findEscaping(const Plan &plan) {
  DenseSet<const Root *> escaping;
  for (const Plan::Leak &leak : plan.decisions.leaks)
    escaping.insert(leak.escape.root);
  for (const Node &node : plan.graph.nodes) {
    if (node.exit)
      for (Value result : node.exit->getOperands())
        escaping.insert(plan.roots.of(result));
    for (Step *step : node.steps)
      forEachOperand(*step, [&](OpOperand &use, const OperandEffect &effect) {
        if (mayHold(effect.freed) && !isa<memref::DeallocOp>(step->op))
          escaping.insert(plan.roots.of(use.get()));
      });
  }
  return escaping;
}

static Tenant measure(memref::AllocOp allocation, unsigned step,
                      const DataLayout &layout) {
  MemRefType type = allocation.getType();
  // No target pads an element beyond the next power of two.
  uint64_t element =
      llvm::PowerOf2Ceil(layout.getTypeSize(type.getElementType()));
  uint64_t alignment = std::max(
      {leastAlignment, element, allocation.getAlignment().value_or(0)});
  uint64_t size = std::max<uint64_t>(element * type.getNumElements(), 1);
  return {allocation, size, alignment, step, step};
}

/// The tenants of a function, in the order of their allocation.
static llvm::MapVector<const Root *, Tenant> findTenants(const Plan &plan) {
  DenseSet<const Root *> escaping = findEscaping(plan);
  DataLayout layout = DataLayout::closest(plan.graph.function);
  llvm::MapVector<const Root *, Tenant> tenants;
  for (const Root &root : plan.roots.all) {
    auto allocation = root.value.getDefiningOp<memref::AllocOp>();
    if (!allocation)
      continue;
    StringRef reason = escaping.contains(&root)
                           ? "it escapes"
                           : reasonToStayApart(root, plan.graph.function);
    if (reason.empty())
      tenants.insert({&root, measure(allocation, root.step->index, layout)});
    else
      remarkDeclined(allocation.getLoc(), "deallocate",
                     "not in the arena: " + reason);
  }

  auto extend = [&](const Root *root, const Step *step) {
    if (auto *found = tenants.find(root); found != tenants.end())
      found->second.last = std::max(found->second.last, step->index);
  };
  for (const Node &node : plan.graph.nodes) {
    for (Step *step : node.steps)
      for (Root *root : plan.lifetimes.dyingAt(*step))
        extend(root, step);
    for (Edge *edge : node.successors)
      for (Root *root : plan.lifetimes.liveInto(*edge->to))
        extend(root, node.steps.back());
  }
  return tenants;
}

/// Gives each tenant the lowest offset that is vacant for all of its life, and
/// returns the size of the arena.
static uint64_t assignOffsets(MutableArrayRef<Tenant> tenants) {
  std::map<uint64_t, const Tenant *> occupied;
  uint64_t size = 0;
  for (Tenant &tenant : tenants) {
    for (auto next = occupied.begin(); next != occupied.end();) {
      const Tenant &other = *next->second;
      if (other.last < tenant.first) {
        next = occupied.erase(next);
        continue;
      }
      if (tenant.offset + tenant.size <= other.offset)
        break;
      tenant.offset =
          llvm::alignTo(other.offset + other.size, tenant.alignment);
      ++next;
    }
    occupied[tenant.offset] = &tenant;
    size = std::max(size, tenant.offset + tenant.size);
  }
  return size;
}

static bool isInLoop(const Node &node, const FlowGraph &graph) {
  return llvm::any_of(graph.nodes, [&](const Node &latch) {
    return latch.index >= node.index &&
           llvm::any_of(latch.successors, [&](Edge *edge) {
             return edge->to->index <= node.index;
           });
  });
}

static bool pack(Plan &plan) {
  llvm::MapVector<const Root *, Tenant> found = findTenants(plan);
  if (found.empty() ||
      (found.size() == 1 &&
       !isInLoop(*found.front().first->step->node, plan.graph)))
    return false;
  SmallVector<Tenant> tenants = llvm::to_vector(llvm::make_second_range(found));
  int64_t size = assignOffsets(tenants);
  uint64_t alignment = 0;
  for (const Tenant &tenant : tenants)
    alignment = std::max(alignment, tenant.alignment);

  Block &entry = plan.graph.function.front();
  Operation *first = entry.findAncestorOpInBlock(*tenants.front().allocation);
  IRRewriter rewriter(first ? first : entry.getTerminator());
  Location loc = plan.graph.function.getLoc();
  Value arena = memref::AllocOp::create(
      rewriter, loc, MemRefType::get(size, rewriter.getI8Type()),
      rewriter.getI64IntegerAttr(alignment));
  remarkApplied(loc, "deallocate",
                Twine(tenants.size()) + " buffers share an arena of " +
                    Twine(size) + " bytes");

  SmallVector<Operation *> frees;
  for (const Node &node : plan.graph.nodes)
    for (Step *step : node.steps)
      if (auto free = dyn_cast_if_present<memref::DeallocOp>(step->op))
        if (found.contains(plan.roots.of(free.getMemref())))
          frees.push_back(free);
  for (Operation *free : frees)
    rewriter.eraseOp(free);
  for (Tenant &tenant : tenants) {
    rewriter.setInsertionPoint(tenant.allocation);
    Value offset = arith::ConstantIndexOp::create(
        rewriter, tenant.allocation.getLoc(), tenant.offset);
    rewriter.replaceOpWithNewOp<memref::ViewOp>(tenant.allocation,
                                                tenant.allocation.getType(),
                                                arena, offset, ValueRange());
  }
  return true;
}

bool packIntoArenas(Program &program) {
  bool packed = false;
  for (Function &function : program.functions)
    packed |= pack(*function.plan);
  return packed;
}

} // namespace pipeline_run::deallocate
