// Requests in Enzyme's ops. ways-in.py has the answers.

#active = #enzyme<activity enzyme_active>
#seeded = #enzyme<activity enzyme_activenoneed>
#dup = #enzyme<activity enzyme_dup>
#tangent = #enzyme<activity enzyme_dupnoneed>
#const = #enzyme<activity enzyme_const>
#dropped = #enzyme<activity enzyme_constnoneed>

// x^3 y and x + y.
func.func private @pair(%x: f64, %y: f64) -> (f64, f64) {
  %0 = arith.mulf %x, %x : f64
  %1 = arith.mulf %0, %x : f64
  %2 = arith.mulf %1, %y : f64
  %3 = arith.addf %x, %y : f64
  return %2, %3 : f64, f64
}

func.func @activities(%x: f64, %y: f64, %d: f64) -> (f64, f64, f64, f64, f64, f64, f64, f64) {
  %0:3 = enzyme.fwddiff @pair(%x, %d, %y) {activity = [#dup, #const], ret_activity = [#dup, #const]} : (f64, f64, f64) -> (f64, f64, f64)
  %1 = enzyme.fwddiff @pair(%x, %y, %d) {activity = [#const, #tangent], ret_activity = [#tangent, #dropped]} : (f64, f64, f64) -> f64
  %2:3 = enzyme.autodiff @pair(%x, %y, %d, %d) {activity = [#active, #active], ret_activity = [#seeded, #active]} : (f64, f64, f64, f64) -> (f64, f64, f64)
  %3 = enzyme.autodiff @pair(%x, %y, %d) {activity = [#const, #active], ret_activity = [#dropped, #seeded]} : (f64, f64, f64) -> f64
  return %0#0, %0#1, %0#2, %1, %2#0, %2#1, %2#2, %3 : f64, f64, f64, f64, f64, f64, f64, f64
}

func.func private @slope(%x: f64, %y: f64) -> f64 {
  %one = arith.constant 1.0 : f64
  %0 = enzyme.autodiff @pair(%x, %y, %one) {activity = [#active, #const], ret_activity = [#seeded, #dropped]} : (f64, f64, f64) -> f64
  return %0 : f64
}

func.func private @curvature(%x: f64, %y: f64) -> f64 {
  %one = arith.constant 1.0 : f64
  %0 = enzyme.fwddiff @slope(%x, %one, %y) {activity = [#dup, #const], ret_activity = [#tangent]} : (f64, f64, f64) -> f64
  return %0 : f64
}

func.func @nested(%x: f64, %y: f64, %d: f64) -> (f64, f64, f64) {
  %0:3 = enzyme.autodiff @curvature(%x, %y, %d) {activity = [#active, #active], ret_activity = [#active]} : (f64, f64, f64) -> (f64, f64, f64)
  return %0#0, %0#1, %0#2 : f64, f64, f64
}

func.func private @power(%x: f64, %n: index) -> f64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %one = arith.constant 1.0 : f64
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%p = %one) -> f64 {
    %0 = arith.mulf %p, %x : f64
    scf.yield %0 : f64
  }
  return %r : f64
}

func.func private @power_slope(%x: f64, %n: index) -> f64 {
  %one = arith.constant 1.0 : f64
  %0 = enzyme.autodiff @power(%x, %n, %one) {activity = [#active, #const], ret_activity = [#seeded]} : (f64, index, f64) -> f64
  return %0 : f64
}

func.func private @powers(%x: tensor<3xf64>, %n: tensor<3xindex>) -> tensor<3xf64> {
  %0 = enzyme.batch @power(%x, %n) {batch_shape = array<i64: 3>} : (tensor<3xf64>, tensor<3xindex>) -> tensor<3xf64>
  return %0 : tensor<3xf64>
}

func.func private @power_slopes(%x: tensor<3xf64>, %n: tensor<3xindex>) -> tensor<3xf64> {
  %0 = enzyme.batch @power_slope(%x, %n) {batch_shape = array<i64: 3>} : (tensor<3xf64>, tensor<3xindex>) -> tensor<3xf64>
  return %0 : tensor<3xf64>
}

func.func @with_batch(%x: tensor<3xf64>) -> (tensor<3xf64>, tensor<3xf64>, tensor<3xf64>) {
  %n = arith.constant dense<[2, 0, 4]> : tensor<3xindex>
  %ones = arith.constant dense<1.0> : tensor<3xf64>
  %0 = enzyme.batch @power_slope(%x, %n) {batch_shape = array<i64: 3>} : (tensor<3xf64>, tensor<3xindex>) -> tensor<3xf64>
  %1 = enzyme.autodiff @powers(%x, %n, %ones) {activity = [#active, #const], ret_activity = [#seeded]} : (tensor<3xf64>, tensor<3xindex>, tensor<3xf64>) -> tensor<3xf64>
  %2 = enzyme.autodiff @power_slopes(%x, %n, %ones) {activity = [#active, #const], ret_activity = [#seeded]} : (tensor<3xf64>, tensor<3xindex>, tensor<3xf64>) -> tensor<3xf64>
  return %0, %1, %2 : tensor<3xf64>, tensor<3xf64>, tensor<3xf64>
}

func.func @wide(%x: f64, %y: f64, %d: tensor<2xf64>) -> (f64, tensor<2xf64>, tensor<2xf64>, tensor<2xf64>) {
  %n = arith.constant 3 : index
  %0:2 = enzyme.fwddiff @pair(%x, %d, %y) {activity = [#dup, #const], ret_activity = [#dup, #dropped], width = 2} : (f64, tensor<2xf64>, f64) -> (f64, tensor<2xf64>)
  %1 = enzyme.autodiff @pair(%x, %y, %d) {activity = [#const, #active], ret_activity = [#seeded, #dropped], width = 2} : (f64, f64, tensor<2xf64>) -> tensor<2xf64>
  %2 = enzyme.autodiff @power(%x, %n, %d) {activity = [#active, #const], ret_activity = [#seeded], width = 2} : (f64, index, tensor<2xf64>) -> tensor<2xf64>
  return %0#0, %0#1, %1, %2 : f64, tensor<2xf64>, tensor<2xf64>, tensor<2xf64>
}

// Sets b to a b w, and returns a as it is then.
func.func private @weigh(%a: memref<f64>, %b: memref<f64>, %w: f64) -> f64 {
  %0 = memref.load %a[] : memref<f64>
  %1 = memref.load %b[] : memref<f64>
  %2 = arith.mulf %0, %1 : f64
  %3 = arith.mulf %2, %w : f64
  memref.store %3, %b[] : memref<f64>
  %4 = memref.load %a[] : memref<f64>
  return %4 : f64
}

func.func @same_buffer(%m: memref<f64>, %dm: memref<f64>, %w: f64, %seed: f64) -> (f64, f64) {
  %0:2 = enzyme.autodiff @weigh(%m, %dm, %m, %dm, %w, %seed) {activity = [#dup, #dup, #active], ret_activity = [#active]}
      : (memref<f64>, memref<f64>, memref<f64>, memref<f64>, f64, f64) -> (f64, f64)
  return %0#0, %0#1 : f64, f64
}

func.func @wide_buffer(%m: memref<f64>, %dm: memref<2xf64>, %w: f64, %seed: tensor<2xf64>) -> (f64, tensor<2xf64>) {
  %0:2 = enzyme.autodiff @weigh(%m, %dm, %m, %dm, %w, %seed) {activity = [#dup, #dup, #active], ret_activity = [#active], width = 2}
      : (memref<f64>, memref<2xf64>, memref<f64>, memref<2xf64>, f64, tensor<2xf64>) -> (f64, tensor<2xf64>)
  return %0#0, %0#1 : f64, tensor<2xf64>
}

func.func private @via_scratch(%x: f64, %m: memref<2xf64, strided<[2], offset: ?>>) -> f64 {
  %c1 = arith.constant 1 : index
  memref.store %x, %m[%c1] : memref<2xf64, strided<[2], offset: ?>>
  %0 = memref.load %m[%c1] : memref<2xf64, strided<[2], offset: ?>>
  %1 = arith.mulf %0, %x : f64
  return %1 : f64
}

func.func @scratch(%x: f64, %d: f64, %at: index) -> (f64, f64) {
  %all = memref.alloca() : memref<8xf64>
  %m = memref.subview %all[%at] [2] [2] : memref<8xf64> to memref<2xf64, strided<[2], offset: ?>>
  %0 = enzyme.fwddiff @via_scratch(%x, %d, %m) {activity = [#dup, #const], ret_activity = [#tangent]} : (f64, f64, memref<2xf64, strided<[2], offset: ?>>) -> f64
  %1 = enzyme.autodiff @via_scratch(%x, %m, %d) {activity = [#active, #const], ret_activity = [#seeded]} : (f64, memref<2xf64, strided<[2], offset: ?>>, f64) -> f64
  return %0, %1 : f64, f64
}

func.func private @logarithm(%x: f64) -> f64 {
  %0 = math.log %x : f64
  return %0 : f64
}

func.func @strong_zero(%x: f64, %d: f64) -> (f64, f64, f64) {
  %0 = enzyme.fwddiff @logarithm(%x, %d) {activity = [#dup], ret_activity = [#tangent], strong_zero = true} : (f64, f64) -> f64
  %1 = enzyme.autodiff @logarithm(%x, %d) {activity = [#active], ret_activity = [#seeded], strong_zero = true} : (f64, f64) -> f64
  %2 = enzyme.autodiff @logarithm(%x, %d) {activity = [#active], ret_activity = [#seeded]} : (f64, f64) -> f64
  return %0, %1, %2 : f64, f64, f64
}

// x^2, times a factor x that counts as constant.
func.func @half_ignored(%x: f64) -> f64 {
  %0 = enzyme.ignore_derivatives %x : f64 -> f64
  %1 = arith.mulf %x, %x : f64
  %2 = arith.mulf %0, %1 : f64
  return %2 : f64
}

func.func @ignored(%x: f64, %d: f64) -> (f64, f64) {
  %0 = enzyme.fwddiff @half_ignored(%x, %d) {activity = [#dup], ret_activity = [#tangent]} : (f64, f64) -> f64
  %1 = enzyme.autodiff @half_ignored(%x, %d) {activity = [#active], ret_activity = [#seeded]} : (f64, f64) -> f64
  return %0, %1 : f64, f64
}

// Squares its argument n times.
func.func @squaring(%t: tensor<?xf64>, %n: index) -> tensor<?xf64> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%u = %t) -> tensor<?xf64> {
    %0 = arith.mulf %u, %u : tensor<?xf64>
    scf.yield %0 : tensor<?xf64>
  }
  return %r : tensor<?xf64>
}
