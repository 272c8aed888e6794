#include "passes/Registration.h"

void pipeline_run::registerEnzyme(mlir::DialectRegistry &) {}
