#ifndef PIPELINE_RUN_CORE_REPORT_HTML_H
#define PIPELINE_RUN_CORE_REPORT_HTML_H

// What all pages share. They have no scripts, and load nothing.

#include "core/report/Diff.h"

namespace pipeline_run {

/// Whether a report at `path` is to be a page, and not JSON.
bool namesPage(StringRef path);

/// `text` as an element's content or a quoted attribute's value.
std::string escapeHtml(StringRef text);

/// All that comes before the body. `ownStyle` follows the common style sheet.
void writePageHead(StringRef title, StringRef ownStyle, raw_ostream &os);

void writeDiffHtml(const Diff &diff, raw_ostream &os);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_REPORT_HTML_H
