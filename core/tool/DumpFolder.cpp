#include "core/tool/DumpFolder.h"

#include "core/tool/Tool.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace pipeline_run;

static constexpr StringRef dumpFolderFlag = "mlir-print-ir-tree-dir";

DumpFolder::DumpFolder(const Tool &tool) {
  if (llvm::is_contained(tool.help().flags, dumpFolderFlag) &&
      llvm::sys::fs::createUniqueDirectory("pipeline-run-dumps", path))
    path.clear();
}

DumpFolder::~DumpFolder() {
  if (*this)
    std::ignore = llvm::sys::fs::remove_directories(path);
}

void DumpFolder::addFlagTo(std::vector<std::string> &arguments) const {
  if (*this)
    arguments.push_back(("--" + dumpFolderFlag + "=" + path).str());
}

/// The dump at the third marker is `MODULE/2_print-op-stats.mlir`.
std::shared_ptr<const void>
DumpFolder::read(llvm::MutableArrayRef<ToolSection> sections) const {
  auto files =
      std::make_shared<std::vector<std::unique_ptr<llvm::MemoryBuffer>>>();
  std::error_code error;
  for (llvm::sys::fs::recursive_directory_iterator entry(path, error), end;
       entry != end && !error; entry.increment(error)) {
    size_t marker = 0;
    StringRef name = llvm::sys::path::filename(entry->path());
    if (!llvm::to_integer(name.split('_').first, marker) ||
        marker >= sections.size())
      continue;
    if (auto file = llvm::MemoryBuffer::getFile(entry->path()))
      sections[marker].dumpedIR =
          files->emplace_back(std::move(*file))->getBuffer().split('\n').second;
  }
  return files;
}
