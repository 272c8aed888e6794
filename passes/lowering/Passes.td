include "mlir/Pass/PassBase.td"

def DecomposeCompositeOpsPass : Pass<"decompose-composite-ops"> {
  let summary = "Rewrite softmax, pack, unpack, gather, scatter and float class tests as simpler ops";
  let description = [{
    Upstream has no pass that lowers `linalg.softmax`, `linalg.pack`,
    `linalg.unpack`, `tensor.bitcast`, `tensor.gather`, `tensor.scatter`,
    `math.isinf` or `math.isnormal`, and lowers `math.clampf` wrongly. A softmax
    may be on tensors or on buffers, and tiles may have dynamic sizes.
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
