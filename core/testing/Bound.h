#ifndef PIPELINE_RUN_CORE_TESTING_BOUND_H
#define PIPELINE_RUN_CORE_TESTING_BOUND_H

#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>

namespace pipeline_run {

/// A condition on a count: "3", ">= 1", "<= 2 MiB".
class Bound {
public:
  static std::optional<Bound> parse(llvm::StringRef text);

  bool holds(uint64_t count) const;
  /// As the user wrote it.
  const std::string &str() const { return text; }

private:
  std::string text;
  double limit = 0;
  bool allowsLess = false;
  bool allowsEqual = true;
  bool allowsMore = false;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_TESTING_BOUND_H
