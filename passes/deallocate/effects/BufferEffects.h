// What an op, or a call of a function, does to the lifetime of the buffers that
// it touches. Reading and writing don't matter here: both only need the buffer
// to be alive. MLIR's memory effects say part of this; which results alias
// which operands, and what an op keeps hold of, have to be worked out.

#ifndef PIPELINE_RUN_PASSES_DEALLOCATE_EFFECTS_BUFFEREFFECTS_H
#define PIPELINE_RUN_PASSES_DEALLOCATE_EFFECTS_BUFFEREFFECTS_H

#include "passes/analysis/Views.h"

#include "mlir/IR/Operation.h"

namespace pipeline_run::deallocate {

class Declarations;

/// Whether `op` has a buffer among its operands, results or block arguments.
bool touchesBuffers(mlir::Operation *op);

/// Whether any op in `region` touches buffers.
bool holdsBuffers(mlir::Region &region);

/// Whether `op` carries `bufferization.manual_deallocation`.
bool isMarkedManual(mlir::Operation *op);

/// Marks the ops that free or copy buffers under a run-time condition. A later
/// run of the pass cannot prove that those conditions cover every path. It
/// would free the buffers a second time, were it not told to leave them alone.
inline constexpr llvm::StringLiteral settledMark = "deallocate.settled";

inline void markSettled(mlir::Operation *op) {
  op->setDiscardableAttr(settledMark, mlir::UnitAttr::get(op->getContext()));
}

/// What is known at compile time about a condition. This is the lattice of
/// constant propagation: `Unreached` is its bottom, for code that no path has
/// been found to reach, and `Dynamic` its top.
enum class Truth { Unreached, False, True, Dynamic };

inline Truth join(Truth a, Truth b) {
  if (a == Truth::Unreached || b == Truth::Unreached)
    return std::max(a, b);
  return a == b ? a : Truth::Dynamic;
}

inline bool mayHold(Truth truth) {
  return truth == Truth::True || truth == Truth::Dynamic;
}

/// All that a memref may turn out to be, as a set of `ProvenanceBit`s.
using Provenance = unsigned;
enum ProvenanceBit : Provenance {
  // Where the buffer comes from.
  Managed = 1,         ///< A heap buffer that this pass frees.
  Manual = 2,          ///< A heap buffer that the program frees.
  Argument = 4,        ///< An argument of the enclosing function.
  Foreign = 8,         ///< On the stack, global, or loaded from memory.
  ConstantGlobal = 16, ///< A global that nothing writes.
  AnyOrigin = Managed | Manual | Argument | Foreign | ConstantGlobal,

  // What may have happened to it since.
  Viewed = 32,    ///< A view, rather than what the allocation returned.
  Shifted = 64,   ///< Its aligned pointer is not that of the allocation.
  Released = 128, ///< A callee may have freed it, or let it escape.
};

/// What an op does to the buffer of one operand.
struct OperandEffect {
  Truth freed = Truth::False;
  /// The free is under manual deallocation.
  bool manual = false;
  /// The op keeps the buffer, and something may use it at any later time.
  bool captured = false;
  /// The buffer must live to the end of its scope, because its later uses can't
  /// be found: its address has been taken, for example.
  bool pinned = false;
  /// The results that borrow the buffer: they may point into it, but it can't
  /// be freed through them. A pointer to it is one, or a tensor that reads it.
  llvm::SmallVector<unsigned, 1> borrowers;

  bool operator==(const OperandEffect &) const = default;
};

/// Which buffer one result of an op is.
struct ResultEffect {
  /// What it may be, other than an operand.
  Provenance provenance = 0;
  /// Whether it is a new buffer that the receiver has to free.
  Truth fresh = Truth::Unreached;
  /// The operands, and the earlier results, whose buffer it may be.
  llvm::SmallVector<unsigned, 2> operands, siblings;
  /// It is always the buffer of its only entry in `operands`.
  bool isView = false;

  bool operator==(const ResultEffect &) const = default;
};

struct BufferEffects {
  /// One entry for each operand and result, buffer or not.
  llvm::SmallVector<OperandEffect, 0> operands;
  llvm::SmallVector<ResultEffect, 0> results;
  /// Applies to the buffers that the op's regions use from outside.
  OperandEffect enclosed;
  /// The op declares no effects, and these are assumed.
  bool assumed = false;

  bool operator==(const BufferEffects &) const = default;

  /// Widens this to cover `other`, which describes the same signature.
  void join(const BufferEffects &other);
};

/// The effects of any op but a call, from `declarations` or from the op itself.
BufferEffects getBufferEffects(mlir::Operation *op,
                               const Declarations &declarations);

/// Upstream's calling convention: a call frees and keeps none of its arguments,
/// and each result is fresh.
BufferEffects conventionalCall(unsigned numOperands, unsigned numResults);

} // namespace pipeline_run::deallocate

#endif // PIPELINE_RUN_PASSES_DEALLOCATE_EFFECTS_BUFFEREFFECTS_H
