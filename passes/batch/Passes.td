include "mlir/Pass/PassBase.td"

def BatchPass : Pass<"batch", "::mlir::ModuleOp"> {
  let summary = "Turn a function into one that handles many inputs at once";
  let description = [{
    Replaces every `enzyme.batch` with a call to a batched form of its callee.
    With `function` and `sizes`, it also adds the public `batched_FUNCTION`,
    which has `sizes` before the shape of each argument and result.

    Each lane gets the result that the original would give it, and runs nothing
    that the original would have skipped. What depends only on shared arguments
    is computed once. Ops with side effects or without a batching rule run in a
    loop over the lanes, which a remark reports.
  }];
  let options = [
    Option<"function", "function", "std::string", "",
           "The function to batch">,
    ListOption<"sizes", "sizes", "std::string",
               "The size of each batch axis: a number, or `dynamic`">,
    ListOption<"shared", "shared", "int64_t",
               "Positions of the arguments that are the same for all lanes and keep their type">,
    Option<"name", "name", "std::string", "",
           "The new function's name, in place of batched_FUNCTION">,
  ];
}

def EnzymeBatchPass : Pass<"enzyme-batch", "::mlir::ModuleOp"> {
  let summary = "Replace every enzyme.batch with a call";
  let description = [{
    Enzyme's name for `batch` without options.
  }];
}
