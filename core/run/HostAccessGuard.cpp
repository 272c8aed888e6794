#include "core/run/HostAccessGuard.h"

#include "mlir/Pass/Pass.h"

using namespace pipeline_run;

HostAccessGuard::HostAccessGuard(mlir::MLIRContext &context, Registry &registry)
    : context(context) {
  context.registerActionHandler(
      [&registry](function_ref<void()> proceed,
                  const mlir::tracing::Action &action) {
        if (const auto *execution =
                llvm::dyn_cast<mlir::PassExecutionAction>(&action)) {
          StringRef name = execution->getPass().getArgument();
          if (ContractPtr contract = registry.findContract(name);
              contract && contract->hostAccess) {
            mlir::emitError(execution->getOp()->getLoc())
                << "'" << name
                << "' starts programs or writes files, which needs "
                   "--allow-host-access";
            return;
          }
        }
        proceed();
      });
}
