#include "passes/Registration.h"

void pipeline_run::registerRematerialize(mlir::DialectRegistry &) {}
