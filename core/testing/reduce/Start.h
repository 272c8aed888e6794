#ifndef PIPELINE_RUN_CORE_TESTING_REDUCE_START_H
#define PIPELINE_RUN_CORE_TESTING_REDUCE_START_H

#include "core/testing/reduce/Symptom.h"

namespace pipeline_run::reduction {

/// A case that fails as the user's run does.
struct Start {
  Case first;
  Symptom symptom;
  /// The fork that showed it.
  ChildResult evidence;
};

/// Runs `plan`, and finds the latest IR on the way from which the remaining
/// steps still fail. Any status but `Done` comes with an error.
ExitStatus findStart(const Plan &plan, Program &program, Examiner &examiner,
                     Start &start);

} // namespace pipeline_run::reduction

#endif // PIPELINE_RUN_CORE_TESTING_REDUCE_START_H
