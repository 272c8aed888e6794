// Make and Ninja both read a depfile, but Ninja knows fewer escapes. Each name
// is spelt so that Make reads it right, and Ninja too wherever a spelling suits
// both. A name that Ninja misreads is a missing file to it, so it builds again
// every time, and never too seldom.

#include "core/report/Depfile.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

#include <glob.h>

using namespace pipeline_run;

/// What Make cannot spell in `name`, if anything.
static StringRef findUnspellable(StringRef name) {
  if (name.find_first_of("\n\r") != StringRef::npos)
    return "a line break";
  if (name.find_first_of("\t;|") != StringRef::npos)
    return "a tab, ';' or '|'";
  if (name.ends_with("\\") || name.ends_with(":") || name.ends_with(" "))
    return "a backslash, colon or space at the end";
  // `a(b)` is a member of an archive.
  if (name.ends_with(")") && name.contains('('))
    return "parentheses at the end";
  if (name.contains('\\') && name.find_first_of("*?[%") != StringRef::npos)
    return "both a backslash and a wildcard";
  return "";
}

/// Whether Make would take the brackets in `name` for a wildcard. They stand
/// for themselves while they match no other file. A file that comes to match
/// them is newer than the target, which is then made again, with a new depfile.
static bool bracketsMatchFile(const std::string &name) {
  if (!StringRef(name).contains('['))
    return false;
  glob_t matches{};
  bool found = glob(name.c_str(), 0, nullptr, &matches) == 0 &&
               (matches.gl_pathc > 1 || name != matches.gl_pathv[0]);
  globfree(&matches);
  return found;
}

static std::string escape(StringRef path) {
  llvm::SmallString<128> name(path);
  // Make would read a home folder, or one of its directives.
  if (path.starts_with("~") ||
      llvm::is_contained({"define", "undefine", "export", "unexport",
                          "override", "private", "include"},
                         path))
    std::ignore = llvm::sys::fs::make_absolute(name);
  bool isPattern = name.find_first_of("*?") != StringRef::npos ||
                   bracketsMatchFile(name.str().str());

  std::string escaped;
  size_t backslashes = 0;
  for (char c : name) {
    // Backslashes are special only before a character that one would escape.
    if (StringRef(" #:*?").contains(c) || (c == '[' && isPattern))
      escaped.append(backslashes + 1, '\\');
    else if (c == '$')
      escaped += '$';
    backslashes = c == '\\' ? backslashes + 1 : 0;
    escaped += c;
  }
  return escaped;
}

/// `targets` before their colon, which after '&' would group them.
static std::string startRule(StringRef targets) {
  return (targets + (targets.ends_with("&") ? " :" : ":")).str();
}

std::optional<std::string>
pipeline_run::formatDepfile(StringRef target, ArrayRef<std::string> files,
                            Diagnostics &diagnostics) {
  std::vector<std::string> names{target.str()};
  llvm::append_range(names, files);
  for (const std::string &name : names) {
    if (StringRef what = findUnspellable(name); !what.empty()) {
      diagnostics
          .error("a depfile cannot name '" + name + "', which has " + what +
                 " in its path")
          .note("Make has no escape for that; rename the file");
      return std::nullopt;
    }
  }

  auto prerequisites = llvm::map_to_vector(files, escape);
  std::string spelt = llvm::join(llvm::split(escape(target), '%'), "\\%");
  std::string text = startRule(llvm::join(llvm::split(spelt, '='), "$(or =)"));
  // A '=' in the first word would make an assignment of the list. `$^` is empty
  // to Make here, and Ninja skips it.
  if (!files.empty() && StringRef(files.front()).contains('='))
    text += " $^";
  for (const std::string &name : prerequisites)
    text += " " + name;
  text += '\n';
  if (target == "-")
    return text;
  // With these, the empty rule would need an escape that Ninja refuses.
  for (const std::string &name : prerequisites)
    if (name.find_first_of("%=") == std::string::npos)
      text += startRule(name) + "\n";
  return text;
}
