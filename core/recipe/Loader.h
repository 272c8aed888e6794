#ifndef PIPELINE_RUN_CORE_RECIPE_LOADER_H
#define PIPELINE_RUN_CORE_RECIPE_LOADER_H

#include "core/recipe/Recipe.h"
#include "core/support/Files.h"

#include "llvm/ADT/StringMap.h"

namespace pipeline_run {

/// Whether RECIPE names a file rather than a built-in recipe.
bool namesRecipeFile(StringRef reference);

/// Finds and reads recipes and the files that they name, each of them once.
class Loader {
public:
  Loader(FileReader &files, Diagnostics &diagnostics)
      : files(files), diagnostics(diagnostics) {}

  /// Where to look for a file that is not beside the recipe that names it.
  std::vector<std::string> includeFolders;

  /// The recipes that are being expanded, outermost first.
  using IncludeChain = ArrayRef<const Recipe *>;

  /// Loads a recipe file or a built-in recipe. `from` is the place of an
  /// include, and nowhere for the command line. Null after an error.
  std::shared_ptr<const Recipe> loadRecipe(StringRef reference,
                                           const Place &from = {},
                                           IncludeChain chain = {});

  /// Reads the text file `path`: beside the file that holds `from`, then in the
  /// include folders, then among the built-in files. If `chain` ends in a
  /// Lighthouse descriptor, it looks where Lighthouse does first. Null after an
  /// error.
  SourcePtr loadFile(StringRef path, const Place &from,
                     IncludeChain chain = {});

private:
  SourcePtr read(StringRef path, const Place &from);

  FileReader &files;
  Diagnostics &diagnostics;
  llvm::StringMap<SourcePtr> filesByRealPath;
  llvm::StringMap<std::shared_ptr<const Recipe>> recipes;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_RECIPE_LOADER_H
