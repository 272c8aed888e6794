#ifndef PIPELINE_RUN_PASSES_REGISTRATION_H
#define PIPELINE_RUN_PASSES_REGISTRATION_H

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace pipeline_run {

/// Registers the project's passes with MLIR, and adds its dialects and external
/// models to `registry`. It may be called more than once. A dialect or pass
/// name borrowed from another project is left to whoever registered it first.
void registerProjectPasses(mlir::DialectRegistry &registry);

// The same for each folder under `passes`.
void registerBatch(mlir::DialectRegistry &registry);
void registerBufferize(mlir::DialectRegistry &registry);
void registerCpu(mlir::DialectRegistry &registry);
void registerDeallocate(mlir::DialectRegistry &registry);
void registerDifferentiate(mlir::DialectRegistry &registry);
void registerEnzyme(mlir::DialectRegistry &registry);
void registerExports(mlir::DialectRegistry &registry);
void registerFlow(mlir::DialectRegistry &registry);
void registerLowering(mlir::DialectRegistry &registry);
void registerRematerialize(mlir::DialectRegistry &registry);
void registerSimplify(mlir::DialectRegistry &registry);

} // namespace pipeline_run

#endif // PIPELINE_RUN_PASSES_REGISTRATION_H
