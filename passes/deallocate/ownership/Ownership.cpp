#include "passes/deallocate/ownership/Ownership.h"

#include "passes/deallocate/rewrite/Copy.h"
#include "passes/simplify/Hazards.h"
#include "passes/simplify/Simplify.h"

#include "mlir/Dialect/Affine/IR/AffineOps.h"
#include "mlir/Dialect/Bufferization/IR/BufferDeallocationOpInterface.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Bufferization/Transforms/Passes.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Dialect/Vector/IR/VectorOps.h"
#include "mlir/Pass/PassManager.h"

using namespace mlir;

namespace pipeline_run::deallocate {

namespace {
/// Takes the ops that upstream can't handle out of a function for a while, and
/// puts in ops that upstream treats as the originals should be treated.
///
///   %new, %view = "dev.op"(%a) {      scf.execute_region { use(%b) }
///     use(%b)                    =>   %new, %none = func.call @stand_in(%a)
///   }                                 %view = unrealized_conversion_cast %a
///
/// A call uses its operands and allocates its results. A buffer result that is
/// not fresh comes from a cast, which upstream never frees. The function does
/// not verify until `restore`.
class StandIns {
public:
  explicit StandIns(const Declarations &declarations)
      : declarations(declarations) {}

  void hideWithin(Block &block) {
    for (Operation &op : llvm::make_early_inc_range(block)) {
      if (isa<FunctionOpInterface>(op))
        continue;
      if (!op.hasTrait<OpTrait::IsTerminator>() && op.getNumSuccessors() == 0 &&
          needsStandIn(&op, declarations)) {
        hide(&op);
        continue;
      }
      for (Region &region : op.getRegions())
        for (Block &nested : region)
          hideWithin(nested);
    }
  }

  void restore(Operation *function) {
    // Upstream rebuilds some of them, so they are found by their mark.
    SmallVector<Operation *> standIns;
    function->walk([&](Operation *op) {
      if (op->getDiscardableAttr(mark))
        standIns.push_back(op);
    });
    for (Operation *standIn : standIns) {
      Hidden &entry =
          hidden[standIn->getAttrOfType<IntegerAttr>(mark).getInt()];
      if (isa<func::CallOp>(standIn))
        restoreOp(standIn, entry);
      else
        restoreBlock(standIn, entry);
    }
  }

private:
  static constexpr StringLiteral mark = "deallocate.stand_in";

  struct Hidden {
    Operation *op = nullptr;
    /// The cast that stands for each buffer result that is not owned.
    SmallVector<Operation *> casts;
    /// For a stand-in of a block: the block, which keeps its terminator.
    Block *block = nullptr;
  };

  void record(Operation *standIn, Hidden entry) {
    standIn->setAttr(mark, Builder(standIn).getIndexAttr(hidden.size()));
    hidden.push_back(std::move(entry));
  }

  void hide(Operation *op) {
    OpBuilder builder(op);
    Location loc = op->getLoc();
    for (Region &region : op->getRegions())
      if (region.hasOneBlock() && holdsBuffers(region))
        hideBlock(region.front(), builder, loc);

    BufferEffects effects = getBufferEffects(op, declarations);
    Hidden entry{op};
    auto call = func::CallOp::create(builder, loc, mark, op->getResultTypes(),
                                     op->getOperands());
    entry.casts.resize(op->getNumResults());
    for (auto [index, result] : llvm::enumerate(op->getResults()))
      if (isBuffer(result) && effects.results[index].fresh != Truth::True) {
        call.getResult(index).setType(builder.getNoneType());
        ValueRange source;
        if (effects.results[index].isView)
          source =
              op->getOperands().slice(effects.results[index].operands[0], 1);
        entry.casts[index] = UnrealizedConversionCastOp::create(
            builder, loc, result.getType(), source);
        result.replaceAllUsesWith(entry.casts[index]->getResult(0));
      } else {
        result.replaceAllUsesWith(call.getResult(index));
      }
    op->remove();
    op->setOperands({});
    record(call, std::move(entry));
  }

  void hideBlock(Block &block, OpBuilder &builder, Location loc) {
    Operation *terminator =
        block.mightHaveTerminator() ? &block.back() : nullptr;
    auto standIn = scf::ExecuteRegionOp::create(builder, loc, TypeRange());
    Block &body = standIn.getRegion().emplaceBlock();
    body.getOperations().splice(
        body.end(), block.getOperations(), block.begin(),
        terminator ? terminator->getIterator() : block.end());
    OpBuilder end = OpBuilder::atBlockEnd(&body);
    scf::YieldOp::create(end, loc);
    record(standIn, {.block = &block});
    hideWithin(body);
  }

  static void restoreOp(Operation *call, Hidden &entry) {
    OpBuilder(call).insert(entry.op);
    entry.op->setOperands(call->getOperands());
    for (auto [index, cast] : llvm::enumerate(entry.casts)) {
      Value standIn = cast ? cast->getResult(0) : call->getResult(index);
      standIn.replaceAllUsesWith(entry.op->getResult(index));
      if (cast)
        cast->erase();
    }
    call->erase();
  }

  static void restoreBlock(Operation *standIn, Hidden &entry) {
    Block &body = standIn->getRegion(0).front();
    body.getTerminator()->erase();
    entry.block->getOperations().splice(entry.block->begin(),
                                        body.getOperations());
    standIn->erase();
  }

  const Declarations &declarations;
  std::vector<Hidden> hidden;
};
} // namespace

void copyRepeatedResults(ModulePlacement &module) {
  for (FunctionInfo &function : module.functions) {
    if (function.linkage == Linkage::Internal)
      continue;
    const Placement &placement = *function.placement;
    for (auto [index, result] : llvm::enumerate(placement.summary.results)) {
      if (result.siblings.empty())
        continue;
      for (const Placement::Exit &exit : placement.exits) {
        OpBuilder builder(exit.op);
        exit.op->setOperand(index, copyBuffer(builder, exit.op->getLoc(),
                                              exit.op->getOperand(index)));
      }
    }
  }
}

/// Upstream's passes fold every op that they meet. A fold looks at the ops that
/// define its operands, so hide those wherever it would go wrong:
///
///   %r = complex.sub %sum, %b   =>   %x = scf.execute_region { yield %sum }
///                                    %r = complex.sub %x, ...
static void blindUnsoundFolds(ModuleOp module) {
  SmallVector<Operation *> hazards;
  module.walk([&](Operation *op) {
    // The operands of an affine op must stay recognizable as its symbols, and
    // the region of a mask holds one op.
    if (isHazardous(op) && !isInNamedLinalgOp(op) &&
        !isa_and_present<vector::MaskOp>(op->getParentOp()) &&
        !isa_and_present<affine::AffineDialect>(op->getDialect()))
      hazards.push_back(op);
  });
  for (Operation *op : hazards)
    for (OpOperand &operand : op->getOpOperands()) {
      // The region of a mask has room for one op only.
      Operation *parent = op->getParentOp();
      ImplicitLocOpBuilder b(
          op->getLoc(),
          parent->getName().getStringRef() == "vector.mask" ? parent : op);
      auto wrapper = scf::ExecuteRegionOp::create(b, operand.get().getType());
      b.createBlock(&wrapper.getRegion());
      scf::YieldOp::create(b, operand.get());
      operand.set(wrapper.getResult(0));
    }
}

LogicalResult
deallocateByOwnership(ModuleOp module, const Declarations &declarations,
                      function_ref<LogicalResult(OpPassManager &)> run) {
  blindUnsoundFolds(module);
  OpPassManager before(ModuleOp::getOperationName());
  before.addPass(memref::createExpandReallocPass({.emitDeallocs = false}));
  if (failed(run(before)))
    return failure();
  FrozenRewritePatternSet patterns =
      getCanonicalizationPatterns(module.getContext());
  simplifySafely(module, patterns);

  SymbolTableCollection symbols;
  WalkResult result = module.walk([&](func::FuncOp function) {
    if (function.isExternal())
      return WalkResult::advance();
    StandIns standIns(declarations);
    for (Block &block : function)
      standIns.hideWithin(block);
    LogicalResult outcome =
        bufferization::deallocateBuffersOwnershipBased(function, {}, symbols);
    standIns.restore(function);
    if (failed(outcome))
      emitError(function.getLoc(), "the 'ownership' strategy cannot handle "
                                   "this function")
              .attachNote()
          << "use 'strategy: liveness'";
    return WalkResult(outcome);
  });
  if (result.wasInterrupted())
    return failure();

  simplifySafely(module, patterns);
  blindUnsoundFolds(module);
  OpPassManager after(ModuleOp::getOperationName());
  after.addPass(bufferization::createBufferDeallocationSimplificationPass());
  after.addPass(bufferization::createLowerDeallocationsPass());
  if (failed(run(after)))
    return failure();
  eliminateCommonSubexpressions(module);
  simplifySafely(module, patterns);

  // So that a later `deallocate` leaves these buffers alone.
  module.walk([](Operation *op) {
    if (isa<memref::DeallocOp, bufferization::CloneOp>(op) ||
        (isa<memref::ExtractAlignedPointerAsIndexOp>(op) &&
         llvm::all_of(op->getUsers(),
                      llvm::IsaPred<arith::CmpIOp, memref::StoreOp>)))
      markSettled(op);
  });
  return success();
}

} // namespace pipeline_run::deallocate
