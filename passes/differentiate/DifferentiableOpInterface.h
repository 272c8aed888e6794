#ifndef PIPELINE_RUN_PASSES_DIFFERENTIATE_DIFFERENTIABLEOPINTERFACE_H
#define PIPELINE_RUN_PASSES_DIFFERENTIATE_DIFFERENTIABLEOPINTERFACE_H

#include "mlir/IR/Builders.h"
#include "mlir/IR/OpDefinition.h"

// All that a derivative rule needs. The classes are abstract so that a plugin
// can attach a rule without linking to anything but MLIR. A tangent or a
// cotangent has the type of its value.

namespace pipeline_run::differentiate {

/// Forward mode, as one op sees it.
class Tangents {
public:
  virtual ~Tangents() = default;

  virtual mlir::ImplicitLocOpBuilder &getBuilder() = 0;
  /// Whether `value` needs a derivative.
  virtual bool isActive(mlir::Value value) const = 0;

  /// The tangent of an operand, which is zero if that isn't active.
  virtual mlir::Value get(mlir::Value operand) = 0;
  /// A result that is given no tangent has a zero.
  virtual void set(mlir::Value result, mlir::Value tangent) = 0;
};

/// Reverse mode, as one op sees it.
class Cotangents {
public:
  virtual ~Cotangents() = default;

  virtual mlir::ImplicitLocOpBuilder &getBuilder() = 0;
  /// Whether `value` needs a derivative.
  virtual bool isActive(mlir::Value value) const = 0;

  /// The cotangent of a result, which is zero if that isn't active.
  virtual mlir::Value get(mlir::Value result) = 0;
  /// Adds `term` to the cotangent of an operand, if that is active.
  virtual void add(mlir::Value operand, mlir::Value term) = 0;
};

} // namespace pipeline_run::differentiate

#include "passes/differentiate/DifferentiableOpInterface.h.inc"

#endif // PIPELINE_RUN_PASSES_DIFFERENTIATE_DIFFERENTIABLEOPINTERFACE_H
