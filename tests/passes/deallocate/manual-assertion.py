# RUN: %python %s
"""A manual free of a buffer that is managed on one path stops the program on that path."""

import driver

PROGRAM = """
func.func @main(%manual: i1) -> f32 {
  %one = arith.constant 1.0 : f32
  %r = scf.if %manual -> memref<f32> {
    %m = memref.alloc() {bufferization.manual_deallocation} : memref<f32>
    scf.yield %m : memref<f32>
  } else {
    %a = memref.alloc() : memref<f32>
    scf.yield %a : memref<f32>
  }
  memref.store %one, %r[] : memref<f32>
  %x = memref.load %r[] : memref<f32>
  affine.for %once = 0 to 1 {
    memref.dealloc %r {bufferization.manual_deallocation} : memref<f32>
  }
  return %x : f32
}"""

for strategy in ["liveness", "ownership", "arena"]:
    recipe = [{"deallocate": {"strategy": strategy}}, {"lower-to": "llvm"}]
    run = driver.execute(PROGRAM, recipe, args=["true"])
    assert (run.results[0], run.leaked_bytes) == (1, 0), strategy
    try:
        driver.execute(PROGRAM, recipe, args=["false"])
    except driver.Failure as failure:
        assert failure.status == 3 and "double free" not in failure.stderr, failure
    else:
        raise AssertionError(f"{strategy} did not stop the program")
