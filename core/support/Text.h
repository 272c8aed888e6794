#ifndef PIPELINE_RUN_CORE_SUPPORT_TEXT_H
#define PIPELINE_RUN_CORE_SUPPORT_TEXT_H

#include "core/support/LLVM.h"

#include <string>

namespace pipeline_run {

/// The candidate that `typo` most likely stands for, or nothing if none is
/// near.
std::string nearestName(StringRef typo, ArrayRef<std::string> candidates);

/// "did you mean 'NAME'?", or nothing if no candidate is near.
std::string didYouMean(StringRef typo, ArrayRef<std::string> candidates);

/// "a, b or c", with `conjunction` before the last item.
std::string listInWords(ArrayRef<std::string> items, StringRef conjunction);

/// "1 step" or "2 steps".
std::string countOf(size_t count, StringRef noun);

/// `word` as one argument of a POSIX shell.
std::string shellQuote(StringRef word);

/// "a non-breaking space (U+00A0)" or the like, if `line` holds a character
/// that cannot be seen, or cannot be told from a plain space or hyphen.
std::string describeInvisible(StringRef line);

/// `text` with each invalid UTF-8 sequence replaced, as JSON and XML need.
std::string validUTF8(StringRef text);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_SUPPORT_TEXT_H
