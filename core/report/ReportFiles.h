#ifndef PIPELINE_RUN_CORE_REPORT_REPORTFILES_H
#define PIPELINE_RUN_CORE_REPORT_REPORTFILES_H

#include "core/report/Report.h"

namespace pipeline_run {

/// Where the report of a run goes.
struct ReportFiles {
  /// A page for a name that ends in .html, and otherwise JSON.
  std::vector<std::string> reports;
  std::string trace;

  bool empty() const { return reports.empty() && trace.empty(); }
  bool hasPage() const;
  /// Writes all that it can, even after a failure.
  LogicalResult write(const Report &report, Diagnostics &diagnostics) const;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_REPORT_REPORTFILES_H
