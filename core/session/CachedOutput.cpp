#include "core/session/CachedOutput.h"

#include "core/session/CachedRun.h"
#include "core/tool/Tool.h"

#include "llvm/ADT/StringExtras.h"

#include <spdlog/spdlog.h>

using namespace pipeline_run;

bool CachedOutput::isPossible(const Plan &plan, const CompileOptions &options,
                              const Invocation &invocation) {
  ArrayRef<Step> steps = options.steps.value_or(plan.steps);
  return invocation.cache() && options.splitMarker.empty() &&
         options.dumpFolder.empty() && !options.recordsHistory &&
         options.header.empty() && options.form != OutputForm::Shared &&
         countStepsWithoutHostAccess(plan, steps) == steps.size();
}

CachedOutput::CachedOutput(const Plan &plan, const CompileOptions &options,
                           const llvm::MemoryBuffer &input, Recorder &recorder,
                           Invocation &invocation)
    : steps(options.steps.value_or(plan.steps)), path(options.output),
      recorder(recorder), diagnostics(invocation.diagnostics),
      cache(*invocation.cache()), key(cache.newKey("output")),
      effects(steps, diagnostics) {
  addOptionsToKey(invocation, key);
  const Target &target = options.target;
  key.add(llvm::formatv("{0} {1} {2}", llvm::to_underlying(options.form),
                        steps.begin() - ArrayRef(plan.steps).begin(),
                        steps.size()));
  if (options.form > OutputForm::Bytecode)
    key.add(llvm::formatv("{0} {1} {2} {3}", target.triple, target.cpu,
                          target.features, target.optLevel));
  key.add(input.getBufferIdentifier()).add(input.getBuffer());

  // Even the steps that don't run decide which dialects are loaded.
  const Step *previous = nullptr;
  for (const Step &step : plan.steps) {
    addStepToKey(step, std::exchange(previous, &step), invocation.registry(),
                 key);
    key.add(step.place.fileAndLine());
  }
  key.add(plan.target ? llvm::join(toStrings(*plan.target->only), ",") : "any");

  // The checks depend on more of the recipes and contracts than the steps do.
  llvm::StringSet<> inKey{options.input};
  for (const Tool *tool : invocation.registry().tools())
    inKey.insert_range(tool->files());
  for (const std::string &file : invocation.files.filesRead())
    if (!inKey.contains(file))
      key.addFile(file);
}

std::optional<LogicalResult> CachedOutput::recall() {
  std::optional<Cache::Entry> entry = cache.load(key);
  if (!entry)
    return std::nullopt;
  spdlog::debug("the cache has the output");
  recorder.noteCached(effects.replay(entry->fields[0]));
  return writeFile(path, diagnostics, entry->fields[1]);
}

LogicalResult CachedOutput::writeAndStore(
    function_ref<LogicalResult(llvm::raw_pwrite_stream &)> print) {
  SmallVector<char, 0> bytes;
  llvm::raw_svector_ostream os(bytes);
  if (failed(print(os)))
    return failure();
  if (effects.canBeReplayed()) {
    recorder.finish();
    cache.store(key,
                {effects.save(recorder.summarize(steps.size())), os.str()});
    cache.prune();
  }
  return writeFile(path, diagnostics, os.str());
}
