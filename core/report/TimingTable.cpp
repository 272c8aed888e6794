#include "core/report/Report.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Unicode.h"

using namespace pipeline_run;

namespace {
class Table {
public:
  explicit Table(double totalMs) : totalMs(totalMs) {
    rows.push_back({"#", "step", "wall ms", "cpu ms", "share", "ops before",
                    "after", "changed", "source"});
  }

  void addTime(const Twine &label, double wallMs, std::optional<double> cpuMs) {
    rows.push_back({"", label.str(), llvm::formatv("{0:F2}", wallMs),
                    cpuMs ? llvm::formatv("{0:F2}", *cpuMs).str() : "",
                    llvm::formatv("{0:F1}%", 100 * wallMs / totalMs)});
  }

  void addStep(const StepRecord &record, unsigned indent, bool isPicked) {
    addTime(std::string(size_t{2} * indent, ' ') + record.step->name,
            record.wallMs, record.cpuMs);
    Row &row = rows.back();
    if (!record.executions.empty() || record.cached) {
      row[5] = std::to_string(record.opsBefore);
      row[6] = std::to_string(record.opsAfter);
    }
    row[7] = record.failed               ? "failed"
             : record.cached             ? "cached"
             : record.executions.empty() ? "not run"
             : record.changed            ? "yes"
                                         : "no";
    if (!isPicked) {
      row[0] = std::to_string(record.step->number);
      row[8] = llvm::sys::path::filename(record.step->place.fileAndLine());
    }
    for (const StepRecord &pick : record.picks)
      addStep(pick, indent + 1, /*isPicked=*/true);
  }

  /// Adds `records`, with a subtotal above those of each stage.
  void addSteps(ArrayRef<StepRecord> records, unsigned depth) {
    auto stageOf = [&](const StepRecord &record) {
      SmallVector<const Scope *> stages =
          record.step->scopesOf(Scope::Kind::Stage);
      return depth < stages.size() ? stages[depth] : nullptr;
    };
    while (!records.empty()) {
      const Scope *stage = stageOf(records.front());
      ArrayRef<StepRecord> group =
          stage ? records.take_while([&](const StepRecord &record) {
            return stageOf(record) == stage;
          })
                : records.take_front();
      records = records.drop_front(group.size());
      if (!stage) {
        addStep(group.front(), depth, /*isPicked=*/false);
        continue;
      }
      Interval sum;
      for (const StepRecord &record : group)
        sum += {0, record.wallMs, record.cpuMs};
      addTime(std::string(size_t{2} * depth, ' ') + "[" + stage->name + "]",
              sum.wallMs, sum.cpuMs);
      rows.back()[8] = llvm::sys::path::filename(stage->place.fileAndLine());
      addSteps(group, depth + 1);
    }
  }

  void print(raw_ostream &os) const {
    auto widthOf = [](const std::string &cell) -> size_t {
      int width = llvm::sys::unicode::columnWidthUTF8(cell);
      return width < 0 ? cell.size() : width;
    };
    std::array<size_t, columns> widths{};
    for (const Row &row : rows)
      for (auto [width, cell] : llvm::zip(widths, row))
        width = std::max(width, widthOf(cell));
    for (const Row &row : rows) {
      std::string line;
      for (auto [column, cell] : llvm::enumerate(row)) {
        std::string padding(widths[column] - widthOf(cell), ' ');
        line += column == 1 || column >= 7 ? cell + padding : padding + cell;
        line += "  ";
      }
      os << StringRef(line).rtrim() << '\n';
    }
  }

private:
  static constexpr size_t columns = 9;
  using Row = std::array<std::string, columns>;
  std::vector<Row> rows;
  double totalMs;
};
} // namespace

void pipeline_run::printTimingTable(const Report &report, raw_ostream &os) {
  Table table(report.wallMs);
  table.addTime("(parse)", report.parse.wallMs, report.parse.cpuMs);
  table.addSteps(report.steps, 0);
  table.addTime("(print)", report.print.wallMs, report.print.cpuMs);
  double rest = report.wallMs - report.parse.wallMs - report.print.wallMs;
  for (const StepRecord &record : report.steps)
    rest -= record.wallMs;
  table.addTime("(start-up, checks)", rest, std::nullopt);
  table.addTime("total", report.wallMs, std::nullopt);
  table.print(os);
}
