#include "core/run/FunctionLocal.h"

#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Pass/Pass.h"

using namespace pipeline_run;
using mlir::Operation;

static bool consistsOfFunctions(Operation *op) {
  constexpr unsigned minFunctions = 8;
  auto module = llvm::dyn_cast<mlir::ModuleOp>(op);
  if (!module || !llvm::hasNItemsOrMore(module.getOps(), minFunctions))
    return false;
  return llvm::all_of(module.getOps(), [](Operation &child) {
    if (llvm::isa<mlir::FunctionOpInterface>(child))
      return child.hasTrait<mlir::OpTrait::IsIsolatedFromAbove>();
    return llvm::isa<mlir::SymbolOpInterface>(child) &&
           llvm::all_of(child.getRegions(), std::mem_fn(&mlir::Region::empty));
  });
}

static bool isLocal(const ContractPtr &contract) {
  return contract && contract->functionLocal;
}

bool pipeline_run::canRunPerFunction(const Step &step, Operation *op) {
  // Only with default options: a limit on rewrites, say, would be shared out.
  bool isPlainPass = step.options.empty() && step.pass->anchor().empty();
  return isLocal(step.contract) && (isPlainPass || step.pass->isPipeline()) &&
         consistsOfFunctions(op);
}

static std::string spell(mlir::Pass &pass) {
  std::string text;
  llvm::raw_string_ostream os(text);
  pass.printAsTextualPipeline(os);
  return text;
}

LogicalResult pipeline_run::addPerFunction(const Step &step, Registry &registry,
                                           mlir::OpPassManager &manager,
                                           std::string &reason) {
  if (!step.pass->isPipeline())
    return step.pass->addTo(manager.nestAny(), step.optionsText, reason);

  // The contract of a pipeline promises that its passes can be rebuilt from
  // their text.
  mlir::OpPassManager whole("builtin.module",
                            mlir::OpPassManager::Nesting::Implicit);
  if (failed(step.pass->addTo(whole, step.optionsText, reason)))
    return failure();
  for (mlir::Pass &pass : whole) {
    std::string text = spell(pass);
    mlir::OpPassManager withDefaults;
    const PassEntry *entry = registry.findPass(pass.getArgument());
    bool splits = entry && isLocal(registry.findContract(entry->name())) &&
                  succeeded(entry->addTo(withDefaults, "", reason)) &&
                  spell(*withDefaults.begin()) == text;
    llvm::raw_string_ostream errors(reason);
    if (failed(mlir::parsePassPipeline(
            text, splits ? manager.nestAny() : manager, errors)))
      return failure();
  }
  return success();
}
