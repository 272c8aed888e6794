#include "core/testing/tune/Output.h"

#include "core/report/Diff.h"
#include "core/report/Json.h"
#include "core/support/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"

#include <cmath>

using llvm::formatv;
namespace json = llvm::json;

namespace pipeline_run::tune {
namespace {

constexpr int formatVersion = 1;

std::string formatThreeDigits(double value) {
  int decimals =
      value > 0 ? 2 - static_cast<int>(std::floor(std::log10(value))) : 0;
  std::string text;
  llvm::raw_string_ostream(text)
      << llvm::format("%.*f", std::clamp(decimals, 0, 9), value);
  return text;
}

bool hasCalls(const Outcome &outcome) {
  return outcome.objective != Objective::CompileTime ||
         llvm::any_of(outcome.candidates, [](const Candidate &candidate) {
           return candidate.measurement->peakBytes.has_value();
         });
}

/// The status, with its reason, and whose measurement this is.
std::vector<std::string> listRemarks(const Candidate &candidate) {
  std::vector<std::string> remarks;
  const Measurement &measurement = *candidate.measurement;
  if (measurement.problem)
    remarks.push_back(formatv("{0}: {1}", toString(candidate.status()),
                              shortenLine(measurement.problem->summary)));
  else if (candidate.isOverLimit)
    remarks.emplace_back(toString(candidate.status()));
  if (measurement.origin != candidate.number && !measurement.ir.empty())
    remarks.push_back(formatv("same IR as #{0}", measurement.origin));
  return remarks;
}

/// As `toJson`, but a float is a number too.
json::Value toTypedJson(const Node &node) {
  if (node.isList())
    return json::Array(llvm::map_range(node.items, toTypedJson));
  json::Value value = toJson(node);
  std::optional<double> number = asNumber(node);
  return number && !node.quoted && value.getAsString() ? json::Value(*number)
                                                       : value;
}

void writeSettings(ArrayRef<Node::Entry> settings, json::OStream &json) {
  json.object([&] {
    for (const Node::Entry &setting : settings)
      json.attribute(setting.key, toTypedJson(setting.value));
  });
}

void writeTrial(const Outcome &outcome, const Candidate &candidate,
                json::OStream &json) {
  const Measurement &measurement = *candidate.measurement;
  auto writeMs = [&](StringRef key, std::optional<double> ms) {
    json.attributeBegin(key);
    json.rawValue(ms ? formatv("{0:f9}", *ms).str() : "null");
    json.attributeEnd();
  };
  json.attributeBegin("params");
  writeSettings(outcome.space.apply(candidate.point, {}), json);
  json.attributeEnd();
  json.attribute("status", toString(candidate.status()));
  writeMs("time_ms", candidate.timeMs());
  if (!outcome.per.empty())
    writeMs("time_ms_per", candidate.dividedMs());
  json.attribute("peak_bytes", measurement.peakBytes);
  writeMs("compile_ms", candidate.compileMs());
  json.attribute("turns", outcome.objective == Objective::CompileTime
                              ? candidate.compileTimes->size()
                              : measurement.callTimes.size());
  json.attribute("ties_with_best", candidate.tiesWithBest);
  json.attribute("trade_off", candidate.isTradeOff);
  if (measurement.origin != candidate.number)
    json.attribute("same_as", measurement.origin - 1);
  if (measurement.problem)
    json.attribute("message", validUTF8(measurement.problem->summary));
}

/// In a recipe, unlike on the command line, a dollar sign starts a reference.
void escapeDollars(Node &node) {
  node.text = llvm::join(llvm::split(node.text, '$'), "$$");
  for (Node &item : node.items)
    escapeDollars(item);
  for (Node::Entry &entry : node.entries)
    escapeDollars(entry.value);
}

std::vector<Node::Entry> listBestSettings(const Outcome &outcome,
                                          ArrayRef<Node::Entry> settings) {
  std::vector<Node::Entry> all;
  for (Node::Entry &setting :
       outcome.space.apply(outcome.best()->point, settings)) {
    // The last `--set` of a name counts.
    std::erase_if(all, [&](const Node::Entry &earlier) {
      return earlier.key == setting.key;
    });
    escapeDollars(setting.value);
    all.push_back(std::move(setting));
  }
  return all;
}

std::string describeTuning(const Outcome &outcome, StringRef cpu) {
  StringRef goal = outcome.objective == Objective::Time        ? "time"
                   : outcome.objective == Objective::PeakBytes ? "peak heap"
                                                               : "compile time";
  bool isDivided = outcome.objective == Objective::Time && !outcome.per.empty();
  return formatv("{0}, tuned for the least {1}{2}{3} on {4}.", outcome.recipe,
                 goal, isDivided ? " per " + outcome.per : "",
                 outcome.peakLimit
                     ? " within " +
                           formatBytes(std::llround(*outcome.peakLimit)) +
                           " of heap"
                     : "",
                 cpu);
}

} // namespace

std::string formatMs(double ms) { return formatThreeDigits(ms) + " ms"; }

std::string formatBytes(uint64_t bytes) {
  if (bytes < 1024)
    return std::to_string(bytes) + " B";
  int power = std::min<int>(llvm::Log2_64(bytes) / 10, 3);
  return formatThreeDigits(std::ldexp(bytes, -10 * power)) + " " +
         "KMG"[power - 1] + "iB";
}

std::vector<std::string> listHeads(const Outcome &outcome) {
  std::vector<std::string> heads{"#"};
  for (const Knob &knob : outcome.space.knobs)
    heads.push_back(knob.name);
  if (hasCalls(outcome)) {
    heads.emplace_back("time");
    if (!outcome.per.empty())
      heads.push_back("time / " + outcome.per);
    heads.emplace_back("peak heap");
  }
  llvm::append_values(heads, "compile", "");
  return heads;
}

std::vector<std::string> listCells(const Outcome &outcome,
                                   const Candidate &candidate) {
  std::vector<std::string> cells{std::to_string(candidate.number)};
  for (const Node::Entry &setting : outcome.space.apply(candidate.point, {}))
    cells.push_back(setting.value.str());
  auto addMs = [&](std::optional<double> ms) {
    cells.push_back(ms ? formatMs(*ms) : "-");
  };
  if (hasCalls(outcome)) {
    addMs(candidate.timeMs());
    if (!outcome.per.empty())
      addMs(candidate.dividedMs());
    std::optional<uint64_t> peak = candidate.measurement->peakBytes;
    cells.push_back(peak ? formatBytes(*peak) : "-");
  }
  addMs(candidate.compileMs());

  std::vector<std::string> remarks;
  if (&candidate == outcome.best())
    remarks.emplace_back("best");
  if (candidate.tiesWithBest)
    remarks.emplace_back("tie");
  if (candidate.isTradeOff)
    remarks.emplace_back("trade-off");
  llvm::append_range(remarks, listRemarks(candidate));
  cells.push_back(llvm::join(remarks, ", "));
  return cells;
}

std::vector<std::string> summarize(const Outcome &outcome) {
  std::vector<std::string> lines, ties;
  for (const Candidate *candidate : outcome.ranking())
    if (candidate->tiesWithBest)
      ties.push_back("#" + std::to_string(candidate->number));
  const Candidate *best = outcome.best();
  lines.push_back(best ? "best: " + outcome.space.describe(best->point)
                       : "no configuration can win");
  if (!ties.empty())
    lines.push_back("the timings cannot tell it apart from " +
                    listInWords(ties, "and"));
  if (outcome.wasInterrupted ||
      outcome.candidates.size() < outcome.space.size())
    lines.push_back(
        formatv("{0} {1} of {2}",
                outcome.wasInterrupted ? "interrupted after" : "tried",
                outcome.candidates.size(),
                countOf(outcome.space.size(), "configuration")));
  return lines;
}

void printProgress(const Outcome &outcome, const Candidate &candidate,
                   uint64_t count, raw_ostream &os) {
  std::vector<std::string> facts;
  if (candidate.timeMs())
    llvm::append_values(facts, formatMs(*candidate.timeMs()),
                        formatBytes(*candidate.measurement->peakBytes));
  if (!candidate.measurement->problem)
    facts.push_back("compiled in " + formatMs(*candidate.compileMs()));
  llvm::append_range(facts, listRemarks(candidate));
  os << formatv("[{0}/{1}] {2}: {3}\n", candidate.number, count,
                outcome.space.describe(candidate.point),
                llvm::join(facts, ", "));
}

void printTable(const Outcome &outcome, raw_ostream &os) {
  std::vector<std::vector<std::string>> rows{listHeads(outcome)};
  for (const Candidate *candidate : outcome.ranking())
    rows.push_back(listCells(outcome, *candidate));
  std::vector<size_t> widths(rows.front().size());
  for (const std::vector<std::string> &row : rows)
    for (auto [width, cell] : llvm::zip_equal(widths, row))
      width = std::max(width, cell.size());

  for (const std::vector<std::string> &row : rows) {
    std::string line;
    llvm::raw_string_ostream cells(line);
    for (auto [column, cell] : llvm::enumerate(row)) {
      bool isText = column + 1 == row.size() ||
                    (column > 0 && column <= outcome.space.knobs.size());
      cells << (isText ? llvm::left_justify
                       : llvm::right_justify)(cell, widths[column])
            << "  ";
    }
    os << StringRef(line).rtrim() << '\n';
  }
  os << '\n' << llvm::join(summarize(outcome), "\n") << '\n';
}

void printJson(const Outcome &outcome, raw_ostream &os) {
  json::OStream json(os, 2);
  json.object([&] {
    json.attribute("version", formatVersion);
    json.attributeBegin("best");
    if (const Candidate *best = outcome.best())
      writeSettings(outcome.space.apply(best->point, {}), json);
    else
      json.value(nullptr);
    json.attributeEnd();
    json.attribute("configurations", outcome.space.size());
    json.attribute("interrupted", outcome.wasInterrupted);
    json.attributeArray("trials", [&] {
      for (const Candidate &candidate : outcome.candidates)
        json.object([&] { writeTrial(outcome, candidate, json); });
    });
  });
  os << '\n';
}

void TunedRecipe::printYaml(const Outcome &outcome, raw_ostream &os) const {
  os << "version: " << recipeVersion << '\n'
     << "description: " << quoteYaml(describeTuning(outcome, cpu)) << "\n\n";
  if (!target.isNull())
    os << "target: " << target.str() << "\n\n";
  os << "pipeline:\n  - include: " << quoteYaml(original) << "\n    with:\n";
  for (const Node::Entry &setting : listBestSettings(outcome, settings))
    os << "      " << quoteYaml(setting.key) << ": " << setting.value.str()
       << '\n';
}

void TunedRecipe::printJson(const Outcome &outcome, raw_ostream &os) const {
  json::OStream json(os, 2);
  json.object([&] {
    json.attribute("version", recipeVersion);
    json.attribute("description", validUTF8(describeTuning(outcome, cpu)));
    if (!target.isNull())
      json.attribute("target", toJson(target));
    json.attributeArray("pipeline", [&] {
      json.object([&] {
        json.attribute("include", validUTF8(original));
        json.attributeBegin("with");
        writeSettings(listBestSettings(outcome, settings), json);
        json.attributeEnd();
      });
    });
  });
  os << '\n';
}

} // namespace pipeline_run::tune
