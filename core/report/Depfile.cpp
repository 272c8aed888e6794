#include "core/report/Depfile.h"

#include "core/support/Files.h"

using namespace pipeline_run;

static std::string escape(StringRef name) {
  std::string escaped;
  size_t backslashes = 0;
  for (char c : name) {
    // Backslashes are special only before a character that one would escape.
    if (StringRef(" \t#:").contains(c))
      escaped.append(backslashes + 1, '\\');
    else if (c == '$')
      escaped += '$';
    backslashes = c == '\\' ? backslashes + 1 : 0;
    escaped += c;
  }
  return escaped;
}

LogicalResult pipeline_run::writeDepfile(StringRef path, StringRef target,
                                         Diagnostics &diagnostics) {
  std::string rule = escape(target) + ":";
  for (const std::string &file : filesRead())
    rule += " " + escape(file);
  // Make has no escape for these.
  if (rule.find_first_of("\n\r") != std::string::npos)
    return diagnostics
        .error("a depfile cannot name a file with a line break in its path")
        .note("rename the file");
  return writeFile(path, diagnostics, rule + "\n");
}
