#ifndef PIPELINE_RUN_CORE_INTERPRET_CODE_H
#define PIPELINE_RUN_CORE_INTERPRET_CODE_H

// A function in the form that is quick to run: each op has its rule, and each
// value a slot in the frame of a call.

#include "core/interpret/Datum.h"

#include "mlir/IR/Operation.h"

namespace pipeline_run::interpret {

class Evaluation;
class Rules;
struct Instruction;

using Rule = void (*)(Evaluation);
using Slot = unsigned;

struct CodeBlock {
  llvm::SmallVector<Slot> arguments;
  std::vector<Instruction> instructions;
};

using CodeRegion = std::vector<CodeBlock>;

struct Instruction {
  struct Operand {
    mlir::Value value;
    Slot slot;
    /// Nothing reads the value afterwards, so a rule may update it in place.
    bool isLastUse = false;
  };

  mlir::Operation *op;
  Rule rule;
  llvm::SmallVector<Operand, 3> operands;
  /// The others follow it.
  Slot firstResult;
  /// The scalar or element type of each operand, and then of each result.
  llvm::SmallVector<Element, 0> elements;
  /// Fast-math flags, which turn such operands and results into poison.
  bool assumesNoNaNs = false, assumesNoInfinities = false;
  std::vector<CodeRegion> regions;
  /// Indices of blocks in the enclosing region.
  llvm::SmallVector<unsigned, 0> successors;
  /// The tensors and vectors that are dead afterwards.
  llvm::SmallVector<Slot, 0> releases;
};

struct Code {
  /// An op without a rule gets one that says so when it is reached.
  Code(mlir::Region &region, const Rules &rules);

  CodeRegion body;
  unsigned numSlots = 0;
};

} // namespace pipeline_run::interpret

#endif // PIPELINE_RUN_CORE_INTERPRET_CODE_H
