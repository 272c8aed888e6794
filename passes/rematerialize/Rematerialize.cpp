// Computes an elementwise result again in each op that reads it, so that it is
// never stored. In a softmax:
//
//   %e[i] = exp(%x[i])
//   %s   += %e[i]          =>   %s   += exp(%x[i])
//   %y[i] = %e[i] / %s          %y[i] = exp(%x[i]) / %s
//
// For each producer in turn, it
// 1. drafts the fused op for each user that can take it, and measures it;
// 2. lets the policy choose among those users;
// 3. fuses the producer into each chosen one, and erases what has become dead.

#include "passes/rematerialize/Rematerialize.h"

#include "passes/fusion/Cost.h"
#include "passes/fusion/FusedOp.h"
#include "passes/fusion/Legality.h"
#include "passes/support/Remarks.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

#include <limits>

using namespace mlir;
using namespace pipeline_run::fusion;
using linalg::LinalgOp;

namespace pipeline_run::rematerialize {
namespace {

/// A consumer that could compute its producer's elements itself.
struct Candidate {
  LinalgOp consumer;
  /// How much slower, or faster, that would make it.
  double extraCost;
};

/// Visits producers from first to last, so that each is judged with its own
/// producers already inside it.
class Rematerializer : RewriterBase::Listener {
public:
  Rematerializer(MLIRContext *context, Settings settings)
      : settings(settings), rewriter(context, this) {}

  void run(Operation *root);

private:
  Operation *getScope(Operation *op) const;
  void visit(LinalgOp producer);
  std::optional<Candidate> assess(LinalgOp producer, Operation *user);
  void applyPolicy(LinalgOp producer, bool staysAlive,
                   std::vector<Candidate> &candidates);
  void fuse(LinalgOp producer, LinalgOp consumer);
  void noteSourcesMayDie(Operation *op);
  void eraseDeadSources();
  void decline(LinalgOp producer, const Twine &why) const;

  void notifyOperationErased(Operation *op) override {
    maybeDead.remove(op);
    if (auto found = positions.find(op); found != positions.end()) {
      worklist[found->second] = nullptr;
      positions.erase(found);
    }
  }

  Settings settings;
  IRRewriter rewriter;
  /// The producers, in order. A fused op takes its consumer's place, and an
  /// erased op leaves a null.
  SmallVector<LinalgOp> worklist;
  DenseMap<Operation *, size_t> positions;
  SetVector<Operation *> maybeDead;
};

} // namespace

/// The innermost op around `op` that `within` names, or null.
Operation *Rematerializer::getScope(Operation *op) const {
  do
    op = op->getParentOp();
  while (op &&
         !llvm::is_contained(settings.within, op->getName().getStringRef()));
  return op;
}

void Rematerializer::run(Operation *root) {
  root->walk([&](LinalgOp op) {
    if (op->getNumResults() != 0 && (settings.within.empty() || getScope(op))) {
      positions[op] = worklist.size();
      worklist.push_back(op);
    }
  });
  // A dead consumer would keep its producers alive.
  for (LinalgOp op : worklist)
    maybeDead.insert(op);
  eraseDeadSources();
  for (LinalgOp op : worklist)
    if (op)
      visit(op);
}

void Rematerializer::decline(LinalgOp producer, const Twine &why) const {
  remarkDeclined(producer.getLoc(), settings.pass,
                 "kept " + producer->getName().getStringRef() + ": " + why);
}

void Rematerializer::visit(LinalgOp producer) {
  if (Obstacle obstacle = findProducerObstacle(producer))
    return decline(producer, "it " + *obstacle);

  SetVector<Operation *> users(llvm::from_range, producer->getUsers());
  // Such a user can ask the producer's destination instead.
  auto asksOnlySize = [&](Operation *user) {
    return isa<tensor::DimOp>(user) && getScope(user) == getScope(producer);
  };
  std::vector<Candidate> candidates;
  bool staysAlive = false;
  for (Operation *user : users) {
    if (asksOnlySize(user))
      continue;
    if (std::optional<Candidate> candidate = assess(producer, user))
      candidates.push_back(*candidate);
    else
      staysAlive = true;
  }
  applyPolicy(producer, staysAlive, candidates);
  if (candidates.empty())
    return;

  for (const Candidate &candidate : candidates)
    fuse(producer, candidate.consumer);
  rewriter.replaceUsesWithIf(
      producer->getResults(), producer.getDpsInits(),
      [&](OpOperand &use) { return asksOnlySize(use.getOwner()); });
  maybeDead.insert(producer);
  eraseDeadSources();
}

std::optional<Candidate> Rematerializer::assess(LinalgOp producer,
                                                Operation *user) {
  auto refuse = [&](const Twine &why) {
    decline(producer, "its user " + user->getName().getStringRef() + " " + why);
    return std::nullopt;
  };
  if (getScope(user) != getScope(producer))
    return refuse("is in another region");
  if (Obstacle obstacle = findConsumerObstacle(user, producer))
    return refuse(*obstacle);
  if (user->getParentOfType<LinalgOp>() !=
      producer->getParentOfType<LinalgOp>())
    return refuse("is inside the body of another op");
  auto consumer = cast<LinalgOp>(user);
  FusedOp fused = FusedOp::recompute(producer, consumer);
  if (unsigned size = fused.size(); size > settings.budget)
    return refuse("would hold " + Twine(size) + " ops, over the budget of " +
                  Twine(settings.budget));
  return Candidate{
      consumer, estimateRepeats(consumer, producer) *
                    (estimateCost(fused, consumer) - estimateCost(consumer))};
}

/// Drops the candidates that aren't worth it. `staysAlive` says that some other
/// user needs the stored result in any case.
void Rematerializer::applyPolicy(LinalgOp producer, bool staysAlive,
                                 std::vector<Candidate> &candidates) {
  if (settings.policy == Policy::Memory && staysAlive)
    candidates.clear();
  if (settings.policy != Policy::Speed || candidates.empty())
    return;

  // Fusing into all of them saves the whole producer.
  if (!staysAlive) {
    double extraCost = 0;
    for (const Candidate &candidate : candidates)
      extraCost += candidate.extraCost;
    if (extraCost <= estimateCost(producer))
      return;
  }
  // The producer stays. Fusing still pays where it makes the consumer itself
  // faster, as when that reads a broadcast's source in place of its result.
  if (std::erase_if(candidates, [&](const Candidate &candidate) {
        return candidate.extraCost >= 0;
      }))
    decline(producer, "recomputing it would cost more than storing it");
}

/// Drafts afresh, since fusing one consumer may have replaced another's
/// operand.
void Rematerializer::fuse(LinalgOp producer, LinalgOp consumer) {
  remarkApplied(producer.getLoc(), settings.pass,
                "fused " + producer->getName().getStringRef() + " into " +
                    consumer->getName().getStringRef());
  size_t position = positions.at(consumer);
  noteSourcesMayDie(consumer);
  rewriter.setInsertionPoint(consumer);
  LinalgOp fused = FusedOp::recompute(producer, consumer).commit(rewriter);
  worklist[position] = fused;
  positions[fused] = position;
}

/// Notes that the ops which feed `op` are about to lose a user.
void Rematerializer::noteSourcesMayDie(Operation *op) {
  for (Value operand : op->getOperands())
    if (Operation *source = operand.getDefiningOp())
      maybeDead.insert(source);
}

/// Erases the ops that have lost a user and have no other, and so on upwards.
void Rematerializer::eraseDeadSources() {
  while (!maybeDead.empty()) {
    Operation *op = maybeDead.pop_back_val();
    if (!isOpTriviallyDead(op) || (!settings.within.empty() && !getScope(op)))
      continue;
    noteSourcesMayDie(op);
    rewriter.eraseOp(op);
  }
}

void fuseIntoConsumers(Operation *function, const Settings &settings) {
  Rematerializer(function->getContext(), settings).run(function);
}

} // namespace pipeline_run::rematerialize
