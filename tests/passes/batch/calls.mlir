// RUN: %compare_lanes %s

func.func private @scale(%t: tensor<2xf64>, %x: f64) -> (tensor<2xf64>, index) {
  %c2 = arith.constant 2 : index
  %splat = tensor.splat %x : tensor<2xf64>
  %0 = arith.mulf %t, %splat : tensor<2xf64>
  return %0, %c2 : tensor<2xf64>, index
}

// The user's own function has the name that the clone would get.
func.func private @batched_scale(%x: f64) -> f64 {
  %0 = arith.negf %x : f64
  return %0 : f64
}

// A size that a batched callee returns is still shared.
func.func @calls(%t: tensor<2xf64>, %x: f64) -> (tensor<2xf64>, tensor<?xf64>) {
  %y = call @batched_scale(%x) : (f64) -> f64
  %0, %n = call @scale(%t, %y) : (tensor<2xf64>, f64) -> (tensor<2xf64>, index)
  %1, %unused = call @scale(%0, %x) : (tensor<2xf64>, f64) -> (tensor<2xf64>, index)
  %2 = tensor.splat %x[%n] : tensor<?xf64>
  return %1, %2 : tensor<2xf64>, tensor<?xf64>
}

// LANES: %n = 7, 0, 1, 4
func.func @fibonacci(%n: i64, %unit: i64) -> i64 {
  %c1 = arith.constant 1 : i64
  %small = arith.cmpi sle, %n, %c1 : i64
  %0 = scf.if %small -> i64 {
    scf.yield %unit : i64
  } else {
    %m = arith.subi %n, %c1 : i64
    %k = arith.subi %m, %c1 : i64
    %a = func.call @fibonacci(%m, %unit) : (i64, i64) -> i64
    %b = func.call @fibonacci(%k, %unit) : (i64, i64) -> i64
    %sum = arith.addi %a, %b : i64
    scf.yield %sum : i64
  }
  return %0 : i64
}

// Each round swaps the arguments, and so which of them is shared.
// LANES: %n = 3, 0, 4, 1
func.func @ping(%n: i32, %a: tensor<2xf64>, %b: tensor<2xf64>) -> tensor<2xf64> {
  %zero = arith.constant 0 : i32
  %done = arith.cmpi eq, %n, %zero : i32
  %0 = scf.if %done -> tensor<2xf64> {
    scf.yield %a : tensor<2xf64>
  } else {
    %1 = func.call @pong(%n, %a, %b) : (i32, tensor<2xf64>, tensor<2xf64>) -> tensor<2xf64>
    scf.yield %1 : tensor<2xf64>
  }
  return %0 : tensor<2xf64>
}

func.func private @pong(%n: i32, %a: tensor<2xf64>, %b: tensor<2xf64>) -> tensor<2xf64> {
  %one = arith.constant 1 : i32
  %m = arith.subi %n, %one : i32
  %0 = call @ping(%m, %b, %a) : (i32, tensor<2xf64>, tensor<2xf64>) -> tensor<2xf64>
  %1 = arith.addf %0, %0 : tensor<2xf64>
  return %1 : tensor<2xf64>
}

func.func private @subtract(%x: f64, %y: f64) -> f64 {
  %0 = arith.subf %x, %y : f64
  return %0 : f64
}

func.func @batch_in_batch(%xs: tensor<2x3xf64>, %y: f64) -> tensor<2x3xf64> {
  %0 = enzyme.batch @subtract(%xs, %y) <batch_shape = [2, 3]> : (tensor<2x3xf64>, f64) -> tensor<2x3xf64>
  return %0 : tensor<2x3xf64>
}
