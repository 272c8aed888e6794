#include "core/tool/Messages.h"

#include "llvm/ADT/StringExtras.h"

using namespace pipeline_run;

/// Reads `FILE:LINE:COLUMN: SEVERITY: MESSAGE`, or the same at `<unknown>:0`.
static std::optional<Diagnostic> readHeadline(StringRef line) {
  std::optional<Diagnostic> found;
  for (Severity severity :
       {Severity::Error, Severity::Warning, Severity::Remark, Severity::Note}) {
    auto [place, message] =
        line.split((": " + toString(severity) + ": ").str());
    if (message.size() <= (found ? found->message.size() : 0))
      continue;
    Diagnostic diagnostic{severity, message.str()};
    auto [fileAndLine, column] = place.rsplit(':');
    auto [file, number] = fileAndLine.rsplit(':');
    if (llvm::to_integer(column, diagnostic.column) &&
        llvm::to_integer(number, diagnostic.line))
      diagnostic.file = file;
    else if (place != "<unknown>:0")
      continue;
    found = std::move(diagnostic);
  }
  return found;
}

ToolMessages::ToolMessages(StringRef text) {
  SmallVector<StringRef> all;
  text.split(all, '\n');
  if (all.back().empty())
    all.pop_back();
  auto isHeadline = [](StringRef line) {
    return readHeadline(line).has_value();
  };
  for (ArrayRef<StringRef> lines = all; !lines.empty();) {
    std::optional<Diagnostic> diagnostic = readHeadline(lines.front());
    if (!diagnostic) {
      rest += lines.consume_front().str() + "\n";
      continue;
    }
    // The message goes on up to the line of source above the caret.
    ArrayRef<StringRef> body = lines.drop_front().take_until(isHeadline);
    size_t caret = body.take_until([](StringRef line) {
                         return line.trim(" \t~\r") == "^";
                       })
                       .size();
    bool hasCaret = caret > 0 && caret < body.size();
    ArrayRef<StringRef> more = hasCaret
                                   ? body.take_front(caret - 1)
                                   : body.take_until([](StringRef line) {
                                       return line.starts_with("PLEASE ") ||
                                              line.starts_with("// -----");
                                     });
    if (!more.empty())
      diagnostic->message +=
          ("\n" + StringRef(llvm::join(more, "\n")).rtrim()).str();
    lines = lines.drop_front(1 + more.size() + (hasCaret ? 2 : 0));
    bool isNote =
        diagnostic->severity == Severity::Note && !diagnostics.empty();
    (isNote ? diagnostics.back().notes : diagnostics)
        .push_back(std::move(*diagnostic));
  }
}

std::optional<size_t> pipeline_run::findModule(StringRef output) {
  if (output.starts_with("ML\xEFR"))
    return 0;
  StringRef last = output.rtrim().rsplit('\n').second;
  bool isWhole = last.starts_with("}") || last.starts_with("#") ||
                 (last.empty() && output.rtrim().ends_with("}"));
  std::optional<size_t> firstAlias;
  for (StringRef line : llvm::split(output, '\n')) {
    size_t offset = line.data() - output.data();
    if (line.starts_with("module ") || line.starts_with("\"builtin.module\"") ||
        line.starts_with("builtin.module "))
      return isWhole ? firstAlias.value_or(offset) : std::optional<size_t>();
    if (!firstAlias && (line.starts_with("#") || line.starts_with("!")) &&
        line.contains(" = "))
      firstAlias = offset;
  }
  return std::nullopt;
}

/// Reads a report such as this, whose first column comes only with threads.
///
///     ----User Time----  ----Wall Time----  ----Name----
///       0.0010 (  1.8%)    0.0010 (  1.9%)  'func.func' Pipeline
///       0.0008 (  1.4%)    0.0008 (  1.4%)    Canonicalizer
///       0.0001 (  0.2%)    0.0001 (  0.2%)  PrintOpStats
static void shareOutTimes(StringRef report,
                          llvm::MutableArrayRef<ToolSection> sections) {
  for (StringRef line : llvm::split(report, '\n')) {
    auto [columns, name] = line.rsplit("%)  ");
    if (name.empty() || name.starts_with(" ") ||
        llvm::is_contained({"Parser", "Output", "Rest", "Total"}, name))
      continue;
    auto millisecondsIn = [](StringRef column) {
      double seconds = 0;
      llvm::to_float(column.split('(').first.trim(), seconds);
      return 1e3 * seconds;
    };
    auto [user, wall] = columns.split("%)");
    if (name.contains("PrintOpStats") && sections.size() > 1)
      sections = sections.drop_front();
    else
      sections.front().times.push_back(
          {0, millisecondsIn(wall.empty() ? user : wall),
           millisecondsIn(user)});
  }
}

std::vector<ToolSection>
pipeline_run::splitAtMarkers(StringRef text, size_t markers, bool isTimed) {
  constexpr StringRef dumpHeading = "(print-op-stats) //----- //\n",
                      censusHeading =
                          "Operations encountered:\n-----------------------\n";
  StringRef report;
  if (size_t title = isTimed ? text.rfind("... Execution time report ...")
                             : StringRef::npos;
      title != StringRef::npos) {
    report = text.substr(title);
    text = text.take_front(text.take_front(title).rfind("===-"));
  }

  std::vector<ToolSection> sections;
  while (sections.size() < markers && text.contains(censusHeading)) {
    ToolSection &section = sections.emplace_back();
    StringRef before;
    std::tie(before, text) = text.split(censusHeading);
    if (before.contains(dumpHeading)) {
      std::tie(before, section.dumpedIR) = before.split(dumpHeading);
      before = before.take_front(before.rfind("// -----// IR Dump"));
    }
    section.messages = before;
    // Each row is `  dialect.op , count`.
    while (text.starts_with("  ")) {
      auto [row, later] = text.split('\n');
      auto [name, count] = row.rsplit(" , ");
      if (count.empty() || !llvm::all_of(count, llvm::isDigit))
        break;
      section.opNames.push_back(name.trim().str());
      text = later;
    }
  }
  sections.push_back({text.str()});
  shareOutTimes(report, sections);
  return sections;
}
