// Erases a transform schedule that stands in the same module as its payload. It
// says how to compile the program, and is no part of it.
//
//   module attributes {transform.with_named_sequence} {      module {
//     func.func @f() { ... }                            =>     func.func @f()
//     transform.named_sequence @__transform_main { ... }     }
//   }

#include "passes/lowering/Passes.h"

using namespace mlir;

namespace pipeline_run {

#define GEN_PASS_DEF_ERASETRANSFORMSCHEDULEPASS
#define GEN_PASS_DEF_TESTERASESCHEDULEPASS
#include "passes/lowering/Passes.h.inc"

/// Returns whether `module` held any of a schedule.
static bool eraseSchedule(ModuleOp module) {
  bool heldSchedule = !!module->removeAttr("transform.with_named_sequence");
  for (Operation &op :
       llvm::make_early_inc_range(llvm::reverse(*module.getBody()))) {
    StringRef dialect = op.getName().getDialectNamespace();
    auto nested = dyn_cast<ModuleOp>(op);
    if (dialect == "transform" || dialect == "pdl" ||
        (nested && eraseSchedule(nested) && nested.getBody()->empty())) {
      op.erase();
      heldSchedule = true;
    }
  }
  return heldSchedule;
}

namespace {
struct EraseTransformSchedulePass
    : impl::EraseTransformSchedulePassBase<EraseTransformSchedulePass> {
  void runOnOperation() override { eraseSchedule(getOperation()); }
};

struct TestEraseSchedulePass
    : impl::TestEraseSchedulePassBase<TestEraseSchedulePass> {
  void runOnOperation() override { eraseSchedule(getOperation()); }
};
} // namespace

} // namespace pipeline_run
