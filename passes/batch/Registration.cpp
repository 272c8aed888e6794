#include "passes/Registration.h"

void pipeline_run::registerBatch(mlir::DialectRegistry &) {}
