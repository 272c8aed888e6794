#include "core/testing/Glob.h"

#include "core/support/Files.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/GlobPattern.h"

#include <set>

namespace fs = llvm::sys::fs;

namespace pipeline_run {
namespace {

constexpr size_t maxAlternatives = 1024;

std::vector<std::string> listNames(const std::string &folder, bool withHidden) {
  std::vector<std::string> names = listFolder(folder);
  if (!withHidden)
    std::erase_if(names, [](StringRef name) { return name.starts_with("."); });
  return names;
}

/// Links are not followed, since they may form a cycle.
void addWithSubfolders(StringRef base, const std::string &folder,
                       std::set<std::string> &found) {
  found.insert(folder);
  for (const std::string &name :
       listNames(resolvePath(base, folder), /*withHidden=*/false)) {
    std::string child = resolvePath(folder, name);
    if (fs::get_file_type(resolvePath(base, child), /*Follow=*/false) ==
        fs::file_type::directory_file)
      addWithSubfolders(base, child, found);
  }
}

} // namespace

bool isGlob(StringRef pattern) {
  return pattern.find_first_of("*?[{") != StringRef::npos;
}

llvm::Expected<std::vector<std::string>> expandGlob(StringRef folder,
                                                    StringRef pattern) {
  std::set<std::string> matches{pattern.starts_with("/") ? "/" : ""};
  for (StringRef part : llvm::split(pattern, '/')) {
    auto glob = llvm::GlobPattern::create(part, maxAlternatives);
    if (!glob)
      return glob.takeError();
    std::set<std::string> deeper;
    for (const std::string &parent : matches) {
      if (part == "**")
        addWithSubfolders(folder, parent, deeper);
      else if (!isGlob(part))
        deeper.insert(resolvePath(parent, part));
      else
        for (const std::string &name :
             listNames(resolvePath(folder, parent), part.starts_with(".")))
          if (glob->match(name))
            deeper.insert(resolvePath(parent, name));
    }
    matches = std::move(deeper);
  }

  std::vector<std::string> files;
  for (const std::string &match : matches)
    if (fs::is_regular_file(resolvePath(folder, match)))
      files.push_back(match);
  return files;
}

} // namespace pipeline_run
