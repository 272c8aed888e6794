#ifndef PIPELINE_RUN_CORE_TOOL_DUMPFOLDER_H
#define PIPELINE_RUN_CORE_TOOL_DUMPFOLDER_H

#include "core/tool/Messages.h"

#include "llvm/Support/MemoryBuffer.h"

namespace pipeline_run {

class Tool;

/// A temporary folder for the IR that a tool dumps at its markers. Standard
/// error has no buffer, so a dump there takes ten times as long.
class DumpFolder {
public:
  /// If `tool` is too old to dump into a folder, there is none.
  explicit DumpFolder(const Tool &tool);
  DumpFolder(const DumpFolder &) = delete;
  ~DumpFolder();

  void addFlagTo(std::vector<std::string> &arguments) const;
  /// Gives each section its dump, which lives as long as the result.
  std::shared_ptr<const void>
  read(llvm::MutableArrayRef<ToolSection> sections) const;

  explicit operator bool() const { return !path.empty(); }

private:
  llvm::SmallString<128> path;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_TOOL_DUMPFOLDER_H
