name: llvm
description: What the `llvm` recipe promises to the callers of its output.

params:
  strategy: liveness

pipeline:
  - include: llvm
    with: {strategy: $strategy}

tests:
  - name: a result is a fresh buffer, and the argument stays as it was
    ir: |
      func.func @update(%t: tensor<?xf32>, %x: f32) -> tensor<?xf32> {
        %c0 = arith.constant 0 : index
        %updated = tensor.insert %x into %t[%c0] : tensor<?xf32>
        return %updated : tensor<?xf32>
      }
      func.func @identity(%t: tensor<2xf32>) -> tensor<2xf32> {
        return %t : tensor<2xf32>
      }
    expect:
      # Each function and its C wrapper.
      ops: {func: 0, tensor: 0, memref: 0, llvm.func: ">= 4"}
      run:
        - {entry: update, args: [[1, 2], 5], results: [[5, 2]], allocations: 1, leaked-bytes: 0}
        - {entry: identity, args: [[1, 2]], results: [[1, 2]], allocations: 1, leaked-bytes: 0}

  - name: a loop's temporaries do not pile up
    matrix: {strategy: [liveness, ownership]}
    ir: |
      func.func @main(%trips: index) -> f32 {
        %c0 = arith.constant 0 : index
        %c1 = arith.constant 1 : index
        %one = arith.constant 1.0 : f32
        %ones = tensor.splat %one : tensor<1024xf32>
        %last = scf.for %i = %c0 to %trips step %c1 iter_args(%t = %ones) -> tensor<1024xf32> {
          %x = tensor.extract %t[%i] : tensor<1024xf32>
          %copies = tensor.splat %x : tensor<1024xf32>
          %empty = tensor.empty() : tensor<1024xf32>
          %next = linalg.add ins(%t, %copies : tensor<1024xf32>, tensor<1024xf32>)
                             outs(%empty : tensor<1024xf32>) -> tensor<1024xf32>
          scf.yield %next : tensor<1024xf32>
        }
        %first = tensor.extract %last[%c0] : tensor<1024xf32>
        return %first : f32
      }
    expect:
      run: {args: [20], results: [1048576], leaked-bytes: 0, peak-bytes: "<= 20 KiB"}

  - name: math, complex and vector ops
    ir: |
      func.func @main(%x: f64, %z: complex<f64>) -> (f64, f64, f64) {
        %tanh = math.tanh %x : f64
        %length = complex.abs %z : complex<f64>
        %lanes = vector.broadcast %x : f64 to vector<4xf64>
        %sum = vector.reduction <add>, %lanes : vector<4xf64> into f64
        return %tanh, %length, %sum : f64, f64, f64
      }
    expect:
      run: {args: [0.5, [3, 4]], results: [0.46211715726000974, 5, 2], allocations: 0}

  - name: an external function keeps its name
    ir: |
      func.func private @cbrt(f64) -> f64
      func.func @main(%x: f64) -> f64 {
        %root = call @cbrt(%x) : (f64) -> f64
        return %root : f64
      }
    expect:
      run: {args: [27], results: [3]}
