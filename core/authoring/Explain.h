#ifndef PIPELINE_RUN_CORE_AUTHORING_EXPLAIN_H
#define PIPELINE_RUN_CORE_AUTHORING_EXPLAIN_H

#include "core/check/Forecast.h"

namespace pipeline_run {

/// Prints the numbered steps under their scopes, with the passes that each
/// `lower-to` is expected to pick.
void printPlan(const Plan &plan, const Forecast &forecast, raw_ostream &os);
void printPlanAsJson(const Plan &plan, const Forecast &forecast,
                     raw_ostream &os);

/// The plan as MLIR pipeline text, or nothing after reporting what stands in
/// the way.
std::optional<std::string> planAsPipelineText(const Plan &plan,
                                              const Forecast &forecast,
                                              Registry &registry,
                                              Diagnostics &diagnostics);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_AUTHORING_EXPLAIN_H
