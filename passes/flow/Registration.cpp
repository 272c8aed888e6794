#include "passes/Registration.h"

void pipeline_run::registerFlow(mlir::DialectRegistry &) {}
