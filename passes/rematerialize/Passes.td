include "mlir/Pass/PassBase.td"

defvar fusionDialects = ["::mlir::affine::AffineDialect",
                         "::mlir::arith::ArithDialect",
                         "::mlir::linalg::LinalgDialect",
                         "::mlir::tensor::TensorDialect"];

def RematerializePass : Pass<"rematerialize", "::mlir::func::FuncOp"> {
  let summary = "Recompute elementwise results where they are used instead of storing them";
  let description = [{
    Fuses an all-parallel `linalg` op on tensors into each of its consumers,
    reductions included, however many it has. The operands, results and
    producers that this leaves unused are dropped. A fused op is a
    `linalg.generic` with the consumer's attributes and both ops' locations.

    It leaves alone ops on nothing but scalars and one-element tensors, bodies
    with side effects, reductions as producers, and contractions and
    convolutions as consumers. Every value stays the same, bit for bit.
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
                        "Only when recomputing is cheaper than storing"))}]>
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
