#include "core/report/Json.h"

#include "core/report/Report.h"
#include "core/support/Text.h"

#include "llvm/Support/FormatVariadic.h"

#include <sys/resource.h>

using namespace pipeline_run;
using llvm::json::OStream;

/// The latest version of the report's format.
constexpr int reportVersion = 1;

llvm::json::Array pipeline_run::toJson(ArrayRef<std::string> strings) {
  return llvm::json::Array(llvm::map_range(strings, validUTF8));
}

llvm::json::Value pipeline_run::toJson(const Node &node) {
  if (node.isList())
    return llvm::json::Array(llvm::map_range(
        node.items, [](const Node &item) { return toJson(item); }));
  if (node.isMap()) {
    llvm::json::Object object;
    for (const Node::Entry &entry : node.entries)
      object[entry.key] = toJson(entry.value);
    return object;
  }
  if (node.isNull())
    return nullptr;
  if (!node.quoted && (node.text == "true" || node.text == "false"))
    return node.text == "true";
  if (!node.quoted && node.asInteger())
    return *node.asInteger();
  return validUTF8(node.text);
}

static void writeDiagnostic(const Diagnostic &diagnostic, OStream &json) {
  json.object([&] {
    json.attribute("severity", toString(diagnostic.severity));
    json.attribute("message", validUTF8(diagnostic.message));
    if (!diagnostic.file.empty()) {
      json.attribute("file", validUTF8(diagnostic.file));
      json.attribute("line", diagnostic.line);
      json.attribute("column", diagnostic.column);
    }
    if (diagnostic.severity != Severity::Note)
      json.attributeArray("notes", [&] {
        for (const Diagnostic &note : diagnostic.notes)
          writeDiagnostic(note, json);
      });
  });
}

void pipeline_run::writeDiagnostics(ArrayRef<Diagnostic> diagnostics,
                                    OStream &json) {
  json.attributeArray("diagnostics", [&] {
    for (const Diagnostic &diagnostic : diagnostics)
      writeDiagnostic(diagnostic, json);
  });
}

static void writeTime(StringRef key, double time, OStream &json) {
  json.attributeBegin(key);
  json.rawValue(llvm::formatv("{0:F4}", time).str());
  json.attributeEnd();
}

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
