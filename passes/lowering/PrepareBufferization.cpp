// For recipes that list `one-shot-bufferize`: makes explicit two copies that it
// leaves out. `bufferize-tensors` needs no such help.
//
//   linalg.generic outs(%a) { every other element }
//   =>
//   %copy = bufferization.alloc_tensor() copy(%a)
//   linalg.generic outs(%copy) { every other element }

#include "passes/lowering/Passes.h"

#include "mlir/Dialect/Bufferization/Transforms/BufferUtils.h"

using namespace mlir;

namespace pipeline_run {

#define GEN_PASS_DEF_PREPAREBUFFERIZATIONPASS
#include "passes/lowering/Passes.h.inc"

static void copyOperand(OpOperand &operand) {
  Value tensor = operand.get();
  auto type = dyn_cast<RankedTensorType>(tensor.getType());
  if (!type || isa_and_present<tensor::EmptyOp>(tensor.getDefiningOp()) ||
      (tensor.getDefiningOp<bufferization::AllocTensorOp>() &&
       tensor.hasOneUse() &&
       tensor.getParentBlock() == operand.getOwner()->getBlock()))
    return;
  OpBuilder builder(operand.getOwner());
  operand.set(bufferization::AllocTensorOp::create(
      builder, operand.getOwner()->getLoc(), type, ValueRange(), tensor));
}

/// Upstream takes an init that the body ignores to be overwritten whole, even
/// if the op writes only its diagonal or every other element.
static void keepUnwrittenElements(linalg::LinalgOp op) {
  for (OpOperand &init : op.getDpsInitsMutable())
    if (!op.payloadUsesValueFromOperand(&init) &&
        !op.getMatchingIndexingMap(&init).isProjectedPermutation())
      copyOperand(init);
}

/// Upstream lets the `before` region write into whatever `do` yields, even a
/// constant or a read-only argument.
static void protectYieldedTensors(scf::WhileOp loop) {
  for (auto [argument, yielded] :
       llvm::zip(loop.getBeforeArguments(), loop.getYieldOp()->getOpOperands()))
    if (!llvm::all_of(argument.getUsers(),
                      llvm::IsaPred<scf::ConditionOp, tensor::ExtractOp,
                                    tensor::DimOp>) &&
        !llvm::is_contained(loop.getAfterArguments(), yielded.get()))
      copyOperand(yielded);
}

/// Upstream visits functions in the order of their addresses, so the names and
/// order of the globals that it makes vary from run to run. It reuses these.
static void createGlobal(arith::ConstantOp constant,
                         SymbolTableCollection &symbols) {
  static const unsigned alignment =
      bufferization::BufferizationOptions().bufferAlignment;
  auto type = dyn_cast<RankedTensorType>(constant.getType());
  if (type && !type.getEncoding() &&
      BaseMemRefType::isValidElementType(type.getElementType()))
    (void)bufferization::getGlobalFor(constant, symbols, alignment);
}

namespace {
struct PrepareBufferizationPass
    : impl::PrepareBufferizationPassBase<PrepareBufferizationPass> {
  void runOnOperation() override {
    // On a function, the pass may not add to the module.
    bool ownsSymbols = isa<ModuleOp>(getOperation());
    SymbolTableCollection symbols;
    getOperation()->walk([&](Operation *op) {
      if (auto structured = dyn_cast<linalg::LinalgOp>(op))
        keepUnwrittenElements(structured);
      else if (auto loop = dyn_cast<scf::WhileOp>(op))
        protectYieldedTensors(loop);
      else if (auto constant = dyn_cast<arith::ConstantOp>(op);
               constant && ownsSymbols)
        createGlobal(constant, symbols);
    });
  }
};
} // namespace

} // namespace pipeline_run
