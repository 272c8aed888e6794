name: differentiate
description: Gradients stay right, and free their tapes, through the passes that follow.

params:
  strategy: liveness
  checkpoint: none

pipeline:
  - differentiate: {function: f, checkpoint: $checkpoint}
  # Only the gradient remains of a private function.
  - symbol-dce
  - inline
  - rematerialize
  - include: llvm
    with: {strategy: $strategy}

tests:
  - name: a loop over tensors
    ir: &squaring |
      // The sum of x^8.
      func.func @f(%x: tensor<2xf64>) -> tensor<f64> {
        %c0 = arith.constant 0 : index
        %c1 = arith.constant 1 : index
        %c3 = arith.constant 3 : index
        %powers = scf.for %i = %c0 to %c3 step %c1 iter_args(%u = %x) -> tensor<2xf64> {
          %next = arith.mulf %u, %u : tensor<2xf64>
          scf.yield %next : tensor<2xf64>
        }
        %zero = arith.constant dense<0.0> : tensor<f64>
        %sum = linalg.reduce { arith.addf } ins(%powers : tensor<2xf64>) outs(%zero : tensor<f64>) dimensions = [0]
        return %sum : tensor<f64>
      }
    expect: &squared
      run: {entry: grad_f, args: [[1, 2]], results: [257, [8, 1024]], leaked-bytes: 0}

  - name: the loop with checkpoints, in an arena
    ir: *squaring
    with: {checkpoint: 2, strategy: arena}
    expect: *squared

  - name: recursion
    ir: &recursion |
      // x^n.
      func.func @f(%x: f64, %n: i32) -> f64 {
        %c1 = arith.constant 1 : i32
        %last = arith.cmpi eq, %n, %c1 : i32
        %r = scf.if %last -> f64 {
          scf.yield %x : f64
        } else {
          %m = arith.subi %n, %c1 : i32
          %lower = func.call @f(%x, %m) : (f64, i32) -> f64
          %power = arith.mulf %lower, %x : f64
          scf.yield %power : f64
        }
        return %r : f64
      }
    expect: &powers
      run:
        - {entry: grad_f, args: [2, 5], results: [32, 80], leaked-bytes: 0}
        - {entry: grad_f, args: [1, 1000], results: [1, 1000], leaked-bytes: 0}

  - name: recursion, with upstream's deallocation
    ir: *recursion
    with: {strategy: ownership}
    expect: *powers

  - name: a tape whose length turns out to be constant
    ir: |
      func.func private @f(%x: f64, %n: index) -> f64 {
        %c0 = arith.constant 0 : index
        %c1 = arith.constant 1 : index
        %r = scf.for %i = %c0 to %n step %c1 iter_args(%p = %x) -> f64 {
          %next = arith.mulf %p, %p : f64
          scf.yield %next : f64
        }
        return %r : f64
      }
      func.func @main(%x: f64, %seed: f64) -> f64 {
        %n = arith.constant 3 : index
        %dx = enzyme.autodiff @f(%x, %n, %seed) {
          activity = [#enzyme<activity enzyme_active>, #enzyme<activity enzyme_const>],
          ret_activity = [#enzyme<activity enzyme_activenoneed>]} : (f64, index, f64) -> f64
        return %dx : f64
      }
    expect:
      run: {entry: main, args: [2, 1], results: [1024], leaked-bytes: 0}

  - name: a gather with a repeated index, and a scatter
    ir: |
      // With g = [x2, x0, x2] and s = [y0, g1, g0], this is s . g = y0 x2 + x0^2 + x2^2.
      func.func private @f(%x: tensor<3xf64>, %y: tensor<3xf64>) -> tensor<f64> {
        %from = arith.constant dense<[[2], [0], [2]]> : tensor<3x1xindex>
        %to = arith.constant dense<[[2], [1]]> : tensor<2x1xi32>
        %g = tensor.gather %x[%from] gather_dims([0]) : (tensor<3xf64>, tensor<3x1xindex>) -> tensor<3xf64>
        %two = tensor.extract_slice %g[0] [2] [1] : tensor<3xf64> to tensor<2xf64>
        %s = tensor.scatter %two into %y[%to] scatter_dims([0]) unique
            : (tensor<2xf64>, tensor<3xf64>, tensor<2x1xi32>) -> tensor<3xf64>
        %zero = arith.constant dense<0.0> : tensor<f64>
        %dot = linalg.dot ins(%s, %g : tensor<3xf64>, tensor<3xf64>) outs(%zero : tensor<f64>) -> tensor<f64>
        return %dot : tensor<f64>
      }
    expect:
      run:
        entry: grad_f
        args: [[1, 2, 3], [10, 20, 30]]
        results: [40, [2, 0, 16], [3, 0, 0]]
        leaked-bytes: 0

  - name: an external function is refused
    ir: |
      func.func private @cbrt(f64) -> f64
      func.func @f(%x: f64) -> f64 {
        %r = call @cbrt(%x) : (f64) -> f64
        return %r : f64
      }
    expect:
      error: cannot differentiate a call to 'cbrt', which has no body
