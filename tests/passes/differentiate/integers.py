# RUN: %python %s
"""As in Enzyme, an integer may be given a derivative, which is zero."""

import numpy as np

import driver

IR = """
#dup = #enzyme<activity enzyme_dup>
#active = #enzyme<activity enzyme_active>
func.func private @energy(%n: i32, %x: f64) -> (f64, i32) {
  %count = arith.sitofp %n : i32 to f64
  %square = arith.mulf %x, %x : f64
  %e = arith.mulf %count, %square : f64
  return %e, %n : f64, i32
}
func.func @main(%x: f64, %n: i32, %one: f64) -> (f64, i32, f64, i32, f64) {
  %f:4 = enzyme.fwddiff @energy(%n, %n, %x, %one) {activity = [#dup, #dup],
      ret_activity = [#dup, #dup]} : (i32, i32, f64, f64) -> (f64, f64, i32, i32)
  %d:3 = enzyme.autodiff @energy(%n, %n, %x, %one) {activity = [#dup, #active],
      ret_activity = [#active, #dup]} : (i32, i32, f64, f64) -> (f64, i32, f64)
  %a:4 = enzyme.autodiff @energy(%n, %x, %one, %n) {activity = [#active, #active],
      ret_activity = [#active, #active]} : (i32, f64, f64, i32) -> (f64, i32, i32, f64)
  return %f#1, %f#3, %d#2, %a#2, %a#3 : f64, i32, f64, i32, f64
}
"""
np.testing.assert_array_equal(driver.execute(IR, args=[3, 5, 1]).results, [30, 0, 30, 0, 30])
