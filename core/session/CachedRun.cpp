// The key of the IR after step N is that of the IR before it, with the step
// added. So recipes that start alike share the keys of that start:
//
//   input ── a ──► k1 ── b ──► k2 ── c ──► k3
//                               └─── d ──► k3'   resumes from k2
//
// An entry holds the IR at a checkpoint, and all else that the steps up to it
// have brought about. Writing the IR can take longer than a step, so `pays`
// chooses among the checkpoints.

#include "core/session/CachedRun.h"

#include "core/ir/Image.h"
#include "core/plan/OptionFiles.h"
#include "core/report/Report.h"
#include "core/run/PassRunner.h"
#include "core/session/SideEffects.h"
#include "core/support/Cache.h"
#include "core/tool/Tool.h"

#include "llvm/ADT/StringExtras.h"

#include <spdlog/spdlog.h>

using namespace pipeline_run;

void pipeline_run::addOptionsToKey(const Invocation &invocation,
                                   CacheKey &key) {
  const ProgramOptions &program = invocation.options.program;
  for (bool flag : {program.allowUnregisteredDialects, program.remarks,
                    invocation.diagnostics.strict})
    key.add(Twine(flag));
}

bool pipeline_run::addStepToKey(const Step &step, const Step *previous,
                                Registry &registry, CacheKey &key) {
  for (const auto &scope : step.scopes) {
    bool goesOn = previous && llvm::is_contained(previous->scopes, scope);
    key.add(llvm::formatv("{0} {1} {2}", llvm::to_underlying(scope->kind),
                          scope->maxRounds, goesOn));
    key.add(scope->kind == Scope::Kind::Anchor
                ? scope->name
                : llvm::join(toStrings(scope->has), ","));
  }
  key.add(step.summary()).add(step.tool() ? "tool " + step.tool()->name() : "");
  if (step.schedule)
    key.add(step.schedule->text());
  // A contract can have the pass run on parts of the module.
  if (step.contract &&
      (step.contract->separable || step.contract->functionLocal))
    key.add(step.contract->source.str());
  if (step.lowering)
    for (const Step &pick : step.lowering->steps)
      addStepToKey(pick, nullptr, registry, key);

  // A plugin's pass may have no contract to say which options name files.
  std::vector<std::string> files = filesNamedByOptions(step, registry);
  for (const OptionValue &option : step.options)
    llvm::copy_if(
        option.values, std::back_inserter(files),
        [](StringRef value) { return llvm::sys::fs::is_regular_file(value); });
  for (const std::string &file : files)
    key.addFile(file);
  return !files.empty();
}

static std::string listDialects(mlir::MLIRContext &context) {
  return llvm::join(llvm::map_range(context.getLoadedDialects(),
                                    std::mem_fn(&mlir::Dialect::getNamespace)),
                    " ");
}

namespace {
class CachedRun : RunObserver {
public:
  CachedRun(const Plan &plan, Program &program, RunOptions given,
            Invocation &invocation)
      : plan(plan), program(program), options(std::move(given)),
        invocation(invocation), cache(*invocation.cache()),
        steps(options.steps.value_or(plan.steps)),
        effects(steps, invocation.diagnostics),
        recorder(steps, report, /*keepsHistory=*/false) {}

  ExitStatus run() {
    if (failed(program.look()))
      return ExitStatus::Failed;
    chainKeys();
    recorder.start(program);
    size_t skipped = resumeFromLongestPrefix();
    findEdit();

    options.steps = steps.drop_front(skipped);
    options.isResumed = skipped > 0;
    llvm::append_values(options.observers, &recorder,
                        static_cast<RunObserver *>(this));
    startMs = lastStoreMs = nowMs();
    ExitStatus status = runPlan(plan, program, options, invocation.registry(),
                                invocation.diagnostics);
    cache.prune();
    return status;
  }

private:
  /// The fields of an entry. The observers' states follow, and then the IR.
  enum Field { Effects, Dialects, ToolName, FirstState };

  void chainKeys() {
    mlir::MLIRContext &context = program.engineContext();
    loadDialects(plan.steps, context);
    resources = listResources(context);
    CacheKey key = cache.newKey("IR");
    addOptionsToKey(invocation, key);
    key.add(listDialects(context));
    if (const ForeignIR *text = program.foreignIR())
      key.add(text->inputName).add(text->bytes);
    else
      addModuleTo(key);
    for (RunObserver *observer : options.observers) {
      if (std::string own = *observer->cacheKey(); !own.empty()) {
        key.add(own);
        stateful.push_back(observer);
      }
    }

    keys.push_back(key);
    const Step *previous = nullptr;
    for (const Step &step :
         steps.take_front(countStepsWithoutHostAccess(plan, steps))) {
      // What a pass reads it may keep outside the IR, as a transform library.
      if (addStepToKey(step, std::exchange(previous, &step),
                       invocation.registry(), key))
        break;
      keys.push_back(key);
    }
  }

  /// An image is written by all threads, but holds only the names of resources.
  void addModuleTo(CacheKey &key) {
    std::vector<std::string> pieces;
    if (resources.empty())
      pieces = saveImage(program.module());
    if (pieces.empty())
      key.addPrinted([&](raw_ostream &os) { (void)program.writeBytecode(os); });
    for (const std::string &piece : pieces)
      key.add(piece);
  }

  size_t resumeFromLongestPrefix() {
    for (size_t count = keys.size() - 1; count > 0; --count) {
      std::optional<Cache::Entry> entry =
          isCheckpoint(steps, count) ? cache.load(keys[count]) : std::nullopt;
      if (!entry || failed(restoreIR(*entry)))
        continue;
      spdlog::debug("the cache has the result of step {}",
                    steps[count - 1].number);
      std::vector<CachedStep> skipped = effects.replay(entry->fields[Effects]);
      recorder.noteCached(skipped);
      const StringRef *state = &entry->fields[FirstState];
      for (RunObserver *observer : options.observers)
        observer->resume(skipped,
                         llvm::is_contained(stateful, observer) ? *state++ : "",
                         program);
      return count;
    }
    return 0;
  }

  LogicalResult restoreIR(const Cache::Entry &entry) {
    ArrayRef<StringRef> pieces =
        ArrayRef(entry.fields).drop_front(FirstState + stateful.size());
    mlir::MLIRContext &context = program.engineContext();
    for (StringRef dialect : llvm::split(entry.fields[Dialects], ' '))
      if (!context.getOrLoadDialect(dialect))
        return failure();
    if (StringRef name = entry.fields[ToolName]; name.consume_front("tool ")) {
      program.receive({ForeignIR::Syntax::Generic,
                       invocation.registry().findTool(name)->tool(),
                       pieces.front(), entry.file});
      return success();
    }
    mlir::OwningOpRef<mlir::ModuleOp> module = loadImage(pieces, context);
    if (!module)
      return failure();
    program.adopt(std::move(module));
    return success();
  }

  /// Finds where the steps part from those of the last run on this input.
  void findEdit() {
    CacheKey trailKey = CacheKey(keys.front()).add("the last run's keys");
    auto trail = llvm::map_to_vector(keys, std::mem_fn(&CacheKey::str));
    if (std::optional<Cache::Entry> last = cache.load(trailKey)) {
      if (llvm::equal(trail, last->fields))
        return;
      beforeEdit =
          std::ranges::mismatch(trail, last->fields).in1 - trail.begin() - 1;
    }
    cache.store(trailKey, llvm::to_vector_of<StringRef>(trail));
  }

  /// Whether to store the IR after `count` steps, at about that cost.
  bool pays(size_t count, double costMs) const {
    constexpr double unnoticedMs = 10, shareOfRun = 0.02;
    double savedMs = nowMs() - lastStoreMs;
    if (spentMs + costMs < unnoticedMs)
      return true;
    // What was edited is likely to be edited again, and so is the last step. A
    // run that prints its result has that stored by its caller.
    size_t next = count + 1;
    while (next < steps.size() && !isCheckpoint(steps, next))
      ++next;
    bool isLikelyNeeded = (count <= beforeEdit && beforeEdit < next) ||
                          next == steps.size() ||
                          (count == steps.size() && !options.output);
    return savedMs > 2 * costMs &&
           (isLikelyNeeded ||
            spentMs + costMs < shareOfRun * (nowMs() - startMs));
  }

  void atCheckpoint(const Step &last, Program &) override {
    constexpr double msPerEntry = 0.2, msPerOp = 0.001;
    size_t count = &last - steps.begin() + 1;
    if (count >= keys.size() || !effects.canBeReplayed() ||
        !pays(count, msPerEntry + msPerOp * program.opCount()))
      return;
    Stopwatch storing;
    store(count);
    spentMs += storing.elapsed().wallMs;
    lastStoreMs = nowMs();
  }

  void store(size_t count) {
    const ForeignIR *text = program.foreignIR();
    if (text ? text->syntax != ForeignIR::Syntax::Generic
             : &program.context() != &program.engineContext() ||
                   listResources(program.context()) != resources)
      return;
    recorder.finish();
    std::vector<std::string> fields{effects.save(recorder.summarize(count)),
                                    listDialects(program.engineContext()),
                                    text ? "tool " + text->tool->name().str()
                                         : ""};
    for (RunObserver *observer : stateful)
      fields.push_back(observer->saveState());
    std::vector<std::string> pieces =
        text ? std::vector{text->bytes.str()} : saveImage(program.module());
    if (pieces.empty())
      return;
    llvm::move(pieces, std::back_inserter(fields));
    cache.store(keys[count], llvm::to_vector_of<StringRef>(fields));
    spdlog::debug("the cache gets the result of step {}",
                  steps[count - 1].number);
  }

  const Plan &plan;
  Program &program;
  RunOptions options;
  Invocation &invocation;
  Cache &cache;
  ArrayRef<Step> steps;
  SideEffects effects;
  /// A later run may want a report, even if this one doesn't.
  Report report;
  Recorder recorder;

  /// Of the IR after 0, 1, 2... steps, for as long as it may be stored.
  std::vector<CacheKey> keys;
  std::map<std::string, const void *> resources;
  SmallVector<RunObserver *> stateful;
  /// How many steps come before the one that was edited, if one was.
  size_t beforeEdit = 0;
  double startMs = 0, lastStoreMs = 0, spentMs = 0;
};
} // namespace

ExitStatus pipeline_run::runWithCache(const Plan &plan, Program &program,
                                      RunOptions options,
                                      Invocation &invocation) {
  if (llvm::any_of(options.observers,
                   [](RunObserver *observer) { return !observer->cacheKey(); }))
    return runPlan(plan, program, options, invocation.registry(),
                   invocation.diagnostics);
  return CachedRun(plan, program, std::move(options), invocation).run();
}
