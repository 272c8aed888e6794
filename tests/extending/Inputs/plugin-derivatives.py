"""The example's derivative rule against finite differences, with a tape and under `batch`."""

import derivatives

derivatives.check_with_batch("""
func.func @cubes(%x: f64, %t: tensor<3xf64>, %n: index) -> (f64, tensor<3xf64>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r:2 = scf.for %i = %c0 to %n step %c1 iter_args(%y = %x, %u = %t) -> (f64, tensor<3xf64>) {
    %a = math.cos %y : f64
    %b = "poly.cube"(%a) : (f64) -> f64
    %v = "poly.cube"(%u) : (tensor<3xf64>) -> tensor<3xf64>
    scf.yield %b, %v : f64, tensor<3xf64>
  }
  return %r#0, %r#1 : f64, tensor<3xf64>
}""", then=["lower-poly"])
