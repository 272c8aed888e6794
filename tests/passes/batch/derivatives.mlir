// Derivatives first, and then batches first. In the first order, the tape of a loop whose length
// differs by lane needs a loop over the lanes.
// RUN: %compare_lanes %s --first differentiate --fallback
// RUN: %compare_lanes %s --first batch --first differentiate

#active = #enzyme<activity enzyme_active>
#const = #enzyme<activity enzyme_const>
#dup = #enzyme<activity enzyme_dup>

// The logarithm is taken only where it is defined.
func.func private @loss(%w: tensor<2xf64>, %x: tensor<2xf64>) -> f64 {
  %zeros = arith.constant dense<0.0> : tensor<f64>
  %zero = arith.constant 0.0 : f64
  %dot = linalg.dot ins(%w, %x : tensor<2xf64>, tensor<2xf64>) outs(%zeros : tensor<f64>) -> tensor<f64>
  %y = tensor.extract %dot[] : tensor<f64>
  %positive = arith.cmpf ogt, %y, %zero : f64
  %0 = scf.if %positive -> tensor<f64> {
    %log = math.log %dot : tensor<f64>
    scf.yield %log : tensor<f64>
  } else {
    scf.yield %dot : tensor<f64>
  }
  %1 = tensor.extract %0[] : tensor<f64>
  %frozen = enzyme.ignore_derivatives %y : f64 -> f64
  %2 = arith.mulf %1, %frozen : f64
  return %2 : f64
}

func.func @reverse(%w: tensor<2xf64>, %x: tensor<2xf64>, %seed: f64) -> (f64, tensor<2xf64>) {
  %0:2 = enzyme.autodiff @loss(%w, %x, %seed) {activity = [#active, #const], ret_activity = [#active]}
      : (tensor<2xf64>, tensor<2xf64>, f64) -> (f64, tensor<2xf64>)
  return %0#0, %0#1 : f64, tensor<2xf64>
}

func.func @forward(%w: tensor<2xf64>, %dw: tensor<2xf64>) -> (f64, f64) {
  %0:2 = enzyme.fwddiff @loss(%w, %dw, %w) {activity = [#dup, #const], ret_activity = [#dup]}
      : (tensor<2xf64>, tensor<2xf64>, tensor<2xf64>) -> (f64, f64)
  return %0#0, %0#1 : f64, f64
}

// There are as many directions as lanes, so only the values tell the axes apart.
func.func @wide_reverse(%w: tensor<2xf64>, %seeds: tensor<4xf64>) -> (f64, tensor<4x2xf64>) {
  %0:2 = enzyme.autodiff @loss(%w, %w, %seeds) {activity = [#active, #const], ret_activity = [#active], width = 4}
      : (tensor<2xf64>, tensor<2xf64>, tensor<4xf64>) -> (f64, tensor<4x2xf64>)
  return %0#0, %0#1 : f64, tensor<4x2xf64>
}

func.func @wide_forward(%w: tensor<2xf64>, %dw: tensor<3x2xf64>) -> (f64, tensor<3xf64>) {
  %0:2 = enzyme.fwddiff @loss(%w, %dw, %w) {activity = [#dup, #const], ret_activity = [#dup], width = 3}
      : (tensor<2xf64>, tensor<3x2xf64>, tensor<2xf64>) -> (f64, tensor<3xf64>)
  return %0#0, %0#1 : f64, tensor<3xf64>
}

func.func private @iterate(%t: tensor<2xf64>, %n: index) -> tensor<2xf64> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = scf.for %i = %c0 to %n step %c1 iter_args(%a = %t) -> tensor<2xf64> {
    %sine = math.sin %a : tensor<2xf64>
    %next = arith.mulf %sine, %t : tensor<2xf64>
    scf.yield %next : tensor<2xf64>
  }
  return %0 : tensor<2xf64>
}

// LANES: %n = 3, 0, 1, 4
func.func @through_loop(%t: tensor<2xf64>, %n: index) -> (tensor<2xf64>, tensor<2xf64>) {
  %0:2 = enzyme.autodiff @iterate(%t, %n, %t) {activity = [#active, #const], ret_activity = [#active]}
      : (tensor<2xf64>, index, tensor<2xf64>) -> (tensor<2xf64>, tensor<2xf64>)
  return %0#0, %0#1 : tensor<2xf64>, tensor<2xf64>
}
