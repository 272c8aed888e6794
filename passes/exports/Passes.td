include "mlir/Pass/PassBase.td"

def PrepareExportsPass : Pass<"prepare-exports", "::mlir::ModuleOp"> {
  let summary = "Make public functions safe and convenient to call from C";
  let description = [{
    Marks the tensor arguments of each public function definition read-only, so
    that bufferization never writes into the caller's data, and requests its C
    wrapper `_mlir_ciface_NAME`. An argument that already says whether it is
    writable keeps its mark.

    Declarations are left alone. A wrapper on one would redirect its calls to an
    `_mlir_ciface_` symbol that nobody defines.
  }];
  let options = [
    Option<"cWrappers", "c-wrappers", "bool", "true", "Request the C wrappers">
  ];
  let dependentDialects = ["::mlir::bufferization::BufferizationDialect",
                           "::mlir::LLVM::LLVMDialect"];
}

def RecordSignaturesPass : Pass<"record-signatures", "::mlir::ModuleOp"> {
  let summary = "Keep the types that C callers depend on through the lowering";
  let description = [{
    Copies a function's type into its attribute `pipeline_run.signature`, if it
    has unsigned integers, or a C wrapper and buffers or complex numbers. From
    that, code generation extends integers and guards the wrapper's descriptors.
    Run it after the last pass that changes signatures, before the conversion to
    LLVM.
  }];
}
