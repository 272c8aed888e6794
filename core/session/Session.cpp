#include "core/session/Session.h"

#include "core/ir/Workers.h"

using namespace pipeline_run;

Session::Session(const mlir::DialectRegistry &dialects,
                 const SessionOptions &options)
    : passRegistry(dialects) {
  if (options.threads != 1)
    pool = createWorkers(options.threads, options.prepareWorker);
}
