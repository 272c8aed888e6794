#ifndef PIPELINE_RUN_CORE_AUTHORING_IMPORT_OMISSIONS_H
#define PIPELINE_RUN_CORE_AUTHORING_IMPORT_OMISSIONS_H

#include "core/support/Diagnostics.h"

namespace pipeline_run {

/// What `import` leaves out. Each becomes a comment at the top of the recipe.
class Omissions {
public:
  explicit Omissions(Diagnostics &diagnostics) : diagnostics(diagnostics) {}

  /// For something that the recipe does as well without.
  void mention(const Twine &what) {
    if (seen.insert(what.str()).second)
      lines.push_back(what.str());
  }
  /// For something that may change the result. The user is told at once.
  void warn(const Place &place, const Twine &what, const Twine &remedy = "") {
    diagnostics.warning(place, what).note(remedy);
    mention("Warning: " + what);
  }

  ArrayRef<std::string> comments() const { return lines; }

private:
  Diagnostics &diagnostics;
  std::vector<std::string> lines;
  llvm::StringSet<> seen;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_AUTHORING_IMPORT_OMISSIONS_H
