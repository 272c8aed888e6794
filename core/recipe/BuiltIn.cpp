#include "core/recipe/BuiltIn.h"

#include "llvm/Support/Path.h"

using namespace pipeline_run;

namespace {
struct EmbeddedFile {
  llvm::StringLiteral path, text;
};
} // namespace

static constexpr EmbeddedFile embeddedFiles[] = {
#include "core/recipe/BuiltInFiles.inc"
};

SourcePtr pipeline_run::builtInFile(StringRef path) {
  for (const EmbeddedFile &file : embeddedFiles)
    if (file.path == path)
      return std::make_shared<Source>(path.str(), file.text.str(),
                                      Source::Origin::BuiltIn);
  return nullptr;
}

std::vector<std::string> pipeline_run::builtInFilesIn(StringRef folder) {
  std::vector<std::string> paths;
  for (const EmbeddedFile &file : embeddedFiles) {
    StringRef name = file.path;
    if (name.consume_front(folder) && !name.contains('/') &&
        name.ends_with(".yaml"))
      paths.push_back(file.path.str());
  }
  return paths;
}

std::vector<std::string> pipeline_run::builtInRecipeNames() {
  std::vector<std::string> names;
  for (const std::string &path : builtInFilesIn(""))
    names.push_back(llvm::sys::path::stem(path).str());
  return names;
}
