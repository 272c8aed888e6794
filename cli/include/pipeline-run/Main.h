#ifndef PIPELINE_RUN_MAIN_H
#define PIPELINE_RUN_MAIN_H

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace pipeline_run {

/// Runs the whole `pipeline-run` command line and returns its exit status.
///
/// Upstream's dialects and passes and the project's own are added to those in
/// `dialects` and in MLIR's pass registry, so register yours first. Call it
/// once, from `main`: it installs signal handlers, and after a crash it runs
/// the program again to write the reproducer.
int runMain(int argc, char **argv, mlir::DialectRegistry &dialects);

} // namespace pipeline_run

#endif // PIPELINE_RUN_MAIN_H
