#include "passes/deallocate/placement/Diagnose.h"

#include "mlir/Dialect/MemRef/IR/MemRef.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace mlir;

namespace pipeline_run::deallocate {

/// The declaration that says what is assumed about `op` without one.
static std::string assumedEffects(Operation *op) {
  SmallVector<StringRef> words;
  if (llvm::any_of(op->getOperands(), isBuffer))
    words = {"read", "write"};
  if (op->getNumRegions() != 0)
    words.push_back("loops");
  std::string text =
      "[" + (words.empty() ? "none" : llvm::join(words, ", ")) + "]";
  if (llvm::any_of(op->getResults(), isBuffer))
    text += "  # its result is never freed: say 'alloc' if it is a new "
            "buffer, or 'view'";
  return text;
}

LogicalResult diagnoseUnknownOps(const ModulePlacement &module, bool asError) {
  llvm::MapVector<OperationName, Operation *> firstOfKind;
  for (const FunctionInfo &function : module.functions)
    for (const Statement &statement : function.analysis->graph.statements)
      if (statement.effects.assumed)
        firstOfKind.try_emplace(statement.op->getName(), statement.op);
  if (firstOfKind.empty())
    return success();

  Location loc = firstOfKind.front().second->getLoc();
  InFlightDiagnostic diagnostic = asError ? emitError(loc) : emitWarning(loc);
  diagnostic << "unknown memory effects: ";
  llvm::interleaveComma(firstOfKind, diagnostic, [&](auto &entry) {
    diagnostic << "'" << entry.first << "'";
  });
  if (!asError)
    diagnostic << "; assuming that each reads and writes its buffers while it "
                  "runs, and that its results may alias them";
  Diagnostic &remedy = diagnostic.attachNote();
  remedy << "declare what they do in the options of 'deallocate':\n  effects:";
  for (auto [name, op] : firstOfKind)
    remedy << "\n    " << name << ": " << assumedEffects(op);
  for (auto [name, op] : llvm::drop_begin(firstOfKind))
    diagnostic.attachNote(op->getLoc()) << "first use of '" << name << "'";
  return failure(asError);
}

/// The allocations and calls that may have made the buffer of `root`.
static SmallVector<Root *> allocationsOf(Root *root) {
  SetVector<Root *> reached;
  reached.insert(root);
  for (unsigned next = 0; next < reached.size(); ++next)
    reached.insert_range(reached[next]->sources);
  return llvm::filter_to_vector(reached, [](Root *source) {
    return source->effect() && mayHold(source->effect()->fresh);
  });
}

static void warnAboutLeaks(const FunctionInfo &function) {
  const Roots &roots = function.analysis->roots;
  DenseSet<const Statement *> warned;
  auto warn = [&](Root *allocation, Operation *culprit, StringRef reason) {
    bool freedByInput =
        llvm::any_of(allocation->value.getUsers(), [&](Operation *user) {
          return isa<memref::DeallocOp>(user) &&
                 user->getBlock() == allocation->block();
        });
    if (allocation->aliasClass->settled || freedByInput ||
        !warned.insert(allocation->statement).second)
      return;
    InFlightDiagnostic warning = emitWarning(
        allocation->value.getLoc(),
        "this buffer may leak: it escapes, so it cannot be freed safely");
    warning.attachNote(culprit->getLoc())
        << "'" << culprit->getName() << "' " << reason
        << "; free the buffer yourself, and mark its allocation and the free "
           "'bufferization.manual_deallocation'";
  };

  for (const auto &[escape, when] : function.placement->leaks)
    if (mayHold(when->truth))
      for (Root *allocation : allocationsOf(escape.root))
        warn(allocation, escape.op, escape.reason);
  for (const Root &root : roots.all)
    if (root.aliasClass->untrackedAt && root.effect() &&
        mayHold(root.effect()->fresh))
      warn(roots.of(root.value), root.aliasClass->untrackedAt,
           "has no way to pass on whether it is still to be freed");
}

static LogicalResult checkManualFrees(const Placement &placement) {
  bool valid = true;
  for (const Placement::ManualFree &free : placement.manualFrees) {
    if (free.isWrong->truth != Truth::True)
      continue;
    valid = false;
    InFlightDiagnostic error =
        emitError(free.op->getLoc())
        << "'" << free.op->getName()
        << "' frees under manual deallocation a buffer that is freed "
           "automatically";
    for (Root *allocation : allocationsOf(free.root))
      error.attachNote(allocation->value.getLoc())
          << "mark this allocation 'bufferization.manual_deallocation' too, or "
             "remove the mark from the free";
  }
  return success(valid);
}

LogicalResult diagnoseFrees(const ModulePlacement &module) {
  bool valid = true;
  for (const FunctionInfo &function : module.functions) {
    warnAboutLeaks(function);
    valid &= succeeded(checkManualFrees(*function.placement));
  }
  return success(valid);
}

} // namespace pipeline_run::deallocate
