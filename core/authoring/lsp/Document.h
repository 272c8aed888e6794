#ifndef PIPELINE_RUN_CORE_AUTHORING_LSP_DOCUMENT_H
#define PIPELINE_RUN_CORE_AUTHORING_LSP_DOCUMENT_H

#include "core/authoring/Draft.h"

#include "llvm/Support/FileSystem.h"

namespace pipeline_run {

/// A recipe that is open in an editor, checked as its own comments ask:
///
///   # pipeline-run: input=FILE set=NAME=VALUE
class Document {
public:
  /// `base` and `program` are what the server's command line chose.
  Document(std::string path, DraftContext base, const ProgramOptions &program)
      : path(std::move(path)), base(std::move(base)), program(program) {}

  /// Checks `text`, against the other files as they are now.
  void update(std::string text);

  const Draft &draft() const { return *checked; }
  const DraftContext &context() const { return *effective; }
  /// Those of the draft, or if that is broken, the latest that could be read.
  ArrayRef<Parameter> parameters() const { return knownParameters; }

private:
  void readComments(const SourcePtr &source, Diagnostics &diagnostics);
  void loadInput(const std::string &file, const Place &place,
                 Diagnostics &diagnostics);
  void readParameters(const SourcePtr &source);
  void excuseUnsetParameters(Diagnostics &diagnostics);

  /// An input is parsed again only when its file has changed.
  struct Input {
    std::string path;
    llvm::sys::TimePoint<> modified;
    uint64_t size = 0;
    std::unique_ptr<Invocation> owner;
    std::vector<Program *> chunks;
  };

  std::string path;
  DraftContext base;
  ProgramOptions program;
  Input input;
  std::optional<DraftContext> effective;
  std::vector<Parameter> knownParameters;
  std::unique_ptr<Draft> checked;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_AUTHORING_LSP_DOCUMENT_H
