#ifndef PIPELINE_RUN_CORE_RUN_HOSTACCESSGUARD_H
#define PIPELINE_RUN_CORE_RUN_HOSTACCESSGUARD_H

#include "core/registry/Registry.h"

#include "mlir/IR/MLIRContext.h"

namespace pipeline_run {

/// While it lives, a pass that starts programs or writes files is an error
/// instead of running, however deep inside another pass it is started.
class HostAccessGuard {
public:
  HostAccessGuard(mlir::MLIRContext &context, Registry &registry);
  HostAccessGuard(const HostAccessGuard &) = delete;
  ~HostAccessGuard() { context.registerActionHandler(nullptr); }

private:
  mlir::MLIRContext &context;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_RUN_HOSTACCESSGUARD_H
