# RUN: %python %s
"""Constants in several functions get the same globals on every run, and keep their values."""

import driver

IR = "\n".join(f"""func.func @f{i}(%i: index) -> f32 {{
  %t = arith.constant dense<[{i % 7}.0, {i % 2}.5]> : tensor<2xf32>
  %x = tensor.extract %t[%i] : tensor<2xf32>
  return %x : f32
}}""" for i in range(20))

for recipe in "bufferize", "cpu", [{"lower-to": "llvm"}]:
    outputs = {driver.transform(IR, recipe, flags=["-j", jobs]) for jobs in "1234"}
    assert len(outputs) == 1, recipe
assert driver.transform(IR, "bufferize").count("memref.global") == 14
assert driver.execute(IR, "llvm", "f12", [0]).results == [5]
