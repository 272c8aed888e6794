#include "passes/Registration.h"

void pipeline_run::registerDifferentiate(mlir::DialectRegistry &) {}
