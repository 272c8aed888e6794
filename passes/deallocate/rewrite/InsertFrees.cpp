// Carries out a placement. Three kinds of op go in:
//
//   scf.if %owned { memref.dealloc %a }   a free; bare if it is unconditional
//   cf.assert %notOwned                   at a manual free that may be wrong
//   %r = scf.if %owned { yield %a }       for a public function's result, which
//        else { yield copy(%a) }          must be fresh

#include "passes/deallocate/rewrite/ConditionEmitter.h"
#include "passes/deallocate/rewrite/Copy.h"
#include "passes/deallocate/rewrite/Rewrites.h"
#include "passes/support/Remarks.h"

#include "mlir/Dialect/ControlFlow/IR/ControlFlowOps.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "mlir/Dialect/SCF/IR/SCF.h"

using namespace mlir;

namespace pipeline_run::deallocate {
namespace {
class FreeInserter {
public:
  explicit FreeInserter(const ModulePlacement &module)
      : module(module), emitter(module) {}

  void addAssertions() {
    for (const FunctionInfo &function : module.functions)
      for (const Placement::ManualFree &free : function.placement->manualFrees)
        if (mayHold(free.isWrong->truth) && !free.root->aliasClass->settled)
          insertAssertion(function.analysis->roots, free);
  }

  void addFrees(const FunctionInfo &function) {
    const Placement &placement = *function.placement;
    if (function.linkage != Linkage::Internal)
      for (const Placement::Exit &exit : placement.exits)
        makeResultsFresh(function, exit);

    for (const Placement::Free &free : placement.frees)
      if (free.when->truth == Truth::Dynamic)
        conditional.insert(free.root->aliasClass);
    for (const Placement::Free &free : placement.frees)
      if (mayHold(free.when->truth) && !free.root->aliasClass->settled)
        insertFree(function.analysis->roots, free);
  }

  void finish() { emitter.finish(); }

private:
  void insertAssertion(const Roots &roots, const Placement::ManualFree &free) {
    OpBuilder builder = free.point.builder();
    Value isWrong = emitter.emit(roots, free.isWrong, builder);
    cf::AssertOp::create(builder, free.op->getLoc(),
                         ConditionEmitter::negate(builder, isWrong),
                         "a buffer that is freed automatically was also freed "
                         "under manual deallocation");
    markSettled(free.op);
    conditional.insert(free.root->aliasClass);
  }

  void insertFree(const Roots &roots, const Placement::Free &free) {
    Value buffer = free.root->value;
    Location loc = buffer.getLoc();
    OpBuilder builder = free.point.builder();
    if (free.when->truth == Truth::Dynamic) {
      Value when = emitter.emit(roots, free.when, builder);
      builder = scf::IfOp::create(builder, loc, when).getThenBodyBuilder();
      remarkDeclined(loc, "deallocate",
                     "freed under a run-time condition, because the path taken "
                     "decides who owns it");
    }
    // A view can't be freed, but the allocation behind it can.
    auto type = dyn_cast<MemRefType>(buffer.getType());
    if (free.root->provenance & Viewed && type && type.isStrided())
      buffer = memref::ExtractStridedMetadataOp::create(builder, loc, buffer)
                   .getBaseBuffer();
    auto dealloc = memref::DeallocOp::create(builder, loc, buffer);
    if (conditional.contains(free.root->aliasClass))
      markSettled(dealloc);
  }

  /// Copies each result that the function doesn't own, or returns twice.
  void makeResultsFresh(const FunctionInfo &function,
                        const Placement::Exit &exit) {
    const Roots &roots = function.analysis->roots;
    OpBuilder builder(exit.op);
    Location loc = exit.op->getLoc();
    for (auto [index, unique] : llvm::enumerate(exit.unique)) {
      if (!unique || unique->truth == Truth::True ||
          unique->truth == Truth::Unreached ||
          function.summary.results[index].provenance == Manual)
        continue;
      Value buffer = exit.op->getOperand(index);
      AliasClass *aliasClass = roots.of(buffer)->aliasClass;
      if (aliasClass->settled)
        continue;
      remarkApplied(loc, "deallocate",
                    "result " + Twine(index) +
                        " is copied when it is not a fresh buffer");
      if (unique->truth == Truth::False) {
        exit.op->setOperand(index, copyBuffer(builder, loc, buffer));
        continue;
      }
      conditional.insert(aliasClass);
      auto choice = scf::IfOp::create(builder, loc, buffer.getType(),
                                      emitter.emit(roots, unique, builder),
                                      /*withElseRegion=*/true);
      OpBuilder kept = choice.getThenBodyBuilder();
      scf::YieldOp::create(kept, loc, buffer);
      OpBuilder copied = choice.getElseBodyBuilder();
      scf::YieldOp::create(copied, loc,
                           copyBuffer(copied, loc, buffer, /*settled=*/true));
      exit.op->setOperand(index, choice.getResult(0));
    }
  }

  const ModulePlacement &module;
  ConditionEmitter emitter;
  /// The classes for which something is decided at run time. All their frees
  /// get `settledMark`.
  DenseSet<AliasClass *> conditional;
};
} // namespace

void insertFrees(ModulePlacement &module) {
  FreeInserter inserter(module);
  inserter.addAssertions();
  for (const FunctionInfo &function : module.functions)
    inserter.addFrees(function);
  inserter.finish();
}

void insertAssertions(ModulePlacement &module) {
  FreeInserter inserter(module);
  inserter.addAssertions();
  inserter.finish();
}

} // namespace pipeline_run::deallocate
