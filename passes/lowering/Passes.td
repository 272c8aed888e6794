include "mlir/Pass/PassBase.td"

def DecomposeCompositeOpsPass : Pass<"decompose-composite-ops"> {
  let summary = "Rewrite softmax, pack, unpack and float class tests as simpler ops";
  let description = [{
    Upstream has no pass that lowers `linalg.softmax`, `linalg.pack`,
    `linalg.unpack`, `math.isinf` or `math.isnormal`. A softmax may be on tensors
    or on buffers, and tiles may have dynamic sizes.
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
