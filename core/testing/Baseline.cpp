#include "core/testing/Baseline.h"

#include "core/support/Files.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

#include <deque>

namespace json = llvm::json;
using llvm::sys::path::filename;

namespace pipeline_run {

/// Page faults and interrupts alone can cost a step this much.
constexpr double noiseMs = 5;

bool fromJSON(const json::Value &value, Baseline::Entry &entry,
              json::Path path) {
  json::ObjectMapper object(value, path);
  return object && object.map("recipe", entry.recipe) &&
         object.mapOptional("name", entry.name) &&
         object.mapOptional("input", entry.input) &&
         object.map("steps", entry.steps);
}

FailureOr<Baseline> Baseline::read(StringRef path, Diagnostics &diagnostics) {
  std::optional<std::string> text = readTextFile(path, diagnostics);
  if (!text)
    return failure();
  auto refuse = [&](llvm::Error error) -> LogicalResult {
    return diagnostics
        .error("'" + path + "' is not a report: " + toString(std::move(error)))
        .note("write one with 'pipeline-run test --report FILE.json'");
  };
  llvm::Expected<json::Value> report = json::parse(*text);
  if (!report)
    return refuse(report.takeError());

  Baseline baseline;
  const json::Object *object = report->getAsObject();
  const json::Value *tests = object ? object->get("tests") : nullptr;
  json::Path::Root root(tests ? "tests" : "");
  if (tests ? !fromJSON(*tests, baseline.entries, root)
            : !fromJSON(*report, baseline.entries.emplace_back(), root))
    return refuse(root.getError());

  // A test has one thread, so CPU time beyond its wall time is a timer's error.
  if (tests)
    for (Entry &entry : baseline.entries)
      for (StepTime &step : entry.steps)
        step.cpuMs = std::min(step.cpuMs, step.wallMs);
  return baseline;
}

ArrayRef<StepTime> Baseline::find(const TestCase &test) const {
  // The baseline may come from another checkout, so folders only break ties.
  ArrayRef<StepTime> found;
  for (const Entry &entry : entries) {
    bool matches =
        entry.name.empty()
            ? !test.inputPath.empty() &&
                  filename(entry.input) == filename(test.inputPath)
            : entry.name == test.name &&
                  filename(entry.recipe) == filename(test.recipePath);
    if (matches && (found.empty() || entry.recipe == test.recipePath))
      found = entry.steps;
  }
  return found;
}

std::vector<std::string> findSlowSteps(ArrayRef<StepTime> before,
                                       ArrayRef<StepTime> now,
                                       double maxSlowdown) {
  llvm::StringMap<std::deque<double>> earlier;
  for (const StepTime &step : before)
    earlier[step.name].push_back(step.cpuMs);

  std::vector<std::string> slow;
  for (const StepTime &step : now) {
    std::deque<double> &times = earlier[step.name];
    if (times.empty())
      continue;
    if (step.cpuMs > times.front() * maxSlowdown + noiseMs)
      slow.push_back(llvm::formatv(
          "step {0} ({1}) is slower than its baseline: expected at most {2} "
          "times {3:f1} ms, got {4:f1} ms",
          step.number, step.name, maxSlowdown, times.front(), step.cpuMs));
    times.pop_front();
  }
  return slow;
}

} // namespace pipeline_run
