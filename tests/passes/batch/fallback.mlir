// RUN: %compare_lanes %s --fallback
// RUN: %compare_lanes %s --fallback --recipe cpu
// RUN: %opt %s --pass-pipeline='builtin.module(batch{function=external sizes=2}, batch{function=graph sizes=2}, batch{function=calls_graph sizes=2}, batch{function=ragged_inside sizes=2}, batch{function=vectors sizes=2})' \
// RUN:   --remarks-filter=batch 2>&1 >/dev/null | FileCheck %s

// CHECK-DAG: 'func.call @cbrt' falls back to a loop over the lanes: it may have side effects
// CHECK-DAG: @graph falls back to a loop over the lanes: it has several blocks
// CHECK-DAG: 'func.call @graph' falls back to a loop over the lanes
// CHECK-DAG: 'tensor.extract_slice' falls back to a loop over the lanes: the shape of its result may differ by lane
// CHECK-DAG: 'vector.broadcast' falls back to a loop over the lanes: no rule applies to it
// CHECK-DAG: @batches_itself falls back to a loop over the lanes: it batches itself

func.func private @cbrt(f64) -> f64

func.func @external(%x: f64, %y: f64) -> f64 {
  %0 = arith.addf %x, %y : f64
  %1 = call @cbrt(%0) : (f64) -> f64
  %2 = arith.mulf %1, %y : f64
  return %2 : f64
}

func.func @graph(%c: i1, %t: tensor<?xf64>) -> tensor<?xf64> {
  cf.cond_br %c, ^negate, ^keep
^negate:
  %0 = arith.negf %t : tensor<?xf64>
  return %0 : tensor<?xf64>
^keep:
  return %t : tensor<?xf64>
}

func.func @calls_graph(%c: i1, %t: tensor<?xf64>) -> tensor<?xf64> {
  %0 = call @graph(%c, %t) : (i1, tensor<?xf64>) -> tensor<?xf64>
  %1 = arith.addf %0, %t : tensor<?xf64>
  return %1 : tensor<?xf64>
}

// With one buffer for all lanes, each must see what the one before it stored.
func.func @accumulate(%total: memref<f64>, %x: f64) -> f64 {
  %old = memref.load %total[] : memref<f64>
  %new = arith.addf %old, %x : f64
  memref.store %new, %total[] : memref<f64>
  %square = arith.mulf %old, %old : f64
  return %square : f64
}

func.func private @copy(%from: memref<?xf64>, %to: memref<?xf64>) {
  memref.copy %from, %to : memref<?xf64> to memref<?xf64>
  return
}

func.func @passes_buffers(%from: memref<?xf64>, %to: memref<?xf64>) {
  call @copy(%from, %to) : (memref<?xf64>, memref<?xf64>) -> ()
  return
}

func.func @returns_buffer(%x: f64, %like: memref<?xf64>) -> memref<?xf64> {
  %c0 = arith.constant 0 : index
  %n = memref.dim %like, %c0 : memref<?xf64>
  %0 = memref.alloc(%n) : memref<?xf64>
  linalg.fill ins(%x : f64) outs(%0 : memref<?xf64>)
  return %0 : memref<?xf64>
}

func.func private @through_scratch(%x: f64) -> f64 {
  %scratch = memref.alloca() : memref<f64>
  memref.store %x, %scratch[] : memref<f64>
  %0 = memref.load %scratch[] : memref<f64>
  return %0 : f64
}

func.func @scratch_in_callee(%x: f64, %c: i1) -> f64 {
  %0 = scf.if %c -> f64 {
    %1 = func.call @through_scratch(%x) : (f64) -> f64
    scf.yield %1 : f64
  } else {
    %1 = arith.negf %x : f64
    scf.yield %1 : f64
  }
  return %0 : f64
}

func.func @ragged_inside(%t: tensor<3xf64>, %n: index) -> tensor<f64> {
  %zero = arith.constant dense<0.0> : tensor<f64>
  %0 = tensor.extract_slice %t[0] [%n] [1] : tensor<3xf64> to tensor<?xf64>
  %1 = linalg.reduce { arith.addf } ins(%0 : tensor<?xf64>) outs(%zero : tensor<f64>) dimensions = [0]
  %2 = arith.negf %1 : tensor<f64>
  return %2 : tensor<f64>
}

// The loop needs %width, and so does an op after it.
func.func @ragged_rows(%t: tensor<3x?xf64>, %n: index) -> (f64, tensor<?xf64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %columns = tensor.dim %t, %c1 : tensor<3x?xf64>
  %row = tensor.extract_slice %t[2, 0] [1, %columns] [1, 1] : tensor<3x?xf64> to tensor<?xf64>
  %rows = tensor.extract_slice %t[0, 0] [%n, %columns] [1, 1] : tensor<3x?xf64> to tensor<?x?xf64>
  %sums = linalg.reduce { arith.addf } ins(%rows : tensor<?x?xf64>) outs(%row : tensor<?xf64>) dimensions = [0]
  %width = tensor.dim %sums, %c0 : tensor<?xf64>
  %last = arith.subi %width, %c1 : index
  %x = tensor.extract %sums[%last] : tensor<?xf64>
  %0 = call @cbrt(%x) : (f64) -> f64
  %1 = tensor.splat %0[%width] : tensor<?xf64>
  return %0, %1 : f64, tensor<?xf64>
}

func.func @either(%c: i1, %a: tensor<?xf64>, %b: tensor<?xf64>) -> tensor<?xf64> {
  %0 = arith.select %c, %a, %b : tensor<?xf64>
  return %0 : tensor<?xf64>
}

func.func @vectors(%x: f64) -> f64 {
  %0 = vector.broadcast %x : f64 to vector<4xf64>
  %1 = arith.mulf %0, %0 : vector<4xf64>
  %2 = vector.reduction <add>, %1 : vector<4xf64> into f64
  return %2 : f64
}

func.func @batches_itself(%depth: i32) -> i32 {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %leaf = arith.cmpi eq, %depth, %zero : i32
  %0 = scf.if %leaf -> i32 {
    scf.yield %one : i32
  } else {
    %less = arith.subi %depth, %one : i32
    %depths = tensor.splat %less : tensor<2xi32>
    %counts = enzyme.batch @batches_itself(%depths) <batch_shape = [2]> : (tensor<2xi32>) -> tensor<2xi32>
    %count = tensor.extract %counts[%c0] : tensor<2xi32>
    %sum = arith.addi %count, %count : i32
    scf.yield %sum : i32
  }
  return %0 : i32
}

func.func private @negate_if(%c: i1, %t: tensor<2xf64>) -> tensor<2xf64> {
  %0 = scf.if %c -> tensor<2xf64> {
    %1 = arith.negf %t : tensor<2xf64>
    scf.yield %1 : tensor<2xf64>
  } else {
    scf.yield %t : tensor<2xf64>
  }
  return %0 : tensor<2xf64>
}

// The number of inner lanes that take a branch differs by outer lane.
func.func @divergence_in_batch(%cs: tensor<?xi1>, %t: tensor<2xf64>) -> tensor<?x2xf64> {
  %0 = enzyme.batch @negate_if(%cs, %t) <batch_shape = [?]> : (tensor<?xi1>, tensor<2xf64>) -> tensor<?x2xf64>
  return %0 : tensor<?x2xf64>
}

// The tensor is good only until its buffer is freed.
func.func @view_of_scratch(%x: f64) -> f64 {
  %c0 = arith.constant 0 : index
  %m = memref.alloc() : memref<1xf64>
  memref.store %x, %m[%c0] : memref<1xf64>
  %t = bufferization.to_tensor %m restrict : memref<1xf64> to tensor<1xf64>
  %y = tensor.extract %t[%c0] : tensor<1xf64>
  memref.dealloc %m : memref<1xf64>
  return %y : f64
}

// %n is an affine symbol only outside the loop over the lanes.
func.func @affine_symbols(%m: memref<3xf64>, %n: index) -> f64 {
  %first = affine.load %m[symbol(%n)] : memref<3xf64>
  %0 = affine.for %i = 0 to %n iter_args(%sum = %first) -> f64 {
    %x = affine.load %m[%i] : memref<3xf64>
    %next = arith.addf %sum, %x : f64
    affine.yield %next : f64
  }
  return %0 : f64
}
