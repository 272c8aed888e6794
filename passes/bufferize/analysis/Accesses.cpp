#include "passes/bufferize/analysis/Accesses.h"

#include "passes/analysis/ControlFlow.h"
#include "passes/analysis/Effects.h"
#include "passes/analysis/Views.h"
#include "passes/bufferize/Tensors.h"

#include "mlir/Dialect/Bufferization/IR/BufferizableOpInterface.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Linalg/IR/Linalg.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;
using bufferization::BufferizableOpInterface;

namespace pipeline_run::bufferize {

bool forwardsTensors(Operation *op) {
  if (op->hasTrait<OpTrait::IsTerminator>() && !isa<BranchOpInterface>(op))
    op = op->getParentOp();
  return isa<BranchOpInterface>(op) || runsOneRegionOnce(op) ||
         isSequentialLoop(op);
}

bool hasWritableResult(OpResult result) {
  bufferization::BufferizationOptions options;
  auto op = dyn_cast<BufferizableOpInterface>(result.getOwner());
  return op && op.isWritable(result, bufferization::AnalysisState(options));
}

bool areAccessedInLockstep(OpOperand &input, OpOperand &output) {
  auto op = dyn_cast<linalg::LinalgOp>(input.getOwner());
  if (!op)
    return isa<bufferization::MaterializeInDestinationOp>(input.getOwner());
  AffineMap map = op.getMatchingIndexingMap(&output);
  return op.isDpsInput(&input) && map.isPermutation() &&
         op.getMatchingIndexingMap(&input) == map;
}

std::optional<SmallVector<OpOperand *>> getDirectAccesses(Value buffer) {
  SmallVector<OpOperand *> accesses(llvm::make_pointer_range(buffer.getUses()));
  for (size_t i = 0; i < accesses.size(); ++i) {
    Operation *user = accesses[i]->getOwner();
    // Without `restrict`, a to_tensor takes a copy.
    if (auto load = dyn_cast<bufferization::ToTensorOp>(user)) {
      if (load.getRestrict())
        return std::nullopt;
    } else if (user->getNumResults() == 1 &&
               getViewedOperand(user->getResult(0)) == accesses[i]) {
      llvm::append_range(accesses, llvm::make_pointer_range(user->getUses()));
    } else if (EffectSet effects = getOwnEffects(user);
               !isa<ShapedDimOpInterface>(user) &&
               (effects.frees || !(effects.reads || effects.writes) ||
                isStoredInMemory(*accesses[i]) ||
                llvm::any_of(user->getResults(), isBuffer))) {
      return std::nullopt;
    }
  }
  return accesses;
}

/// Whether `op` may need the old elements of `operand`. Those of an init also
/// show through wherever no iteration writes: between strides, off a diagonal,
/// or everywhere if a reduction is empty.
static bool reads(linalg::LinalgOp op, OpOperand &operand) {
  Block::BlockArgListType elements = op.getBlock()->getArguments();
  unsigned index = operand.getOperandNumber();
  if (index < elements.size() && !elements[index].use_empty())
    return true;
  if (op.isDpsInput(&operand))
    return false;
  AffineMap map = op.getMatchingIndexingMap(&operand);
  return !map.isProjectedPermutation() ||
         (!map.isPermutation() &&
          llvm::any_of(op.getStaticLoopRanges(),
                       [](int64_t trips) { return trips <= 0; }));
}

/// Asks the op, but doubts that it overwrites all of an operand: upstream says
/// so of a masked vector.transfer_write, for one.
static Access getDeclaredAccess(BufferizableOpInterface op,
                                OpOperand &operand) {
  bufferization::BufferizationOptions options;
  bufferization::AnalysisState state(options);
  Access access;
  access.writes = op.bufferizesToMemoryWrite(operand, state);
  if (auto structured = dyn_cast<linalg::LinalgOp>(*op))
    access.reads = reads(structured, operand);
  else
    access.reads =
        op.bufferizesToMemoryRead(operand, state) ||
        (access.writes && !isa<bufferization::MaterializeInDestinationOp>(*op));
  for (bufferization::AliasingValue alias :
       op.getAliasingValues(operand, state))
    access.aliases.push_back(alias.value);
  return access;
}

static Access getAccess(OpOperand &operand, Summaries &summaries) {
  Operation *op = operand.getOwner();
  if (forwardsTensors(op))
    return {};
  if (auto call = dyn_cast<CallOpInterface>(op)) {
    const FunctionSummary &callee = summaries.ofCallee(call);
    unsigned index = operand.getOperandNumber() -
                     call.getArgOperands().getBeginOperandIndex();
    return {callee.reads.contains(index), callee.writes.contains(index)};
  }
  if (auto loop = dyn_cast<scf::ForallOp>(op))
    return {.reads = true,
            .writes = true,
            .aliases = {loop.getTiedOpResult(&operand)}};
  if (auto insertion = dyn_cast<tensor::ParallelInsertSliceOp>(op))
    return {.reads = &operand == &insertion.getSourceMutable()};
  if (auto conversion = dyn_cast<bufferization::ToBufferOp>(op)) {
    auto accesses = getDirectAccesses(conversion.getBuffer());
    return {.reads = true,
            .writes = !accesses || llvm::any_of(*accesses, [](OpOperand *use) {
              return getOwnEffects(use->getOwner()).writes;
            })};
  }
  if (isa<bufferization::DeallocTensorOp>(op))
    return {};
  if (op->hasTrait<OpTrait::IsTerminator>())
    return {.reads = true};
  return getDeclaredAccess(cast<BufferizableOpInterface>(op), operand);
}

static LogicalResult checkBufferizable(Operation *op) {
  if (isa<BufferizableOpInterface, CallOpInterface>(op) || isReturn(op) ||
      forwardsTensors(op))
    return success();
  InFlightDiagnostic error = emitError(op->getLoc())
                             << "cannot bufferize '" << op->getName()
                             << "': it has no form on buffers";
  error.attachNote() << "lower it to other ops before this step";
  return error;
}

LogicalResult Accesses::analyze(Operation *unit, Summaries &summaries) {
  LogicalResult result = success();
  walkUnit(unit, [&](Operation *op) {
    if (failed(result) || !hasTensors(op))
      return;
    result = checkBufferizable(op);
    if (failed(result))
      return;
    for (OpOperand &operand : op->getOpOperands())
      if (isTensor(operand.get()))
        accesses[&operand] = getAccess(operand, summaries);
    if (!forwardsTensors(op))
      return;
    for (const ControlFlowEdge &edge : getEdgesFrom(op))
      for (auto [index, input] : llvm::enumerate(edge.inputs))
        if (isTensor(input))
          accesses[edge.operands.getBase() + index].aliases.push_back(input);
  });
  propagateReads();
  return result;
}

/// A view, or an edge of control flow, reads what is read through it.
void Accesses::propagateReads() {
  DenseMap<Value, SmallVector<OpOperand *, 2>> sources;
  SmallVector<OpOperand *> worklist;
  for (auto &[operand, access] : accesses) {
    if (access.reads)
      worklist.push_back(operand);
    if (!access.writes)
      for (Value alias : access.aliases)
        sources[alias].push_back(operand);
  }
  while (!worklist.empty()) {
    OpOperand *operand = worklist.pop_back_val();
    accesses[operand].reads = true;
    if (readTensors.insert(operand->get()).second)
      worklist.append(sources.lookup(operand->get()));
  }
}

} // namespace pipeline_run::bufferize
