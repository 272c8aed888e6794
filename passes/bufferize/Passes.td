include "mlir/Pass/PassBase.td"

def BufferizeTensorsPass : Pass<"bufferize-tensors", "::mlir::ModuleOp"> {
  let summary = "Turn tensors into buffers, copying unless it is proved safe not to";
  let description = [{
    An op overwrites its operand's buffer only if nothing will read what that
    holds. Functions take and return row-major buffers. Nothing is deallocated.
    Any op with MLIR's `BufferizableOpInterface` is supported.
  }];
  let dependentDialects = ["::mlir::arith::ArithDialect",
                           "::mlir::bufferization::BufferizationDialect",
                           "::mlir::linalg::LinalgDialect", "::mlir::memref::MemRefDialect",
                           "::mlir::tensor::TensorDialect"];
}
