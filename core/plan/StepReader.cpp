#include "core/plan/StepReader.h"

#include "core/plan/Options.h"

#include "mlir/Pass/PassManager.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

using namespace pipeline_run;

LogicalResult StepReader::readPass(Step &step, const Node &name,
                                   const Node &options) {
  step.pass = registry.findPass(name.text);
  if (!step.contract)
    step.contract = registry.findContract(name.text);
  if (!step.pass) {
    if (!step.contract || step.contract->unneeded.empty())
      names.reportUnknownPass(name);
    else if (isEnabled)
      diagnostics
          .warning(name.place,
                   "'" + name.text + "' isn't needed, and is skipped")
          .note(step.contract->unneeded);
    return failure();
  }
  // A plugin has brought a retired name back.
  if (step.contract &&
      !(step.contract->retired + step.contract->unneeded).empty())
    step.contract = nullptr;

  LogicalResult placed = names.checkPlacement(step);
  if (succeeded(resolveOptions(step, options, isEnabled ? &parameters : nullptr,
                               registry, diagnostics)) &&
      succeeded(placed) && isEnabled)
    tryOut(step);
  return success();
}

/// Lets MLIR have the last word on the options, and sees what it would run.
void StepReader::tryOut(const Step &step) {
  std::string passes = step.name, reason;
  llvm::raw_string_ostream os(passes);
  // A tool's pipeline likely holds the passes that ours of its name does.
  const PassEntry *ours =
      step.tool() ? registry.engine().findPass(step.name) : step.pass;
  bool isPipeline = ours && ours->isPipeline();
  if (isPipeline || (!step.tool() && !step.options.empty())) {
    mlir::OpPassManager manager(ours->anchor().empty() ? "builtin.module"
                                                       : ours->anchor(),
                                mlir::OpPassManager::Nesting::Implicit);
    bool isAdded = succeeded(
        ours->addTo(manager, step.tool() ? "" : step.optionsText, reason));
    if (!isAdded && !step.tool()) {
      diagnostics.error(step.place, "'" + step.name + "' refuses its options")
          .note(reason);
      return;
    }
    if (isAdded && isPipeline)
      manager.printAsTextualPipeline(os << ' ');
  }
  if (!isPipeline && !step.optionsText.empty())
    if (ContractPtr builtIn = registry.findContract(step.name);
        builtIn && builtIn->runsPasses)
      os << ' ' << step.optionsText;
  if (!allowsHostAccess)
    (void)names.checkNoHostAccess(passes, step);
}

LogicalResult StepReader::readTransform(Step &step, const Node &file,
                                        const Node &entry,
                                        DefaultEntry fallback,
                                        llvm::function_ref<SourcePtr()> load) {
  warnIfAnchored(step);
  std::optional<Node> sequence = parameters.substitute(entry);
  if (!isEnabled || !sequence ||
      (!sequence->isNull() &&
       failed(expectScalar(*sequence, "'entry'", diagnostics))))
    return failure();
  // Lighthouse puts a generator's name and options after the file.
  if (llvm::Regex(R"(\.py($|[[{ ]))").match(file.text)) {
    diagnostics
        .error(file.place,
               "a transform must be an MLIR file; a recipe cannot run Python")
        .note("print the schedule to a .mlir file, and name that");
    return failure();
  }
  step.argument = StringRef(sequence->text).ltrim('@');
  step.schedule = load();
  if (!step.schedule ||
      failed(resolveEntry(step, fallback, registry.dialects(), diagnostics)))
    return failure();
  // A schedule names passes in strings. The runner stops any that this misses.
  bool inString = false;
  for (StringRef part : llvm::split(step.schedule->text(), '"'))
    if (std::exchange(inString, !inString) && !allowsHostAccess &&
        failed(names.checkNoHostAccess(part, step)))
      return failure();
  return success();
}

LogicalResult StepReader::readRequire(Step &step, const Node &written,
                                      const Place &place) {
  warnIfAnchored(step);
  std::optional<Node> map = parameters.substitute(written);
  if (!map || failed(expectMap(*map, "'require'", diagnostics)) ||
      failed(
          expectKeys(*map, {"only", "none", "some"}, "'require'", diagnostics)))
    return failure();
  step.requirement.place = place;
  if (const Node *only = map->find("only"); only && !only->isNull())
    step.requirement.only = readOps(*only, "'only'");
  if (const Node *none = map->find("none"))
    step.requirement.none = readOps(*none, "'none'");
  if (const Node *some = map->find("some"))
    step.requirement.some = readOps(*some, "'some'");
  if (map->entries.empty())
    diagnostics.error(place, "this 'require' asserts nothing")
        .note("give it 'only', 'none' or 'some'");
  return success();
}

OpPatterns StepReader::readOps(const Node &node, const Twine &what) {
  OpPatterns patterns = readPatterns(node, what, diagnostics);
  names.checkPatterns(patterns);
  return patterns;
}

/// Says that `step` works on the whole module, if it stands under an anchor.
static bool reportAnchor(const Step &step, Severity severity, StringRef clause,
                         Diagnostics &diagnostics) {
  SmallVector<const Scope *> anchors = step.scopesOf(Scope::Kind::Anchor);
  if (!anchors.empty())
    diagnostics
        .emit(severity, step.place,
              "'" + step.name + "' works on the whole module, " + clause +
                  " '" + anchors.back()->name + "'")
        .note("move it out of this anchor", anchors.back()->place);
  return !anchors.empty();
}

LogicalResult StepReader::checkUnanchored(const Step &step) {
  return failure(reportAnchor(step, Severity::Error, "so it cannot run under",
                              diagnostics));
}

void StepReader::warnIfAnchored(const Step &step) {
  if (isEnabled)
    reportAnchor(step, Severity::Warning, "and not on each", diagnostics);
}
