#include "core/report/Depfile.h"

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

std::optional<std::string>
pipeline_run::makeDepfile(StringRef target, ArrayRef<std::string> files) {
  auto breaksLine = [](StringRef name) {
    return name.find_first_of("\n\r") != StringRef::npos;
  };
  if (breaksLine(target) || llvm::any_of(files, breaksLine))
    return std::nullopt;
  std::string rule = escape(target) + ":";
  for (const std::string &file : files)
    rule += " " + escape(file);
  return rule + "\n";
}
