#include "passes/cpu/contractions/Epilogue.h"

#include "passes/cpu/contractions/Arithmetic.h"
#include "passes/fusion/Legality.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;
using linalg::LinalgOp;

namespace pipeline_run::cpu {

/// A costlier body takes longer than the memory that it waits for.
constexpr double costliestEpilogue = 12;
/// With more, the bias could keep more loops from joining than the kernel has.
constexpr int64_t mostEpilogueAxes = 4;

/// Whether `op` is a large contraction, which stores each element of its result
/// and for which one store is the last.
static bool canHaveEpilogue(LinalgOp op) {
  AffineMap written = op.getIndexingMapsArray().back();
  return fusion::isContraction(op) && written.isProjectedPermutation() &&
         fusion::countBytes(op.getDpsInits()[0]) >= leastBytesWorthAKernel &&
         llvm::all_of(
             llvm::enumerate(op.getStaticLoopRanges()), [&](auto loop) {
               return loop.value() > 0 || written.isFunctionOfDim(loop.index());
             });
}

static bool isCheapAndElementwise(linalg::GenericOp op) {
  return op.getNumDpsInits() == 1 &&
         op.getIndexingMapsArray().back().isIdentity() &&
         op.getNumLoops() <= mostEpilogueAxes &&
         fusion::getFactors(op).empty() &&
         fusion::estimateBodyCost(*op.getBlock()) <= costliestEpilogue;
}

bool Epilogue::isLikely(Operation *producer, Operation *consumer) {
  auto contraction = dyn_cast<LinalgOp>(producer);
  auto op = dyn_cast<linalg::GenericOp>(consumer);
  return contraction && op && canHaveEpilogue(contraction) &&
         isCheapAndElementwise(op) &&
         llvm::all_of(producer->getUsers(),
                      [&](Operation *user) { return user == consumer; }) &&
         llvm::equal(producer->getResultTypes(), op.getResultTypes()) &&
         llvm::count_if(op.getBlock()->getArguments(), [](Value element) {
           return !element.use_empty();
         }) <= 2;
}

static std::optional<Epilogue> matchEpilogue(linalg::GenericOp op,
                                             Value result) {
  if (!isCheapAndElementwise(op) || op.getOutputs()[0] != result ||
      findLoopNestObstacle(op))
    return std::nullopt;
  Epilogue epilogue{op};
  Block &body = *op.getBlock();
  Values arguments;
  for (OpOperand *input : op.getDpsInputOperands()) {
    Value element = op.getMatchingBlockArgument(input);
    if (input->get() == result)
      element.replaceAllUsesWith(body.getArguments().back());
    if (element.use_empty() || fusion::getConstantInBody(op, element))
      continue;
    if (std::exchange(epilogue.bias, input) || op.isScalar(input) ||
        !Arithmetic::canStore(element.getType()))
      return std::nullopt;
    arguments.push_back(element);
  }
  arguments.push_back(body.getArguments().back());

  SmallVector<Operation *> steps;
  auto isKnown = [&](Value value) {
    return value.getParentBlock() == &body ||
           fusion::getConstantInBody(op, value);
  };
  for (Operation &step : body.without_terminator()) {
    if (step.getNumResults() != 1 || !fitsInVectors(step.getResultTypes()[0]))
      return std::nullopt;
    if (fusion::getConstantInBody(op, step.getResult(0)))
      continue;
    if (!hasVectorForm(&step) || !llvm::all_of(step.getOperands(), isKnown))
      return std::nullopt;
    steps.push_back(&step);
  }
  if (steps.empty() ||
      body.back().getOperand(0).getDefiningOp() != steps.back())
    return std::nullopt;
  epilogue.code = ScalarCode::record(op, arguments, steps);
  return epilogue;
}

std::optional<Epilogue> Epilogue::find(LinalgOp contraction) {
  if (!canHaveEpilogue(contraction) || findLoopNestObstacle(contraction))
    return std::nullopt;
  // The operands are often freed in between, and views are taken.
  SmallVector<Operation *> views;
  Operation *next = contraction->getNextNode();
  for (; next && (isPure(next) || isa<memref::DeallocOp>(next));
       next = next->getNextNode())
    if (isPure(next))
      views.push_back(next);
  auto op = dyn_cast_if_present<linalg::GenericOp>(next);
  std::optional<Epilogue> epilogue =
      op ? matchEpilogue(op, contraction.getDpsInits()[0]) : std::nullopt;
  if (epilogue) {
    for (Operation *view : views)
      view->moveBefore(contraction);
    op->moveAfter(contraction);
  }
  return epilogue;
}

} // namespace pipeline_run::cpu
