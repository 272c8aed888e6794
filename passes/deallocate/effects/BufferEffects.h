#ifndef PIPELINE_RUN_PASSES_DEALLOCATE_EFFECTS_BUFFEREFFECTS_H
#define PIPELINE_RUN_PASSES_DEALLOCATE_EFFECTS_BUFFEREFFECTS_H

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Operation.h"

// What an op, or a call of a function, does to the buffers it touches.

namespace pipeline_run::deallocate {

class Declarations;

inline bool isBuffer(mlir::Value value) {
  return mlir::isa<mlir::BaseMemRefType>(value.getType());
}

/// Whether `type` is a number or a vector, and so no pointer or descriptor.
inline bool isPlainData(mlir::Type type) {
  return type.isIntOrIndexOrFloat() ||
         mlir::isa<mlir::VectorType, mlir::ComplexType>(type);
}

/// Whether `op` has a buffer among its operands, results or block arguments.
bool touchesBuffers(mlir::Operation *op);

/// Whether any op in `region` touches buffers.
bool holdsBuffers(mlir::Region &region);

/// Whether `op` carries `bufferization.manual_deallocation`.
bool isMarkedManual(mlir::Operation *op);

/// Marks the ops that free or copy buffers under a run-time condition. A later
/// run cannot prove those conditions complete, so it leaves the buffers alone.
inline constexpr llvm::StringLiteral settledMark = "deallocate.settled";

inline void markSettled(mlir::Operation *op) {
  op->setDiscardableAttr(settledMark, mlir::UnitAttr::get(op->getContext()));
}

/// What is known at compile time about a condition.
enum class Truth { Unreached, False, True, Dynamic };

inline Truth join(Truth a, Truth b) {
  if (a == Truth::Unreached || b == Truth::Unreached)
    return std::max(a, b);
  return a == b ? a : Truth::Dynamic;
}

inline bool mayHold(Truth truth) {
  return truth == Truth::True || truth == Truth::Dynamic;
}

/// A set of things that a memref may turn out to be.
using Traits = unsigned;
enum Trait : Traits {
  Managed = 1,    ///< A heap buffer that this pass frees.
  Manual = 2,     ///< A heap buffer that the program frees.
  Argument = 4,   ///< An argument of the enclosing function.
  Foreign = 8,    ///< On the stack, global, or loaded from memory.
  Constant = 16,  ///< A constant global.
  Viewed = 32,    ///< A view, rather than what the allocation returned.
  Shifted = 64,   ///< Its aligned pointer is not that of the allocation.
  Released = 128, ///< A callee may have freed it, or let it escape.
  AnyOrigin = Managed | Manual | Argument | Foreign | Constant,
};

struct OperandEffect {
  Truth freed = Truth::False;
  /// The free is under manual deallocation.
  bool manual = false;
  /// Something may use the buffer at any later time.
  bool captured = false;
  /// The buffer must live to the end of its scope.
  bool pinned = false;
  /// Results that may point into the buffer, but through which it can't be
  /// freed.
  llvm::SmallVector<unsigned, 1> borrowers;

  bool operator==(const OperandEffect &) const = default;
};

struct ResultEffect {
  /// What it may be, other than an operand.
  Traits traits = 0;
  /// Whether it is a new buffer that the receiver has to free.
  Truth fresh = Truth::Unreached;
  /// The operands and earlier results whose buffer it may be.
  llvm::SmallVector<unsigned, 2> operands, siblings;
  /// It is always the buffer of its only entry in `operands`.
  bool isView = false;

  bool operator==(const ResultEffect &) const = default;
};

struct Effects {
  /// One entry for each operand and result, buffer or not.
  llvm::SmallVector<OperandEffect, 0> operands;
  llvm::SmallVector<ResultEffect, 0> results;
  /// Applies to the buffers that the op's regions use from outside.
  OperandEffect enclosed;
  /// The op declares no effects, and these are assumed.
  bool assumed = false;

  bool operator==(const Effects &) const = default;

  /// Widens this to cover `other`, which describes the same signature.
  void join(const Effects &other);
};

/// The effects of any op but a call, from `declarations` or from the op itself.
Effects effectsOf(mlir::Operation *op, const Declarations &declarations);

/// Upstream's calling convention: arguments are borrowed, results are fresh.
Effects conventionalCall(unsigned numOperands, unsigned numResults);

} // namespace pipeline_run::deallocate

#endif // PIPELINE_RUN_PASSES_DEALLOCATE_EFFECTS_BUFFEREFFECTS_H
