#include "passes/deallocate/Declarations.h"
#include "passes/deallocate/Strategies.h"

#include "mlir/Dialect/Bufferization/IR/BufferDeallocationOpInterface.h"
#include "mlir/Dialect/Bufferization/IR/Bufferization.h"
#include "mlir/Dialect/Bufferization/Transforms/Passes.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/MemRef/Transforms/Passes.h"
#include "mlir/Dialect/SCF/IR/SCF.h"
#include "mlir/Transforms/Passes.h"

using namespace mlir;

namespace pipeline_run::deallocate {

/// Whether upstream would refuse `op`, or not know what is declared about it.
static bool needsStandIn(Operation *op, const Declarations &declarations) {
  if (declarations.find(op))
    return true;
  if (isa<CallOpInterface, FunctionOpInterface>(op))
    return false;
  bool knownEffects = isa<MemoryEffectOpInterface>(op) ||
                      op->hasTrait<OpTrait::HasRecursiveMemoryEffects>();
  bool knownRegions = isa<RegionBranchOpInterface>(op) ||
                      op->getNumRegions() == 0 ||
                      (op->getNumRegions() == 1 && op->getNumResults() == 0);
  return !knownEffects || !knownRegions;
}

//===----------------------------------------------------------------------===//
// Patterns that upstream breaks
//===----------------------------------------------------------------------===//

namespace {
class FitnessCheck {
public:
  FitnessCheck(const Program &program, const Declarations &declarations)
      : program(program), declarations(declarations) {}

  LogicalResult run() {
    for (const Function &function : program.functions)
      check(*function.plan);
    return success(refused.empty());
  }

private:
  void check(const Plan &plan) {
    for (const auto &[escape, when] : plan.decisions.leaks)
      if (mayHold(when->truth))
        refuse(escape.op, "would free a buffer that escapes here");
    for (const Root &root : plan.roots.all) {
      auto type = dyn_cast<MemRefType>(root.value.getType());
      if (root.traits & Managed && type && !type.isStrided())
        refuse(root.block()->getParentOp(), root.value.getLoc(),
               "cannot free a buffer whose layout is not strided");
      if (root.traits & Managed && root.traits & Shifted)
        refuse(root.block()->getParentOp(), root.value.getLoc(),
               "loses track of a buffer when a view that moves its pointer is "
               "merged with another buffer");
    }
    for (const Node &node : plan.graph.nodes) {
      for (Edge *edge : node.successors)
        if (edge->to->index <= node.index && edge->branch &&
            edge->branch->getNumSuccessors() != 0)
          refuse(edge->branch, "cannot handle a loop made of branches");
      for (Step *step : node.steps)
        if (step->op)
          check(plan, *step);
    }
  }

  void check(const Plan &plan, const Step &step) {
    Operation *op = step.op;
    forEachOperand(step, [&](OpOperand &, const OperandEffect &effect) {
      if (mayHold(effect.freed) && !effect.manual &&
          !isa<memref::ReallocOp>(op))
        refuse(op, "cannot handle a free that is already in the input");
    });
    if (isa<memref::ReallocOp>(op) &&
        plan.roots.traitsOf(op->getResult(0)) & Manual)
      refuse(op, "cannot resize a buffer under manual deallocation");
    for (const Loan &loan : plan.uses[step.index].loans)
      if (loan.root->traits & Managed && !staysInItsBlock(*loan.root, step))
        refuse(op, "may free a buffer while a reference made here is in use");
    if (program.calleeOf(op))
      forEachResult(step, [&](Value, const ResultEffect &effect) {
        if (wouldNoticeCopy(plan, step, effect))
          refuse(op, "would return a copy from this call, in place of a buffer "
                     "that is also known by another name");
      });
    if (step.node->resumes == op && needsStandIn(op, declarations) &&
        !hasPlainRegions(op))
      refuse(op, "cannot follow buffers through the regions of this op");
  }

  /// Upstream frees at the end of a block, or where a block has the last use.
  static bool staysInItsBlock(const Root &root, const Step &step) {
    Block *block = step.op->getBlock();
    if (root.block()->getParent()->hasOneBlock())
      return true;
    return block->hasNoSuccessors();
  }

  /// Whether the caller can tell a result from a copy of it.
  static bool wouldNoticeCopy(const Plan &plan, const Step &step,
                              const ResultEffect &effect) {
    if (effect.traits & Foreign || !effect.siblings.empty() ||
        (effect.traits & Manual))
      return true;
    return llvm::any_of(effect.operands, [&](unsigned index) {
      Root *root = plan.roots.of(step.op->getOperand(index));
      if (root->traits == Constant)
        return false;
      // The buffer must be the function's own, and have no other later use.
      return (root->traits & AnyOrigin) != Managed ||
             llvm::any_of(root->web->roots, [&](Root *other) {
               return other->step->index < step.index &&
                      isUsedAfter(other->value, step.op);
             });
    });
  }

  /// Whether `buffer`, or a view of it made before `call`, may be used later.
  static bool isUsedAfter(Value buffer, Operation *call) {
    return llvm::any_of(buffer.getUsers(), [&](Operation *user) {
      if (user == call)
        return buffer.getParentBlock() != call->getBlock();
      Operation *peer = call->getBlock()->findAncestorOpInBlock(*user);
      if (!peer)
        return buffer.getParentBlock() != call->getBlock();
      return call->isBeforeInBlock(peer) ||
             (isa<ViewLikeOpInterface>(user) && isBuffer(user->getResult(0)) &&
              isUsedAfter(user->getResult(0), call));
    });
  }

  /// Whether no buffer enters or leaves the regions of `op` but by capture.
  static bool hasPlainRegions(Operation *op) {
    return llvm::all_of(op->getRegions(), [](Region &region) {
      return region.empty() ||
             (region.hasOneBlock() &&
              llvm::none_of(region.getArguments(), isBuffer) &&
              (!region.front().mightHaveTerminator() ||
               !touchesBuffers(&region.front().back())));
    });
  }

  void refuse(Operation *op, StringRef why) { refuse(op, op->getLoc(), why); }

  void refuse(Operation *op, Location loc, StringRef why) {
    if (refused.insert(op).second)
      (emitError(loc) << "the 'ownership' strategy " << why).attachNote()
          << "use 'strategy: liveness'";
  }

  const Program &program;
  const Declarations &declarations;
  DenseSet<Operation *> refused;
};
} // namespace

LogicalResult checkFitForOwnership(const Program &program,
                                   const Declarations &declarations) {
  return FitnessCheck(program, declarations).run();
}

//===----------------------------------------------------------------------===//
// Stand-ins
//===----------------------------------------------------------------------===//

namespace {
/// Takes the ops that upstream can't handle out of a function for a while.
///
/// A `func.call` takes the place of each, since a call borrows its operands and
/// allocates its results. Any other buffer result comes from a cast, which
/// upstream never frees. Regions that hold buffers become `scf.execute_region`.
/// The function does not verify until `restore`.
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
    function->walk([&](Operation *standIn) {
      auto number = standIn->getAttrOfType<IntegerAttr>(mark);
      if (!number)
        return;
      Hidden &entry = hidden[number.getInt()];
      if (isa<func::CallOp>(standIn))
        restoreOp(standIn, entry);
      else
        restoreBlock(standIn, entry);
    });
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

    Effects effects = effectsOf(op, declarations);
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

  static bool holdsBuffers(Region &region) {
    return region
        .walk([](Operation *op) {
          return touchesBuffers(op) ? WalkResult::interrupt()
                                    : WalkResult::advance();
        })
        .wasInterrupted();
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

LogicalResult
deallocateByOwnership(ModuleOp module, const Declarations &declarations,
                      function_ref<LogicalResult(OpPassManager &)> run) {
  OpPassManager before(ModuleOp::getOperationName());
  before.addPass(memref::createExpandReallocPass({.emitDeallocs = false}));
  before.addPass(createCanonicalizerPass());
  if (failed(run(before)))
    return failure();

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

  OpPassManager after(ModuleOp::getOperationName());
  after.addPass(createCanonicalizerPass());
  after.addPass(bufferization::createBufferDeallocationSimplificationPass());
  after.addPass(bufferization::createLowerDeallocationsPass());
  after.addPass(createCSEPass());
  after.addPass(createCanonicalizerPass());
  if (failed(run(after)))
    return failure();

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
