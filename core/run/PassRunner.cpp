#include "core/run/PassRunner.h"

#include "core/run/Crash.h"

#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Pass/Pass.h"
#include "mlir/Pass/PassInstrumentation.h"

#include <mutex>

using namespace pipeline_run;
using mlir::Operation;

static bool canAnchor(Operation *op) {
  return op->hasTrait<mlir::OpTrait::IsIsolatedFromAbove>();
}

template <typename Visit>
static void forEachChild(Operation *parent, Visit visit) {
  for (mlir::Region &region : parent->getRegions())
    for (Operation &child : region.getOps())
      visit(&child);
}

SmallVector<Operation *>
pipeline_run::findAnchored(Operation *root, ArrayRef<const Scope *> anchors) {
  SmallVector<Operation *> selected{root};
  for (const Scope *anchor : anchors)
    for (Operation *parent : std::exchange(selected, {}))
      forEachChild(parent, [&](Operation *child) {
        if (anchor->name == "any"
                ? canAnchor(child)
                : child->getName().getStringRef() == anchor->name)
          selected.push_back(child);
      });
  return selected;
}

/// Adds `op` if the pass can run on it, and else the outermost such ops in it.
static void findTargets(Operation *op, const PassEntry &pass,
                        SmallVector<Operation *> &targets) {
  if (op->getNumRegions() > 0 && canAnchor(op) &&
      pass.canRunOn(*op->getRegisteredInfo()))
    targets.push_back(op);
  else
    forEachChild(op,
                 [&](Operation *child) { findTargets(child, pass, targets); });
}

void PassRunner::loadDialects(ArrayRef<Step> steps) {
  mlir::DialectRegistry needed;
  llvm::StringSet<> seen;
  for (const Step &step : steps) {
    if (step.kind != Step::Kind::Pass || !seen.insert(step.summary()).second)
      continue;
    mlir::OpPassManager manager("builtin.module",
                                mlir::OpPassManager::Nesting::Implicit);
    std::string ignored;
    if (succeeded(step.pass->addTo(manager, step.optionsText, ignored)))
      manager.getDependentDialects(needed);
  }
  program.context().appendDialectRegistry(needed);
  for (StringRef dialect : needed.getDialectNames())
    program.context().getOrLoadDialect(dialect);
}

namespace {
struct SignalStackInstrumentation : mlir::PassInstrumentation {
  void runBeforePass(mlir::Pass *, Operation *) override {
    prepareThreadForCrash();
  }
};
} // namespace

/// Code outside functions would be missed, and printing would show the split.
bool PassRunner::isWorthSplitting(Operation *op) const {
  constexpr unsigned minFunctions = 8;
  auto module = llvm::dyn_cast<mlir::ModuleOp>(op);
  if (!module || printIR || !op->getContext()->isMultithreadingEnabled() ||
      !llvm::hasNItemsOrMore(module.getOps(), minFunctions))
    return false;
  return llvm::all_of(module.getOps(), [](Operation &child) {
    if (llvm::isa<mlir::FunctionOpInterface>(child))
      return canAnchor(&child);
    return llvm::isa<mlir::SymbolOpInterface>(child) &&
           llvm::all_of(child.getRegions(), std::mem_fn(&mlir::Region::empty));
  });
}

static std::string spell(mlir::Pass &pass) {
  std::string text;
  llvm::raw_string_ostream os(text);
  pass.printAsTextualPipeline(os);
  return text;
}

LogicalResult PassRunner::addSplit(const Step &step,
                                   mlir::OpPassManager &manager,
                                   std::string &reason) {
  // Only with default options: one such as a limit on rewrites would be shared
  // out.
  auto isLocal = [](const ContractPtr &contract) {
    return contract && contract->functionLocal;
  };
  if (!step.pass->isPipeline())
    return step.pass->addTo(isLocal(step.contract) && step.options.empty() &&
                                    step.pass->anchor().empty()
                                ? manager.nestAny()
                                : manager,
                            step.optionsText, reason);

  // A pipeline can be taken apart if its passes can be rebuilt from their text.
  mlir::OpPassManager whole("builtin.module",
                            mlir::OpPassManager::Nesting::Implicit);
  if (!step.contract || !step.contract->functionLocal ||
      failed(step.pass->addTo(whole, step.optionsText, reason)))
    return step.pass->addTo(manager, step.optionsText, reason);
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

mlir::PassManager *PassRunner::managerFor(const Step &step, StringRef outer,
                                          StringRef inner, bool splits) {
  std::unique_ptr<mlir::PassManager> &manager =
      managers[{&step, outer, inner, splits}];
  if (manager)
    return manager.get();
  manager = std::make_unique<mlir::PassManager>(
      &program.context(), outer, mlir::OpPassManager::Nesting::Implicit);
  manager->addInstrumentation(std::make_unique<SignalStackInstrumentation>());
  std::string reason;
  if (failed(splits ? addSplit(step, *manager, reason)
                    : step.pass->addTo(inner.empty() ? *manager
                                                     : manager->nest(inner),
                                       step.optionsText, reason)) ||
      (printIR && failed(mlir::applyPassManagerCLOptions(*manager)))) {
    mlir::emitError(program.module().getLoc())
        << "cannot build a pass manager for '" << step.name << "' " << reason;
    return nullptr;
  }
  return manager.get();
}

LogicalResult PassRunner::run(const Step &step, unsigned &runs) {
  if (step.scopesOf(Scope::Kind::Fixpoint).empty())
    managers.clear();
  SmallVector<Operation *> targets;
  for (Operation *op :
       findAnchored(program.module(), step.scopesOf(Scope::Kind::Anchor)))
    findTargets(op, *step.pass, targets);
  runs = targets.size();

  // Siblings of one name are run in parallel, by a manager on their parent.
  llvm::DenseSet<std::pair<Operation *, mlir::OperationName>> done;
  for (Operation *target : targets) {
    Operation *parent = target->getParentOp();
    bool nests = parent && canAnchor(parent);
    if (nests && !done.insert({parent, target->getName()}).second)
      continue;
    Operation *root = nests ? parent : target;
    mlir::PassManager *manager =
        managerFor(step, root->getName().getStringRef(),
                   nests ? target->getName().getStringRef() : "",
                   !nests && isWorthSplitting(root));
    if (!manager || failed(manager->run(root)))
      return failure();
  }
  return success();
}

HostAccessGuard::HostAccessGuard(mlir::MLIRContext &context, Registry &registry)
    : context(context) {
  context.registerActionHandler(
      [&registry, lock = std::make_shared<std::mutex>()](
          function_ref<void()> proceed, const mlir::tracing::Action &action) {
        if (const auto *execution =
                llvm::dyn_cast<mlir::PassExecutionAction>(&action)) {
          StringRef name = execution->getPass().getArgument();
          std::scoped_lock exclusive(*lock);
          if (ContractPtr contract = registry.findContract(name);
              contract && contract->hostAccess) {
            mlir::emitError(execution->getOp()->getLoc())
                << "'" << name
                << "' starts programs or writes files, which needs "
                   "--allow-host-access";
            return;
          }
        }
        proceed();
      });
}
