include "mlir/Pass/PassBase.td"

def InlineFlowDispatchesPass : Pass<"inline-flow-dispatches", "::mlir::ModuleOp"> {
  let summary = "Replace each flow.dispatch.region with its body";
  let description = [{
    A dispatch region runs once, so its ops can stand in its place. Its workload
    and its `count` region are dropped. Other `flow` ops are left alone.
  }];
}
