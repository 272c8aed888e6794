#include "core/run/PassRunner.h"

#include "core/run/FunctionLocal.h"
#include "core/run/Separation.h"

#include "mlir/Pass/Pass.h"

#include <spdlog/spdlog.h>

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

void pipeline_run::loadDialects(ArrayRef<Step> steps,
                                mlir::MLIRContext &context) {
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
  context.appendDialectRegistry(needed);
  for (StringRef dialect : needed.getDialectNames())
    context.getOrLoadDialect(dialect);
}

namespace {
/// Ends a nested pipeline, and tells the program that the step has finished
/// with its op, or with the ops in a part.
struct NoteFinishedPass
    : mlir::PassWrapper<NoteFinishedPass, mlir::OperationPass<>> {
  MLIR_DEFINE_EXPLICIT_INTERNAL_INLINE_TYPE_ID(NoteFinishedPass)

  NoteFinishedPass(Program &program, bool isOnPart)
      : program(program), isOnPart(isOnPart) {}

  void runOnOperation() override {
    if (isOnPart)
      forEachChild(getOperation(),
                   [&](Operation *child) { program.noteFinished(child); });
    else
      program.noteFinished(getOperation());
    // Spares the op a second verification.
    markAllAnalysesPreserved();
  }

  Program &program;
  bool isOnPart;
};
} // namespace

LogicalResult PassRunner::fill(mlir::PassManager &manager, const Step &step,
                               Reach reach, StringRef inner, bool isOnProgram) {
  // MLIR merges neighbouring nests of one name.
  auto nest = [&]() -> mlir::OpPassManager & {
    return reach == Reach::Functions ? manager.nestAny() : manager.nest(inner);
  };
  std::string reason;
  if (failed(reach == Reach::Functions
                 ? addPerFunction(step, registry, manager, reason)
                 : step.pass->addTo(reach == Reach::Root ? manager : nest(),
                                    step.optionsText, reason)) ||
      (printIR && failed(mlir::applyPassManagerCLOptions(manager))))
    return mlir::emitError(program.module().getLoc())
           << "cannot build a pass manager for '" << step.name << "' "
           << reason;
  if (isOnProgram && reach != Reach::Root && !printIR)
    nest().addPass(
        std::make_unique<NoteFinishedPass>(program, reach == Reach::Parts));
  return success();
}

LogicalResult PassRunner::runOn(const Step &step, Operation *root, Reach reach,
                                StringRef inner) {
  StringRef outer = root->getName().getStringRef();
  bool isOnProgram = root == program.module();
  std::unique_ptr<mlir::PassManager> &manager =
      managers[{&step, outer, reach, inner, isOnProgram}];
  if (!manager) {
    manager = std::make_unique<mlir::PassManager>(
        &program.context(), outer, mlir::OpPassManager::Nesting::Implicit);
    if (failed(fill(*manager, step, reach, inner, isOnProgram)))
      return failure();
  }
  return manager->run(root);
}

LogicalResult PassRunner::runOnWhole(const Step &step, Operation *target) {
  // The printed IR would show the pieces.
  if (printIR)
    return runOn(step, target, Reach::Root);
  if (target == program.module())
    if (std::optional<Cut> cut = chooseParts(step, program)) {
      spdlog::debug("step {} runs on {} parts of the module", step.number,
                    cut->sizes.size());
      return runOnParts(step, program.module(), *cut, [&] {
        return runOn(step, target, Reach::Parts,
                     mlir::ModuleOp::getOperationName());
      });
    }
  bool perFunction = program.context().isMultithreadingEnabled() &&
                     canRunPerFunction(step, target);
  return runOn(step, target, perFunction ? Reach::Functions : Reach::Root);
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
    if (failed(nests ? runOn(step, parent, Reach::NamedChildren,
                             target->getName().getStringRef())
                     : runOnWhole(step, target)))
      return failure();
  }
  return success();
}
