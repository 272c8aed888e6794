#include "core/testing/Verdict.h"

#include "core/support/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace json = llvm::json;
using llvm::formatv;

namespace pipeline_run {
namespace {

/// XML 1.0 has no way to write most control characters.
std::string escapeXML(StringRef text) {
  std::string legal = validUTF8(text);
  for (char &c : legal)
    if (static_cast<unsigned char>(c) < ' ' && c != '\n' && c != '\t')
      c = '?';
  std::string escaped;
  llvm::raw_string_ostream os(escaped);
  llvm::printHTMLEscaped(legal, os);
  return escaped;
}

std::string formatTotals(ArrayRef<Verdict> verdicts) {
  size_t failures = 0;
  double wallMs = 0;
  for (const Verdict &verdict : verdicts) {
    failures += !verdict.passed;
    wallMs += verdict.wallMs;
  }
  return formatv(R"(tests="{0}" failures="{1}" errors="0" time="{2:f3}")",
                 verdicts.size(), failures, wallMs / 1000);
}

/// The first error, or else the first line.
StringRef summarize(StringRef explanation) {
  constexpr llvm::StringLiteral marker = "error: ";
  return (explanation.contains(marker) ? explanation.split(marker).second
                                       : explanation)
      .split('\n')
      .first;
}

void writeTestCase(const Verdict &verdict, raw_ostream &os) {
  const TestCase &test = *verdict.test;
  os << formatv(R"(    <testcase classname="{0}" name="{1}" file="{0}" )"
                R"(line="{2}" time="{3:f3}")",
                escapeXML(test.recipePath), escapeXML(test.name),
                test.place.line(), verdict.wallMs / 1000);
  if (verdict.passed)
    os << "/>\n";
  else
    os << formatv(">\n      <failure message=\"{0}\">{1}</failure>\n"
                  "    </testcase>\n",
                  escapeXML(summarize(verdict.explanation)),
                  escapeXML(verdict.explanation));
}

} // namespace

json::Value toJSON(const StepTime &step) {
  return json::Object{{"number", step.number},
                      {"name", validUTF8(step.name)},
                      {"wall_ms", step.wallMs},
                      {"cpu_ms", step.cpuMs}};
}

bool fromJSON(const json::Value &value, StepTime &step, json::Path path) {
  json::ObjectMapper object(value, path);
  if (!object || !object.map("name", step.name) ||
      !object.map("wall_ms", step.wallMs))
    return false;
  // A step that the cache has spared gives no time to compare with.
  if (value.getAsObject()->getBoolean("cached").value_or(false)) {
    step.wallMs = step.cpuMs = std::numeric_limits<double>::infinity();
    return true;
  }
  step.cpuMs = step.wallMs;
  return object.mapOptional("number", step.number) &&
         object.mapOptional("cpu_ms", step.cpuMs);
}

void writeJUnit(ArrayRef<Verdict> verdicts, raw_ostream &os) {
  os << "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
     << "<testsuites " << formatTotals(verdicts) << ">\n";
  while (!verdicts.empty()) {
    StringRef recipe = verdicts.front().test->recipePath;
    ArrayRef<Verdict> suite = verdicts.take_while([&](const Verdict &verdict) {
      return verdict.test->recipePath == recipe;
    });
    verdicts = verdicts.drop_front(suite.size());
    os << "  <testsuite name=\"" << escapeXML(recipe) << "\" "
       << formatTotals(suite) << ">\n";
    for (const Verdict &verdict : suite)
      writeTestCase(verdict, os);
    os << "  </testsuite>\n";
  }
  os << "</testsuites>\n";
}

void writeTestReport(ArrayRef<Verdict> verdicts, raw_ostream &os) {
  json::Array tests;
  for (const Verdict &verdict : verdicts)
    tests.push_back(
        json::Object{{"recipe", validUTF8(verdict.test->recipePath)},
                     {"name", validUTF8(verdict.test->name)},
                     {"status", verdict.passed ? "passed" : "failed"},
                     {"wall_ms", verdict.wallMs},
                     {"steps", verdict.steps}});
  os << formatv("{0:2}\n", json::Value(json::Object{
                               {"version", 1}, {"tests", std::move(tests)}}));
}

} // namespace pipeline_run
