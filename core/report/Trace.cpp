#include "core/report/Json.h"
#include "core/report/Report.h"
#include "core/support/Text.h"

using namespace pipeline_run;
using llvm::json::OStream;

static void writeEvent(StringRef name, StringRef category, const Interval &time,
                       const Place &source, OStream &json) {
  json.object([&] {
    json.attribute("name", validUTF8(name));
    json.attribute("cat", category);
    json.attribute("ph", "X");
    writeTime("ts", time.startMs * 1e3, json);
    writeTime("dur", time.wallMs * 1e3, json);
    json.attribute("pid", 1);
    json.attribute("tid", 1);
    json.attributeObject("args", [&] {
      if (source)
        json.attribute("source", validUTF8(source.fileAndLine()));
      if (time.cpuMs > 0)
        writeTime("cpu_ms", time.cpuMs, json);
    });
  });
}

static void writeStepEvents(const StepRecord &record, StringRef category,
                            OStream &json) {
  for (const Interval &time : record.executions)
    writeEvent(record.step->name, category, time, record.step->place, json);
  for (const StepRecord &pick : record.picks)
    writeStepEvents(pick, "pass", json);
}

void pipeline_run::writeTrace(const Report &report, raw_ostream &os) {
  OStream json(os);
  json.object([&] {
    json.attribute("displayTimeUnit", "ms");
    json.attributeArray("traceEvents", [&] {
      for (auto [name, time] : report.phases())
        writeEvent(name, "phase", time, {}, json);
      for (const StageSpan &span : stageSpans(report))
        writeEvent(span.stage->name, "stage", span.time, span.stage->place,
                   json);
      for (const StepRecord &record : report.steps)
        writeStepEvents(record, "step", json);
    });
  });
  os << '\n';
}
