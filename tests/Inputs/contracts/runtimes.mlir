// PASSES: serialize-async
// IN TURN: async-func-to-async-runtime, async-to-async-runtime, async-runtime-ref-counting, convert-async-to-llvm
async.func @answer() -> !async.value<i32> {
  %x = arith.constant 42 : i32
  async.return %x : i32
}
func.func @f() -> i32 {
  %done = async.execute {
    async.yield
  }
  async.await %done : !async.token
  %future = async.call @answer() : () -> !async.value<i32>
  %x = async.await %future : !async.value<i32>
  return %x : i32
}
// -----
// PASSES: async-runtime-ref-counting-opt, async-runtime-policy-based-ref-counting
func.func @f(%token: !async.token) {
  async.runtime.add_ref %token {count = 1 : i64} : !async.token
  async.runtime.drop_ref %token {count = 1 : i64} : !async.token
  %failed = async.runtime.is_error %token : !async.token
  return
}
// -----
// PASSES: sparsifier, sparse-assembler
// IN TURN: linalg-generalize-named-ops, sparse-reinterpret-map, sparsification, sparse-vectorization{vl=4}
// IN TURN: sparse-tensor-conversion
#csr = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>
func.func @f(%a: tensor<8x8xf64, #csr>, %x: tensor<8xf64>, %y: tensor<8xf64>) -> tensor<8xf64> {
  %r = linalg.matvec ins(%a, %x : tensor<8x8xf64, #csr>, tensor<8xf64>) outs(%y : tensor<8xf64>) -> tensor<8xf64>
  return %r : tensor<8xf64>
}
// -----
// IN TURN: linalg-generalize-named-ops, sparse-reinterpret-map, sparsification{parallelization-strategy=dense-outer-loop}
// IN TURN: sparse-gpu-codegen
#csr = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>
func.func @f(%a: tensor<8x8xf64, #csr>, %x: tensor<8xf64>, %y: tensor<8xf64>) -> tensor<8xf64> {
  %r = linalg.matvec ins(%a, %x : tensor<8x8xf64, #csr>, tensor<8xf64>) outs(%y : tensor<8xf64>) -> tensor<8xf64>
  return %r : tensor<8xf64>
}
// -----
// IN TURN: pre-sparsification-rewrite, stage-sparse-ops, lower-sparse-ops-to-foreach{enable-runtime-library=false}
// IN TURN: sparse-reinterpret-map, lower-sparse-foreach-to-scf, sparse-tensor-codegen, sparse-buffer-rewrite
// IN TURN: sparse-storage-specifier-to-llvm
#csr = #sparse_tensor.encoding<{map = (i, j) -> (i : dense, j : compressed)}>
#csc = #sparse_tensor.encoding<{map = (i, j) -> (j : dense, i : compressed)}>
func.func @f(%a: tensor<4x4xf32, #csr>) -> tensor<4x4xf32, #csc> {
  // The first pass makes such ops, but doesn't load their dialect.
  vector.print str "a:"
  sparse_tensor.print %a : tensor<4x4xf32, #csr>
  %r = sparse_tensor.convert %a : tensor<4x4xf32, #csr> to tensor<4x4xf32, #csc>
  return %r : tensor<4x4xf32, #csc>
}
// -----
// PASSES: sparsification-and-bufferization, prepare-sparse
#sparse = #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>
func.func @f(%a: tensor<4xf32, #sparse>, %two: f32) -> (tensor<4xf32, #sparse>, tensor<4xf32, #sparse>) {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} outs(%a : tensor<4xf32, #sparse>) {
  ^bb0(%x: f32):
    %y = arith.mulf %x, %two : f32
    linalg.yield %y : f32
  } -> tensor<4xf32, #sparse>
  return %a, %r : tensor<4xf32, #sparse>, tensor<4xf32, #sparse>
}
// -----
// IN TURN: sparse-space-collapse, lower-sparse-iteration-to-scf
#coo = #sparse_tensor.encoding<{map = (i, j) -> (i : compressed(nonunique), j : singleton(soa))}>
func.func @f(%a: tensor<4x8xf32, #coo>, %zero: index, %one: index) -> index {
  %rows = sparse_tensor.extract_iteration_space %a lvls = 0 : tensor<4x8xf32, #coo> -> !sparse_tensor.iter_space<#coo, lvls = 0>
  %count = sparse_tensor.iterate %row in %rows iter_args(%outer = %zero) : !sparse_tensor.iter_space<#coo, lvls = 0 to 1> -> index {
    %columns = sparse_tensor.extract_iteration_space %a at %row lvls = 1
        : tensor<4x8xf32, #coo>, !sparse_tensor.iterator<#coo, lvls = 0 to 1> -> !sparse_tensor.iter_space<#coo, lvls = 1>
    %sum = sparse_tensor.iterate %column in %columns iter_args(%inner = %outer) : !sparse_tensor.iter_space<#coo, lvls = 1 to 2> -> index {
      %next = arith.addi %inner, %one : index
      sparse_tensor.yield %next : index
    }
    sparse_tensor.yield %sum : index
  }
  return %count : index
}
// -----
// PASSES: acc-implicit-data, acc-implicit-declare, acc-implicit-routine, acc-legalize-serial, acc-if-clause-lowering
// PASSES: acc-specialize-for-host{enable-host-fallback}, offload-livein-value-canonicalization
memref.global @total : memref<f32> = dense<0.0>
func.func @helper() {
  return
}
func.func @f(%m: memref<f32>, %wanted: i1) {
  %one = arith.constant 1.0 : f32
  acc.serial if(%wanted) {
    %total = memref.get_global @total : memref<f32>
    memref.store %one, %m[] : memref<f32>
    memref.store %one, %total[] : memref<f32>
    func.call @helper() : () -> ()
    acc.yield
  }
  return
}
// -----
// PASSES: convert-openacc-to-scf, openacc-legalize-data-values, acc-specialize-for-device, acc-loop-tiling
func.func @f(%m: memref<8xf32>, %wanted: i1, %x: f32, %low: index, %high: index) {
  %step = arith.constant 1 : index
  %size = arith.constant 4 : index
  %made = acc.create varPtr(%m : memref<8xf32>) -> memref<8xf32>
  acc.enter_data if(%wanted) dataOperands(%made : memref<8xf32>)
  acc.parallel dataOperands(%made : memref<8xf32>) {
    acc.serial {
      acc.yield
    }
    acc.loop tile({%size : index}) control(%i : index) = (%low : index) to (%high : index) step (%step : index) {
      memref.store %x, %m[%i] : memref<8xf32>
      acc.yield
    } attributes {independent = [#acc.device_type<none>]}
    acc.yield
  }
  return
}
// -----
// ONLY READ BY: omp-offload-privatization-prepare
llvm.func @f() {
  omp.target {
    omp.terminator
  }
  llvm.return
}
