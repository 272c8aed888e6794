#ifndef PIPELINE_RUN_CORE_SUPPORT_SOURCE_H
#define PIPELINE_RUN_CORE_SUPPORT_SOURCE_H

#include "core/support/LLVM.h"

#include <memory>
#include <string>
#include <vector>

namespace pipeline_run {

/// UTF-8 text that diagnostics can point into.
class Source {
public:
  enum class Origin { File, BuiltIn, CommandLine };

  Source(std::string name, std::string text, Origin origin);

  /// The path as the user gave it, or a built-in recipe's file name.
  StringRef name() const { return fileName; }
  StringRef text() const { return contents; }
  Origin origin() const { return from; }

  /// The line, from 1, that holds byte `offset`.
  unsigned lineOf(size_t offset) const;
  /// The text of `line`, without its line break.
  StringRef lineText(unsigned line) const;

private:
  std::string fileName;
  std::string contents;
  Origin from;
  std::vector<unsigned> lineStarts;
};

using SourcePtr = std::shared_ptr<const Source>;

/// A position in a source. The default is nowhere.
struct Place {
  SourcePtr source;
  size_t offset = 0;

  explicit operator bool() const { return source != nullptr; }
  bool isBuiltIn() const {
    return source && source->origin() == Source::Origin::BuiltIn;
  }
  unsigned line() const { return source->lineOf(offset); }
  /// The byte column, from 1.
  unsigned column() const;
  /// "FILE:LINE", or nothing for nowhere.
  std::string fileAndLine() const;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_SUPPORT_SOURCE_H
