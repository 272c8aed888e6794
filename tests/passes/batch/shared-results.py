# RUN: %python %s
"""A result of `enzyme.batch` that all lanes share may keep the callee's type."""

import numpy as np

import driver

IR = """
func.func private @amplify(%x: f32, %knob: f32) -> (f32, f32) {
  %gain = arith.addf %knob, %knob : f32
  %y = arith.mulf %x, %gain : f32
  return %y, %gain : f32, f32
}
!lanes = tensor<2x1xf32>
func.func @main(%xs: !lanes, %knob: f32) -> (!lanes, f32, !lanes) {
  %kept:2 = enzyme.batch @amplify(%xs, %knob) <batch_shape = [2, 1]>
      : (!lanes, f32) -> (!lanes, f32)
  %spread:2 = enzyme.batch @amplify(%xs, %knob) <batch_shape = [2, 1]>
      : (!lanes, f32) -> (!lanes, !lanes)
  return %kept#0, %kept#1, %spread#1 : !lanes, f32, !lanes
}
"""
run = driver.execute(IR, args=[np.float32([[1], [3]]), 4])
assert [result.tolist() for result in run.results] == [[[8], [24]], 8, [[8], [8]]], run.results
