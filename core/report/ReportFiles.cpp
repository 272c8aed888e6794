#include "core/report/ReportFiles.h"

#include "core/report/Html.h"
#include "core/support/Files.h"

using namespace pipeline_run;

bool ReportFiles::hasPage() const { return llvm::any_of(reports, namesPage); }

LogicalResult ReportFiles::write(const Report &report,
                                 Diagnostics &diagnostics) const {
  bool written = true;
  auto writeOne = [&](StringRef path, auto print) {
    written &= succeeded(printToFile(
        path, diagnostics, [&](raw_ostream &os) { print(report, os); }));
  };
  for (const std::string &path : reports)
    writeOne(path, namesPage(path) ? writeHtmlReport : writeJsonReport);
  if (!trace.empty())
    writeOne(trace, writeTrace);
  return success(written);
}
