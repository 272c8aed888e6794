#include "core/report/Html.h"
#include "core/report/Report.h"
#include "core/support/Text.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace pipeline_run;
using llvm::formatv;

/// The most diagnostics, stages or skipped steps that the page lists.
constexpr size_t maxListed = 200;

static std::string duration(double ms) {
  return ms < 1000 ? formatv("{0:F2} ms", ms).str()
                   : formatv("{0:F2} s", ms / 1000).str();
}

/// The style of a series' colour: eight hues, each far from the one before, in
/// turn in two shades.
static std::string color(size_t series) {
  return formatv("--hue:{0};--shade:{1}", (210 + series * 135) % 360,
                 series / 8 % 2);
}

static size_t totalOps(const Snapshot &snapshot) {
  size_t total = 0;
  for (size_t count : llvm::make_second_range(snapshot.opsByDialect))
    total += count;
  return total;
}

static size_t opsOf(const Snapshot &snapshot, StringRef dialect) {
  auto found = snapshot.opsByDialect.find(dialect.str());
  return found == snapshot.opsByDialect.end() ? 0 : found->second;
}

static bool isLowerTo(const Snapshot &snapshot) {
  return snapshot.step && snapshot.step->kind == Step::Kind::LowerTo;
}

namespace {
/// Writes a page without scripts. All text from outside goes through
/// `escapeHtml`.
class Page {
public:
  Page(const Report &report, raw_ostream &os)
      : report(report), snapshots(report.history.snapshots), os(os),
        totalMs(report.history.withoutPauses({0, report.wallMs}).wallMs) {
    for (const Snapshot &snapshot : snapshots) {
      mostOps = std::max(mostOps, totalOps(snapshot));
      for (StringRef dialect : llvm::make_first_range(snapshot.opsByDialect))
        dialects.insert(dialect);
    }
  }

  void write() {
    writePageHead(report.recipe + " on " + report.input, "", os);
    writeHeader();
    if (!report.diagnostics.empty())
      writeDiagnostics();
    if (!snapshots.empty()) {
      writeTimeline();
      writeSteps();
      writeDialectTable();
    }
    os << "</html>\n";
  }

private:
  void writeHeader() {
    os << formatv("<h1>{0} <small>on</small> {1}</h1>\n"
                  "<p><b id=status class={2}>{3}</b> · {4} · {5} · {6}</p>\n",
                  escapeHtml(report.recipe), escapeHtml(report.input),
                  report.status == ExitStatus::Done ? "good" : "bad",
                  report.statusName(), duration(totalMs),
                  countOf(report.steps.size(), "step"),
                  countOf(report.diagnostics.size(), "diagnostic"));
  }

  void writeCut(size_t count, size_t shown, StringRef noun) {
    if (count > shown)
      os << "<p class=cut>" << countOf(count - shown, "more " + noun.str())
         << " not shown</p>\n";
  }

  void writeDiagnostics() {
    constexpr size_t maxLines = 60;
    // The worst come first, so that no flood of remarks hides an error.
    SmallVector<const Diagnostic *> sorted(
        llvm::make_pointer_range(report.diagnostics));
    llvm::sort(sorted, [](const Diagnostic *a, const Diagnostic *b) {
      return std::pair(b->severity, a) < std::pair(a->severity, b);
    });
    os << "<h2>Diagnostics</h2>\n<div id=diagnostics class=scroll>\n";
    for (const Diagnostic *diagnostic :
         ArrayRef(sorted).take_front(maxListed)) {
      std::string text;
      llvm::raw_string_ostream textStream(text);
      diagnostic->print(textStream);
      SmallVector<StringRef> lines;
      StringRef(text).rtrim().split(lines, '\n');
      os << "<pre class=" << toString(diagnostic->severity) << ">";
      for (StringRef line : ArrayRef(lines).take_front(maxLines))
        os << escapeHtml(shortenLine(line)) << '\n';
      os << "</pre>\n";
      writeCut(lines.size(), maxLines, "line");
    }
    writeCut(sorted.size(), maxListed, "diagnostic");
    os << "</div>\n";
  }

  size_t indexOf(const Snapshot &snapshot) const {
    return &snapshot - snapshots.data();
  }

  std::string bar(StringRef name, const Interval &measured, size_t series,
                  StringRef attributes = "") const {
    Interval time = report.history.withoutPauses(measured);
    return formatv("<a style='left:{0:F3}%;width:{1:F3}%;{2}' "
                   "title='{3}: {4}' {5}><span>{3}</span></a>\n",
                   100 * time.startMs / totalMs, 100 * time.wallMs / totalMs,
                   color(series), escapeHtml(name), duration(time.wallMs),
                   attributes);
  }

  void writeTimeline() {
    std::string phases, steps, picks;
    for (auto [name, time] : report.phases())
      phases += bar(name, time, 0);
    std::vector<std::string> stages;
    std::vector<StageSpan> spans = stageSpans(report);
    for (const StageSpan &span : ArrayRef(spans).take_front(maxListed)) {
      stages.resize(std::max<size_t>(stages.size(), span.depth + 1));
      stages[span.depth] += bar(span.stage->name, span.time, 3);
    }
    for (const Snapshot &snapshot : snapshots)
      if (const Step *step = snapshot.step)
        (step->isPicked ? picks : steps) +=
            bar(step->name, snapshot.time, 2,
                formatv("href=#s{0}{1}", indexOf(snapshot),
                        snapshot.failed ? " class=failed" : "")
                    .str());

    auto writeLane = [&](StringRef label, StringRef bars) {
      if (!bars.empty())
        os << formatv(
            "<div class=lane><small>{0}</small><div>{1}</div></div>\n", label,
            bars);
    };
    os << "<h2>Timeline <small>Without the time that making this page took. "
          "The gaps are start-up and checks.</small></h2>\n<div id=timeline>\n";
    writeLane("phases", phases);
    for (const std::string &lane : stages)
      writeLane("stages", lane);
    writeLane("steps", steps);
    writeLane("picked", picks);
    os << "<p class=axis><span>0</span>";
    for (double share : {0.25, 0.5, 0.75, 1.0})
      os << "<span>" << duration(share * totalMs) << "</span>";
    os << "</p>\n";
    writeCut(spans.size(), maxListed, "stage");
    os << "</div>\n";
  }

  void writeSteps() {
    os << "<h2>Steps <small>Open one for its diff, which ignores renamed "
          "values and large constants.</small></h2>\n";
    if (size_t ignored = report.history.ignoredSymbolCount)
      os << "<p class=cut>The input is large, so the diffs leave out its last "
         << countOf(ignored, "top-level symbol")
         << ". The op counts cover all of it, and --dump-dir writes all of "
            "it.</p>\n";
    os << "<p class=legend>";
    for (auto [series, dialect] : llvm::enumerate(dialects))
      os << formatv("<span><i style={0}></i>{1}</span>", color(series),
                    escapeHtml(dialect));
    os << "</p>\n<div class=head><span>#</span><span class=name>step</span>"
          "<span>time</span><span>ops</span><span class=name>by dialect</span>"
          "<span>lines</span></div>\n";
    for (const Snapshot &snapshot : snapshots)
      writeStep(snapshot);
    writeCut(report.history.droppedExecutions, 0, "step execution");

    SmallVector<std::string> skipped;
    for (const StepRecord &record : report.steps)
      if (record.executions.empty())
        skipped.push_back(record.step->label());
    if (!skipped.empty())
      os << "<p id=skipped>Not run: "
         << escapeHtml(
                llvm::join(ArrayRef(skipped).take_front(maxListed), ", "))
         << "</p>\n";
    writeCut(skipped.size(), maxListed, "step");
  }

  static std::string outcome(const Snapshot &snapshot) {
    if (snapshot.failed)
      return "<b class=bad>failed</b>";
    if (snapshot.diff)
      return formatv("<span class=good>+{0}</span> <span class=bad>−{1}</span>",
                     snapshot.diff->added, snapshot.diff->removed);
    return snapshot.changed ? "changed" : snapshot.step ? "no change" : "";
  }

  void writeStep(const Snapshot &snapshot) {
    const Step *step = snapshot.step;
    bool isPicked = step && step->isPicked;
    std::string stages =
        step && !isPicked ? llvm::join(step->namesOf(Scope::Kind::Stage), " › ")
                          : "";
    os << formatv(
        "<details class='{0} {1}'><summary><small>{2}</small>"
        "<span class=name>{3} <small>{4}</small></span><span>{5}</span>"
        "<span>{6}</span><span class=mix>",
        isPicked ? "picked" : "",
        step && !snapshot.changed && !snapshot.failed ? "idle" : "",
        step && !isPicked ? std::to_string(step->number) : "",
        step ? escapeHtml(step->name) : "input", escapeHtml(stages),
        step ? duration(report.history.withoutPauses(snapshot.time).wallMs)
             : "",
        snapshot.failed ? "" : std::to_string(totalOps(snapshot)));
    for (auto [series, dialect] : llvm::enumerate(dialects))
      if (size_t count = opsOf(snapshot, dialect))
        os << formatv("<i style='width:{0:F2}%;{1}' title='{2}: {3}'></i>",
                      100.0 * count / mostOps, color(series),
                      escapeHtml(dialect), count);
    os << formatv("</span><span>{0}</span></summary>\n<div id=s{1}><p>{2}</p>",
                  outcome(snapshot), indexOf(snapshot),
                  escapeHtml(step ? shortenLine(step->summary()) + " · " +
                                        step->place.fileAndLine()
                                  : report.input));
    if (isLowerTo(snapshot))
      os << "<p>The passes that it picked follow, each with its diff.</p>";
    else if (snapshot.diff)
      writeDiffHtml(*snapshot.diff, os);
    else if (snapshot.changed)
      os << "<p class=cut>No diff: the IR is too large to print again. "
            "--dump-dir writes it after each step.</p>";
    os << "</div></details>\n";
  }

  void writeDialectTable() {
    os << "<h2>Ops by dialect <small>After each step that changed a "
          "count.</small></h2>\n"
          "<div class=scroll><table id=dialects><thead><tr><th>step";
    for (StringRef dialect : dialects)
      os << "<th>" << escapeHtml(dialect);
    os << "<tbody>\n";
    const Snapshot *previous = nullptr;
    for (const Snapshot &snapshot : snapshots) {
      const Step *step = snapshot.step;
      if (!step)
        previous = &snapshot;
      else if (snapshot.failed || isLowerTo(snapshot) ||
               snapshot.opsByDialect == previous->opsByDialect)
        continue;
      os << formatv("<tr><th><a href=#s{0}>{1}</a>", indexOf(snapshot),
                    step ? std::to_string(step->number) + " " +
                               escapeHtml(step->name)
                         : "input");
      for (StringRef dialect : dialects) {
        size_t now = opsOf(snapshot, dialect), was = opsOf(*previous, dialect);
        os << (now > was   ? "<td class=rose>"
               : now < was ? "<td class=fell>"
                           : "<td>");
        if (now || was)
          os << now;
      }
      os << '\n';
      previous = &snapshot;
    }
    os << "</table></div>\n";
  }

  const Report &report;
  ArrayRef<Snapshot> snapshots;
  raw_ostream &os;
  /// The run's time, less that of recording it.
  double totalMs;
  /// In the order in which the dialects appeared.
  llvm::SetVector<StringRef> dialects;
  size_t mostOps = 1;
};
} // namespace

void pipeline_run::writeHtmlReport(const Report &report, raw_ostream &os) {
  Page(report, os).write();
}
