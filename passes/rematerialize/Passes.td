include "mlir/Pass/PassBase.td"

defvar fusionDialects = ["::mlir::affine::AffineDialect",
                         "::mlir::arith::ArithDialect",
                         "::mlir::linalg::LinalgDialect",
                         "::mlir::tensor::TensorDialect"];

defvar limitOption = Option<"maxPeakBytes", "max-peak-bytes", "std::string", "",
    "The most heap that a public function may use, in bytes or as in `64 MiB` (default: no limit)">;

def RematerializePass : Pass<"rematerialize"> {
  let summary = "Recompute elementwise results where they are used instead of storing them";
  let description = [{
    Fuses an all-parallel `linalg` op on tensors into each of its consumers,
    reductions included, however many it has. The operands, results and
    producers that this leaves unused are dropped. A fused op is a
    `linalg.generic` with the consumer's attributes and both ops' locations.

    It leaves alone ops on nothing but scalars and one-element tensors, bodies
    with side effects, reductions as producers, and contractions and
    convolutions as consumers. Every value stays the same, bit for bit.

    With `max-peak-bytes`, it then recomputes whole tensors, as `limit-peak-heap`
    does.
  }];
  let options = [
    ListOption<"within", "within", "std::string",
               "Touch only ops inside ops with these names (default: everywhere)">,
    Option<"budget", "budget", "unsigned", /*default=*/"128",
           "The most scalar ops that a fused body may hold">,
    Option<"policy", "policy", "::pipeline_run::rematerialize::Policy",
           /*default=*/"::pipeline_run::rematerialize::Policy::Memory",
           "When to recompute", [{::llvm::cl::values(
             clEnumValN(::pipeline_run::rematerialize::Policy::Memory, "memory",
                        "Whenever a temporary goes away"),
             clEnumValN(::pipeline_run::rematerialize::Policy::Speed, "speed",
                        "Only when recomputing is cheaper than storing"))}]>,
    limitOption
  ];
  let dependentDialects = fusionDialects;
}

def RematerializeParallelOpsPass
    : Pass<"iree-preprocessing-rematerialize-parallel-ops", "::mlir::func::FuncOp"> {
  let summary = "Rematerialize every legal pair of ops inside flow.dispatch.region";
  let description = [{
    IREE's name for `rematerialize` within `flow.dispatch.region`. It has no
    budget, and fuses a producer even if another user keeps it alive.
  }];
  let dependentDialects = fusionDialects;
}

def LimitPeakHeapPass : Pass<"limit-peak-heap", "::mlir::ModuleOp"> {
  let summary = "Recompute tensors until each function's heap fits its limit";
  let description = [{
    Runs chains of ops again, contractions, loops and calls included, so that
    their results need not be kept. It fails if no schedule that it finds fits,
    or if the peak depends on dynamic shapes.

    A function keeps its limit as `pipeline_run.max_peak_bytes`. Without the
    option, the pass restores such limits, which fusion may have broken.
  }];
  let options = [
    limitOption,
    Option<"strategy", "strategy", "std::string", [{"liveness"}],
           "The `strategy` with which `deallocate` will free the buffers">
  ];
}

def CheckPeakHeapPass : Pass<"check-peak-heap", "::mlir::ModuleOp"> {
  let summary = "Fail if a function's buffers exceed its limit on the heap";
  let description = [{
    Checks and removes the limits that `max-peak-bytes` has set. It belongs
    after deallocation, and before loops are lowered to branches.
  }];
}
