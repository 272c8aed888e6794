include "mlir/IR/OpBase.td"

def DifferentiableOpInterface : OpInterface<"DifferentiableOpInterface"> {
  let cppNamespace = "::pipeline_run::differentiate";
  let description = [{
    The rule by which `differentiate` takes the derivative of an op on numbers,
    vectors and tensors. It is consulted only for active ops, and ahead of the
    pass's own rules. A method that fails makes its mode an error at the op.
  }];
  let methods = [
    InterfaceMethod<[{
        Builds the tangents of the results, right after the op.
      }], "::llvm::LogicalResult", "differentiateForward",
      (ins "::pipeline_run::differentiate::Tangents &":$tangents), "",
      "return ::llvm::failure();">,
    InterfaceMethod<[{
        Builds what the op adds to the cotangents of its operands. It may use
        the op's operands and results: the pass stores or recomputes them.
      }], "::llvm::LogicalResult", "differentiateReverse",
      (ins "::pipeline_run::differentiate::Cotangents &":$cotangents), "",
      "return ::llvm::failure();">,
  ];
}
