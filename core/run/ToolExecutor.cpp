// Steps that follow each other whatever the IR holds form a batch. At its first
// step the tool is started for all of them, with the pipeline that a user would
// type:
//
//   tool --pass-pipeline='builtin.module(a,func.func(b))' input.mlir
//
// For an observer, or to find the step that has failed, markers go between the
// steps, and the tool dumps the IR before each:
//
//   builtin.module(print-op-stats,a,print-op-stats,func.func(b))
//
// A tool that lacks the marker pass is then started for each step.

#include "core/run/ToolExecutor.h"

#include "core/tool/DumpFolder.h"
#include "core/tool/Tool.h"

#include "llvm/ADT/StringExtras.h"

#include <csignal>
#include <cstring>

using namespace pipeline_run;
using Syntax = ForeignIR::Syntax;

static std::string nestUnder(ArrayRef<std::string> anchors, std::string text) {
  for (const std::string &anchor : llvm::reverse(anchors))
    text = (Twine(anchor) + "(" + text + ")").str();
  return text;
}

static std::string pipelineTextOf(const Step &step) {
  Tool &tool = *step.tool();
  std::vector<std::string> anchors = step.namesOf(Scope::Kind::Anchor);
  std::string own =
      tool.nestingOf(step.name, anchors.empty() ? "builtin.module"
                                                : StringRef(anchors.back()))
          .str();
  if (own.empty())
    return nestUnder(anchors, step.summary());
  // As in our own engine, the pass also reaches the ops of inner modules.
  std::string nested = nestUnder(own, step.summary()), text = nested;
  text += "," + nestUnder({"builtin.module"}, nested);
  if (own != "gpu.module" && llvm::is_contained(tool.help().dialects, "gpu"))
    text += "," + nestUnder({"gpu.module"}, nested);
  return nestUnder(anchors, text);
}

static std::string pipelineFlag(ArrayRef<std::string> elements) {
  return "--pass-pipeline=builtin.module(" + llvm::join(elements, ",") + ")";
}

static bool allowsMarkers(ArrayRef<Step> batch) {
  const Tool &tool = *batch.front().tool();
  return tool.help().passes.contains(markerPass) && !tool.printsIR() &&
         llvm::none_of(batch, [](const Step &step) {
           return StringRef(step.summary()).contains(markerPass);
         });
}

/// The time of `step`, from its rows in the tool's report. After the row of a
/// single pass come those of the pipelines that it has started itself.
static Interval timeOf(const Step &step, ArrayRef<Interval> rows,
                       double startMs) {
  Interval time{startMs};
  for (const Interval &row :
       step.pass->isPipeline() ? rows : rows.take_front()) {
    time.wallMs += row.wallMs;
    time.cpuMs += row.cpuMs;
  }
  return time;
}

/// Sets the outcome and complaint of the step at which `process` has ended.
/// Returns the IR that it has printed, if all went well.
static std::optional<StringRef> judge(const ProcessResult &process,
                                      std::string &messages,
                                      StepOutcome &outcome,
                                      std::string &complaint) {
  StringRef output = process.output->getBuffer();
  std::optional<size_t> start = findModule(output);
  if (process.succeeded() && start) {
    messages += output.take_front(*start);
    return output.substr(*start);
  }
  outcome.status = process.signal ? ExitStatus::Crashed : ExitStatus::Failed;
  if (process.signal)
    outcome.crash = StringRef(strsignal(process.signal)).lower();
  else if (process.succeeded())
    complaint =
        "printed no MLIR module, but " +
        (output.trim().empty()
             ? "nothing"
             : quoteYaml(output.ltrim().split('\n').first.take_front(60)));
  else if (!StringRef(messages).contains("error: "))
    complaint = process.describeEnd();
  return std::nullopt;
}

ArrayRef<Step> ToolExecutor::batchFrom(const Step &first) const {
  auto branchesOf = [](const Step &step) {
    return llvm::make_filter_range(
        step.scopes, [](const auto &scope) { return scope->dependsOnIR(); });
  };
  // Linux allows one argument 128 KiB.
  constexpr size_t maxText = 100'000, maxNestingText = 120;
  size_t text = 0;
  return ArrayRef(&first, options.steps.end())
      .take_while([&](const Step &step) {
        text += 3 * step.summary().size() + maxNestingText;
        return &step == &first ||
               (step.tool() == first.tool() && text < maxText &&
                llvm::equal(branchesOf(step), branchesOf(first)));
      });
}

/// Returns false, with one result for them all, if a step has failed.
bool ToolExecutor::runAtOnce(ArrayRef<Step> batch) {
  Tool &tool = *batch.front().tool();
  bool isLast = batch.end() == options.steps.end() && !options.isObserved &&
                batch.back().scopesOf(Scope::Kind::Fixpoint).empty();
  Syntax syntax = isLast ? options.output : Syntax::Generic;
  bool listsOps = isLast && options.wantsOpNames && allowsMarkers(batch);
  auto elements = llvm::map_to_vector(batch, pipelineTextOf);
  if (listsOps)
    elements.push_back(markerPass.str());
  std::vector<std::string> arguments{pipelineFlag(elements)};
  // Besides, the report shows whether the tool has got as far as the step.
  bool isTimed = batch.size() == 1;
  if (isTimed)
    arguments.emplace_back("--mlir-timing");

  double startMs = nowMs();
  ProcessResult process = given.feed(tool, syntax, arguments);
  std::vector<ToolSection> sections =
      splitAtMarkers(process.messages->getBuffer(), listsOps, isTimed);
  Result result{.isObserved = options.isObserved};
  for (const ToolSection &section : sections)
    result.messages += section.messages;
  result.outcome.time = timeOf(batch.front(), sections.front().times, startMs);
  if (std::optional<StringRef> output =
          judge(process, result.messages, result.outcome, result.complaint)) {
    result.ir = given.successor(tool, syntax, *output, process.output);
    if (sections.size() > 1)
      result.ir->opNames = std::move(sections.front().opNames);
  }
  StringRef messages = result.messages;
  if (isTimed && process.status != 0 && result.complaint.empty() &&
      sections.front().times.empty() && !messages.contains("failed to add"))
    result.complaint = given.inputName.empty()
                           ? "cannot read the IR that it is handed"
                           : "cannot read the input";
  // Some passes report an error and carry on.
  bool hasSucceeded =
      result.ir &&
      llvm::none_of(ToolMessages(messages).diagnostics,
                    [](const Diagnostic &diagnostic) {
                      return diagnostic.severity == Severity::Error;
                    });
  ready.resize(hasSucceeded ? batch.size() - 1 : 0);
  ready.push_back(std::move(result));
  return hasSucceeded;
}

/// Returns false, with no results, if the tool has not reached the first step.
bool ToolExecutor::runWithMarkers(ArrayRef<Step> batch, Program &program) {
  Tool &tool = *batch.front().tool();
  std::vector<std::string> elements;
  for (const Step &step : batch)
    llvm::append_values(elements, markerPass.str(), pipelineTextOf(step));
  double startMs = nowMs();
  std::vector<std::string> arguments{pipelineFlag(elements), "--mlir-timing",
                                     "--mlir-print-ir-before=" +
                                         markerPass.str()};
  DumpFolder folder(tool);
  folder.addFlagTo(arguments);
  ProcessResult process = given.feed(tool, Syntax::Generic, arguments);
  std::vector<ToolSection> all = splitAtMarkers(process.messages->getBuffer(),
                                                batch.size(), /*isTimed=*/true);
  std::shared_ptr<const void> dumps =
      folder ? folder.read(all) : process.messages;
  if (all.size() == 1 ||
      llvm::any_of(llvm::drop_end(all), [](const ToolSection &section) {
        return section.dumpedIR.empty();
      }))
    return false;

  auto dumpOf = [&](const ToolSection &section) {
    return given.successor(tool, Syntax::Generic, section.dumpedIR, dumps);
  };
  program.receive(dumpOf(all.front()), /*isUnchanged=*/true);
  all[1].messages.insert(0, all.front().messages);
  for (auto [step, section] : llvm::zip(batch, llvm::drop_begin(all))) {
    Result &result = ready.emplace_back();
    result.isObserved = true;
    result.messages = std::move(section.messages);
    result.outcome.time = timeOf(step, section.times, startMs);
    startMs += result.outcome.time->wallMs;
    if (&section != &all.back())
      result.ir = dumpOf(section);
    else if (std::optional<StringRef> output = judge(
                 process, result.messages, result.outcome, result.complaint))
      result.ir =
          given.successor(tool, Syntax::Generic, *output, process.output);
  }
  return true;
}

void ToolExecutor::runBatch(ArrayRef<Step> batch, Program &program) {
  given = program.handOver();
  std::optional<Result> failure;
  if (!options.isObserved) {
    if (runAtOnce(batch) || batch.size() == 1)
      return;
    failure = std::move(ready.front());
    ready.clear();
  }

  // The dumps are all held in memory.
  constexpr size_t maxDumpedBytes = size_t{512} << 20;
  ArrayRef<Step> marked =
      batch.take_front(1 + maxDumpedBytes / (given.bytes.size() + 1));
  if (!allowsMarkers(marked) || !runWithMarkers(marked, program)) {
    // The next step is the first of a batch again.
    runAtOnce(batch.take_front());
  } else if (failure && !failure->ir && ready.size() == batch.size() &&
             ready.back().ir) {
    failure->complaint = "fails on the steps from here to " +
                         batch.back().label() +
                         ", but not when it prints the IR between them";
    ready = {std::move(*failure)};
  }
}

StepOutcome ToolExecutor::execute(const Step &step, Program &program,
                                  Next next) {
  if (!step.tool())
    return next();
  if (ready.empty())
    runBatch(batchFrom(step), program);
  Result result = std::move(ready.front());
  ready.pop_front();

  program.reportMessages(result.messages, given);
  if (!result.complaint.empty())
    lastComplaint =
        "the tool '" + step.tool()->program().str() + "' " + result.complaint;
  if (result.ir)
    program.receive(std::move(*result.ir));
  if (result.ir && options.isObserved && failed(program.look()))
    result.outcome.status = ExitStatus::Failed;
  return result.outcome;
}
