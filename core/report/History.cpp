#include "core/report/History.h"

#include "mlir/IR/SymbolTable.h"

using namespace pipeline_run;

constexpr size_t maxSnapshots = 2000, maxFollowedOps = 10'000,
                 maxLinesPerDiff = 1000;

static size_t countOps(mlir::Operation &root) {
  size_t count = 0;
  root.walk([&](mlir::Operation *) { ++count; });
  return count;
}

static mlir::Attribute symbolName(mlir::Operation &op) {
  return op.getAttr(mlir::SymbolTable::getSymbolAttrName());
}

static std::map<std::string, size_t> countByDialect(Program &program) {
  // The inventory leaves out the module's own op.
  std::map<std::string, size_t> counts{{"builtin", 1}};
  for (const auto &[kind, count] : program.inventory().counts)
    if (!kind.isFeature())
      counts[kind.dialect().str()] += count;
  return counts;
}

void History::start(Program &program) {
  ignoredSymbols.clear();
  Snapshot *snapshot = append(nullptr);
  if (!snapshot)
    return;
  snapshot->opsByDialect = countByDialect(program);

  size_t followedOps = 0;
  for (mlir::Operation &op : program.module().getOps()) {
    if (followedOps < maxFollowedOps)
      followedOps += countOps(op);
    else if (mlir::Attribute name = symbolName(op))
      ignoredSymbols.insert(name);
  }
  ignoredSymbolCount += ignoredSymbols.size();
  text = print(program.module());
}

void History::beforeStep(const Step &step) {
  running = append(&step) ? std::optional(snapshots.size() - 1) : std::nullopt;
}

void History::afterStep(const Execution &execution, bool changed,
                        Program &program) {
  Snapshot *snapshot = execution.step.isPicked ? append(&execution.step)
                       : running               ? &snapshots[*running]
                                               : nullptr;
  if (!snapshot) {
    ++droppedExecutions;
    return;
  }
  snapshot->time = execution.time;
  snapshot->changed = changed;
  snapshot->failed = !execution.succeeded;
  if (snapshot->failed)
    return;
  snapshot->opsByDialect = countByDialect(program);
  if (!changed || !text || execution.step.kind == Step::Kind::LowerTo)
    return;

  std::optional<std::string> before =
      std::exchange(text, print(program.module()));
  if (!text)
    return;
  // A share of what is left, so that late steps get some lines too.
  snapshot->diff =
      diffIR(*before, *text, std::min(maxLinesPerDiff, linesLeftToKeep / 20));
  linesLeftToKeep -= std::min(linesLeftToKeep, snapshot->diff->lines.size());
}

void History::notePause(const Interval &pause) {
  pausedMs.emplace(pause.startMs, pausedMs.rbegin()->second + pause.wallMs);
}

Interval History::withoutPauses(const Interval &time) const {
  auto shift = [&](double ms) {
    // Rounding may put the end of a step just after the pause that follows it.
    constexpr double slackMs = 1e-6;
    return ms - std::prev(pausedMs.lower_bound(ms - slackMs))->second;
  };
  double start = shift(time.startMs);
  return {start, shift(time.startMs + time.wallMs) - start};
}

Snapshot *History::append(const Step *step) {
  return snapshots.size() < maxSnapshots ? &snapshots.emplace_back(step)
                                         : nullptr;
}

bool History::isIgnored(mlir::Operation &op) const {
  return !ignoredSymbols.empty() && ignoredSymbols.contains(symbolName(op));
}

std::optional<std::string> History::print(mlir::ModuleOp module) {
  SmallVector<mlir::Operation *> roots;
  if (ignoredSymbols.empty())
    roots.push_back(module);
  else
    for (mlir::Operation &op : module.getOps())
      if (!isIgnored(op))
        roots.push_back(&op);
  size_t ops = 0;
  for (mlir::Operation *root : roots)
    ops += countOps(*root);
  if (ops > opsLeftToPrint)
    return std::nullopt;
  opsLeftToPrint -= ops;

  // A local scope has no aliases, whose numbers would shift like values'.
  mlir::OpPrintingFlags flags;
  flags.assumeVerified().useLocalScope().elideLargeElementsAttrs();
  std::optional<mlir::AsmState> wholeModule;
  std::string printed;
  llvm::raw_string_ostream os(printed);
  for (mlir::Operation *root : roots) {
    // Any other op would number the whole module's values for itself.
    if (root->hasTrait<mlir::OpTrait::IsIsolatedFromAbove>())
      root->print(os, flags);
    else
      root->print(os, wholeModule ? *wholeModule
                                  : wholeModule.emplace(module, flags));
    os << '\n';
  }
  return printed;
}
