#ifndef PIPELINE_RUN_PASSES_DIFFERENTIATE_TYPES_H
#define PIPELINE_RUN_PASSES_DIFFERENTIATE_TYPES_H

#include "passes/analysis/Views.h"

#include "mlir/IR/TypeUtilities.h"

namespace pipeline_run::differentiate {

/// Whether `type` is a float, a complex float, or a container of either.
inline bool holdsFloats(mlir::Type type) {
  if (auto shaped = llvm::dyn_cast<mlir::ShapedType>(type))
    return holdsFloats(shaped.getElementType());
  if (auto complex = llvm::dyn_cast<mlir::ComplexType>(type))
    return holdsFloats(complex.getElementType());
  return llvm::isa<mlir::FloatType>(type);
}

/// Whether `type` holds only integers, which have no derivative.
inline bool isDiscrete(mlir::Type type) {
  if (auto shaped = llvm::dyn_cast<mlir::ShapedType>(type))
    return isDiscrete(shaped.getElementType());
  return !holdsFloats(type) && !isReference(type);
}

/// Whether each element of `array` is a vector.
inline bool holdsVectors(mlir::Value array) {
  return llvm::isa<mlir::VectorType>(
      llvm::cast<mlir::ShapedType>(array.getType()).getElementType());
}

inline bool isScalable(mlir::Type type) {
  auto vector = llvm::dyn_cast<mlir::VectorType>(type);
  return vector && vector.isScalable();
}

inline bool isUnranked(mlir::Type type) {
  return llvm::isa<mlir::UnrankedTensorType, mlir::UnrankedMemRefType>(type);
}

/// Whether `holds` is true of the type of any operand or result of `op`.
inline bool anyType(mlir::Operation *op,
                    llvm::function_ref<bool(mlir::Type)> holds) {
  return llvm::any_of(op->getOperandTypes(), holds) ||
         llvm::any_of(op->getResultTypes(), holds);
}

/// `type` with `f32` for any narrower float. A cotangent is a sum with a term
/// for each time that its value is read, and in `bf16`, a sum of ones stops
/// growing at 256.
inline mlir::Type getCotangentType(mlir::Type type) {
  if (auto shaped = llvm::dyn_cast<mlir::ShapedType>(type))
    return shaped.clone(getCotangentType(shaped.getElementType()));
  if (auto complex = llvm::dyn_cast<mlir::ComplexType>(type))
    return mlir::ComplexType::get(getCotangentType(complex.getElementType()));
  auto real = llvm::dyn_cast<mlir::FloatType>(type);
  return real && real.getWidth() < 32
             ? mlir::Float32Type::get(type.getContext())
             : type;
}

inline llvm::SmallVector<mlir::Type>
getCotangentTypes(mlir::ValueRange values) {
  return llvm::map_to_vector(values.getTypes(), getCotangentType);
}

} // namespace pipeline_run::differentiate

#endif // PIPELINE_RUN_PASSES_DIFFERENTIATE_TYPES_H
