include "mlir/Pass/PassBase.td"

def DifferentiatePass : Pass<"differentiate", "::mlir::ModuleOp"> {
  let summary = "Compute forward and reverse derivatives of functions";
  let description = [{
    Replaces every `enzyme.fwddiff` and `enzyme.autodiff` with a call to a new
    private function. With `function`, it also adds a public derivative of that
    function: `grad_f`, `vjp_f` or `jvp_f`, depending on `mode`.

    It differentiates `arith`, `math` and `complex` ops, structured `linalg` ops
    on tensors and on buffers, `tensor`, `memref` and `vector` ops, `scf`,
    `affine` and `cf` control flow, and calls. The adjoint of a structured op is
    structured too, unless the op gathers or the order of its iterations
    matters. A function or a plugin's op may bring a rule of its own. An op that
    needs a derivative and has no rule is an error.
  }];
  let options = [
    Option<"function", "function", "std::string", "",
           "The function to add a public derivative of">,
    Option<"mode", "mode", "::pipeline_run::DerivativeMode",
           "::pipeline_run::DerivativeMode::Gradient",
           "Which derivative of `function` to add", [{::llvm::cl::values(
      clEnumValN(::pipeline_run::DerivativeMode::Gradient, "gradient",
                 "grad_f: the scalar result and its gradients"),
      clEnumValN(::pipeline_run::DerivativeMode::Reverse, "reverse",
                 "vjp_f: the results, and the gradients for one seed per float result"),
      clEnumValN(::pipeline_run::DerivativeMode::Forward, "forward",
                 "jvp_f: the results and their tangents, for one tangent per argument"))}]>,
    ListOption<"wrt", "wrt", "int64_t",
               "Positions of the arguments to differentiate by (default: all that hold floats)">,
    Option<"loss", "loss", "int64_t", "0",
           "For a gradient, the position of the result to differentiate; the others are only returned">,
    Option<"derivativeName", "name", "std::string", "",
           "Another name for the new function">,
    Option<"width", "width", "int64_t", "1",
           "Directions per call; above 1, each tangent, seed and gradient gains a leading axis">,
    Option<"strongZero", "strong-zero", "bool", "false",
           "Make a zero derivative times an infinite or NaN partial zero">,
    Option<"checkpoint", "checkpoint", "std::string", [{"none"}],
           "What loops keep for reverse mode: `none` tapes every trip, `sqrt` or a number keeps that many checkpoints and runs the loop again">,
    Option<"maxPeakBytes", "max-peak-bytes", "std::string", "",
           "Give loops the checkpoints that the derivative of `function` needs to fit into this much heap, as in `64 MiB`">,
    Option<"keepIgnored", "keep-ignored", "bool", "false",
           "Keep what `enzyme.ignore_derivatives` marks for a later run, as a run with `function` does">,
  ];
}

def EnzymePass : Pass<"enzyme", "::mlir::ModuleOp"> {
  let summary = "Replace Enzyme's derivative ops with calls";
  let description = [{
    Enzyme's name for `differentiate` with no options.
  }];
}

def EnzymeWrapPass : Pass<"enzyme-wrap", "::mlir::ModuleOp"> {
  let summary = "Differentiate a function by name, with Enzyme's activities";
  let description = [{
    Adds the derivative of `infn` that `enzyme.fwddiff` or `enzyme.autodiff`
    would call, except that a result of `infn` is returned only if it is
    `enzyme_dup`.
  }];
  let options = [
    Option<"infn", "infn", "std::string", "", "The function to differentiate">,
    Option<"outfn", "outfn", "std::string", "",
           "The name of the derivative; if empty, it replaces `infn`">,
    Option<"mode", "mode", "::pipeline_run::differentiate::Direction",
           "::pipeline_run::differentiate::Direction::Forward",
           "The direction of differentiation", [{::llvm::cl::values(
      clEnumValN(::pipeline_run::differentiate::Direction::Forward, "ForwardMode",
                 "As `enzyme.fwddiff`"),
      clEnumValN(::pipeline_run::differentiate::Direction::Reverse, "ReverseModeCombined",
                 "As `enzyme.autodiff`"))}]>,
    ListOption<"argTys", "argTys", "std::string",
               "One activity per argument, such as `enzyme_dup`">,
    ListOption<"retTys", "retTys", "std::string", "One activity per result">,
  ];
}
