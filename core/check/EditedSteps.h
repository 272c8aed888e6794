#ifndef PIPELINE_RUN_CORE_CHECK_EDITEDSTEPS_H
#define PIPELINE_RUN_CORE_CHECK_EDITEDSTEPS_H

#include "core/check/CheckReport.h"

namespace pipeline_run {

/// An edited copy of some steps, which remembers how it differs from them.
class EditedSteps {
public:
  /// `original` must outlive the copy.
  explicit EditedSteps(ArrayRef<Step> original);

  ArrayRef<Step> steps() const { return copies; }
  /// The step that the one at `position` is a copy of; null for a new one.
  const Step *originalAt(size_t position) const {
    return marks[position].original;
  }
  /// The position of `step`, which is one of `steps` or picked by one.
  size_t positionOf(const Step &step) const;

  // These fail if a recipe couldn't say the result, such as a module pass under
  // an anchor, or a step inside a built-in recipe. The copy is then useless.

  /// Puts a new step before the one at `position`.
  LogicalResult insert(Step step, size_t position);
  /// Moves a step to before the one that is now at `position`.
  LogicalResult move(size_t from, size_t position);
  LogicalResult setOption(size_t position, StringRef option, StringRef value);

  /// The edits that make the copy from the original, and their wording. That
  /// counts from `landmark` where it can, and calls `subject` "it".
  Remedy describe(const Step *landmark, const Step *subject) const;

private:
  struct Mark {
    const Step *original;
    bool isPlaced = false;
    std::string option, value;
  };

  LogicalResult place(Step step, Mark mark, size_t position);

  std::vector<Step> copies;
  /// One for each of `copies`.
  std::vector<Mark> marks;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_CHECK_EDITEDSTEPS_H
