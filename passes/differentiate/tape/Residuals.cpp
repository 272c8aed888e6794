// Chooses between storing a value for the adjoint and recomputing it there, as
// a minimum cut between the adjoint's uses and what can't be recomputed:
//
//   %s = math.sin %x       The adjoint uses %x, %s and %c. Storing %x alone
//   %c = math.cos %x       is the cheapest way to have all three.
//   %y = arith.mulf %s, %c

#include "passes/differentiate/tape/Residuals.h"

#include "passes/support/Ops.h"

#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;

namespace pipeline_run::differentiate {

namespace {
/// A flow network, for finding a minimum cut.
class Network {
public:
  static constexpr int64_t unlimited = std::numeric_limits<int64_t>::max() / 2;
  static constexpr unsigned source = 0, sink = 1;

  unsigned addNode() {
    outgoing.emplace_back();
    return outgoing.size() - 1;
  }

  void addEdge(unsigned from, unsigned to, int64_t capacity = unlimited) {
    outgoing[from].push_back(edges.size());
    edges.push_back({to, capacity});
    outgoing[to].push_back(edges.size());
    edges.push_back({from, 0});
  }

  /// The nodes on the source's side of the minimum cut that is nearest to it.
  BitVector sourceSide() {
    while (true) {
      BitVector reached(outgoing.size());
      SmallVector<unsigned> arrivals(outgoing.size()), queue{source};
      SmallVector<unsigned> exits;
      reached.set(source);
      for (size_t next = 0; next < queue.size(); ++next)
        for (unsigned edge : outgoing[queue[next]]) {
          auto [to, capacity] = edges[edge];
          if (capacity > 0 && to == sink)
            exits.push_back(edge);
          if (capacity == 0 || reached[to] || to == sink)
            continue;
          reached.set(to);
          arrivals[to] = edge;
          queue.push_back(to);
        }
      if (exits.empty())
        return reached;
      // One search serves all the paths that it has found.
      for (unsigned edge : exits) {
        arrivals[sink] = edge;
        saturate(arrivals);
      }
    }
  }

private:
  void saturate(ArrayRef<unsigned> arrivals) {
    SmallVector<unsigned> path;
    int64_t flow = unlimited;
    for (unsigned at = sink; at != source; at = edges[path.back() ^ 1].to) {
      path.push_back(arrivals[at]);
      flow = std::min(flow, edges[path.back()].capacity);
    }
    for (unsigned edge : path) {
      edges[edge].capacity -= flow;
      edges[edge ^ 1].capacity += flow;
    }
  }

  struct Edge {
    unsigned to;
    int64_t capacity;
  };
  /// Each edge is followed by its reverse.
  SmallVector<Edge> edges;
  SmallVector<SmallVector<unsigned>> outgoing{{}, {}};
};
} // namespace

/// Stands for a size or a trip count that is known only at run time.
constexpr double assumedSize = 256;

double estimateTrips(Operation *loop) {
  auto counted = dyn_cast<scf::ForOp>(loop);
  std::optional<APInt> trips =
      counted ? counted.getStaticTripCount() : std::nullopt;
  return trips ? trips->roundToDouble() : assumedSize;
}

double estimateStorage(Type type) {
  constexpr double prohibitive = 0x1p40;
  if (isReference(type) || isa<UnrankedTensorType, FunctionType>(type))
    return prohibitive;
  if (auto complex = dyn_cast<ComplexType>(type))
    return 2 * estimateStorage(complex.getElementType());
  auto shaped = dyn_cast<ShapedType>(type);
  if (!shaped)
    return type.isIndex() ? 8 : std::ceil(type.getIntOrFloatBitWidth() / 8.0);
  double cost = estimateStorage(shaped.getElementType());
  for (int64_t size : shaped.getShape())
    cost *=
        ShapedType::isDynamic(size) ? assumedSize : static_cast<double>(size);
  return std::min(cost, prohibitive);
}

static bool isCheapToRepeat(Operation *op, const ActivityAnalysis &activity,
                            Block *sharedBlock) {
  if (auto load = dyn_cast<memref::LoadOp>(op))
    return activity.canReread(load.getMemRef(), op);
  if (isRepeatableView(op))
    return true;
  if (!isMemoryEffectFree(op))
    return false;
  if (auto structured = dyn_cast<linalg::LinalgOp>(op))
    return structured.getNumReductionLoops() == 0;
  // To read an outer tensor again, an enclosing loop would have to store all of
  // it.
  return !op->getNumRegions() &&
         llvm::none_of(op->getOperands(), [&](Value operand) {
           Block *home = operand.getParentBlock();
           return isReference(operand) ||
                  (isa<TensorType>(operand.getType()) &&
                   home != op->getBlock() && home != sharedBlock);
         });
}

Residuals::Residuals(Block &block, Block &adjoint,
                     const ActivityAnalysis &activity, Block *sharedBlock,
                     ValueRange given)
    : block(block) {
  eraseDeadOps(adjoint);
  adjoint.walk([&](Operation *op) {
    for (OpOperand &operand : op->getOpOperands())
      if (operand.get().getParentBlock() == &block)
        uses.push_back(&operand);
  });

  // Demand flows from the adjoint's uses to the values that can't be
  // recomputed. Each value is an edge, from a node for needing it to the next
  // node, for computing it; a cut through the edge stores the value.
  Network network;
  DenseSet<Value> isGiven(llvm::from_range, given);
  llvm::MapVector<Value, unsigned> nodes;
  auto demand = [&](unsigned from, Value value) {
    if (value.getParentBlock() != &block || isGiven.contains(value))
      return;
    auto [entry, isNew] = nodes.try_emplace(value);
    if (isNew) {
      entry->second = network.addNode();
      network.addEdge(entry->second, network.addNode(),
                      static_cast<int64_t>(estimateStorage(value.getType())));
    }
    network.addEdge(from, entry->second);
  };
  for (OpOperand *use : uses)
    demand(Network::source, use->get());
  for (size_t next = 0; next < nodes.size(); ++next) {
    auto [value, node] = nodes.begin()[next];
    Operation *op = value.getDefiningOp();
    if (!op || !isCheapToRepeat(op, activity, sharedBlock)) {
      network.addEdge(node + 1, Network::sink);
      continue;
    }
    for (Value input : getInputs(op))
      demand(node + 1, input);
  }

  BitVector needed = network.sourceSide();
  for (auto [value, node] : nodes) {
    if (needed[node + 1])
      recomputed.insert(value.getDefiningOp());
    else if (needed[node])
      stored.push_back(value);
  }
  for (Value value : stored)
    storedBytes += estimateStorage(value.getType());
}

void Residuals::rewire(ImplicitLocOpBuilder &b, IRMapping &restored) const {
  for (Operation &op : block)
    if (recomputed.contains(&op))
      b.clone(op, restored);
  for (OpOperand *use : uses)
    use->set(restored.lookupOrDefault(use->get()));
}

} // namespace pipeline_run::differentiate
