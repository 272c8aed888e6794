#ifndef PIPELINE_RUN_PASSES_DIFFERENTIATE_TAPE_STACK_H
#define PIPELINE_RUN_PASSES_DIFFERENTIATE_TAPE_STACK_H

#include "passes/differentiate/Buffers.h"

#include "mlir/Dialect/Func/IR/FuncOps.h"

// Growing stacks, for values whose number is known only afterwards. A
// derivative has one for each type, shared with the functions that it calls.

namespace pipeline_run::differentiate {

void push(mlir::ImplicitLocOpBuilder &b, mlir::Value value);
mlir::Value pop(mlir::ImplicitLocOpBuilder &b, mlir::Type type);

/// Makes `owner` allocate and free the stacks that it and `callees` use, and
/// passes them down. Until then, the pushes and pops are incomplete.
void provideStacks(mlir::func::FuncOp owner,
                   llvm::ArrayRef<mlir::func::FuncOp> callees);

} // namespace pipeline_run::differentiate

#endif // PIPELINE_RUN_PASSES_DIFFERENTIATE_TAPE_STACK_H
