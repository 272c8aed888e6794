#include "passes/Registration.h"

void pipeline_run::registerDeallocate(mlir::DialectRegistry &) {}
