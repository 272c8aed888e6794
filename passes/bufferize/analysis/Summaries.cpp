#include "passes/bufferize/analysis/Summaries.h"

#include "passes/bufferize/Tensors.h"

#include "mlir/Dialect/Bufferization/IR/Bufferization.h"

using namespace mlir;

namespace pipeline_run::bufferize {

const FunctionSummary &Summaries::ofCallee(CallOpInterface call) {
  FunctionOpInterface callee = calls.getCallee(call);
  if (callee && !callee.isExternal())
    return of(callee);
  auto [entry, isNew] = summaries.try_emplace(call);
  FunctionSummary &summary = entry->second;
  if (!isNew)
    return summary;

  FunctionSummary::Result anywhere{.isReadOnly = true};
  for (auto [index, argument] : llvm::enumerate(call.getArgOperands())) {
    if (!isTensor(argument))
      continue;
    StringAttr access;
    if (callee)
      access = callee.getArgAttrOfType<StringAttr>(
          index, bufferization::BufferizationDialect::kBufferAccessAttrName);
    if (!access || access.getValue().contains("read"))
      summary.reads.insert(index);
    if (!access || access.getValue().contains("write"))
      summary.writes.insert(index);
    anywhere.partsOfArguments.insert(index);
  }
  for (unsigned index : llvm::seq(call->getNumResults()))
    summary.results[index] = anywhere;
  return summary;
}

} // namespace pipeline_run::bufferize
