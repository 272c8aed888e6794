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
};

/// Parses the schedule of a transform step. Errors go to `context`'s handler.
FailureOr<Schedule> parseSchedule(const Step &step, mlir::MLIRContext &context);

/// Checks that the schedule parses and has the step's entry point.
LogicalResult checkSchedule(const Step &step,
                            const mlir::DialectRegistry &dialects,
                            Diagnostics &diagnostics);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_PLAN_SCHEDULE_H
