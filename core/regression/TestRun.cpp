#include "core/regression/TestRun.h"

#include "core/execution/Compare.h"
#include "core/regression/Baseline.h"
#include "core/regression/OutputChecks.h"
#include "core/regression/Reference.h"
#include "core/support/Files.h"
#include "core/support/Text.h"

#include "llvm/ADT/MapVector.h"

#include <deque>

namespace pipeline_run {
namespace {

/// Announces each step, and adds up its executions.
class StepTimer : public RunObserver {
public:
  explicit StepTimer(const TestOptions &options) : options(options) {}

  void beforeStep(const Step &step, Program &) override {
    options.announce("in " + step.label() + " at " + step.place.fileAndLine());
  }

  LogicalResult afterStep(const Execution &execution, Program &) override {
    if (!execution.step.isPicked)
      times[&execution.step] += execution.time;
    return success();
  }

  std::vector<StepTime> getTimes() const {
    std::vector<StepTime> steps;
    for (const auto &[step, time] : times)
      steps.push_back({step->number, step->name, time.wallMs, time.cpuMs});
    return steps;
  }

private:
  const TestOptions &options;
  llvm::MapVector<const Step *, Interval> times;
};

/// A `run` expectation, and what follows its function through the steps.
struct WatchedRun {
  explicit WatchedRun(const RunExpectation &expected)
      : expected(expected), entry(expected.entry), reference(expected.entry) {}

  const RunExpectation &expected;
  Entry entry;
  Reference reference;
};

bool mentions(const Diagnostic &diagnostic, StringRef text) {
  return StringRef(diagnostic.message).contains(text) ||
         llvm::any_of(diagnostic.notes, [&](const Diagnostic &note) {
           return mentions(note, text);
         });
}

uint64_t getFigure(const HeapUse &heap, HeapExpectation::Figure figure) {
  switch (figure) {
  case HeapExpectation::Figure::LeakedBytes:
    return heap.leakedBytes;
  case HeapExpectation::Figure::PeakBytes:
    return heap.peakBytes;
  case HeapExpectation::Figure::Allocations:
    return heap.allocations;
  }
  llvm_unreachable("unknown heap figure");
}

std::optional<Plan> planTest(const TestCase &test, Loader &loader,
                             const Environment &environment) {
  PlanOptions options = environment.planOptions;
  llvm::erase_if(options.settings, [&](const Node::Entry &setting) {
    return test.with.find(setting.key);
  });
  llvm::append_range(options.settings, test.with.entries);
  return buildPlan(*loader.loadRecipe(test.recipePath), options, loader,
                   environment.registry, environment.diagnostics);
}

class TestRun {
public:
  TestRun(const TestCase &test, const TestOptions &options,
          const Environment &environment)
      : test(test), options(options), environment(environment),
        diagnostics(environment.diagnostics),
        earlierDiagnostics(diagnostics.all().size()) {}

  TestOutcome run(Loader &loader) {
    unsigned errorsBefore = diagnostics.errorCount();
    if (failed(readInput()))
      return {};
    plan = planTest(test, loader, environment);

    SmallVector<RunObserver *> observers;
    for (const RunExpectation &expected : test.runs) {
      WatchedRun &watched = runs.emplace_back(expected);
      observers.push_back(&watched.entry);
      if (expected.sameAsInput)
        observers.push_back(&watched.reference);
    }
    output = plan ? transform(observers, outcome.steps) : nullptr;

    if (test.error) {
      outcome.passed = succeeded(checkError());
      return outcome;
    }
    if (output) {
      checkOutput();
      checkRuns();
      checkTimes();
    }
    outcome.passed = output && diagnostics.errorCount() == errorsBefore;
    return outcome;
  }

private:
  LogicalResult readInput() {
    if (!test.defect.empty())
      return diagnostics.error(test.place, test.defect);
    input = test.inputPath.empty()
                ? llvm::MemoryBuffer::getMemBuffer(test.inlineIR, "<ir>")
                : readFile(test.inputPath, diagnostics, test.place);
    return success(input != nullptr);
  }

  /// Runs the plan on a fresh copy of the input. Null after an error.
  std::unique_ptr<Program> transform(SmallVector<RunObserver *> observers,
                                     std::vector<StepTime> &times) {
    options.announce("while reading the input");
    std::unique_ptr<Program> program =
        environment.parse(input->getBuffer(), input->getBufferIdentifier());
    StepTimer timer(options);
    observers.push_back(&timer);
    bool ran = program &&
               environment.run(*plan, *program, observers) == ExitStatus::Done;
    times = timer.getTimes();
    options.announce("while checking the output");
    return ran ? std::move(program) : nullptr;
  }

  LogicalResult checkError() {
    const std::string &text = test.error->value;
    if (!output &&
        llvm::any_of(diagnostics.all().drop_front(earlierDiagnostics),
                     [&](const Diagnostic &diagnostic) {
                       return mentions(diagnostic, text);
                     }))
      return success();
    return diagnostics.error(
        test.error->place,
        "expected an error with '" + text + "', but " +
            (output ? "the run succeeded" : "got only the above"));
  }

  void checkOutput() {
    bool needsText = test.fileCheckPath || test.goldenPath;
    if (test.ops.empty() && !needsText)
      return;
    // These expectations are about the input as it is written.
    std::unique_ptr<Program> unaltered;
    if (llvm::any_of(runs,
                     [](auto &run) { return run.entry.wasMadePublic(); })) {
      unaltered = transform({}, outcome.steps);
      if (!unaltered)
        return;
    }
    Program &program = unaltered ? *unaltered : *output;

    checkOpCounts(test.ops, program.module(), diagnostics);
    std::string text;
    llvm::raw_string_ostream os(text);
    if (needsText)
      program.print(os);
    if (test.fileCheckPath)
      checkPatterns(*test.fileCheckPath, text, diagnostics);
    if (test.goldenPath && options.update)
      outcome.golden = text;
    else if (test.goldenPath)
      checkGolden(*test.goldenPath, text, diagnostics);
  }

  void checkRuns() {
    if (runs.empty())
      return;
    bool leavesTensors = output->inventory().has(OpPattern::parse("tensors"));
    SmallVector<RunObserver *> entries;
    for (WatchedRun &run : runs) {
      entries.push_back(&run.entry);
      if (run.expected.sameAsInput)
        run.reference.offer(*output);
      if (leavesTensors && !run.expected.heap.empty()) {
        diagnostics
            .error(run.expected.heap.front().place,
                   "a heap bound needs the recipe's own frees, but the recipe "
                   "leaves tensors")
            .note("bufferize and deallocate in the recipe, or end it with "
                  "'lower-to: llvm'");
        return;
      }
    }
    options.announce("while lowering the output");
    if (environment.finishLowering(*output, Environment::Frees::Add, entries) ==
        ExitStatus::Done)
      for (WatchedRun &run : runs)
        checkRun(run);
  }

  void checkRun(WatchedRun &run) {
    const RunExpectation &expected = run.expected;
    std::string function = "@" + run.entry.getName();
    options.announce("while calling " + function);
    CallResult call;
    if (run.entry.call(*output, expected.arguments, environment, call) !=
        ExitStatus::Done)
      return;
    if (call.status != CallResult::Status::Returned) {
      diagnostics.error(expected.place, function + " " + call.problem);
      return;
    }

    if (expected.results)
      checkResults(run, call.results);
    for (const HeapExpectation &heap : expected.heap)
      if (uint64_t figure = getFigure(call.heap, heap.figure);
          !heap.bound.holds(figure))
        diagnostics.error(heap.place, heap.key + ": expected " +
                                          heap.bound.str() + ", got " +
                                          Twine(figure));
    if (!expected.sameAsInput)
      return;
    options.announce("while calling the input's " + function);
    if (run.reference.evaluate(expected.arguments, environment) !=
        ExitStatus::Done)
      return;
    if (std::optional change = run.reference.compare(call, expected.tolerance))
      diagnostics
          .error(expected.sameAsInput,
                 function + " differs from the input's: " + *change)
          .note("`pipeline-run bisect` finds the step that changes it");
  }

  void checkResults(const WatchedRun &run, ArrayRef<Array> results) {
    const auto &[values, place] = *run.expected.results;
    if (values.size() != results.size()) {
      diagnostics
          .error(place, "expected " + countOf(values.size(), "result") +
                            ", but @" + run.entry.getName() + " has " +
                            Twine(results.size()))
          .note("'results' has one item for each result, so a tensor is a "
                "list within it");
      return;
    }
    for (auto [i, value, result] : llvm::enumerate(values, results)) {
      llvm::Expected<Array> wanted = readValue(
          value, mlir::RankedTensorType::get(result.shape, result.elementType),
          i);
      if (std::optional problem =
              wanted ? findDifference(*wanted, result, run.expected.tolerance)
                     : "cannot read the expected value: " +
                           toString(wanted.takeError()))
        diagnostics.error(place, "result " + Twine(i) + ": " + *problem);
    }
  }

  /// Noise only ever adds time, so a step is judged by its best of several.
  void checkTimes() {
    constexpr unsigned maxMeasurements = 5;
    auto findSlow = [&] {
      return findSlowSteps(options.baseline, outcome.steps,
                           options.maxSlowdown);
    };
    for (unsigned i = 1; i < maxMeasurements && !findSlow().empty(); ++i) {
      std::vector<StepTime> again;
      transform({}, again);
      for (auto [best, time] : llvm::zip(outcome.steps, again))
        if (time.number == best.number && time.cpuMs < best.cpuMs)
          best = time;
    }
    for (const std::string &complaint : findSlow())
      diagnostics.error(test.place, complaint);
  }

  const TestCase &test;
  const TestOptions &options;
  const Environment &environment;
  Diagnostics &diagnostics;
  size_t earlierDiagnostics;

  std::unique_ptr<llvm::MemoryBuffer> input;
  std::optional<Plan> plan;
  std::unique_ptr<Program> output;
  std::deque<WatchedRun> runs;
  TestOutcome outcome;
};

} // namespace

TestOutcome runTest(const TestCase &test, const TestOptions &options,
                    Loader &loader, const Environment &environment) {
  return TestRun(test, options, environment).run(loader);
}

} // namespace pipeline_run
