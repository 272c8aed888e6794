#include "core/testing/Discovery.h"

#include "core/recipe/Yaml.h"
#include "core/support/Files.h"
#include "core/testing/Glob.h"

#include "llvm/Support/FileSystem.h"

#include <set>

namespace fs = llvm::sys::fs;

namespace pipeline_run {
namespace {

/// Tells recipes with tests from the other YAML and JSON in a folder. A damaged
/// file counts if it may have had some, so that its tests don't just vanish.
bool mayHoldTests(StringRef path) {
  Diagnostics ignored(llvm::nulls());
  std::optional<std::string> text = readTextFile(path, ignored);
  if (!text)
    return true;
  // Test reports are JSON with `tests` too.
  if (!StringRef(*text).contains("test") ||
      (path.ends_with(".json") && !StringRef(*text).contains("\"pipeline\"")))
    return false;
  std::optional<Node> root = parseYaml(
      std::make_shared<Source>(path.str(), *text, Source::Origin::File),
      ignored);
  // A misspelt `tests` is the loader's to report.
  return !root || root->find("tests") || root->find("test");
}

class Finder {
public:
  Finder(Loader &loader, Diagnostics &diagnostics, std::vector<TestCase> &tests)
      : loader(loader), diagnostics(diagnostics), tests(tests) {}

  void add(const std::string &path) {
    if (std::error_code error = fs::access(path, fs::AccessMode::Exist)) {
      diagnostics.error("cannot read '" + path + "': " + error.message());
      worsen(ExitStatus::Failed);
    } else if (!fs::is_directory(path)) {
      addRecipe(path, /*mustHaveTests=*/true);
    } else {
      for (const std::string &name :
           cantFail(expandGlob(path, "**/*.{yaml,yml,json}")))
        if (std::string file = resolvePath(path, name); mayHoldTests(file))
          addRecipe(file, /*mustHaveTests=*/false);
    }
  }

  ExitStatus status = ExitStatus::Done;

private:
  void worsen(ExitStatus other) { status = std::max(status, other); }

  void addRecipe(const std::string &path, bool mustHaveTests) {
    fs::UniqueID identity;
    if (!fs::getUniqueID(path, identity) && !seen.insert(identity).second)
      return;
    std::string reference = namesRecipeFile(path) ? path : "./" + path;
    std::shared_ptr<const Recipe> recipe = loader.loadRecipe(reference);
    FailureOr<std::vector<TestCase>> found = failure();
    if (recipe)
      found = readTests(recipe->tests, reference, diagnostics);
    if (failed(found) || recipe->hasErrors)
      return worsen(ExitStatus::Misuse);
    if (found->empty() && mustHaveTests) {
      diagnostics.error("'" + path + "' has no tests")
          .note("list them under 'tests:'");
      worsen(ExitStatus::Failed);
    }
    llvm::move(*found, std::back_inserter(tests));
  }

  Loader &loader;
  Diagnostics &diagnostics;
  std::vector<TestCase> &tests;
  std::set<fs::UniqueID> seen;
};

} // namespace

ExitStatus findTests(ArrayRef<std::string> paths, Loader &loader,
                     Diagnostics &diagnostics, std::vector<TestCase> &tests) {
  Finder finder(loader, diagnostics, tests);
  for (const std::string &path : paths)
    finder.add(path);
  return finder.status;
}

} // namespace pipeline_run
