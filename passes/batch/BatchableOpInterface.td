include "mlir/IR/OpBase.td"

def BatchableOpInterface : OpInterface<"BatchableOpInterface"> {
  let cppNamespace = "::pipeline_run::batch";
  let description = [{
    The rule by which the `batch` pass computes an op for all lanes at once. It
    is consulted only if something that the op uses varies by lane.
  }];
  let methods = [
    InterfaceMethod<[{
        Raises the variation of the op's results, and of the values in its
        regions if `batch` hands those to the batcher. It is called until
        nothing changes.
      }], "void", "inferVariation",
      (ins "::pipeline_run::batch::Variations &":$variations), "",
      "variations.inferFromInputs($_op, {});">,
    InterfaceMethod<[{
        Whether the op computes scalars and can stand unchanged in the body of a
        `linalg.generic` over the lanes. If so, `batch` is not called, and a run
        of such ops shares one `linalg.generic`.
      }], "bool", "isLanewise",
      (ins "const ::pipeline_run::batch::Variations &":$variations), "",
      "return false;">,
    InterfaceMethod<[{
        Builds the batched form of the op and maps each result. Fails, having
        built nothing, to have the op run in a loop over the lanes. It is not
        called for an op with side effects, or whose values don't fit in a batch.
      }], "::llvm::LogicalResult", "batch",
      (ins "::pipeline_run::batch::Batcher &":$batcher)>,
  ];
}
