#include "core/report/Json.h"

#include "core/support/Text.h"

#include "llvm/Support/FormatVariadic.h"

using namespace pipeline_run;
using llvm::json::OStream;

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

void pipeline_run::writeTime(StringRef key, double time, OStream &json) {
  json.attributeBegin(key);
  json.rawValue(llvm::formatv("{0:F4}", time).str());
  json.attributeEnd();
}
