// The page of a tuning: a plot of time against peak heap, the table, and for
// each configuration its diff against the winner. It has no scripts. A point or
// a row links to its section, which shows while it is the link's target.

#include "core/report/Html.h"
#include "core/testing/tune/Output.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using llvm::formatv;

namespace pipeline_run::tune {
namespace {

constexpr size_t maxDiffLines = 300, maxLogBytes = 20'000;

constexpr StringRef plotStyle = R"css(
svg { display: block; width: 100%; max-width: 60rem; font-size: 12px }
svg text { fill: var(--faint) }
svg .grid { stroke: var(--rule) }
svg .limit { stroke: var(--bad); stroke-dasharray: 5 4 }
svg polyline { fill: none; stroke: var(--good) }
circle { fill: var(--faint); stroke: var(--page) }
circle.trade-off { fill: var(--good) }
circle.best { stroke: var(--text); stroke-width: 3 }
circle.over-limit { fill: var(--page); stroke: var(--bad) }
a:hover circle { r: 8px }
tr.best { background: var(--added) }
tr.out { color: var(--faint) }
th a { text-decoration: underline }
td:last-child { text-align: left; white-space: normal }
section { display: none }
section:target { display: block }
)css";

/// Maps values to a coordinate. Values that span a decade get a log scale.
class Axis {
public:
  Axis(ArrayRef<double> values, double from, double to) : from(from), to(to) {
    auto [least, most] = std::ranges::minmax(values);
    isLogarithmic = least > 0 && most >= 10 * least;
    low = warp(least);
    high = warp(most);
    double margin = high > low ? (high - low) / 16 : std::max(high / 8, 1e-9);
    low = isLogarithmic ? low - margin : std::max(low - margin, 0.0);
    high += margin;
  }

  double place(double value) const {
    return from + (to - from) * (warp(value) - low) / (high - low);
  }

  SmallVector<double> listTicks() const {
    SmallVector<double> ticks;
    for (double share : {0.0, 0.25, 0.5, 0.75, 1.0}) {
      double warped = low + share * (high - low);
      ticks.push_back(isLogarithmic ? std::exp(warped) : warped);
    }
    return ticks;
  }

  StringRef describeScale() const {
    return isLogarithmic ? " (log scale)" : "";
  }

private:
  double warp(double value) const {
    return isLogarithmic ? std::log(value) : value;
  }

  double from, to, low, high;
  bool isLogarithmic;
};

class TuningPage {
public:
  TuningPage(const Outcome &outcome, raw_ostream &os)
      : outcome(outcome), best(outcome.best()), os(os) {}

  void write() {
    writePageHead("Tuning " + outcome.recipe + " on " + outcome.input,
                  plotStyle, os);
    os << formatv("<h1><small>Tuning</small> {0} <small>on</small> {1}</h1>\n",
                  escapeHtml(outcome.recipe), escapeHtml(outcome.input));
    for (const std::string &line : summarize(outcome))
      os << "<p class=summary>" << escapeHtml(line) << "</p>\n";
    writePlot();
    writeTable();
    for (const Candidate &candidate : outcome.candidates)
      writeSection(candidate);
    os << "</html>\n";
  }

private:
  struct Dot {
    const Candidate *candidate;
    double x, y;
  };

  bool plotsCompileTime() const {
    return outcome.objective == Objective::CompileTime;
  }

  /// Without a peak heap, the dots stand in the order of trying.
  std::vector<Dot> listDots() const {
    std::vector<Dot> dots;
    std::vector<const Candidate *> ranking = outcome.ranking();
    for (const Candidate *candidate : llvm::reverse(ranking))
      if (!candidate->measurement->problem)
        dots.push_back(
            {candidate,
             static_cast<double>(
                 candidate->measurement->peakBytes.value_or(candidate->number)),
             plotsCompileTime() ? *candidate->compileMs()
                                : *candidate->dividedMs()});
    return dots;
  }

  void writePlot() {
    constexpr double left = 110, right = 860, top = 15, bottom = 345;
    std::vector<Dot> dots = listDots();
    if (dots.empty())
      return;
    bool hasPeaks = dots.front().candidate->measurement->peakBytes.has_value();
    Axis across(llvm::map_to_vector(dots, [](Dot dot) { return dot.x; }), left,
                right);
    Axis up(llvm::map_to_vector(dots, [](Dot dot) { return dot.y; }), bottom,
            top);
    std::string time = plotsCompileTime() ? "Compile time"
                       : outcome.per.empty()
                           ? "Time"
                           : "Time per " + escapeHtml(outcome.per);
    os << formatv(
        "<h2>{0}{1} against {2}{3} <small>{4}</small></h2>\n"
        "<svg id=plot viewBox='0 0 900 375'>\n",
        time, up.describeScale(), hasPeaks ? "peak heap" : "trial",
        across.describeScale(),
        hasPeaks ? "Trade-offs are green, and hollow points are over the limit."
                 : "");

    for (double tick : up.listTicks())
      os << formatv("<path class=grid d='M{0} {1:F1}H{2}'/>"
                    "<text x={3} y={1:F1} dy=4 text-anchor=end>{4}</text>\n",
                    left, up.place(tick), right, left - 8, formatMs(tick));
    for (double tick : across.listTicks())
      os << formatv("<path class=grid d='M{0:F1} {1}V{2}'/>"
                    "<text x={0:F1} y={3} text-anchor=middle>{4}</text>\n",
                    across.place(tick), top, bottom, bottom + 20,
                    hasPeaks ? formatBytes(std::llround(tick))
                             : std::to_string(std::llround(tick)));
    if (outcome.peakLimit)
      if (double x = across.place(*outcome.peakLimit); x >= left && x <= right)
        os << formatv("<path class=limit d='M{0:F1} {1}V{2}'/>\n", x, top,
                      bottom);

    std::vector<Dot> front = dots;
    std::erase_if(front, [&](Dot dot) {
      return !dot.candidate->isTradeOff || plotsCompileTime();
    });
    std::ranges::sort(front, {}, &Dot::x);
    os << "<polyline points='";
    for (Dot dot : front)
      os << formatv("{0:F1},{1:F1} ", across.place(dot.x), up.place(dot.y));
    os << "'/>\n";

    for (auto [candidate, x, y] : dots)
      os << formatv(
          "<a href=#c{0}><circle class='{1}{2}{3}' cx={4:F1} cy={5:F1} r=6>"
          "<title>#{0} {6}: {7}</title></circle></a>\n",
          candidate->number, toString(candidate->status()),
          candidate->isTradeOff ? " trade-off" : "",
          candidate == best ? " best" : "", across.place(x), up.place(y),
          escapeHtml(outcome.space.describe(candidate->point)), formatMs(y));
    os << "</svg>\n";
  }

  void writeTable() {
    os << "<h2>Configurations <small>Follow a number or a point for its diff "
          "against the best.</small></h2>\n"
          "<div class=scroll><table id=trials><thead><tr>";
    for (const std::string &head : listHeads(outcome))
      os << "<th>" << escapeHtml(head);
    os << "<tbody>\n";
    for (const Candidate *candidate : outcome.ranking()) {
      os << formatv("<tr class='{0}'><th><a href=#c{1}>{1}</a>",
                    candidate == best                   ? "best"
                    : candidate->status() == Status::Ok ? ""
                                                        : "out",
                    candidate->number);
      std::vector<std::string> cells = listCells(outcome, *candidate);
      for (const std::string &cell : llvm::drop_begin(cells))
        os << "<td>" << escapeHtml(cell);
      os << '\n';
    }
    os << "</table></div>\n";
  }

  void writeSection(const Candidate &candidate) {
    const Measurement &measurement = *candidate.measurement;
    os << formatv("<section id=c{0}><h2>#{0} {1}</h2>\n", candidate.number,
                  escapeHtml(outcome.space.describe(candidate.point)));
    if (const std::optional<Problem> &problem = measurement.problem)
      os << formatv(
          "<pre class=error>{0}\n{1}</pre>\n", escapeHtml(problem->summary),
          escapeHtml(StringRef(problem->log).take_front(maxLogBytes)));
    if (&candidate == best) {
      os << "<p>This is the best.</p>";
    } else if (best && measurement.ir == best->measurement->ir) {
      os << "<p>Its IR is the same as that of the best.</p>";
    } else if (best && !measurement.ir.empty()) {
      Diff diff = diffIR(best->measurement->ir, measurement.ir, maxDiffLines);
      os << formatv(
          "<p>From the IR of the best, #{0}, to this one's: "
          "<span class=good>+{1}</span> <span class=bad>−{2}</span></p>",
          best->number, diff.added, diff.removed);
      writeDiffHtml(diff, os);
    }
    os << "</section>\n";
  }

  const Outcome &outcome;
  const Candidate *best;
  raw_ostream &os;
};

} // namespace

void printPage(const Outcome &outcome, raw_ostream &os) {
  TuningPage(outcome, os).write();
}

} // namespace pipeline_run::tune
