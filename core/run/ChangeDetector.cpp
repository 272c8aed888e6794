// MLIR verifies an op after each pass on it, unless the pass says that it has
// preserved all analyses, which few do. And after passes on all functions, one
// thread walks the whole module to verify the uses of symbols. Both take longer
// than many a pass.
//
// Hashing an op before and after the pass costs a fraction of that. If nothing
// has changed, this says so for the pass. If no symbol or use of one has
// changed in any function, it does the same for the module.

#include "core/run/ChangeDetector.h"

#include "core/ir/Walk.h"

#include "mlir/IR/SymbolTable.h"
#include "mlir/Pass/Pass.h"

#include <bit>

using namespace pipeline_run;
using mlir::Operation;

namespace {
/// Unlike a `Fingerprint` it goes by addresses, which is quicker. Equal
/// addresses throughout mean equal structure.
struct AddressHash : OpHashes {
  explicit AddressHash(Operation *root) {
    walkOps(root, [&](Operation *op) {
      size_t own = hashOwn(op);
      mix(whole, own);
      if (op == root || !op->getRawDictionaryAttrs().empty() ||
          usesSymbols(op->getName()))
        mix(outward, own);
      mix(whole, op);
      mix(whole, op->getBlock());
      for (mlir::OpOperand &operand : op->getOpOperands())
        mix(whole, operand.get().getAsOpaquePointer());
      for (mlir::BlockOperand &successor : op->getBlockOperands())
        mix(whole, successor.get());
      for (mlir::Region &region : op->getRegions())
        mixBlocks(region);
    });
  }

private:
  static void mix(size_t &hash, size_t word) {
    hash = std::rotl((hash ^ word) * 0x9E3779B97F4A7C15U, 29);
  }
  static void mix(size_t &hash, const void *address) {
    mix(hash, reinterpret_cast<size_t>(address));
  }

  static size_t hashOwn(Operation *op) {
    size_t hash = op->getNumOperands();
    mix(hash, op->getName().getAsOpaquePointer());
    mix(hash, op->getRawDictionaryAttrs().getAsOpaquePointer());
    if (op->getPropertiesStorageSize())
      mix(hash, op->hashProperties());
    for (mlir::OpOperand &operand : op->getOpOperands())
      mix(hash, operand.get() ? operand.get().getType().getAsOpaquePointer()
                              : nullptr);
    for (unsigned result : llvm::seq(op->getNumResults()))
      mix(hash, op->getResult(result).getType().getAsOpaquePointer());
    return hash;
  }

  void mixBlocks(mlir::Region &region) {
    mix(whole, &region);
    for (mlir::Block &block : region) {
      mix(whole, &block);
      for (mlir::Value argument : block.getArguments()) {
        mix(whole, argument.getAsOpaquePointer());
        mix(whole, argument.getType().getAsOpaquePointer());
      }
    }
  }

  bool usesSymbols(mlir::OperationName name) {
    auto [known, isNew] = symbolUsers.try_emplace(name);
    if (isNew)
      known->second = name.hasInterface<mlir::SymbolUserOpInterface>();
    return known->second;
  }

  llvm::SmallDenseMap<mlir::OperationName, bool, 64> symbolUsers;
};

/// A pass keeps the state of its execution protected.
struct StateAccess : mlir::Pass {
  static constexpr auto stateOf = &StateAccess::getPassState;
};
} // namespace

ChangeDetector::ChangeDetector(mlir::MLIRContext &context, KnownHashes &known)
    : context(context), known(known) {
  context.registerActionHandler([this](llvm::function_ref<void()> run,
                                       const mlir::tracing::Action &action) {
    const auto *execution = llvm::dyn_cast<mlir::PassExecutionAction>(&action);
    if (!execution)
      return run();
    watch(const_cast<mlir::Pass &>(execution->getPass()), execution->getOp(),
          run);
  });
}

OpHashes ChangeDetector::recall(Operation *op) {
  {
    std::scoped_lock lock(known.mutex);
    if (auto found = known.byOp.find(op); found != known.byOp.end())
      return found->second;
  }
  return AddressHash(op);
}

/// A change outdates the hashes of the ops around `op`, and of those in it.
void ChangeDetector::remember(Operation *op, OpHashes hashes, bool hasChanged) {
  std::scoped_lock lock(known.mutex);
  if (hasChanged && op->hasTrait<mlir::OpTrait::SymbolTable>())
    known.byOp.clear();
  for (Operation *around = op; hasChanged && around;
       around = around->getParentOp())
    known.byOp.erase(around);
  known.byOp[op] = hashes;
}

void ChangeDetector::watch(mlir::Pass &pass, Operation *op,
                           llvm::function_ref<void()> run) {
  mlir::detail::PassExecutionState &state = (pass.*StateAccess::stateOf)();
  if (pass.getName() == "mlir::detail::OpToOpPassAdaptor") {
    size_t changesBefore = outwardChanges;
    run();
    if (outwardChanges == changesBefore && llvm::isa<mlir::ModuleOp>(op)) {
      // The analyses of the module are stale all the same.
      state.analysisManager.invalidate(state.preservedAnalyses);
      state.preservedAnalyses.preserveAll();
    }
    return;
  }

  // A module is cut into parts only for passes that rewrite most of it.
  if (llvm::isa<mlir::ModuleOp>(op) && op->getParentOp()) {
    ++outwardChanges;
    run();
    std::scoped_lock lock(known.mutex);
    return known.byOp.clear();
  }

  OpHashes before = recall(op);
  run();
  if (state.irAndPassFailed.getInt())
    return;
  AddressHash after(op);
  remember(op, after, /*hasChanged=*/after.whole != before.whole);
  if (after.whole == before.whole)
    state.preservedAnalyses.preserveAll();
  if (after.outward != before.outward)
    ++outwardChanges;
}
