#ifndef PIPELINE_RUN_CORE_PLAN_SCHEDULE_H
#define PIPELINE_RUN_CORE_PLAN_SCHEDULE_H

#include "core/plan/Plan.h"

#include "mlir/IR/BuiltinOps.h"

namespace pipeline_run {

/// A parsed transform-dialect schedule.
struct Schedule {
  mlir::OwningOpRef<mlir::ModuleOp> module;
  /// The step's `entry`; else `__transform_main`; else the first sequence.
  mlir::Operation *entry = nullptr;
  /// Of the sequences that have a body, in order.
  std::vector<std::string> names;
};

/// Parses the schedule of a transform step. Errors go to `context`'s handler.
FailureOr<Schedule> parseSchedule(const Step &step, mlir::MLIRContext &context);

/// The sequence that a step without an `entry` applies: `__transform_main` if
/// there is one, or the first in any case, as in Lighthouse.
enum class DefaultEntry { Main, First };

/// Checks that the schedule parses and has the step's entry point. Names that
/// in the step, if `parseSchedule` would pick another.
LogicalResult resolveEntry(Step &step, DefaultEntry fallback,
                           const mlir::DialectRegistry &dialects,
                           Diagnostics &diagnostics);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_PLAN_SCHEDULE_H
