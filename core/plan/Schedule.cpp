#include "core/plan/Schedule.h"

#include "core/ir/MLIRDiagnostics.h"
#include "core/ir/Nesting.h"
#include "core/support/Text.h"

#include "mlir/Parser/Parser.h"

using namespace pipeline_run;

FailureOr<Schedule> pipeline_run::parseSchedule(const Step &step,
                                                mlir::MLIRContext &context) {
  Schedule schedule{mlir::parseSourceString<mlir::ModuleOp>(
      step.schedule->text(), &context, step.schedule->name())};
  if (!schedule.module)
    return failure();

  std::vector<std::string> &names = schedule.names;
  std::string wanted =
      step.argument.empty() ? "__transform_main" : step.argument;
  schedule.module->walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation *op) {
    StringRef kind = op->getName().getStringRef();
    if (kind != "transform.named_sequence" && kind != "transform.sequence")
      return mlir::WalkResult::advance();
    if (op->getRegion(0).empty())
      return mlir::WalkResult::skip();
    if (auto name = op->getAttrOfType<mlir::StringAttr>("sym_name"))
      names.push_back(name.str());
    if ((!names.empty() && names.back() == wanted &&
         kind != "transform.sequence") ||
        (!schedule.entry && step.argument.empty()))
      schedule.entry = op;
    return mlir::WalkResult::skip();
  });
  if (schedule.entry)
    return schedule;

  auto error = mlir::emitError(mlir::FileLineColLoc::get(
                   &context, step.schedule->name(), 1, 1))
               << "the schedule has no transform.named_sequence @" << wanted;
  if (!names.empty())
    error.attachNote(mlir::UnknownLoc::get(&context))
        << "'entry' can be " << listInWords(names, "or");
  return failure();
}

LogicalResult pipeline_run::resolveEntry(Step &step, DefaultEntry fallback,
                                         const mlir::DialectRegistry &dialects,
                                         Diagnostics &diagnostics) {
  mlir::MLIRContext context(dialects, mlir::MLIRContext::Threading::DISABLED);
  Diagnostics::Context use(diagnostics, "the schedule is used here",
                           step.place);
  DiagnosticForwarder forwarder(context, diagnostics);
  forwarder.addSource(step.schedule->name(), step.schedule->text());
  if (failed(
          checkNesting(step.schedule->text(), step.schedule->name(), context)))
    return failure();
  FailureOr<Schedule> schedule = parseSchedule(step, context);
  if (succeeded(schedule) && fallback == DefaultEntry::First &&
      step.argument.empty() && schedule->names.size() > 1)
    step.argument = schedule->names.front();
  return schedule;
}
