// A loop that updates a part of a tensor on each trip need not store the whole
// tensor each time. It stores what each update overwrites, and the adjoint
// carries the tensor backwards, undoing one update after another:
//
//   %r = scf.for iter_args(%a = %x) {      scf.for iter_args(%next = %r) {
//     tape[%j] = %a[:, %j]                   %a = insert_slice tape[%j] into
//     %c = f(%a)                                   %next[:, %j]
//     yield insert_slice %c into %a[:, %j]   the adjoint of f, which reads %a
//   }                                        yield %a
//                                          }
//
// An update may also be a loop or a conditional that makes such updates.

#include "passes/differentiate/tape/Residuals.h"
#include "passes/differentiate/tape/Tape.h"
#include "passes/support/Extents.h"
#include "passes/support/Ops.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Tensor/IR/Tensor.h"

using namespace mlir;

namespace pipeline_run::differentiate {

namespace {
/// The updates in one block that lead to a tensor.
struct UpdateChain {
  UpdateChain(Value last, Block &block);

  /// What the first update starts from: an argument of the block, or a tensor
  /// from outside. Null if some op makes the tensor anew.
  Value getOrigin() const { return versions.back(); }

  /// Last first.
  Values versions;
  /// What the updates overwrite.
  double bytes = 0;

private:
  Value stepBack(OpResult version);
};
} // namespace

UpdateChain::UpdateChain(Value last, Block &block) : versions{last} {
  while (auto version = dyn_cast_if_present<OpResult>(versions.back())) {
    if (version.getParentBlock() != &block)
      break;
    versions.push_back(stepBack(version));
  }
}

Value UpdateChain::stepBack(OpResult version) {
  Operation *op = version.getOwner();
  if (isa<tensor::InsertOp, tensor::InsertSliceOp>(op)) {
    bytes += estimateStorage(op->getOperand(0).getType());
    return op->getOperand(1);
  }
  if (auto loop = dyn_cast<scf::ForOp>(op)) {
    unsigned index = version.getResultNumber();
    UpdateChain trip(loop.getYieldedValues()[index], *loop.getBody());
    bytes += trip.bytes * estimateTrips(loop);
    bool countsTrips = isZeroInteger(loop.getLowerBound()) &&
                       isOneInteger(loop.getStep()) && !loop.getUnsignedCmp() &&
                       loop.getStep().getType().isIndex();
    return countsTrips && trip.getOrigin() == loop.getRegionIterArg(index)
               ? loop.getInitArgs()[index]
               : Value();
  }
  if (!isa<scf::IfOp, scf::IndexSwitchOp>(op))
    return {};
  Values origins;
  for (auto [yielded, region] :
       llvm::zip(getYieldedValues(version), op->getRegions())) {
    UpdateChain branch(yielded, region.front());
    bytes += branch.bytes;
    origins.push_back(branch.getOrigin());
  }
  return llvm::all_equal(origins) ? origins.front() : Value();
}

SmallVector<unsigned> Tape::chooseUndoLogs(Values &given) {
  auto [loop, adjoint] = loops.back();
  auto getStoredBytes = [&](ValueRange known) {
    return Residuals(*loop.getBody(), *adjoint.getBody(), activity, sharedBlock,
                     known)
        .storedBytes;
  };
  SmallVector<unsigned> chosen;
  std::optional<double> stored;
  for (auto [index, tensor] : llvm::enumerate(loop.getRegionIterArgs())) {
    if (!isa<RankedTensorType>(tensor.getType()))
      continue;
    UpdateChain chain(loop.getYieldedValues()[index], *loop.getBody());
    if (chain.getOrigin() != tensor)
      continue;
    if (!stored)
      stored = getStoredBytes(given);
    Values more = given;
    llvm::append_range(more, chain.versions);
    double rest = getStoredBytes(more);
    // The adjoint then needs the loop's result, which costs one tensor.
    if ((*stored - rest - chain.bytes) * estimateTrips(loop) <=
        estimateStorage(tensor.getType()))
      continue;
    chosen.push_back(index);
    given = more;
    stored = rest;
  }
  return chosen;
}

/// Reads, ahead of `update`, what it is about to overwrite.
static Value readOverwritten(Operation *update) {
  ImplicitLocOpBuilder b(update->getLoc(), update);
  if (auto insert = dyn_cast<tensor::InsertOp>(update))
    return tensor::ExtractOp::create(b, insert.getDest(), insert.getIndices());
  auto insert = cast<tensor::InsertSliceOp>(update);
  RankedTensorType type = insert.getSourceType();
  Value part =
      extractSlice(b, insert.getDest(), Slice(insert), type.getShape());
  if (isa<scf::ForOp>(update->getParentOp()))
    return part;
  // A branch yields it after the update, which then couldn't be made in place.
  return bufferization::AllocTensorOp::create(b, type, ValueRange(), part);
}

Value Tape::undoUpdates(ImplicitLocOpBuilder &b, Value version, Value restored,
                        Block &block, Operation *reader) {
  while (true) {
    if (reader)
      version.replaceUsesWithIf(restored, [&](OpOperand &use) {
        return reader->isProperAncestor(use.getOwner());
      });
    auto result = dyn_cast<OpResult>(version);
    if (!result || result.getParentBlock() != &block)
      return restored;
    Operation *update = result.getOwner();
    unsigned index = result.getResultNumber();

    if (auto loop = dyn_cast<scf::ForOp>(update)) {
      auto reversed = createReversedLoop(b, loop, restored);
      auto inside =
          ImplicitLocOpBuilder::atBlockEnd(b.getLoc(), reversed.getBody());
      scf::YieldOp::create(
          inside, undoUpdates(inside, loop.getYieldedValues()[index],
                              reversed.getRegionIterArg(0), *loop.getBody()));
      version = loop.getInitArgs()[index];
      connectLoops({});
      loops.pop_back();
      restored = reversed.getResult(0);
    } else if (update->getNumRegions()) {
      Operation *reversed = createBranchesLike(b, update, restored.getType());
      for (auto [yielded, branch, undone] :
           llvm::zip(getYieldedValues(result), update->getRegions(),
                     reversed->getRegions())) {
        version = UpdateChain(yielded, branch.front()).getOrigin();
        auto inside =
            ImplicitLocOpBuilder::atBlockEnd(b.getLoc(), &undone.front());
        scf::YieldOp::create(
            inside, undoUpdates(inside, yielded, restored, branch.front()));
      }
      connectBranches(update, reversed);
      restored = reversed->getResult(0);
    } else {
      Operation *undo = b.clone(*update);
      undo->setOperand(0, readOverwritten(update));
      undo->setOperand(1, restored);
      version = update->getOperand(1);
      restored = undo->getResult(0);
    }
  }
}

void Tape::rewindTensor(unsigned index) {
  auto [loop, adjoint] = loops.back();
  Value last = loop.getResult(index);
  Block &body = *adjoint.getBody();
  appendOperands(adjoint, last);
  auto b = ImplicitLocOpBuilder::atBlockBegin(loop.getLoc(), &body);
  Value first = undoUpdates(b, loop.getYieldedValues()[index],
                            body.addArgument(last.getType(), loop.getLoc()),
                            *loop.getBody(), adjoint);
  appendOperands(body.getTerminator(), first);
  loops.back().adjoint =
      cast<scf::ForOp>(activity.appendResults(adjoint, last.getType()));
}

} // namespace pipeline_run::differentiate
