// Lowers the globals of `ml_program`. Weights become constants, and state lives
// in a `memref.global`:
//
//   %w = ml_program.global_load_const @w   =>   %w = arith.constant dense<...>
//   %s = ml_program.global_load @s         =>   %s = to_tensor (get_global @s)
//   ml_program.global_store @s = %t        =>   materialize %t in @s
//
// Upstream instead bufferizes a load as the global's own buffer, so that a
// later store changes the tensor that was loaded.

#include "passes/lowering/Passes.h"
#include "passes/lowering/frontends/Functions.h"

#include "mlir/Dialect/MLProgram/IR/MLProgram.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;

namespace pipeline_run {

#define GEN_PASS_DEF_LOWERMLPROGRAMPASS
#include "passes/lowering/Passes.h.inc"

/// The `memref.global` that holds what `global` does. A scalar has rank 0.
static FailureOr<memref::GlobalOp> createBuffer(ml_program::GlobalOp global,
                                                OpBuilder &builder) {
  Type type = global.getType();
  auto tensor = dyn_cast<TensorType>(type);
  if (!tensor && type.isIntOrIndexOrFloat())
    tensor = RankedTensorType::get({}, type);
  if (!tensor || !tensor.hasStaticShape())
    return emitError(global.getLoc())
           << "cannot lower 'ml_program.global' of type " << type
           << ": only numbers and tensors of a static shape have a fixed place";

  // A global that is defined elsewhere has no value; one that starts out
  // uninitialized has the unit.
  Attribute value = global.getValueAttr();
  if (!value)
    value = builder.getUnitAttr();
  else if (isa<ml_program::ExternAttr>(value))
    value = nullptr;
  else if (!isa<ElementsAttr>(value))
    value = DenseElementsAttr::get(tensor, value);
  return memref::GlobalOp::create(
      builder, global.getLoc(), global.getSymName(),
      global.getSymVisibilityAttr(),
      MemRefType::get(tensor.getShape(), tensor.getElementType()), value,
      /*constant=*/!global.getIsMutable(), /*alignment=*/nullptr);
}

/// A tensor may stay in the global's buffer only if nothing stores there.
static void rewriteAccess(Operation *op, memref::GlobalOp global, bool isStored,
                          RewriterBase &rewriter) {
  Location loc = op->getLoc();
  Value buffer = memref::GetGlobalOp::create(rewriter, loc, global.getType(),
                                             global.getName());
  bool stores = op->getNumResults() == 0;
  Value value = stores ? op->getOperand(0) : op->getResult(0);
  bool isTensor = isa<TensorType>(value.getType());
  if (stores && isTensor)
    rewriter.replaceOpWithNewOp<bufferization::MaterializeInDestinationOp>(
        op, Type(), value, buffer, /*restrict=*/false, /*writable=*/true);
  else if (stores)
    rewriter.replaceOpWithNewOp<memref::StoreOp>(op, value, buffer);
  else if (isTensor)
    rewriter.replaceOpWithNewOp<bufferization::ToTensorOp>(
        op, value.getType(), buffer,
        /*restrict=*/!isStored);
  else
    rewriter.replaceOpWithNewOp<memref::LoadOp>(op, buffer);
}

static LogicalResult lower(ml_program::GlobalOp global,
                           ArrayRef<Operation *> accesses,
                           RewriterBase &rewriter) {
  auto value = dyn_cast_if_present<TypedAttr>(global.getValueAttr());
  bool isConstant = !global.getIsMutable() && value &&
                    !isa<ml_program::ExternAttr>(value) &&
                    arith::ConstantOp::isBuildableWith(value, global.getType());
  FailureOr<memref::GlobalOp> buffer;
  rewriter.setInsertionPoint(global);
  if (!(isConstant && global.isPrivate())) {
    buffer = createBuffer(global, rewriter);
    if (failed(buffer))
      return failure();
  }

  bool isStored =
      llvm::any_of(accesses, llvm::IsaPred<ml_program::GlobalStoreOp>);
  for (Operation *op : accesses) {
    rewriter.setInsertionPoint(op);
    if (isConstant)
      rewriter.replaceOpWithNewOp<arith::ConstantOp>(op, value);
    else
      rewriteAccess(op, *buffer, isStored, rewriter);
  }
  rewriter.eraseOp(global);
  return success();
}

namespace {
struct LowerMLProgramPass : impl::LowerMLProgramPassBase<LowerMLProgramPass> {
  void runOnOperation() override {
    using namespace ml_program;
    IRRewriter rewriter(&getContext());
    SymbolTableCollection symbols;
    llvm::MapVector<Operation *, SmallVector<Operation *>> accesses;
    SmallVector<Operation *> functions;
    WalkResult result = getOperation()->walk([&](Operation *op) -> WalkResult {
      if (isa<GlobalLoadGraphOp, GlobalStoreGraphOp, SubgraphOp>(op))
        return emitError(op->getLoc())
               << "cannot lower '" << op->getName()
               << "': the ops of a graph have no order; use 'ml_program.func'";
      if (isa<GlobalLoadOp, GlobalLoadConstOp, GlobalStoreOp>(op))
        accesses[symbols.lookupNearestSymbolFrom(
                     op, op->getAttrOfType<SymbolRefAttr>("global"))]
            .push_back(op);
      else if (isa<GlobalOp>(op))
        accesses.try_emplace(op);
      else if (isa<ml_program::FuncOp, ml_program::ReturnOp>(op))
        functions.push_back(op);
      return WalkResult::advance();
    });
    if (result.wasInterrupted())
      return signalPassFailure();

    for (auto &[global, users] : accesses)
      if (failed(lower(cast<GlobalOp>(global), users, rewriter)))
        return signalPassFailure();
    for (Operation *op : functions) {
      rewriter.setInsertionPoint(op);
      if (auto function = dyn_cast<FunctionOpInterface>(op))
        replaceWithFuncOp(function, rewriter);
      else
        rewriter.replaceOpWithNewOp<func::ReturnOp>(op, op->getOperands());
    }
  }
};
} // namespace

} // namespace pipeline_run
