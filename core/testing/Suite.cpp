#include "core/testing/Suite.h"

#include "core/support/Files.h"
#include "core/support/Text.h"
#include "core/testing/Baseline.h"
#include "core/testing/Discovery.h"
#include "core/testing/OutputChecks.h"
#include "core/testing/TestRun.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Threading.h"

namespace json = llvm::json;

namespace pipeline_run {
namespace {

/// The first byte of a message from a test's process.
enum Tag : char { Activity, Steps, Golden, Caveats, Passed };

class Suite {
public:
  Suite(const SuiteOptions &options, const Environment &environment,
        raw_ostream &os)
      : options(options), environment(environment),
        diagnostics(environment.diagnostics), os(os) {}

  ExitStatus run() {
    if (ExitStatus status = findTests(
            options.paths, environment.invocation.loader, diagnostics, tests);
        status != ExitStatus::Done)
      return status;
    if (failed(checkReportPaths()))
      return ExitStatus::Misuse;
    if (failed(applyFilter()) || failed(readBaseline()))
      return ExitStatus::Failed;
    applyShard();
    for (TestCase &test : tests)
      test.splitMarker = test.splitMarker.value_or(options.splitMarker);

    ChildOptions child{ChildOptions::Output::Capture};
    if (options.timeoutSeconds > 0)
      child.timeoutSeconds = options.timeoutSeconds;
    runInChildren(
        tests.size(),
        llvm::hardware_concurrency(options.jobs).compute_thread_count(), child,
        [&](size_t i, const Channel &channel) { serve(tests[i], channel); },
        [&](size_t i, const ChildResult &result) {
          print(verdicts.emplace_back(judge(tests[i], result)));
        });

    LogicalResult written = writeReports();
    size_t passes = llvm::count_if(
        verdicts, [](const Verdict &verdict) { return verdict.passed; });
    os << passes << " passed, " << tests.size() - passes << " failed\n";
    return passes == tests.size() && succeeded(written) ? ExitStatus::Done
                                                        : ExitStatus::Failed;
  }

private:
  /// A report may replace the baseline, but no file of a test.
  LogicalResult checkReportPaths() {
    std::vector<std::string> files;
    for (const TestCase &test : tests) {
      llvm::append_values(files, test.recipePath, test.inputPath);
      if (test.fileCheck)
        files.push_back(test.fileCheck->path.value);
      if (test.goldenPath)
        files.push_back(test.goldenPath->value);
    }
    return checkOutputs({options.junitPath, options.reportPath}, files,
                        diagnostics);
  }

  LogicalResult applyFilter() {
    if (tests.empty())
      return diagnostics.error("found no tests in " +
                               listInWords(options.paths, "or"));
    llvm::erase_if(tests, [&](const TestCase &test) {
      return !StringRef(test.name).contains(options.filter);
    });
    if (tests.empty())
      return diagnostics.error("no test's name contains '" + options.filter +
                               "'");
    return success();
  }

  void applyShard() {
    std::vector<TestCase> share;
    for (size_t i = options.shard - 1; i < tests.size();
         i += options.shardCount)
      share.push_back(std::move(tests[i]));
    tests = std::move(share);
  }

  LogicalResult readBaseline() {
    if (options.baselinePath.empty())
      return success();
    FailureOr<Baseline> read =
        Baseline::read(options.baselinePath, diagnostics);
    if (failed(read))
      return failure();
    baseline = std::move(*read);
    if (llvm::all_of(tests, [&](const TestCase &test) {
          return baseline.find(test).empty();
        }))
      return diagnostics.error("'" + options.baselinePath +
                               "' has times for none of these tests");
    return success();
  }

  /// The child's side.
  void serve(const TestCase &test, const Channel &channel) {
    llvm::errs().enable_colors(false);
    auto send = [&](Tag tag, const Twine &text) {
      channel.send((Twine(static_cast<char>(tag)) + text).str());
    };
    auto announce = [&](const Twine &activity) { send(Activity, activity); };
    TestOutcome outcome = runTest(
        test,
        {options.update, baseline.find(test), options.maxSlowdown, announce},
        environment);
    send(Steps, llvm::formatv("{0}", json::Value(outcome.steps)));
    if (outcome.golden)
      send(Golden, *outcome.golden);
    send(Caveats, outcome.caveats);
    if (outcome.passed)
      send(Passed, "");
  }

  Verdict judge(const TestCase &test, const ChildResult &child) {
    std::map<char, StringRef> latest{{Activity, "at its start"}};
    for (StringRef message : child.messages)
      latest[message.front()] = message.drop_front();
    Verdict verdict{&test, latest.contains(Passed), child.output, child.wallMs};
    verdict.caveats = latest[Caveats];
    if (latest.contains(Steps))
      verdict.steps =
          cantFail(json::parse<std::vector<StepTime>>(latest[Steps]));

    llvm::raw_string_ostream explanation(verdict.explanation);
    if (!child.output.empty() && !child.output.ends_with('\n'))
      explanation << '\n';
    Diagnostics own(explanation);
    if (!child.accident.empty())
      own.error(test.place,
                "the test " + child.accident + " " + latest[Activity])
          .note(suggestPlainRun(test));
    else if (verdict.passed && latest.contains(Golden))
      updateGolden(*test.goldenPath, latest[Golden], own);
    verdict.passed &= own.errorCount() == 0;

    if (!verdict.passed)
      explanation << "repeat with: pipeline-run test "
                  << shellQuote(test.recipePath) << " --filter"
                  << (test.name.starts_with('-') ? '=' : ' ')
                  << shellQuote(test.name) << options.flagsToRepeat << '\n';
    return verdict;
  }

  /// A plain run leaves a reproducer when a pass crashes.
  std::string suggestPlainRun(const TestCase &test) const {
    if (test.inputPath.empty())
      return "";
    std::string command = "to run the steps alone: pipeline-run " +
                          shellQuote(test.recipePath) + " " +
                          shellQuote(test.inputPath);
    for (const Node::Entry &setting : test.with.entries)
      command +=
          " --set " + shellQuote(setting.key + "=" + setting.value.str());
    if (!test.splitMarker->empty())
      command += " --split-input-file=" + shellQuote(*test.splitMarker);
    return command + options.flagsOfPlainRun;
  }

  void updateGolden(const Placed<std::string> &path, StringRef output,
                    Diagnostics &own) {
    bool isFirstUse = updatedGoldens.insert(path.value).second;
    if (isGoldenCurrent(path.value, output))
      return;
    StringRef folder = llvm::sys::path::parent_path(path.value);
    if (!isFirstUse)
      own.error(path.place,
                "another test has a different output for '" + path.value + "'");
    else if ((folder.empty() || succeeded(createFolder(folder, own))) &&
             succeeded(writeFile(path.value, own, output)))
      os << "updated " << path.value << '\n';
  }

  void print(const Verdict &verdict) {
    if (verdict.passed && options.quiet)
      return;
    os << (verdict.passed ? "PASS " : "FAIL ") << verdict.test->recipePath
       << ": " << verdict.test->name << '\n';
    std::string text = verdict.caveats;
    if (!verdict.passed || options.verbose)
      text += verdict.explanation;
    if (!text.empty())
      for (StringRef line : llvm::split(StringRef(text).rtrim(), '\n'))
        os << "  " << line << '\n';
    os.flush();
  }

  LogicalResult writeReports() {
    auto write = [&](StringRef path, auto writer) {
      return path.empty() ||
             succeeded(printToFile(path, diagnostics, [&](raw_ostream &file) {
               writer(verdicts, file);
             }));
    };
    bool wroteJUnit = write(options.junitPath, writeJUnit);
    return success(write(options.reportPath, writeTestReport) && wroteJUnit);
  }

  const SuiteOptions &options;
  const Environment &environment;
  Diagnostics &diagnostics;
  raw_ostream &os;

  std::vector<TestCase> tests;
  Baseline baseline;
  std::vector<Verdict> verdicts;
  llvm::StringSet<> updatedGoldens;
};

} // namespace

ExitStatus runSuite(const SuiteOptions &options, const Environment &environment,
                    raw_ostream &os) {
  // The tests are what runs in parallel, and each may have to fork.
  environment.invocation.options.isParallel = false;
  return Suite(options, environment, os).run();
}

} // namespace pipeline_run
