#ifndef POLY_H
#define POLY_H

namespace mlir {
class DialectRegistry;
} // namespace mlir

namespace poly {

void registerDialect(mlir::DialectRegistry &registry);
void registerPasses();

} // namespace poly

#endif // POLY_H
