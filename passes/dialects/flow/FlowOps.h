#ifndef PIPELINE_RUN_PASSES_DIALECTS_FLOW_FLOWOPS_H
#define PIPELINE_RUN_PASSES_DIALECTS_FLOW_FLOWOPS_H

#include "mlir/Bytecode/BytecodeOpInterface.h"
#include "mlir/IR/Dialect.h"
#include "mlir/IR/OpImplementation.h"
#include "mlir/Interfaces/ControlFlowInterfaces.h"
#include "mlir/Interfaces/SideEffectInterfaces.h"

#include "passes/dialects/flow/FlowDialect.h.inc"

#define GET_OP_CLASSES
#include "passes/dialects/flow/FlowOps.h.inc"

#endif // PIPELINE_RUN_PASSES_DIALECTS_FLOW_FLOWOPS_H
