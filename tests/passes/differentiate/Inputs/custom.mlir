// Each function with a rule has no body, or one whose own derivative is zero.

func.func private @cbrt(f64) -> f64 attributes {pipeline_run.jvp = @push_cbrt}
func.func private @push_cbrt(%x: f64, %dx: f64) -> (f64, f64) {
  %three = arith.constant 3.0 : f64
  %y = call @cbrt(%x) : (f64) -> f64
  %thrice = arith.mulf %three, %x : f64
  %slope = arith.divf %y, %thrice : f64
  %dy = arith.mulf %dx, %slope : f64
  return %y, %dy : f64, f64
}

func.func private @scale(%x: tensor<?xf64>, %s: f64, %n: index) -> (tensor<?xf64>, index) attributes {pipeline_run.vjp = @pull_scale} {
  %y = linalg.map ins(%x : tensor<?xf64>) outs(%x : tensor<?xf64>) (%e: f64, %o: f64) {
    %p = arith.mulf %e, %s : f64
    linalg.yield %p : f64
  }
  %fixed = enzyme.ignore_derivatives %y : tensor<?xf64> -> tensor<?xf64>
  return %fixed, %n : tensor<?xf64>, index
}
func.func private @pull_scale(%x: tensor<?xf64>, %s: f64, %n: index, %dy: tensor<?xf64>) -> (tensor<?xf64>, f64) {
  %zero = arith.constant dense<0.0> : tensor<f64>
  %dx = linalg.map ins(%dy : tensor<?xf64>) outs(%dy : tensor<?xf64>) (%e: f64, %o: f64) {
    %p = arith.mulf %e, %s : f64
    linalg.yield %p : f64
  }
  %dot = linalg.dot ins(%x, %dy : tensor<?xf64>, tensor<?xf64>) outs(%zero : tensor<f64>) -> tensor<f64>
  %ds = tensor.extract %dot[] : tensor<f64>
  return %dx, %ds : tensor<?xf64>, f64
}

func.func private @product(%a: f64, %b: f64) -> f64 attributes {enzyme.custom_rule = [@both, @first]} {
  %p = arith.mulf %a, %b : f64
  %fixed = enzyme.ignore_derivatives %p : f64 -> f64
  return %fixed : f64
}
enzyme.custom_reverse_rule @both {
  %factors = "enzyme.init"() : () -> !enzyme.Cache<f64>
  enzyme.custom_reverse_rule.augmented_primal (%a: f64, %b: f64) -> f64 {
    "enzyme.push"(%factors, %a) : (!enzyme.Cache<f64>, f64) -> ()
    "enzyme.push"(%factors, %b) : (!enzyme.Cache<f64>, f64) -> ()
    %p = arith.mulf %a, %b : f64
    enzyme.yield %p : f64
  }
  enzyme.custom_reverse_rule.reverse (%d: f64) -> (f64, f64) {
    %b = "enzyme.pop"(%factors) : (!enzyme.Cache<f64>) -> f64
    %a = "enzyme.pop"(%factors) : (!enzyme.Cache<f64>) -> f64
    %da = arith.mulf %d, %b : f64
    %db = arith.mulf %d, %a : f64
    enzyme.yield %da, %db : f64, f64
  }
  enzyme.yield
} <{activity = [#enzyme.activity<enzyme_active>, #enzyme.activity<enzyme_active>],
    ret_activity = [#enzyme.activity<enzyme_active>], function_type = (f64, f64) -> f64}>
enzyme.custom_reverse_rule @first {
  %factor = "enzyme.init"() : () -> !enzyme.Cache<f64>
  enzyme.custom_reverse_rule.augmented_primal (%a: f64, %b: f64) -> f64 {
    "enzyme.push"(%factor, %b) : (!enzyme.Cache<f64>, f64) -> ()
    %p = arith.mulf %a, %b : f64
    enzyme.yield %p : f64
  }
  enzyme.custom_reverse_rule.reverse (%d: f64) -> f64 {
    %b = "enzyme.pop"(%factor) : (!enzyme.Cache<f64>) -> f64
    %da = arith.mulf %d, %b : f64
    enzyme.yield %da : f64
  }
  enzyme.yield
} attributes {activity = [#enzyme<activity enzyme_active>, #enzyme<activity enzyme_const>],
              ret_activity = [#enzyme<activity enzyme_active>], function_type = (f64, f64) -> f64}

func.func @in_a_loop(%x: f64, %n: index) -> f64 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %half = arith.constant 0.5 : f64
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%y = %x) -> f64 {
    %a = func.call @cbrt(%y) : (f64) -> f64
    %b = func.call @product(%a, %x) : (f64, f64) -> f64
    %c = func.call @product(%b, %half) : (f64, f64) -> f64
    scf.yield %c : f64
  }
  return %r : f64
}

func.func @on_tensors(%x: tensor<?xf64>, %s: f64, %n: index) -> tensor<?xf64> {
  %y, %m = call @scale(%x, %s, %n) : (tensor<?xf64>, f64, index) -> (tensor<?xf64>, index)
  %z = math.sin %y : tensor<?xf64>
  return %z : tensor<?xf64>
}

func.func @shared_by_lanes(%xs: tensor<3xf64>, %s: f64) -> tensor<3xf64> {
  %ys = enzyme.batch @product(%xs, %s) <batch_shape = [3]> : (tensor<3xf64>, f64) -> tensor<3xf64>
  %zs = enzyme.batch @cbrt(%ys) <batch_shape = [3]> : (tensor<3xf64>) -> tensor<3xf64>
  return %zs : tensor<3xf64>
}
