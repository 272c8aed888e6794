#include "core/support/Source.h"

using namespace pipeline_run;

Source::Source(std::string name, std::string text, Origin origin)
    : fileName(std::move(name)), contents(std::move(text)), from(origin),
      lineStarts{0} {
  for (size_t at = contents.find('\n'); at != std::string::npos;
       at = contents.find('\n', at + 1))
    lineStarts.push_back(at + 1);
}

unsigned Source::lineOf(size_t offset) const {
  return llvm::upper_bound(lineStarts, offset) - lineStarts.begin();
}

StringRef Source::lineText(unsigned line) const {
  return text().substr(lineStarts[line - 1]).split('\n').first;
}

unsigned Place::column() const {
  return offset - (source->lineText(line()).data() - source->text().data()) + 1;
}

std::string Place::fileAndLine() const {
  return source ? (source->name() + ":" + Twine(line())).str() : "";
}
