#include "core/report/Html.h"

#include "core/report/PageStyle.h"
#include "core/support/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

namespace pipeline_run {

bool namesPage(StringRef path) {
  return path.ends_with_insensitive(".html") ||
         path.ends_with_insensitive(".htm");
}

std::string escapeHtml(StringRef text) {
  std::string escaped;
  llvm::raw_string_ostream os(escaped);
  llvm::printHTMLEscaped(validUTF8(text), os);
  return escaped;
}

void writePageHead(StringRef title, StringRef ownStyle, raw_ostream &os) {
  os << "<!DOCTYPE html>\n<html lang=en>\n<meta charset=utf-8>\n"
        "<meta http-equiv=Content-Security-Policy "
        "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
        "<meta name=viewport content='width=device-width'>\n"
     << llvm::formatv("<title>{0}</title>\n<style>{1}{2}</style>\n",
                      escapeHtml(title), pageStyle, ownStyle);
}

void writeDiffHtml(const Diff &diff, raw_ostream &os) {
  // By Diff::Line::Kind.
  static constexpr std::pair<StringRef, StringRef> tagsAndMarks[] = {
      {"span", " "}, {"del", "-"}, {"ins", "+"}, {"small", "⋯ "}};
  if (diff.lines.empty()) {
    os << "<p>The change is in locations or in what the diff leaves out.</p>";
    return;
  }
  os << "<pre class=diff>";
  for (const Diff::Line &line : diff.lines) {
    auto [tag, mark] = tagsAndMarks[llvm::to_underlying(line.kind)];
    os << llvm::formatv("<{0}>{1}{2}</{0}>", tag, mark, escapeHtml(line.text));
  }
  os << "</pre>";
}

} // namespace pipeline_run
