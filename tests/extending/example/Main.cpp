#include "pipeline-run/Main.h"
#include "Poly.h"
#include "mlir/IR/DialectRegistry.h"

int main(int argc, char **argv) {
  mlir::DialectRegistry dialects;
  poly::registerDialect(dialects);
  poly::registerPasses();
  return pipeline_run::runMain(argc, argv, dialects);
}
