#include "core/testing/TestRun.h"

#include "core/ir/Chunks.h"
#include "core/support/Files.h"
#include "core/support/Text.h"
#include "core/testing/Baseline.h"
#include "core/testing/OutputChecks.h"
#include "core/testing/Reference.h"
#include "core/values/Compare.h"

#include "llvm/ADT/MapVector.h"

#include <list>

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

  /// A command that keeps the times turns the cache off.
  std::optional<std::string> cacheKey() const override { return ""; }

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

/// A chunk of the input, which is all of it unless the test splits it.
struct Chunk {
  std::unique_ptr<llvm::MemoryBuffer> input;
  Program *output = nullptr;
  std::list<WatchedRun> runs;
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

std::optional<Plan> planTest(const TestCase &test,
                             const Environment &environment) {
  PlanOptions options = environment.planOptions;
  llvm::erase_if(options.settings, [&](const Node::Entry &setting) {
    return test.with.find(setting.key);
  });
  llvm::append_range(options.settings, test.with.entries);
  options.allowUnregisteredDialects |= test.allowsUnregisteredDialects;
  Invocation &invocation = environment.invocation;
  return invocation.plan(*invocation.loader.loadRecipe(test.recipePath),
                         options);
}

class TestRun {
public:
  TestRun(const TestCase &test, const TestOptions &options,
          const Environment &environment)
      : test(test), options(options), environment(environment),
        diagnostics(environment.diagnostics),
        earlierDiagnostics(diagnostics.all().size()) {}

  TestOutcome run() {
    unsigned errorsBefore = diagnostics.errorCount();
    if (failed(readInput()))
      return {};
    // The test has the process to itself.
    ProgramOptions &program = environment.invocation.options.program;
    program.allowUnregisteredDialects |= test.allowsUnregisteredDialects;
    if (test.verifyDiagnostics)
      program.verifyDiagnostics =
          mlir::SourceMgrDiagnosticVerifierHandler::Level::All;
    plan = planTest(test, environment);

    StepTimer timer(options);
    bool ran = plan.has_value();
    for (Chunk &chunk : chunks)
      ran &= plan && (test.verifyDiagnostics ? transformAndVerify(chunk, timer)
                                             : transformAndWatch(chunk, timer));
    outcome.steps = timer.getTimes();

    if (test.error) {
      outcome.passed = succeeded(checkError(ran));
      return outcome;
    }
    if (ran) {
      dropRunsOfOtherChunks();
      checkOutput();
      for (Chunk &chunk : chunks)
        checkRuns(chunk);
      checkTimes();
    }
    outcome.passed = ran && diagnostics.errorCount() == errorsBefore;
    return outcome;
  }

private:
  LogicalResult readInput() {
    if (!test.defect.empty())
      return diagnostics.error(test.place, test.defect);
    std::unique_ptr<llvm::MemoryBuffer> input =
        test.inputPath.empty()
            ? llvm::MemoryBuffer::getMemBuffer(test.inlineIR, "<ir>")
            : readFile(test.inputPath, diagnostics, test.place);
    if (!input)
      return failure();
    for (auto &text : splitInput(std::move(input),
                                 test.splitMarker.value_or(""), diagnostics))
      chunks.emplace_back().input = std::move(text);
    return success(!chunks.empty());
  }

  /// Runs the plan on a fresh copy of the chunk. Null after an error.
  Program *transform(const Chunk &chunk, ArrayRef<RunObserver *> observers) {
    options.announce("while reading the input");
    Program *program = environment.invocation.parse(
        chunk.input->getBuffer(), chunk.input->getBufferIdentifier());
    bool ran = program &&
               environment.run(*plan, *program, observers) == ExitStatus::Done;
    options.announce("while checking the output");
    return ran ? program : nullptr;
  }

  /// Makes the chunk's output, and follows the functions that the test calls.
  bool transformAndWatch(Chunk &chunk, StepTimer &timer) {
    SmallVector<RunObserver *> observers;
    for (const RunExpectation &expected : test.runs) {
      WatchedRun &watched = chunk.runs.emplace_back(expected);
      observers.push_back(&watched.entry);
      if (expected.sameAsInput)
        observers.push_back(&watched.reference);
    }
    observers.push_back(&timer);
    chunk.output = transform(chunk, observers);
    return chunk.output != nullptr;
  }

  /// As `mlir-opt --verify-diagnostics` does. A chunk that fails as its
  /// comments expect is right, and has no output.
  bool transformAndVerify(Chunk &chunk, StepTimer &timer) {
    Invocation &invocation = environment.invocation;
    Program &program = invocation.createProgram();
    if (succeeded(program.parse(llvm::MemoryBuffer::getMemBufferCopy(
            chunk.input->getBuffer(), chunk.input->getBufferIdentifier()))) &&
        invocation.run(*plan, program, {.observers = {&timer}}) ==
            ExitStatus::Done)
      chunk.output = &program;
    if (failed(program.verifyDiagnostics()))
      return succeeded(diagnostics.error(
          test.verifyDiagnostics,
          "the diagnostics are not those that the input expects"));
    return chunk.output || program.sawExpectedError();
  }

  /// A function is called in each chunk that defines it. If none does, the
  /// first chunk is left to report that.
  void dropRunsOfOtherChunks() {
    llvm::SmallPtrSet<const RunExpectation *, 4> defined;
    for (Chunk &chunk : chunks) {
      for (WatchedRun &run : chunk.runs) {
        run.entry.track(*chunk.output);
        if (run.entry.getSignature())
          defined.insert(&run.expected);
      }
    }
    for (Chunk &chunk : chunks)
      chunk.runs.remove_if([&](const WatchedRun &run) {
        return !run.entry.getSignature() &&
               (defined.contains(&run.expected) || &chunk != &chunks.front());
      });
  }

  LogicalResult checkError(bool ran) {
    const std::string &text = test.error->value;
    if (!ran && llvm::any_of(diagnostics.all().drop_front(earlierDiagnostics),
                             [&](const Diagnostic &diagnostic) {
                               return mentions(diagnostic, text);
                             }))
      return success();
    return diagnostics.error(
        test.error->place,
        "expected an error with '" + text + "', but " +
            (ran ? "the run succeeded" : "got only the above"));
  }

  void checkOutput() {
    bool needsText = test.fileCheck || test.goldenPath;
    if (test.ops.empty() && !needsText)
      return;
    SmallVector<mlir::ModuleOp> modules;
    std::string text;
    llvm::raw_string_ostream os(text);
    llvm::ListSeparator separator(chunkSeparator);
    for (Chunk &chunk : chunks) {
      // These expectations are about the input as it is written.
      Program *program = chunk.output;
      if (!program)
        continue;
      if (llvm::any_of(chunk.runs,
                       [](auto &run) { return run.entry.wasMadePublic(); }))
        program = transform(chunk, {});
      if (!program)
        return;
      modules.push_back(program->module());
      if (needsText)
        program->print(os << separator);
    }

    if (!modules.empty())
      checkOpCounts(test.ops, modules, diagnostics);
    else if (!test.ops.empty())
      diagnostics.error(test.ops.front().place,
                        "every chunk fails, so there are no ops to count");
    if (test.fileCheck)
      checkPatterns(*test.fileCheck, text, diagnostics);
    if (test.goldenPath && options.update)
      outcome.golden = text;
    else if (test.goldenPath)
      checkGolden(*test.goldenPath, text, diagnostics);
  }

  void checkRuns(Chunk &chunk) {
    if (chunk.runs.empty())
      return;
    Program &output = *chunk.output;
    bool leavesTensors = output.inventory().has(OpPattern::parse("tensors"));
    SmallVector<RunObserver *> entries;
    for (WatchedRun &run : chunk.runs) {
      entries.push_back(&run.entry);
      if (run.expected.sameAsInput)
        run.reference.offer(output);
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
    if (environment.finishLowering(output, Environment::Frees::Add, entries) ==
        ExitStatus::Done)
      for (WatchedRun &run : chunk.runs)
        checkRun(run, output);
  }

  void checkRun(WatchedRun &run, Program &output) {
    const RunExpectation &expected = run.expected;
    std::string function = "@" + run.entry.getName();
    options.announce("while calling " + function);
    CallResult call;
    if (run.entry.call(output, expected.arguments,
                       expected.sameAsInput || expected.fileCheck
                           ? environment.capturing()
                           : environment,
                       call) != ExitStatus::Done)
      return;
    (llvm::outs() << call.output).flush();
    if (call.status != CallResult::Status::Returned) {
      diagnostics.error(expected.place, function + " " + call.problem);
      return;
    }

    if (expected.results)
      checkResults(run, call.results);
    if (expected.fileCheck)
      checkPatterns(*expected.fileCheck, call.output, diagnostics);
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
    std::string reference = "reference: " + run.reference.describe() + "\n";
    if (environment.reference == ReferenceKind::Auto &&
        !run.reference.isInterpreted())
      outcome.caveats += reference;
    else
      (llvm::outs() << reference).flush();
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
      StepTimer timer(options);
      for (const Chunk &chunk : chunks)
        if (Program *output = transform(chunk, &timer))
          environment.invocation.release(*output);
      std::vector<StepTime> again = timer.getTimes();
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

  std::optional<Plan> plan;
  std::list<Chunk> chunks;
  TestOutcome outcome;
};

} // namespace

TestOutcome runTest(const TestCase &test, const TestOptions &options,
                    const Environment &environment) {
  return TestRun(test, options, environment).run();
}

} // namespace pipeline_run
