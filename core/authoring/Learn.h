#ifndef PIPELINE_RUN_CORE_AUTHORING_LEARN_H
#define PIPELINE_RUN_CORE_AUTHORING_LEARN_H

#include "core/session/Invocation.h"

namespace pipeline_run {

/// Runs `plan`, which must work, on the files `samples`, and sets `contracts`
/// to the text of a file with a contract for each of its passes that has none.
/// It forks, so the invocation must not be parallel.
ExitStatus learnContracts(const Plan &plan, ArrayRef<std::string> samples,
                          unsigned jobs, Invocation &invocation,
                          std::string &contracts);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_AUTHORING_LEARN_H
