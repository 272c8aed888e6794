#include "core/report/Json.h"
#include "core/report/Report.h"
#include "core/support/Text.h"

#include <sys/resource.h>

using namespace pipeline_run;
using llvm::json::OStream;

/// The latest version of the report's format.
constexpr int reportVersion = 1;

static void writeStep(const StepRecord &record, bool isPicked, OStream &json) {
  json.object([&] {
    if (!isPicked)
      json.attribute("number", record.step->number);
    json.attribute("name", record.step->name);
    if (!isPicked) {
      json.attribute("stage", record.stage().empty()
                                  ? llvm::json::Value(nullptr)
                                  : validUTF8(record.stage()));
      json.attribute("stages",
                     toJson(record.step->namesOf(Scope::Kind::Stage)));
      json.attribute("source", validUTF8(record.step->place.fileAndLine()));
    }
    writeTime("wall_ms", record.wallMs, json);
    writeTime("cpu_ms", record.cpuMs, json);
    json.attribute("runs", record.runs);
    json.attribute("changed", record.changed);
    json.attribute("failed", record.failed);
    json.attribute("cached", record.cached);
    json.attribute("ops_before", record.opsBefore);
    json.attribute("ops_after", record.opsAfter);
    if (record.step->kind == Step::Kind::LowerTo)
      json.attributeArray("passes", [&] {
        for (const StepRecord &pick : record.picks)
          writeStep(pick, /*isPicked=*/true, json);
      });
  });
}

void pipeline_run::writeJsonReport(const Report &report, raw_ostream &os) {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);

  OStream json(os, 2);
  json.object([&] {
    json.attribute("version", reportVersion);
    json.attribute("recipe", validUTF8(report.recipe));
    json.attribute("input", validUTF8(report.input));
    json.attribute("status", report.statusName());
    writeTime("wall_ms", report.wallMs, json);
    json.attribute("peak_rss_bytes", int64_t{usage.ru_maxrss} * 1024);
    json.attributeObject("phases", [&] {
      writeTime("parse_ms", report.parse.wallMs, json);
      writeTime("pipeline_ms", report.pipeline.wallMs, json);
      writeTime("print_ms", report.print.wallMs, json);
    });
    json.attributeArray("steps", [&] {
      for (const StepRecord &record : report.steps)
        writeStep(record, /*isPicked=*/false, json);
    });
    writeDiagnostics(report.diagnostics, json);
  });
  os << '\n';
}
