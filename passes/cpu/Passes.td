include "mlir/Pass/PassBase.td"

defvar featuresOption = Option<"features", "features", "std::string", /*default=*/[{""}],
    "The processor's features as LLVM writes them, such as +avx2,+fma (default: 128-bit vectors)">;
defvar threadsOption = Option<"threads", "threads", "unsigned", /*default=*/"1",
    "How many OpenMP threads share a large op; 1 uses no OpenMP">;

defvar kernelDialects = ["::mlir::arith::ArithDialect",
                         "::mlir::linalg::LinalgDialect",
                         "::mlir::LLVM::LLVMDialect",
                         "::mlir::math::MathDialect",
                         "::mlir::memref::MemRefDialect",
                         "::mlir::omp::OpenMPDialect",
                         "::mlir::scf::SCFDialect",
                         "::mlir::vector::VectorDialect"];

def CpuSizeBlocksPass : Pass<"cpu-size-blocks", "::mlir::ModuleOp"> {
  let summary = "Choose the blocks of rows with which `cpu-fuse` meets a limit on the heap";
  let description = [{
    Finds the largest blocks that bring each function within its limit, or else
    turns blocks off if `limit-peak-heap` can then fit it by recomputing. It
    leaves the choice on the functions, as `pipeline_run.block_rows`. Where no
    function has a limit, it does nothing.

    It belongs right before `cpu-fuse`, with the same `features` and `threads`.
  }];
  let options = [
    featuresOption, threadsOption,
    Option<"maxPeakBytes", "max-peak-bytes", "std::string", "",
           "The most heap that a public function may use, as in `limit-peak-heap`">,
    Option<"strategy", "strategy", "std::string", [{"liveness"}],
           "The `strategy` with which `deallocate` will free the buffers">
  ];
}

def CpuFusePass : Pass<"cpu-fuse", "::mlir::func::FuncOp"> {
  let summary = "Arrange linalg ops on tensors so that they pass over memory fewer times";
  let description = [{
    Turns a cumulative sum or product that is written as a window into a loop.
    Makes a contraction read through the transposes, broadcasts and conversions
    that feed it, and write through the transpose that follows it.
    Merges ops that run over the same elements into one op with several results.
    Runs chains of ops on large tensors in blocks of rows that fit in the cache.
    Chooses destinations that leave bufferization little to allocate or copy: an
    op overwrites an input that dies with it, or else has a fresh tensor of its own.

    It belongs after `rematerialize`, and right before bufferization.
  }];
  let options = [featuresOption, threadsOption];
  let dependentDialects = ["::mlir::affine::AffineDialect",
                           "::mlir::arith::ArithDialect",
                           "::mlir::linalg::LinalgDialect",
                           "::mlir::scf::SCFDialect",
                           "::mlir::tensor::TensorDialect"];
}

def CpuReuseBuffersPass : Pass<"cpu-reuse-buffers", "::mlir::func::FuncOp"> {
  let summary = "Allocate a loop's temporary buffers once for all its trips";
  let description = [{
    Moves out of an `scf.for` or `scf.while` each buffer that one trip both
    allocates and frees, if its size is the same for all trips. Buffers of one
    type whose lives don't overlap become one.

    It belongs after deallocation. Unlike `buffer-loop-hoisting`, it is safe
    where a buffer is freed by hand or stored in memory.
  }];
}

def CpuShareKernelsPass : Pass<"cpu-share-kernels", "::mlir::ModuleOp"> {
  let summary = "Move linalg ops on buffers that are alike into one function";
  let description = [{
    Replaces `linalg` ops that differ only in their operands with calls of one
    function, so that a model's repeated layers are compiled once. An op that
    occurs once stays where it is, as does a short one in a loop.

    It belongs after deallocation, and before the passes that generate code.
  }];
  let dependentDialects = ["::mlir::LLVM::LLVMDialect"];
}

def CpuTileContractionsPass : Pass<"cpu-tile-contractions", "::mlir::ModuleOp"> {
  let summary = "Lower contractions and convolutions on buffers to a tiled, packed kernel";
  let description = [{
    Replaces each `linalg` op on buffers that sums products of two operands with
    calls to a kernel, which it adds to the module once for each kind of element
    and shape of register tile. Operands may be narrower than the result, and
    16-bit floats are summed in `f32`.
    The operands may have any strided layout, any static or dynamic shape, and
    any linear indexing maps, so convolutions and their adjoints qualify. Sums
    are reassociated, and use fused multiply-add where the processor has it.

    A product of many rows with a small static matrix becomes a loop over the
    rows instead. Products too small or too narrow to fill a register tile are
    left for `cpu-vectorize`.
  }];
  let options = [featuresOption, threadsOption];
  let dependentDialects = !listconcat(kernelDialects, ["::mlir::func::FuncDialect"]);
}

def CpuVectorizePass : Pass<"cpu-vectorize", "::mlir::func::FuncOp"> {
  let summary = "Lower linalg ops on buffers to vector loops";
  let description = [{
    Replaces each `linalg` op on buffers, and each strided `memref.copy`, with
    loops in the order of memory, one of which works on vectors. Shapes may be
    dynamic, and need not be multiples of the vector size. A reduction by a
    single associative op is reassociated; any other keeps its order.

    It leaves an op alone if its body writes to memory, if its indexing maps are
    not linear, if an output is a view of another operand's buffer, or if vectors
    can't hold its types.
  }];
  let options = [featuresOption, threadsOption];
  let dependentDialects = kernelDialects;
}

def CpuExpandMathPass : Pass<"cpu-expand-math", "::mlir::func::FuncOp"> {
  let summary = "Expand exp, log, tanh and their kin into arithmetic that vectorizes";
  let description = [{
    Replaces the exponential, logarithmic, hyperbolic, circular and error
    functions of `math`, and its powers, with polynomials. They may be scalar or
    vector, on floats of 16, 32 or 64 bits. Results are within 5 units in the last
    place over the whole range, subnormal numbers included. NaN, infinities and
    signed zeros come out as from libm.
  }];
  let options = [featuresOption];
  let dependentDialects = ["::mlir::arith::ArithDialect", "::mlir::math::MathDialect",
                           "::mlir::scf::SCFDialect", "::mlir::vector::VectorDialect"];
}
