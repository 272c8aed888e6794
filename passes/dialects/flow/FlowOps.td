include "mlir/IR/OpBase.td"
include "mlir/Interfaces/ControlFlowInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def FlowDialect : Dialect {
  let name = "flow";
  let cppNamespace = "::pipeline_run::flow";
  let summary = "Reads IREE's pre-formed dispatch regions";
  let description = [{
    Other `flow` ops are allowed, and pass through in generic form.
  }];
}

def DispatchRegionOp : Op<FlowDialect, "dispatch.region",
    [AttrSizedOperandSegments, RecursiveMemoryEffects]> {
  let summary = "Ops that belong in one kernel";
  let description = [{
    Runs its body once. The body may use values from outside.

    ```mlir
    %r = flow.dispatch.region[%workload] -> (tensor<?xf32>{%size}) {
      flow.return %v : tensor<?xf32>
    }
    ```

    The workload and the optional `count` region say how a device would
    distribute the kernel. They have no bearing on its results.
  }];
  let arguments = (ins Variadic<Index>:$result_dims, Variadic<Index>:$workload);
  let results = (outs Variadic<AnyType>:$results);
  let regions = (region SizedRegion<1>:$body, MaxSizedRegion<1>:$workgroup_count);
  let assemblyFormat = [{
    (`` `[` $workload^ `]`)? `` custom<SizedResults>(type($results), $result_dims)
    attr-dict-with-keyword $body `` custom<CountRegion>($workgroup_count)
  }];
  let hasRegionVerifier = 1;
}

def ReturnOp : Op<FlowDialect, "return", [Pure, ReturnLike, Terminator]> {
  let summary = "Gives the results of the enclosing `flow` op";
  let arguments = (ins Variadic<AnyType>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
}
