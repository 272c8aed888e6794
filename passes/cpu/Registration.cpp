#include "passes/Registration.h"

void pipeline_run::registerCpu(mlir::DialectRegistry &) {}
