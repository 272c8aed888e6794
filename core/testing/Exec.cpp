#include "core/testing/Exec.h"

#include "core/support/Clock.h"
#include "core/support/Files.h"
#include "core/support/Text.h"
#include "core/values/Npy.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using llvm::formatv;

namespace pipeline_run {
namespace {

double getMedian(ArrayRef<double> sorted) {
  return (sorted[(sorted.size() - 1) / 2] + sorted[sorted.size() / 2]) / 2;
}

void printArray(StringRef role, size_t position, const Array &array,
                raw_ostream &os) {
  constexpr size_t maxElements = 1000;
  os << role << ' ' << position << ": " << array.describeType() << " = "
     << array.format(maxElements) << '\n';
}

void writeMilliseconds(llvm::json::OStream &json, StringRef key, double value) {
  json.attributeBegin(key);
  json.rawValue(formatv("{0:f6}", value).str());
  json.attributeEnd();
}

} // namespace

ExitStatus execute(const Plan &plan, Program &program,
                   const CallRequest &request, const Environment &environment,
                   StringRef advice, CallResult &result) {
  Entry entry(request.entry);
  entry.track(program);
  ExitStatus status = environment.run(plan, program, &entry);
  if (status == ExitStatus::Done && !request.interprets)
    status =
        environment.finishLowering(program, Environment::Frees::Add, &entry);
  double loweringMs = nowMs();
  if (status == ExitStatus::Done)
    status =
        request.interprets
            ? entry.interpret(program, request.arguments, environment, result)
            : entry.call(program, request.arguments, environment, result);
  if (status != ExitStatus::Done)
    return status;

  result.compileMs += loweringMs;
  if (!result.hasReturned())
    entry.reportProblem(result).attachNote()
        << (result.wasGivenUp()
                ? "stop the recipe earlier with --to, or leave out --interpret"
                : advice);
  return result.getExitStatus();
}

void printResults(const CallResult &call, raw_ostream &os) {
  for (auto [position, result] : llvm::enumerate(call.results))
    printArray("result", position, result, os);
  for (unsigned position : call.writtenPositions)
    printArray("written argument", position, call.arguments[position], os);
  os << formatv("heap: {0}, peak {1}, leaked {2}\n",
                countOf(call.heap.allocations, "allocation"),
                countOf(call.heap.peakBytes, "byte"),
                countOf(call.heap.leakedBytes, "byte"));
}

void printTimes(const CallResult &call, raw_ostream &os) {
  ArrayRef<double> times = call.timesMs;
  os << formatv("compiled in {0:f1} ms; ", call.compileMs);
  if (times.size() == 1)
    os << formatv("the call took {0:f4} ms\n", times.front());
  else
    os << formatv("{0} calls took {1:f4} ms at least and {2:f4} ms in the "
                  "median\n",
                  times.size(), times.front(), getMedian(times));
}

void printJSON(const CallResult &call, raw_ostream &os) {
  llvm::json::OStream json(os);
  json.object([&] {
    json.attributeArray("results", [&] {
      for (const Array &result : call.results)
        result.writeJSON(json);
    });
    json.attributeArray("result_types", [&] {
      for (const Array &result : call.results)
        json.value(result.describeType());
    });
    if (!call.writtenPositions.empty())
      json.attributeObject("written_args", [&] {
        for (unsigned position : call.writtenPositions) {
          json.attributeBegin(std::to_string(position));
          call.arguments[position].writeJSON(json);
          json.attributeEnd();
        }
      });
    writeMilliseconds(json, "compile_ms", call.compileMs);
    json.attributeObject("time_ms", [&] {
      writeMilliseconds(json, "min", call.timesMs.front());
      writeMilliseconds(json, "median", getMedian(call.timesMs));
    });
    json.attributeObject("heap", [&] {
      json.attribute("allocations", call.heap.allocations);
      json.attribute("peak_bytes", call.heap.peakBytes);
      json.attribute("leaked_bytes", call.heap.leakedBytes);
    });
  });
  os << '\n';
}

LogicalResult saveResults(const CallResult &call, StringRef folder,
                          Diagnostics &diagnostics) {
  if (failed(createFolder(folder, diagnostics)))
    return failure();
  for (size_t i : llvm::seq(call.results.size()))
    if (failed(printToFile(
            formatv("{0}/result{1}.npy", folder, i).str(), diagnostics,
            [&](raw_ostream &os) { writeNpy(call.results[i], os); })))
      return failure();
  return success();
}

} // namespace pipeline_run
