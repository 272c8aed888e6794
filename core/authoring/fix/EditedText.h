#ifndef PIPELINE_RUN_CORE_AUTHORING_FIX_EDITEDTEXT_H
#define PIPELINE_RUN_CORE_AUTHORING_FIX_EDITEDTEXT_H

#include "core/support/LLVM.h"

#include <optional>
#include <string>
#include <vector>

namespace pipeline_run {

/// Puts `text` in place of the bytes from `begin` to `end`.
struct Replacement {
  size_t begin, end;
  std::string text;
};

/// Sorts `replacements`, and cuts from each what the one before has covered.
void removeOverlaps(std::vector<Replacement> &replacements);

/// A UTF-8 file under edit. It is edited as `decodeText` reads it, but a line
/// that no edit touches keeps its very bytes.
class EditedText {
public:
  explicit EditedText(StringRef bytes);

  /// With "\n" line ends, and no byte-order mark.
  std::string text() const;
  /// `replacements` are offsets into `text`, sorted and without overlaps.
  void apply(ArrayRef<Replacement> replacements);

  /// The file's new contents.
  std::string bytes() const;
  /// The changes as a unified diff, which `patch -p0` applies.
  void printDiff(StringRef path, raw_ostream &os) const;

private:
  struct Line {
    /// With its "\n", if it has one.
    std::string text;
    /// Its index in `original`, unless it is new.
    std::optional<size_t> origin;
  };

  void apply(const Replacement &replacement);
  std::string encode(size_t index) const;

  std::vector<std::string> original;
  std::vector<Line> lines;
  std::string byteOrderMark, lineEnd = "\n";
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_AUTHORING_FIX_EDITEDTEXT_H
