#include "core/recipe/Loader.h"

#include "core/recipe/BuiltIn.h"
#include "core/support/Text.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace pipeline_run;
namespace fs = llvm::sys::fs;
namespace path = llvm::sys::path;

bool pipeline_run::namesRecipeFile(StringRef reference) {
  return reference.contains('/') || reference.ends_with(".yaml") ||
         reference.ends_with(".yml") || reference.ends_with(".json");
}

static StringRef folderOf(const Source &source) {
  return source.origin() == Source::Origin::File
             ? path::parent_path(source.name())
             : "";
}

SourcePtr Loader::read(StringRef path, const Place &from) {
  llvm::SmallString<256> realPath;
  if (fs::real_path(path, realPath))
    realPath = path;
  SourcePtr &source = filesByRealPath[realPath];
  if (source)
    return source;
  std::unique_ptr<llvm::MemoryBuffer> buffer =
      files.read(path, from, maxFileBytes + 1);
  if (!buffer)
    return nullptr;
  if (buffer->getBufferSize() > maxFileBytes) {
    diagnostics.error(from, "'" + path + "' is larger than the limit of 4 MiB");
    return nullptr;
  }
  if (std::optional<std::string> text = decodeText(*buffer, diagnostics, from))
    source = std::make_shared<Source>(path.str(), std::move(*text),
                                      Source::Origin::File);
  return source;
}

SourcePtr Loader::loadFile(StringRef file, const Place &from,
                           IncludeChain chain) {
  if (!from || path::is_absolute(file))
    return read(file, from);

  // A built-in recipe means the same whatever lies in the user's folders.
  std::vector<std::string> folders;
  bool isLighthouse = !chain.empty() && chain.back()->isLighthouse;
  auto search = [&](StringRef folder) {
    if (!llvm::is_contained(folders, folder))
      folders.push_back(folder.str());
  };
  if (!from.isBuiltIn()) {
    if (isLighthouse)
      search("");
    search(folderOf(*from.source));
    for (const Recipe *outer : llvm::reverse(chain))
      if (isLighthouse && outer->isLighthouse)
        search(folderOf(*outer->source));
    llvm::for_each(includeFolders, search);
  }
  for (const std::string &folder : folders) {
    llvm::SmallString<256> candidate(folder);
    path::append(candidate, file);
    path::remove_dots(candidate);
    if (fs::exists(candidate))
      return read(candidate, from);
  }
  if (SourcePtr builtIn = builtInFile(file))
    return builtIn;

  std::vector<std::string> neighbours, searched;
  for (const std::string &folder : folders) {
    llvm::append_range(neighbours, listFolder(folder));
    searched.push_back("'" + (folder.empty() ? "." : folder) + "'");
  }
  llvm::sort(neighbours);
  searched.emplace_back("the built-in files");
  diagnostics.error(from, "cannot find '" + file + "'")
      .note(didYouMean(file, neighbours))
      .note("looked in " + listInWords(searched, "and") + "; -I adds a folder")
      .note(isLighthouse ? "for Lighthouse's own descriptors, pass -I with the "
                           "folder lighthouse/pipeline/descriptors of its "
                           "sources"
                         : "");
  return nullptr;
}

std::shared_ptr<const Recipe>
Loader::loadRecipe(StringRef reference, const Place &from, IncludeChain chain) {
  bool isFile = namesRecipeFile(reference);
  SourcePtr source = isFile ? loadFile(reference, from, chain)
                            : builtInFile((reference + ".yaml").str());
  if (!source && !isFile) {
    std::vector<std::string> names = builtInRecipeNames();
    diagnostics.error(from, "there is no built-in recipe '" + reference + "'")
        .note(didYouMean(reference, names))
        .note("the built-in recipes are " + listInWords(names, "and") +
              "; for a file, write './" + reference +
              "' or a name that ends in .yaml");
  }
  if (!source)
    return nullptr;

  StringRef prefix =
      source->origin() == Source::Origin::BuiltIn ? "built-in:" : "file:";
  auto [cached, isNew] = recipes.try_emplace((prefix + source->name()).str());
  if (isNew)
    if (std::optional<Recipe> recipe = parseRecipe(source, diagnostics))
      cached->second = std::make_shared<Recipe>(std::move(*recipe));
  return cached->second;
}
