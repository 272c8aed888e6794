include "mlir/Pass/PassBase.td"

def DecomposeCompositeOpsPass : Pass<"decompose-composite-ops"> {
  let summary = "Rewrite softmax, pack, unpack, gather, scatter and float class tests as simpler ops";
  let description = [{
    Upstream has no pass that lowers `linalg.softmax`, `linalg.pack`,
    `linalg.unpack`, the Winograd transforms, `tensor.bitcast`, `tensor.gather`, `tensor.scatter`,
    `math.isinf` or `math.isnormal`, and lowers `math.clampf` wrongly. A softmax
    may be on tensors or on buffers, and tiles may have dynamic sizes. A cast
    between tensors of signed, unsigned and signless integers becomes a copy.
  }];
  let dependentDialects = ["::mlir::affine::AffineDialect", "::mlir::arith::ArithDialect",
                           "::mlir::bufferization::BufferizationDialect",
                           "::mlir::linalg::LinalgDialect", "::mlir::math::MathDialect",
                           "::mlir::scf::SCFDialect", "::mlir::tensor::TensorDialect"];
}

def ExpandStridedCopiesPass : Pass<"expand-strided-copies"> {
  let summary = "Rewrite a memref.copy that is not one memcpy as linalg.copy";
  let description = [{
    Upstream lowers such a copy to a call of `memrefCopy`, which is slow and
    lives in MLIR's run-time library. As loops, it needs no library.
  }];
  let dependentDialects = ["::mlir::linalg::LinalgDialect"];
}

def PrepareBufferizationPass : Pass<"prepare-bufferization"> {
  let summary = "Make one-shot-bufferize's result right and repeatable";
  let description = [{
    One-Shot Bufferize drops the init of a linalg op that writes only a part of
    it, and lets the condition region of an `scf.while` write into a tensor from
    outside the loop. This pass makes both copies explicit.

    On a module, it also creates the globals for constant tensors, in the order
    of the program. Upstream's order, and so their names, vary from run to run.
  }];
  let dependentDialects = ["::mlir::bufferization::BufferizationDialect",
                           "::mlir::memref::MemRefDialect"];
}

def InlineAllocaScopesPass : Pass<"inline-alloca-scopes"> {
  let summary = "Replace memref.alloca_scope with a save and restore of the stack";
  let description = [{
    A scope and an `scf` region both hold one block, and upstream's lowering of
    either splits blocks. So where they nest, neither can be lowered first.
  }];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect"];
}

def AvoidUnsoundFoldsPass : Pass<"avoid-unsound-folds"> {
  let summary = "Lower early the ops that upstream's lowerings would fold to a wrong value";
  let description = [{
    Most of upstream's passes fold every op that they meet. This pass lowers
    complex arithmetic, signed rounding divisions of indices, and `tosa.add`,
    `sub`, `mul` and `negate` without folding, and drops the overflow flags of
    `arith.trunci`.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::index::IndexDialect",
                           "::mlir::linalg::LinalgDialect", "::mlir::math::MathDialect",
                           "::mlir::scf::SCFDialect", "::mlir::tensor::TensorDialect"];
}

def SafeElementwiseToLinalgPass : Pass<"safe-elementwise-to-linalg"> {
  let summary = "Rewrite elementwise ops on tensors as linalg.generic, without folding them";
  let dependentDialects = ["::mlir::linalg::LinalgDialect", "::mlir::tensor::TensorDialect"];
}

def SafeLowerAffinePass : Pass<"safe-lower-affine"> {
  let summary = "Lower affine ops without folding, and with an exact ceildiv";
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::memref::MemRefDialect",
                           "::mlir::scf::SCFDialect", "::mlir::vector::VectorDialect"];
}

def LowerSCFPass : Pass<"lower-scf"> {
  let summary = "Lower scf to cf as convert-scf-to-cf does, in time that is linear in a block's length";
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::cf::ControlFlowDialect"];
}

def ExpandViewsPass : Pass<"expand-views"> {
  let summary = "Rewrite memref.subview, expand_shape and collapse_shape as reinterpret_cast";
  let description = [{
    `expand-strided-metadata` does the same, but crashes on an expansion into two
    dynamic sizes, and may drop the wrong dimension of a subview.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect"];
}

def LegalizeForLLVMPass : Pass<"legalize-for-llvm", "::mlir::ModuleOp"> {
  let summary = "Rewrite the ops that upstream's lowerings to LLVM refuse or get wrong";
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::cf::ControlFlowDialect",
                           "::mlir::func::FuncDialect", "::mlir::math::MathDialect",
                           "::mlir::scf::SCFDialect", "::mlir::ub::UBDialect",
                           "::mlir::vector::VectorDialect"];
}

def ReleaseStackInLoopsPass : Pass<"release-stack-in-loops", "::mlir::ModuleOp"> {
  let summary = "Release at the end of each trip the stack that a loop's body has taken";
  let dependentDialects = ["::mlir::LLVM::LLVMDialect"];
}

def SerializeAsyncPass : Pass<"serialize-async", "::mlir::ModuleOp"> {
  let summary = "Run each async task at once, where it is created";
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::func::FuncDialect",
                           "::mlir::memref::MemRefDialect"];
}

def PrepareTosaPass : Pass<"prepare-tosa"> {
  let summary = "Squeeze TOSA's conditions to rank 0, and lower the ops that upstream gets wrong at the edges";
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::linalg::LinalgDialect",
                           "::mlir::tensor::TensorDialect"];
}

def LowerMLProgramPass : Pass<"lower-ml-program", "::mlir::ModuleOp"> {
  let summary = "Rewrite ml_program's globals as constants or memref globals, and its functions as func.func";
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::bufferization::BufferizationDialect",
                           "::mlir::func::FuncDialect", "::mlir::memref::MemRefDialect"];
}

def LowerQuantPass : Pass<"lower-quant", "::mlir::ModuleOp"> {
  let summary = "Rewrite quantization as arithmetic, and quantized types as their integers";
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::linalg::LinalgDialect",
                           "::mlir::shape::ShapeDialect", "::mlir::tensor::TensorDialect"];
}

def PrepareSparsePass : Pass<"prepare-sparse"> {
  let summary = "Give each op that the sparsifier updates in place an init with the right contents";
  let description = [{
    It also refuses to read a sparse tensor of rank 1 from a file, on which
    upstream's rewriting never ends.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::bufferization::BufferizationDialect"];
}

def EraseTransformSchedulePass : Pass<"erase-transform-schedule", "::mlir::ModuleOp"> {
  let summary = "Erase the transform and PDL ops that stand beside the program";
}

def TestEraseSchedulePass : Pass<"test-transform-dialect-erase-schedule", "::mlir::ModuleOp"> {
  let summary = "erase-transform-schedule, under the name that mlir-opt's test passes use";
}
